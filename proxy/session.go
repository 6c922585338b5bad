package proxy

import (
	"cmp"
	"context"
	"encoding/json"

	"github.com/mcpgate/mcpgate/gate"
	"github.com/mcpgate/mcpgate/internal/admit"
	"github.com/mcpgate/mcpgate/internal/masking"
	"github.com/mcpgate/mcpgate/proxy/internal/dispatch"
)

// ErrClosed means that a request came after its session or the proxy had ended.
var ErrClosed = dispatch.ErrClosed

// A Session makes calls from inside the program, as one principal. As for a client's
// session, "session" grants, budgets and what has been read last until it is closed.
// It is safe for concurrent use.
type Session struct {
	direct    *dispatch.Direct
	principal gate.Principal
	masker    *masking.Masker
}

// NewSession opens a session, which the caller must close. The program vouches for
// the principal; without a name it is the local user.
func (p *Proxy) NewSession(as gate.Principal) *Session {
	as.Name = cmp.Or(as.Name, admit.Local.Name)
	return &Session{p.dispatcher.OpenDirect(as), as, p.masker}
}

// Close ends the session, and cancels its calls.
func (s *Session) Close() { s.direct.Close() }

// Call makes a call through the gate, and returns the tool's result. As for any client,
// a call that did not run has a result that says so; an error is the protocol's, such
// as an unknown tool.
func (s *Session) Call(ctx context.Context, tool string, arguments json.RawMessage) (json.RawMessage, error) {
	result, err := s.direct.Call(ctx, tool, arguments)
	return json.RawMessage(result), err
}

// Explain decides a call, step by step, and does not run it.
func (s *Session) Explain(ctx context.Context, tool string, arguments json.RawMessage) (verdict gate.Verdict, err error) {
	err = s.direct.Examine(ctx, tool, arguments, func(c *admit.Call) (err error) {
		verdict, err = c.Explain()
		return err
	})
	return verdict, err
}

// Call is [Session.Call] for the local user, in a session of its own.
func (p *Proxy) Call(ctx context.Context, tool string, arguments json.RawMessage) (json.RawMessage, error) {
	s := p.NewSession(admit.Local)
	defer s.Close()
	return s.Call(ctx, tool, arguments)
}

// Explain is [Session.Explain] in a session of its own.
func (p *Proxy) Explain(ctx context.Context, tool string, arguments json.RawMessage, as gate.Principal) (gate.Verdict, error) {
	s := p.NewSession(as)
	defer s.Close()
	return s.Explain(ctx, tool, arguments)
}
