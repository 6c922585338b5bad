package redact

import (
	"bytes"
	"strings"
)

// A cursor reads text that may be JSON-escaped to any depth.
type cursor struct {
	data []byte
	at   int
}

// peek returns the next character and the size of its encoding. The end of the
// data reads as a line's end.
func (c cursor) peek() (char byte, size int) {
	switch {
	case c.at >= len(c.data):
		return '\n', 0
	case c.data[c.at] != '\\':
		return c.data[c.at], 1
	}
	return unescape(c.data[c.at:])
}

func (c cursor) char() byte {
	char, _ := c.peek()
	return char
}

func (c cursor) is(set string) bool { return strings.IndexByte(set, c.char()) >= 0 }

func (c cursor) next() cursor {
	_, size := c.peek()
	return cursor{c.data, c.at + size}
}

// skip moves over the characters in set.
func (c cursor) skip(set string) cursor {
	for c.at < len(c.data) && c.is(set) {
		c = c.next()
	}
	return c
}

// until moves to the first character in set, or to the end.
func (c cursor) until(set string) cursor {
	for c.at < len(c.data) && !c.is(set) {
		c = c.next()
	}
	return c
}

// back moves to the character before. Before the data's start it reads as a line's end.
func (c cursor) back() cursor {
	at := c.at - 1
	switch {
	case at < 0:
		return cursor{}
	case at >= 5 && c.data[at-5] == '\\' && c.data[at-4] == 'u':
		if _, ok := hexNumber(c.data[at-3:], 4); ok {
			at -= 4
		}
	}
	if at < c.at-1 || escaped[c.data[at]] != 0 {
		for limit := at - 15; at > max(limit, 0) && c.data[at-1] == '\\'; {
			at--
		}
	}
	return cursor{c.data, at}
}

// before moves back to the nearest character that is not in set.
func (c cursor) before(set string) cursor {
	for c = c.back(); c.data != nil && c.is(set); {
		c = c.back()
	}
	return c
}

// word returns the letters that end with the cursor's character.
func (c cursor) word() []byte {
	start := c.at + 1
	for at := c; at.data != nil && c.at-at.at < 16 && classes[at.char()]&(lower|upper) != 0; at = at.back() {
		start = at.at
	}
	if c.data == nil {
		return nil
	}
	return c.data[start : c.at+1]
}

func (c cursor) hasPrefixFold(text string) bool {
	return c.at+len(text) <= len(c.data) && bytes.EqualFold(c.data[c.at:c.at+len(text)], []byte(text))
}

// decode fills buffer with the characters up to end, as far as they fit.
func (c cursor) decode(end cursor, buffer []byte) []byte {
	for n := range buffer {
		if c.at >= end.at {
			return buffer[:n]
		}
		buffer[n], c = c.char(), c.next()
	}
	return buffer
}
