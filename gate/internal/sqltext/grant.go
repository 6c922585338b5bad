package sqltext

import (
	"slices"
	"strconv"
	"strings"
	"unicode"

	"github.com/mcpgate/mcpgate/annotations"
	"github.com/mcpgate/mcpgate/internal/lexicon"
)

// add records an effect of the statement. Only a change to a table has a grant: what a routine
// does, for one, is not in the text.
func (s *scan) add(class annotations.Class, reason string) {
	effect := Statement{Class: class, Reason: reason}
	if class == annotations.WriteInternal || class == annotations.Destructive {
		if !s.named {
			s.grant, s.named = s.name(), true
		}
		effect.Grant = s.grant
	}
	s.record(effect)
}

// name returns the kind of statement with its table, or nothing.
func (s *scan) name() string {
	if spellsAny(s.tokens, tableless) {
		return strings.ToUpper(s.tokens[0].text)
	}
	kind, i, next := s.opening()
	table, i := s.tableAt(i)
	if kind == "UPDATE" || kind == "DELETE FROM" {
		i = s.skipAlias(i)
	}
	if table == "" || !s.at(i).in(next) && (i < len(s.tokens) || !next.Has(";")) {
		return ""
	}
	clauses, alone := s.clauses(kind, i)
	if !alone {
		return ""
	}
	return strings.Join(append([]string{kind, table}, clauses...), " ")
}

// opening returns the statement's first words, where its table stands, and what may follow that.
func (s *scan) opening() (kind string, table int, next *lexicon.Set) {
	if s.spells(0, "create", "index") || s.spells(0, "create", "unique", "index") {
		return "CREATE INDEX ON", s.find(0, len(s.tokens), func(t token) bool { return t.is("on") }) + 1, afterIndexedTable
	}
	c := s.phraseAt(s.changes, 0)
	if c == nil {
		return "", len(s.tokens), nil
	}
	table = len(c.words)
	for _, filler := range [][]string{{"if", "not", "exists"}, {"if", "exists"}, {"only"}} {
		if s.spells(table, filler...) {
			table += len(filler)
		}
	}
	return strings.ToUpper(strings.Join(c.words, " ")), table, c.next
}

// tableAt reads a name such as shop."Order", and returns the index after it.
func (s *scan) tableAt(i int) (name string, end int) {
	for parts := 0; parts < 4; parts++ {
		// A dialect without brackets reads them as symbols.
		wrapped := s.at(i).is("[") && s.at(i+2).is("]")
		if wrapped {
			i++
		}
		t := s.at(i)
		if !t.isName() && t.kind != text || t.text == "" || len(t.text) > maxName || strings.ContainsFunc(t.text, isUnusual) {
			break
		}
		part := t.text
		if spelled := strings.Trim(s.spelling(i), "\"'`[]"); spelled != part && (wrapped || t.kind != word) {
			part = strconv.Quote(spelled) // quotes keep the case
		}
		if name, i = name+part, i+1; wrapped {
			i++
		}
		if !s.at(i).is(".") {
			return name, i
		}
		name, i = name+".", i+1
	}
	return "", i
}

func isUnusual(r rune) bool { return r != '_' && !unicode.IsLetter(r) && !unicode.IsDigit(r) }

// spelling returns token i as it was written.
func (s *scan) spelling(i int) string {
	for l := s.source; l.pos < len(l.text); {
		if start := l.pos; !l.skipBlank() {
			if l.next(); i == 0 {
				return l.text[start:l.pos]
			}
			i--
		}
	}
	return ""
}

func (s *scan) skipAlias(i int) int {
	switch {
	case s.at(i).is("as"):
		return i + 2
	case s.at(i).isName() && !s.at(i).is("set") && !s.at(i).is("where"):
		return i + 1
	}
	return i
}

// clauses returns the words after the table that make it another kind of statement, and whether
// the statement changes nothing else. SQL Server needs no semicolon before the next one.
func (s *scan) clauses(kind string, start int) (words []string, alone bool) {
	alters, nested := kind == "ALTER TABLE", 0
	for i := start; i < len(s.tokens); i++ {
		t, before := s.tokens[i], s.at(i-1)
		switch {
		case t.is("("):
			nested = max(nested, int(t.partner))
		case alters && i > nested && (i == start || before.is(",")):
			if !t.in(alterations) {
				return nil, false
			}
			words = append(words, strings.ToUpper(t.text))
		case s.spells(i-1, "do", "update", "set"), s.spells(i-3, "on", "duplicate", "key", "update"):
			words = append(words, "OR UPDATE")
		case t.is("update"), t.is("delete"):
			if !before.is("on") || !s.at(i+1).in(afterClause) {
				return nil, false
			}
		case t.is("from") && kind == "UPDATE" && i > nested && !before.is("distinct"):
			return nil, false // what seemed the table may be an alias
		case t.is("set"), alters && t.is("drop") && s.phraseAt(s.anywhere, i).class == annotations.WriteInternal:
		case s.startsEffect(s.anywhere, i), s.spells(i-2, ">", ">") && s.startsEffect(s.leading, i):
			return nil, false
		}
	}
	slices.Sort(words)
	return slices.Compact(words), true
}

func (s *scan) startsEffect(phrases map[string][]phrase, i int) bool {
	p := s.phraseAt(phrases, i)
	return p != nil && p.class != annotations.ReadOnly
}
