package admit

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/mcpgate/mcpgate/gate"
	"github.com/mcpgate/mcpgate/internal/approval"
)

// answer is what a person said of a host.
type answer struct {
	session *Session
	// calls are those that it lasts for. One given between calls has none yet.
	calls []*Claim
	// refusal is nil for a yes, which was to asked. kept means that the yes is a grant too.
	refusal  error
	asked    gate.Verdict
	kept     bool
	approver string
	ctx      context.Context
	end      context.CancelFunc
}

// waiter is a host that waits for a question, or for its answer.
type waiter struct {
	attempt
	connections int
	done        chan struct{}
}

func (a *attempt) shown() string { return a.masked(a.To.String()) }

// consult finds or gets a person's answer. It returns errAgain if there has been one since a was decided.
func (cs *Connections) consult(ctx context.Context, a *attempt, answered int) error {
	cs.mu.Lock()
	w, err := cs.enqueue(a, answered)
	cs.mu.Unlock()
	if w == nil {
		return err
	}
	select {
	case <-w.done:
		return errAgain
	case <-ctx.Done():
	}
	cs.mu.Lock()
	defer cs.mu.Unlock()
	if w.connections--; cs.withdraw != nil {
		cs.withdraw()
	}
	return context.Canceled
}

// enqueue returns nil if there is no need to wait. It needs cs.mu.
func (cs *Connections) enqueue(a *attempt, answered int) (*waiter, error) {
	claim, given := a.claims[0], cs.answers[a.key()]
	other := func(c *Claim) bool { return c.principal() != claim.principal() && c.ended == claim.ended }
	doubtful := slices.ContainsFunc(a.claims, other)
	if given != nil && (given.session != claim.session || doubtful) {
		given = nil
	}
	switch {
	case a.verdict.Runs():
		if given != nil && given.kept && a.approver != "" {
			a.approver, a.verdict = given.approver, given.asked
		}
		return nil, nil
	case cs.answered != answered:
		return nil, errAgain
	case given != nil && given.refusal != nil:
		a.approver = given.approver
		return nil, given.refusal
	case given != nil && approval.Satisfies(given.asked, a.verdict) && (!given.kept || a.verdict.Keep == gate.KeepNever):
		a.approver, a.until = given.approver, given.ctx
		return nil, nil
	case doubtful:
		return nil, &Refusal{
			Status: gate.Denied, Reason: "Several principals share this server, and it is unclear whose connection this is.",
			Next: "Try again, or tell the user that per_principal gives each principal their own server.",
		}
	}
	if err := cs.checkRoom(a); err != nil {
		return nil, err
	}
	w := cs.waiting[a.key()]
	if w == nil {
		if cs.waiting == nil {
			cs.waiting, cs.answers = map[string]*waiter{}, map[string]*answer{}
		}
		w = &waiter{attempt: *a, done: make(chan struct{})}
		cs.waiting[a.key()] = w
	}
	if w.connections++; !cs.asking {
		cs.asking = true
		tasks := claim.session.options.Tasks
		tasks.Go(func() { cs.askAll(tasks.Context()) })
	}
	return w, nil
}

// checkRoom refuses a connection that nobody will be asked about. It needs cs.mu.
func (cs *Connections) checkRoom(a *attempt) error {
	claim, reason := a.claims[0], ""
	switch {
	case a.Background && !slices.Contains(claim.hosts, a.To.Host):
		reason = "A browser contacts this host of its own accord, so nobody is asked unless the call names it."
	case claim.session.about.ID == "" || claim.session.ctx.Err() != nil:
		reason = "It needs a person's approval, and there is no client to ask."
	case cs.waiting[a.key()] != nil:
		return nil
	case claim.questions >= maxDuringCall || claim.ended && claim.questions >= maxBetweenCalls:
		reason = "The user has been asked about too many hosts since the last call began."
	default:
		return nil
	}
	return &Refusal{Status: gate.Denied, Reason: reason, Next: fmt.Sprintf("The user can add this to gate.rules: {host: %q, decision: allow}.", a.To.Host)}
}

// settle keeps the answer, if there is one, and has the hosts decided again.
func (cs *Connections) settle(batch []*waiter, outcome approval.Outcome, err error) {
	if no, refused := errors.AsType[*Refusal](err); refused {
		err = aboutConnection(*no)
	}
	cs.mu.Lock()
	defer cs.mu.Unlock()
	cs.answered, cs.withdraw = cs.answered+1, nil
	for _, w := range batch {
		delete(cs.waiting, w.key())
		close(w.done)
		if errors.Is(err, errAgain) || errors.Is(err, context.Canceled) {
			continue
		}
		given := &answer{
			session: w.claims[0].session, refusal: err, asked: w.verdict, kept: outcome.Choice != approval.Once,
			approver: approverOf(outcome),
		}
		given.calls = slices.DeleteFunc(slices.Clone(cs.running), func(c *Claim) bool { return c.session != given.session })
		given.ctx, given.end = context.WithCancel(context.Background())
		cs.forget(w.key())
		cs.answers[w.key()] = given
	}
}

// forget drops an answer, and ends the connections that it has admitted. It needs cs.mu.
func (cs *Connections) forget(key string) {
	if given := cs.answers[key]; given != nil {
		given.end()
		delete(cs.answers, key)
	}
}

// aboutConnection rewords a refusal that speaks of a call.
func aboutConnection(no Refusal) *Refusal {
	if no.Status == gate.Pending {
		no.Reason = "It is waiting for a person's approval; there is no answer yet."
	}
	return &no
}
