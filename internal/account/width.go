package account

import (
	"slices"
	"strings"

	"github.com/rivo/uniseg"
)

// mark stands where text was cut. It is one column wide.
const mark = "…"

// Width is how many columns text takes in a terminal.
func Width(text string) int {
	if !strings.ContainsFunc(text, func(r rune) bool { return r < ' ' || r > '~' }) {
		return len(text)
	}
	return uniseg.StringWidth(text)
}

// KeepStart shortens text to width columns, with a mark at its end.
func KeepStart(text string, width int) string {
	if width < 1 {
		return ""
	}
	end, used := 0, 0
	for rest, state := text, -1; rest != ""; {
		var columns int
		_, rest, columns, state = uniseg.FirstGraphemeClusterInString(rest, state)
		if used += columns; used > width {
			return text[:end] + mark
		}
		if used < width {
			end = len(text) - len(rest)
		}
	}
	return text
}

// KeepEnd shortens text to width columns, with a mark at its start. It is for a path or a host.
func KeepEnd(text string, width int) string {
	left := Width(text)
	switch {
	case width < 1:
		return ""
	case left <= width:
		return text
	}
	for state := -1; left >= width && text != ""; {
		var columns int
		_, text, columns, state = uniseg.FirstGraphemeClusterInString(text, state)
		left -= columns
	}
	return mark + text
}

// Share divides room among those who want these widths. The narrow get theirs, and the wide share the rest evenly.
func Share(wanted []int, room int) []int {
	given, order := make([]int, len(wanted)), make([]int, len(wanted))
	for i := range order {
		order[i] = i
	}
	slices.SortStableFunc(order, func(a, b int) int { return wanted[a] - wanted[b] })
	for served, i := range order {
		given[i] = min(wanted[i], max(room, 0)/(len(order)-served))
		room -= given[i]
	}
	return given
}

// Wrap breaks text into lines of at most width columns, after a word where it can. It loses only the spaces at which it breaks.
func Wrap(text string, width int) (lines []string) {
	start, afterSpace, used, usedThen := 0, 0, 0, 0
	for rest, state := text, -1; rest != ""; {
		at, cluster, columns := len(text)-len(rest), "", 0
		cluster, rest, columns, state = uniseg.FirstGraphemeClusterInString(rest, state)
		switch {
		case used+columns <= width || at == start:
		case cluster == " ":
			lines, start, used, columns = append(lines, text[start:at]), at+1, 0, 0
		case afterSpace > start+1 && used-usedThen+columns <= width:
			lines, start, used = append(lines, text[start:afterSpace-1]), afterSpace, used-usedThen
		default:
			lines, start, used = append(lines, text[start:at]), at, 0
		}
		if used += columns; cluster == " " {
			afterSpace, usedThen = at+1, used
		}
	}
	return append(lines, text[start:])
}
