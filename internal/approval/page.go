package approval

import (
	"fmt"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/mcpgate/mcpgate/internal/wire"
)

const (
	// bar starts each line of someone else's text, and wrapBar the rest of a line that was too wide.
	bar     = "| "
	wrapBar = ": "
	// leastShare is the fewest bytes of a block that are worth showing.
	leastShare = 120
	// maxFact bounds a fact, which may quote from the arguments.
	maxFact = 2000
)

// A page is plain text in which our own lines can be told from all others.
type page struct {
	strings.Builder
	width int
}

// say writes a line of our own.
func (p *page) say(text string) { p.line("", "    ", text) }

func (p *page) fact(label, value string) {
	if value == "" {
		return
	}
	shown := cut(value, maxFact)
	p.say(label + ": " + wire.Visible(shown))
	p.sayCut(len(value)-len(shown), "bytes")
}

// quote writes blocks of others' text in about limit bytes. They share it, so a long one cannot hide the next.
func (p *page) quote(blocks []string, limit int, plural string) {
	shown := blocks
	if limit > 0 {
		shown = blocks[:min(len(blocks), max(1, limit/leastShare))]
	}
	share := fairShare(shown, limit)
	for _, block := range shown {
		part := cut(block, share)
		for line := range strings.Lines(part) {
			p.line(bar, wrapBar, wire.Visible(strings.TrimSuffix(line, "\n")))
		}
		p.sayCut(len(block)-len(part), "bytes")
	}
	p.sayCut(len(blocks)-len(shown), plural)
}

func (p *page) sayCut(count int, plural string) {
	if count > 0 {
		p.say(fmt.Sprintf("[%d more %s not shown; the mcpgate console shows all]", count, plural))
	}
}

// line wraps text to the page's width, after a space where it can.
func (p *page) line(prefix, wrapPrefix, text string) {
	for {
		end := len(text)
		if p.width > 0 {
			end = fitting(text, p.width-len(prefix))
		}
		p.WriteString(prefix + text[:end] + "\n")
		if text, prefix = text[end:], wrapPrefix; text == "" {
			return
		}
	}
}

// fitting is how many bytes of text to put in so many columns. It takes any character past ASCII to be wide.
func fitting(text string, columns int) int {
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
