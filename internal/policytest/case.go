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

func readTest(file string, v *document.Node) (Test, error) {
	t := Test{File: file, Line: v.Line, Principal: gate.Principal{Name: approval.LocalPrincipal}}
	groups := field{"groups group", func(v *document.Node) error {
		for _, item := range listOf(v) {
			var group string
			if err := text(&group)(item); err != nil {
				return err
			}
			t.Principal.Groups = append(t.Principal.Groups, group)
		}
		return nil
	}}
	err := readMap(v, slices.Concat(t.fields(), t.Want.fields(), []field{
		{"expect expected want", textOrMap(t.Want.fields())},
		{"call", textOrMap(t.fields())},
		{"name", text(&t.Name)},
		{"description note", ignore},
		{"principal as", textOrMap([]field{{"name", text(&t.Principal.Name)}, groups})},
		groups,
		{"after history earlier before given", t.readEarlier},
	}))
	switch {
	case err != nil:
	case t.Tool == "":
		err = v.Errorf("this test names no tool; add one, such as tool: files__read_file")
	case t.Want == Outcome{}:
		err = v.Errorf("this test expects nothing; add a decision, such as expect: allow")
	}
	return t, err
}

func (t *Test) readEarlier(v *document.Node) error {
	for _, item := range listOf(v) {
		var c Call
		if err := textOrMap(c.fields())(item); err != nil {
			return err
		}
		if c.Tool == "" {
			return item.Errorf("this call names no tool; add one, such as tool: files__read_file")
		}
		t.Earlier = append(t.Earlier, c)
	}
	return nil
}

func (c *Call) fields() []field {
	return []field{{"tool", once(&c.Tool, text(&c.Tool))}, {"arguments args input", c.readArguments}}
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
	classes := []string{none}
	for _, class := range annotations.Classes() {
		classes = append(classes, string(class))
	}
	return []field{
		// A verdict never says run_in_sandbox: the server's sandbox settles it.
		{"decision", word(&o.Decision, gate.Allow, gate.AskUser, gate.ApprovalRequired, gate.RunAsDraftOnly, gate.RequireStrongerAuth, gate.Deny)},
		{"class", word(&o.Class, classes...)},
		{"level", word(&o.Level, "low", "medium", "high", "critical")},
		{"rule", once(&o.Rule, text(&o.Rule))},
		{"status", word(&o.Status, gate.Denied, gate.Invalid, gate.OverBudget, gate.Drafted)},
	}
}

// textOrMap reads a map of fields, or the first field's value alone.
func textOrMap(fields []field) func(*document.Node) error {
	return func(v *document.Node) error {
		if v.Kind == document.Map {
			return readMap(v, fields)
		}
		return fields[0].read(v)
	}
}

func text(into *string) func(*document.Node) error {
	return func(v *document.Node) error {
		if *into = v.Text; v.Text == "" || v.Kind == document.Null {
			return v.Errorf("expected a word or some text here; fill it in, or remove the key")
		}
		return nil
	}
}

// once refuses a second value, for a field that can be given in two places.
func once(into *string, read func(*document.Node) error) func(*document.Node) error {
	return func(v *document.Node) error {
		if *into != "" {
			return v.Errorf("this test has already given %q for the same thing; remove one", *into)
		}
		return read(v)
	}
}

func word[S ~string](into *string, choices ...S) func(*document.Node) error {
	words := make([]string, len(choices))
	for i, choice := range choices {
		words[i] = string(choice)
	}
	return once(into, func(v *document.Node) error {
		if *into = v.Text; !slices.Contains(words, v.Text) {
			given, err := v.JSON()
			return cmp.Or(err, v.Errorf("cannot expect %.60s; %s", given, spelling.OneOf(v.Text, words)))
		}
		return nil
	})
}
