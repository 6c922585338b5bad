// Package document reads YAML, TOML, JSON with comments and JSON lines into one
// kind of tree, which keeps each value's position, each key's case and each
// scalar's spelling. Its errors leave the file's name to the caller: see [InFile].
package document

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"
	"unicode/utf8"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// MaxSize is the most bytes that a text may have.
const MaxSize = 16 << 20

const maxDepth = 128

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
	case ".json", ".jsonc", ".jsonl", ".ndjson":
		return JSON
	}
	return YAML
}

// ReadText returns a file's text in UTF-8.
func ReadText(path string) ([]byte, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, unreadable(err)
	}
	defer func() { _ = file.Close() }()
	return decode(file)
}

// decode reads UTF-8, or UTF-16 with a byte order mark.
func decode(source io.Reader) ([]byte, error) {
	text, err := io.ReadAll(io.LimitReader(transform.NewReader(source, unicode.BOMOverride(transform.Nop)), MaxSize+1))
	if err != nil {
		return nil, unreadable(err)
	}
	if len(text) > MaxSize {
		return nil, fmt.Errorf("the file is over %d MiB; move what mcpgate needs to a smaller one", MaxSize>>20)
	}
	return text, nil
}

func unreadable(err error) error {
	return fmt.Errorf("cannot read it: %w; check the path and its permissions", cmp.Or(errors.Unwrap(err), err))
}

// Read is [Parse] for the file at path.
func Read(path string) ([]*Node, error) {
	text, err := ReadText(path)
	if err != nil {
		return nil, err
	}
	return Parse(FormatOf(path), text)
}

// Parse returns a text's top-level values, and refuses a map that repeats a key.
// Its errors quote no value from the text, as that could be a secret.
func Parse(format Format, data []byte) ([]*Node, error) {
	roots, err := parse(format, data)
	if err != nil {
		return nil, err
	}
	return roots, checkKeys(roots...)
}

// ParseOne returns a text's only value, or nil if it has just space and comments.
// Its maps may repeat a key, as parts of the file may be another program's.
func ParseOne(format Format, data []byte) (*Node, error) {
	roots, err := parse(format, data)
	switch {
	case err != nil || len(roots) == 0:
		return nil, err
	case len(roots) == 1:
		return roots[0], nil
	case format == YAML:
		return nil, roots[1].Errorf("a second YAML document starts here; remove the --- line and merge the two")
	}
	return nil, roots[1].Errorf("a second %s value starts here; merge the two, or look for a } too many before it", format)
}

func parse(format Format, data []byte) ([]*Node, error) {
	text, err := decode(bytes.NewReader(data))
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
