package admit

import (
	"strconv"
	"strings"

	"github.com/mcpgate/mcpgate/annotations"
	"github.com/mcpgate/mcpgate/gate"
	"github.com/mcpgate/mcpgate/internal/catalog"
	"github.com/mcpgate/mcpgate/internal/machine"
	"github.com/mcpgate/mcpgate/internal/redact"
	"github.com/mcpgate/mcpgate/internal/store"
	"github.com/mcpgate/mcpgate/internal/wire"
)

func (c *Call) route() (err error) {
	if c.Tool, err = c.caller.Route(); c.Tool != nil {
		c.Name = c.Tool.Name
	}
	return err
}

// decide reads grants only for a call that would otherwise ask, so that a
// revoked one ends at once and a read never waits for the store.
func (c *Call) decide() error {
	if err := c.route(); err != nil {
		return err
	}
	c.judged, c.grants, c.approver, c.newRemote = c.Tool, nil, "", false
	c.Verdict = c.judge(c.facts())
	// The gate must know a secret in the arguments. A read that runs sends nothing out,
	// so it leaves changed files to the look before its result.
	if masker := c.session.options.Masker; masker.Stale(c.Verdict.Level == annotations.Low && c.Verdict.Decision == gate.Allow, c.Arguments, c.Tool.Source.Facts.Dirs) {
		c.caller.Detach()
		masker.Update()
		c.Verdict = c.judge(c.facts())
	}
	if err := c.catchUp(); err != nil {
		return err
	}
	c.checkRemotes()
	if c.policy = c.Verdict.Decision; c.Verdict.Runs() || c.Verdict.Keep == gate.KeepNever {
		return nil
	}
	grants, err := c.session.options.Approvals.GrantsFor(c.caller.Detach(), c.subject(c.Tool), c.Verdict.Offer)
	if err != nil || len(grants) == 0 {
		return err
	}
	c.grants = grants
	if c.Verdict = c.judge(c.facts()); c.Verdict.Runs() {
		c.approver = store.ByGrant
	}
	return nil
}

// Explain decides the call, step by step. It asks, spends and records nothing.
func (c *Call) Explain() (gate.Verdict, error) {
	if err := c.decide(); err != nil {
		return gate.Verdict{}, err
	}
	facts := c.facts()
	facts.Explain = true
	return c.Tool.Decide(facts), nil
}

// factsOf gathers what the gate, which does no I/O, must be told of any call.
func factsOf(masker *redact.Masker, arguments wire.JSON, who gate.Principal, past *gate.History, disk *machine.Disk) gate.Call {
	return gate.Call{
		Arguments: arguments, Principal: who, History: *past, Disk: disk,
		CarriesSecret: masker.HasSecret(arguments), CarriesMask: masker.HasMask(arguments),
	}
}

func (c *Call) facts() gate.Call {
	s := c.session
	c.history, c.disk = s.history.Now(), machine.Disk{Request: c.caller}
	facts := factsOf(s.options.Masker.Masker, c.Arguments, s.about.Principal, c.history, &c.disk)
	facts.Grants, facts.NoCheckpoint, facts.Slow = c.grants, c.noCheckpoint, func() { c.caller.Detach() }
	facts.NewRemote = c.newRemote
	return facts
}

// judge asks the gate. Its reason may have a secret cut short or in lower case,
// which only those who have the arguments can still recognise.
func (c *Call) judge(facts gate.Call) gate.Verdict {
	v := c.Tool.Decide(facts)
	c.disk = machine.Disk{} // a call that waits need not keep its listings
	if facts.CarriesSecret {
		v.Reason = c.session.options.Masker.Derived(withoutCutQuotes(v.Reason), c.Arguments)
	}
	return v
}

// withoutCutQuotes empties each quotation that ends in an ellipsis.
func withoutCutQuotes(text string) string {
	const cut = `…"`
	var kept strings.Builder
	for text != "" {
		piece, err := strconv.QuotedPrefix(text)
		if err != nil || piece[0] != '"' {
			piece = text[:1]
		}
		if text = text[len(piece):]; strings.HasSuffix(piece, cut) {
			piece = `"` + cut
		}
		kept.WriteString(piece)
	}
	return kept.String()
}

// HoldsFor reports whether a running call would also have been admitted with its tool
// as it is in now. It may be called concurrently.
func (c *Call) HoldsFor(now *catalog.Tool) bool {
	s := c.session
	facts := factsOf(s.options.Masker.Masker, c.Arguments, s.about.Principal, c.history, &machine.Disk{})
	facts.Grants, facts.NoCheckpoint, facts.NewRemote = c.grants, c.noCheckpoint, c.newRemote
	v := now.Decide(facts)
	return v.Runs() || c.approved != nil && c.approved.StaleReason(c.question(now, v)) == ""
}
