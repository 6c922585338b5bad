package proxy

import (
	"cmp"
	"context"
	"errors"
	"time"

	"github.com/mcpgate/mcpgate/config"
	"github.com/mcpgate/mcpgate/internal/approval"
)

const (
	// maxAnnouncing bounds the announcements that wait for a slow receiver.
	maxAnnouncing = 256
	announceWait  = 20 * time.Second
	// remindAfter is when a draft, which never expires, is announced again if its call is repeated.
	remindAfter = 24 * time.Hour
)

// An announcer posts a question or a draft, with a link to the console.
type announcer func(ctx context.Context, to config.Webhook, q approval.Question, link string) error

// tellWebhook announces q in the background, if there is a webhook.
func (p *Proxy) tellWebhook(q approval.Question, announce announcer) {
	if s := p.settings.Load(); s.Webhook.URL != "" {
		p.spawn(func() {
			if err := p.announceOnce(s, q, announce); err != nil {
				p.failedWebhooks.Add(1)
				p.log.Warn("a waiting call was not announced to the webhook", "tool", q.Tool, "error", err)
			}
		})
	}
}

// announceOnce posts once, however many calls wait on q on however many replicas.
func (p *Proxy) announceOnce(s *settings, q approval.Question, announce announcer) error {
	defer p.announcing.Add(-1)
	if p.announcing.Add(1) > maxAnnouncing {
		return errors.New("too many announcements wait for the receiver")
	}
	ctx, cancel := context.WithTimeout(context.Background(), announceWait)
	defer cancel()
	// The question outlives this process, so a post that is under way gets a moment to finish.
	defer context.AfterFunc(p.ctx, func() { time.AfterFunc(time.Second, cancel) })()
	if first, err := p.store.Claim(ctx, "webhook "+q.ID, cmp.Or(q.Expires, time.Now().Add(remindAfter))); !first {
		return err
	}
	return announce(ctx, s.Webhook, q, s.consoleURL())
}
