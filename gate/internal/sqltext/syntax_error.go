package sqltext

import "strings"

// isRefused reports whether the statement is a query that its dialect surely refuses, so that no
// part of it runs. That is how another dialect's comments and quotes usually look.
func (s *scan) isRefused(read *lexer) bool {
	first := s.tokens[0]
	return !read.ranComment && (read.broken || read.metBacktick && s.hasBacktickedTable()) &&
		(first.in(queryStarts) || startsWithHash(first) && read.has(hashNames)) && !s.mayBeSplit()
}

func startsWithHash(t token) bool {
	return (t.kind == symbol || t.kind == number) && t.text[0] == '#'
}

// hasBacktickedTable finds FROM `t` in a dialect that has no such names. Elsewhere a backtick is
// an operator to DuckDB, which does not look for it in a WITH query that is never used.
func (s *scan) hasBacktickedTable() bool {
	if s.source.has(backticks | vagueBackticks) {
		return false
	}
	inQuery := []bool{true} // of each open parenthesis
	for i, t := range s.tokens {
		switch before := s.at(i - 1); {
		case t.is("("):
			inQuery = append(inQuery, !before.in(takesFrom))
		case t.is(")") && len(inQuery) > 1:
			inQuery = inQuery[:len(inQuery)-1]
		case t.is("from") && inQuery[len(inQuery)-1] && !before.is(".") && !before.is("distinct") && s.at(i+1).backticked:
			return true
		}
	}
	return false
}

// mayBeSplit reports whether a client may cut the statement up, or change it, before a database
// sees it: at a backslash, a template, or a line that can start a statement.
func (s *scan) mayBeSplit() bool {
	for i, t := range s.tokens {
		if t.kind == odd && strings.ContainsAny(t.text, `\{`) || t.opensLine && s.mayStartStatement(i) {
			return true
		}
	}
	return false
}

func (s *scan) mayStartStatement(i int) bool {
	t := s.tokens[i]
	return t.is("update") || t.is("delete") || t.is("/") && !s.at(i+1).is("/") ||
		s.startsEffect(s.anywhere, i) || s.startsEffect(s.leading, i) && !t.in(clauseStarts)
}
