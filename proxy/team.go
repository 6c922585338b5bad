package proxy

import (
	"context"
	"errors"
	"time"

	"github.com/mcpgate/mcpgate/internal/approval"
	"github.com/mcpgate/mcpgate/internal/webhook"
)

const (
	// maxAnnouncing bounds the announcements that wait for a slow receiver.
	maxAnnouncing = 256
	announceWait  = 20 * time.Second
)

// summonTeam tells the webhook of q in the background, and reports whether the
// proxy serves a team, whose people are not at this machine.
func (p *Proxy) summonTeam(q approval.Question) bool {
	s := p.settings.Load()
	if s.Webhook.URL != "" {
		p.spawn(func() {
			if err := p.announceQuestion(s, q); err != nil {
				p.failedWebhooks.Add(1)
				p.log.Warn("a waiting call was not announced to the webhook", "tool", q.Tool, "error", err)
			}
		})
	}
	return s.team
}

// announceQuestion posts once for a question, however many calls wait on it on
// however many replicas.
func (p *Proxy) announceQuestion(s *settings, q approval.Question) error {
	defer p.announcing.Add(-1)
	if p.announcing.Add(1) > maxAnnouncing {
		return errors.New("too many announcements wait for the receiver")
	}
	ctx, cancel := context.WithTimeout(context.Background(), announceWait)
	defer cancel()
	// The question outlives this process, so a post that is under way gets a moment to finish.
	defer context.AfterFunc(p.ctx, func() { time.AfterFunc(time.Second, cancel) })()
	if first, err := p.store.Claim(ctx, "webhook "+q.ID, q.Expires); !first {
		return err
	}
	return webhook.Announce(ctx, s.Webhook, q, s.consoleURL())
}
