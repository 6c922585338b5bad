package redact

import (
	"bytes"
	"encoding/binary"
	"encoding/hex"
	"fmt"
	"slices"
	"strings"
	"unicode/utf16"
	"unicode/utf8"
)

// JSON's two-character escapes, and the characters that they stand for.
const (
	escapeLetters = `"\/bfnrt`
	escapedBytes  = "\"\\/\b\f\n\r\t"
)

// An encodingSet says which encodings of a needle's characters are looked for.
type encodingSet uint8

const (
	// allEncodings is for all of them.
	allEncodings encodingSet = iota
	// symbolEncodings leaves letters and digits as they are, as every encoder does.
	// Such a needle has few heads.
	symbolEncodings
)

type encodingKey struct {
	text string
	set  encodingSet
}

// of lists the ways to write one character: as it is, URL-encoded once or
// twice, and JSON-escaped up to three times. The first is the character itself.
func (s encodingSet) of(char string) []string {
	if s == symbolEncodings && classes[char[0]]&alphanumeric != 0 {
		return []string{char}
	}
	var percent, unicode string
	for i := range len(char) {
		percent += fmt.Sprintf("%%%02x", char[i])
	}
	for _, unit := range utf16.Encode([]rune(char)) {
		unicode += fmt.Sprintf(`\u%04x`, unit)
	}
	escapes := []string{unicode}
	if i := strings.Index(escapedBytes, char); i >= 0 {
		escapes = append(escapes, `\`+escapeLetters[i:i+1])
	}
	for range 2 {
		for _, e := range escapes {
			doubled := strings.ReplaceAll(e, `\`, `\\`)
			escapes = append(escapes,
				strings.ReplaceAll(doubled, `"`, `\"`),
				strings.ReplaceAll(doubled, `"`, `\u0022`),
				strings.ReplaceAll(doubled, `/`, `\/`))
		}
		slices.Sort(escapes)
		escapes = slices.Compact(escapes)
	}
	if char == " " {
		escapes = append(escapes, "+", `\u002b`)
	}
	return append([]string{char, percent, strings.ReplaceAll(percent, "%", "%25")}, escapes...)
}

// matchEnd returns the length of the longest encoding of chars that data starts
// with, or 0, and how many of chars it tried. A backslash or a percent sign can be
// read in several ways, so all readings advance together.
func matchEnd(data []byte, chars [][]string) (size, tried int) {
	var a, b [16]int
	ends, next := a[:1], b[:0]
	for n, encodings := range chars {
		for _, at := range ends {
			for i, s := range encodings {
				if end := at + len(s); hasEncoded(data[at:], s, i > 0) && !slices.Contains(next, end) {
					next = append(next, end)
				}
			}
		}
		if len(next) == 0 {
			return 0, n + 1
		}
		ends, next = next, ends[:0]
	}
	return slices.Max(ends), len(chars)
}

// hasEncoded reports whether data starts with s. An escape's hexadecimal
// digits may be in either case.
func hasEncoded(data []byte, s string, isEscape bool) bool {
	if len(data) < len(s) {
		return false
	}
	for i := range len(s) {
		if c := data[i]; c != s[i] && (!isEscape || c < 'A' || c > 'F' || c|0x20 != s[i]) {
			return false
		}
	}
	return true
}

// unescape reads one character, through URL encoding or JSON escapes of any
// depth. All that is not ASCII comes back as some byte that is not ASCII.
func unescape(data []byte) (c byte, size int) {
	if data[0] == '%' {
		if n, ok := hexNumber(data[1:], 2); ok {
			return byte(n), 3
		}
	}
	if data[0] != '\\' {
		return data[0], 1
	}
	slashes, rest := 1, data[1:min(len(data), 16)]
	for len(rest) > 0 && rest[0] == '\\' {
		slashes, rest = slashes+1, rest[1:]
	}
	switch {
	case len(rest) == 0:
	case escaped[rest[0]] != 0:
		return escaped[rest[0]], slashes + 1
	case rest[0] == 'u':
		if n, ok := hexNumber(rest[1:], 4); ok {
			return byte(min(n, utf8.RuneSelf)), slashes + 5
		}
	}
	return '\\', slashes
}

// escaped gives escapedBytes by escapeLetters.
var escaped = func() (table [256]byte) {
	for i := range len(escapeLetters) {
		table[escapeLetters[i]] = escapedBytes[i]
	}
	return table
}()

// hexNumber reads two or four digits.
func hexNumber(data []byte, digits int) (n rune, ok bool) {
	var number [2]byte
	size, _ := hex.Decode(number[2-digits/2:], data[:min(len(data), digits)])
	return rune(binary.BigEndian.Uint16(number[:])), size == digits/2
}

// characterSize is the length of the first character in a JSON string's text.
// An escaped surrogate pair is one character.
func characterSize(text []byte) int {
	if text[0] != '\\' {
		_, size := utf8.DecodeRune(text)
		return size
	}
	if len(text) < 6 || text[1] != 'u' {
		return min(2, len(text))
	}
	if bytes.HasPrefix(text[6:], []byte(`\u`)) {
		high, _ := hexNumber(text[2:], 4)
		low, _ := hexNumber(text[8:], 4)
		if utf16.DecodeRune(high, low) != utf8.RuneError {
			return 12
		}
	}
	return 6
}
