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
	"github.com/mcpgate/mcpgate/internal/files"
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
	risk     toolRisk

	once      sync.Once
	prepared  atomic.Bool
	schema    *schema.Schema
	schemaErr error
	rulesOnce sync.Once
	rules     []*rule
	inspector inspect.Inspector
}

// Bind ties the policy to a tool, which clients know as listedName.
// It is cheap: the schema is compiled on first use.
//
// The listed name may be shortened, sanitised or an alias. So budgets and rules
// also match the tool's full name, though a rule then only tightens.
func (g *Gate) Bind(listedName string, def annotations.Tool, s Server, o Override) *Tool {
	s.RiskDefault = cmp.Or(s.RiskDefault, annotations.High)
	t := &Tool{gate: g, listed: listedName, def: def, server: s, override: o, claimed: annotations.Assess(def)}
	t.risk = t.configuredRisk()
	return t
}

// SchemaError says why the tool's input schema cannot be used, or returns nil.
// Calls to such a tool are not validated, and not approved automatically.
func (t *Tool) SchemaError() error {
	t.once.Do(t.prepare)
	return t.schemaErr
}

// Budgets returns the policy's budgets that cover the tool, each once.
func (t *Tool) Budgets() []Budget {
	return slices.DeleteFunc(slices.Clone(t.gate.budgets), func(b Budget) bool {
		return b.Tool != "" && !matchName(b.Tool, t.listed) && !matchName(b.Tool, t.fullName())
	})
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
	ArgumentGraphQL: argument.GraphQL, ArgumentMongoDB: argument.Mongo, ArgumentRedis: argument.Redis,
	ArgumentMethod: argument.Method, ArgumentAction: argument.Action, ArgumentText: argument.Text,
}

// describe tells inspection about the tool.
func (t *Tool) describe(traits *argument.Traits) {
	dirs := t.server.Dirs
	if t.server.Loopback {
		dirs = append(slices.Clip(dirs), ".") // the real one, which is in no scope
	}
	t.inspector = inspect.Inspector{
		Own: t.risk.own, Claimed: t.claimed.Class, Trusted: t.server.Trusted, Overridden: t.risk.overridden, OpenWorld: t.claimed.OpenWorld,
		Traits: traits, Kinds: map[string]argument.Kind{}, Dirs: dirs, Guard: t.gate.guard,
		Workspace: files.Locator{Home: t.gate.guard.Home}.Forms(t.server.Workspace), Contained: t.server.contained(), PlainEnvironment: t.server.PlainEnvironment,
	}
	for key, kind := range t.override.Arguments {
		t.inspector.Kinds[key] = kindsInConfig[kind]
	}
}

// inspectorAt returns the tool's inspector, or a copy if the registry has changed its risk.
func (t *Tool) inspectorAt(r *toolRisk) *inspect.Inspector {
	if r.own == t.risk.own && r.overridden == t.risk.overridden {
		return &t.inspector
	}
	changed := t.inspector
	changed.Own, changed.Claimed, changed.Overridden = r.own, r.relabelled.Class, r.overridden
	return &changed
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
