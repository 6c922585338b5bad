// Package document reads YAML, TOML, JSON with comments and JSON lines into one
// kind of tree, which keeps each value's position, each key's case and each
// scalar's spelling. Its errors leave the file's name to the caller: see [InFile].
package document

import (
	"bytes"
	"path/filepath"
	"strings"
	"unicode/utf8"

	"github.com/mcpgate/mcpgate/internal/wire"
)

// MaxSize is the most bytes that a text may have.
const MaxSize = 16 << 20

const (
	maxDepth = 128
	// maxValues bounds memory, as a value of two bytes takes hundreds once parsed.
	maxValues = 500_000
)

// checkValueCount counts the marks that can start a value, in quoted text too. It is
// for parsers that cannot be stopped.
func checkValueCount(text []byte, marks ...string) error {
	const piece = 4096
	count := 0
	for start := 0; start < len(text); start += piece {
		for _, mark := range marks {
			count += bytes.Count(text[start:min(start+piece+len(mark)-1, len(text))], []byte(mark))
		}
		if count > maxValues {
			return newCursor(text).at(start).tooMany()
		}
	}
	return nil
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
	case ".json", ".jsonc", ".jsonl":
		return JSON
	}
	return YAML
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

// ParseObject returns a text's only value, which must be a map that repeats no
// key, as JSON. Without a value it is an empty one.
func ParseObject(format Format, data []byte) (wire.JSON, error) {
	root, err := ParseOne(format, data)
	switch {
	case err != nil:
		return nil, err
	case root == nil:
		return wire.JSON("{}"), nil
	case root.Kind != Map:
		return nil, root.Errorf("the file must hold one object, in { }")
	}
	if err := checkKeys(root); err != nil {
		return nil, err
	}
	return root.JSON()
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
