package proxy

import (
	"time"

	"github.com/mcpgate/mcpgate/gate"
	"github.com/mcpgate/mcpgate/internal/approval"
	"github.com/mcpgate/mcpgate/internal/budget"
	"github.com/mcpgate/mcpgate/internal/machine"
	"github.com/mcpgate/mcpgate/internal/wire"
	"github.com/mcpgate/mcpgate/proxy/internal/front"
	"github.com/mcpgate/mcpgate/proxy/internal/telemetry"
)

// call is one tools/call on its way through the gate.
type call struct {
	relay
	began     time.Time
	name      string
	arguments wire.JSON

	catalogue *catalogue
	tool      *tool
	grants    []gate.Grant
	history   *gate.History
	disk      machine.Disk
	verdict   gate.Verdict
	// policy is the decision before grants, and approver who said yes.
	policy   gate.Decision
	approver string
	carried  *carried
	// approved is the question to which a person said yes, if one did.
	approved *approval.Question

	hold    *budget.Reservation
	audit   auditRef
	span    *telemetry.Span
	retried bool
	// ended, if set, is told the outcome.
	ended func(outcome string)
}

// callTool is the path of every tools/call, whatever the transport or revision.
// An allowed read passes it without blocking; [call.Finish] takes the reply.
func (s *session) callTool(r *front.Request) {
	c := s.newCall(r)
	c.run(c.approve)
}

func (c *call) run(approve func() error) {
	for _, step := range [...]func() error{
		c.route,    // find the tool, and wait for its server if need be
		c.decide,   // ask the gate
		approve,    // ask a person, if the gate says so
		c.spend,    // count it against budgets
		c.record,   // above low, be on record before the server hears of it
		c.remember, // add it to the session's history
		c.forward,  // send it, once
	} {
		if err := step(); err != nil {
			c.refuse(err)
			return
		}
	}
}

func (s *session) newCall(r *front.Request) *call {
	return &call{
		relay: relay{session: s, request: r}, began: time.Now(),
		name: r.Params.Get("name").Text(), arguments: r.Params.Get("arguments"),
	}
}

// facts gathers what the gate, which does no I/O, must be told.
func (c *call) facts() gate.Call {
	masker := c.session.proxy.masker
	c.history, c.disk = c.session.history.Load(), machine.Disk{Request: c.request}
	return gate.Call{
		Arguments: c.arguments, Level: c.catalogue.level(c.tool), Principal: c.session.front.Principal,
		Grants: c.grants, History: *c.history, Disk: &c.disk, Quarantined: c.tool.def.changed,
		CarriesSecret: masker.HasSecret(c.arguments), CarriesMask: masker.HasMask(c.arguments),
		Slow: func() { c.request.Detach() },
	}
}

// judge asks the gate. Its reason may have a secret cut short or in lower case,
// which only those who have the arguments can still recognise.
func (c *call) judge(facts gate.Call) gate.Verdict {
	v := c.tool.gate.Decide(facts)
	c.disk = machine.Disk{} // a call that waits need not keep its listings
	if facts.CarriesSecret {
		v.Reason = c.session.proxy.masker.Derived(withoutCutQuotes(v.Reason), c.arguments)
	}
	return v
}

// decide reads grants only for a call that would otherwise ask, so that a
// revoked one ends at once and a read never waits for the store.
func (c *call) decide() error {
	c.grants, c.approver = nil, ""
	if c.verdict = c.judge(c.facts()); c.learnSecrets() {
		c.verdict = c.judge(c.facts())
	}
	if err := c.catchUp(); err != nil {
		return err
	}
	if c.policy = c.verdict.Decision; c.verdict.Runs() || c.verdict.Keep == gate.KeepNever {
		return nil
	}
	grants, err := c.session.proxy.desk.GrantsFor(c.request.Detach(), c.tool.subject(c.session), c.verdict.Offer)
	if err != nil || len(grants) == 0 {
		return err
	}
	c.grants = grants
	if c.verdict = c.judge(c.facts()); c.verdict.Runs() {
		c.approver = "grant"
	}
	return nil
}
