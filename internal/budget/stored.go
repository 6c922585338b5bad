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
	// leaseTime is how long a killed replica's calls still count as running.
	leaseTime = 30 * time.Second
	// A replica frees a slot just after it has replied, so a call that finds none looks again.
	slotWait, slotPoll = 500 * time.Millisecond, 25 * time.Millisecond
)

func (k key) storedName() string {
	return fmt.Sprintf("%q %q %v", k.owner, k.budget.Tool, k.budget.Per)
}

func (r *Reservation) stored(k key, limit int64, unit string, meter store.Meter) store.Budget {
	b := k.budget
	stored := store.Budget{Key: k.storedName() + " " + unit, Limit: limit, Window: b.Per}
	if b.Per == 0 {
		stored.Session = k.owner
	}
	if k.leased {
		stored.Meter, stored.Lease = meter, r.ledger.leaseTime
	}
	return stored
}

func (r *Reservation) storedCalls(k key) store.Budget {
	return r.stored(k, int64(k.budget.Calls), "calls", 0)
}

func (r *Reservation) storedTime(k key) store.Budget {
	return r.stored(k, k.budget.Time.Microseconds(), "µs", store.Elapsed)
}

func (r *Reservation) storedSlots(k key) store.Budget {
	return r.stored(k, int64(k.budget.Parallel), "slots", store.Slots)
}

// used reads a count by asking for more than its limit, which takes nothing.
func (l *Ledger) used(ctx context.Context, b store.Budget) (*store.SpentError, error) {
	_, err := l.store.Spend(ctx, b, b.Limit+1)
	if count, ok := errors.AsType[*store.SpentError](err); ok {
		return count, nil
	}
	return nil, fmt.Errorf("read a budget: %w", err)
}

// countStored checks what the store counts, and with take adds the call to it.
func (r *Reservation) countStored(ctx context.Context, running []time.Duration, take bool) error {
	err := r.inherit(ctx)
	for i, k := range r.keys {
		if err != nil || !k.stored {
			continue
		}
		if err = r.fitsStoredTime(ctx, k, running[i]); err == nil && take {
			err = r.charge(ctx, k)
		} else if err == nil {
			err = r.fitsStoredCalls(ctx, k)
		}
	}
	return err
}

// fitsStoredCalls checks the number of calls, and of those that are running.
func (r *Reservation) fitsStoredCalls(ctx context.Context, k key) error {
	if k.budget.Calls > 0 {
		count, err := r.ledger.used(ctx, r.storedCalls(k))
		if err != nil {
			return err
		}
		if count.Used >= count.Limit {
			return spentError(k.budget, calls(k.budget.Calls), count.Frees)
		}
	}
	return r.findSlot(ctx, k, false)
}

func (r *Reservation) fitsStoredTime(ctx context.Context, k key, running time.Duration) error {
	if k.budget.Time == 0 {
		return nil
	}
	<-r.settled
	count, err := r.ledger.used(ctx, r.storedTime(k))
	if err != nil {
		return err
	}
	return r.limitTime(k.budget, time.Duration(count.Used)*time.Microsecond+running, count.Frees)
}

// findSlot looks for room among the calls that run on all replicas, and with take occupies it.
func (r *Reservation) findSlot(ctx context.Context, k key, take bool) error {
	if !k.leased || k.budget.Parallel == 0 {
		return nil
	}
	b, amount := r.storedSlots(k), int64(0)
	if !take {
		amount = b.Limit + 1
	}
	for deadline := time.Now().Add(slotWait); ; time.Sleep(slotPoll) {
		charge, err := r.ledger.store.Spend(ctx, b, amount)
		count, refused := errors.AsType[*store.SpentError](err)
		switch {
		case err == nil:
			r.slots = append(r.slots, charge)
			return nil
		case !refused:
			return err
		case count.Used < count.Limit:
			return nil
		case time.Now().After(deadline):
			return parallelError(k.budget)
		}
	}
}

// charge takes a slot, spends one call, and opens a charge for its time.
func (r *Reservation) charge(ctx context.Context, k key) error {
	spend := func(charges *[]store.Charge, b store.Budget, amount int64, allows string) error {
		if b.Limit == 0 {
			return nil
		}
		charge, err := r.ledger.store.Spend(ctx, b, amount)
		if full, ok := errors.AsType[*store.SpentError](err); ok {
			return spentError(k.budget, allows, full.Frees)
		} else if err == nil {
			*charges = append(*charges, charge)
		}
		return err
	}
	if err := r.findSlot(ctx, k, true); err != nil {
		return err
	}
	if err := spend(&r.calls, r.storedCalls(k), 1, calls(k.budget.Calls)); err != nil {
		return err
	}
	return spend(&r.times, r.storedTime(k), 0, runningTime(k.budget))
}

// keepLeases renews the reservation's leases until it ends.
func (r *Reservation) keepLeases() {
	ctx, stop := context.WithCancel(context.Background())
	r.stopRenewing = stop
	go func() {
		l := r.ledger
		for tick := time.Tick(l.leaseTime / 6); ; {
			select {
			case <-ctx.Done():
				return
			case <-tick:
			}
			for _, charge := range slices.Concat(r.slots, r.times) {
				_ = l.store.Renew(ctx, charge, l.leaseTime) // the next tick tries again
			}
		}
	}()
}

func (r *Reservation) settle(charges []store.Charge, used int64) {
	for _, charge := range slices.Backward(charges) {
		if errors.Is(r.ledger.store.Settle(context.Background(), charge, used), store.ErrUnavailable) {
			return // a store that is down refuses the next call, and a lease lapses
		}
	}
}
