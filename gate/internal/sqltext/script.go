package sqltext

import (
	"slices"
	"strings"
)

// script holds what the earlier statements of a batch have declared. A database that lacks such
// declarations has stopped at the first, and so never takes their names for its own.
type script struct {
	variables, functions map[string]bool
}

// readScripting returns the index of a statement's first token that is more than the opening of a
// variable's declaration or assignment, or of a temporary function in SQL. For any other it is 0.
func (s *scan) readScripting() int {
	switch first := s.tokens[0]; {
	case s.quoting > 0:
	case first.is("declare"):
		return s.declaration()
	case s.script == nil:
	case first.is("set"):
		return s.assignment()
	case first.is("create"):
		return s.temporaryFunction()
	}
	return 0
}

// declaration reads DECLARE a, b TYPE DEFAULT 1, and SQL Server's DECLARE @a TYPE = 1.
func (s *scan) declaration() int {
	names, i := s.variablesAt(1)
	if s.at(i).is("as") {
		i++
	}
	if len(names) == 0 || !s.at(i).is("default") && !s.at(i).in(typeNames) || slices.ContainsFunc(s.tokens, func(t token) bool { return t.is("cursor") }) {
		return 0
	}
	if s.script != nil {
		for _, name := range names {
			s.script.variables[name] = !mayBeSetting(name)
		}
	}
	return i
}

func mayBeSetting(name string) bool {
	return name[0] != '@' && settingWords.HasAny(strings.Split(name, "_"))
}

// assignment reads SET a = 1 and SET (a, b) = (…), of declared variables.
func (s *scan) assignment() int {
	names, i := s.variablesAt(1)
	if s.at(1).is("(") {
		if names, i = s.variablesAt(2); !s.at(i).is(")") {
			return 0
		}
		i++
	}
	if len(names) == 0 || !s.at(i).is("=") || slices.ContainsFunc(names, func(name string) bool { return !s.script.variables[name] }) {
		return 0
	}
	// After a comma, MySQL takes another setting.
	brackets := 0
	end := s.find(i, len(s.tokens), func(t token) bool {
		if t.is("[") {
			brackets++
		} else if t.is("]") {
			brackets--
		}
		return t.is(",") && brackets <= 0
	})
	if end < len(s.tokens) {
		return 0
	}
	return i
}

// variablesAt reads a list of variables, and returns the index after it.
func (s *scan) variablesAt(i int) (names []string, end int) {
	for {
		switch t := s.at(i); {
		case t.is("@") && s.at(i+1).kind == word:
			names, i = append(names, "@"+s.at(i+1).text), i+2
		case t.kind == word, t.kind == number && t.text[0] == '@':
			names, i = append(names, t.text), i+1
		default:
			return nil, i
		}
		if !s.at(i).is(",") {
			return names, i
		}
		i++
	}
}

// temporaryFunction reads CREATE TEMP FUNCTION f(…) RETURNS TYPE AS (…).
func (s *scan) temporaryFunction() int {
	p := s.phraseAt(s.functionStarts, 0)
	if p == nil {
		return 0
	}
	name, open := s.at(len(p.words)), len(p.words)+1
	if name.kind != word || !s.at(open).is("(") || s.isTaken(name.text) {
		return 0
	}
	i := int(s.tokens[open].partner) + 1
	if s.at(i).is("returns") {
		i = s.skipType(i + 1)
	}
	if !s.spells(i, "as", "(") || int(s.tokens[i+1].partner) != len(s.tokens)-1 {
		return 0
	}
	s.script.functions[name.text] = true
	return open
}

// isTaken reports whether a name is, or may be, that of a built-in function. In DuckDB
// a temporary one would take its place for the rest of the session.
func (s *scan) isTaken(name string) bool {
	_, risky := s.riskyFunctions[name]
	return risky || isPure(name) || syntaxWords.Has(name) || strings.Contains(name, "$") || systemPrefixes.Match(name, strings.HasPrefix)
}

// skipType returns the index after a type such as ARRAY<STRUCT<a INT64>> or NUMERIC(9, 2).
func (s *scan) skipType(i int) int {
	switch {
	case !s.at(i).in(typeNames):
		return i
	case s.at(i + 1).is("("):
		return int(s.tokens[i+1].partner) + 1
	case !s.at(i + 1).is("<"):
		return i + 1
	}
	depth := 0
	return 1 + s.find(i+1, len(s.tokens), func(t token) bool {
		if t.is("<") {
			depth++
		} else if t.is(">") {
			depth--
		}
		return depth == 0
	})
}

// isDeclared reports whether the call at i is of a temporary function. One in a table's place is another of that name.
func (s *scan) isDeclared(i int, in clause) bool {
	return s.script != nil && s.script.functions[s.tokens[i].text] && !s.at(i-1).is(".") && !s.isTable(i, in)
}
