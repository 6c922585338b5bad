package proxy

import "github.com/mcpgate/mcpgate/internal/approval"

// summon draws a person to a question that no client can show.
func (p *Proxy) summon(q approval.Question, opened bool) {
	if opened {
		p.log.Warn("a call waits for approval; run `mcpgate approvals watch`", "tool", q.Tool)
	}
}

func (p *Proxy) publishTools(*catalogue) {}
