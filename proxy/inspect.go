package proxy

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"slices"

	"github.com/mcpgate/mcpgate/annotations"
	"github.com/mcpgate/mcpgate/gate"
	"github.com/mcpgate/mcpgate/internal/wire"
	"github.com/mcpgate/mcpgate/proxy/internal/front"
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

// Servers waits until each enabled server has started or failed, and describes it.
func (p *Proxy) Servers(ctx context.Context) ([]Server, error) {
	var servers []Server
	_, err := p.direct(ctx, "tools/list", nil, func(s *session, r *front.Request) {
		c := s.started(r)
		for _, src := range c.sources {
			servers = append(servers, c.describeServer(src))
		}
		r.Reply(wire.Empty)
	})
	return servers, err
}

// started returns the catalogue once each server's first start has ended.
func (s *session) started(r *front.Request) *catalogue {
	for _, src := range s.catalogue(true).sources {
		select {
		case <-src.instance.tried:
		case <-r.Detach().Done():
		}
	}
	return s.catalogue(true)
}

func (c *catalogue) describeServer(src *source) Server {
	server := Server{Name: src.Name, Trusted: src.trusted, Problems: append([]error(nil), src.listing.skipped...)}
	if failure := src.instance.lastFailure(); failure != nil || !src.listing.live {
		server.Err = errors.New(src.instance.proxy.masker.Text(cmp.Or(failure, errStopped).Error()))
		return server
	}
	for _, def := range src.listing.tools {
		if src.Tool(def.Name).Hidden {
			server.Hidden = append(server.Hidden, def.Name)
		}
	}
	for _, t := range c.tools {
		if t.source != src {
			continue
		}
		tool := c.describeTool(t)
		if err := t.gate.SchemaError(); err != nil {
			server.Problems = append(server.Problems, err)
			tool.Verdict = t.gate.Decide(gate.Call{Principal: local, Quarantined: t.def.changed})
		}
		server.Tools = append(server.Tools, tool)
	}
	return server
}

func (c *catalogue) describeTool(t *tool) Tool {
	tool := Tool{Name: t.name, OwnName: t.def.Name, Verdict: t.baseline(local), Changed: t.def.changed, New: t.def.unaccepted}
	tool.Definition = json.RawMessage(slices.Clone(t.def.raw))
	level, known := t.gate.Level()
	tool.Classified = known || level != annotations.High
	return tool
}

func (t *tool) baseline(who gate.Principal) gate.Verdict {
	if t.def.changed {
		return t.gate.Decide(gate.Call{Principal: who, Quarantined: true})
	}
	return t.gate.Baseline(gate.Call{Principal: who})
}

// Explain decides a call, step by step, and does not run it. With a principal it
// decides for them, in place of the local user.
func (p *Proxy) Explain(ctx context.Context, tool string, arguments json.RawMessage, as gate.Principal) (gate.Verdict, error) {
	if as.Name == "" {
		as.Name = local.Name
	}
	var verdict gate.Verdict
	_, err := p.directAs(ctx, as, "tools/call", callParams(tool, arguments), func(s *session, r *front.Request) {
		c := s.newCall(r)
		err := c.route()
		if err == nil {
			err = c.decide()
		}
		if err != nil {
			r.Fail(wire.AsError(err))
			return
		}
		facts := c.facts()
		facts.Explain = true
		verdict = c.tool.gate.Decide(facts)
		r.Reply(wire.Empty)
	})
	return verdict, err
}

// Call makes one call through the gate, in a session of its own, and returns the
// tool's result. As for any client, a call that did not run has a result that
// says so; an error is the protocol's, such as an unknown tool.
func (p *Proxy) Call(ctx context.Context, tool string, arguments json.RawMessage) (json.RawMessage, error) {
	result, err := p.direct(ctx, "tools/call", callParams(tool, arguments), (*session).callTool)
	return json.RawMessage(result), err
}

func callParams(tool string, arguments json.RawMessage) wire.JSON {
	if len(arguments) == 0 {
		arguments = json.RawMessage(wire.Empty)
	}
	return wire.Object("name", wire.Quote(tool)).With("arguments", wire.JSON(arguments))
}

func (p *Proxy) direct(ctx context.Context, method string, params wire.JSON, handle func(*session, *front.Request)) (wire.JSON, error) {
	return p.directAs(ctx, local, method, params, handle)
}

// directAs serves one request from inside the process.
func (p *Proxy) directAs(ctx context.Context, who gate.Principal, method string, params wire.JSON, handle func(*session, *front.Request)) (wire.JSON, error) {
	if !p.enter() {
		return nil, errors.New("the proxy is closed")
	}
	defer p.tasks.Done()
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	defer context.AfterFunc(p.ctx, cancel)()
	p.greet(sharedClient(false))

	var s *session
	options := p.fronts
	options.Open = func(f *front.Session) front.Handler {
		s = p.newSession(f)
		s.direct = true
		return s
	}
	direct := front.NewDirect(who, options)
	defer direct.Close()
	return direct.Do(ctx, method, params, func(r *front.Request) { handle(s, r) })
}
