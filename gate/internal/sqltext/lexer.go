package sqltext

import (
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/mcpgate/mcpgate/internal/lexicon"
)

type kind uint8

const (
	none   kind = iota
	word        // a keyword or bare name
	quoted      // a quoted name, without its quotes
	text        // a string, without its quotes
	number      // or a variable
	symbol
	odd // something that databases split in different ways
)

type token struct {
	text string // in lower case
	kind kind
	// opensLine means that it is the first on its line, backticked that it starts with a backtick,
	// and table, once it is judged, that it starts a table's name.
	opensLine, backticked, table bool
	partner                      int32 // for a parenthesis, the index of the other one
}

func (t token) is(s string) bool       { return t.text == s && (t.kind == word || t.kind == symbol) }
func (t token) isName() bool           { return t.kind == word || t.kind == quoted }
func (t token) in(s *lexicon.Set) bool { return (t.kind == word || t.kind == symbol) && s.Has(t.text) }

// lexer splits text as one dialect does.
type lexer struct {
	text, lower  string
	quirks       quirk
	pos          int
	inRunComment bool
	ranComment   bool
	unterminated bool
	// undivided means that no client could find a second statement or a command of its own in the text.
	undivided bool
	// broken means that the last statement has what its dialect cannot read, and metBacktick that it has a backtick.
	broken, metBacktick bool
}

func (l *lexer) has(q quirk) bool { return l.quirks&q != 0 }
func (l *lexer) at(s string) bool { return strings.HasPrefix(l.lower[l.pos:], s) }

func (l *lexer) peek(n int) byte {
	if l.pos+n < len(l.lower) {
		return l.lower[l.pos+n]
	}
	return 0
}

// statement appends the tokens up to the next semicolon.
func (l *lexer) statement(tokens []token) []token {
	l.broken, l.metBacktick = false, false
	for opensLine := false; l.pos < len(l.text); {
		c := l.peek(0)
		if l.skipBlank() || len(tokens) == 0 && l.skipLeadingComment() {
			opensLine = opensLine || c == '\n' || c == '\r' || c == '/'
			continue
		}
		if c == '#' && l.has(loneHashFails) && isSpace(l.peek(1)) && (l.pos == 0 || isSpace(l.text[l.pos-1])) {
			l.broken = true
		}
		t := l.next()
		t.opensLine, t.backticked, opensLine = opensLine, c == '`', t.kind == text // E'' takes the blanks after it
		l.metBacktick = l.metBacktick || t.backticked
		if t.is(";") {
			break
		}
		tokens = append(tokens, t)
	}
	return tokens
}

// skipBlank passes one space or comment.
func (l *lexer) skipBlank() bool {
	switch c := l.peek(0); {
	case isSpace(c):
		l.pos++
	case c == '-' && l.at("--") && (!l.has(dashesNeedSpace) || l.peek(2) <= ' ' || l.peek(2) == 0x7f),
		c == '#' && l.has(hashComments), c == '/' && l.at("//") && l.has(slashComments):
		l.skipLine()
	case c == '/' && l.has(runsComments) && (l.at("/*!") || l.at("/*m!")):
		l.pos += strings.IndexByte(l.text[l.pos:], '!') + 1
		l.skipWhile(isDigit)
		l.inRunComment, l.ranComment = true, true
	case c == '*' && l.inRunComment && l.at("*/"):
		l.pos += 2
		l.inRunComment = false
	case c == '/' && l.at("/*"):
		l.skipBlockComment()
	default:
		return false
	}
	return true
}

// skipLeadingComment passes another dialect's comment at the start of a statement. No statement starts
// so, and some clients drop such a line. Others go on after the error, so it must not move the statement's end.
func (l *lexer) skipLeadingComment() bool {
	if !l.at("--") && !l.at("//") && (!l.at("#") || l.has(hashNames)) {
		return false
	}
	line := l.text[l.pos:]
	if end := strings.IndexAny(line, ";\r\n"); end >= 0 {
		if line = line[:end]; l.peek(end) == ';' {
			return false
		}
	}
	if !l.undivided && (strings.ContainsAny(line, "'\"`[$\\") || strings.Contains(line, "/*")) {
		return false
	}
	l.pos += len(line)
	return true
}

func (l *lexer) skipLine() {
	for ; l.pos < len(l.text); l.pos++ {
		switch c := l.peek(0); {
		case c == '\n', c == '\r' && l.has(returnEndsComment):
			return
		case c == '\\' && l.peek(1) == '\n' && l.has(continuedComments):
			l.pos++
		}
	}
}

func (l *lexer) skipBlockComment() {
	for depth := 0; l.pos < len(l.text); {
		switch {
		case l.at("/*") && (depth == 0 || l.has(nestedComments)):
			depth++
			l.pos += 2
		case l.at("*/"):
			l.pos += 2
			if depth--; depth == 0 {
				return
			}
		default:
			l.pos++
		}
	}
	l.unterminated = true
}

func (l *lexer) skipWhile(ok func(byte) bool) {
	for l.pos < len(l.text) && ok(l.peek(0)) {
		l.pos++
	}
}

func (l *lexer) next() token {
	if t, ok := l.quotation(); ok {
		return t
	}
	start, k := l.pos, symbol
	switch c := l.peek(0); {
	case l.at("u&\""), l.at("${"), l.at("{{"): // an escaped name, or a template that a client fills in
		l.pos, k = l.pos+2, odd
	case isDigit(c), c == '.' && isDigit(l.peek(1)):
		k = l.number()
	case isLetter(c):
		k = l.word()
	case l.at("::"), l.at(":="):
		l.pos += 2
	case l.has(tclVariables) && strings.IndexByte("$@:#", c) >= 0 && isNamePart(l.peek(1)):
		k = l.variable()
	case c < ' ', c == '\\', c == 0x7f:
		l.pos, k = l.pos+1, odd
	default:
		l.pos++
	}
	return token{text: l.lower[start:l.pos], kind: k}
}

func (l *lexer) word() kind {
	start := l.pos
	l.skipWhile(isNamePart)
	for _, r := range l.text[start:l.pos] {
		// Some databases take a Unicode space or currency sign as the end of a word.
		if r >= utf8.RuneSelf && !unicode.IsLetter(r) && !unicode.IsMark(r) {
			return odd
		}
	}
	return word
}

func (l *lexer) number() kind {
	if l.at("0x") {
		l.pos += 2
		l.skipWhile(func(c byte) bool { return isDigit(c) || 'a' <= c && c <= 'f' })
	} else {
		l.skipWhile(func(c byte) bool { return isDigit(c) || c == '.' })
		if sign := l.peek(1) == '+' || l.peek(1) == '-'; l.peek(0) == 'e' && (isDigit(l.peek(1)) || sign && isDigit(l.peek(2))) {
			l.pos += 2
			l.skipWhile(isDigit)
		}
	}
	if c := l.peek(0); isLetter(c) && c != '_' {
		return odd // 1exec is a name in MySQL and a statement in SQL Server
	}
	return number
}

// variable reads a SQLite variable, whose parentheses can hide a quote.
func (l *lexer) variable() kind {
	l.pos++
	for l.skipWhile(isNamePart); l.at("::"); l.skipWhile(isNamePart) {
		l.pos += 2
	}
	if l.at("(") {
		l.skipWhile(func(c byte) bool { return c != ')' && !isSpace(c) })
		l.pos = min(l.pos+1, len(l.text))
	}
	return number
}

func isSpace(c byte) bool    { return c == ' ' || '\t' <= c && c <= '\r' }
func isDigit(c byte) bool    { return '0' <= c && c <= '9' }
func isLetter(c byte) bool   { return 'a' <= c && c <= 'z' || c == '_' || c >= utf8.RuneSelf }
func isNamePart(c byte) bool { return isLetter(c) || isDigit(c) || c == '$' }
