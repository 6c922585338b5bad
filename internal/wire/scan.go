package wire

import (
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"math/bits"
)

// MaxDepth is the deepest nesting that a message may have.
const MaxDepth = 512

// ErrTooDeep reports nesting past [MaxDepth].
var ErrTooDeep = fmt.Errorf("the message is nested deeper than %d levels", MaxDepth)

// ErrSyntax reports bytes that are not JSON.
var ErrSyntax = errors.New("not valid JSON")

// Valid checks that data is one JSON value. It checks syntax alone: lone
// surrogates and duplicate keys pass.
func Valid(data []byte) error {
	s := scanner{data: data}
	return s.finish(s.value(s.space(0), 1))
}

// scanner validates JSON without allocating. Each method takes the offset of a
// value and returns the offset after it, or -1 with err set.
type scanner struct {
	data []byte
	err  error
	// spaced means that there is white space between tokens, which may hold a line break.
	spaced bool
}

func (s *scanner) fail(at int) int {
	s.err = fmt.Errorf("%w at byte %d", ErrSyntax, min(at, len(s.data)))
	return -1
}

// finish checks that only space follows the value that ended at end.
func (s *scanner) finish(end int) error {
	if end >= 0 && s.space(end) != len(s.data) {
		s.fail(end)
	}
	return s.err
}

func (s *scanner) at(i int) byte {
	if uint(i) < uint(len(s.data)) {
		return s.data[i]
	}
	return 0
}

func (s *scanner) value(i, depth int) int {
	switch s.at(i) {
	case '"':
		return s.text(i)
	case '{':
		return s.object(i, depth, nil)
	case '[':
		return s.array(i, depth)
	case 't':
		return s.literal(i, "true")
	case 'f':
		return s.literal(i, "false")
	case 'n':
		return s.literal(i, "null")
	}
	return s.number(i)
}

// object leaves each member's value to scanValue, if there is one.
func (s *scanner) object(i, depth int, scanValue func(key JSON, start int) int) int {
	if depth > MaxDepth {
		s.err = ErrTooDeep
		return -1
	}
	if i = s.space(i + 1); s.at(i) == '}' {
		return i + 1
	}
	for {
		if s.at(i) != '"' {
			return s.fail(i)
		}
		keyEnd := s.text(i)
		if keyEnd < 0 {
			return -1
		}
		colon := s.space(keyEnd)
		if s.at(colon) != ':' {
			return s.fail(colon)
		}
		var end int
		if start := s.space(colon + 1); scanValue != nil {
			end = scanValue(s.data[i:keyEnd], start)
		} else {
			end = s.value(start, depth+1)
		}
		if end < 0 {
			return -1
		}
		switch i = s.space(end); s.at(i) {
		case ',':
			i = s.space(i + 1)
		case '}':
			return i + 1
		default:
			return s.fail(i)
		}
	}
}

func (s *scanner) array(i, depth int) int {
	if depth > MaxDepth {
		s.err = ErrTooDeep
		return -1
	}
	if i = s.space(i + 1); s.at(i) == ']' {
		return i + 1
	}
	for {
		if i = s.value(i, depth+1); i < 0 {
			return -1
		}
		switch i = s.space(i); s.at(i) {
		case ',':
			i = s.space(i + 1)
		case ']':
			return i + 1
		default:
			return s.fail(i)
		}
	}
}

// text passes over a string eight bytes at a time: large results are nearly
// all string.
func (s *scanner) text(i int) int {
	data := s.data
	for i++; ; {
		for i <= len(data)-8 {
			// Flipping one bit makes the quote the lowest character after the control characters.
			const ones, highs = 0x0101010101010101, 0x8080808080808080
			word := binary.LittleEndian.Uint64(data[i : i+8])
			if special := (((word ^ ones*2) - ones*0x21) | ((word ^ ones*'\\') - ones)) &^ word & highs; special != 0 {
				i += bits.TrailingZeros64(special) >> 3
				break
			}
			i += 8
		}
		switch rest := data[i:]; {
		case len(rest) > 1 && rest[0] == '\\' && shortEscapes[rest[1]]:
			i += 2
		case len(rest) == 0 || rest[0] < ' ' || rest[0] == '\\' && !isUnicodeEscape(rest):
			return s.fail(i)
		case rest[0] == '"':
			return i + 1
		default:
			i++
		}
	}
}

var shortEscapes = [256]bool{'"': true, '\\': true, '/': true, 'b': true, 'f': true, 'n': true, 'r': true, 't': true}

func isUnicodeEscape(data []byte) bool {
	return len(data) > 5 && data[1] == 'u' && isHex(data[2]) && isHex(data[3]) && isHex(data[4]) && isHex(data[5])
}

func isHex(c byte) bool { return c-'0' < 10 || (c|0x20)-'a' < 6 }

func (s *scanner) literal(i int, word string) int {
	if !bytes.HasPrefix(s.data[i:], []byte(word)) {
		return s.fail(i)
	}
	return i + len(word)
}

func (s *scanner) number(i int) int {
	if s.at(i) == '-' {
		i++
	}
	if s.at(i) == '0' {
		i++
	} else {
		i = s.digits(i)
	}
	if s.at(i) == '.' {
		i = s.digits(i + 1)
	}
	if s.at(i)|0x20 == 'e' {
		if i++; s.at(i) == '+' || s.at(i) == '-' {
			i++
		}
		i = s.digits(i)
	}
	return i
}

func (s *scanner) digits(start int) int {
	i := start
	for s.at(i)-'0' < 10 {
		i++
	}
	if i == start {
		return s.fail(i)
	}
	return i
}

func (s *scanner) space(i int) int {
	end := skipSpace(s.data, i)
	if end > i {
		s.spaced = true
	}
	return end
}

func skipSpace(data []byte, i int) int {
	for i < len(data) && isSpace(data[i]) {
		i++
	}
	return i
}

func isSpace(c byte) bool {
	return c <= ' ' && (c == ' ' || c == '\t' || c == '\n' || c == '\r')
}
