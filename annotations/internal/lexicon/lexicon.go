// Package lexicon splits the names and descriptions of tools into words, and
// knows what common English and computing words mean.
package lexicon

import (
	"slices"
	"strings"
	"sync"
)

// Action is what a word does when it is used as a verb.
type Action uint8

// The actions. Those from Visit on have effects.
const (
	None Action = iota
	Compute
	Read
	Search
	Produce // makes something, which may or may not be kept
	Visit   // goes to an address
	Run     // sets something going; the object says what
	Draft
	Create
	Change
	Manage // stands for several actions
	Undo   // takes something back, often not for good
	Switch // turns something on or off
	Operate
	Publish
	Send
	Execute
	Remove // deletes, or only detaches
	Destroy
	Pay
	Grant
	Administer
	Reveal
)

// Looks reports whether the action only reads or computes.
func (a Action) Looks() bool { return a == Compute || a == Read || a == Search }

// Acts reports whether the action has effects.
func (a Action) Acts() bool { return a >= Visit }

// Trait is a set of facts about a word: its grammar, and its subject as a noun.
type Trait uint64

// The traits. The tables say what each one stands for.
const (
	AlsoNoun Trait = 1 << iota
	Inflected
	Conjunction
	Preposition
	Filler
	Article
	Aside
	Relative
	Pronoun
	Padding
	Loose
	Alters
	Reshapes
	Examines
	Proper // capitalised, as a product's name is
	opensPhrase

	Secret
	Credential
	MaybeSecret
	Sensitive
	Variable
	Deployed
	AboutSecret
	Withheld
	Vault
	Notes
	KeyHolder
	Access
	MaybeAccess
	Group
	Money
	MaybeMoney
	NotMoney
	Crypto
	Onchain
	Identifier
	System
	Machine
	Shared
	Infrastructure
	Message
	Mail
	Code
	Job
	Query
	Database
	Report
	Inference
	Value
	Layout
	State
	Media
	Address
	File
	Git
	Hosted
	Browser
	Web
	Unsent
	Marker
	Forever
	Irreversible
	Harmless
	Protocol
)

// Word is one word, or one set phrase such as "api key".
type Word struct {
	Text   string // lower case
	Action Action
	Break  Break // the punctuation before it
	Traits Trait
	stem   string
}

// Is reports whether the word has any of the traits.
func (w Word) Is(t Trait) bool { return w.Traits&t != 0 }

// ActsOn reports whether the word, as a verb that is mostly harmless, changes that object.
func (w Word) ActsOn(object Word) bool {
	return slices.Contains(actingSenses()[w.stem], object.Text)
}

var actingSenses = sync.OnceValue(func() map[string][]string {
	senses := make(map[string][]string)
	for _, row := range actingObjects {
		for verb := range strings.FieldsSeq(row.verbs) {
			senses[verb] = strings.Fields(row.objects)
		}
	}
	return senses
})

// FollowsSubject reports whether the word shows that a plural before it is a noun.
func (w Word) FollowsSubject() bool { return slices.Contains(pluralVerbs[:], w.Text) }

// AsGerund returns the verb that the word is the -ing form of, or else the word.
func (w Word) AsGerund() Word {
	stem, ok := strings.CutSuffix(w.Text, "ing")
	if !ok || stem == "" {
		return w
	}
	for _, plain := range [...]string{stem, stem + "e", stem[:len(stem)-1]} {
		if m := known()[plain]; m.action != None {
			return Word{plain, m.action, w.Break, m.traits, m.stem}
		}
	}
	return w
}

// Words is a run of words.
type Words []Word

// Find returns the first word that has any of the traits.
func (ws Words) Find(t Trait) (Word, bool) {
	for i := range ws {
		if ws[i].Traits&t != 0 {
			return ws[i], true
		}
	}
	return Word{}, false
}

// Has reports whether a word has any of the traits.
func (ws Words) Has(t Trait) bool {
	_, ok := ws.Find(t)
	return ok
}

// Before returns the words before the first that has any of the traits.
func (ws Words) Before(t Trait) Words {
	for i := range ws {
		if ws[i].Traits&t != 0 {
			return ws[:i]
		}
	}
	return ws
}

type meaning struct {
	action Action
	traits Trait
	stem   string
}

// dictionary holds words by their text, and phrases by "first_second".
type dictionary map[string]meaning

var known = sync.OnceValue(func() dictionary {
	d := make(dictionary, 4096)
	for _, row := range verbs {
		d.add(row.always, row.action, 0)
		d.add(row.alsoNouns, row.action, AlsoNoun)
	}
	for _, row := range nouns {
		d.add(row.words, None, row.trait)
	}
	for _, row := range verbTraits {
		d.add(row.words, None, row.trait)
	}
	d.inflect()
	for _, row := range grammar {
		d.add(row.words, None, row.trait)
	}
	return d
})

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
