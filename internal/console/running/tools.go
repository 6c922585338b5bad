package running

import (
	"context"
	"slices"

	"github.com/mcpgate/mcpgate/annotations"
	"github.com/mcpgate/mcpgate/gate"
	"github.com/mcpgate/mcpgate/internal/approval"
	"github.com/mcpgate/mcpgate/internal/catalog"
	"github.com/mcpgate/mcpgate/internal/wire"
)

// Server is one server as one process has it.
type Server struct {
	Name string `json:"name"`
	// Problem says why its tools cannot be called, or are not known.
	Problem string     `json:"problem,omitempty"`
	Tools   []Decision `json:"tools"`
}

// Decision is what the calls to one tool get.
type Decision struct {
	Name        string            `json:"name"`
	Description string            `json:"description"`
	Class       annotations.Class `json:"class"`
	Level       annotations.Level `json:"level,omitzero"`
	Decision    gate.Decision     `json:"decision"`
	// Runs means that a call runs unasked: the decision allows it, or is only observed.
	Runs       bool             `json:"runs"`
	Reason     string           `json:"reason"`
	Exceptions []gate.Exception `json:"exceptions,omitempty"`
}

// Describe decides on the tools of sources for who, with their grants. mask is applied to the servers' own text.
func Describe(ctx context.Context, approvals *approval.Service, who gate.Principal, c *catalog.Catalog, sources []*catalog.Source, mask func(string) string) ([]Server, error) {
	grants, err := approvals.Grants(ctx, approval.Person{Name: who.Name})
	if err != nil {
		return nil, err
	}
	byTool := map[string][]approval.Grant{}
	for _, g := range grants {
		byTool[g.Tool] = append(byTool[g.Tool], g)
	}
	servers := make([]Server, len(sources))
	for i, src := range sources {
		servers[i].Name = src.Name
		for t := range c.ToolsOf(src) {
			d := decide(t, who, byTool[t.Name])
			d.Description = mask(t.Definition.Description)
			servers[i].Tools = append(servers[i].Tools, d)
		}
	}
	return servers, nil
}

func decide(t *catalog.Tool, who gate.Principal, grants []approval.Grant) Decision {
	v := t.Baseline(who)
	if t.SchemaError() != nil {
		v = t.Decide(gate.Call{Principal: who})
	}
	d := Decision{Name: t.Name, Class: v.Class, Level: v.Level, Decision: v.Decision, Runs: v.Runs(), Reason: v.Reason, Exceptions: t.Exceptions(who)}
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
