package proxy

import (
	"context"
	"errors"
	"slices"
	"time"

	"github.com/mcpgate/mcpgate/internal/approval"
	"github.com/mcpgate/mcpgate/internal/store"
)

const (
	// tooQuick is less time than a person needs to read a prompt and say no.
	tooQuick = 400 * time.Millisecond
	// maxUnseen is how many questions may be open before a quick no closes its own,
	// so that a client which declines everything cannot use up the room for them.
	maxUnseen = 20
	// lookEvery is how often a prompt is checked for an answer given elsewhere.
	lookEvery = 250 * time.Millisecond
)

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
	if err := d.settleCarried(ctx); err != nil {
		return approval.Outcome{}, err
	}
	if outcome, err := d.ticket.Collect(ctx); err != nil || outcome.Status != approval.Pending {
		return outcome, err
	}
	ctx, stop := context.WithCancelCause(ctx)
	defer stop(nil)
	defer context.AfterFunc(d.session.proxy.draining, func() { stop(d.errorOf(approval.Outcome{Status: approval.Pending})) })()
	switch {
	case d.prompter == nil:
		if d.summon(); !d.wait {
			return approval.Outcome{Status: approval.Pending}, nil
		}
	case d.repeatable && d.request.Client.Modern && d.session.proxy.options.Approver == nil:
		return approval.Outcome{}, &sendAway{d.ticket.Question()}
	default:
		d.open(stop)
	}
	for deadline := time.Now().Add(limit); ; {
		if d.request != nil {
			d.request.ReportWaiting("Waiting for a person to approve this call")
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

// openPrompt is a prompt that a session's client has been sent.
type openPrompt struct {
	withdraw context.CancelFunc
	// waiters ends the calls that wait on it.
	waiters []context.CancelCauseFunc
}

// open shows the prompt, unless this session has it open already. The prompt
// outlives the call, so that a late answer is there for the call's repeat.
func (d *dialog) open(stopWaiting context.CancelCauseFunc) {
	s, question := d.session, d.ticket.Question()
	s.mu.Lock()
	defer s.mu.Unlock()
	if shown := s.dialogs[question.ID]; shown != nil {
		shown.waiters = append(shown.waiters, stopWaiting)
		return
	}
	ctx, cancel := context.WithDeadline(s.ctx, question.Expires)
	shown := &openPrompt{withdraw: cancel, waiters: []context.CancelCauseFunc{stopWaiting}}
	s.dialogs[question.ID] = shown
	s.proxy.spawn(func() { s.closeOnceSettled(ctx, question.ID) })
	go func() {
		err := d.prompt(ctx, question)
		withdrawn := ctx.Err() != nil
		if s.closeDialog(question.ID); err != nil && !withdrawn {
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
	case errors.Is(err, errClientLeft):
		return err
	case err == nil:
		return d.settle(ctx, answer, time.Since(began))
	}
	d.session.proxy.log.Info("a prompt got no answer", "error", err)
	if d.inConsole {
		d.summon()
		return nil
	}
	return d.settle(ctx, approval.Answer{Choice: approval.No, Via: answer.Via}, tooQuick)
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
		if errors.Is(err, store.ErrUnavailable) { // the person did not say no
			return err
		}
		d.session.proxy.log.Info("an answer did not count as a yes", "error", err)
	}
	if answer.Via == viaElicitation && took < tooQuick && d.inConsole && d.canStayOpen(ctx) {
		d.summon()
		return declinedByClient(true)
	}
	answer.Choice = approval.No
	if err := d.ticket.Answer(ctx, answer); !errors.Is(err, approval.ErrSettled) {
		return err
	}
	return nil
}

func (d *dialog) canStayOpen(ctx context.Context) bool {
	open, err := d.session.proxy.store.OpenQuestionIDs(ctx, time.Now())
	return err == nil && len(open) <= maxUnseen && slices.Contains(open, d.ticket.ID())
}

func (s *session) person() approval.Person {
	principal := s.front.Principal
	return approval.Person{Name: principal.Name, Groups: principal.Groups, Owner: principal.Name == approval.LocalPrincipal}
}

// closeDialog withdraws a prompt, if it is open.
func (s *session) closeDialog(id string) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if shown := s.dialogs[id]; shown != nil {
		shown.withdraw()
		delete(s.dialogs, id)
	}
}

// closeOnceSettled withdraws a question's prompt when the question ends in any
// other way, also while no call waits for it.
func (s *session) closeOnceSettled(ctx context.Context, id string) {
	for {
		select {
		case <-ctx.Done():
			return
		case <-time.After(lookEvery):
		}
		if open, err := s.proxy.store.OpenQuestionIDs(ctx, time.Now()); err == nil && !slices.Contains(open, id) {
			s.closeDialog(id)
		}
	}
}
