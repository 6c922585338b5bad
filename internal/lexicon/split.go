package lexicon

import (
	"strings"
	"unicode"
	"unicode/utf8"
)

// A Style says what belongs to a word.
type Style uint8

const (
	// Letters takes ASCII letters only, so TOKEN2 is a token. A word ends where camel case steps up.
	Letters Style = iota
	// Alphanumeric also takes digits and other scripts, so ec2 is a word and the hash 3add4f holds no verb.
	Alphanumeric
	// Prose takes ASCII letters, and keeps GitHub, don't and delete_file whole.
	Prose
)

// Cut returns the first word of text, which is empty if there is none, and what follows it. It does not allocate.
func Cut[T string | []byte](text T, style Style) (word, rest T) {
	start := 0
	for i := 0; i < len(text); i++ {
		size, inWord := 1, false
		switch c := text[i]; {
		case isLower(c), isUpper(c) && (i == start || style == Prose || !isLower(text[i-1])):
			continue
		case style == Prose:
			inWord = i > start && (c == '_' || c == '\'')
		case style == Alphanumeric && !isUpper(c):
			var r rune
			r, size = utf8.DecodeRuneInString(string(text[i:min(i+utf8.UTFMax, len(text))]))
			inWord = unicode.IsLetter(r) || unicode.IsDigit(r)
		}
		if !inWord && i > start {
			return text[start:i], text[i:]
		}
		if i += size - 1; !inWord {
			start = i + 1
		}
	}
	return text[start:], text[len(text):]
}

// Split returns the [Alphanumeric] words of a name or a sentence, in lower case.
func Split(text string) (words []string) {
	for word, rest := Cut(text, Alphanumeric); word != ""; word, rest = Cut(rest, Alphanumeric) {
		words = append(words, strings.ToLower(word))
	}
	return words
}

// Normalize gives one spelling to repo_path, repoPath and repo-path.
func Normalize(name string) string { return strings.Join(Split(name), "") }

// LowerASCII keeps every byte in its place, which [strings.ToLower] does not.
func LowerASCII(text string) string {
	b := append(make([]byte, 0, 512), text...)
	for i, c := range b {
		if isUpper(c) {
			b[i] += 'a' - 'A'
		}
	}
	return string(b)
}

func isUpper(c byte) bool { return 'A' <= c && c <= 'Z' }
func isLower(c byte) bool { return 'a' <= c && c <= 'z' }
