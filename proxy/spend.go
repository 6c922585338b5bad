package proxy

import (
	"context"
	"errors"

	"github.com/mcpgate/mcpgate/annotations"
	"github.com/mcpgate/mcpgate/internal/budget"
)

func (c *call) spend() (err error) {
	if len(c.tool.budgets) == 0 {
		return nil
	}
	ctx, s := context.Background(), c.session
	if s.proxy.ledger.Stored(s.caller(), c.tool.budgets) {
		ctx = c.request.Detach()
	}
	c.hold, err = s.proxy.ledger.Reserve(ctx, s.caller(), c.tool.budgets)
	return c.refuseIfSpent(err)
}

// remember comes before the call is sent, so that whatever follows from its
// result, on any replica, is decided with it.
func (c *call) remember() error {
	c.session.remember(&c.verdict)
	c.keepHistory()
	if shared := c.session.shared; shared != nil && c.verdict.Level != annotations.Low {
		return shared.save(c.request.Detach())
	}
	c.session.shared.trySave(c.request)
	return nil
}

// checkBudgets keeps a person from being asked about a call that could not run.
func (c *call) checkBudgets() error {
	s := c.session
	return c.refuseIfSpent(s.proxy.ledger.Check(c.request.Detach(), s.caller(), c.tool.budgets))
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
