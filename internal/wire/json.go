package wire

import (
	"bytes"
	"iter"
	"slices"
	"strconv"
	"unicode/utf8"

	"github.com/go-json-experiment/json/jsontext"
)

// JSON is one raw JSON value. Empty means absent, and every method accepts
// that, so look-ups chain. Methods never change the receiver; what they return
// may share its memory.
type JSON []byte

// Kind is the value's type: '{', '[', '"', '0' for a number, 't', 'f', 'n', or
// 0 if it is absent.
func (j JSON) Kind() byte {
	i := skipSpace(j, 0)
	if i == len(j) {
		return 0
	}
	if c := j[i]; c != '-' && c-'0' > 9 {
		return c
	}
	return '0'
}

// IsTrue reports whether the value is true.
func (j JSON) IsTrue() bool { return j.Kind() == 't' }

// Text is a string's content, and "" for any other value.
func (j JSON) Text() string {
	if last := len(j) - 1; last > 0 && j[0] == '"' && j[last] == '"' && bytes.IndexByte(j, '\\') < 0 {
		return string(j[1:last])
	}
	if j.Kind() != '"' {
		return ""
	}
	text, _ := jsontext.AppendUnquote(nil, bytes.TrimSpace(j)) // lone surrogates become U+FFFD
	return string(text)
}

// Is reports whether the value is a string with this content.
func (j JSON) Is(text string) bool {
	if len(j) < len(text)+2 { // no spelling is shorter than the plain one
		return false
	}
	if j[0] == '"' && text != "" && j[1] != text[0] && j[1] != '\\' { // most keys differ at once
		return false
	}
	if j[0] == '"' && j[len(j)-1] == '"' && bytes.IndexByte(j, '\\') < 0 {
		return string(j[1:len(j)-1]) == text
	}
	return j.Kind() == '"' && j.Text() == text
}

// Int is a number's value, if it is written as an integer.
func (j JSON) Int() (int64, bool) {
	if j.Kind() != '0' {
		return 0, false
	}
	n, err := strconv.ParseInt(string(j), 10, 64)
	return n, err == nil
}

// Get returns the first member with exactly this key.
func (j JSON) Get(key string) JSON {
	for m := range j.members {
		if m.key.Is(key) {
			return j[m.start:m.end:m.end]
		}
	}
	return nil
}

// Members yields an object's members in order.
func (j JSON) Members() iter.Seq2[string, JSON] {
	return func(yield func(string, JSON) bool) {
		for m := range j.members {
			if !yield(m.key.Text(), j[m.start:m.end:m.end]) {
				return
			}
		}
	}
}

// Elements yields an array's elements in order.
func (j JSON) Elements() iter.Seq[JSON] {
	return func(yield func(JSON) bool) {
		if j.Kind() != '[' {
			return
		}
		for i := skipSpace(j, skipSpace(j, 0)+1); i < len(j) && j[i] != ']'; {
			end := skipValue(j, i)
			if end == i || !yield(j[i:end:end]) {
				return
			}
			i = skipSpace(j, skipComma(j, end))
		}
	}
}

// member is an object's member: its quoted key, where that begins, and the span
// of its value.
type member struct {
	key               JSON
	begin, start, end int
}

func (j JSON) members(yield func(member) bool) {
	if j.Kind() != '{' {
		return
	}
	for i := skipSpace(j, skipSpace(j, 0)+1); i < len(j) && j[i] == '"'; {
		keyEnd := skipText(j, i)
		start := skipSpace(j, min(skipSpace(j, keyEnd)+1, len(j)))
		end := skipValue(j, start)
		if !yield(member{j[i:keyEnd], i, start, end}) {
			return
		}
		i = skipSpace(j, skipComma(j, end))
	}
}

// With returns the object with key set to value, in the key's old place or at
// the end. Anything but an object counts as an empty one.
func (j JSON) With(key string, value JSON) JSON {
	last := -1
	for m := range j.members {
		if m.key.Is(key) {
			return slices.Concat(j[:m.start], value, j[m.end:])
		}
		last = m.end
	}
	if last < 0 {
		return Object(key, value)
	}
	return slices.Concat(j[:last], JSON(","), Quote(key), JSON(":"), value, j[last:])
}

// WithText is [JSON.With] for a string, and keeps the member's spelling if it says that already.
func (j JSON) WithText(key, text string) JSON {
	if j.Get(key).Is(text) {
		return j
	}
	return j.With(key, Quote(text))
}

// Without returns the object without these keys, and the receiver itself if it
// has none of them.
func (j JSON) Without(keys ...string) JSON {
	unwanted := func(m member) bool { return slices.ContainsFunc(keys, m.key.Is) }
	found := false
	for m := range j.members {
		if found = unwanted(m); found {
			break
		}
	}
	if !found {
		return j
	}
	out := append(make(JSON, 0, len(j)), '{')
	for m := range j.members {
		if !unwanted(m) {
			out = append(appendComma(out), j[m.begin:m.end]...)
		}
	}
	return append(out, '}')
}

// Quote returns text as a JSON string. Invalid UTF-8 becomes U+FFFD.
func Quote(text string) JSON { return appendQuote(make(JSON, 0, len(text)+2), text) }

func appendQuote(out JSON, text string) JSON {
	out, _ = jsontext.AppendQuote(out, text) // the only error is the U+FFFD above
	return out
}

// Number returns n as a JSON number.
func Number(n int64) JSON { return strconv.AppendInt(nil, n, 10) }

// Object returns an object with one member. Chain [JSON.With] for more.
func Object(key string, value JSON) JSON {
	out := append(make(JSON, 0, len(key)+len(value)+5), '{')
	return append(append(append(appendQuote(out, key), ':'), value...), '}')
}

// Array returns an array of these elements.
func Array(elements ...JSON) JSON {
	size := 2
	for _, e := range elements {
		size += len(e) + 1
	}
	out := append(make(JSON, 0, size), '[')
	for _, e := range elements {
		out = append(appendComma(out), e...)
	}
	return append(out, ']')
}

// appendComma separates the next item of a container from the one before.
func appendComma(out JSON) JSON {
	if len(out) > 1 {
		return append(out, ',')
	}
	return out
}

// Unambiguous checks that every parser reads j alike: that it is UTF-8 and that
// no object in it has a key twice.
func (j JSON) Unambiguous() bool {
	// The second check lets an escaped lone surrogate pass.
	return jsontext.Value(j).IsValid() || utf8.Valid(j) && jsontext.Value(j).IsValid(jsontext.AllowInvalidUTF8(true))
}

// The skip functions trust that data is valid, but stay in bounds if it is not.

func skipValue(data []byte, i int) int {
	for depth := 0; i < len(data); {
		switch c := data[i]; {
		case c == '"':
			if i = skipText(data, i); depth == 0 {
				return i
			}
		case c == '{' || c == '[':
			depth++
			i++
		case depth == 0 && (c == '}' || c == ']' || c == ',' || isSpace(c)):
			return i
		case c == '}' || c == ']':
			i++
			if depth--; depth == 0 {
				return i
			}
		default:
			i++
		}
	}
	return len(data)
}

func skipText(data []byte, i int) int {
	// Most strings are keys, which end sooner than a search can start.
	for short := min(i+16, len(data)-1); i < short && data[i+1] != '\\'; {
		if i++; data[i] == '"' {
			return i + 1
		}
	}
	for i++; ; {
		n := bytes.IndexByte(data[i:], '"')
		if n < 0 {
			return len(data)
		}
		i += n + 1
		slashes := 0
		for data[i-2-slashes] == '\\' {
			slashes++
		}
		if slashes%2 == 0 {
			return i
		}
	}
}

func skipComma(data []byte, i int) int {
	if i = skipSpace(data, i); i < len(data) && data[i] == ',' {
		return i + 1
	}
	return i
}
