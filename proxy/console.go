package proxy

import (
	"context"
	"time"

	"github.com/mcpgate/mcpgate/config"
	"github.com/mcpgate/mcpgate/gate"
	"github.com/mcpgate/mcpgate/internal/approval"
	"github.com/mcpgate/mcpgate/internal/console"
	"github.com/mcpgate/mcpgate/internal/webhook"
)

// publishDelay keeps the console's tools page out of the way of start-up.
const publishDelay = 300 * time.Millisecond

func (p *Proxy) newConsole(cfg *config.Config) *console.Console {
	return console.New(console.Options{
		StateDir: cfg.StateDir, Store: p.store, Approvals: p.desk, Log: p.log,
		Release: func(ctx context.Context, id string, yes approval.Answer) (string, error) {
			_, outcome, err := p.releaseDraft(ctx, id, yes)
			return outcome, err
		},
	})
}

// summon draws a person to a question that no client can show.
func (p *Proxy) summon(q approval.Question, opened bool) {
	if opened {
		p.log.Info("a call waits for approval in `mcpgate console` or `mcpgate approvals watch`", "tool", q.Tool)
	}
	p.tellWebhook(q, webhook.Announce)
	// A team's people are not at this machine, and a process that makes one call would take the page down with it.
	if !p.settings.Load().team && p.serving.Load() {
		p.console.Notify(q)
	}
}

// publishTools puts a catalogue that a client has seen on the console's tools page.
func (p *Proxy) publishTools(c *catalogue) {
	c.published.Do(func() {
		p.spawn(func() {
			select {
			case <-time.After(publishDelay):
			case <-p.ctx.Done():
				return
			}
			for _, src := range c.sources {
				tools := p.consoleRows(c, src, local)
				if len(tools) == 0 {
					continue
				}
				if err := console.PublishTools(p.ctx, p.store, src.digest, tools); err != nil {
					p.log.Debug("tools not published to the console", "error", err)
				}
			}
		})
	})
}

func (p *Proxy) consoleRows(c *catalogue, src *source, who gate.Principal) (rows []console.ToolRow) {
	for _, t := range c.tools {
		if t.source == src {
			v := t.baseline(who)
			rows = append(rows, console.ToolRow{
				Name: t.name, Server: src.Name, Description: p.masker.Text(t.def.Description),
				Class: v.Class, Level: v.Level, Decision: v.Decision, Reason: v.Reason,
			})
		}
	}
	return rows
}
