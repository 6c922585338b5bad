package lexicon

import (
	"slices"
	"strings"
	"unicode"
)

// Break is the punctuation between two words.
type Break uint8

// The breaks, from weakest to strongest.
const (
	NoBreak  Break = iota
	Comma          // also a slash, an ampersand or an opening parenthesis
	Label          // a colon, bar, dash or closing bracket, as after "Purpose:"
	Sentence       // also a new line
)

// Word is one word with its meaning, or one set phrase such as "api key".
type Word struct {
	Text   string // lower case
	Action Action
	Break  Break // the punctuation before it
	Traits Trait
	stem   string
}

// Is reports whether the word has any of the traits.
func (w Word) Is(t Trait) bool { return w.Traits&t != 0 }

// In reports whether the word, in the form that it has, is in the set.
func (w Word) In(s *Set) bool { return s.Has(w.Text) }

// IsPlural reports whether the word looks like a plural, also if it is not known.
func (w Word) IsPlural() bool { return strings.HasSuffix(w.Text, "s") }

// IsAdverb reports whether the word looks like an adverb.
func (w Word) IsAdverb() bool { return strings.HasSuffix(w.Text, "ly") }

// ActsOn reports whether the word, as a verb that is mostly harmless, changes that object.
func (w Word) ActsOn(object Word) bool {
	objects := changedObjects[w.stem]
	return objects != nil && object.In(objects)
}

// PaysFor reports whether the word, as a verb, commits money for that object.
func (w Word) PaysFor(object Word) bool {
	objects := paidObjects[w.stem]
	return objects != nil && object.In(objects)
}

// AsGerund returns the verb that the word is the -ing form of, or else the word.
func (w Word) AsGerund() Word {
	stem, ok := strings.CutSuffix(w.Text, "ing")
	if !ok || stem == "" {
		return w
	}
	for _, plain := range [...]string{stem, stem + "e", stem[:len(stem)-1]} {
		if m := known()[plain]; m.action != None {
			return m.word(plain, w.Break)
		}
	}
	return w
}

// Words is a run of words.
type Words []Word

func (ws Words) index(t Trait) int {
	for i := range ws {
		if ws[i].Traits&t != 0 {
			return i
		}
	}
	return len(ws)
}

// Find returns the first word that has any of the traits.
func (ws Words) Find(t Trait) (Word, bool) {
	i := ws.index(t)
	return ws.At(i), i < len(ws)
}

// Has reports whether a word has any of the traits.
func (ws Words) Has(t Trait) bool { return ws.index(t) < len(ws) }

// Before returns the words before the first that has any of the traits.
func (ws Words) Before(t Trait) Words { return ws[:ws.index(t)] }

// IndexIn returns the place of the first word that is in the set, or -1.
func (ws Words) IndexIn(s *Set) int {
	return slices.IndexFunc(ws, func(w Word) bool { return w.In(s) })
}

// AnyIn reports whether a word is in the set.
func (ws Words) AnyIn(s *Set) bool { return ws.IndexIn(s) >= 0 }

// At returns word i, or the zero Word if there is none.
func (ws Words) At(i int) Word {
	if i < 0 || i >= len(ws) {
		return Word{}
	}
	return ws[i]
}

// Last returns the last word, or the zero Word.
func (ws Words) Last() Word { return ws.At(len(ws) - 1) }

// AppendName appends the words of an identifier in any casing to ws.
func AppendName(ws Words, name string) Words {
	d := known()
	for word, rest := Cut(name, Letters); word != ""; word, rest = Cut(rest, Letters) {
		ws = d.appendCompound(ws, word, NoBreak)
	}
	return ws
}

// AppendText appends the words of running text to ws. An identifier in it, such as signing_secret,
// is one unknown word in the style [Prose], and its parts in the style [Letters].
func AppendText(ws Words, text string, style Style) Words {
	d, lower, read := known(), LowerASCII(text), 0
	for word, rest := Cut(text, style); word != ""; word, rest = Cut(rest, style) {
		end, before := len(text)-len(rest), NoBreak
		for ; read < end-len(word); read++ {
			before = max(before, breakAt(lower, read))
		}
		if style == Prose {
			ws = d.appendWord(ws, lower[read:end], before)
		} else {
			ws = d.appendCompound(ws, word, before)
		}
		if read = end; len(word) > 1 && isUpper(word[0]) && !isUpper(word[1]) {
			ws[len(ws)-1].Traits |= Proper
		}
	}
	return ws
}

func breakAt(text string, i int) Break {
	spaceNext := i+1 == len(text) || text[i+1] <= ' '
	switch text[i] {
	case '\n':
		return Sentence
	case '.', '!', '?', ';':
		if spaceNext && !strings.HasSuffix(text[:i], "e.g") && !strings.HasSuffix(text[:i], "i.e") {
			return Sentence
		}
	case ':', '|', ']', '>':
		return Label
	case '-':
		if spaceNext {
			return Label
		}
	case ',', '/', '&', '(':
		return Comma
	}
	return NoBreak
}

// appendCompound reads a word as two where it can, as in HTTPGet and deleteall.
func (d dictionary) appendCompound(ws Words, word string, before Break) Words {
	text := strings.ToLower(word)
	_, known := d[text]
	if i := strings.IndexFunc(word, unicode.IsLower) - 1; (i > 1 || i == 1 && !known) && word[i+1:] != "s" { // but not OAuth or URLs
		return d.appendCompound(d.appendCompound(ws, text[:i], before), text[i:], NoBreak)
	}
	for _, verb := range joinedVerbs.Words() {
		if rest, ok := strings.CutPrefix(text, verb); ok && !known && len(rest) > 2 && d[rest].stem != "" {
			return d.appendWord(d.appendWord(ws, verb, before), rest, NoBreak)
		}
	}
	return d.appendWord(ws, text, before)
}

func (d dictionary) appendWord(ws Words, text string, before Break) Words {
	if n := len(ws); n > 0 && before == NoBreak && ws[n-1].Is(opensPhrase) {
		last := &ws[n-1]
		if m, ok := d[last.stem+"_"+text]; ok {
			*last = m.word(last.Text+" "+text, last.Break)
			return ws
		}
	}
	if strings.IndexByte(text, '_') >= 0 {
		return append(ws, Word{Text: text, Break: before})
	}
	return append(ws, d[text].word(text, before))
}
