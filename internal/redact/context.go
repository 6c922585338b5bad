package redact

import (
	"bytes"

	"github.com/mcpgate/mcpgate/internal/secrets"
)

// nameHeads are heads, for the index, of the names that a secret stands under.
// The fourth character is inside the name. See wildcards. A test ties them to the lexicon's words.
var nameHeads = []string{
	"assword", "passwd?", "sphrase", "?pass$?", "?+pwd$?", "secret?", "?token?", "@+key$?", "?auth$?", "edentia", "rizatio", "cookie?",
	"bearer$", "?+jwt$?", "@@_pat$", "@@_pw$?", "@@_sk$?",
}

// wildcards holds what a character of a name's head stands for, apart from case.
var wildcards = map[byte]string{
	'?': ` !"#$%&'()*+,-./0123456789:;<=>?abcdefghijklmnopqrstuvwxyz[\]_` + "\t\n",
	'@': "abcdefghijklmnopqrstuvwxyz0123456789",
	'+': "_-.; eghinprst", // what comes before "key" or "pwd"
	'$': `"'\:= >|,` + "\t\n",
}

const (
	blanks   = " \t"
	quotes   = `"'`
	lineEnds = "\r\n"
	// judgedPrefix is how much of a value is enough to judge it by.
	judgedPrefix = 128
	minValue     = 8
	// maxName is how far a name is followed in either direction.
	maxName = 96
)

// A scan finds the secrets that only their context gives away: a generated
// value under a secret's name, in settings or data but not in source code.
type scan struct {
	data []byte
	// Nothing before these is read again, which keeps the scan linear.
	nameEnd, wordEnd, lineEnd, tableEnd int
}

// A name is what a value may stand under.
type name struct {
	text []byte
	// lead is the character before it and its quote, and rest what follows them.
	lead, rest cursor
	quoted     bool
}

// named appends the secrets that the name around at leads to.
func (s *scan) named(at int, found spans) spans {
	if at < s.nameEnd {
		return found
	}
	for s.nameEnd = at; s.nameEnd < min(len(s.data), at+maxName) && classes[s.data[s.nameEnd]]&dotted != 0; {
		s.nameEnd++
	}
	if s.nameEnd == at || !mayFollowName(s.data[s.nameEnd:]) && !endsInFlag(s.data[:s.nameEnd]) {
		return found
	}
	n := s.nameAt(at, s.nameEnd)
	value := s.valueOf(n)
	if value.start < value.end && isSecretName(n.text) && !s.inStringLiteral(n) {
		return found.with(value.start, value.end)
	}
	return s.table(n, found)
}

func isSecretName(text []byte) bool { return secrets.OfName(text) >= secrets.Likely }

// inStringLiteral reports whether the name starts a string that is passed to a
// function, or is inside backquotes that are passed or assigned.
func (s *scan) inStringLiteral(n name) bool {
	const reach = 2048
	if !n.quoted && n.lead.is(`"`) && n.lead.back().is("(") {
		return true
	}
	from := max(0, n.rest.at-reach)
	i := bytes.LastIndexByte(s.data[from:n.rest.at], '`')
	sign := cursor{s.data, from + i}
	return i >= 0 && (sign.back().is("(") && classes[sign.back().back().char()]&alphanumeric != 0 || sign.back().is(" ") && sign.before(" ").is("="))
}

// mayFollowName quickly rules out most names in prose and code.
func mayFollowName(rest []byte) bool {
	if len(rest) < minValue {
		return false
	}
	c := rest[0]
	if c == ' ' {
		c = rest[1]
	}
	switch c {
	case ',':
		return rest[1] != ' '
	case ':':
		return rest[1] != '=' && (rest[0] == ':' || rest[2] != '=')
	case '=', '>', '|', ';', '"', '\'', '\\', ' ', '\t', '\r', '\n', "│"[0]:
		return true
	}
	return false
}

// endsInFlag reports whether text's last word starts with two dashes.
func endsInFlag(text []byte) bool {
	start := len(text)
	for start > max(0, len(text)-maxName) && classes[text[start-1]]&base64URL != 0 {
		start--
	}
	return bytes.HasPrefix(text[start:], []byte("--"))
}

func (s *scan) nameAt(at, end int) name {
	start := cursor{s.data, at}
	for start.at > max(at-maxName, 0) && classes[s.data[start.at-1]]&dotted != 0 && start.back().at == start.at-1 && !endsInLineNumber(s.data[:start.at]) {
		start.at--
	}
	n := name{text: s.data[start.at:end], lead: start.back(), rest: cursor{s.data, end}}
	if n.quoted = n.rest.is(quotes) && n.lead.char() == n.rest.char(); n.quoted {
		n.lead, n.rest = n.lead.back(), n.rest.next()
	}
	return n
}

// endsInLineNumber finds the "-12-" with which grep starts a line of context.
func endsInLineNumber(text []byte) bool {
	rest, ok := bytes.CutSuffix(text, []byte("-"))
	return ok && len(rest) > 0 && classes[rest[len(rest)-1]] == digit
}

// leader returns the last character before the name that is no blank.
func (n name) leader() cursor {
	if n.lead.is(blanks) {
		return n.lead.before(blanks)
	}
	return n.lead
}

// startsLine reports whether only a file name, a line number, a diff's sign,
// a list's dash, a comment's mark or "export" stands before the name.
func (n name) startsLine() bool {
	lead := n.leader()
	if c := lead.char(); lead.is(lineEnds+`":-+#|<>`) || classes[c] == digit || c >= 0x80 {
		return true
	}
	word := lead.word()
	return string(word) == "export" || string(word) == "set" || string(word) == "ENV" || string(word) == "x" // declare -x
}

// isVariable reports whether the name is in capitals.
func (n name) isVariable() bool { return classesIn(n.text)&lower == 0 }

// valueOf returns the generated value that stands under the name, if one does.
func (s *scan) valueOf(n name) span {
	sign := n.rest.skip(" ")
	after := sign.next()
	switch c := sign.char(); {
	case c == '>' && sign.at == n.rest.at && n.lead.is("<:"):
		return s.bareValue(after, "<")
	case c == ':' && n.quoted && after.skip(blanks).is("{"):
		return s.valueField(n)
	case c == ':' && after.skip(blanks).is("|>") && after.skip(blanks+"|>-").is(lineEnds): // a YAML block
		return s.bareValue(after.skip(blanks+"|>-").skip(lineEnds+blanks), lineEnds+`"`)
	case c == ':' && n.quoted:
		return s.member(after)
	case (c == ':' || c == '=') && !after.is(":=>"):
		return s.setting(n, sign)
	}
	if n.leader().is(":=>") {
		if value := s.valueField(n); value.end > 0 {
			return value
		}
	}
	switch c := sign.char(); {
	case sign.at > n.rest.at && bytes.HasPrefix(n.text, []byte("--")):
		start := sign.skip(quotes)
		return generated(start, start.until(blanks+lineEnds+quotes), true)
	case c == '|', c == '\t', c == ',' && !n.quoted && !after.is(blanks) && n.lead.is(`,:"`+lineEnds):
		return s.bareValue(after.skip(blanks), string(c)+lineEnds+`"`)
	case c == ',' && n.quoted && isRowStart(n.leader()):
		return s.member(after.skip(lineEnds))
	}
	return span{}
}

// isRowStart tells a row of data from the arguments of a call.
func isRowStart(lead cursor) bool {
	return lead.is("[,"+lineEnds) || lead.is("(") && lead.back().is("[ "+lineEnds+`"`)
}

// valueField reads the second half of a pair such as name: TOKEN, value: 1234.
func (s *scan) valueField(n name) span {
	field := n.rest
	for field.at < min(len(s.data), n.rest.at+maxName) && classes[field.char()]&(lower|upper) == 0 {
		field = field.next()
	}
	if !field.hasPrefixFold("value") {
		return span{}
	}
	sign := cursor{s.data, field.at + len("value")}.skip(quotes).skip(blanks)
	if !sign.is(":=") {
		return span{}
	}
	if start := sign.next().skip(blanks); !start.is(quotes) {
		return s.bareValue(start, lineEnds+`"`)
	} else if value, _ := quotedValue(start); field.back().is(quotes) || !(cursor{s.data, value.end}).next().is(",") {
		return value
	}
	return span{}
}

// member reads a quoted value in JSON or the like.
func (s *scan) member(at cursor) span {
	if value, rest := quotedValue(at.skip(blanks)); rest.skip(blanks).is(",}])" + lineEnds + `"`) {
		return value
	}
	return span{}
}

// bareValue reads a bare value that one of ends must follow.
func (s *scan) bareValue(at cursor, ends string) span {
	if at = afterScheme(at); at.at < s.wordEnd {
		return span{}
	}
	end := at.until(ends[:1] + blanks + lineEnds + `"`)
	if !end.skip(" ").is(ends) {
		s.wordEnd = end.at
		return span{}
	}
	return generated(at, end, true)
}

// setting reads what follows the = or : of a bare name.
func (s *scan) setting(n name, sign cursor) span {
	start := sign.next().skip(blanks)
	tight := sign.is("=") && sign.at == n.rest.at && start.at == sign.next().at
	variable, ownLine := tight && n.isVariable(), n.startsLine()
	if start.is(quotes) {
		value, rest := quotedValue(start)
		switch next := rest.skip(blanks); {
		case variable && !rest.is(",)"), tight && (!ownLine || !next.is(lineEnds)) && rest.is(blanks+"/>") && !isField(n.text):
			return value
		case ownLine && next.is(lineEnds+`#"`) && !isStatement(n, sign, next):
			return value
		}
		return span{}
	}
	if start = afterScheme(start); start.at < s.wordEnd || n.lead.is("?&") && isSignature(n.text) {
		return span{}
	}
	if ownLine && !n.lead.is(`"`) || variable && n.lead.is(blanks+quotes) {
		end := start.until(blanks + lineEnds + `"`)
		if n.lead.is("'") {
			end = start.until(blanks + lineEnds + quotes)
		}
		if variable || end.skip(blanks).is(lineEnds+`#"`) {
			s.wordEnd = end.at
			return generated(start, end, !variable)
		}
	}
	if !ownLine && (isField(n.text) || sign.is("=") && !tight) {
		return span{}
	}
	end := start.until(blanks + lineEnds + quotes + ";&,<>()[]{}|`")
	if s.wordEnd = end.at; end.is("([{|`") || !tight && end.is(";") {
		return span{}
	}
	return generated(start, end, true)
}

// isField tells object.token from a Java property such as -Ddb.password.
func isField(name []byte) bool { return name[0] != '-' && bytes.IndexByte(name, '.') >= 0 }

// isSignature finds the parameters that make a link work, and that whoever is given it may use.
func isSignature(name []byte) bool {
	word := cursor{name, len(name) - 1}.word()
	return len(word) >= 5 && bytes.EqualFold(word[len(word)-5:], []byte("token")) || secrets.OfName(name) < secrets.Sure
}

// isStatement tells an assignment or an object's last property from a line of
// TOML or YAML. The line ends at end.
func isStatement(n name, sign, end cursor) bool {
	if sign.is(":") {
		return end.skip(lineEnds + blanks).is("}")
	}
	return isField(n.text) && n.lead.is(blanks) || n.lead.is("\t") && classes[n.lead.back().char()] != digit
}

// quotedValue returns the generated value in the quotes at open, if there is
// one, and what follows them.
func quotedValue(open cursor) (span, cursor) {
	quote, size := open.peek()
	if !open.is(quotes) {
		return span{}, open
	}
	start := afterScheme(open.next())
	for end := start; ; end = end.next() {
		end = end.until(blanks + lineEnds + quotes)
		switch c, n := end.peek(); {
		case c == quote && (n <= size || n == len(`\u0022`)):
			return generated(start, end, false), end.next()
		case !end.is(quotes), end.at-start.at > judgedPrefix:
			return span{}, end
		}
	}
}

// afterScheme moves over a "Bearer " or the like.
func afterScheme(at cursor) cursor {
	rest := at.data[at.at:]
	if i := bytes.IndexByte(rest[:min(len(rest), 8)], ' '); i > 0 && secrets.IsAuthScheme(rest[:i]) {
		at.at += i + 1
	}
	return at
}

// generated returns the span from start to end if it looks generated, and, where
// it is bare, not like an expression.
func generated(start, end cursor, bare bool) span {
	var buffer [judgedPrefix]byte
	value := start.decode(end, buffer[:])
	if !secrets.Generated(value) || bare && isExpression(value) {
		return span{}
	}
	return span{start.at, end.at}
}

func isExpression(value []byte) bool {
	if bytes.ContainsAny(value, "@#^%") {
		return false
	}
	last := value[len(value)-1]
	if bytes.IndexByte([]byte(";,({["), last) >= 0 {
		return true
	}
	for _, code := range [...]string{").", ")(", "){", "})"} {
		if bytes.Contains(value, []byte(code)) {
			return true
		}
	}
	// It starts with a name and goes on to call it, index it or take a field of it.
	i := bytes.IndexAny(value, "([.;,")
	if i <= 0 || classesIn(value[:i])&base64Sign != 0 {
		return bytes.HasPrefix(value, []byte("[]"))
	}
	return value[i] == '(' && last == ')' || value[i] == '[' && last == ']' || value[i] == '.' && i < 4 && len(value) < 24 || i > 3 && secrets.Prose(value[:i])
}
