package policytest

import (
	"cmp"
	"slices"

	"github.com/mcpgate/mcpgate/annotations"
	"github.com/mcpgate/mcpgate/gate"
	"github.com/mcpgate/mcpgate/internal/approval"
	"github.com/mcpgate/mcpgate/internal/document"
	"github.com/mcpgate/mcpgate/internal/spelling"
	"github.com/mcpgate/mcpgate/internal/wire"
)

// Test is a call and what is expected of it.
type Test struct {
	File string
	Line int
	Name string
	Call
	// Earlier holds the calls that the session has made before.
	Earlier   []Call
	Principal gate.Principal
	Want      Outcome
}

// Call is a tool's listed name with its arguments.
type Call struct {
	Tool      string
	Arguments wire.JSON
}

// Outcome is what a test can expect of a verdict. An empty field expects nothing.
type Outcome struct {
	Decision string `json:"decision,omitempty"`
	Class    string `json:"class,omitempty"`
	Level    string `json:"level,omitempty"`
	Rule     string `json:"rule,omitempty"`
	Status   string `json:"status,omitempty"`
}

func (f *File) readTest(v *document.Node) error {
	t := Test{File: f.path, Line: v.Line}
	groups := field{"groups group", listOf(t.readGroup)}
	err := readMap(v, slices.Concat(t.fields(), t.Want.fields(), []field{
		{"expect expected want", textOrMap(t.Want.fields())},
		{"call", textOrMap(t.fields())},
		{"name", text(&t.Name)},
		{"description note", ignore},
		{"principal as", textOrMap([]field{{"name", text(&t.Principal.Name)}, groups})},
		groups,
		{"after history earlier before given", listOf(t.readEarlier)},
	}))
	switch {
	case err != nil:
		return err
	case t.Tool == "":
		return v.Errorf("this test names no tool; add one, such as tool: files__read_file")
	case t.Want == Outcome{}:
		return v.Errorf("this test expects nothing; add a decision, such as expect: allow")
	}
	t.Principal.Name = cmp.Or(t.Principal.Name, approval.LocalPrincipal)
	f.Tests = append(f.Tests, t)
	return nil
}

func (t *Test) readGroup(v *document.Node) error {
	var group string
	err := text(&group)(v)
	t.Principal.Groups = append(t.Principal.Groups, group)
	return err
}

func (t *Test) readEarlier(v *document.Node) error {
	var c Call
	if err := textOrMap(c.fields())(v); err != nil {
		return err
	}
	if c.Tool == "" {
		return v.Errorf("this call names no tool; add one, such as tool: files__read_file")
	}
	t.Earlier = append(t.Earlier, c)
	return nil
}

func (c *Call) fields() []field {
	return []field{{"tool", text(&c.Tool)}, {"arguments args input", c.readArguments}}
}

func (c *Call) readArguments(v *document.Node) (err error) {
	switch {
	case c.Arguments != nil:
		return v.Errorf("the arguments are given twice; remove one")
	case v.Kind == document.Map:
		c.Arguments, err = v.JSON()
	case v.Kind != document.Null:
		return v.Errorf("the arguments must be a map, such as {path: notes.txt}")
	}
	return err
}

func (o *Outcome) fields() []field {
	return []field{
		// A verdict never says run_in_sandbox: the server's sandbox settles it.
		{"decision", word(&o.Decision, gate.Allow, gate.AskUser, gate.ApprovalRequired, gate.RunAsDraftOnly, gate.RequireStrongerAuth, gate.Deny)},
		{"class", word(&o.Class, append([]annotations.Class{none}, annotations.Classes()...)...)},
		{"level", word(&o.Level, "low", "medium", "high", "critical")},
		{"rule", text(&o.Rule)},
		{"status", word(&o.Status, gate.Denied, gate.Invalid, gate.OverBudget, gate.Drafted)},
	}
}

// textOrMap reads a map of fields, or the first field's value alone.
func textOrMap(fields []field) reader {
	return func(v *document.Node) error {
		if v.Kind == document.Map {
			return readMap(v, fields)
		}
		return fields[0].read(v)
	}
}

// text refuses a second value, as some fields can be given in two places.
func text(into *string) reader {
	return func(v *document.Node) error {
		switch {
		case *into != "":
			return v.Errorf("this test has already given %q for the same thing; remove one", *into)
		case v.Text == "" || v.Kind == document.Null:
			return v.Errorf("expected a word or some text here; fill it in, or remove the key")
		}
		*into = v.Text
		return nil
	}
}

// word is [text] for one of a few choices.
func word[S ~string](into *string, choices ...S) reader {
	return func(v *document.Node) error {
		if *into == "" && !slices.Contains(choices, S(v.Text)) {
			given, err := v.JSON()
			return cmp.Or(err, v.Errorf("cannot expect %.60s; %s", given, spelling.OneOf(S(v.Text), choices)))
		}
		return text(into)(v)
	}
}
