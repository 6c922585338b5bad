package mongo

import (
	"encoding/json"
	"strings"

	"github.com/mcpgate/mcpgate/gate/internal/query"
	"github.com/mcpgate/mcpgate/internal/wire"
)

// Parse returns the object or list in text as JSON, or nil. It takes the shell's
// literals too: bare keys, single quotes, regular expressions and ObjectId("…").
func Parse(text string) wire.JSON {
	p := parser{rest: text, failed: len(text) > query.MaxInput}
	value := p.literal()
	if kind := value.Kind(); p.failed || !p.atEnd() || kind != '{' && kind != '[' {
		return nil
	}
	return value
}

// parser turns JavaScript's literals into JSON. Once it has failed, what it returns means nothing.
type parser struct {
	rest   string
	out    wire.JSON
	failed bool
}

type arguments []wire.JSON

func (a arguments) at(i int) wire.JSON {
	if i < len(a) {
		return a[i]
	}
	return nil
}

func (p *parser) atEnd() bool {
	p.rest = strings.TrimLeft(p.rest, " \t\r\n")
	return p.rest == ""
}

func (p *parser) take(token string) (found bool) {
	if !p.atEnd() {
		p.rest, found = strings.CutPrefix(p.rest, token)
	}
	return found
}

// run takes letters, digits and the given marks, of which there must be one.
func (p *parser) run(marks string) (word string) {
	p.atEnd()
	end := strings.IndexFunc(p.rest, func(c rune) bool {
		return (c|0x20 < 'a' || c|0x20 > 'z') && (c < '0' || c > '9') && !strings.ContainsRune(marks, c)
	})
	if end < 0 {
		end = len(p.rest)
	}
	word, p.rest, p.failed = p.rest[:end], p.rest[end:], p.failed || end == 0
	return word
}

func (p *parser) name() string { return p.run("_$") }

// list reads items up to a closing bracket, with a comma between them and maybe one after.
func (p *parser) list(closing string, item func(first bool)) {
	for first := true; !p.failed && !p.take(closing); first = false {
		if item(first); !p.take(",") {
			p.failed = p.failed || !p.take(closing)
			return
		}
	}
}

func (p *parser) arguments() (args arguments) {
	p.list(")", func(bool) { args = append(args, p.literal()) })
	return args
}

func (p *parser) literal() wire.JSON {
	p.out = nil
	p.value(0)
	// Of a key that is given twice, JavaScript keeps the last.
	p.failed = p.failed || !p.out.Unambiguous()
	return p.out
}

func (p *parser) value(depth int) {
	switch {
	case p.failed || p.atEnd() || depth > maxDepth:
		p.failed = true
	case p.take("{"):
		p.container("{}", "}", func() {
			p.key()
			p.value(depth + 1)
		})
	case p.take("["):
		p.container("[]", "]", func() { p.value(depth + 1) })
	case p.rest[0] == '"' || p.rest[0] == '\'':
		p.text()
	case p.rest[0] == '/':
		p.pattern()
	default:
		p.word(depth)
	}
}

// container reads items up to closing, and writes them between a pair of brackets.
func (p *parser) container(brackets, closing string, item func()) {
	p.out = append(p.out, brackets[0])
	p.list(closing, func(first bool) {
		if !first {
			p.out = append(p.out, ',')
		}
		item()
	})
	p.out = append(p.out, brackets[1])
}

func (p *parser) key() {
	if strings.HasPrefix(p.rest, `"`) || strings.HasPrefix(p.rest, "'") {
		p.text()
	} else {
		p.out = append(p.out, wire.Quote(p.name())...)
	}
	p.out, p.failed = append(p.out, ':'), p.failed || !p.take(":")
}

// text copies a string. An escape that JSON lacks, such as \x24, fails the check of the whole literal.
func (p *parser) text() {
	p.out = append(p.out, '"')
	for i := 1; i < len(p.rest); i++ {
		switch c := p.rest[i]; {
		case c == p.rest[0]:
			p.out, p.rest = append(p.out, '"'), p.rest[i+1:]
			return
		case strings.HasPrefix(p.rest[i:], `\'`):
			p.out, i = append(p.out, '\''), i+1
		case c == '\\' && i+1 < len(p.rest):
			p.out, i = append(p.out, c, p.rest[i+1]), i+1
		case c == '"':
			p.out = append(p.out, '\\', c)
		default:
			p.out = append(p.out, c)
		}
	}
	p.failed = true
}

// pattern reads a regular expression, but not a comment, which also starts with a slash.
func (p *parser) pattern() {
	inClass := false
	for i := 1; i < len(p.rest) && p.rest[i] != '\n' && p.rest[1] != '*' && p.rest[1] != '/'; i++ {
		switch c := p.rest[i]; {
		case c == '\\':
			i++
		case c == '[' || c == ']':
			inClass = c == '['
		case c == '/' && !inClass:
			p.out = append(p.out, wire.Object("$regex", wire.Quote(p.rest[1:i]))...)
			p.rest = strings.TrimLeft(p.rest[i+1:], "gimsux")
			return
		}
	}
	p.failed = true
}

// word reads a number, true, false, null or a BSON type's constructor, for which its arguments stand.
func (p *parser) word(depth int) {
	word := p.run("+-.")
	if word == "new" {
		word = p.name()
	}
	if constructors.Has(word) && p.take("(") {
		p.container("[]", ")", func() { p.value(depth + 1) })
		return
	}
	p.out, p.failed = append(p.out, word...), p.failed || !json.Valid([]byte(word))
}
