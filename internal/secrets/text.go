package secrets

import (
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/mcpgate/mcpgate/internal/lexicon"
)

// isWords reports whether a value that is not generated could stand in ordinary text, as
// sunshine and oauth2-proxy-cookie could, and Summer2024! could not.
func isWords(value string) bool {
	const digits, short = "0123456789", 16
	value = strings.TrimRight(value, "!")
	p := countPairs([]byte(value))
	switch {
	case strings.ContainsAny(value, "!@#$%^&*+"):
		return false
	case !strings.ContainsAny(value, digits):
		return len(value) < short || p.natural >= p.odd
	}
	return strings.Trim(value, digits) == "" || (strings.ContainsAny(value, "-_./ ") || !isASCII(value)) && p.natural >= p.odd+p.digits
}

// isCode finds a reference to a variable, a type, and a package's version.
func isCode(value string) bool {
	lower := strings.ToLower(value)
	if slices.ContainsFunc(codeStarts, func(start string) bool { return strings.HasPrefix(lower, start) }) {
		return true
	}
	if version := strings.TrimLeft(value, "^~<>="); strings.Count(version, ".") == 2 && strings.Trim(version, "0123456789.x") == "" {
		return true
	}
	for word := range strings.FieldsFuncSeq(lower, func(r rune) bool { return strings.ContainsRune(" ;,|?[]<>", r) }) {
		if !typeWords.Has(word) {
			return false
		}
	}
	return true
}

// isMessage tells a sentence about a secret from a passphrase.
func isMessage(name, value string) bool {
	if isASCII(value) && !strings.Contains(value, " ") || isLower(value[0]) {
		return false
	}
	p := countPairs([]byte(value))
	return p.natural > 2*(p.odd+p.digits) && !strings.Contains(value, "=") &&
		(hasWord([]byte(name), messageWords) || hasWord([]byte(value), messageWords) || hasWord([]byte(value), lexicon.SecretEndings))
}

// refersToSecret reports whether a value is itself the name of a secret, as in secretKey: db-password.
func refersToSecret(name, value string) bool {
	if strings.Contains(value, " ") || OfName([]byte(value)) < Likely || Generated([]byte(value)) || !isWords(value) {
		return false
	}
	variable := strings.Contains(value, "_") && value == strings.ToUpper(value)
	return variable || endsIn([]byte(name), "key") && !endsIn([]byte(value), "key") && !endsIn([]byte(value), "secret") || strings.HasPrefix(name, "existing")
}

func isASCII(text string) bool {
	return !strings.ContainsFunc(text, func(r rune) bool { return r >= utf8.RuneSelf })
}
