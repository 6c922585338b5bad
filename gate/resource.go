package gate

import (
	"slices"

	"github.com/mcpgate/mcpgate/annotations"
	"github.com/mcpgate/mcpgate/gate/internal/argument"
	"github.com/mcpgate/mcpgate/gate/internal/inspect"
)

// DecideResource judges a resources/read. It is allowed unless its URI is one
// of mcpgate's keys, its console, a secret file, or a path or host that a deny
// rule names for any tool. It never asks.
func (g *Gate) DecideResource(uri string, s Server, c Call) Verdict {
	own := inspect.ClassRisk(annotations.ReadOnly, "It reads a resource.")
	t := &Tool{gate: g, listed: "resources/read", server: s, risk: toolRisk{own: own}}
	t.rules = slices.DeleteFunc(slices.Clone(g.rules), func(r *rule) bool {
		onPlace := r.Decision == Deny && len(r.paths)+len(r.hosts) > 0
		return !onPlace && (len(r.Tool) > 0 || !slices.Contains(r.Class, annotations.SecuritySensitive))
	})
	e := t.newEvaluation(Call{Principal: c.Principal, Disk: c.Disk, Explain: c.Explain})
	t.describe(&argument.Traits{})
	parts, found := t.inspector.Resource(uri, e.disk())
	v := Verdict{Decision: Allow, Class: own.Class, Level: own.Level, Reason: own.Why}
	for i := range parts {
		p := &parts[i]
		v.TakesInOutside = v.TakesInOutside || len(p.Targets) > 0
		o := e.decideAs(p, p.Risk)
		if v.Decision == Allow && (o.decision == Deny || o.decision != Allow && p.Level > annotations.Low) {
			v.Class, v.Level = p.Class, p.Level
			e.refuse(&v, Denied, o.reason(), nextAfterDenial)
			if o.rule != nil {
				v.Rule = o.rule.Name
			}
		}
	}
	v.ReadsPrivate = !v.TakesInOutside
	return e.finish(v, found.Stop)
}
