package approval

import (
	"bytes"
	"encoding/json"
	"strconv"
	"strings"

	"github.com/aymanbagabas/go-udiff"

	"github.com/mcpgate/mcpgate/internal/wire"
)

// maxPath bounds the name that each value is written after, and so the depth that is taken apart.
const maxPath = 160

// Diff is one unified diff of all the definitions, in which each value follows its path, and text has its own
// line breaks. It is the server's text: make it visible before showing it.
func (c *Change) Diff() string {
	var diff strings.Builder
	for _, tool := range c.Tools {
		diff.WriteString(tool.diff())
	}
	return diff.String()
}

func (t ToolChange) diff() string {
	name := wire.Visible(t.Name)
	if t.Added() {
		return udiff.Unified("/dev/null", name, "", definitionText(wire.JSON(t.New)))
	}
	if diff := udiff.Unified(name, name, definitionText(wire.JSON(t.Old)), definitionText(wire.JSON(t.New))); diff != "" {
		return diff
	}
	return udiff.Unified(name, name, indented(t.Old), indented(t.New)) // they differ only in broken characters
}

func indented(definition []byte) string {
	var b bytes.Buffer
	if err := json.Indent(&b, ordered(definition), "", "  "); err != nil {
		return string(definition) + "\n"
	}
	return b.String() + "\n"
}

func definitionText(definition wire.JSON) string {
	var text strings.Builder
	writeValue(&text, "", wire.JSON(wire.Canonical(definition)))
	return text.String()
}

// writeValue starts only values at the left edge, so that no text can pass for one.
func writeValue(text *strings.Builder, path string, value wire.JSON) {
	before := text.Len()
	switch kind := value.Kind(); {
	case kind == '"':
		text.WriteString(path + `: "` + strings.ReplaceAll(value.Text(), "\n", "\n    ") + "\"\n")
	case len(path) > maxPath:
	case kind == '{':
		for key, member := range value.Members() {
			if key == "" || strings.ContainsAny(key, ".[]:\" \n") {
				key = strconv.Quote(key)
			}
			writeValue(text, strings.TrimPrefix(path+"."+key, "."), member)
		}
	case kind == '[' && strings.ContainsAny(string(value), `{\`):
		i := 0
		for element := range value.Elements() {
			writeValue(text, path+"["+strconv.Itoa(i)+"]", element)
			i++
		}
	}
	if text.Len() == before {
		text.WriteString(path + ": " + string(value) + "\n")
	}
}
