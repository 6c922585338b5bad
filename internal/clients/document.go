package clients

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"path/filepath"
	"reflect"
	"strings"

	"github.com/mcpgate/mcpgate/internal/wire"
)

const byteOrderMark = "\ufeff"

// A document is a config file's text, which is edited and never re-encoded.
type document struct{ path, text string }

// A table is the path of keys to the object that holds servers.
type table []string

func (t table) in(content wire.JSON) wire.JSON {
	for _, key := range t {
		content = content.Get(key)
	}
	return content
}

// A member is a server's entry. Its source, if set, is how to spell it.
type member struct {
	name   string
	value  wire.JSON
	source string
}

// A syntax edits JSON with comments, or TOML. Only decode gets unchecked text.
type syntax interface {
	decode(text string) (wire.JSON, error)
	// source returns a member as it is written, or "" if that cannot be moved.
	source(text string, t table, name string) string
	// insert puts m before the named member, or without one at the end.
	insert(text string, t table, before string, m member) (string, error)
	remove(text string, t table, name string) string
}

func (d document) syntax() syntax {
	if strings.EqualFold(filepath.Ext(d.path), ".toml") {
		return tomlSyntax{}
	}
	return jsonSyntax{}
}

func (d document) body() string { return strings.TrimPrefix(d.text, byteOrderMark) }

// decode returns the document's content as standard JSON.
func (d document) decode() (wire.JSON, error) {
	if strings.TrimSpace(d.body()) == "" {
		return wire.JSON("{}"), nil
	}
	content, err := d.syntax().decode(d.body())
	if err == nil && (content.Kind() != '{' || !content.Unambiguous()) {
		err = errors.New("it must be an object, in UTF-8, with no key twice")
	}
	if err != nil {
		return nil, &ParseError{d.path, err}
	}
	return content, nil
}

// A ParseError is a file that is left as it is because it cannot be understood.
type ParseError struct {
	Path  string
	Cause error
}

func (e *ParseError) Error() string {
	return fmt.Sprintf("%s: %v; nothing was changed, so fix the file and try again", e.Path, e.Cause)
}

// member returns the named member of a document that decodes.
func (d document) member(t table, name string) member {
	content, _ := d.decode()
	m := member{name: name, value: t.in(content).Get(name)}
	if m.value != nil {
		m.source = d.syntax().source(d.body(), t, name)
	}
	return m
}

// replace puts added where the first of removed stands, or else at the end of
// the table. It fails unless the result says exactly what was meant.
func (d document) replace(t table, removed []string, added ...member) (document, error) {
	before, err := d.decode()
	if err != nil {
		return d, err
	}
	// New members may reuse the removed ones' names, so a marker holds the place.
	const marker = "mcpgate-marker"
	anchor, text, s := "", d.body(), d.syntax()
	if len(removed) > 0 {
		anchor = marker
		text, err = s.insert(text, t, removed[0], member{name: marker, value: wire.JSON("{}")})
	}
	want := t.in(before).Without(removed...)
	for _, name := range removed {
		text = s.remove(text, t, name)
	}
	for _, m := range added {
		if err == nil {
			text, err = s.insert(text, t, anchor, m)
			want = want.With(m.name, m.value)
		}
	}
	edited := document{d.path, strings.TrimSuffix(d.text, d.body()) + s.remove(text, t, marker)}
	after, decodeErr := edited.decode()
	if err != nil || decodeErr != nil || !equal(before.Without(t[0]), after.Without(t[0])) || !equal(want, t.in(after)) {
		return d, &ParseError{d.path, fmt.Errorf("the way %q is written cannot be edited safely; give each server a section of its own", t[0])}
	}
	return edited, nil
}

// equal reports whether two objects say the same. An absent one is empty.
func equal(a, b wire.JSON) bool {
	x, y := map[string]any{}, map[string]any{}
	return (a == nil || json.Unmarshal(a, &x) == nil) && (b == nil || json.Unmarshal(b, &y) == nil) && reflect.DeepEqual(x, y)
}

func encode(value any) (wire.JSON, error) {
	var out bytes.Buffer
	encoder := json.NewEncoder(&out)
	encoder.SetEscapeHTML(false)
	err := encoder.Encode(value)
	return bytes.TrimSpace(out.Bytes()), err
}

func newline(text string) string {
	if strings.Contains(text, "\r\n") {
		return "\r\n"
	}
	return "\n"
}

// withNewlines gives addition the line ends of text.
func withNewlines(addition, text string) string {
	return strings.ReplaceAll(strings.ReplaceAll(addition, "\r\n", "\n"), "\n", newline(text))
}

func lineStart(text string, at int) int {
	return strings.LastIndexByte(text[:at], '\n') + 1
}
