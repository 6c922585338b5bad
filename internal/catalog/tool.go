package catalog

import (
	"cmp"

	"github.com/mcpgate/mcpgate/annotations"
	"github.com/mcpgate/mcpgate/config"
	"github.com/mcpgate/mcpgate/gate"
	"github.com/mcpgate/mcpgate/internal/identity"
)

// Tool is one tool of a catalog.
type Tool struct {
	// Name is the listed name.
	Name       string
	Catalog    *Catalog
	Source     *Source
	Definition Definition
	Settings   config.Tool
	Budgets    []gate.Budget

	gate *gate.Tool
	// level is by the tool's evidence or override, or 0 if it has neither.
	level annotations.Level
}

func (t *Tool) bind(trusted bool) *gate.Tool {
	facts := t.Source.GateFacts()
	facts.Trusted = trusted
	return t.Catalog.Config.Policy.Bind(t.Name, t.Definition.Tool, facts, t.Settings.Override)
}

// Decide judges a call at the level that the registry has now. A call to a tool
// that its caller is not shown is denied.
func (t *Tool) Decide(c gate.Call) gate.Verdict {
	switch {
	case t.Settings.Hidden:
		return gate.Verdict{Decision: gate.Deny, Status: gate.Denied, Reason: "The config hides this tool."}
	case !identity.Admits(t.Source.Access, c.Principal):
		return gate.Verdict{Decision: gate.Deny, Status: gate.Denied, Reason: "The caller is not in the server's access list."}
	}
	c.Quarantined = c.Quarantined || t.Definition.Changed
	return t.gate.Decide(t.classified(c))
}

// Baseline is the decision on a listed tool before any arguments are read.
func (t *Tool) Baseline(who gate.Principal) gate.Verdict {
	if t.Definition.Changed {
		return t.Decide(gate.Call{Principal: who})
	}
	return t.gate.Baseline(t.classified(gate.Call{Principal: who}))
}

// Classified is false if the tool is high only because the registry has no level for it.
func (t *Tool) Classified() bool {
	return t.Catalog.levels.classify(t) != 0 || cmp.Or(t.Source.RiskDefault, annotations.High) != annotations.High
}

// SchemaError says why a listed tool's input schema cannot be used, or returns nil.
func (t *Tool) SchemaError() error { return t.gate.SchemaError() }

// Basis is [gate.Tool.Basis].
func (t *Tool) Basis() string { return t.gate.Basis() }

// Browses is [gate.Tool.Browses].
func (t *Tool) Browses() bool { return t.gate.Browses() }

func (t *Tool) classified(c gate.Call) gate.Call {
	c.Level = t.Catalog.levels.classify(t)
	c.Unregistered = c.Level == 0
	return c
}
