package proxy

import (
	"errors"
	"fmt"
	"path/filepath"
	"slices"

	"github.com/mcpgate/mcpgate/gate"
	"github.com/mcpgate/mcpgate/internal/approval"
	"github.com/mcpgate/mcpgate/internal/approval/preview"
	"github.com/mcpgate/mcpgate/internal/wire"
)

// maxAskings bounds how often one call is asked about while things change under it.
const maxAskings = 200

// errAgain means that a call must be decided afresh.
var errAgain = errors.New("decide again")

// errLapsed is errAgain after a yes that no longer holds.
var errLapsed = fmt.Errorf("the yes has lapsed: %w", errAgain)

// approve returns nil once the call may run: by the policy, or by a person's yes.
func (c *call) approve() error {
	if c.verdict.Runs() && c.request.RequestState == "" {
		return nil
	}
	if err := c.takeCarried(); err != nil {
		return err
	}
	for range maxAskings {
		again := c.approveOnce()
		if !errors.Is(again, errAgain) {
			return again
		}
		if err := c.route(); err != nil {
			return err
		}
		if err := c.decide(); err != nil {
			return err
		}
		if errors.Is(again, errLapsed) && len(c.grants) > 0 { // a grant that came with the yes must not stand in for it
			c.grants, c.approver = nil, ""
			c.verdict = c.judge(c.facts())
		}
	}
	return &refusal{status: gate.Declined, reason: "The call kept changing while it waited for approval.", next: "Make it again."}
}

func (c *call) approveOnce() error {
	v := &c.verdict
	switch {
	case v.Runs() && c.carried != nil && c.carried.Choice == approval.No:
		return declinedByClient(false) // another answer allowed it meanwhile, but this one is a no
	case v.Runs():
		return nil
	case v.Status == gate.Quarantined:
		return c.review()
	case v.Decision == gate.Deny:
		return refusalOf(v)
	case v.Decision == gate.RunAsDraftOnly:
		return c.saveDraft()
	case declinedVisit(c.request):
		return wire.Errorf(wire.CodeInternal, "The server needs the user to visit a page first, and that was declined.")
	}
	if err := c.checkBudgets(); err != nil {
		return err
	}
	question := c.question(c.tool, *v)
	if err := c.offerUnconfirmed(&question); err != nil {
		return err
	}
	outcome, err := c.ask(question, true)
	if err != nil {
		return err
	}
	if err := c.stillApproved(question); err != nil {
		return err
	}
	c.approved, c.approver = &question, fmt.Sprintf("%s (%s, %s)", outcome.By, outcome.Via, outcome.Choice)
	return nil
}

// ask is [session.ask] for a call, which a modern client can make again with the answer.
func (c *call) ask(question approval.Question, wait bool) (approval.Outcome, error) {
	a := asking{request: c.request, question: question, repeatable: true, wait: wait, carried: c.carried}
	c.carried = nil // it answers one question
	outcome, err := c.session.ask(c.request.Detach(), a)
	if away, ok := errors.AsType[*sendAway](err); ok {
		err = c.suspend(away.question)
	}
	return outcome, err
}

// stillApproved checks that a yes is still for this call: the tool, the config or
// a file may have changed while the person thought.
func (c *call) stillApproved(asked approval.Question) error {
	if err := c.route(); err != nil {
		return err
	}
	if asked.StaleReason(c.questionNow()) != "" {
		return errLapsed
	}
	return nil
}

// questionNow is what a person would be shown of the call at this moment, even if it would run unasked.
func (c *call) questionNow() approval.Question {
	facts := c.facts()
	facts.Describe = true
	return c.question(c.tool, c.judge(facts))
}

// offerUnconfirmed offers again the grants that would cover the call if their place were known.
func (c *call) offerUnconfirmed(q *approval.Question) error {
	if c.verdict.Keep != gate.KeepAlways {
		return nil
	}
	grants, err := c.session.proxy.desk.UnconfirmedFor(c.request.Detach(), q.Subject, q.Offer)
	if len(grants) > 0 {
		facts := c.facts()
		if facts.Grants = slices.Concat(facts.Grants, grants); c.judge(facts).Runs() {
			q.OfferToConfirm(grants)
		}
	}
	return err
}

func (c *call) question(t *tool, v gate.Verdict) approval.Question {
	masker := c.session.proxy.masker
	v.Reason = masker.Text(v.Reason)
	if t.def.unaccepted {
		v.Reason += " The tool is new since its server was pinned; " + c.catalogue.settings.advise("`mcpgate review` accepts it.", "whoever runs mcpgate can accept it.")
		v.OffersTrust = v.OffersTrust && !t.source.trusted
	}
	q := approval.NewQuestion(t.subject(c.session), v, c.arguments, masker.JSON(c.arguments))
	q.Roots = t.source.roots
	c.session.nameClient(&q, c.request)
	if v.Diff || t.source.facts.Local {
		q.Preview = preview.Build(preview.Call{
			Tool: t.def.Name, Schema: wire.JSON(t.def.InputSchema), Arguments: c.arguments,
			Writes: v.Writes, WantsDiff: v.Diff, Readable: t.source.readable(), Mask: masker.Content,
		})
	}
	if v.OffersTrust {
		q.TrustTools = c.catalogue.unaskedIfTrusted(t.source, c.session.front.Principal)
	}
	return q
}

// readable lists the folders that a local server is known to be able to read.
func (src *source) readable() []string {
	if len(src.facts.Dirs) == 0 {
		return nil
	}
	if box := src.Sandbox; box != nil {
		return append(append([]string(nil), box.Read...), box.Write...)
	}
	if named := src.currentFacts().Dirs[1:]; len(named) > 0 {
		return append(append([]string(nil), named...), src.facts.Scope...)
	}
	return []string{filepath.VolumeName(src.facts.Dirs[0]) + string(filepath.Separator)} // it runs as we do
}

func (c *catalogue) unaskedIfTrusted(src *source, principal gate.Principal) (count int) {
	for _, t := range c.tools {
		if t.source == src && !t.def.unaccepted && t.bind(c.settings.gate, true).Baseline(gate.Call{Principal: principal}).Decision == gate.Allow {
			count++
		}
	}
	return count
}

// review asks, once in a session, about all of a server's changed tools.
func (c *call) review() error {
	s, change := c.session, c.tool.source.listing.change
	quarantined := refusalOf(&c.verdict)
	if change == nil || c.catalogue.settings.team || s.hasReviewed(change.Digest()) { // a team's pins are not one member's to accept
		return quarantined
	}
	_, err := c.ask(change.Question(s.front.Principal.Name, s.id()), false)
	no, refused := errors.AsType[*refusal](err)
	switch {
	case err == nil:
		c.instance.repin()
		return errAgain
	case !refused:
		return err
	case no.status == gate.Declined:
		s.mu.Lock()
		defer s.mu.Unlock()
		s.reviewed[change.Digest()] = true
	}
	return quarantined
}

func (s *session) hasReviewed(change string) bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.reviewed[change]
}
