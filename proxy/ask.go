package proxy

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/mcpgate/mcpgate/config"
	"github.com/mcpgate/mcpgate/gate"
	"github.com/mcpgate/mcpgate/internal/approval"
	"github.com/mcpgate/mcpgate/internal/approval/factor"
	"github.com/mcpgate/mcpgate/internal/approval/place"
	"github.com/mcpgate/mcpgate/proxy/internal/front"
)

// tickEvery is how often a waiting call reports progress.
const tickEvery = 5 * time.Second

// maxClientName bounds the name that a client gives itself. A longer one counts as none.
const maxClientName = 200

const otherWays = "The user can approve it in `mcpgate console` or `mcpgate approvals watch`"

// asking is one wish for a person's yes.
type asking struct {
	// request is nil for a server's question that belongs to no request.
	request  *front.Request
	question approval.Question
	// repeatable means that the request has done nothing yet, so a modern client
	// can be sent away to come back with the answer.
	repeatable bool
	carried    *carried
	// wait means that the call waits for the console if its client cannot ask.
	wait bool
}

// ask gets a person's yes through whichever channel answers first. Any error
// means that there is none: a [*refusal] says why, and errAgain that the call
// must be decided afresh.
func (s *session) ask(ctx context.Context, a asking) (approval.Outcome, error) {
	p, settings := s.proxy, s.proxy.settings.Load().Approval
	inConsole := slices.Contains(settings.Via, config.Console)
	prompter := s.prompterFor(a, settings.Via)
	if err := s.checkAskable(ctx, a.question, prompter != nil || inConsole); err != nil {
		return approval.Outcome{}, err
	}
	s.asked.Store(true)
	ticket, err := p.desk.Ask(ctx, a.question)
	if errors.Is(err, approval.ErrTooManyQuestions) {
		reason := p.settings.Load().advise(err.Error()+".", "Too many calls are already waiting for approval.")
		return approval.Outcome{}, &refusal{status: gate.Declined, reason: reason, next: "Tell the user, and make the call again when fewer are waiting."}
	} else if err != nil {
		return approval.Outcome{}, err
	}
	d := dialog{session: s, asking: a, ticket: ticket, prompter: prompter, inConsole: inConsole}
	outcome, err := d.await(ctx, settings.Wait)
	if err = cmp.Or(ctx.Err(), err); ctx.Err() != nil || errors.Is(err, errClientLeft) {
		ticket.Withdraw()
	}
	ticket.Leave()
	if err != nil {
		return outcome, err
	}
	if outcome.Status != approval.Pending {
		s.closeDialog(ticket.ID())
	}
	return outcome, d.errorOf(outcome)
}

// nameClient says in q whose call it is. r may be nil.
func (s *session) nameClient(q *approval.Question, r *front.Request) {
	q.Client, q.ClientFolder = s.client(r)
	q.Client = s.proxy.masker.Text(q.Client)
}

// client is the name that the client gives itself and, if it started this process, the folder that it did so in.
func (s *session) client(r *front.Request) (name, folder string) {
	client := s.front.Client()
	if r != nil {
		client = r.Client
	}
	if s.front.Sole {
		folder = place.RealFolder("")
	}
	if name = client.Info.Get("name").Text(); len(name) > maxClientName {
		name = ""
	}
	return name, folder
}

func (s *session) checkAskable(ctx context.Context, q approval.Question, hasChannel bool) error {
	if q.StrongerAuth && len(q.Approvers) == 0 {
		factors, err := factor.New(s.proxy.store).List(ctx, q.Principal)
		if err != nil {
			return err
		}
		if len(factors) == 0 {
			return &refusal{
				status: gate.Denied, reason: q.Reason + " It needs a passkey or a one-time code, and none is enrolled.",
				next: s.proxy.settings.Load().howToEnrol(),
			}
		}
	}
	if !hasChannel {
		return &refusal{
			status: gate.Denied, reason: q.Reason + " It needs a person's approval, which cannot be asked for through this client.",
			next: "Ask the user to add console to approval.via, or to allow the call with a rule.",
		}
	}
	return nil
}

// errorOf is nil for a yes alone.
func (d *dialog) errorOf(outcome approval.Outcome) error {
	switch outcome.Status {
	case approval.Approved:
		return nil
	case approval.Superseded:
		return errAgain
	case approval.Pending:
		next := "Ask the user to answer the prompt."
		if d.prompter == nil {
			next = otherWays + "."
		} else if d.inConsole {
			next = "Ask the user to answer the prompt, or in `mcpgate console` or `mcpgate approvals watch`."
		}
		next += " Then make exactly the same call again to collect the answer."
		return &refusal{status: gate.Pending, reason: "The call is waiting for a person's approval; there is no answer yet.", next: next}
	case approval.Declined:
		if outcome.Via == viaElicitation {
			return declinedByClient(false)
		}
		return &refusal{
			status: gate.Declined, reason: fmt.Sprintf("The call was declined through the %s.", outcome.Via),
			next: "Do not repeat it or work around it; ask the user how to go on.",
		}
	}
	return &refusal{status: gate.Declined, reason: "The question got no answer in time.", next: "Make the call again to ask again."}
}

// declinedByClient does not say that a person refused: some clients answer a
// prompt without showing it.
func declinedByClient(stillOpen bool) *refusal {
	no := &refusal{
		status: gate.Declined, byClient: true, stillOpen: stillOpen,
		reason: "The client answered the approval prompt with something other than a yes.",
		next: "Do not work around it; ask the user how to go on. If no prompt was shown, they can set approval.via to [console] " +
			"and answer in `mcpgate console` or `mcpgate approvals watch`.",
	}
	if stillOpen {
		no.reason = "The client answered the approval prompt at once, with something other than a yes, and may not have shown it."
		no.next = "Do not work around it. " + otherWays + "; exactly the same call will then run."
	}
	return no
}
