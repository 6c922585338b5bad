package account

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/aymanbagabas/go-udiff"

	"github.com/mcpgate/mcpgate/internal/lexicon"
	"github.com/mcpgate/mcpgate/internal/wire"
)

const (
	// maxInline is the length up to which a list or an object stays in one piece, unless it holds an escape or objects.
	maxInline = 80
	// maxFields is the number of fields past which nothing more is taken apart.
	maxFields = 200
)

// A Field is an argument, or a part of one such as edits[0].oldText. Its text is raw, and may act on a terminal.
type Field struct {
	Name  string `json:"name"`
	Value string `json:"value"`
	// JSON is set unless the value is a string, so that 1 and "1" can look different.
	JSON bool `json:"json"`
}

// Fields takes the call's arguments apart for reading.
func (c Call) Fields() []Field {
	if len(c.Arguments) > 0 && wire.JSON(c.Arguments).Kind() != '{' {
		return []Field{{"arguments", string(c.Arguments), true}}
	}
	var fields []Field
	for name, value := range wire.JSON(c.Arguments).Members() {
		fields = appendFields(fields, name, value, 1)
	}
	return fields
}

// FieldsOf takes one argument apart for reading.
func FieldsOf(name string, value wire.JSON) []Field { return appendFields(nil, name, value, 1) }

func appendFields(fields []Field, name string, value wire.JSON, depth int) []Field {
	if value.Kind() == '"' {
		return append(fields, Field{name, value.Text(), false})
	}
	if depth == maxDepth || len(name) > maxName || !comesApart(value, maxFields-len(fields), depth) {
		return append(fields, Field{name, string(value), true})
	}
	for key, member := range value.Members() {
		fields = appendFields(fields, name+"."+key, member, depth+1)
	}
	i := 0
	for element := range value.Elements() {
		fields, i = appendFields(fields, fmt.Sprintf("%s[%d]", name, i), element, depth+1), i+1
	}
	return fields
}

// comesApart reports whether value is a list or an object that reads better in parts, and has at most limit of them.
func comesApart(value wire.JSON, limit, depth int) bool {
	parts, objects := 0, depth > 1 && value.Kind() == '{'
	for range value.Members() {
		parts++
	}
	for element := range value.Elements() {
		parts, objects = parts+1, objects || element.Kind() == '{'
	}
	return parts > 0 && parts <= limit && (objects || len(value) > maxInline || slices.Contains(value, '\\'))
}

// Diff is the unified diff that an edit's own arguments give, if any. Unless
// they hold one already, its lines are numbered from the start of each piece.
func (c Call) Diff() string {
	a := argumentsOf(c.Arguments)
	if patch := a.text(lexicon.PatchArgument); strings.Contains(patch, "*** Begin Patch") {
		return codexDiff(patch, c.Folder)
	} else if len(patchedFiles(patch)) > 0 {
		return patch
	}
	var diff strings.Builder
	var visit func(object wire.JSON, path string, depth int)
	visit = func(object wire.JSON, path string, depth int) {
		var old, now wire.JSON
		var lists []wire.JSON
		for name, member := range object.Members() {
			switch v := keyOf(name); {
			case v.in(lexicon.OldTextNames):
				old = member
			case v.in(lexicon.NewTextNames):
				now = member
			case v.in(lexicon.PathArgument):
				path = cmp.Or(member.Text(), path)
			case v.in(lexicon.EditListNames) && depth < maxDepth:
				lists = append(lists, member)
			}
		}
		if old.Kind() == '"' && now.Kind() == '"' && path != "" {
			name := wire.Visible(relative(path, c.Folder))
			diff.WriteString(udiff.Unified(name, name, endLine(old.Text()), endLine(now.Text())))
		}
		for _, list := range lists {
			for edit := range list.Elements() {
				visit(edit, path, depth+1)
			}
		}
	}
	visit(c.Arguments, "", 1)
	return diff.String()
}

// endLine spares a piece of a file the remark that it has no line break at its end.
func endLine(text string) string {
	if text == "" || strings.HasSuffix(text, "\n") {
		return text
	}
	return text + "\n"
}

// codexDiff rewrites Codex's patch, whose hunks have no numbers.
func codexDiff(patch, folder string) string {
	var diff, old, now strings.Builder
	var from, to string
	endHunk := func() {
		diff.WriteString(udiff.Unified(from, to, old.String(), now.String()))
		old.Reset()
		now.Reset()
	}
	for line := range strings.Lines(patch) {
		header, path, _ := strings.Cut(strings.TrimSpace(line), ": ")
		if strings.HasPrefix(line, "*** ") || strings.HasPrefix(line, "@@") {
			endHunk()
		}
		switch name := wire.Visible(relative(path, folder)); {
		case line[0] == '-':
			old.WriteString(line[1:])
		case line[0] == '+':
			now.WriteString(line[1:])
		case line[0] == ' ':
			old.WriteString(line[1:])
			now.WriteString(line[1:])
		case header == "*** Add File":
			from, to = "/dev/null", name
		case header == "*** Delete File":
			diff.WriteString("--- " + name + "\n+++ /dev/null\n")
		case header == "*** Update File":
			from, to = name, name
		case header == "*** Move to":
			to = name
		}
	}
	endHunk()
	return diff.String()
}
