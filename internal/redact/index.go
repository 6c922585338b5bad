package redact

import (
	"cmp"
	"encoding/binary"
	"fmt"
	"slices"
	"sort"
	"strings"
	"unicode/utf8"
)

// The scan reads four-byte grams end to end, so whatever the alignment, one of
// them lies wholly within a needle's first seven bytes: its head.
const (
	gramSize = 4
	headSize = 2*gramSize - 1
)

type needleKind int

const (
	secretValue needleKind = iota
	protectedValue
	privateKeyAnchor
	privateKeyFooter
)

type needle struct {
	text  string
	set   encodingSet
	chars [][]string // each character's encodings
	label int        // how many of them only lead up to the secret
	kind  needleKind
}

// compare orders needles so that those that start alike, in the same encodings, are together.
func (n *needle) compare(other *needle) int {
	return cmp.Or(cmp.Compare(n.set, other.set), cmp.Compare(n.text, other.text), cmp.Compare(n.kind, other.kind))
}

// countWithPrefix counts the leading needles that share the first one's first characters.
func countWithPrefix(needles []*needle, chars int) int {
	first, size := needles[0], 0
	for _, encodings := range first.chars[:chars] {
		size += len(encodings[0])
	}
	return sort.Search(len(needles), func(i int) bool {
		return needles[i].set != first.set || !strings.HasPrefix(needles[i].text, first.text[:size])
	})
}

// An index finds any number of needles, in any encoding, in one pass.
type index struct {
	grams     [1 << 19]uint8       // by hash; bit n: some head has this gram at offset n
	heads     map[uint64][]*needle // by headKey of each encoding, in order
	added     map[string]*needle
	encodings map[encodingKey][]string // shared between needles
	escapes   bool                     // whether to look into needlessly escaped words
}

func newIndex() *index {
	return &index{heads: map[uint64][]*needle{}, added: map[string]*needle{}, encodings: map[encodingKey][]string{}}
}

// add indexes a value after its label, which together have at least headSize bytes.
func (x *index) add(label, value string, kind needleKind, encodings encodingSet) {
	text := label + value
	if known := x.added[text]; known != nil && (known.kind == kind || kind == secretValue) {
		return
	}
	n := &needle{text: text, set: encodings, kind: kind, label: utf8.RuneCountInString(label), chars: make([][]string, 0, len(text))}
	x.added[text] = n
	for text != "" {
		_, size := utf8.DecodeRuneInString(text)
		char := encodingKey{text[:size], encodings}
		if x.encodings[char] == nil {
			x.encodings[char] = encodings.of(char.text)
		}
		n.chars, text = append(n.chars, x.encodings[char]), text[size:]
	}
	x.addHeads(n, make([]byte, 0, 64), n.chars)
}

// addHeads indexes every head of n that starts with head and goes on with rest.
func (x *index) addHeads(n *needle, head []byte, rest [][]string) {
	if len(head) >= headSize {
		x.addGrams(head)
		key := headKey(head)
		if i, known := slices.BinarySearchFunc(x.heads[key], n, (*needle).compare); !known {
			x.heads[key] = slices.Insert(x.heads[key], i, n)
		}
		return
	}
	if len(rest) == 0 {
		return
	}
	for _, encoding := range rest[0] {
		x.addHeads(n, append(head, encoding...), rest[1:])
	}
}

func (x *index) addGrams(head []byte) {
	for offset := range gramSize {
		x.grams[hashGram(head[offset:])] |= 1 << offset
	}
}

// watchEscapes makes the scan stop one byte before a \u escape of a token's
// character. The pass for token shapes reads only literal text.
func (x *index) watchEscapes() {
	x.escapes = true
	for c := range byte(utf8.RuneSelf) {
		x.addGrams([]byte{c, '\\', 'u', '0', '0', '6', '1'})
		if classes[c]&dotted != 0 {
			x.addGrams(fmt.Appendf(nil, `"\u%04x`, c))
		}
	}
}

// watchNames makes the scan stop at what may be a secret's name.
func (x *index) watchNames() {
	for _, head := range nameHeads {
		for offset := range gramSize {
			x.addPattern(make([]byte, 0, gramSize), head[offset:offset+gramSize], offset)
		}
	}
}

// addPattern adds every gram that starts with start and goes on as pattern does.
func (x *index) addPattern(start []byte, pattern string, offset int) {
	if pattern == "" {
		x.grams[hashGram(start)] |= 1 << offset
		return
	}
	choices := cmp.Or(wildcards[pattern[0]], pattern[:1])
	for i := range len(choices) {
		x.addPattern(append(start, choices[i]), pattern[1:], offset)
	}
}

// hashGram and headKey ignore case, so that an escape's digits need one entry.
func hashGram(b []byte) uint32 {
	return (binary.LittleEndian.Uint32(b) | 0x20202020) * 0x9e3779b1 >> 13
}

func headKey(b []byte) uint64 {
	return uint64(binary.LittleEndian.Uint32(b)) | uint64(binary.LittleEndian.Uint32(b[3:]))<<32 | 0x2020202020202020
}

// find returns the secrets that the needles and names lead to in data.
func (x *index) find(data []byte, r searchScope) (found spans) {
	wordEnd, context := 0, scan{data: data}
	for at := 0; ; at += gramSize {
		if at = x.nextGram(data, at); at < 0 {
			return found
		}
		offsets := x.grams[hashGram(data[at:])]
		for offset := gramSize - 1; offset >= 0; offset-- {
			start := at - offset
			if offsets&(1<<offset) == 0 || start < 0 || !x.mayBeHead(data[start:]) {
				continue
			}
			found = x.match(data, start, r, found)
			if r == byContext {
				found = context.named(start+gramSize-1, found)
			}
			if x.escapes && r >= byValue && start >= wordEnd && data[start+1] == '\\' {
				found, wordEnd = findEscapedTokens(data, start+1, found)
			}
		}
	}
}

// nextGram returns the first position from at on, in steps of a gram, whose
// gram may be part of a head, or -1. Nearly all time is spent here.
func (x *index) nextGram(data []byte, at int) int {
	grams := &x.grams
	for ; at <= len(data)-16; at += 16 {
		b := data[at : at+16 : at+16]
		if grams[hashGram(b)]|grams[hashGram(b[4:])]|grams[hashGram(b[8:])]|grams[hashGram(b[12:])] != 0 {
			break
		}
	}
	for ; at <= len(data)-gramSize; at += gramSize {
		if grams[hashGram(data[at:])] != 0 {
			return at
		}
	}
	return -1
}

func (x *index) mayBeHead(b []byte) bool {
	return len(b) >= headSize &&
		x.grams[hashGram(b)]&(x.grams[hashGram(b[1:])]>>1)&(x.grams[hashGram(b[2:])]>>2)&(x.grams[hashGram(b[3:])]>>3)&1 != 0
}

func (x *index) match(data []byte, start int, r searchScope, found spans) spans {
	for needles := x.heads[headKey(data[start:])]; len(needles) > 0; {
		n := needles[0]
		size, tried := matchEnd(data[start:], n.chars)
		if size == 0 {
			needles = needles[countWithPrefix(needles, tried):] // they would fail at the same character
			continue
		}
		switch needles = needles[1:]; {
		case r == protectedOnly && n.kind != protectedValue:
		case n.kind == privateKeyAnchor:
			found = findPrivateKey(data, span{start, start + size}, found)
		case n.kind == privateKeyFooter:
			found = findKeyTail(data, span{start, start + size}, found)
		case n.label == 0:
			found = found.with(start, start+size)
		case classes[cursor{data, start + size}.char()]&(base64URL) == 0 && !(cursor{data, start + size}).is(".("):
			label, _ := matchEnd(data[start:], n.chars[:n.label])
			found = found.with(start+label, start+size)
		}
	}
	return found
}
