package proxy

import (
	"context"
	"fmt"

	"github.com/mcpgate/mcpgate/annotations"
	"github.com/mcpgate/mcpgate/gate"
	"github.com/mcpgate/mcpgate/internal/history"
)

// catchUp gives a call what it needs of the store: a shared session's id for
// grants and budgets and, if it is outbound, what other replicas and the client's
// other sessions have seen. It then decides again. A plain read needs neither.
func (c *call) catchUp() error {
	s, v := c.session, &c.verdict
	if v.Decision == gate.Deny && !v.Runs() ||
		v.Runs() && v.Level == annotations.Low && len(v.Outbound) == 0 && len(c.tool.budgets) == 0 {
		return nil
	}
	if s.shared != nil {
		if err := s.shared.save(c.request.Detach()); err != nil {
			return err
		}
	}
	if len(v.Outbound) == 0 || s.direct {
		return nil
	}
	if err := c.recall(history.Relevant(v.Outbound)); err != nil {
		return err
	}
	if s.history.Load() != c.history {
		c.verdict = c.judge(c.facts())
	}
	return nil
}

// recall adds to the session's history those of facts that the store knows.
func (c *call) recall(facts []string) error {
	s := c.session
	ctx, cancel := s.proxy.queueContext(c.request.Detach())
	defer cancel()
	known, err := s.proxy.histories.Known(ctx, c.client(), facts)
	s.remember(history.AsCall(known))
	if err == nil && s.shared != nil {
		known, err = s.proxy.store.KnownFacts(ctx, s.id(), facts)
		s.remember(history.AsCall(known))
	}
	return err
}

// keepHistory stores what the call adds to its client's history, and does not wait for that.
func (c *call) keepHistory() {
	s, p := c.session, c.session.proxy
	if facts := s.trail.Note(&c.verdict, c.history, s.history.Load(), c.began); len(facts) > 0 && !s.direct {
		p.histories.Add(c.client(), facts)
		p.spawn(p.flushHistories)
	}
}

// flushHistories leaves what it cannot write to the next outbound call, new fact or end of a session.
func (p *Proxy) flushHistories() {
	ctx, cancel := p.queueContext(context.Background())
	defer cancel()
	if err := p.histories.Flush(ctx); err != nil {
		p.log.Debug("a client's history is not in the store yet", "error", err)
	}
}

// client names those who share a history: a principal's sessions from one client in one folder.
func (c *call) client() string {
	s := c.session
	name, folder := s.client(c.request)
	if s.front.Stateless() { // the session is that of all the principal's clients
		name = ""
	}
	return fmt.Sprintf("%q %q %q ", s.front.Principal.Name, name, folder)
}
