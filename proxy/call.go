package proxy

import (
	"context"
	"errors"
	"time"

	"github.com/mcpgate/mcpgate/annotations"
	"github.com/mcpgate/mcpgate/gate"
	"github.com/mcpgate/mcpgate/internal/budget"
	"github.com/mcpgate/mcpgate/internal/front"
	"github.com/mcpgate/mcpgate/internal/machine"
	"github.com/mcpgate/mcpgate/internal/names"
	"github.com/mcpgate/mcpgate/internal/telemetry"
	"github.com/mcpgate/mcpgate/internal/wire"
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
	verdict   gate.Verdict
	// policy is the decision before grants, and approver who said yes.
	policy   gate.Decision
	approver string
	carried  *carried

	hold    *budget.Hold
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

// route finds the tool in a list that its server has confirmed.
func (c *call) route() error {
	modern := c.request.Client.Modern
	for awaited := map[*instance]bool(nil); ; {
		c.catalogue = c.session.catalogue(modern)
		c.tool = c.catalogue.byName[c.name]
		next := c.unconfirmed(awaited)
		if next == nil {
			break
		}
		if awaited == nil {
			awaited = map[*instance]bool{}
		}
		awaited[next] = true
		if _, err := next.await(c.request.Context()); err != nil && (c.tool != nil || c.request.Context().Err() != nil) {
			return unavailable(next, err)
		}
	}
	if c.tool == nil {
		return c.unknownTool()
	}
	c.instance, c.maxResult = c.tool.source.instance, c.tool.settings.MaxResult
	if c.instance.takeRoots(c.request) {
		return c.route()
	}
	if !c.tool.source.listing.live {
		return unavailable(c.instance, errStopped)
	}
	if c.tool.mirrors {
		if err := c.request.CheckParamHeaders(c.tool.def.InputSchema); err != nil {
			return err
		}
	}
	return nil
}

// unconfirmed returns an instance that has the tool, or may turn out to have it,
// and whose list is not current.
func (c *call) unconfirmed(awaited map[*instance]bool) *instance {
	if c.tool != nil {
		src := c.tool.source
		current := src.instance.ready() != nil && src.instance.listing.Load() == src.listing
		if current || awaited[src.instance] {
			return nil
		}
		return src.instance
	}
	for _, src := range c.catalogue.sources {
		if in := src.instance; !awaited[in] && src.couldList(c.name) && (in.ready() == nil || in.listing.Load() != src.listing) {
			return in
		}
	}
	return nil
}

func (src *source) couldList(name string) bool {
	for _, tool := range src.Tools {
		if tool.Alias == name {
			return true
		}
	}
	return names.CouldOwn(src.Prefix, name)
}

func (c *call) unknownTool() error {
	for _, src := range c.catalogue.sources {
		if failure := src.instance.lastFailure(); failure != nil && src.couldList(c.name) {
			return wire.Errorf(wire.CodeInvalidParams, "Unknown tool: %s. The server %q is not running: %v", wire.Visible(c.name), src.Name, failure)
		}
	}
	return wire.Errorf(wire.CodeInvalidParams, "Unknown tool: %s", wire.Visible(c.name))
}

// facts gathers what the gate, which does no I/O, must be told.
func (c *call) facts() gate.Call {
	masker := c.session.proxy.masker
	c.history = c.session.history.Load()
	return gate.Call{
		Arguments: c.arguments, Level: c.catalogue.level(c.tool), Principal: c.session.front.Principal,
		Grants: c.grants, History: *c.history, Resolve: machine.Resolve, Quarantined: c.tool.def.changed,
		CarriesSecret: masker.HasSecret(c.arguments), CarriesMask: masker.HasMask(c.arguments),
	}
}

// judge asks the gate. Its reason quotes the start of long arguments, and the
// start of a secret could not be masked, so beside a secret those quotes go.
func (c *call) judge(facts gate.Call) gate.Verdict {
	v := c.tool.gate.Decide(facts)
	if facts.CarriesSecret {
		v.Reason = withoutCutQuotes(v.Reason)
	}
	return v
}

// decide reads grants only for a call that would otherwise ask, so that a
// revoked one ends at once and a read never waits for the store.
func (c *call) decide() error {
	c.grants, c.approver = nil, ""
	c.verdict = c.judge(c.facts())
	if err := c.catchUp(); err != nil {
		return err
	}
	if c.policy = c.verdict.Decision; c.verdict.Runs() || c.verdict.Keep == gate.KeepNever {
		return nil
	}
	grants, err := c.session.proxy.desk.GrantsFor(c.request.Context(), c.tool.subject(c.session))
	if err != nil || len(grants) == 0 {
		return err
	}
	c.grants = grants
	if c.verdict = c.judge(c.facts()); c.verdict.Runs() {
		c.approver = "grant"
	}
	return nil
}

func (c *call) spend() (err error) {
	if len(c.tool.budgets) == 0 {
		return nil
	}
	ctx, s := context.Background(), c.session
	if s.proxy.ledger.Stored(s.caller(), c.tool.budgets) {
		ctx = c.request.Context()
	}
	c.hold, err = s.proxy.ledger.Take(ctx, s.caller(), c.tool.budgets)
	return c.refuseIfSpent(err)
}

// remember comes before the call is sent, so that whatever follows from its
// result, on any replica, is decided with it.
func (c *call) remember() error {
	c.session.remember(&c.verdict)
	if shared := c.session.shared; shared != nil && c.verdict.Level != annotations.Low {
		return shared.save(c.request.Context())
	}
	c.session.shared.trySave(c.request)
	return nil
}

// checkBudgets keeps a person from being asked about a call that could not run.
func (c *call) checkBudgets() error {
	s := c.session
	return c.refuseIfSpent(s.proxy.ledger.Check(c.request.Context(), s.caller(), c.tool.budgets))
}

func (c *call) refuseIfSpent(err error) error {
	spent, ok := errors.AsType[*budget.SpentError](err)
	if !ok {
		return err
	}
	facts := c.facts()
	facts.Spent = spent.Error()
	if c.verdict = c.judge(facts); c.verdict.Runs() {
		return nil // the gate only observes
	}
	return refusalOf(&c.verdict)
}
