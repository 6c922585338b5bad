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
	index map[string]bool
	// initials has, by length, a bit for the first byte of each word in either case. It spares most look-ups.
	initials [32]uint32
}

// NewSet returns the set of the words in list.
func NewSet(list string) *Set { return &Set{list: list} }

func (s *Set) build() {
	s.words = strings.Fields(s.list)
	s.index = make(map[string]bool, len(s.words))
	for _, word := range s.words {
		s.index[word] = true
		s.initials[len(word)&31] |= 1 << (word[0] % 32)
	}
}

func (s *Set) mayHave(length int, initial byte) bool {
	s.once.Do(s.build)
	return s.initials[length&31]&(1<<(initial%32)) != 0
}

// Has reports whether word is in the set.
func (s *Set) Has(word string) bool {
	return word != "" && s.mayHave(len(word), word[0]) && s.index[word]
}

// HasAny reports whether one of the words is in the set.
func (s *Set) HasAny(words []string) bool { return slices.ContainsFunc(words, s.Has) }

// HasFold is Has for a word in any case. It does not allocate, and finds no word over 32 bytes.
func (s *Set) HasFold(word []byte) bool {
	return 0 < len(word) && len(word) <= 32 && s.mayHave(len(word), word[0]) && s.index[string(lowerInto(make([]byte, 0, 32), word))]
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
