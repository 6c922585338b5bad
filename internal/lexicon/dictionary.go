package lexicon

import (
	"strings"
	"sync"
)

// Trait is a set of facts about a word: its grammar, and its subject as a noun.
type Trait uint64

// traitWords holds the words of each trait, in the order of their bits.
var traitWords []string

// trait declares a trait with its words, in their plain form; a_b is a phrase.
func trait(words string) Trait {
	traitWords = append(traitWords, words)
	return 1 << (len(traitWords) - 1)
}

type meaning struct {
	action Action
	traits Trait
	stem   string
}

func (m meaning) word(text string, before Break) Word {
	return Word{text, m.action, before, m.traits, m.stem}
}

// dictionary holds words by their text, and phrases by "first_second".
type dictionary map[string]meaning

var known = sync.OnceValue(func() dictionary {
	d := make(dictionary, 4096)
	for _, row := range verbs {
		if row.does != None {
			d.add(row.onlyVerbs, row.does, 0)
			d.add(row.alsoNouns, row.does, AlsoNoun)
		}
	}
	d.addTraits(^uninflected)
	d.inflect()
	d.addTraits(uninflected)
	return d
})

func (d dictionary) addTraits(traits Trait) {
	for i, words := range traitWords {
		if traits&(1<<i) != 0 {
			d.add(words, None, 1<<i)
		}
	}
}

func (d dictionary) add(words string, action Action, traits Trait) {
	for word := range strings.FieldsSeq(words) {
		m := d[word]
		d[word] = meaning{max(m.action, action), m.traits | traits, word}
		if first, _, ok := strings.Cut(word, "_"); ok {
			d.add(first, None, opensPhrase)
		}
	}
}

// inflect adds the -s form of every entry, so that a word costs one look-up.
func (d dictionary) inflect() {
	for word, m := range d {
		if m.traits&Inflected != 0 {
			continue
		}
		form := withS(word)
		if _, listed := d[form]; !listed {
			m.traits |= Inflected
			d[form] = m
		}
	}
}

func withS(word string) string {
	n := len(word)
	switch {
	case n > 2 && word[n-1] == 'y' && !strings.ContainsAny(word[n-2:n-1], "aeiou"):
		return word[:n-1] + "ies"
	case strings.ContainsAny(word[n-1:], "sxz"), strings.HasSuffix(word, "ch"), strings.HasSuffix(word, "sh"), word == "echo":
		return word + "es"
	default:
		return word + "s"
	}
}
