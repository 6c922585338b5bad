package store

import (
	"encoding/binary"
	"math/bits"
)

const (
	// segmentSize is how many entries of the chain share a filter.
	segmentSize = 256
	// gramSize is the length of the pieces of text that a filter holds. Shorter text cannot be looked up.
	gramSize = 4
	// filterWords is the size of the largest filter, and maxFilled the percentage of set bits up to which one is halved.
	filterWords, maxFilled = 4096, 30
)

// A textFilter is a Bloom filter of every run of gramSize bytes in a segment's text. Each sets two bits of one word.
type textFilter struct {
	words [filterWords]uint64
	// text is where it decodes, and kinds and details are the rows whose text it has.
	text           []byte
	kinds, details map[int64]bool
}

func newTextFilter() *textFilter {
	return &textFilter{kinds: map[int64]bool{}, details: map[int64]bool{}}
}

func (f *textFilter) reset() {
	clear(f.words[:])
	clear(f.kinds)
	clear(f.details)
}

// gramBits is part of the store's format.
func gramBits(gram uint32) (word int, mask uint64) {
	hash := uint64(gram) * 0x9e3779b97f4a7c15
	return int(hash >> 40 % filterWords), 1<<(hash>>58) | 1<<(hash>>52&63)
}

func (f *textFilter) add(text []byte) {
	text = fold(text)
	for i := 0; i+gramSize <= len(text); i++ {
		word, mask := gramBits(binary.LittleEndian.Uint32(text[i:]))
		f.words[word] |= mask
	}
}

func (f *textFilter) addStrings(texts ...string) {
	for _, text := range texts {
		f.text = append(f.text[:0], storable(text)...)
		f.add(f.text)
	}
}

// addCall takes in all that searchedCall.holds and the filters for a session and an approver look at.
func (f *textFilter) addCall(row *auditRow, tool string, d *callDetails, failure string) {
	f.text = appendArguments(f.text[:0], row.arguments)
	f.add(f.text)
	if !f.kinds[row.kindID] {
		f.kinds[row.kindID] = true
		f.addStrings(tool)
	}
	if !f.details[row.detailsID] {
		f.details[row.detailsID] = true
		f.addStrings(d.session, d.rule, d.reason, d.approver)
	}
	if failure != "" {
		f.addStrings(failure)
	}
}

// take returns the filter in as few bytes as keep it sparse, and empties it.
func (f *textFilter) take() []byte {
	words := f.words[:]
	for half := len(words) / 2; half > 0; half /= 2 {
		filled := 0
		for i, word := range words[:half] {
			filled += bits.OnesCount64(word | words[half+i])
		}
		if filled*100 > half*64*maxFilled {
			break
		}
		for i, word := range words[half:] {
			words[i] |= word
		}
		words = words[:half]
	}
	encoded := make([]byte, 0, 8*len(words))
	for _, word := range words {
		encoded = binary.LittleEndian.AppendUint64(encoded, word)
	}
	f.reset()
	return encoded
}

// mayHold is false only if the folded text is not in what a stored filter was made from.
func mayHold(filter, text []byte) bool {
	words := len(filter) / 8
	for i := 0; i+gramSize <= len(text) && words > 0; i++ {
		word, mask := gramBits(binary.LittleEndian.Uint32(text[i:]))
		if binary.LittleEndian.Uint64(filter[word%words*8:])&mask != mask {
			return false
		}
	}
	return true
}

// openSegment is the filter of the chain's last segment, as a writer builds it from what it writes.
type openSegment struct {
	filter *textFilter
	// head is the last entry that it has, and whole says that it has all of that entry's segment so far.
	head  Head
	whole bool
}

// begin notes where a batch starts. If that is not where the last one ended, others have written between.
func (s *openSegment) begin(head Head) {
	if s.head != head && s.whole {
		s.filter.reset()
		s.whole = false
	}
	s.head = head
}

// forgetRows follows a change after which an id may name another kind or other details.
func (s *openSegment) forgetRows() {
	if s.filter != nil {
		clear(s.filter.kinds)
		clear(s.filter.details)
	}
}

// addLate takes in an error that comes after its call. A filter that was stored without it is dropped, and a search makes it again.
func (s *openSegment) addLate(tx *txn, seq int64, failure string) {
	switch {
	case seq/segmentSize != (s.head.ID+1)/segmentSize:
		tx.exec(`DELETE FROM audit_filters WHERE segment = $1`, seq/segmentSize)
	case s.whole:
		s.filter.addStrings(failure)
	}
}

// advance follows the entry that b has just been given, and stores the filter of a segment that it ends.
func (s *openSegment) advance(b *batch) error {
	if s.head = b.head; (b.head.ID+1)%segmentSize != 0 {
		return nil
	}
	segment := b.head.ID / segmentSize
	if s.whole {
		storeFilter(b.tx, segment, s.filter.take())
		return nil
	}
	if s.filter == nil {
		s.filter = newTextFilter()
	}
	b.flushRows()
	err := s.filter.build(b.tx, segment)
	s.whole = err == nil
	return err
}

// build makes and stores a segment's filter from its rows. tx has locked the chain.
func (f *textFilter) build(tx *txn, segment int64) error {
	f.reset()
	err := eachSearched(tx, conditions{}, segment*segmentSize, (segment+1)*segmentSize-1, func(c *searchedCall) {
		f.addCall(&c.auditRow, c.tool, &c.details, c.failure)
	})
	storeFilter(tx, segment, f.take())
	return err
}

func storeFilter(tx *txn, segment int64, filter []byte) {
	tx.exec(`INSERT INTO audit_filters VALUES ($1, $2) ON CONFLICT (segment) DO UPDATE SET bits = excluded.bits`, segment, filter)
}
