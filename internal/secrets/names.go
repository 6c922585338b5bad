package secrets

import (
	"bytes"
	"slices"
	"unicode"

	"github.com/mcpgate/mcpgate/internal/lexicon"
)

// Odds says how surely a name is a secret's.
type Odds int

// The odds, from the lowest.
const (
	// Never is a setting about a secret, or something public: TOKEN_FILE, page_token.
	Never Odds = iota
	// Unknown says nothing of secrets.
	Unknown
	// Possible names a secret only where secrets are kept: key, signature.
	Possible
	// Likely names a secret if the value looks like one: auth, STRIPE_KEY.
	Likely
	// Sure names a secret: password, api_key.
	Sure
)

// OfName judges a name in any style by its last word that is no qualifier. It does not allocate.
func OfName(name []byte) Odds {
	if string(name) == "PWD" || string(name) == "OLDPWD" {
		return Never
	}
	variable := bytes.IndexFunc(name, unicode.IsLower) < 0
	var last []byte
	own, elsewhere, webhook := Unknown, Unknown, false
	for word, rest := cutWord(name); len(word) > 0; word, rest = cutWord(rest) {
		if sampleWords.HasFold(word) || saysPublic(name, word, rest) {
			return Never
		}
		if last != nil && qualifiers.HasFold(word) {
			continue
		}
		elsewhere, own = max(elsewhere, own), ofWord(last, word, variable && (last != nil || len(rest) > 0))
		webhook = lexicon.Spells(word, "webhook") || webhook && lexicon.Spells(word, "url")
		last = word
	}
	switch {
	case webhook:
		return Likely // whoever has a webhook's address can post to it
	case own != Unknown:
		return own
	case settingWords.HasFold(last), elsewhere == Unknown && idWords.HasFold(last):
		return Never
	case variable:
		return min(elsewhere, Likely)
	}
	return min(elsewhere, Possible)
}

// saysPublic reports whether a word makes its name that of something public, as it does not in
// PUB_SUB_TOKEN and PUBLIC_BUCKET_SECRET.
func saysPublic(name, word, rest []byte) bool {
	if lexicon.Spells(word, "pub") {
		next, _ := cutWord(rest)
		return len(next) == 0 || lexicon.Spells(next, "key")
	}
	return publicWords.HasFold(word) && !hasWord(name, lexicon.NeverPublic)
}

// ofGenerated judges the name of a generated value in a secret file, where only a name that
// plainly says so makes it public or an id.
func ofGenerated(name []byte) Odds {
	var before, last []byte
	odds := Unknown
	for word, rest := cutWord(name); len(word) > 0; word, rest = cutWord(rest) {
		if saysPublic(name, word, rest) || lexicon.Spells(word, "key") && publicKeyWords.HasFold(last) {
			return Never
		}
		if ofWord(last, word, true) > Unknown || ofWord(nil, word, true) > Unknown {
			odds = Likely
		}
		if last == nil || !qualifiers.HasFold(word) {
			before, last = last, word
		}
	}
	switch {
	case lexicon.Spells(last, "id") && lexicon.Spells(before, "secret"), odds == Likely && addressWords.HasFold(last):
		return Possible
	case plainIDWords.HasFold(last), addressWords.HasFold(last), odds == Unknown && hasWord(name, certificateWords):
		return Never
	}
	return odds
}

func hasWord(text []byte, words *lexicon.Set) bool {
	for word, rest := cutWord(text); len(word) > 0; word, rest = cutWord(rest) {
		if words.HasFold(word) {
			return true
		}
	}
	return false
}

func ofWord(before, word []byte, variable bool) Odds {
	key, token := lexicon.Spells(word, "key"), endsIn(word, "token")
	if token && len(word) > len("token") {
		before = word[:len(word)-len("token")]
	}
	switch {
	case token && plainTokenWords.HasFold(before) && variable:
		return Possible // a variable is seldom a handle: UPLOAD_TOKEN
	case token && plainTokenWords.HasFold(before), key && plainKeyWords.HasFold(before):
		return Never
	case key && lexicon.SecretKeyKinds.HasFold(before), lexicon.SecretAbbreviations.HasFold(word):
		return Sure
	case key && variable, lexicon.LikelySecrets.HasFold(word):
		return Likely
	case lexicon.PossibleSecrets.HasFold(word):
		return Possible
	case slices.ContainsFunc(lexicon.SecretEndings.Words(), func(ending string) bool { return endsIn(word, ending) }):
		return Sure
	}
	return Unknown
}

func cutWord(text []byte) (word, rest []byte) { return lexicon.Cut(text, lexicon.Letters) }

func endsIn(word []byte, entry string) bool {
	return lexicon.Spells(word[max(0, len(word)-len(entry)):], entry)
}

// IsAuthScheme reports whether word is "Bearer" or the like.
func IsAuthScheme(word []byte) bool { return authSchemes.HasFold(word) }

func isLower(c byte) bool  { return 'a' <= c && c <= 'z' }
func isLetter(c byte) bool { return isLower(c | 0x20) }
func isDigit(c byte) bool  { return '0' <= c && c <= '9' }
