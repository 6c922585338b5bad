package proxy

import (
	"context"
	"errors"
	"slices"
	"time"

	"github.com/mcpgate/mcpgate/internal/approval"
)

// tooQuick is less time than a person needs to read a prompt and say no.
const tooQuick = 400 * time.Millisecond

// A prompter puts a question to a person by way of a client or an [Approver].
type prompter func(context.Context, approval.Question) (approval.Answer, error)

// dialog is one call's wait for an answer.
type dialog struct {
	asking
	session   *session
	ticket    *approval.Ticket
	prompter  prompter // nil if only the console can ask
	inConsole bool
}

// await returns the question's outcome, which is Pending after limit.
func (d *dialog) await(ctx context.Context, limit time.Duration) (approval.Outcome, error) {
	if err := d.takeCarriedAnswer(ctx); err != nil {
		return approval.Outcome{}, err
	}
	if outcome, err := d.ticket.Collect(ctx); err != nil || outcome.Status != approval.Pending {
		return outcome, err
	}
	ctx, stop := context.WithCancelCause(ctx)
	defer stop(nil)
	switch {
	case d.prompter == nil:
		if d.summon(); !d.wait {
			return approval.Outcome{Status: approval.Pending}, nil
		}
	case d.suspends():
		return approval.Outcome{}, d.suspend(ctx)
	default:
		d.open(stop)
	}
	for deadline := time.Now().Add(limit); ; {
		if d.request != nil {
			d.request.Tick("Waiting for a person to approve this call")
		}
		slice, cancel := context.WithTimeout(ctx, min(tickEvery, time.Until(deadline)))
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
			return approval.Outcome{Status: approval.Pending}, nil
		}
	}
}

func (d *dialog) summon() {
	if d.inConsole {
		d.session.proxy.summon(d.ticket.Question(), d.ticket.Opened())
	}
}

// open shows the prompt, unless this session has it open already. The prompt
// outlives the call, so that a late answer is there for the call's repeat.
func (d *dialog) open(stopWaiting context.CancelCauseFunc) {
	s, question := d.session, d.ticket.Question()
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.dialogs[question.ID] != nil {
		return
	}
	ctx, cancel := context.WithDeadline(s.ctx, question.Expires)
	s.dialogs[question.ID] = cancel
	go func() {
		defer cancel()
		began := time.Now()
		answer, err := d.prompter(ctx, question)
		s.mu.Lock()
		delete(s.dialogs, question.ID)
		s.mu.Unlock()
		switch {
		case ctx.Err() != nil:
		case err == nil:
			err = d.settle(ctx, answer, time.Since(began))
		case d.inConsole:
			s.proxy.log.Info("the client could not show a prompt; asking in the console", "error", err)
			d.summon()
			err = nil
		default:
			err = d.settle(ctx, approval.Answer{Choice: approval.No, Via: viaElicitation}, tooQuick)
		}
		if err != nil {
			stopWaiting(err)
		}
	}()
}

// settle gives the desk an answer from the prompt. Anything but a proper yes is
// a no. After one too quick to be a person's, the question stays open in the
// console, and the error says so.
func (d *dialog) settle(ctx context.Context, answer approval.Answer, took time.Duration) error {
	answer.By = d.session.person()
	if answer.Choice != approval.No {
		err := d.ticket.Answer(ctx, answer)
		if err == nil || errors.Is(err, approval.ErrSettled) {
			return nil
		}
		d.session.proxy.log.Info("an answer did not count as a yes", "error", err)
	}
	if answer.Via == viaElicitation && took < tooQuick && d.inConsole {
		d.summon()
		return declinedByClient(true)
	}
	answer.Choice = approval.No
	if err := d.ticket.Answer(ctx, answer); !errors.Is(err, approval.ErrSettled) {
		return err
	}
	return nil
}

func (s *session) person() approval.Person {
	principal := s.front.Principal
	return approval.Person{Name: principal.Name, Groups: principal.Groups, Owner: principal.Name == approval.LocalPrincipal}
}

// closeDialog withdraws a question's prompt once the question is no longer open,
// whichever channel answers it.
func (s *session) closeDialog(id string) {
	s.mu.Lock()
	cancel := s.dialogs[id]
	s.mu.Unlock()
	if cancel == nil {
		return
	}
	s.proxy.spawn(func() {
		defer cancel()
		for open, err := range s.proxy.desk.Watch(s.ctx, s.person()) {
			if err != nil || !slices.ContainsFunc(open, func(q approval.Question) bool { return q.ID == id }) {
				return
			}
		}
	})
}
