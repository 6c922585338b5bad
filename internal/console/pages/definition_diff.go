package pages

import (
	"cmp"
	"strconv"
	"strings"

	"github.com/aymanbagabas/go-udiff"

	"github.com/mcpgate/mcpgate/internal/approval"
	"github.com/mcpgate/mcpgate/internal/wire"
)

// maxPath bounds the name that each value is written after, and so the depth that is taken apart.
const maxPath = 160

// definitionsDiff is [approval.Change.Diff] for reading: each value follows its path, and text has its own line breaks.
func definitionsDiff(c *approval.Change) string {
	var diff strings.Builder
	for _, tool := range c.Tools {
		name := wire.Visible(tool.Name)
		from, before := "/dev/null", ""
		if !tool.Added() {
			from, before = name, definitionText(wire.JSON(tool.Old))
		}
		exact := approval.Change{Tools: []approval.ToolChange{tool}} // for texts that differ only in broken characters
		diff.WriteString(cmp.Or(udiff.Unified(from, name, before, definitionText(wire.JSON(tool.New))), exact.Diff()))
	}
	return diff.String()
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
