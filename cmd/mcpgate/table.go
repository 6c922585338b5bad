package main

import (
	"cmp"
	"io"
	"os"
	"slices"
	"strconv"
	"strings"
	"time"

	"golang.org/x/term"

	"github.com/mcpgate/mcpgate/internal/account"
)

const (
	columnGap = 2
	// narrowest is the least that a column is narrowed to, or narrowestCut if it is one of cutColumns.
	narrowest, narrowestCut = 20, 11
	// widestPadded is the most that a table without a bound pads a column to.
	widestPadded = 72
	// Below roomy, times and sessions' ids are short.
	roomy = 120
)

// cutColumns says, by their headers, how some columns are shortened. The ID is never narrowed, and all others wrap.
var cutColumns = map[string]func(text string, width int) string{"PATH": account.KeepEnd, "FOLDER": account.KeepEnd, "CLIENT": account.KeepStart}

// outputWidth is that of the terminal, or else what COLUMNS says. It is 0 for no bound.
func outputWidth(out io.Writer) int {
	if file, ok := out.(*os.File); ok {
		if width, _, err := term.GetSize(int(file.Fd())); err == nil && width > 0 {
			return width
		}
	}
	width, _ := strconv.Atoi(os.Getenv("COLUMNS"))
	return max(width, 0)
}

// A cell is text that is safe on a terminal. If it has a fit, that shortens it to one line.
type cell struct {
	text string
	fit  func(width int) string
}

// table lays rows out in a width. Rows that come after a flush keep to the columns before, as far as they fit.
type table struct {
	header []string
	// width is 0 for no bound.
	width   int
	rows    [][]cell
	natural []int
	// leftOut has the places, last first, of the cells that have no column.
	leftOut []int
	// begun is set once the header is printed.
	begun bool
}

func (t *table) narrow() bool { return t.width > 0 && t.width < roomy }

// leaveOutIfNarrow drops columns that a narrow table can do without. Rows still come with their cells.
func (t *table) leaveOutIfNarrow(names ...string) {
	for i, name := range slices.Backward(slices.Clone(t.header)) {
		if t.narrow() && slices.Contains(names, name) {
			t.header, t.leftOut = slices.Delete(t.header, i, i+1), append(t.leftOut, i)
		}
	}
}

// time gives a local time, as short as the table needs it.
func (t *table) time(at time.Time) string {
	switch at = at.Local(); {
	case !t.narrow():
		return at.Format(time.DateTime)
	case at.Year() != time.Now().Year():
		return at.Format(time.DateOnly)
	}
	return at.Format("Jan _2 15:04")
}

func (t *table) add(cells []cell) {
	if t.natural == nil {
		t.natural = make([]int, len(t.header))
		header := make([]cell, len(t.header))
		for i, name := range t.header {
			header[i].text = name
		}
		t.measure(header)
	}
	for _, i := range t.leftOut {
		cells = slices.Delete(cells, i, i+1)
	}
	t.measure(cells)
}

// measure keeps a row, and widens the columns for it.
func (t *table) measure(cells []cell) {
	for i := range cells {
		c := &cells[i]
		c.text = cmp.Or(c.text, "-")
		if cut := cutColumns[t.header[i]]; cut != nil {
			c.fit = func(width int) string { return cut(c.text, width) }
		}
		if width := account.Width(c.text); t.width > 0 || width <= widestPadded {
			t.natural[i] = max(t.natural[i], width)
		}
	}
	t.rows = append(t.rows, cells)
}

// take returns the lines of the rows that it holds, and forgets those.
func (t *table) take() (lines []string) {
	widths := t.columnWidths()
	for _, row := range t.rows {
		isHeader := !t.begun
		t.begun = true
		switch last := row[len(row)-1]; {
		case widths != nil:
			lines = append(lines, t.rowLines(row[:len(widths)], widths)...)
			if len(widths) < len(row) && !isHeader && last.text != "-" {
				lines = append(lines, hanging("    ", last.text, t.width)...)
			}
		case !isHeader:
			lines = append(append(lines, t.stacked(row)...), "")
		}
	}
	t.rows = nil
	return lines
}

// columnWidths leaves out the last column if that is to go below its row, and is nil if no layout in columns fits.
func (t *table) columnWidths() []int {
	if t.width == 0 || len(t.rows) == 0 {
		return t.natural
	}
	last := len(t.natural) - 1
	if others := t.shared(t.natural[:last]); t.natural[last] > 2*narrowest && others != nil {
		// Prose gives way before the columns that a reader scans.
		if left := t.width - sum(t.natural[:last]) - last*columnGap; left >= 2*narrowest {
			return append(others, min(left, t.natural[last]))
		}
		return others
	}
	if all := t.shared(t.natural); all != nil || t.natural[last] <= narrowest {
		return all
	}
	return t.shared(t.natural[:last])
}

// shared divides the width among columns, or is nil if they cannot all have their least.
func (t *table) shared(natural []int) []int {
	widths, wanted := make([]int, len(natural)), make([]int, len(natural))
	for i, width := range natural {
		switch name := t.header[i]; {
		case name == "ID":
			widths[i] = width
		case cutColumns[name] != nil:
			widths[i] = min(width, narrowestCut)
		default:
			widths[i] = min(width, narrowest)
		}
		wanted[i] = width - widths[i]
	}
	room := t.width - sum(widths) - (len(widths)-1)*columnGap
	if room < 0 {
		return nil
	}
	for i, more := range account.Share(wanted, room) {
		widths[i] += more
	}
	return widths
}

func (t *table) rowLines(row []cell, widths []int) (lines []string) {
	start := 0
	for i, c := range row {
		pieces := []string{c.text}
		if t.width > 0 {
			pieces = c.within(widths[i])
		}
		for n, piece := range pieces {
			if n == len(lines) {
				lines = append(lines, "")
			}
			lines[n] += strings.Repeat(" ", max(start-account.Width(lines[n]), min(i, 1)*columnGap)) + piece
		}
		start += widths[i] + columnGap
	}
	return lines
}

// stacked gives each cell a line of its own, after its header.
func (t *table) stacked(row []cell) (lines []string) {
	labels := len(slices.MaxFunc(t.header, func(a, b string) int { return len(a) - len(b) })) + columnGap
	for i, c := range row {
		if c.fit != nil {
			c.text = c.fit(max(t.width-labels, 1))
		}
		if c.text != "-" {
			lines = append(lines, hanging(t.header[i]+strings.Repeat(" ", labels-len(t.header[i])), c.text, t.width)...)
		}
	}
	return lines
}

func (c cell) within(width int) []string {
	if c.fit != nil && account.Width(c.text) > width {
		return []string{c.fit(width)}
	}
	return account.Wrap(c.text, width)
}

// hanging wraps text to width, after a label and then indented as far. A width of 0 wraps nothing.
func hanging(label, text string, width int) []string {
	if width == 0 {
		return []string{label + text}
	}
	lines := account.Wrap(text, width-account.Width(label))
	for i := range lines {
		lines[i], label = label+lines[i], strings.Repeat(" ", account.Width(label))
	}
	return lines
}

func sum(numbers []int) (total int) {
	for _, n := range numbers {
		total += n
	}
	return total
}
