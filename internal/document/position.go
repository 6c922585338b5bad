package document

import (
	"errors"
	"fmt"
	"unicode/utf8"
)

// Pos is a place in a file, counted in lines and characters from 1.
type Pos struct{ Line, Column int }

// Error is a fault at a place.
type Error struct {
	Pos
	Err error
}

func (e *Error) Error() string { return e.Err.Error() }

func (e *Error) Unwrap() error { return e.Err }

// Errorf returns an [*Error] at this place.
func (p Pos) Errorf(format string, args ...any) error {
	return &Error{Pos: p, Err: fmt.Errorf(format, args...)}
}

func (p Pos) tooDeep() error {
	return p.Errorf("values are nested more than %d deep; flatten them", maxDepth)
}

func (p Pos) tooMany() error {
	return p.Errorf("the file has over 500,000 values; move what mcpgate needs to a smaller one")
}

// InFile puts a file's name before an error, and its line if it has a place. It
// returns nil for nil.
func InFile(name string, err error) error {
	if err == nil {
		return nil
	}
	if at, ok := errors.AsType[*Error](err); ok {
		return fmt.Errorf("%s:%d: %w", name, at.Line, err)
	}
	return fmt.Errorf("%s: %w", name, err)
}

// cursor turns byte offsets into positions, in linear time if they ascend.
type cursor struct {
	text   []byte
	offset int
	pos    Pos
}

func newCursor(text []byte) *cursor {
	return &cursor{text: text, pos: Pos{1, 1}}
}

func (c *cursor) at(offset int) Pos {
	if offset < c.offset {
		*c = *newCursor(c.text)
	}
	for _, b := range c.text[c.offset:offset] {
		if b == '\n' {
			c.pos = Pos{c.pos.Line + 1, 1}
		} else if utf8.RuneStart(b) {
			c.pos.Column++
		}
	}
	c.offset = offset
	return c.pos
}
