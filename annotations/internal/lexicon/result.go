package lexicon

import (
	"slices"
	"strings"
)

// The words with which a description says what a result holds.
var (
	// The stems leave out a first letter, which may have either case.
	secretStems = []string{"ecret", "oken", "assword", "assphrase", "redential", "key", "Key", "KEY", "SECRET", "TOKEN", "PASSWORD", "onnection"}
	givingStems = []string{"eturn", "nclude", "ontain", "xpose", "eveal", "shown", "displayed"}
	resultNouns = strings.Fields("response responses result results output payload returned also it this tool endpoint will each the object record entry item")
	givingVerbs = strings.Fields("returns return includes include contains contain exposes reveals")
	givenVerbs  = strings.Fields("returned included exposed revealed shown displayed")
	auxiliaries = strings.Fields("is are will be may can also always field fields property value values")
	creations   = strings.Fields("once creation created creating")
)

// MayGiveSecret is a quick test that spares splitting most text into words.
func MayGiveSecret(text string) bool {
	inText := func(stem string) bool { return strings.Contains(text, stem) }
	return slices.ContainsFunc(secretStems, inText) && slices.ContainsFunc(givingStems, inText)
}

// SpaceNames writes the identifiers in a text as words: signingSecret and signing_secret as signing secret.
func SpaceNames(text string) string {
	var b strings.Builder
	b.Grow(len(text) + 16)
	for i := range len(text) {
		if text[i] == '_' || startsCamelWord(text, i) {
			b.WriteByte(' ')
		}
		if text[i] != '_' {
			b.WriteByte(text[i])
		}
	}
	return b.String()
}

// NamesCreation reports whether the word is of the moment when a secret is made, and shown once.
func (w Word) NamesCreation() bool { return slices.Contains(creations, w.Text) }

// ResultSubject returns X of "X is returned".
func ResultSubject(ws Words) Words {
	verb := slices.IndexFunc(ws, func(w Word) bool { return slices.Contains(givenVerbs, w.Text) })
	end := verb
	for end > 0 && slices.Contains(auxiliaries, ws[end-1].Text) {
		end--
	}
	if end == verb {
		return nil
	}
	return ws[:end]
}

// ResultObject returns "includes X" of "The response includes X".
func ResultObject(ws Words) Words {
	for i, w := range ws {
		// Alone, the plain form is advice to the caller: "Include your API key".
		if slices.Contains(givingVerbs, w.Text) && (i > 0 && ws[0].Text != "also" || strings.HasSuffix(w.Text, "s")) {
			return ws[i:]
		}
		if !slices.Contains(resultNouns, w.Text) {
			break
		}
	}
	return nil
}
