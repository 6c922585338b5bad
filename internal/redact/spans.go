package redact

import (
	"bytes"
	"cmp"
	"fmt"
	"slices"
	"strings"
)

// A span is the byte range of a secret as it is encoded in the input.
type span struct{ start, end int }

type spans []span

// with adds a range, joining it to the last one if it continues that.
func (s spans) with(start, end int) spans {
	if n := len(s) - 1; n >= 0 && s[n].start <= start && start <= s[n].end {
		s[n].end = max(s[n].end, end)
		return s
	}
	return append(s, span{start, end})
}

func (s spans) merged() spans {
	if len(s) < 2 {
		return s
	}
	slices.SortFunc(s, func(a, b span) int { return cmp.Compare(a.start, b.start) })
	out := s[:0]
	for _, next := range s {
		out = out.with(next.start, next.end)
	}
	return out
}

func maskText(text string, found spans) string {
	if len(found) == 0 {
		return text
	}
	var out strings.Builder
	copied := 0
	for _, s := range found {
		out.WriteString(text[copied:s.start])
		out.WriteString(Mask)
		copied = s.end
	}
	out.WriteString(text[copied:])
	return out.String()
}

// maskStrings replaces the parts of found that lie inside raw's strings.
func maskStrings(raw []byte, found spans) []byte {
	if len(found) == 0 {
		return raw
	}
	var out []byte
	copied, maskedKeys := 0, 0
	for text := nextString(raw, 0); len(found) > 0 && text.start < len(raw); text = nextString(raw, text.end+1) {
		at := text.start
		for _, s := range found {
			if s.start >= text.end {
				break
			}
			start := max(s.start, text.start)
			if start >= s.end {
				continue
			}
			// Half an escape left behind would break the JSON.
			start, _ = characterAt(raw, at, start)
			_, at = characterAt(raw, start, min(s.end, text.end)-1)
			if start < at {
				out = append(append(out, raw[copied:start]...), Mask...)
				copied = at
			}
		}
		for len(found) > 0 && found[0].end <= text.end {
			found = found[1:]
		}
		if copied > text.start && isKey(raw, text) {
			// Two keys that differ only in their secrets must stay distinct.
			if maskedKeys++; maskedKeys > 1 {
				out = fmt.Appendf(out, "(%d)", maskedKeys)
			}
		}
	}
	if out == nil {
		return raw
	}
	return append(out, raw[copied:]...)
}

// nextString returns what lies between the quotes of the first JSON string at
// or after from. With none, the span starts at the end of raw.
func nextString(raw []byte, from int) span {
	open := bytes.IndexByte(raw[min(from, len(raw)):], '"')
	if open < 0 {
		return span{len(raw), len(raw)}
	}
	start := from + open + 1
	end := start
	for end < len(raw) && raw[end] != '"' {
		if raw[end] == '\\' {
			end++
		}
		end++
	}
	return span{start, min(end, len(raw))}
}

func isKey(raw []byte, text span) bool {
	rest := bytes.TrimLeft(raw[min(text.end+1, len(raw)):], " \t\r\n")
	return len(rest) > 0 && rest[0] == ':'
}

// characterAt returns the bounds of the character of a JSON string that holds
// byte i. A character must start at from.
func characterAt(raw []byte, from, i int) (start, end int) {
	for start, end = from, from; end <= i; end += characterSize(raw[end:]) {
		start = end
	}
	return start, end
}
