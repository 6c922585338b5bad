package sqltext

import (
	"path"
	"strings"

	"github.com/mcpgate/mcpgate/annotations"
)

// scan judges the tokens between two semicolons. It looks for effects at every token, because
// SQL Server needs no semicolon between statements and others allow a write inside a WITH clause.
type scan struct {
	*findings
	*vocabulary
	tokens  []token
	quirks  quirk
	quoting int
	// runsStrings is set once a word such as EXECUTE is seen.
	runsStrings bool
}

// clause is the part of a query that a token stands in.
type clause uint8

const (
	otherClause clause = iota
	withClause
	selectClause
	fromClause
)

func (s *scan) at(i int) token {
	if i < 0 || i >= len(s.tokens) {
		return token{}
	}
	return s.tokens[i]
}

// judge records the statement's effects and says whether it looks complete.
func (s *scan) judge() bool {
	s.vocabulary = words()
	balanced, depth := s.pairParentheses()
	if depth > maxNesting {
		s.doubt("the SQL is nested too deeply")
		return false
	}
	lead := 0
	for s.at(lead).is("(") {
		lead++
	}
	known := s.judgeLead(lead)
	s.judgeGroup(0, len(s.tokens))
	return known && balanced && !s.at(len(s.tokens)-1).in(s.dangling)
}

// pairParentheses gives an unclosed parenthesis the statement's end as its partner.
func (s *scan) pairParentheses() (balanced bool, depth int) {
	open := make([]int32, 0, 16)
	balanced = true
	for i, t := range s.tokens {
		switch {
		case t.is("("):
			s.tokens[i].partner = int32(len(s.tokens))
			open = append(open, int32(i))
			depth = max(depth, len(open))
		case t.is(")") && len(open) == 0:
			balanced = false
		case t.is(")"):
			last := open[len(open)-1]
			s.tokens[last].partner, s.tokens[i].partner = int32(i), last
			open = open[:len(open)-1]
		}
	}
	return balanced && len(open) == 0, depth
}

// judgeLead judges the first word, and says whether a statement may start so.
func (s *scan) judgeLead(i int) bool {
	switch t := s.at(i); {
	case t.is("#"):
		return false // a comment elsewhere, and a syntax error in this dialect
	case t.is("pragma"):
		s.judgePragma(i + 1)
	case t.is("show"):
		s.judgeShow(i + 1)
	case t.is("explain"):
		s.judgeExplained(i + 1)
	case t.in(s.reads), t.is("update"), t.is("delete"):
	case s.judgePhrase(s.leading, i), s.judgePhrase(s.anywhere, i):
	case s.quoting == 0:
		s.doubt("a statement starts with a word that is not known")
	}
	return true
}

func (s *scan) judgeShow(i int) {
	creates := s.at(i).is("create")
	if creates {
		s.tokens[i].kind = quoted // it creates nothing
	}
	if creates && s.at(i+1).is("user") || s.at(i).isName() && isSecretSetting(s.at(len(s.tokens)-1).text) {
		s.add(annotations.SecuritySensitive, "SHOW prints a password or key")
	}
}

// judgeExplained judges the statement behind EXPLAIN and its options. DuckDB runs any statement
// under ANALYZE, and SQLite applies a pragma as it compiles it.
func (s *scan) judgeExplained(i int) {
	i = s.find(i, len(s.tokens), func(t token) bool {
		return t.in(s.reads) || t.is("update") || t.is("delete") || t.is("pragma") || s.anywhere[t.text] != nil ||
			s.leading[t.text] != nil && !t.is("analyze") && !t.is("analyse")
	})
	if s.at(i).is("explain") {
		s.doubt("EXPLAIN is repeated")
	} else if i < len(s.tokens) {
		s.judgeLead(i)
	}
}

func isSecretSetting(name string) bool {
	for ending := range strings.FieldsSeq(secretSettings) {
		if strings.HasSuffix(name, ending) {
			return true
		}
	}
	return false
}

func (s *scan) judgePragma(i int) {
	if s.at(i + 1).is(".") {
		i += 2
	}
	bare := i == len(s.tokens)-1
	if s.at(i).in(s.listingPragmas) && (bare || s.at(i+1).is("(")) {
		s.tokens[i].kind = number // not a function call
	} else if !bare || !s.at(i).in(s.settingPragmas) {
		s.add(annotations.WriteInternal, "PRAGMA may change the database")
	}
}

// judgeGroup judges the tokens of a statement or of one pair of parentheses.
func (s *scan) judgeGroup(start, end int) {
	in := otherClause
	for i := start; i < end; i++ {
		t := s.tokens[i]
		in = s.clauseAt(i, start, in)
		switch {
		case t.kind == odd:
			s.doubt("the SQL has characters that databases read in different ways")
		case t.is("("):
			s.judgeCall(i-1, in)
			s.judgeGroup(i+1, int(t.partner))
			i = int(t.partner)
		case t.is(":="):
			s.add(annotations.WriteInternal, "the SQL sets a variable")
		case t.kind == word:
			s.judgeName(i, in)
			s.judgeKeyword(i, end)
		case t.kind == quoted || t.kind == text:
			s.judgeName(i, in)
			s.judgeQuoted(i)
		}
	}
}

func (s *scan) clauseAt(i, start int, in clause) clause {
	if s.tokens[i].kind != word {
		return in
	}
	switch s.tokens[i].text {
	case "with":
		if i == start || s.at(start).is("explain") && in == otherClause && i < start+8 {
			return withClause
		}
	case "select", "returning":
		return selectClause
	case "from", "join":
		return fromClause
	case "values", "table", "where", "group", "order", "having", "set":
		return otherClause
	}
	return in
}

// judgeName looks for tables and columns that hold credentials.
func (s *scan) judgeName(i int, in clause) {
	t := s.tokens[i]
	if t.kind == text && (in != fromClause || !s.at(i-1).in(s.beforeTable)) {
		return
	}
	switch {
	case s.secretTables[t.text], s.at(i-1).is(".") && s.secretTables[s.at(i-2).text+"."+t.text]:
		s.add(annotations.SecuritySensitive, "the SQL uses a table of credentials")
	case in == selectClause && s.secretColumns[t.text] && !s.at(i+1).is("is") && !s.at(i+1).is("."):
		s.add(annotations.SecuritySensitive, "the SQL selects a column of passwords or keys")
	case t.text == "nextval" && s.at(i-1).is("."):
		s.add(annotations.WriteInternal, "the SQL advances a sequence")
	case s.namesFile(i, in):
		s.add(annotations.ProcessExecution, "the SQL reads a file or URL as a table")
	case s.at(i-1).is(".") && !s.at(i+1).is("(") && s.mayBeCalled(i):
		s.judgeFunction(t, false)
	}
}

// namesFile recognises 'data.csv' as a table, which DuckDB also takes without quotes.
func (s *scan) namesFile(i int, in clause) bool {
	t := s.tokens[i]
	if t.kind == word {
		return in == fromClause && s.at(i-1).is(".") && s.isTable(i-2, in) && !t.is("db") && s.fileTypes["."+t.text]
	}
	return s.isTable(i, in) && (strings.ContainsAny(t.text, `/\`) || s.fileTypes[path.Ext(t.text)])
}

// mayBeCalled says whether x.name may be a function. Postgres reads it as name(x) if x has no such field.
func (s *scan) mayBeCalled(i int) bool {
	name, owner := s.tokens[i].text, s.at(i-2)
	if owner.is(")") {
		return !s.functions[name] && !s.syntax[name]
	}
	_, risky := s.riskyFunctions[name]
	return risky && strings.Contains(name, "_") || strings.HasPrefix(name, "pg_") && owner.text != "pg_catalog" && !s.functions[name]
}

func (s *scan) isTable(i int, in clause) bool {
	before := s.at(i - 1)
	return before.in(s.beforeTable) && (in == fromClause || !before.is(",")) && !s.at(i-2).is("distinct")
}

// judgeQuoted reads a string as SQL where the statement would run it.
func (s *scan) judgeQuoted(i int) {
	if t := s.tokens[i]; s.runsStrings && t.kind == text && s.quoting < maxQuoting {
		s.read(lexer{text: t.text, lower: t.text, quirks: s.quirks}, s.quoting+1)
	}
}

func (s *scan) judgeKeyword(i, end int) {
	t, before, after := s.tokens[i], s.at(i-1), s.at(i+1)
	if before.is(".") {
		return
	}
	if t.in(s.stringRunners) && (i == 0 || !t.is("do")) {
		s.runsStrings = true
	}
	switch {
	case t.is("update"), t.is("delete"):
		s.judgeChange(i, end)
	case s.anywhere[t.text] == nil:
	case after.is("(") && s.functions[t.text]: // TRUNCATE(1.5, 0)
	case (after.in(s.afterName) || before.in(s.beforeName)) && !t.in(s.neverNames):
	default:
		s.judgePhrase(s.anywhere, i)
	}
}

// judgePhrase records the first phrase that starts at i, and says whether there is one.
func (s *scan) judgePhrase(phrases map[string][]phrase, i int) bool {
	if s.at(i).kind != word {
		return false
	}
next:
	for _, p := range phrases[s.tokens[i].text] {
		for n, w := range p.words {
			if !s.at(i + n).is(w) {
				continue next
			}
		}
		if p.class != annotations.ReadOnly {
			s.add(p.class, p.reason)
		}
		return true
	}
	return false
}

// judgeCall judges the token before an opening parenthesis.
func (s *scan) judgeCall(i int, in clause) {
	t := s.at(i)
	if !t.isName() {
		return
	}
	if t.is("current_setting") && isSecretSetting(s.at(i+2).text) {
		s.add(annotations.SecuritySensitive, "current_setting() prints a password or key")
	}
	builtIn := t.kind == word && (!s.at(i-1).is(".") || s.at(i-2).in(s.builtInSchemas) && !s.at(i-3).is("."))
	samples := t.is("system") && (s.at(i-1).is("tablesample") || s.at(i-1).is("sample"))
	s.judgeFunction(t, builtIn && (s.functions[t.text] || s.syntax[t.text]) || samples || s.namesColumns(i, in))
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
	if t.kind == word && len(t.text) <= 64 {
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
	if len(s.effects) > 0 && (before.in(s.beforeColumns) || before.is("on") && s.at(0).is("create")) {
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
