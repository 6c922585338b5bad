// Package lexicon splits names and text into words, and holds the words that more than one
// package must know: verbs, nouns, and the names of secrets and of arguments.
//
// Its tables are in lower case, and white space separates their entries.
package lexicon

import (
	"slices"
	"strings"
	"sync"
)

// A Set is a list of words. It is indexed at first use, so it costs nothing at start-up.
type Set struct {
	list  string
	once  sync.Once
	words []string
	// buckets is a hash table by length and first byte. Unlike a map, it can find a word in any case without copying it.
	buckets *[64][]string
}

// NewSet returns the set of the words in list.
func NewSet(list string) *Set { return &Set{list: list} }

func bucketOf(length int, initial byte) int { return (length*7 + int(initial&31)) & 63 }

func (s *Set) build() {
	s.words, s.buckets = strings.Fields(s.list), new([64][]string)
	for _, word := range s.words {
		i := bucketOf(len(word), word[0])
		s.buckets[i] = append(s.buckets[i], word)
	}
}

// Has reports whether word is in the set.
func (s *Set) Has(word string) bool {
	s.once.Do(s.build)
	return word != "" && slices.Contains(s.buckets[bucketOf(len(word), word[0])], word)
}

// HasAny reports whether one of the words is in the set.
func (s *Set) HasAny(words []string) bool { return slices.ContainsFunc(words, s.Has) }

// HasFold is Has for a word in any case. It does not allocate.
func (s *Set) HasFold(word []byte) bool {
	s.once.Do(s.build)
	return len(word) > 0 && slices.ContainsFunc(s.buckets[bucketOf(len(word), word[0])], func(entry string) bool { return Spells(word, entry) })
}

// Spells reports whether word is entry, in any case. It is faster than bytes.EqualFold, which shows in masking.
func Spells(word []byte, entry string) bool {
	if len(word) != len(entry) {
		return false
	}
	for i, c := range word {
		if c|0x20 != entry[i] {
			return false
		}
	}
	return true
}

// Match reports whether match(text, word), such as [strings.HasPrefix], holds for a word of the set.
func (s *Set) Match(text string, match func(text, word string) bool) bool {
	return slices.ContainsFunc(s.Words(), func(word string) bool { return match(text, word) })
}

// Words returns the words in order. The caller must not change them.
func (s *Set) Words() []string {
	s.once.Do(s.build)
	return s.words
}

// Delimited reports whether text holds item, which is not empty, with a separator or an end on each side.
func Delimited(text, item, separators string) bool {
	for from := 0; ; from++ {
		i := strings.Index(text[from:], item)
		if i < 0 {
			return false
		}
		from += i
		if end := from + len(item); (from == 0 || strings.IndexByte(separators, text[from-1]) >= 0) && (end == len(text) || strings.IndexByte(separators, text[end]) >= 0) {
			return true
		}
	}
}

// Phrases spells out a list of phrases, which commas separate. In a phrase, a|b stands for either word.
func Phrases(list string) (all [][]string) {
	for entry := range strings.SplitSeq(list, ",") {
		phrases := [][]string{nil}
		for choice := range strings.FieldsSeq(entry) {
			var longer [][]string
			for _, phrase := range phrases {
				for word := range strings.SplitSeq(choice, "|") {
					longer = append(longer, append(slices.Clip(phrase), word))
				}
			}
			phrases = longer
		}
		all = append(all, phrases...)
	}
	return all
}
