package sqltext

import "strings"

// quotation reads a string or quoted name, if one starts here.
func (l *lexer) quotation() (token, bool) {
	switch c, second := l.peek(0), l.peek(1); {
	case l.has(tripleQuotes) && (l.at(`'''`) || l.at(`"""`)):
		return l.until(text, 3, l.text[l.pos:l.pos+3], true, false), true
	case c == '\'':
		return l.until(text, 1, "'", l.has(backslashInSingle), !l.has(tripleQuotes)), true
	case c == '"':
		return l.until(quoted, 1, `"`, l.has(backslashInDouble), !l.has(tripleQuotes)), true
	case c == '`' && l.has(backticks):
		return l.until(quoted, 1, "`", l.has(backslashInBacktick), true), true
	case c == '`' && l.plainBackticks():
		return l.until(quoted, 1, "`", false, false), true
	case c == '[' && l.has(brackets):
		return l.until(quoted, 1, "]", false, l.has(doubledBrackets)), true
	case c == 'e' && second == '\'' && l.has(escapeStrings):
		return l.escapeString(), true
	case c == 'r' && (second == '\'' || second == '"') && l.has(rawStrings):
		return l.until(text, 2, string(second), false, false), true
	case l.has(oracleQuotes) && (l.at("q'") || l.at("nq'")):
		return l.oracleString(), true
	case c == '$' && l.has(dollarQuotes):
		if tag := l.dollarTag(); tag != "" {
			return l.until(text, len(tag), tag, false, false), true
		}
	}
	return token{}, false
}

// plainBackticks reports whether the backticks that open here hold nothing that could start a statement,
// call, string or comment. A dialect without such quotes fails on them, or reads a name too.
func (l *lexer) plainBackticks() bool {
	for n := 1; ; n++ {
		switch c, before := l.peek(n), l.peek(n-1); {
		case c == '`':
			return true
		case c == '-' && before == '-', before == '/' && (c == '*' || c == '/'), c == '/' && before == '*':
			return false
		case !isLetter(c) && !isDigit(c) && strings.IndexByte(" .-*/%", c) < 0:
			return false
		}
	}
}

// until skips an opening of the given length and reads up to the closer.
func (l *lexer) until(k kind, opening int, closer string, backslash, doubling bool) token {
	start := l.pos + opening
	for i := start; i < len(l.text); i++ {
		switch {
		case backslash && l.text[i] == '\\':
			i++
		case l.text[i] != closer[0] || !strings.HasPrefix(l.text[i:], closer):
		case doubling && strings.HasPrefix(l.text[i+1:], closer):
			i++
		default:
			l.pos = i + len(closer)
			return token{text: l.lower[start:i], kind: k}
		}
	}
	l.pos, l.unterminated = len(l.text), true
	l.broken = l.broken || closer == "'" || closer == `"`
	return token{kind: k}
}

// escapeString reads E'...'. Postgres carries its escapes into a string that follows on a later line.
func (l *lexer) escapeString() token {
	t := l.until(text, 2, "'", true, true)
	for l.pos < len(l.text) {
		switch {
		case l.skipBlank():
		case l.at("'"):
			l.until(text, 1, "'", true, true)
		default:
			return t
		}
	}
	return t
}

func (l *lexer) oracleString() token {
	opening := strings.IndexByte(l.text[l.pos:], '\'') + 2
	if l.pos+opening > len(l.text) {
		return l.until(text, opening, "'", false, false)
	}
	closer := l.text[l.pos+opening-1 : l.pos+opening]
	if i := strings.Index("[{(<", closer); i >= 0 {
		closer = "]})>"[i : i+1]
	}
	t := l.until(text, opening, closer+"'", false, false)
	if closer[0] > '~' {
		t.kind = odd
	}
	return t
}

// dollarTag returns the $tag$ that starts here, or "".
func (l *lexer) dollarTag() string {
	n := 1
	for l.has(dollarTags) && (isLetter(l.peek(n)) || n > 1 && isDigit(l.peek(n))) {
		n++
	}
	if l.peek(n) != '$' {
		return ""
	}
	return l.text[l.pos : l.pos+n+1]
}
