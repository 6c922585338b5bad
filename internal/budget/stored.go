package budget

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/mcpgate/mcpgate/internal/store"
)

const (
	// leaseLasts is how long a killed replica's calls still count as running.
	leaseLasts = 30 * time.Second
	// A replica frees a slot just after it has replied, so a call that finds none looks again.
	slotWait, slotPoll = 500 * time.Millisecond, 25 * time.Millisecond
)

func (k key) storedName() string {
	return fmt.Sprintf("%q %q %v", k.owner, k.budget.Tool, k.budget.Per)
}

func (h *Hold) stored(k key, limit int64, unit string, meter store.Meter) store.Budget {
	b := k.budget
	stored := store.Budget{Key: k.storedName() + " " + unit, Limit: limit, Window: b.Per}
	if b.Per == 0 {
		stored.Session = k.owner
	}
	if k.leased {
		stored.Meter, stored.Lease = meter, h.ledger.leaseLasts
	}
	return stored
}

func (h *Hold) storedCalls(k key) store.Budget { return h.stored(k, int64(k.budget.Calls), "calls", 0) }

func (h *Hold) storedTime(k key) store.Budget {
	return h.stored(k, k.budget.Time.Microseconds(), "µs", store.Elapsed)
}

func (h *Hold) storedSlots(k key) store.Budget {
	return h.stored(k, int64(k.budget.Parallel), "slots", store.Slots)
}

// used reads a count by asking for more than its limit, which takes nothing.
func (l *Ledger) used(ctx context.Context, b store.Budget) (*store.SpentError, error) {
	_, err := l.store.Spend(ctx, b, b.Limit+1)
	if count, ok := errors.AsType[*store.SpentError](err); ok {
		return count, nil
	}
	return nil, fmt.Errorf("read a budget: %w", err)
}

func (h *Hold) fitsStored(ctx context.Context, k key, running time.Duration) error {
	if err := h.fitsStoredTime(ctx, k, running); err != nil {
		return err
	}
	if err := h.fitsStoredCalls(ctx, k); err != nil {
		return err
	}
	return h.findSlot(ctx, k, false)
}

func (h *Hold) fitsStoredCalls(ctx context.Context, k key) error {
	if k.budget.Calls == 0 {
		return nil
	}
	count, err := h.ledger.used(ctx, h.storedCalls(k))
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
	count, err := h.ledger.used(ctx, h.storedTime(k))
	if err != nil {
		return err
	}
	return h.limitTime(k.budget, time.Duration(count.Used)*time.Microsecond+running, count.Frees)
}

// findSlot looks for room among the calls that run on all replicas, and with take occupies it.
func (h *Hold) findSlot(ctx context.Context, k key, take bool) error {
	if !k.leased || k.budget.Parallel == 0 {
		return nil
	}
	b, amount := h.storedSlots(k), int64(0)
	if !take {
		amount = b.Limit + 1
	}
	for deadline := time.Now().Add(slotWait); ; time.Sleep(slotPoll) {
		charge, err := h.ledger.store.Spend(ctx, b, amount)
		count, refused := errors.AsType[*store.SpentError](err)
		switch {
		case err == nil:
			h.slots = append(h.slots, charge)
			return nil
		case !refused:
			return err
		case count.Used < count.Limit:
			return nil
		case time.Now().After(deadline):
			return crowded(k.budget)
		}
	}
}

// charge takes a slot, spends one call, and opens a charge for its time.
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
	if err := h.findSlot(ctx, k, true); err != nil {
		return err
	}
	if err := spend(&h.calls, h.storedCalls(k), 1, calls(k.budget.Calls)); err != nil {
		return err
	}
	return spend(&h.times, h.storedTime(k), 0, runningTime(k.budget))
}

// keepLeases renews the hold's leases until it ends.
func (h *Hold) keepLeases() {
	ctx, stop := context.WithCancel(context.Background())
	h.stopRenewing = stop
	go func() {
		l := h.ledger
		for tick := time.Tick(l.leaseLasts / 6); ; {
			select {
			case <-ctx.Done():
				return
			case <-tick:
			}
			for _, charge := range slices.Concat(h.slots, h.times) {
				_ = l.store.Renew(ctx, charge, l.leaseLasts) // the next tick tries again
			}
		}
	}()
}

func (h *Hold) settle(charges []store.Charge, used int64) {
	for _, charge := range slices.Backward(charges) {
		if errors.Is(h.ledger.store.Settle(context.Background(), charge, used), store.ErrUnavailable) {
			return // a store that is down refuses the next call, and a lease lapses
		}
	}
}
