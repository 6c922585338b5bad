package admit

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/mcpgate/mcpgate/gate"
	"github.com/mcpgate/mcpgate/internal/approval"
	"github.com/mcpgate/mcpgate/internal/store"
	"github.com/mcpgate/mcpgate/internal/wire"
)

// maxQuestions bounds how often one call is asked about while things change under it.
const maxQuestions = 200

var (
	// errAgain means that a call must be decided afresh.
	errAgain = errors.New("decide again")
	// errStale is errAgain after a yes that no longer holds.
	errStale = fmt.Errorf("the yes no longer holds: %w", errAgain)
)

// approve returns nil once the call may run: by the policy, or by a person's yes.
func (c *Call) approve() error {
	if c.Verdict.Runs() && c.Token == "" && c.approver == "" {
		return nil
	}
	if err := c.resume(); err != nil {
		return err
	}
	if err := c.takeResumedNo(); err != nil {
		return err
	}
	if err := c.checkRecentNo(); err != nil {
		return err
	}
	return c.untilApproved()
}

// checkRecentNo refuses a call that a person has just refused, even if a grant has come to cover it.
func (c *Call) checkRecentNo() error {
	if v := &c.Verdict; v.Runs() && c.approver == "" || v.Decision == gate.Deny {
		return nil
	}
	no, err := c.session.options.Approvals.RecentNo(c.caller.Detach(), c.subject(c.Tool), wire.Digest(c.Arguments))
	if err != nil || no.Status == "" {
		return err
	}
	c.approver = store.ByEarlierNo
	return c.session.declined(no, true)
}

func (c *Call) untilApproved() error {
	for range maxQuestions {
		again := c.approveOnce()
		if !errors.Is(again, errAgain) {
			return again
		}
		if err := c.decide(); err != nil {
			return err
		}
		if errors.Is(again, errStale) && len(c.grants) > 0 { // a grant that came with the yes must not stand in for it
			c.grants, c.approver = nil, ""
			c.Verdict = c.judge(c.facts())
		}
	}
	return &Refusal{Status: gate.Declined, Reason: "The call kept changing while it waited for approval.", Next: "Make it again."}
}

func (c *Call) approveOnce() error {
	switch v := &c.Verdict; {
	case v.Runs() && c.resumed != nil && c.resumed.Choice == approval.No:
		return c.session.declined(c.resumed.Outcome(time.Now()), false) // another answer allowed it meanwhile, but this one is no yes
	case v.Runs():
		return nil
	case v.Status == gate.Quarantined:
		return c.reviewChange()
	case v.Decision == gate.Deny:
		return refusalOf(v)
	case v.Decision == gate.RunAsDraftOnly:
		return c.saveDraft(v.Reason, "")
	case c.clientConfirms():
		if err := c.session.checkPresent(c.caller.Detach(), approval.Question{}); err != nil {
			return c.draftIfAway(err)
		}
		c.approver = store.ByClientPrompt
		return c.checkBudgets()
	}
	if err := c.caller.Client().Unanswerable; err != nil {
		return err
	}
	if err := c.checkBudgets(); err != nil {
		return err
	}
	c.foreseeUndo()
	question := c.question(c.Tool, c.Verdict)
	if err := c.offerUnconfirmed(&question); err != nil {
		return err
	}
	outcome, err := c.ask(question, true)
	if err != nil {
		if outcome.Status == approval.Declined { // a suspended call is another goroutine's by now
			c.approver = approverOf(outcome)
		}
		return c.draftIfAway(err)
	}
	// The tool, the config or a file may have changed while the person thought.
	approvals := c.session.options.Approvals
	if err := c.route(); err != nil {
		approvals.Conclude(outcome.Question, "its tool is not there now")
		return err
	}
	if why := question.StaleReason(c.questionNow()); why != "" {
		approvals.Conclude(outcome.Question, why)
		return errStale
	}
	approvals.Conclude(outcome.Question, "")
	question.ID = outcome.Question
	c.approved, c.approver, c.Note = &question, approverOf(outcome), outcome.Note
	return approvals.DropDraftOf(c.caller.Detach(), question, outcome.By)
}

// voidApproval gives up the person's yes, if the call has one, and tells them why.
func (c *Call) voidApproval(why string) {
	if c.approved != nil {
		c.session.options.Approvals.Conclude(c.approved.ID, why)
		c.approved = nil
	}
}

func (c *Call) draftIfAway(err error) error {
	if errors.Is(err, errAway) {
		return c.saveDraft(c.Verdict.Reason+" The user is away, so nobody can approve it now.", goOnWithout)
	}
	return err
}

// approverOf names for the record who has answered, if a person has.
func approverOf(o approval.Outcome) string {
	if o.Choice == "" || o.Lapse != "" {
		return ""
	}
	return fmt.Sprintf("%s (%s, %s)", o.By, o.Via, o.Choice)
}

// ask gets a yes for a call, which has done nothing yet and so can be suspended.
func (c *Call) ask(question approval.Question, wait bool) (approval.Outcome, error) {
	d := dialog{session: c.session, client: c.caller.Client(), resumed: c.resumed, wait: wait}
	c.resumed = nil // it answers one question
	if d.client.Resumes {
		d.suspend = c.suspend
	}
	return d.ask(c.caller.Detach(), question)
}

// offerUnconfirmed offers again the grants that would cover the call if their place were known.
func (c *Call) offerUnconfirmed(q *approval.Question) error {
	if c.Verdict.Keep != gate.KeepAlways {
		return nil
	}
	grants, err := c.session.options.Approvals.UnconfirmedFor(c.caller.Detach(), q.Subject, q.Offer)
	if len(grants) > 0 {
		facts := c.facts()
		if facts.Grants = slices.Concat(facts.Grants, grants); c.judge(facts).Runs() {
			q.OfferToConfirm(grants)
		}
	}
	return err
}

// reviewChange asks, once in a session, about all of a server's changed tools.
func (c *Call) reviewChange() error {
	s, change, quarantined := c.session, c.Tool.Source.Change, refusalOf(&c.Verdict)
	if change == nil || c.Tool.Catalog.Config.Team { // a team's pins are not one member's to accept
		return quarantined
	}
	if _, declined := s.refusedChanges.Load(change.Digest()); declined {
		return quarantined
	}
	_, err := c.ask(change.Question(s.about.Principal.Name, s.id()), false)
	no, refused := errors.AsType[*Refusal](err)
	switch {
	case !refused:
		return cmp.Or(err, errAgain)
	case no.Status == gate.Declined:
		s.refusedChanges.Store(change.Digest(), true)
	}
	return quarantined
}
