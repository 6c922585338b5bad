package approval

import (
	"fmt"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/mcpgate/mcpgate/internal/account"
	"github.com/mcpgate/mcpgate/internal/wire"
)

const (
	// bar starts each line of someone else's text, and wrapBar the rest of a line that was too wide.
	bar     = "| "
	wrapBar = ": "
	// minBlockSize is the fewest bytes of a block that are worth showing.
	minBlockSize = 120
	// maxFieldSize bounds a field, which may quote from the arguments.
	maxFieldSize = 2000
)

// A textWriter writes plain text in which our own lines can be told from quoted ones.
type textWriter struct {
	strings.Builder
	width int
}

// writeOwn writes a line of our own.
func (w *textWriter) writeOwn(text string) { w.line("", "    ", text) }

func (w *textWriter) writeField(label, value string) {
	if value == "" {
		return
	}
	shown := cut(value, maxFieldSize)
	w.writeOwn(label + ": " + wire.Visible(shown))
	w.noteCut(len(value)-len(shown), "bytes")
}

// writeQuoted writes blocks of others' text in about limit bytes. They share it, so a long one cannot hide the next.
func (w *textWriter) writeQuoted(blocks []string, limit int, plural string) {
	shown := blocks
	if limit > 0 {
		shown = blocks[:min(len(blocks), max(1, limit/minBlockSize))]
	}
	share := fairShare(shown, limit)
	for _, block := range shown {
		part := cut(block, share)
		for line := range strings.Lines(part) {
			w.line(bar, wrapBar, account.Printable(strings.TrimSuffix(line, "\n")))
		}
		w.noteCut(len(block)-len(part), "bytes")
	}
	w.noteCut(len(blocks)-len(shown), plural)
}

func (w *textWriter) noteCut(count int, plural string) {
	if count > 0 {
		w.writeOwn(fmt.Sprintf("[%d more %s not shown; the mcpgate console shows all]", count, plural))
	}
}

// line wraps text to the page's width, after a space where it can.
func (w *textWriter) line(prefix, wrapPrefix, text string) {
	for {
		end := len(text)
		if w.width > 0 {
			end = fittingBytes(text, w.width-len(prefix))
		}
		w.WriteString(prefix + text[:end] + "\n")
		if text, prefix = text[end:], wrapPrefix; text == "" {
			return
		}
	}
}

// fittingBytes is how many bytes of text to put in so many columns. It takes any character past ASCII to be wide.
func fittingBytes(text string, columns int) int {
	afterSpace := 0
	for i, r := range text {
		if columns--; r >= utf8.RuneSelf {
			columns--
		}
		switch {
		case columns < 0 && afterSpace > i/2:
			return afterSpace
		case columns < 0 && i > 0:
			return i
		case r == ' ':
			afterSpace = i + 1
		}
	}
	return len(text)
}

// fairShare is the length to which the longest blocks must be cut for all to fit limit, or 0 if none need be.
func fairShare(blocks []string, limit int) int {
	if limit <= 0 {
		return 0
	}
	sizes := make([]int, len(blocks))
	for i, block := range blocks {
		sizes[i] = len(block)
	}
	slices.Sort(sizes)
	for i, size := range sizes {
		if share := limit / (len(sizes) - i); size > share {
			return share
		}
		limit -= size
	}
	return 0
}

// cut shortens text to at most size bytes, between characters. A size of 0 cuts nothing.
func cut(text string, size int) string {
	if size == 0 || len(text) <= size {
		return text
	}
	for size > 0 && !utf8.RuneStart(text[size]) {
		size--
	}
	return text[:size]
}
