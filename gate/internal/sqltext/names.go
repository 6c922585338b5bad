package sqltext

import (
	"path"
	"strings"

	"github.com/mcpgate/mcpgate/annotations"
	"github.com/mcpgate/mcpgate/internal/lexicon"
)

// judgeName looks for tables and columns that hold credentials.
func (s *scan) judgeName(i int, in clause) {
	t := s.tokens[i]
	field := s.spells(i-2, "-", ">") || s.spells(i-3, "-", ">", ">") // of a JSON column
	if t.kind == text && !field && (in != fromClause || !s.at(i-1).in(beforeTable)) {
		return
	}
	shown := in == selectClause && !s.at(i-1).is("as") && !s.at(i+1).is("is") && !s.at(i+1).is(".")
	if in == fromClause || s.at(0).is("table") {
		s.usesKeyTable = s.usesKeyTable || endsIn(t.text, keyTables, nil)
		s.usesLoginTable = s.usesLoginTable || endsIn(t.text, loginTables, nil)
	}
	s.selectsKeys = s.selectsKeys || in == selectClause && keyColumns.Has(t.text)
	s.selectsTokens = s.selectsTokens || shown && s.isToken(t.text)
	switch {
	case secretTables.Has(t.text), s.at(i-1).is(".") && secretTables.Has(s.at(i-2).text+"."+t.text):
		s.add(annotations.SecuritySensitive, "the SQL uses a table of credentials")
	case shown && endsIn(t.text, lexicon.SecretColumns, flagColumns):
		s.add(annotations.SecuritySensitive, "the SQL selects a column of passwords or keys")
	case t.text == "nextval" && s.at(i-1).is("."):
		s.add(annotations.WriteInternal, "the SQL advances a sequence")
	case t.text == "pragma_optimize", t.text == "fsdir": // SQLite calls these without parentheses
		s.judgeFunction(t, false)
	case s.namesFile(i, in):
		s.add(annotations.ProcessExecution, "the SQL reads a file or URL as a table")
	case s.at(i-1).is(".") && !s.at(i+1).is("(") && s.mayBeCalled(i):
		s.judgeFunction(t, false)
	}
}

// endsIn says whether a name is or ends in one of the names, with none of the exceptions before
// it. It recognises password and smtp_password, but not has_password.
func endsIn(name string, names, exceptions *lexicon.Set) bool {
	for name = name[max(0, len(name)-maxName):]; name != "" && !names.Has(name); {
		first, rest, _ := strings.Cut(name, "_")
		if name = rest; exceptions != nil && exceptions.Has(first) {
			return false
		}
	}
	return name != ""
}

// isToken recognises token, csrf_token and inviteToken, but not token_count or page_token.
func (s *scan) isToken(name string) bool {
	if before, glued := strings.CutSuffix(name, "token"); glued && before != "" && !strings.HasSuffix(before, "_") {
		return !plainTokens.Has(before) && !strings.HasSuffix(before, "page")
	}
	return endsIn(name, lexicon.TokenColumns, plainTokens)
}

// judgeSelected judges the columns that hold credentials in some tables only.
func (s *scan) judgeSelected() {
	switch {
	case s.usesKeyTable && (s.selectsKeys || s.selectsTokens):
		s.add(annotations.SecuritySensitive, "the SQL selects from a table of keys or tokens")
	case s.usesLoginTable && s.selectsTokens:
		s.add(annotations.SecuritySensitive, "the SQL selects the tokens of sessions or accounts")
	case s.selectsTokens: // or coins, or words
		s.add(annotations.ProcessExecution, "the SQL selects tokens, which may be credentials")
	}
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
	if owner.is(")") {
		return !pureFunctions.Has(name) && !syntaxWords.Has(name)
	}
	_, risky := s.riskyFunctions[name]
	return risky && strings.Contains(name, "_") || strings.HasPrefix(name, "pg_") && owner.text != "pg_catalog" && !pureFunctions.Has(name)
}

func (s *scan) isTable(i int, in clause) bool {
	before := s.at(i - 1)
	return before.in(beforeTable) && (in == fromClause || !before.is(",")) && !s.at(i-2).is("distinct")
}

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
	builtIn := t.kind == word && (!s.at(i-1).is(".") || s.at(i-2).in(builtInSchemas) && !s.at(i-3).is("."))
	samples := t.is("system") && (s.at(i-1).is("tablesample") || s.at(i-1).is("sample"))
	s.judgeFunction(t, builtIn && (pureFunctions.Has(t.text) || syntaxWords.Has(t.text)) || samples || s.namesColumns(i, in))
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
