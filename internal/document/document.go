// Package document reads files of YAML, JSON or JSON lines whose values have to
// become JSON with their types and digits unchanged, and whose faults need a line.
package document

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/mcpgate/mcpgate/internal/wire"
)

const (
	maxSize  = 16 << 20
	maxDepth = 128
)

// Value is one value of a file.
type Value struct {
	File string
	Line int
	// Kind is that of [wire.JSON.Kind].
	Kind byte
	// Text is a string's value, or how any other scalar is spelled in JSON.
	Text string
	// Items are a list's. Members are a map's, in order and without repeats.
	Items   []*Value
	Members []Member
}

// Member is an entry of a map.
type Member struct{ Key, Value *Value }

// Errorf returns an error that names the value's file and line.
func (v *Value) Errorf(format string, args ...any) error {
	return fmt.Errorf("%s:%d: %w", v.File, v.Line, fmt.Errorf(format, args...))
}

// Get returns the value of a key, or nil. A nil Value has no keys.
func (v *Value) Get(key string) *Value {
	if v == nil {
		return nil
	}
	if i := slices.IndexFunc(v.Members, func(m Member) bool { return m.Key.Text == key }); i >= 0 {
		return v.Members[i].Value
	}
	return nil
}

// JSON encodes the value.
func (v *Value) JSON() wire.JSON {
	var parts [][]byte
	switch v.Kind {
	case '{':
		for _, m := range v.Members {
			parts = append(parts, slices.Concat(wire.Quote(m.Key.Text), wire.JSON(":"), m.Value.JSON()))
		}
		return fmt.Appendf(nil, "{%s}", bytes.Join(parts, []byte(",")))
	case '[':
		for _, item := range v.Items {
			parts = append(parts, item.JSON())
		}
		return fmt.Appendf(nil, "[%s]", bytes.Join(parts, []byte(",")))
	case '"':
		return wire.Quote(v.Text)
	}
	return wire.JSON(v.Text)
}

// checkKeys refuses a map that repeats a key.
func (v *Value) checkKeys() error {
	lines := make(map[string]int, len(v.Members))
	for _, m := range v.Members {
		if first, repeated := lines[m.Key.Text]; repeated {
			return m.Key.Errorf("%q is given twice, first on line %d; remove one", m.Key.Text, first)
		}
		lines[m.Key.Text] = m.Key.Line
	}
	return nil
}

func (v *Value) tooDeep() error {
	return v.Errorf("values are nested more than %d deep; flatten them", maxDepth)
}

// ReadText reads a file of UTF-8, or of UTF-16 with a byte order mark.
func ReadText(path string) ([]byte, error) {
	file, err := os.Open(path)
	var text []byte
	if err == nil {
		defer func() { _ = file.Close() }()
		text, err = io.ReadAll(io.LimitReader(transform.NewReader(file, unicode.BOMOverride(transform.Nop)), maxSize+1))
	}
	switch {
	case err != nil:
		return nil, fmt.Errorf("%s: cannot read it: %w; check the path and its permissions", path, cmp.Or(errors.Unwrap(err), err))
	case len(text) > maxSize:
		return nil, fmt.Errorf("%s: the file is over %d MiB; split it", path, maxSize>>20)
	}
	return text, nil
}

// Read returns the top-level values of a file.
func Read(path string) ([]*Value, error) {
	text, err := ReadText(path)
	if err != nil {
		return nil, err
	}
	return Parse(path, text)
}

// Parse returns the top-level values of a text. The name's extension gives the
// format; any that it does not know is YAML.
func Parse(name string, text []byte) ([]*Value, error) {
	switch strings.ToLower(filepath.Ext(name)) {
	case ".json", ".jsonl", ".ndjson":
		return parseJSON(name, text)
	}
	return parseYAML(name, text)
}
