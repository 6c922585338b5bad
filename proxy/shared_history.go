package proxy

import (
	"context"
	"slices"
	"strings"

	"github.com/mcpgate/mcpgate/annotations"
	"github.com/mcpgate/mcpgate/gate"
)

// A history is stored as a set of facts.
const (
	factPrivate = "read private"
	factOutside = "saw outside"
	factContact = "contacted "
)

func factsSince(old, now *gate.History) (facts []string) {
	if now.ReadPrivate && !old.ReadPrivate {
		facts = append(facts, factPrivate)
	}
	if now.SawOutside && !old.SawOutside {
		facts = append(facts, factOutside)
	}
	for target := range now.Contacted {
		if !old.Contacted[target] {
			facts = append(facts, factContact+target)
		}
	}
	return facts
}

// catchUp gives a call of a shared session what it needs of the store: the
// session's id for grants and budgets and, if it is outbound, what the other
// replicas have seen. It then decides again. A plain read needs neither.
func (c *call) catchUp() error {
	shared, v := c.session.shared, &c.verdict
	if shared == nil || v.Decision == gate.Deny && !v.Runs() ||
		v.Runs() && v.Level == annotations.Low && len(v.Outbound) == 0 && len(c.tool.budgets) == 0 {
		return nil
	}
	if err := shared.save(c.request.Context()); err != nil || len(v.Outbound) == 0 {
		return err
	}
	if err := c.session.recall(c.request.Context(), v.Outbound); err != nil {
		return err
	}
	c.verdict = c.judge(c.facts())
	return nil
}

// recall adds to the history what the store knows that bears on a call to targets.
func (s *session) recall(ctx context.Context, targets []string) error {
	facts := []string{factPrivate, factOutside}
	for _, target := range targets {
		facts = append(facts, factContact+target)
	}
	ctx, cancel := context.WithTimeout(ctx, storeWait)
	defer cancel()
	known, err := s.proxy.store.KnownFacts(ctx, s.id(), facts)
	elsewhere := gate.Verdict{ReadsPrivate: slices.Contains(known, factPrivate), TakesInOutside: slices.Contains(known, factOutside)}
	for _, fact := range known {
		if target, ok := strings.CutPrefix(fact, factContact); ok {
			elsewhere.Outbound = append(elsewhere.Outbound, target)
		}
	}
	s.remember(&elsewhere)
	return err
}
