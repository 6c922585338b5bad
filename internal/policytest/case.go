package policytest

import (
	"cmp"

	"github.com/mcpgate/mcpgate/annotations"
	"github.com/mcpgate/mcpgate/gate"
	"github.com/mcpgate/mcpgate/internal/approval"
	"github.com/mcpgate/mcpgate/internal/document"
	"github.com/mcpgate/mcpgate/internal/document/shape"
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

func (f *File) readTest(r *shape.Reader, v *document.Node, t *Test) error {
	t.File, t.Line = f.path, v.Line
	groups := spelled(addTo("groups", &t.Principal.Groups, shape.Word), "group")
	err := readMap(r, v, t.keys(), t.Want.keys(), groups, shape.Ignored("description", "note"),
		spelled(textOrMap("expect", t.Want.keys()), "expected", "want"),
		spelled(textOrMap("principal", append([]shape.Key{once("name", &t.Principal.Name, shape.Word)}, groups...)), "as"),
		spelled(addTo("after", &t.Earlier, readEarlier), "history", "earlier", "before", "given"),
		[]shape.Key{textOrMap("call", t.keys()), once("name", &t.Name, shape.Word)})
	switch {
	case err != nil:
		return err
	case t.Tool == "":
		return v.Errorf("this test names no tool; add one, such as tool: files__read_file")
	case t.Want == Outcome{}:
		return v.Errorf("this test expects nothing; add a decision, such as expect: allow")
	}
	t.Principal.Name = cmp.Or(t.Principal.Name, approval.LocalPrincipal)
	return nil
}

func readEarlier(r *shape.Reader, v *document.Node, c *Call) error {
	if err := textOrMap("", c.keys()).Read(r, v); err != nil || c.Tool != "" {
		return err
	}
	return v.Errorf("this call names no tool; add one, such as tool: files__read_file")
}

func (c *Call) keys() []shape.Key {
	return append([]shape.Key{once("tool", &c.Tool, shape.Word)}, spelled(shape.Field("arguments", &c.Arguments, readArguments), "args", "input")...)
}

func readArguments(_ *shape.Reader, v *document.Node, arguments *wire.JSON) (err error) {
	switch {
	case *arguments != nil:
		return v.Errorf("the arguments are given twice; remove one")
	case v.Kind != document.Map:
		return v.Errorf("the arguments must be a map, such as {path: notes.txt}")
	}
	*arguments, err = v.JSON()
	return err
}

func (o *Outcome) keys() []shape.Key {
	return []shape.Key{
		// A verdict never says run_in_sandbox: the server's sandbox settles it.
		once("decision", &o.Decision, shape.Enum(gate.Allow, gate.AskUser, gate.ApprovalRequired, gate.RunAsDraftOnly, gate.RequireStrongerAuth, gate.Deny)),
		once("class", &o.Class, shape.Enum(append([]annotations.Class{none}, annotations.Classes()...)...)),
		once("level", &o.Level, shape.Enum("low", "medium", "high", "critical")),
		once("rule", &o.Rule, shape.Word),
		once("status", &o.Status, shape.Enum(gate.Denied, gate.Invalid, gate.OverBudget, gate.Drafted)),
	}
}

// spelled returns a key with its other spellings.
func spelled(key shape.Key, others ...string) []shape.Key {
	keys := []shape.Key{key}
	for _, key.Name = range others {
		keys = append(keys, shape.Hidden(key)...)
	}
	return keys
}

// textOrMap is a key that holds a map of keys, or the first one's value alone.
func textOrMap(name string, keys []shape.Key) shape.Key {
	return shape.NotNull(shape.Key{Name: name, Read: func(r *shape.Reader, v *document.Node) error {
		if v.Kind == document.Map {
			return readMap(r, v, keys)
		}
		return keys[0].Read(r, v)
	}})[0]
}

// once is a key that needs a value and refuses a second, as some things can be given in two places.
func once[T ~string](name string, into *string, read shape.Type[T]) shape.Key {
	first := shape.Check(read, func(T) bool { return *into == "" }, "this test gives that already; remove one")
	return shape.NotNull(shape.Func(name, first, func(value T) { *into = string(value) }))[0]
}
