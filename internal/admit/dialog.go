package admit

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"time"

	"github.com/mcpgate/mcpgate/config"
	"github.com/mcpgate/mcpgate/gate"
	"github.com/mcpgate/mcpgate/internal/approval"
	"github.com/mcpgate/mcpgate/internal/approval/factor"
	"github.com/mcpgate/mcpgate/internal/compiled"
	"github.com/mcpgate/mcpgate/internal/store"
	"github.com/mcpgate/mcpgate/internal/webhook"
)

// The channels through which an answer can come, besides the console and the terminal.
const (
	ViaClient   = "elicitation"
	ViaApprover = "prompt"
)

const (
	// progressEvery is how often a waiting call reports progress.
	progressEvery = 5 * time.Second
	// tooQuick is less time than a person needs to read a prompt and say no.
	tooQuick = 400 * time.Millisecond
	// maxUnseen is how many questions may be open before one that nobody waits for is let go,
	// so that a client which declines or ignores everything cannot use up the room for them.
	maxUnseen = 20
)

// dialog is one request's wait for a person's answer.
type dialog struct {
	session *Session
	client  Client
	resumed *resumedAnswer
	// suspend, if set, ends the request with the question, in place of a prompt.
	suspend func(approval.Question) error
	// wait means that the request waits for the console if nothing else can ask.
	wait bool

	ticket *approval.Ticket
	// prompter is nil if only the console can ask.
	prompter  func(context.Context, approval.Question) (approval.Answer, error)
	inConsole bool
}

// ask gets a person's yes through whichever channel answers first. Any error
// means that there is none: a [*Refusal] says why, and errAgain that the request
// must be decided afresh.
func (d *dialog) ask(ctx context.Context, q approval.Question) (outcome approval.Outcome, err error) {
	s, cfg := d.session, d.session.options.Config()
	d.pickChannels(q, cfg.Approval.Via)
	if err := d.checkAskable(ctx, q, cfg); err != nil {
		return outcome, err
	}
	s.asked.Store(true)
	if err := d.open(ctx, q, cfg); err != nil {
		return outcome, err
	}
	outcome, err = d.await(ctx, cfg.Approval.Wait)
	if err = cmp.Or(ctx.Err(), err); ctx.Err() != nil || errors.Is(err, ErrClientLeft) || errors.Is(err, errAway) {
		d.ticket.Withdraw()
	}
	d.ticket.Leave()
	if errors.Is(err, errSuspend) {
		return outcome, d.suspend(d.ticket.Question())
	} else if err != nil {
		return outcome, err
	}
	if outcome.Status != approval.Pending {
		s.prompts.close(d.ticket.ID())
	}
	return outcome, d.errorOf(outcome)
}

// open gets the ticket. While the person is away it only collects an answer that they have left.
func (d *dialog) open(ctx context.Context, q approval.Question, cfg *compiled.Config) (err error) {
	approvals := d.session.options.Approvals
	if d.resumed != nil { // its question may have expired while the client showed it
		if err := approvals.Renew(ctx, d.resumed.question, true); err != nil {
			return err
		}
	}
	if err = d.session.checkPresent(ctx, q); errors.Is(err, errAway) {
		if d.ticket, err = approvals.Join(ctx, q); errors.Is(err, approval.ErrNotFound) {
			return errAway
		}
	} else if err == nil {
		d.ticket, err = approvals.Ask(ctx, q)
	}
	if errors.Is(err, approval.ErrTooManyQuestions) {
		reason := cfg.Advise(err.Error()+".", "Too many calls are already waiting for approval.")
		return &Refusal{Status: gate.Declined, Reason: reason, Next: "Tell the user, and make the call again when fewer are waiting."}
	}
	return err
}

func (d *dialog) pickChannels(q approval.Question, via []config.Channel) {
	d.inConsole = slices.Contains(via, config.Console)
	switch person, approver := d.session.person(), d.session.options.Approver; {
	case person.MayApprove(q) != nil:
	case approver != nil:
		d.prompter = func(ctx context.Context, q approval.Question) (approval.Answer, error) {
			return approver(ctx, q, person)
		}
		d.suspend = nil
	case !q.StrongerAuth && slices.Contains(via, config.Elicitation):
		d.prompter = d.client.Prompt
	}
}

func (d *dialog) checkAskable(ctx context.Context, q approval.Question, cfg *compiled.Config) error {
	if q.StrongerAuth && len(q.Approvers) == 0 {
		factors, err := factor.New(d.session.options.Store).List(ctx, q.Principal)
		if err != nil {
			return err
		}
		if len(factors) == 0 {
			return &Refusal{Status: gate.Denied, Reason: q.Reason + " It needs a passkey or a one-time code, and none is enrolled.", Next: howToEnrol(cfg)}
		}
	}
	if d.prompter == nil && !d.inConsole {
		return &Refusal{
			Status: gate.Denied, Reason: q.Reason + " It needs a person's approval, which cannot be asked for through this client.",
			Next: "Ask the user to add console to approval.via, or to allow the call with a rule.",
		}
	}
	return nil
}

// await returns the question's outcome, which is Pending after limit.
func (d *dialog) await(ctx context.Context, limit time.Duration) (approval.Outcome, error) {
	pending := approval.Outcome{Status: approval.Pending}
	if outcome, err := d.settleResumed(ctx); err != nil || outcome.Status != "" {
		return outcome, err
	}
	if outcome, err := d.ticket.Collect(ctx); err != nil || outcome.Status != approval.Pending {
		return outcome, err
	}
	q := d.ticket.Question()
	if err := d.session.checkPresent(ctx, q); err != nil {
		return pending, err
	}
	d.session.attend(q, func(a *attended) { a.waits, a.takenAway = a.waits+1, d.prompter != nil && d.suspend != nil })
	defer d.session.attend(q, func(a *attended) { a.waits-- })
	ctx, stop := context.WithCancelCause(ctx)
	defer stop(nil)
	defer context.AfterFunc(d.session.draining, func() { stop(d.errorOf(pending)) })()
	switch {
	case d.prompter == nil:
		if d.notify(); !d.wait {
			return pending, nil
		}
	case d.suspend != nil:
		return pending, errSuspend
	default:
		d.openPrompt(stop)
	}
	for deadline := time.Now().Add(limit); ; {
		if d.client.Progress != nil {
			d.client.Progress("Waiting for a person to approve this call")
		}
		slice, cancel := context.WithTimeout(ctx, min(progressEvery, time.Until(deadline)))
		outcome, err := d.ticket.Wait(slice)
		cancel()
		switch {
		case err == nil:
			return outcome, nil
		case ctx.Err() != nil:
			return outcome, context.Cause(ctx)
		case !errors.Is(err, context.DeadlineExceeded):
			return outcome, err
		case !time.Now().Before(deadline):
			return pending, nil
		}
		if err := d.session.checkPresent(ctx, q); errors.Is(err, errAway) { // after any other error it can still be answered
			return pending, err
		}
	}
}

// notify draws a person to the console, if that can answer.
func (d *dialog) notify() {
	if !d.inConsole {
		return
	}
	s, q := d.session, d.ticket.Question()
	if d.ticket.Opened() {
		s.options.Masker.Log.Info("a call waits for approval in `mcpgate console` or `mcpgate approvals watch`", "tool", q.Tool)
	}
	s.announce(q, webhook.Announce)
	if s.options.Notify != nil {
		s.options.Notify(q)
	}
}

// settle records an answer from the prompt. Anything but a proper yes is
// a no. After one too quick to be a person's, the question stays open in the
// console, and the error says so.
func (d *dialog) settle(ctx context.Context, answer approval.Answer, took time.Duration) error {
	answer = d.session.asGiven(answer, took)
	if err := d.session.options.Approvals.Renew(ctx, d.ticket.ID(), true); err != nil { // a late answer counts
		return err
	}
	if answer.Choice != approval.No {
		switch err := d.ticket.Answer(ctx, answer); {
		case err == nil, errors.Is(err, approval.ErrSettled):
			return nil
		case errors.Is(err, store.ErrUnavailable): // the person did not say no
			return err
		case errors.Is(err, approval.ErrNotConfirmed):
			answer.Lapse = approval.Mistyped
		case errors.Is(err, approval.ErrStrongerAuth):
			answer.Lapse = approval.Unproven
		default:
			d.session.options.Masker.Log.Info("an answer did not count as a yes", "error", err)
			answer.Lapse = approval.Unseen
		}
		answer.Choice = approval.No
	}
	if answer.Via == ViaClient && answer.Lapse != "" && took < tooQuick && d.inConsole && d.canStayOpen(ctx) {
		d.session.attend(d.ticket.Question(), func(a *attended) { a.takenAway = false })
		d.notify()
		return leftOpenByClient()
	}
	if err := d.ticket.Answer(ctx, answer); !errors.Is(err, approval.ErrSettled) {
		return err
	}
	return nil
}

// asGiven says whose answer a prompt's is. A button of the client's that is pressed too soon is nobody's.
func (s *Session) asGiven(answer approval.Answer, took time.Duration) approval.Answer {
	answer.By, answer.Note = s.person(), s.options.Masker.Text(answer.Note)
	if answer.Choice == "" {
		if answer.Choice = approval.No; took < tooQuick {
			answer.Lapse = approval.Unseen
		}
	}
	return answer
}

func (d *dialog) canStayOpen(ctx context.Context) bool {
	open, err := d.session.options.Store.OpenQuestionIDs(ctx, time.Now())
	return err == nil && len(open) <= maxUnseen && slices.Contains(open, d.ticket.ID())
}
