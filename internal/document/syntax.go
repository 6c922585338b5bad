package document

import (
	"fmt"
	"slices"
	"strings"
)

// pasteError is something that text picks up on its way from a web page or a
// chat, and that a parser's message does not explain.
type pasteError struct {
	cause, fix string
	isIn       func(format Format, line string) bool
}

var pasteErrors = []pasteError{
	{"a Markdown fence", "remove the ``` lines", func(_ Format, line string) bool { return strings.HasPrefix(line, "```") }},
	{"a no-break space", "retype it as a plain one", func(_ Format, line string) bool { return strings.Contains(line, "\u00a0") }},
	{"a curly quote", "retype it as a straight one", func(_ Format, line string) bool { return strings.ContainsAny(line, "“”") }},
	{"a tab", "indent with spaces", func(format Format, line string) bool {
		return format == YAML && strings.HasPrefix(strings.TrimLeft(line, " "), "\t")
	}},
	{"a lone carriage return", "save the file with LF or CRLF line ends", func(format Format, line string) bool {
		return format != YAML && strings.Contains(strings.TrimSuffix(line, "\r"), "\r")
	}},
}

// syntaxError prefers a paste error on the error's line, or on the one before, to the
// general fix.
func syntaxError(format Format, text []byte, pos Pos, cause, fix string) error {
	lines := strings.SplitN(string(text), "\n", pos.Line+1)
	for number := min(pos.Line, len(lines)); number >= max(pos.Line-1, 1); number-- {
		if i := slices.IndexFunc(pasteErrors, func(e pasteError) bool { return e.isIn(format, lines[number-1]) }); i >= 0 {
			fix = fmt.Sprintf("there is %s on line %d: %s", pasteErrors[i].cause, number, pasteErrors[i].fix)
			break
		}
	}
	return pos.Errorf("not valid %s: %s; %s", format, cause, fix)
}
