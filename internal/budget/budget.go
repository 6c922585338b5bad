// Package budget counts calls and their time against the policy's budgets.
//
// A session's counts are in memory. Those over a span of time are in the store,
// where they hold for a principal across processes and restarts.
package budget

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"sync"
	"time"

	"github.com/mcpgate/mcpgate/gate"
	"github.com/mcpgate/mcpgate/internal/store"
)

// SpentError says which budget has nothing left.
type SpentError struct{ why string }

func (e *SpentError) Error() string { return e.why }

func spent(b gate.Budget, format string, args ...any) error {
	per := "this session"
	if b.Per > 0 {
		per = "any " + b.Per.String()
	}
	tools := "all tools"
	if b.Tool != "" && b.Tool != "*" {
		tools = b.Tool
	}
	return &SpentError{fmt.Sprintf("The budget for %s in %s is spent: it allows %s.", tools, per, fmt.Sprintf(format, args...))}
}

// Ledger keeps the counts. It is safe for concurrent use.
type Ledger struct {
	store    *store.Store
	settling sync.WaitGroup

	mu     sync.Mutex
	counts map[key]*count
}

// key holds the budget itself, so that a reload keeps the counts of those that
// it leaves alone. The owner is a session, or for a span of time a principal.
type key struct {
	budget gate.Budget
	owner  string
}

type count struct {
	calls int
	time  time.Duration
	open  map[*Hold]struct{}
}

// New returns a Ledger with nothing counted in memory.
func New(s *store.Store) *Ledger { return &Ledger{store: s, counts: map[key]*count{}} }

// Hold is one call's share of its budgets.
type Hold struct {
	// TimeLeft is how long the call may run, or 0 if no budget limits that.
	TimeLeft time.Duration

	ledger       *Ledger
	began        time.Time
	keys         []key
	calls, times []store.Charge
}

// Stored reports whether counting against budgets has to wait for the store.
func Stored(budgets []gate.Budget) bool {
	for _, b := range budgets {
		if b.Per > 0 && (b.Calls > 0 || b.Time > 0) {
			return true
		}
	}
	return false
}

// Take counts a call against all of budgets, which differ from each other, or
// against none. With a [*SpentError] or any other error, the call must not run.
func (l *Ledger) Take(ctx context.Context, session, principal string, budgets []gate.Budget) (*Hold, error) {
	h := &Hold{ledger: l, began: time.Now()}
	for _, b := range budgets {
		k := key{b, session}
		if b.Per > 0 {
			k.owner = principal
		}
		h.keys = append(h.keys, k)
	}
	if err := h.count(); err != nil {
		return nil, err
	}
	for _, k := range h.keys {
		if err := h.charge(ctx, k); err != nil {
			h.Refund()
			return nil, err
		}
	}
	return h, nil
}

func (h *Hold) count() error {
	l := h.ledger
	l.mu.Lock()
	defer l.mu.Unlock()
	for _, k := range h.keys {
		if l.counts[k] == nil {
			l.counts[k] = &count{open: map[*Hold]struct{}{}}
		}
		if err := h.fits(k.budget, l.counts[k]); err != nil {
			return err
		}
	}
	for _, k := range h.keys {
		l.counts[k].calls++
		l.counts[k].open[h] = struct{}{}
	}
	return nil
}

func (h *Hold) fits(b gate.Budget, c *count) error {
	if b.Parallel > 0 && len(c.open) >= b.Parallel {
		return &SpentError{fmt.Sprintf("A budget allows %d such calls at a time, and that many are running.", b.Parallel)}
	}
	if b.Per == 0 && b.Calls > 0 && c.calls >= b.Calls {
		return spent(b, "%d calls", b.Calls)
	}
	if b.Time == 0 {
		return nil
	}
	left := b.Time
	if b.Per == 0 {
		left -= c.time
	}
	for running := range c.open {
		left -= max(h.began.Sub(running.began), 0)
	}
	if left <= 0 {
		return spent(b, "%v of running time", b.Time)
	}
	if h.TimeLeft == 0 || left < h.TimeLeft {
		h.TimeLeft = left
	}
	return nil
}

func (h *Hold) charge(ctx context.Context, k key) error {
	b := k.budget
	spend := func(charges *[]store.Charge, unit string, limit, amount int64, allows string) error {
		if b.Per == 0 || limit == 0 {
			return nil
		}
		name := fmt.Sprintf("%q %q %v %d %s", k.owner, b.Tool, b.Per, limit, unit)
		charge, err := h.ledger.store.Spend(ctx, store.Budget{Key: name, Limit: limit, Window: b.Per}, amount)
		if full, ok := errors.AsType[*store.SpentError](err); ok {
			return spent(b, "%s, and has room again in %v", allows, max(time.Until(full.Frees), time.Second).Round(time.Second))
		} else if err == nil {
			*charges = append(*charges, charge)
		}
		return err
	}
	if err := spend(&h.calls, "calls", int64(b.Calls), 1, fmt.Sprintf("%d calls", b.Calls)); err != nil {
		return err
	}
	return spend(&h.times, "µs", b.Time.Microseconds(), 0, fmt.Sprintf("%v of running time", b.Time))
}

// Release ends the hold of a call that ran. It does not block, and a nil Hold is fine.
func (h *Hold) Release() {
	if h == nil {
		return
	}
	used := time.Since(h.began)
	h.end(0, used)
	if len(h.times) > 0 {
		h.ledger.settling.Go(func() { h.settle(h.times, used.Microseconds()) })
	}
}

// Refund ends the hold of a call that did not run. A nil Hold is fine.
func (h *Hold) Refund() {
	if h != nil {
		h.end(1, 0)
		h.settle(h.calls, 0)
	}
}

func (h *Hold) end(refunded int, used time.Duration) {
	h.ledger.mu.Lock()
	defer h.ledger.mu.Unlock()
	for _, k := range h.keys {
		if c := h.ledger.counts[k]; c != nil {
			delete(c.open, h)
			c.calls, c.time = c.calls-refunded, c.time+used
		}
	}
}

func (h *Hold) settle(charges []store.Charge, used int64) {
	ctx, cancel := context.WithTimeout(context.Background(), 5*time.Second)
	defer cancel()
	for _, charge := range charges {
		_ = h.ledger.store.Settle(ctx, charge, used) // a store that is down refuses the next call
	}
}

// EndSession forgets a session's counts.
func (l *Ledger) EndSession(session string) {
	l.mu.Lock()
	defer l.mu.Unlock()
	maps.DeleteFunc(l.counts, func(k key, _ *count) bool { return k.budget.Per == 0 && k.owner == session })
}

// Close waits until the time of the calls that have ended is in the store.
func (l *Ledger) Close() { l.settling.Wait() }
