package clients

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"slices"
	"strings"

	"github.com/tailscale/hujson"

	"github.com/mcpgate/mcpgate/internal/wire"
)

type jsonSyntax struct{}

// jsonTable returns the object at t, which is nil if absent, and its members.
func jsonTable(text string, t table) (*hujson.Value, []hujson.ObjectMember) {
	root, _ := hujson.Parse([]byte(text + "\n")) // which ends a comment on the last line
	for value := &root; ; t = t[1:] {
		object, ok := value.Value.(*hujson.Object)
		if !ok {
			return nil, nil
		}
		if len(t) == 0 {
			return value, object.Members
		}
		i := memberIndex(object.Members, t[0])
		if i < 0 {
			return nil, nil
		}
		value = &object.Members[i].Value
	}
}

func memberIndex(members []hujson.ObjectMember, name string) int {
	return slices.IndexFunc(members, func(m hujson.ObjectMember) bool {
		literal, _ := m.Name.Value.(hujson.Literal)
		return literal.String() == name
	})
}

func (jsonSyntax) source(text string, t table, name string) string {
	_, members := jsonTable(text, t)
	i := memberIndex(members, name)
	if i < 0 {
		return ""
	}
	return text[members[i].Name.StartOffset:members[i].Value.EndOffset]
}

func (jsonSyntax) insert(text string, t table, before string, m member) (string, error) {
	object, members := jsonTable(text, t)
	if object == nil {
		return text, errors.New("no such object")
	}
	outer := indentAt(text, object.StartOffset)
	indent := outer + "  "
	if len(members) > 0 {
		indent = indentAt(text, members[0].Name.StartOffset)
	}
	if m.source == "" {
		var pretty bytes.Buffer
		if err := json.Indent(&pretty, m.value, indent, cmp.Or(strings.TrimPrefix(indent, outer), "  ")); err != nil {
			return text, err
		}
		m.source = string(wire.Quote(m.name)) + ": " + pretty.String()
	}
	at, addition := object.StartOffset+1, "\n"+indent+m.source
	if i := memberIndex(members, before); before != "" && i >= 0 {
		at, addition = members[i].Name.StartOffset, m.source+",\n"+indent
	} else if len(members) > 0 {
		at, addition = members[len(members)-1].Value.EndOffset, ","+addition
	} else if text[at] == '}' {
		addition += "\n" + outer
	}
	return text[:at] + withNewlines(addition, text) + text[at:], nil
}

func indentAt(text string, at int) string {
	line := text[lineStart(text, at):]
	return line[:len(line)-len(strings.TrimLeft(line, " \t"))]
}

// remove takes out a member and one comma, and leaves the comments around it.
func (jsonSyntax) remove(text string, t table, name string) string {
	_, members := jsonTable(text, t)
	i := memberIndex(members, name)
	if i < 0 {
		return text
	}
	commaAfter := func(i int) int { return members[i].Value.EndOffset + len(members[i].Value.AfterExtra) }
	start, end := members[i].Name.StartOffset, members[i].Value.EndOffset
	if comma := commaAfter(i); i < len(members)-1 || members[i].Value.AfterExtra != nil {
		text = text[:comma] + text[comma+1:]
	} else if i > 0 {
		comma = commaAfter(i - 1)
		text, start, end = text[:comma]+text[comma+1:], start-1, end-1
	}
	rest, _, endsLine := strings.Cut(text[end:], "\n")
	if line := lineStart(text, start); endsLine && strings.TrimSpace(text[line:start]+rest) == "" {
		start, end = line, end+len(rest)+1
	}
	return text[:start] + text[end:]
}
