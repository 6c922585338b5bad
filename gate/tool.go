package gate

import (
	"cmp"
	"fmt"
	"slices"
	"sync"
	"sync/atomic"

	"github.com/mcpgate/mcpgate/annotations"
	"github.com/mcpgate/mcpgate/gate/internal/argument"
	"github.com/mcpgate/mcpgate/gate/internal/inspect"
	"github.com/mcpgate/mcpgate/internal/schema"
)

// Tool is a policy bound to one tool of one server.
type Tool struct {
	gate     *Gate
	listed   string
	def      annotations.Tool
	server   Server
	override Override
	claimed  annotations.Assessment

	// own is the tool's risk before its arguments are read.
	own inspect.Risk
	// floor, if set, has every part of a call decided again as a classless
	// tool at this level, so that what the server claims can only raise.
	floor inspect.Risk

	once      sync.Once
	prepared  atomic.Bool
	schema    *schema.Schema
	schemaErr error
	rulesOnce sync.Once
	rules     []*rule
	inspector inspect.Tool
}

// Bind ties the policy to a tool, which clients know as listedName.
// It is cheap: the schema is compiled on first use.
//
// The listed name may be shortened, sanitised or an alias. So budgets and rules
// also match the tool's full name, though a rule then only tightens.
func (g *Gate) Bind(listedName string, def annotations.Tool, s Server, o Override) *Tool {
	s.RiskDefault = cmp.Or(s.RiskDefault, annotations.High)
	t := &Tool{gate: g, listed: listedName, def: def, server: s, override: o, claimed: annotations.Assess(def)}
	t.own = inspect.ClassRisk(t.claimed.Class, t.claimed.Reason)
	switch {
	case o.Class != "":
		t.own = inspect.ClassRisk(o.Class, "The config sets this tool's class.")
	case o.Level != 0:
		set := inspect.Risk{Level: o.Level, Why: "The config sets this tool's level."}
		switch {
		case t.own.Level == annotations.Critical && o.Level != annotations.Critical:
			t.own.Why += " Only a class in the config, not a level, can lower that."
		case t.own.Class == "" || t.own.Level > o.Level:
			t.own = set
		case t.own.Level < o.Level || !s.Trusted:
			t.floor = set
		}
	default:
		if t.own.Class == "" {
			t.own.Level = s.RiskDefault
		}
		if !s.Trusted {
			t.floor = inspect.Risk{Level: s.RiskDefault, Why: "The server is not trusted, so it may do more than that."}
		}
	}
	return t
}

// overridden reports whether the operator has set the tool's risk.
func (t *Tool) overridden() bool { return t.override.Class != "" || t.override.Level != 0 }

// Level returns the tool's level before its arguments are read. It reports
// false if that is High only for want of evidence.
func (t *Tool) Level() (annotations.Level, bool) {
	level := max(t.own.Level, t.floor.Level)
	return level, t.own.Class != "" || t.overridden() || level != annotations.High
}

// SchemaError says why the tool's input schema cannot be used, or returns nil.
// Calls to such a tool are not validated, and not approved automatically.
func (t *Tool) SchemaError() error {
	t.once.Do(t.prepare)
	return t.schemaErr
}

// Budgets returns the policy's budgets that cover the tool, each once.
func (t *Tool) Budgets() []Budget {
	var covering []Budget
	seen := map[Budget]bool{}
	for _, b := range t.gate.budgets {
		if !seen[b] && (b.matches(t.listed) || b.matches(t.fullName())) {
			covering, seen[b] = append(covering, b), true
		}
	}
	return covering
}

func (t *Tool) fullName() string {
	if t.server.Prefix == "" {
		return t.def.Name
	}
	return t.server.Prefix + "__" + t.def.Name
}

// ready prepares the tool at its first call. Calls that come meanwhile wait too.
func (t *Tool) ready(slow func()) {
	if slow != nil && len(t.def.InputSchema) > schema.QuickSize && !t.prepared.Load() {
		slow()
	}
	t.once.Do(t.prepare)
}

func (t *Tool) prepare() {
	defer t.prepared.Store(true)
	var err error
	if t.schema, err = schema.Compile(t.def.InputSchema); err != nil {
		t.schemaErr = fmt.Errorf("input schema of %s: %w", t.listed, err)
	}
	t.rulesOnce.Do(t.pickRules)
	t.describe(argument.Describe(t.def, t.claimed.Class))
}

var kindsInConfig = map[ArgumentKind]argument.Kind{
	ArgumentSQL: argument.SQL, ArgumentShell: argument.Shell, ArgumentPath: argument.Path, ArgumentURL: argument.URL,
	ArgumentMethod: argument.Method, ArgumentAction: argument.Action, ArgumentText: argument.Text,
}

// describe tells inspection about the tool.
func (t *Tool) describe(traits *argument.Tool) {
	dirs := t.server.Dirs
	if t.server.Loopback {
		dirs = append(slices.Clip(dirs), ".") // the real one, which is in no scope
	}
	t.inspector = inspect.Tool{
		Own: t.own, Claimed: t.claimed.Class, Trusted: t.server.Trusted, Overridden: t.overridden(), OpenWorld: t.claimed.OpenWorld,
		Traits: traits, Git: inspect.GitCommand(t.def), Kinds: map[string]argument.Kind{}, Dirs: dirs, Guard: t.gate.guard,
	}
	for key, kind := range t.override.Arguments {
		t.inspector.Kinds[key] = kindsInConfig[kind]
	}
}

func (t *Tool) pickRules() {
	for _, r := range t.gate.rules {
		if r.MatchesTool(t.listed) {
			t.rules = append(t.rules, r)
		} else if r.MatchesTool(t.fullName()) {
			renamed := *r
			renamed.onlyTightens = true
			t.rules = append(t.rules, &renamed)
		}
	}
}
