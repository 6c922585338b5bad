package budget

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/mcpgate/mcpgate/internal/store"
)

// settleWait bounds a write to the store that no call waits for.
const settleWait = 5 * time.Second

func (k key) stored(limit int64, unit string) store.Budget {
	b := k.budget
	return store.Budget{Key: fmt.Sprintf("%q %q %v %d %s", k.owner, b.Tool, b.Per, limit, unit), Limit: limit, Window: b.Per}
}

func (k key) storedCalls() store.Budget { return k.stored(int64(k.budget.Calls), "calls") }
func (k key) storedTime() store.Budget  { return k.stored(k.budget.Time.Microseconds(), "µs") }

// used reads a count by asking for more than its limit, which takes nothing.
func (l *Ledger) used(ctx context.Context, b store.Budget) (*store.SpentError, error) {
	_, err := l.store.Spend(ctx, b, b.Limit+1)
	if count, ok := errors.AsType[*store.SpentError](err); ok {
		return count, nil
	}
	return nil, fmt.Errorf("read a budget: %w", err)
}

func (h *Hold) fitsStoredCalls(ctx context.Context, k key) error {
	if k.budget.Calls == 0 {
		return nil
	}
	count, err := h.ledger.used(ctx, k.storedCalls())
	if err == nil && count.Used >= count.Limit {
		return spent(k.budget, calls(k.budget.Calls), count.Frees)
	}
	return err
}

func (h *Hold) fitsStoredTime(ctx context.Context, k key, running time.Duration) error {
	if k.budget.Time == 0 {
		return nil
	}
	<-h.settled
	count, err := h.ledger.used(ctx, k.storedTime())
	if err != nil {
		return err
	}
	return h.limitTime(k.budget, time.Duration(count.Used)*time.Microsecond+running, count.Frees)
}

// charge spends one call, and opens a charge for its time.
func (h *Hold) charge(ctx context.Context, k key) error {
	spend := func(charges *[]store.Charge, b store.Budget, amount int64, allows string) error {
		if b.Limit == 0 {
			return nil
		}
		charge, err := h.ledger.store.Spend(ctx, b, amount)
		if full, ok := errors.AsType[*store.SpentError](err); ok {
			return spent(k.budget, allows, full.Frees)
		} else if err == nil {
			*charges = append(*charges, charge)
		}
		return err
	}
	if err := spend(&h.calls, k.storedCalls(), 1, calls(k.budget.Calls)); err != nil {
		return err
	}
	return spend(&h.times, k.storedTime(), 0, runningTime(k.budget))
}

func (h *Hold) settle(charges []store.Charge, used int64) {
	ctx, cancel := context.WithTimeout(context.Background(), settleWait)
	defer cancel()
	for _, charge := range charges {
		_ = h.ledger.store.Settle(ctx, charge, used) // a store that is down refuses the next call
	}
}
