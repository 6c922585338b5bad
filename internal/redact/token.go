package redact

import (
	"bytes"
	"encoding/binary"
	"sync"

	"github.com/mcpgate/mcpgate/internal/secrets"
)

// A class is a set of ASCII characters.
type class uint8

const (
	lower class = 1 << iota
	upper
	digit
	dash // and underscore
	dot
	base64Sign

	alphanumeric = lower | upper | digit
	base64URL    = alphanumeric | dash
	dotted       = base64URL | dot
	base64Std    = alphanumeric | base64Sign
)

var classes = func() (table [256]class) {
	for c := range byte(26) {
		table['a'+c], table['A'+c], table['0'+c%10] = lower, upper, digit
	}
	table['-'], table['_'], table['.'] = dash, dash, dot
	table['+'], table['/'], table['='] = base64Sign, base64Sign, base64Sign
	return table
}()

// Every token is a long word, and the scan finds those by looking at a window
// every wordStride bytes.
const (
	minTokenSize = 20
	wordStride   = 8
)

// prefixFilter tells, by hashPrefix, where some shape's prefix may start.
var prefixFilter = sync.OnceValue(func() *[1 << 14]bool {
	var filter [1 << 14]bool
	for _, s := range shapes {
		for _, prefix := range s.prefixes {
			filter[hashPrefix(uint64(prefix[0])|uint64(prefix[1])<<8|uint64(prefix[2])<<16)] = true
		}
	}
	return &filter
})

// hashPrefix hashes the three lowest bytes of word.
func hashPrefix(word uint64) uint32 {
	return uint32(word) * (0x9e3779 << 8) >> 18
}

// findTokens appends the tokens that data holds literally.
func findTokens(data []byte, found spans) spans {
	filter := prefixFilter()
	// A token that starts within a stride fills the window at the stride's end.
	for stride := 0; ; stride += wordStride {
		if stride += skipPlainStrides(data[stride:], filter); stride > len(data)-minTokenSize {
			return found
		}
		for start := stride; start < stride+wordStride; start++ {
			if !filter[hashPrefix(binary.LittleEndian.Uint64(data[start:]))] || !startsWord(data[:start]) {
				continue
			}
			if size := tokenSize(data[start:]); size > 0 && !isSignedURLKeyID(data, start) {
				found = found.with(start, start+size)
			}
		}
	}
}

// skipPlainStrides returns the length of the strides at the start of data in
// which no token can start. Nearly all of the pass's time is spent here.
func skipPlainStrides(data []byte, filter *[1 << 14]bool) int {
	const ones, highBits = 0x0101010101010101, 0x8080808080808080
	at := 0
	for ; at <= len(data)-minTokenSize; at += wordStride {
		b := (*[minTokenSize]byte)(data[at:])
		// The sums set the high bit of each byte from '-' up, which leaves out
		// spaces, quotes, commas and parentheses.
		first, last := binary.LittleEndian.Uint64(b[wordStride-1:]), binary.LittleEndian.Uint64(b[minTokenSize-8:])
		if (first+(0x80-'-')*ones)&(last+(0x80-'-')*ones)&highBits != highBits {
			continue
		}
		low, high := binary.LittleEndian.Uint64(b[:]), binary.LittleEndian.Uint64(b[4:])
		if filter[hashPrefix(low)] || filter[hashPrefix(low>>8)] || filter[hashPrefix(low>>16)] || filter[hashPrefix(low>>24)] ||
			filter[hashPrefix(high)] || filter[hashPrefix(high>>8)] || filter[hashPrefix(high>>16)] || filter[hashPrefix(high>>24)] {
			break
		}
	}
	return at
}

// startsWord reports whether a token can follow before.
func startsWord(before []byte) bool {
	n := len(before)
	if n == 0 {
		return true
	}
	if classes[before[n-1]]&alphanumeric == 0 {
		return !endsInBlob(before)
	}
	return endsInEscape(before)
}

// isSignedURLKeyID reports whether the token at start is the key id in a signed URL or
// form, which does not work without it and is given out with it.
func isSignedURLKeyID(data []byte, start int) bool {
	token := cursor{data, start}
	if !token.hasPrefixFold("AKIA") && !token.hasPrefixFold("ASIA") {
		return false
	}
	name := token.before(`=:" `).word()
	return string(name) == "AWSAccessKeyId" || bytes.EqualFold(name, []byte("Credential"))
}

// endsInEscape reports whether before ends in a letter or digit that is only
// part of an escape, of something that is no letter or digit.
func endsInEscape(before []byte) bool {
	n := len(before)
	for _, size := range [...]int{2, 3, 6} { // \n, %20, \u0020
		if n >= size {
			if c, got := unescape(before[n-size:]); got == size {
				return classes[c]&alphanumeric == 0
			}
		}
	}
	// A terminal's colour code, such as ESC[0m.
	return before[n-1] == 'm' && bytes.HasSuffix(bytes.TrimRight(before[max(n-16, 0):n-1], "0123456789;"), []byte("["))
}

// endsInBlob reports whether before ends in a long stretch of random base64,
// which sooner or later contains every prefix.
func endsInBlob(before []byte) bool {
	const stretch = 64
	if len(before) < stretch {
		return false
	}
	var capitals int
	for _, c := range before[len(before)-stretch:] {
		if classes[c]&(base64URL|base64Sign) == 0 || c == '=' {
			return false
		}
		if classes[c] == upper {
			capitals++
		}
	}
	return capitals >= stretch/5
}

// tokenSize returns the length of the token that word starts with, or 0.
func tokenSize(word []byte) int {
	for i := range shapes {
		s := &shapes[i]
		for _, prefix := range s.prefixes {
			if !hasEncoded(word, prefix, false) {
				continue
			}
			if size := s.bodySize(word[len(prefix):]); size > 0 {
				return len(prefix) + size
			}
		}
	}
	return 0
}

func (s *shape) bodySize(rest []byte) int {
	size := 0
	for size < len(rest) && size <= s.max+1 && classes[rest[size]]&s.body != 0 {
		size++
	}
	if size < len(rest) && classes[rest[size]]&alphanumeric != 0 {
		return 0
	}
	body := bytes.TrimRight(rest[:size], ".") // a sentence's full stop
	if len(body) < s.min || len(body) > s.max || s.valid != nil && !s.valid(body) || secrets.Prose(body) || secrets.Blank(body) {
		return 0
	}
	return len(body)
}

// findEscapedTokens appends the tokens in the word that has an escape at at,
// and returns where that word ends.
func findEscapedTokens(data []byte, at int, found spans) (spans, int) {
	if c, _ := unescape(data[at:]); classes[c]&dotted == 0 {
		return found, at
	}
	for at > 0 && data[at-1] == '\\' {
		at--
	}
	for at > 0 && classes[data[at-1]]&dotted != 0 && !endsInEscape(data[:at]) {
		at--
	}
	word, starts := make([]byte, 0, 64), make([]int, 0, 64)
	for at < len(data) {
		c, size := unescape(data[at:])
		if classes[c]&dotted == 0 {
			break
		}
		word, starts = append(word, c), append(starts, at)
		at += size
	}
	if len(word) >= minTokenSize {
		starts = append(starts, at)
		for _, token := range findTokens(bytes.Clone(word), nil) {
			found = found.with(starts[token.start], starts[token.end])
		}
	}
	return found, at
}

func classesIn(text []byte) (all class) {
	for _, c := range text {
		all |= classes[c]
	}
	return all
}

func hasDigit(body []byte) bool { return classesIn(body)&digit != 0 }

// looksRandom tells a key from an identifier, in which few letters are capitals.
func looksRandom(body []byte) bool {
	capitals := 0
	for _, c := range body {
		if classes[c]&(upper|digit) != 0 {
			capitals++
		}
	}
	return capitals*4 >= len(body)
}

// isSignedJWT tells a token from other base64 of JSON, such as a page cursor.
func isSignedJWT(body []byte) bool {
	_, rest, _ := bytes.Cut(body, []byte("."))
	claims, signature, _ := bytes.Cut(rest, []byte("."))
	return bytes.HasPrefix(claims, []byte("ey")) && len(signature) >= 8
}
