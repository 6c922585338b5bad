package sqltext

import "github.com/mcpgate/mcpgate/annotations"

// judgeFirstWord judges the first word, and says whether a statement may start so.
func (s *scan) judgeFirstWord(i int) bool {
	switch t := s.at(i); {
	case startsWithHash(t):
		return false // a comment elsewhere, and a syntax error in this dialect
	case t.is("pragma"):
		s.judgePragma(i + 1)
	case t.is("show"):
		s.judgeShow(i + 1)
	case t.is("explain"):
		s.judgeExplained(i + 1)
	case t.in(readWords), t.is("update"), t.is("delete"):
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
		return t.in(readWords) || t.is("update") || t.is("delete") || t.is("pragma") || s.anywhere[t.text] != nil ||
			s.leading[t.text] != nil && !t.is("analyze") && !t.is("analyse")
	})
	if s.at(i).is("explain") {
		s.doubt("EXPLAIN is repeated")
	} else if i < len(s.tokens) {
		s.judgeFirstWord(i)
	}
}

func (s *scan) judgePragma(i int) {
	if s.at(i + 1).is(".") {
		i += 2
	}
	bare := i == len(s.tokens)-1
	if s.at(i).in(listingPragmas) && (bare || s.at(i+1).is("(")) {
		s.tokens[i].kind = number // not a function call
	} else if !bare || !s.at(i).in(settingPragmas) {
		s.add(annotations.WriteInternal, "PRAGMA may change the database")
	}
}
