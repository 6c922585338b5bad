package sqltext

import "github.com/mcpgate/mcpgate/annotations"

// scan judges the tokens between two semicolons. It looks for effects at every token, because
// SQL Server needs no semicolon between statements and others allow a write inside a WITH clause.
type scan struct {
	*findings
	*vocabulary
	tokens  []token
	source  lexer // at the first token
	quoting int
	// grant is known once named is set.
	grant string
	named bool
	// runsStrings is set once a word such as EXECUTE is seen.
	runsStrings bool
	// script is nil where a statement may run after an earlier one has failed.
	script *script
	// depth counts the parentheses around the token at hand, and asides those that give the query no columns.
	depth, asides int
	selection
}

// clause is the part of a query that a token stands in.
type clause uint8

const (
	otherClause clause = iota
	withClause
	selectClause
	fromClause
	rowsClause // FROM VALUES
)

func (s *scan) at(i int) token {
	if i < 0 || i >= len(s.tokens) {
		return token{}
	}
	return s.tokens[i]
}

// judge records the statement's effects and says whether it looks complete.
func (s *scan) judge() bool {
	balanced, depth := s.pairParentheses()
	if depth > maxNesting {
		s.doubt("the SQL is nested too deeply")
		return false
	}
	first := 0
	for s.at(first).is("(") {
		first++
	}
	start := s.readScripting()
	known := start > 0 || s.judgeFirstWord(first)
	s.judgeGroup(start, len(s.tokens), otherClause)
	s.selectsKeys = s.selectsKeys || s.at(first).is("table") || s.at(first).is("from")
	s.judgeSelected()
	return known && balanced && !s.at(len(s.tokens)-1).in(danglingWords)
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

// judgeGroup judges the tokens of a statement or of one pair of parentheses.
func (s *scan) judgeGroup(start, end int, in clause) {
	for i := start; i < end; i++ {
		t := s.tokens[i]
		in = s.clauseAt(i, start, in)
		switch {
		case t.is("["):
			s.quoteWords(i + 1)
		case t.kind == odd:
			s.doubt("the SQL has characters that databases read in different ways")
		case t.is("("):
			if i > start {
				s.judgeCall(i-1, in)
			}
			s.judgeParentheses(i, in)
			i = int(t.partner)
		case t.is("*"):
			s.selectsKeys = s.selectsKeys || in == selectClause && (s.at(i+1).is("from") || s.at(i+1).is(","))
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

func (s *scan) judgeParentheses(open int, in clause) {
	depth, asides := s.depth, s.asides
	if s.depth++; in != fromClause && in != withClause && open > 0 {
		s.asides++
	}
	s.judgeGroup(open+1, int(s.tokens[open].partner), s.clauseWithin(open, in))
	s.depth, s.asides = depth, asides
}

// quoteWords takes the words in [Drop Date] for names. Where brackets do not quote they hold an expression, never a statement.
func (s *scan) quoteWords(start int) {
	end := start
	for s.at(end).kind == word && !s.at(end).opensLine && !s.at(end).in(queryStarts) {
		end++
	}
	for i := start; i < end && s.at(end).is("]"); i++ {
		s.tokens[i].kind = quoted
	}
}

// clauseWithin says which clause a parenthesis opens in: what a selected function is given is selected too.
func (s *scan) clauseWithin(i int, in clause) clause {
	switch {
	case in == selectClause && !s.at(i-1).in(hidesValues):
		return selectClause
	case in == fromClause && s.isTable(i, in): // a join in parentheses
		return fromClause
	}
	return otherClause
}

func (s *scan) clauseAt(i, start int, in clause) clause {
	before := s.at(i - 1)
	if in == rowsClause && !s.tokens[i].is(",") && !s.tokens[i].is("(") {
		in = fromClause // the rows have ended
	}
	// A keyword is a column's name in t.order and in SELECT a AS order.
	qualified := before.is(".") && (s.at(i-2).is(")") || s.at(i-2).isName() && s.at(i-3).kind != number) // 1_000. is a number
	if s.tokens[i].kind != word || qualified || before.is("as") && in == selectClause {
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
		// EXTRACT(YEAR FROM d) names no table.
		if !before.is("distinct") && (!s.at(start-2).in(takesFrom) || s.at(start).is("select") || s.at(start).is("with")) {
			return fromClause
		}
	case "aggregate", "extend":
		if s.isPipeOperator(i) {
			return selectClause
		}
	case "values":
		if before.is("from") {
			return rowsClause
		}
		fallthrough
	case "table", "where", "group", "order", "having", "set":
		isName, isLiteral := s.at(i+1).in(afterName), in == fromClause && s.spells(i, "table", "(") // FROM TABLE('t')
		if !isName && !isLiteral {
			return otherClause
		}
	}
	return in
}

// judgeQuoted reads a string as SQL where the statement would run it.
func (s *scan) judgeQuoted(i int) {
	if t := s.tokens[i]; s.runsStrings && t.kind == text && s.quoting < maxQuoting {
		s.read(lexer{text: t.text, lower: t.text, quirks: s.source.quirks}, s.quoting+1)
	}
}

func (s *scan) judgeKeyword(i, end int) {
	t, before, after := s.tokens[i], s.at(i-1), s.at(i+1)
	if before.is(".") {
		return
	}
	if t.in(stringRunners) && (i == 0 || !t.is("do")) {
		s.runsStrings = true
	}
	switch {
	case t.is("update"), t.is("delete"):
		s.judgeChange(i, end)
	case t.is("using") && (after.kind == text || after.kind == quoted) && (s.at(0).in(readWords) || len(s.effects) == 0):
		s.add(annotations.ProcessExecution, "USING pipes rows through a program") // Hive and Spark
	case before.is(">") && s.at(i-2).is(">") && s.judgePhrase(s.leading, i): // Snowflake chains statements with ->>
	case s.anywhere[t.text] == nil, s.isPipeOperator(i):
	case after.is("(") && pureFunctions.Has(t.text): // TRUNCATE(1.5, 0)
	case (after.in(afterName) || before.in(beforeName)) && !t.in(neverNames):
	default:
		s.judgePhrase(s.anywhere, i)
	}
}

// judgePhrase records the first phrase that starts at i, and says whether there is one.
func (s *scan) judgePhrase(phrases map[string][]phrase, i int) bool {
	p := s.phraseAt(phrases, i)
	if p != nil && p.class != annotations.ReadOnly {
		s.add(p.class, p.reason)
	}
	return p != nil
}

func (s *scan) phraseAt(phrases map[string][]phrase, i int) *phrase {
	if s.at(i).kind != word {
		return nil
	}
	candidates := phrases[s.tokens[i].text]
	for n := range candidates {
		if s.spells(i, candidates[n].words...) {
			return &candidates[n]
		}
	}
	return nil
}

// spells says whether the tokens from i on are these words.
func (s *scan) spells(i int, words ...string) bool {
	for n, w := range words {
		if !s.at(i + n).is(w) {
			return false
		}
	}
	return true
}
