package secrets

import (
	"bytes"
	"slices"
	"unicode"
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
	for word, rest := cutWord(name); word != nil; word, rest = cutWord(rest) {
		if has(sampleWords, word) || saysPublic(name, word, rest) {
			return Never
		}
		if last != nil && has(qualifiers, word) {
			continue
		}
		elsewhere, own = max(elsewhere, own), ofWord(last, word, variable && (last != nil || len(rest) > 0))
		webhook = is(word, "webhook") || webhook && is(word, "url")
		last = word
	}
	switch {
	case webhook:
		return Likely // whoever has a webhook's address can post to it
	case own != Unknown:
		return own
	case has(settingWords, last), elsewhere == Unknown && has(idWords, last):
		return Never
	case variable:
		return min(elsewhere, Likely)
	}
	return min(elsewhere, Possible)
}

// saysPublic reports whether a word makes its name that of something public, as it does not in
// PUB_SUB_TOKEN and PUBLIC_BUCKET_SECRET.
func saysPublic(name, word, rest []byte) bool {
	if is(word, "pub") {
		next, _ := cutWord(rest)
		return next == nil || is(next, "key")
	}
	return has(publicWords, word) && !hasWord(name, privateWords)
}

// ofGenerated judges the name of a generated value in a secret file, where only a name that
// plainly says so makes it public or an id.
func ofGenerated(name []byte) Odds {
	var before, last []byte
	odds := Unknown
	for word, rest := cutWord(name); word != nil; word, rest = cutWord(rest) {
		if saysPublic(name, word, rest) || is(word, "key") && has(publicKeyWords, last) {
			return Never
		}
		if ofWord(last, word, true) > Unknown || ofWord(nil, word, true) > Unknown {
			odds = Likely
		}
		if last == nil || !has(qualifiers, word) {
			before, last = last, word
		}
	}
	switch {
	case is(last, "id") && is(before, "secret"), odds == Likely && has(addressWords, last):
		return Possible
	case has(plainIDWords, last), has(addressWords, last), odds == Unknown && hasWord(name, certificateWords):
		return Never
	}
	return odds
}

func hasWord(text []byte, table []string) bool {
	for word, rest := cutWord(text); word != nil; word, rest = cutWord(rest) {
		if has(table, word) {
			return true
		}
	}
	return false
}

func ofWord(before, word []byte, variable bool) Odds {
	key, token := is(word, "key"), endsIn(word, "token")
	if token && len(word) > len("token") {
		before = word[:len(word)-len("token")]
	}
	switch {
	case token && has(plainTokenWords, before) && variable:
		return Possible // a variable is seldom a handle: UPLOAD_TOKEN
	case token && has(plainTokenWords, before), key && has(plainKeyWords, before):
		return Never
	case key && has(secretKeyWords, before), has(secretWords, word):
		return Sure
	case key && variable, has(likelyWords, word):
		return Likely
	case has(possibleWords, word):
		return Possible
	case slices.ContainsFunc(secretEndings, func(ending string) bool { return endsIn(word, ending) }):
		return Sure
	}
	return Unknown
}

// cutWord returns text's first word, or nil. A word ends at anything but a
// letter, and where camel case steps up.
func cutWord(text []byte) (word, rest []byte) {
	for len(text) > 0 && !isLetter(text[0]) {
		text = text[1:]
	}
	for i, c := range text {
		if i+1 == len(text) || !isLetter(text[i+1]) || isLower(c) && !isLower(text[i+1]) {
			return text[:i+1], text[i+1:]
		}
	}
	return nil, nil
}

// is compares a word in any case with an entry of a table.
func is(word []byte, entry string) bool {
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

func endsIn(word []byte, entry string) bool { return is(word[max(0, len(word)-len(entry)):], entry) }

func has(table []string, word []byte) bool {
	for _, entry := range table {
		if len(entry) == len(word) && is(word, entry) {
			return true
		}
	}
	return false
}

// IsAuthScheme reports whether word is "Bearer" or the like.
func IsAuthScheme(word []byte) bool { return has(authSchemes, word) }

func isLower(c byte) bool  { return 'a' <= c && c <= 'z' }
func isLetter(c byte) bool { return isLower(c | 0x20) }
func isDigit(c byte) bool  { return '0' <= c && c <= '9' }
