package admit

import (
	"context"
	"errors"
	"sync"
	"time"

	"github.com/mcpgate/mcpgate/internal/approval"
)

// prompts holds those that a session's client has been sent, by question or by token.
type prompts struct {
	mu   sync.Mutex
	open map[string]*prompt
}

type prompt struct {
	withdraw context.CancelFunc
	// waiters ends the calls that wait on it.
	waiters []context.CancelCauseFunc
}

// join adds p, or its waiters to the prompt that is open under key, and reports whether p is new.
func (ps *prompts) join(key string, p *prompt) bool {
	ps.mu.Lock()
	defer ps.mu.Unlock()
	if shown := ps.open[key]; shown != nil {
		shown.waiters = append(shown.waiters, p.waiters...)
		return false
	}
	if ps.open == nil {
		ps.open = map[string]*prompt{}
	}
	ps.open[key] = p
	return true
}

func (ps *prompts) has(key string) bool {
	ps.mu.Lock()
	defer ps.mu.Unlock()
	return ps.open[key] != nil
}

// close withdraws a prompt, if it is open.
func (ps *prompts) close(key string) {
	ps.mu.Lock()
	defer ps.mu.Unlock()
	if shown := ps.open[key]; shown != nil {
		shown.withdraw()
		delete(ps.open, key)
	}
}

// openPrompt shows the question, unless the session has it open already. The prompt
// outlives the call, so that a late answer is there for the call's repeat.
func (d *dialog) openPrompt(stopWaiting context.CancelCauseFunc) {
	s, question := d.session, d.ticket.Question()
	ctx, cancel := context.WithCancel(s.ctx)
	shown := &prompt{withdraw: cancel, waiters: []context.CancelCauseFunc{stopWaiting}}
	if !s.prompts.join(question.ID, shown) {
		cancel()
		return
	}
	go func() {
		err := d.prompt(ctx, question)
		withdrawn := ctx.Err() != nil
		if s.prompts.close(question.ID); err != nil && !withdrawn {
			for _, stop := range shown.waiters { // closed, it gets no more
				stop(err)
			}
		}
	}()
}

func (d *dialog) prompt(ctx context.Context, question approval.Question) error {
	began := time.Now()
	answer, err := d.prompter(ctx, question)
	switch {
	case ctx.Err() != nil:
		return ctx.Err()
	case errors.Is(err, ErrClientLeft):
		return err
	case err == nil:
		return d.settle(ctx, answer, time.Since(began))
	}
	d.session.options.Masker.Log.Info("a prompt got no answer", "error", err)
	if d.inConsole {
		d.notify()
		return nil
	}
	return d.settle(ctx, approval.Answer{Choice: approval.No, Lapse: approval.Unseen, Via: answer.Via}, tooQuick)
}
