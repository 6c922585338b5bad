package budget

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/mcpgate/mcpgate/internal/background"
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

// countStored checks what the store counts, and with take adds the call to it.
func (r *Reservation) countStored(ctx context.Context, running []time.Duration, take bool) error {
	err := r.inherit(ctx)
	for i, k := range r.keys {
		if err != nil || !k.stored {
			continue
		}
		if err = r.fitsStoredTime(ctx, k, running[i]); err == nil {
			err = r.charge(ctx, k, take)
		}
	}
	return err
}

func (r *Reservation) fitsStoredTime(ctx context.Context, k key, running time.Duration) error {
	if k.budget.Time == 0 {
		return nil
	}
	<-r.settled
	count, err := r.spend(ctx, nil, r.storedTime(k), 0, false)
	if err != nil {
		return err
	}
	return r.limitTime(k.budget, time.Duration(count.Used)*time.Microsecond+running, count.Frees)
}

// spend takes amount from b and adds that to charges, or else returns b's count. Without take it always
// returns the count, which it reads by asking for more than the limit.
func (r *Reservation) spend(ctx context.Context, charges *[]store.Charge, b store.Budget, amount int64, take bool) (*store.SpentError, error) {
	if !take {
		amount = b.Limit + 1
	}
	charge, err := r.ledger.store.Spend(ctx, b, amount)
	if count, refused := errors.AsType[*store.SpentError](err); refused {
		return count, nil
	}
	if err == nil {
		*charges = append(*charges, charge)
	}
	return nil, err
}

func isFull(count *store.SpentError) bool { return count != nil && count.Used >= count.Limit }

// findSlot looks for room among the calls that run on all replicas, and with take occupies it.
func (r *Reservation) findSlot(ctx context.Context, k key, take bool) error {
	if !k.leased || k.budget.Parallel == 0 {
		return nil
	}
	for deadline := time.Now().Add(slotWait); ; time.Sleep(slotPoll) {
		if count, err := r.spend(ctx, &r.slots, r.storedSlots(k), 0, take); !isFull(count) {
			return err
		}
		if time.Now().After(deadline) {
			return parallelError(k.budget)
		}
	}
}

// charge looks for a slot and for room for one call. With take it spends both, and opens a charge for the call's time.
func (r *Reservation) charge(ctx context.Context, k key, take bool) error {
	spend := func(charges *[]store.Charge, b store.Budget, amount int64, allows string) error {
		if b.Limit == 0 {
			return nil
		}
		count, err := r.spend(ctx, charges, b, amount, take)
		if isFull(count) {
			return spentError(k.budget, allows, count.Frees)
		}
		return err
	}
	if err := r.findSlot(ctx, k, take); err != nil {
		return err
	}
	if err := spend(&r.calls, r.storedCalls(k), 1, calls(k.budget.Calls)); err != nil || !take {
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
		for background.Sleep(ctx, l.leaseTime/6) {
			for _, charge := range slices.Concat(r.slots, r.times) {
				_ = l.store.Renew(ctx, charge, l.leaseTime) // the next round tries again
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
