package approval

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/mcpgate/mcpgate/internal/wire"
)

const (
	// Past maxFlattened levels, or under a name longer than maxLabel, a value is shown as the JSON that it is.
	maxFlattened = 6
	maxLabel     = 80

	plainKeyCharacters = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_-"
)

// messageKeys are the arguments that a reader of a message wants first, in that order: to whom, then what.
var messageKeys = []string{
	"to", "recipient", "recipients", "cc", "bcc", "channel", "channel_id", "chat_id", "email", "phone", "attendees",
	"subject", "title", "text", "body", "message",
}

// Argument is one top-level argument of a call.
type Argument struct {
	Name  string
	Value wire.JSON
}

// InReadingOrder lists a call's arguments as every channel shows them: the risky
// one, then recipients and text, so that a body cannot push its recipient out of view.
func InReadingOrder(arguments wire.JSON, risky string) []Argument {
	var ordered []Argument
	for name, value := range arguments.Members() {
		ordered = append(ordered, Argument{name, value})
	}
	slices.SortStableFunc(ordered, func(a, b Argument) int { return cmp.Compare(rank(a.Name, risky), rank(b.Name, risky)) })
	return ordered
}

// argumentBlocks gives a block of lines for each top-level argument.
func argumentBlocks(arguments wire.JSON, risky string) []string {
	if len(arguments) > 0 && arguments.Kind() != '{' {
		return []string{string(arguments)}
	}
	var blocks []string
	for _, a := range InReadingOrder(arguments, risky) {
		var text strings.Builder
		flatten(&text, keyLabel(a.Name), a.Value, 0)
		blocks = append(blocks, text.String())
	}
	return blocks
}

func rank(key, risky string) int {
	if key == risky && risky != "" {
		return -1
	}
	if i := slices.Index(messageKeys, strings.ToLower(key)); i >= 0 {
		return i
	}
	return len(messageKeys)
}

// flatten writes a line for each plain value, named by its path. The lines of a long text are indented under its name.
func flatten(out *strings.Builder, label string, value wire.JSON, depth int) {
	before := out.Len()
	if depth < maxFlattened && len(label) <= maxLabel {
		for key, member := range value.Members() {
			flatten(out, label+"."+keyLabel(key), member, depth+1)
		}
		i := 0
		for element := range value.Elements() {
			flatten(out, fmt.Sprintf("%s[%d]", label, i), element, depth+1)
			i++
		}
	}
	switch text := value.Text(); {
	case out.Len() > before:
	case strings.Contains(text, "\n"):
		fmt.Fprintf(out, "%s:\n    %s\n", label, strings.ReplaceAll(strings.TrimSuffix(text, "\n"), "\n", "\n    "))
	case value.Kind() == '"':
		fmt.Fprintf(out, "%s: \"%s\"\n", label, text)
	default:
		fmt.Fprintf(out, "%s: %s\n", label, wire.Visible(string(value)))
	}
}

// keyLabel quotes a key that could be taken for a path, a value or the lines of a text.
func keyLabel(key string) string {
	if key != "" && strings.Trim(key, plainKeyCharacters) == "" {
		return key
	}
	return strconv.Quote(key)
}
