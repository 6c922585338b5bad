// Package tree reads YAML, TOML and JSON with comments into one kind of tree,
// which keeps each value's position, each key's case and each scalar's spelling.
package tree

import (
	"bytes"
	"errors"
	"fmt"
	"path/filepath"
	"strings"
	"unicode/utf8"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

const maxDepth = 128

// ErrEmpty is a file with only space and comments in it.
var ErrEmpty = errors.New("the file is empty; write the config in it, or {} for the defaults")

// Kind is what a node holds.
type Kind uint8

// The kinds. Strings, numbers and booleans are all scalars.
const (
	Null Kind = iota
	Scalar
	List
	Map
)

// Pos is a place in a file, counted in lines and characters from 1.
type Pos struct{ Line, Column int }

// Node is one value.
type Node struct {
	Pos
	Kind Kind
	// Text is a scalar's value, or how a YAML null was spelled.
	Text  string
	Items []*Node
	// Members are in the file's order, and may repeat a key.
	Members []Member
}

// Member is an entry of a map. Its position is that of the key.
type Member struct {
	Pos
	Key   string
	Value *Node
}

// Get returns the value of a key, or nil. A nil node has no keys.
func (n *Node) Get(key string) *Node {
	if n == nil {
		return nil
	}
	for _, member := range n.Members {
		if member.Key == key {
			return member.Value
		}
	}
	return nil
}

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

// Format is a file's syntax.
type Format string

// The formats.
const (
	YAML Format = "YAML"
	TOML Format = "TOML"
	JSON Format = "JSON"
)

// FormatOf goes by the name's extension; any that it does not know is YAML.
func FormatOf(name string) Format {
	switch strings.ToLower(filepath.Ext(name)) {
	case ".toml":
		return TOML
	case ".json", ".jsonc":
		return JSON
	}
	return YAML
}

// Parse reads UTF-8, or UTF-16 with a byte order mark. Its errors quote no
// value from the file, as that could be a secret.
func Parse(format Format, data []byte) (*Node, error) {
	text, _, err := transform.Bytes(unicode.BOMOverride(transform.Nop), data)
	if err != nil {
		return nil, err
	}
	if !utf8.Valid(text) || bytes.IndexByte(text, 0) >= 0 {
		offset := bytes.IndexAny(text, "\x00\uFFFD")
		return nil, newCursor(text).at(offset).Errorf("this is not UTF-8 text; save the file as UTF-8")
	}
	switch format {
	case TOML:
		return parseTOML(text)
	case JSON:
		return parseJSON(text)
	}
	return parseYAML(text)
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
