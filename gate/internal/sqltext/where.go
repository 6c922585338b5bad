package sqltext

import (
	"slices"
	"strings"

	"github.com/mcpgate/mcpgate/annotations"
)

// judgeChange judges the word UPDATE or DELETE at i, in a group that ends at end.
func (s *scan) judgeChange(i, end int) {
	before, after := s.at(i-1), s.at(i+1)
	switch {
	case after.is(","):
		return // a column's name, or a privilege
	case before.is("for"):
		s.add(annotations.WriteInternal, "the SQL locks rows")
		return
	case i > 0 && (before.in(beforeClause) || after.in(afterClause)):
		s.add(annotations.WriteInternal, "the SQL changes rows")
		return
	}
	verb := strings.ToUpper(s.tokens[i].text)
	end = s.find(i+1, end, func(t token) bool { return t.in(afterCondition) })
	if where := s.find(i+1, end, func(t token) bool { return t.is("where") }); where < end && s.narrows(where+1, end) {
		s.add(annotations.WriteInternal, verb+" changes the rows that match")
	} else {
		s.add(annotations.Destructive, verb+" has no WHERE clause that limits it")
	}
}

// find returns the first match outside parentheses, or end.
func (s *scan) find(i, end int, match func(token) bool) int {
	for ; i < end; i++ {
		if t := s.tokens[i]; t.is("(") {
			i = int(t.partner)
		} else if match(t) {
			return i
		}
	}
	return end
}

// narrows says whether a condition may leave some rows out: each side of an OR must.
func (s *scan) narrows(start, end int) bool {
	for start <= end {
		or := s.find(start, end, func(t token) bool { return t.is("or") })
		if !s.anyTermNarrows(start, or) {
			return false
		}
		start = or + 1
	}
	return true
}

func (s *scan) anyTermNarrows(start, end int) bool {
	for start < end {
		and := s.find(start, end, func(t token) bool { return t.is("and") })
		if s.termNarrows(start, and) {
			return true
		}
		start = and + 1
	}
	return false
}

func (s *scan) termNarrows(start, end int) bool {
	if t := s.at(start); t.is("(") && int(t.partner) == end-1 {
		return s.narrows(start+1, end-1)
	}
	term := s.tokens[start:end]
	if s.matchesEveryRow(term) {
		return false
	}
	for i, t := range term {
		if t.isName() && !t.in(constantWords) && !s.at(start+i+1).is("(") {
			return true // it depends on a column
		}
	}
	return false
}

// matchesEveryRow knows the usual ways to name a column and still mean all rows.
func (s *scan) matchesEveryRow(term []token) bool {
	same := func(a, b token) bool { return a.text == b.text && a.kind == b.kind }
	if mid := len(term) / 2; len(term)%2 == 1 && term[mid].is("=") && slices.EqualFunc(term[:mid], term[mid+1:], same) {
		return true
	}
	if len(term) == 3 && (term[1].is("like") || term[1].is("ilike")) && term[2].kind == text {
		return term[2].text != "" && strings.Trim(term[2].text, "%") == ""
	}
	if len(term) > 4 {
		return false
	}
	var joined strings.Builder
	for _, t := range term {
		joined.WriteString(t.text)
	}
	return everyRow.Has(joined.String())
}
