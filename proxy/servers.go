package proxy

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"slices"

	"github.com/mcpgate/mcpgate/gate"
	"github.com/mcpgate/mcpgate/internal/admit"
	"github.com/mcpgate/mcpgate/internal/catalog"
	"github.com/mcpgate/mcpgate/proxy/internal/servers"
	"github.com/mcpgate/mcpgate/proxy/internal/views"
)

// Server is a configured server and the tools that it offers now.
type Server struct {
	Name string
	// Trusted is by the config or by a person's answer.
	Trusted bool
	// Err says why the server is not running.
	Err   error
	Tools []Tool
	// Hidden holds the server's own names for the tools that the config hides.
	Hidden []string
	// Problems says why tools are left out or cannot be validated.
	Problems []error
}

// Tool is one listed tool.
type Tool struct {
	// Name is the listed name, and OwnName the server's.
	Name, OwnName string
	// Definition is the tool as its server lists it, or as it was pinned if it has changed.
	Definition json.RawMessage
	// Verdict is the decision before any arguments are read.
	Verdict gate.Verdict
	// Classified is false if the tool has its level only for want of evidence.
	Classified bool
	// Changed and New compare the tool with its server's pins.
	Changed, New bool
}

// Servers is [Session.Servers] for the local user.
func (p *Proxy) Servers(ctx context.Context) ([]Server, error) {
	s := p.NewSession(admit.Local)
	defer s.Close()
	return s.Servers(ctx)
}

// Servers waits until each server that the principal may use has started or failed, and describes it.
func (s *Session) Servers(ctx context.Context) (found []Server, err error) {
	view, err := s.direct.View(ctx, false)
	if err != nil {
		return nil, err
	}
	for _, src := range view.Sources {
		found = append(found, s.describe(view.Catalog, src))
	}
	return found, nil
}

func (s *Session) describe(c *catalog.Catalog, src *views.Source) Server {
	server := Server{Name: src.Name, Trusted: src.Trusted, Problems: slices.Clone(src.Listing.Skipped)}
	if failure := src.Instance.Failure(); failure != nil || !src.Listing.Live {
		server.Err = errors.New(s.masker.Text(cmp.Or(failure, servers.ErrStopped).Error()))
		return server
	}
	for _, def := range src.Definitions {
		if src.Tool(def.Name).Hidden {
			server.Hidden = append(server.Hidden, def.Name)
		}
	}
	for t := range c.ToolsOf(src.Source) {
		tool := Tool{
			Name: t.Name, OwnName: t.Definition.Name, Definition: json.RawMessage(slices.Clone(t.Definition.Raw)),
			Verdict: t.Baseline(s.principal), Classified: t.Classified(), Changed: t.Definition.Changed, New: t.Definition.Unaccepted,
		}
		if err := t.SchemaError(); err != nil {
			server.Problems, tool.Verdict = append(server.Problems, err), t.Decide(gate.Call{Principal: s.principal})
		}
		server.Tools = append(server.Tools, tool)
	}
	return server
}
