package sqltext

import (
	"path"
	"strings"

	"github.com/mcpgate/mcpgate/annotations"
	"github.com/mcpgate/mcpgate/internal/lexicon"
)

// judgeName looks for credentials, files, and functions that need no parentheses.
func (s *scan) judgeName(i int, in clause) {
	t := s.tokens[i]
	field := s.spells(i-2, "-", ">") || s.spells(i-3, "-", ">", ">") // of a JSON column
	if t.kind == text && !field && (in != fromClause || !s.isTable(i, in)) {
		return
	}
	owner, name := s.lastParts(i)
	s.noteName(i, name, in)
	switch {
	case secretTables.Has(name), owner != "" && secretTables.Has(owner+"."+name):
		s.add(annotations.SecuritySensitive, "the SQL uses a table of credentials")
	case name == "nextval" && (owner != "" || s.at(i-1).is(".")):
		s.add(annotations.WriteInternal, "the SQL advances a sequence")
	case t.text == "pragma_optimize", t.text == "fsdir": // SQLite calls these without parentheses
		s.judgeFunction(t, false)
	case s.namesFile(i, in):
		s.add(annotations.ProcessExecution, "the SQL reads a file or URL as a table")
	case s.at(i-1).is(".") && !s.at(i+1).is("(") && s.mayBeCalled(i):
		s.judgeFunction(t, false)
	}
}

// lastParts returns the name at i and what qualifies it, which may be within the same quotes.
func (s *scan) lastParts(i int) (owner, name string) {
	name = s.tokens[i].text
	if dot := strings.LastIndexByte(name, '.'); dot >= 0 {
		return name[strings.LastIndexByte(name[:dot], '.')+1 : dot], name[dot+1:]
	}
	if s.at(i - 1).is(".") {
		owner = s.at(i - 2).text
	}
	return owner[strings.LastIndexByte(owner, '.')+1:], name
}

// namesFile recognises 'data.csv' as a table, which DuckDB also takes without quotes.
func (s *scan) namesFile(i int, in clause) bool {
	t := s.tokens[i]
	if t.kind == word {
		return in == fromClause && s.at(i-1).is(".") && s.isTable(i-2, in) && !t.is("db") && fileTypes.Has("."+t.text)
	}
	return s.isTable(i, in) && (strings.ContainsAny(t.text, `/\`) || fileTypes.Has(path.Ext(t.text)))
}

// mayBeCalled says whether x.name may be a function. Postgres reads it as name(x) if x has no such field.
func (s *scan) mayBeCalled(i int) bool {
	name, owner := s.tokens[i].text, s.at(i-2)
	_, risky := s.riskyFunctions[name]
	if owner.is(")") {
		// Postgres has neither f(x).name nor SELECT AS STRUCT.
		open := int(owner.partner)
		f := s.at(open - 1)
		isField := f.kind == word && isPure(f.text) && !f.in(syntaxWords) && !f.is("overlaps") || s.spells(open+1, "select", "as", "struct")
		return risky || !isField && !isPure(name) && !syntaxWords.Has(name)
	}
	return risky && strings.Contains(name, "_") || strings.HasPrefix(name, "pg_") && owner.text != "pg_catalog" && !isPure(name)
}

// isTable says whether the name at i, with all that qualifies it, stands in a table's place.
func (s *scan) isTable(i int, in clause) bool {
	for n := 0; n < 3 && s.at(i-1).is(".") && s.at(i-2).isName(); n++ {
		i -= 2
	}
	before := s.at(i - 1)
	return in == fromClause && before.in(beforeTableInFrom) && !s.at(i-2).is("distinct") || before.in(beforeTable)
}

func isPure(name string) bool { return pureFunctions.Has(name) || warehouseFunctions.Has(name) }

func isSecretSetting(name string) bool { return lexicon.SecretSettings.Match(name, strings.HasSuffix) }

// judgeCall judges the token before an opening parenthesis.
func (s *scan) judgeCall(i int, in clause) {
	t := s.at(i)
	if !t.isName() {
		return
	}
	if t.is("current_setting") && isSecretSetting(s.at(i+2).text) {
		s.add(annotations.SecuritySensitive, "current_setting() prints a password or key")
	}
	samples := t.is("system") && (s.at(i-1).is("tablesample") || s.at(i-1).is("sample"))
	s.judgeFunction(t, t.kind == word && s.isBuiltIn(i, in) || samples || s.isDeclared(i, in) || s.namesColumns(i, in))
}

// isBuiltIn says whether the word at i is a pure function, a keyword or a type.
func (s *scan) isBuiltIn(i int, in clause) bool {
	name := s.tokens[i].text
	if s.spells(i-2, "information_schema", ".") {
		return usageFunctions.Has(name)
	}
	if s.at(i-1).is(".") && s.at(i-2).kind == word && !s.at(i-2).in(builtInSchemas) {
		name, i = s.at(i-2).text+"."+name, i-2
	}
	if s.at(i-1).is(".") && (!s.at(i-2).in(builtInSchemas) || s.at(i-3).is(".")) {
		return false
	}
	return pureFunctions.Has(name) || syntaxWords.Has(name) || warehouseFunctions.Has(name) || s.isPipeOperator(i) ||
		name == "glob" && !s.isTable(i, in) // as a table, it lists files
}

// isPipeOperator recognises the steps after |> that only shape the result.
func (s *scan) isPipeOperator(i int) bool {
	return s.spells(i-2, "|", ">") && s.at(i).in(pipeOperators)
}

// judgeFunction records a function that is known to be risky, or is not known to be harmless.
func (s *scan) judgeFunction(t token, harmless bool) {
	if effect, ok := s.riskyFunctions[t.text]; ok {
		s.add(effect.Class, effect.Reason)
		s.runsStrings = true
		return
	}
	if harmless || s.unknownCall {
		return
	}
	s.unknownCall = true
	name := "a function"
	if t.kind == word && len(t.text) <= maxName {
		name = t.text + "()"
	}
	s.add(annotations.ProcessExecution, "the SQL calls "+name+", which is not known to be pure")
}

// namesColumns says whether name(...) declares or lists columns rather than calling a function.
func (s *scan) namesColumns(i int, in clause) bool {
	first := i
	for n := 0; n < 3 && s.at(first-1).is("."); n++ {
		first -= 2
	}
	before, end := s.at(first-1), int(s.tokens[i+1].partner)
	if len(s.effects) > 0 && (before.in(beforeColumns) || before.is("on") && s.at(0).is("create")) {
		return true // the statement is a write already
	}
	for _, t := range s.tokens[i+2 : end] {
		if !t.isName() && !t.is(",") {
			return false
		}
	}
	if in == withClause {
		after := s.at(end + 2)
		return s.at(end+1).is("as") && (after.is("(") || after.is("materialized") || after.is("not"))
	}
	return in == fromClause && first == i && end > i+2 && (before.is("as") || before.is(")") || before.is("ordinality"))
}
