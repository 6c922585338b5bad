package admit

import (
	"context"
	"errors"
	"sync/atomic"
	"time"

	"github.com/mcpgate/mcpgate/config"
	"github.com/mcpgate/mcpgate/internal/approval"
	"github.com/mcpgate/mcpgate/internal/compiled"
)

const (
	// maxAnnouncing bounds the announcements that wait for a slow receiver.
	maxAnnouncing = 256
	announceWait  = 20 * time.Second
	// remindAfter is when a question or a draft is announced again, if its call is repeated.
	remindAfter = 24 * time.Hour
)

// webhooks counts announcements.
type webhooks struct {
	running atomic.Int32
	failed  atomic.Uint64
}

// FailedWebhooks counts the waiting calls that could not be announced.
func (a *Admitter) FailedWebhooks() uint64 { return a.webhooks.failed.Load() }

// A poster posts a question or a draft, with a link to the console.
type poster func(ctx context.Context, to config.Webhook, q approval.Question, link string) error

// announce posts q in the background, if there is a webhook.
func (a *common) announce(q approval.Question, post poster) {
	if cfg := a.options.Config(); cfg.Webhook.URL != "" {
		a.options.Tasks.Go(func() {
			if err := a.announceOnce(cfg, q, post); err != nil {
				a.webhooks.failed.Add(1)
				a.options.Masker.Log.Warn("a waiting call was not announced to the webhook", "tool", q.Tool, "error", err)
			}
		})
	}
}

// announceOnce posts once, however many calls wait on q on however many replicas.
func (a *common) announceOnce(cfg *compiled.Config, q approval.Question, post poster) error {
	defer a.webhooks.running.Add(-1)
	if a.webhooks.running.Add(1) > maxAnnouncing {
		return errors.New("too many announcements wait for the receiver")
	}
	ctx, cancel := context.WithTimeout(context.Background(), announceWait)
	defer cancel()
	// The question outlives this process, so a post that is under way gets a moment to finish.
	defer context.AfterFunc(a.options.Tasks.Context(), func() { time.AfterFunc(time.Second, cancel) })()
	if first, err := a.options.Store.Claim(ctx, "webhook "+q.ID, time.Now().Add(remindAfter)); !first {
		return err
	}
	return post(ctx, cfg.Webhook, q, cfg.ConsoleURL())
}
