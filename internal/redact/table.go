package redact

import (
	"bytes"
	"iter"
)

const (
	maxHeader  = 2048
	maxColumns = 256
	// maxMisfits is how many rows of another width end a table.
	maxMisfits = 4
	// boxBar is the last byte of │, which some clients draw tables with.
	boxBar = 0x82
)

// A layout says how a table is written.
type layout struct {
	// delimiter separates the cells. A space stands for two or more.
	delimiter byte
	// arrays means that rows are JSON arrays, and not lines.
	arrays bool
}

// table appends the generated cells in a table's columns of secrets, if the
// name is in the header of one.
func (s *scan) table(n name, found spans) spans {
	if n.rest.at < max(s.lineEnd, s.tableEnd) {
		return found
	}
	l, ok := layoutAround(n)
	if !ok {
		return found
	}
	row := l.headerStart(n, max(n.rest.at-maxHeader, s.lineEnd))
	var secret [maxColumns]bool
	width, wanted := 0, false
	for start, end := range l.cells(row) {
		var buffer [maxName]byte
		title := start.decode(end, buffer[:])
		if width == 0 {
			title = title[bytes.LastIndexByte(title, ':')+1:] // the table may start inside a line
		}
		if s.lineEnd = max(end.at, n.rest.at); width == maxColumns || !l.isTitle(title, width) {
			return found
		}
		secret[width] = bytes.Count(title, []byte(" ")) < 3 && isSecretName(title)
		wanted, width, row = wanted || secret[width], width+1, end
	}
	if !wanted {
		return found
	}
	for misfits := 0; misfits < maxMisfits && (misfits < 2 || width > 1 || s.tableEnd > s.lineEnd); {
		if row, ok = l.nextRow(row); !ok {
			break
		}
		before, column := len(found), 0
		for start, end := range l.cells(row) {
			if column < width && secret[column] {
				if value := generated(afterScheme(start), cursor{s.data[:end.at], start.at}.until(`"`), !l.arrays); value.end > 0 {
					found = append(found, value)
				}
			}
			column, row = column+1, end
		}
		if column != width || width == 1 && len(found) == before {
			found, misfits = found[:before], misfits+1
		} else {
			misfits, s.tableEnd = 0, row.at
		}
	}
	return found
}

// isTitle tells the name of a column from a piece of code. Only a bar may start or end a header.
func (l layout) isTitle(title []byte, column int) bool {
	if len(title) == 0 {
		return l.delimiter == '|' || l.delimiter == boxBar || column == 0 && l.delimiter == ','
	}
	return !bytes.ContainsAny(title, "\t={}[];&<>\"'`") && !bytes.Contains(title, []byte("//")) && bytes.Count(title, []byte("(")) == bytes.Count(title, []byte(")")) &&
		(l.delimiter != ',' || l.arrays || title[len(title)-1] != ')')
}

// layoutAround tells from a name's neighbours what kind of header it may be in.
func layoutAround(n name) (layout, bool) {
	before, after := n.leader(), n.rest.skip(" ")
	if n.quoted && before.is("[,"+lineEnds) && (after.is(",") && !n.isCSV() || after.skip(lineEnds+blanks).is("]")) {
		return layout{',', true}, true
	}
	ends := after.is(lineEnds + `"`)
	for _, delimiter := range []byte("|\t,;") {
		if after.char() == delimiter || ends && (before.char() == delimiter || n.lead.char() == delimiter) {
			return layout{delimiter: delimiter}, delimiter == '|' || !n.lead.is(" ") || !after.next().is(" ")
		}
	}
	if after.hasPrefixFold("│") {
		return layout{delimiter: boxBar}, true
	}
	return layout{delimiter: ' '}, after.at-n.rest.at > 1 && !n.lead.is("\t") && !after.is("=:") || ends && (before.is(lineEnds+`"`) || n.lead.back().is(" "))
}

// isCSV reports whether the name's line is quoted cells with no bracket around them.
func (n name) isCSV() bool {
	end := n.rest
	for end.at < n.rest.at+maxName && !end.is("]"+lineEnds) {
		end = end.next()
	}
	return end.is(lineEnds) && end.back().is(`"`) && n.leader().char() != '[' && !n.lead.is(" ")
}

// headerStart moves back to the start of the name's row, or of the string that holds it, but not past limit.
func (l layout) headerStart(n name, limit int) cursor {
	at := n.rest
	_, own := at.back().peek()
	for at.at > limit {
		previous := at.back()
		c, size := previous.peek()
		if l.arrays && c == '[' || !l.arrays && (l.endsRow(previous) || c == '"' && (!n.quoted || size < own)) {
			break
		}
		at = previous
	}
	return at
}

// endsRow is true of a line's end, and of the quote that ends the message's own string.
func (l layout) endsRow(at cursor) bool {
	if l.arrays {
		return at.at >= len(at.data) || at.is("]")
	}
	c, size := at.peek()
	return c == '\n' || c == '\r' || c == '"' && size == 1
}

// nextRow moves from inside a row's end to the start of the next.
func (l layout) nextRow(at cursor) (cursor, bool) {
	for !l.endsRow(at) {
		at = at.next()
	}
	if !l.arrays {
		at = at.skip("\r")
		return at.next(), at.at < len(at.data) && at.is("\n") && !at.next().is(lineEnds)
	}
	for limit := min(at.at+maxHeader/8, len(at.data)); at.at < limit; at = at.next() {
		if at.is("[") {
			return at.skip("[" + blanks + lineEnds), true
		}
	}
	return at, false
}

// cells yields where each cell of the row starts and ends, without blanks and quotes.
func (l layout) cells(at cursor) iter.Seq2[cursor, cursor] {
	padding := " "
	if l.arrays {
		padding = blanks + lineEnds
	}
	return func(yield func(start, end cursor) bool) {
		for {
			start := at.skip(padding)
			var end cursor
			if quote, size := start.peek(); l.delimiter == ',' && start.is(quotes) && !l.endsRow(start) {
				start = start.next()
				for end = start; end.at < len(end.data) && !end.is(lineEnds); end = end.next() {
					if c, n := end.peek(); c == quote && n <= size {
						break
					}
				}
				at, _ = l.cellEnd(end)
			} else {
				at, end = l.cellEnd(start)
			}
			if !yield(start, end) || l.endsRow(at.skip(" ")) && (l.delimiter == ' ' || l.endsRow(at)) {
				return
			}
			at = at.next()
		}
	}
}

// cellEnd moves to the delimiter or the row's end, and also returns where the text before that ends.
func (l layout) cellEnd(at cursor) (stop, end cursor) {
	for end = at; !l.endsRow(at); at = at.next() {
		c := at.char()
		if c == l.delimiter && (c != ' ' || at.next().is(" ")) {
			break
		}
		if c != ' ' && (l.delimiter != boxBar || c < 0x80) {
			end = at.next()
		}
	}
	return at, end
}
