package account

import (
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/mcpgate/mcpgate/internal/wire"
)

// visible puts text on one line. A line break stays seen, as it may separate commands.
func visible(text string) string {
	var lines []string
	for line := range strings.Lines(text) {
		if line = strings.Join(strings.FieldsFunc(line, func(r rune) bool { return r == ' ' || r == '\t' || r == '\n' }), " "); line != "" {
			lines = append(lines, strings.TrimSuffix(line, "\r"))
		}
	}
	return Printable(strings.Join(lines, lineBreak))
}

// Printable is [wire.Visible], except for a joiner where emoji or a script such as Persian need it.
func Printable(text string) string {
	var b strings.Builder
	written := 0
	for i, r := range text {
		if r != '\u200c' && r != '\u200d' {
			continue
		}
		end := i + utf8.RuneLen(r)
		before, _ := utf8.DecodeLastRuneInString(text[:i])
		after, _ := utf8.DecodeRuneInString(text[end:])
		if joins(before) && joins(after) {
			b.WriteString(wire.Visible(text[written:i]) + text[i:end])
			written = end
		}
	}
	return b.String() + wire.Visible(text[written:])
}

func joins(r rune) bool {
	return r != utf8.RuneError && unicode.In(r, unicode.So, unicode.Sk, unicode.Variation_Selector, unicode.Arabic,
		unicode.Devanagari, unicode.Bengali, unicode.Tamil, unicode.Telugu, unicode.Kannada, unicode.Malayalam, unicode.Sinhala) && r > unicode.MaxLatin1
}
