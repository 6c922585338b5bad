package catalog

import (
	"context"
	"slices"

	"github.com/mcpgate/mcpgate/gate"
	"github.com/mcpgate/mcpgate/internal/approval"
	"github.com/mcpgate/mcpgate/internal/machine"
	"github.com/mcpgate/mcpgate/internal/running"
	"github.com/mcpgate/mcpgate/internal/wire"
)

// Describe decides on the tools of sources for who, with their grants, for the console. mask is applied to the servers' own text.
func (c *Catalog) Describe(ctx context.Context, approvals *approval.Service, who gate.Principal, sources []*Source, mask func(string) string) ([]running.Server, error) {
	grants, err := approvals.Grants(ctx, approval.Person{Name: who.Name})
	if err != nil {
		return nil, err
	}
	byTool := map[string][]approval.Grant{}
	for _, g := range grants {
		byTool[g.Tool] = append(byTool[g.Tool], g)
	}
	servers := make([]running.Server, len(sources))
	for i, src := range sources {
		servers[i].Name = src.Name
		for t := range c.ToolsOf(src) {
			d := t.describe(who, byTool[t.Name])
			d.Description = mask(t.Definition.Description)
			servers[i].Tools = append(servers[i].Tools, d)
		}
	}
	return servers, nil
}

func (t *Tool) describe(who gate.Principal, grants []approval.Grant) running.Decision {
	v := t.Baseline(who)
	if t.SchemaError() != nil {
		v = t.Decide(gate.Call{Principal: who})
	}
	d := running.Decision{Name: t.Name, Class: v.Class, Level: v.Level, Decision: v.Decision, Runs: v.Runs(), Reason: v.Reason}
	if !t.Definition.Changed {
		d.Exceptions = t.gate.Exceptions(t.classified(gate.Call{Principal: who, Disk: &machine.Disk{}}))
	}
	for _, g := range grants {
		// A source that does not run has no place, and the grant names its own.
		here := g.Place.Digest != "" && (t.Source.Place.Digest == "" || g.Place.Digest == t.Source.Place.Digest)
		if !here || d.Decision == gate.Allow || d.Decision == gate.Deny || g.ServerDigest != t.Source.Program || g.Definition != wire.Digest(t.Definition.Raw) {
			continue
		}
		granted := gate.Exception{Decision: gate.Allow, When: "by a grant: " + g.Covers()}
		if g.Choice == approval.Session {
			granted.When = "by a grant for one session: " + g.Covers()
		}
		if !slices.Contains(d.Exceptions, granted) {
			d.Exceptions = append(d.Exceptions, granted)
		}
	}
	return d
}
