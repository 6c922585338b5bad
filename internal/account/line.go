package account

import (
	"cmp"
	"net/url"
	"slices"
	"strconv"
	"strings"
)

const (
	lineBreak = " ↵ "
	// maxListed is how many paths or recipients are named. The rest are counted.
	maxListed = 3
)

// A Line is a call in words. [Line.String] gives all of it, however long.
type Line struct{ parts []part }

// A cut says which end of a part is kept when it is too long.
type cut uint8

const (
	whole cut = iota
	keepStart
	keepEnd
)

// A part is a piece of a line, between text that is never cut.
type part struct {
	before, text, after string
	cut                 cut
	// aside marks a part that gets only the room that the others leave.
	aside bool
	// steps gives the text as a script, for a cut that says what it hides.
	steps func() script
}

func (l *Line) append(p part) {
	if len(l.parts) > 0 {
		p.before = " " + p.before
	}
	l.parts = append(l.parts, p)
}

func (l *Line) add(cut cut, text string) {
	if text != "" {
		l.append(part{text: Printable(text), cut: cut})
	}
}

func (l *Line) addQuoted(text string) {
	l.append(part{before: "“", text: visible(text), after: "”", cut: keepStart})
}

// separate ends what there is with a comma.
func (l *Line) separate() {
	if n := len(l.parts); n > 0 {
		l.parts[n-1].after += ","
	}
}

func (l *Line) addList(cut cut, items []string) {
	for i, item := range items[:min(len(items), maxListed)] {
		if i > 0 {
			l.separate()
		}
		l.add(cut, item)
	}
	l.addMore(len(items) - maxListed)
}

func (l *Line) addMore(n int) {
	if n > 0 {
		l.add(whole, "and "+strconv.Itoa(n)+" more")
	}
}

// addURL leads with the host that is contacted, which a user name before it could pass for.
func (l *Line) addURL(text string) {
	u, err := url.Parse(text)
	if err != nil || u.Host == "" || u.Scheme != "http" && u.Scheme != "https" {
		l.add(keepEnd, text)
		return
	}
	l.add(keepEnd, u.Host)
	if rest := u.RequestURI(); rest != "/" {
		l.parts = append(l.parts, part{text: Printable(rest), cut: keepStart})
	}
}

func (l Line) String() string {
	var b strings.Builder
	for _, p := range l.parts {
		b.WriteString(p.before + p.text + p.after)
	}
	return b.String()
}

// Fit gives the line in at most width columns. Each cut has a mark. A path keeps its
// end, and a command says which programs it hides: "ran cd src && make … +rm, curl".
func (l Line) Fit(width int) string {
	l = l.withAsideCut(width)
	wanted, room := make([]int, len(l.parts)), width
	for i, p := range l.parts {
		if room -= Width(p.before + p.after); p.cut == whole {
			room -= Width(p.text)
		} else {
			wanted[i] = Width(p.text)
		}
	}
	var b strings.Builder
	for i, given := range Share(wanted, room) {
		p := l.parts[i]
		switch given = max(given, 1); {
		case given >= wanted[i]:
		case p.steps != nil:
			p.text = p.steps().fit(given)
		case p.cut == keepEnd:
			p.text = KeepEnd(p.text, given)
		default:
			p.text = KeepStart(p.text, given)
		}
		b.WriteString(p.before + p.text + p.after)
	}
	return KeepStart(cmp.Or(b.String(), "-"), width)
}

// withAsideCut shortens the aside, if there is one, before any other part has to be.
func (l Line) withAsideCut(width int) Line {
	i := slices.IndexFunc(l.parts, func(p part) bool { return p.aside })
	if i < 0 {
		return l
	}
	l.parts = slices.Clone(l.parts)
	p := &l.parts[i]
	if room := Width(p.text) + width - Width(l.String()); room > 1 {
		p.text = KeepStart(p.text, room)
	} else if room < Width(p.text) {
		*p = part{before: " ", text: mark}
	}
	return l
}
