// Package dryrun decides calls as the proxy would, from a config and tool
// definitions alone: it starts no server and knows no grant, trust or pin.
package dryrun

import (
	"maps"
	"slices"

	"github.com/mcpgate/mcpgate/annotations"
	"github.com/mcpgate/mcpgate/config"
	"github.com/mcpgate/mcpgate/gate"
	"github.com/mcpgate/mcpgate/internal/identity"
	"github.com/mcpgate/mcpgate/internal/machine"
	"github.com/mcpgate/mcpgate/internal/names"
	"github.com/mcpgate/mcpgate/internal/redact"
)

// Policy is a compiled config.
type Policy struct {
	gate    *gate.Gate
	maxName int
	masker  *redact.Masker
}

// New compiles cfg's policy for this machine.
func New(cfg *config.Config) (*Policy, error) {
	compiled, err := gate.New(cfg.Gate, machine.Host(cfg))
	if err != nil {
		return nil, err
	}
	return &Policy{gate: compiled, maxName: cfg.MaxName, masker: redact.New(machine.Secrets(cfg)...)}, nil
}

// Facts returns what the gate must be told of a call's arguments and caller.
func (p *Policy) Facts(arguments []byte, who gate.Principal) gate.Call {
	return gate.Call{
		Arguments: arguments, Principal: who, Disk: &machine.Disk{},
		CarriesSecret: p.masker.HasSecret(arguments), CarriesMask: p.masker.HasMask(arguments),
	}
}

// Source is a server with its tools' definitions.
type Source struct {
	Server config.Server
	Tools  []annotations.Tool
}

// Tool is one tool under a policy.
type Tool struct {
	// Name is the listed name, and OwnName the server's.
	Name, OwnName string

	server *config.Server
	hidden bool
	gate   *gate.Tool
}

// Catalogue holds tools by listed name. A hidden one has the name it would want.
type Catalogue map[string]*Tool

// Names returns the catalogue's names in order.
func (c Catalogue) Names() []string { return slices.Sorted(maps.Keys(c)) }

// Catalogue names the tools of sources and binds the policy to them.
func (p *Policy) Catalogue(sources ...Source) Catalogue {
	c := Catalogue{}
	var items []names.Item
	var bind []func(name string) *Tool
	for _, src := range sources {
		server, facts := src.Server, machine.Server(src.Server)
		for _, def := range src.Tools {
			own := server.Tool(def.Name)
			item := names.Item{Server: server.Name, Prefix: server.Prefix, Name: def.Name, Alias: own.Alias}
			if own.Hidden {
				c[item.Full()] = &Tool{Name: item.Full(), OwnName: def.Name, hidden: true}
				continue
			}
			items = append(items, item)
			bind = append(bind, func(name string) *Tool {
				return &Tool{Name: name, OwnName: def.Name, server: &server, gate: p.gate.Bind(name, def, facts, own.Override)}
			})
		}
	}
	for i, name := range names.Assign(items, p.maxName) {
		c[name] = bind[i](name)
	}
	return c
}

// Decide judges a call. One to a tool that its caller is not shown is denied.
func (t *Tool) Decide(c gate.Call) gate.Verdict {
	switch {
	case t.hidden:
		return gate.Verdict{Decision: gate.Deny, Status: gate.Denied, Reason: "The config hides this tool."}
	case !identity.Admits(t.server.Access, c.Principal):
		return gate.Verdict{Decision: gate.Deny, Status: gate.Denied, Reason: "The caller is not in the server's access list."}
	}
	return t.gate.Decide(c)
}

// Budgets returns the budgets that cover a tool that is not hidden.
func (t *Tool) Budgets() []gate.Budget { return t.gate.Budgets() }
