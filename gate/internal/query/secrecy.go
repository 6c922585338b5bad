package query

import (
	"strings"

	"github.com/mcpgate/mcpgate/internal/lexicon"
)

// Secrecy is what a name says of its value.
type Secrecy uint8

// The degrees.
const (
	Plain Secrecy = iota
	MaybeSecret
	Secret
)

// SecrecyIn judges each name in a list or a path, such as "email, auth.password" or app:stripe:api_key.
func SecrecyIn(names string) (worst Secrecy) {
	for name := range strings.FieldsFuncSeq(names, func(c rune) bool { return strings.ContainsRune(",;:/.>()[]\"' \t\r\n", c) }) {
		if name[0] != '-' { // which leaves it out
			worst = max(worst, SecrecyOf(name))
		}
	}
	return worst
}

// SecrecyOf judges a name by its last noun: smtpPassword and password_hash are secrets, hasPassword and passwordPolicy are not.
func SecrecyOf(name string) Secrecy {
	const longest = 128
	name = name[max(0, len(name)-longest):]
	words := lexicon.AppendName(make(lexicon.Words, 0, 8), name)
	if words.At(0).In(lexicon.FlagWords) && len(words) > 1 && !words.Last().Is(lexicon.MaybeSecret) {
		return Plain
	}
	for len(words) > 1 && words.Last().In(lexicon.SecretForms) {
		words = words[:len(words)-1]
	}
	last, before := words.Last(), words.At(len(words)-2)
	switch {
	case last.Is(lexicon.Secret), lexicon.SecretColumns.Has(strings.ToLower(name)):
		return Secret
	case last.Is(lexicon.MaybeSecret) && (before.In(lexicon.PlainTokens) || words[0].In(lexicon.PlainTokens)):
		return Plain
	case last.Is(lexicon.MaybeSecret | lexicon.Sensitive), lexicon.TokenColumns.Has(before.Text + "_" + last.Text), last.In(lexicon.TokenColumns),
		last.Is(lexicon.Variable) && last.IsPlural():
		return MaybeSecret
	}
	return Plain
}
