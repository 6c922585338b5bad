package admit

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"sync"
	"time"

	"github.com/mcpgate/mcpgate/gate"
	"github.com/mcpgate/mcpgate/internal/approval"
	"github.com/mcpgate/mcpgate/internal/history"
	"github.com/mcpgate/mcpgate/internal/store"
	"github.com/mcpgate/mcpgate/internal/wire"
)

// Connections admits those of one sandboxed server. Nothing tells which of its calls a connection is for,
// so each that it may be for must allow it. The zero value is ready, and safe for concurrent use.
type Connections struct {
	mu sync.Mutex
	// running is oldest first. last has each principal's latest claim, whose call may have left a process behind.
	running []*Claim
	last    map[string]*Claim
	// answers and waiting are by [attempt.key]. answered counts the answers so far.
	answers  map[string]*answer
	answered int
	waiting  map[string]*waiter
	// asking means that a task is putting the questions, and withdraw ends the one that is open.
	asking   bool
	withdraw func()
}

// Connection is a server's request for one.
type Connection struct {
	To gate.Connection
	// Written is the host as the server spelled it.
	Written string
	// LookUp, if set, finds To's addresses. A query tells the name to others, so the name is judged first.
	LookUp func(context.Context) ([]gate.Address, error)
	// Background means that it is a browser's own business, which nobody is asked or told about.
	Background bool
}

// attempt is a connection on its way through the gate.
type attempt struct {
	Connection
	// claims are those that it may be for. The first is the one to ask, and to record it for.
	claims []*Claim
	// verdict is the strictest of theirs, policy the first one's decision before grants, and past its history.
	verdict  gate.Verdict
	policy   gate.Decision
	past     *gate.History
	approver string
	// leadsTo is the [gate.Verdict.LeadsTo] of any claim's verdict.
	leadsTo string
	// until ends when the yes that admits the connection does.
	until context.Context
}

// key is the same for connections that one answer is for. The two ports of the web are one site.
func (a *attempt) key() string {
	if a.To.Port == 80 || a.To.Port == 443 {
		return a.To.Host + " " + a.leadsTo
	}
	return a.To.String() + " " + a.leadsTo
}

// Admit returns a context for as long as the connection may stay open, or a [*Refusal] or the error of
// its look-up. fallback has the claim for a server that has had no call, or that fetches its own package.
func (cs *Connections) Admit(ctx context.Context, c Connection, fallback *Claim) (context.Context, error) {
	a, began := &attempt{Connection: c, until: context.Background()}, time.Now()
	err := cs.approve(ctx, a, fallback)
	var notFound error
	for i, claim := range a.claims {
		if err == nil && (i == 0 || claim.runs()) {
			err = claim.remember(ctx, &a.verdict, a.past)
		}
	}
	if err == nil && c.LookUp != nil {
		if a.To.Addresses, notFound = c.LookUp(ctx); notFound == nil {
			err = cs.approve(ctx, a, fallback)
		}
	}
	if err == nil {
		outcome := store.OutcomeOK
		if notFound != nil {
			outcome = store.OutcomeError
		}
		if err = cs.record(context.WithoutCancel(ctx), a, began, outcome); err == nil {
			return a.until, notFound
		}
	}
	no := a.refusal(err)
	if a.verdict.Runs() || a.verdict.Reason == no.Reason {
		a.verdict.Reason = no.Reason
	} else {
		a.verdict.Reason += " " + no.Reason // the record keeps why it was asked about
	}
	cs.noteRefusal(a, no)
	_ = cs.record(ctx, a, began, cmp.Or(no.Outcome, string(no.Status))) // a refusal's is only queued
	return nil, no
}

// approve returns nil once the policy, a grant or a person allows the connection.
func (cs *Connections) approve(ctx context.Context, a *attempt, fallback *Claim) error {
	for range maxQuestions {
		answered := cs.attribute(a, fallback)
		if err := a.decide(ctx); err != nil {
			return err
		}
		if !a.verdict.Runs() && a.verdict.Decision == gate.Deny {
			return refusalOf(&a.verdict)
		}
		if err := cs.consult(ctx, a, answered); !errors.Is(err, errAgain) {
			return err
		}
	}
	return &Refusal{Status: gate.Declined, Reason: "The policy kept changing while the connection waited for approval."}
}

// attribute finds a's claims, and returns the count of answers before it is decided.
func (cs *Connections) attribute(a *attempt, fallback *Claim) (answered int) {
	cs.mu.Lock()
	defer cs.mu.Unlock()
	a.claims = slices.Clone(cs.running)
	slices.Reverse(a.claims)
	for _, last := range cs.last {
		if !slices.ContainsFunc(cs.running, func(c *Claim) bool { return c.principal() == last.principal() }) {
			a.claims = append(a.claims, last)
		}
	}
	if len(a.claims) == 0 || a.To.Registry {
		a.claims = []*Claim{fallback}
	}
	return cs.answered
}

// decide asks the gate for each claim, under the config and the grants of this moment.
func (a *attempt) decide(ctx context.Context) error {
	a.approver = ""
	for i, claim := range a.claims {
		facts, err := claim.facts(ctx, a)
		if err != nil {
			return err
		}
		v := claim.decide(a, facts)
		if i == 0 {
			a.policy, a.past = v.Decision, &facts.History
		}
		a.leadsTo = cmp.Or(a.leadsTo, v.LeadsTo)
		if !v.Runs() && v.Keep != gate.KeepNever {
			s := claim.session
			if facts.Grants, err = s.options.Approvals.GrantsFor(ctx, claim.subject(), v.Offer); err != nil {
				return err
			}
			facts.Grants = append(facts.Grants, claim.grantsOfCall()...)
			if v = claim.decide(a, facts); v.Runs() {
				a.approver = store.ByGrant
			}
		}
		if claim.approvedWithCall(a.To.Host, v) {
			a.until, v.Decision, v.Reason = claim.running, gate.Allow, "The call that names this host was approved."
		}
		if i == 0 || a.verdict.Runs() && !v.Runs() {
			a.verdict = v
		} else if !v.Runs() && a.verdict.Decision != gate.Deny {
			a.verdict = a.stricter(v)
		}
	}
	if !a.verdict.Runs() {
		a.approver = ""
	}
	if slices.ContainsFunc(a.claims, func(c *Claim) bool { return c.session != a.claims[0].session }) {
		a.verdict.Keep = gate.KeepNever // one session's grant would not do for the others
	}
	return nil
}

// stricter returns the verdict, of a's and other, whose yes would do for both.
func (a *attempt) stricter(other gate.Verdict) gate.Verdict {
	switch {
	case other.Decision == gate.Deny:
		return other
	case approval.Satisfies(a.verdict, other):
		return a.verdict
	case approval.Satisfies(other, a.verdict):
		return other
	}
	other.Decision, other.Status, other.Next = gate.Deny, gate.Denied, "Make one call at a time."
	other.Reason = "It may be for any of several calls, whose rules ask for different approvers."
	return other
}

// facts are what the gate must know of the claim's session, with what its other processes have seen.
func (c *Claim) facts(ctx context.Context, a *attempt) (gate.Call, error) {
	s := c.session
	if s.shared != nil && s.ctx.Err() == nil {
		if err := s.shared.save(ctx); err != nil {
			return gate.Call{}, err
		}
	}
	if !s.about.OwnHistory {
		if err := c.asCall(ctx).recall(history.Relevant([]string{a.To.Host})); err != nil {
			return gate.Call{}, err
		}
	}
	return gate.Call{
		Arguments: c.arguments, Principal: s.about.Principal, History: *s.history.Now(),
		CarriesSecret: s.options.Masker.HasSecret(wire.Quote(a.Written)),
	}, nil
}

func (c *Claim) decide(a *attempt, facts gate.Call) gate.Verdict {
	return c.session.options.Config().Policy.DecideConnection(a.To, c.tool, c.definition, c.source.Facts, facts)
}

// masked is for text that may have the host, which is in lower case by now.
func (a *attempt) masked(text string) string {
	return a.claims[0].session.options.Masker.Derived(text, wire.Quote(a.Written))
}

// refusal words err for the program and the model.
func (a *attempt) refusal(err error) *Refusal {
	no := a.claims[0].session.refusalFor(err)
	if no.Outcome == store.OutcomeCancelled {
		no.Reason, no.Next = "The program gave up before a person had answered.", "Run it again, with a longer time-out if it has one."
	}
	no.Reason, no.Next = a.masked(no.Reason), a.masked(no.Next)
	return no
}
