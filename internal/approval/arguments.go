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
	// Past maxUnfold levels, or under a name longer than maxLabel, a value is shown as the JSON that it is.
	maxUnfold = 6
	maxLabel  = 80

	plainKeyCharacters = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_-"
)

// messageKeys are the arguments that a reader of a message wants first, in that order: to whom, then what.
var messageKeys = []string{
	"to", "recipient", "recipients", "cc", "bcc", "channel", "channel_id", "chat_id", "email", "phone", "attendees",
	"subject", "title", "text", "body", "message",
}

// argumentBlocks gives a block of lines for each top-level argument, the risky one first.
func argumentBlocks(arguments wire.JSON, risky string) []string {
	if len(arguments) > 0 && arguments.Kind() != '{' {
		return []string{string(arguments)}
	}
	type block struct {
		rank int
		text string
	}
	var blocks []block
	for key, value := range arguments.Members() {
		var text strings.Builder
		unfold(&text, keyLabel(key), value, 0)
		blocks = append(blocks, block{rank(key, risky), text.String()})
	}
	slices.SortStableFunc(blocks, func(a, b block) int { return cmp.Compare(a.rank, b.rank) })
	texts := make([]string, len(blocks))
	for i, b := range blocks {
		texts[i] = b.text
	}
	return texts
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

// unfold writes a line for each plain value, named by its path. The lines of a long text are indented under its name.
func unfold(out *strings.Builder, label string, value wire.JSON, depth int) {
	before := out.Len()
	if depth < maxUnfold && len(label) <= maxLabel {
		for key, member := range value.Members() {
			unfold(out, label+"."+keyLabel(key), member, depth+1)
		}
		i := 0
		for element := range value.Elements() {
			unfold(out, fmt.Sprintf("%s[%d]", label, i), element, depth+1)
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
