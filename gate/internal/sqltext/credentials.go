package sqltext

import (
	"strings"

	"github.com/mcpgate/mcpgate/annotations"
	"github.com/mcpgate/mcpgate/internal/lexicon"
)

// selection is what the names in a statement show of credentials. Some take a table and a column together.
type selection struct {
	usesKeyTable, selectsKeys     bool
	usesLoginTable, selectsTokens bool
	selectsSecrets                bool
	// tokenColumns holds the selected ones, and madeColumns those that a subquery or UNNEST has named.
	tokenColumns, madeColumns map[string]bool
	// passesToken says that a subquery has selected a token that was not made, so a later name may stand for that one.
	passesToken bool
}

// noteName looks at a name for tables and columns that hold credentials.
func (s *scan) noteName(i int, name string, in clause) {
	before := s.at(i - 1)
	shown := in == selectClause && !before.is("as") && !s.at(i+1).is("is") && !s.at(i+1).is(".")
	if in == fromClause || s.at(0).is("table") {
		s.usesKeyTable = s.usesKeyTable || endsIn(name, keyTables, nil)
		s.usesLoginTable = s.usesLoginTable || endsIn(name, loginTables, nil)
	}
	s.tokens[i].table = in == fromClause && !before.is(".") && !s.at(i+1).is("(") && s.isTable(i, in) && !s.tokens[i].in(queryStarts)
	s.selectsKeys = s.selectsKeys || in == selectClause && keyColumns.Has(name)
	s.selectsSecrets = s.selectsSecrets || shown && endsIn(name, lexicon.SecretColumns, lexicon.FlagWords)
	switch made := before.is("as") && (in == fromClause || s.depth > 0 && !s.passesToken) || before.is(")") && in == fromClause; {
	case shown && isToken(name):
		s.selectsTokens, s.tokenColumns = true, with(s.tokenColumns, name)
		s.passesToken = s.passesToken || s.depth > 0 && !s.madeColumns[name]
	case made && s.asides == 0 && isToken(name):
		s.madeColumns = with(s.madeColumns, name)
	}
}

func with(set map[string]bool, name string) map[string]bool {
	if set == nil {
		set = map[string]bool{}
	}
	set[name] = true
	return set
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
func isToken(name string) bool {
	for _, prefix := range storedTokens {
		name = strings.TrimPrefix(strings.TrimPrefix(name, prefix), "_")
	}
	if before, glued := strings.CutSuffix(name, "token"); glued && before != "" && !strings.HasSuffix(before, "_") {
		return !lexicon.PlainTokens.Has(before) && !strings.HasSuffix(before, "page")
	}
	return endsIn(name, lexicon.TokenColumns, lexicon.PlainTokens)
}

// judgeSelected judges the columns that may hold credentials, once the tables are known.
func (s *scan) judgeSelected() {
	if !s.selectsSecrets && !s.selectsTokens && !s.usesKeyTable || s.everyTable(isPublic) {
		return
	}
	if s.selectsSecrets {
		s.add(annotations.SecuritySensitive, "the SQL selects a column of passwords or keys")
	}
	switch {
	case s.usesKeyTable && (s.selectsKeys || s.selectsTokens):
		s.add(annotations.SecuritySensitive, "the SQL selects from a table of keys or tokens")
	case s.usesLoginTable && s.selectsTokens:
		s.add(annotations.SecuritySensitive, "the SQL selects the tokens of sessions or accounts")
	case s.selectsTokens && !s.tokensArePlain():
		s.add(annotations.ProcessExecution, "the SQL selects tokens, which may be credentials")
	}
}

// tokensArePlain reports whether the selected tokens are coins or words, or else made by the statement from other columns.
func (s *scan) tokensArePlain() bool {
	corpus := s.everyTable(isCorpus)
	for name := range s.tokenColumns {
		if !s.madeColumns[name] && (!corpus || !strings.HasSuffix(name, "token")) {
			return false
		}
	}
	return true
}

func isPublic(table string) bool { return publicProjects.Match(table, strings.HasPrefix) }

func isCorpus(table string) bool {
	dot := strings.LastIndexByte(table, '.')
	return endsIn(table[dot+1:], corpusTables, nil) ||
		corpusWords.HasAny(strings.FieldsFunc(table[:dot+1], func(r rune) bool { return r == '.' || r == '_' || r == '-' }))
}

// everyTable reports whether the statement reads some table, and only such tables.
func (s *scan) everyTable(is func(table string) bool) bool {
	var queries map[string]bool // those that the outermost WITH has defined so far
	found, depth := false, 0
	for i, t := range s.tokens {
		switch {
		case t.is("("):
			depth++
		case t.is(")"):
			if depth--; depth == 0 && s.at(0).is("with") && s.at(int(t.partner)-1).is("as") {
				queries = with(queries, s.at(int(t.partner)-2).text)
			}
		case t.is("table"):
			return false
		case !t.table:
		case is(s.qualifiedName(i)):
			found = true
		case !queries[s.qualifiedName(i)]:
			return false
		}
	}
	return found
}

// qualifiedName joins a name such as my-project.dataset.table, which starts at i.
func (s *scan) qualifiedName(i int) string {
	const mostParts = 8
	name := s.tokens[i].text
	for n := 0; n < mostParts && (s.at(i+1).is(".") || s.at(i+1).is("-")); n++ {
		name, i = name+s.at(i+1).text+s.at(i+2).text, i+2
	}
	return name
}
