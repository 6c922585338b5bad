// Package budget counts calls and their time against the policy's budgets.
//
// A session's counts are in memory. Those over a span of time are in the store,
// where they hold for a principal across processes and restarts. So are those of
// a session that replicas share. Among replicas a running call holds a lease.
package budget

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/mcpgate/mcpgate/gate"
	"github.com/mcpgate/mcpgate/internal/store"
)

// SpentError says which budget has nothing left.
type SpentError struct{ why string }

func (e *SpentError) Error() string { return e.why }

// spent says what b allows, and when it frees some of that, if it does.
func spent(b gate.Budget, allows string, frees time.Time) error {
	per := "this session"
	if b.Per > 0 {
		per = "any " + span(b.Per)
	}
	tools := "all tools"
	if b.Tool != "*" {
		tools = b.Tool
	}
	if !frees.IsZero() {
		allows += ", and has room again in " + span(max(time.Until(frees), time.Second).Round(time.Second))
	}
	return &SpentError{fmt.Sprintf("The budget for %s in %s is spent: it allows %s.", tools, per, allows)}
}

func crowded(b gate.Budget) error {
	return &SpentError{fmt.Sprintf("A budget allows %s at a time, and as many are running.", calls(b.Parallel))}
}

// span spells a duration as a config does: 1h, not 1h0m0s.
func span(d time.Duration) string {
	return strings.NewReplacer("h0m0s", "h", "m0s", "m").Replace(d.String())
}

func calls(n int) string {
	if n == 1 {
		return "1 call"
	}
	return fmt.Sprintf("%d calls", n)
}

func runningTime(b gate.Budget) string { return span(b.Time) + " of running time" }

// Caller is whose budgets a call counts against.
type Caller struct {
	Session, Principal string
	// Shared means that Session is the store's, and is served by several replicas.
	Shared bool
}

// Ledger keeps the counts. It is safe for concurrent use.
type Ledger struct {
	store      *store.Store
	leaseLasts time.Duration

	mu     sync.Mutex
	counts map[countName]*count
	// settled is closed once the time of the calls that have ended is in the store.
	settled chan struct{}
}

// key is a budget as it applies to one owner: a session, or for a span of time a principal.
type key struct {
	budget gate.Budget
	owner  string
	// stored means that the store counts calls and time, and leased that it knows which calls are running too.
	stored, leased bool
}

// countName names a count in memory.
type countName struct {
	owner, tool     string
	session, leased bool
}

func (k key) name() countName { return countName{k.owner, k.budget.Tool, k.budget.Per == 0, k.leased} }

func (l *Ledger) keyOf(who Caller, b gate.Budget) key {
	if b.Per == 0 {
		return key{b, who.Session, who.Shared, who.Shared}
	}
	leased := l.store.Replicated()
	return key{b, who.Principal, leased || b.Calls > 0 || b.Time > 0, leased}
}

type count struct {
	calls int
	time  time.Duration
	open  map[*Hold]struct{}
	// inherited holds the budgets for which the store's counts are up to date with edits.
	inherited []key
}

// New returns a Ledger with nothing counted in memory.
func New(s *store.Store) *Ledger {
	l := &Ledger{store: s, leaseLasts: leaseLasts, counts: map[countName]*count{}, settled: make(chan struct{})}
	close(l.settled)
	return l
}

// Hold is one call's share of its budgets.
type Hold struct {
	// TimeLeft is how long the call may run, or 0 if no budget limits that.
	TimeLeft time.Duration

	ledger              *Ledger
	began               time.Time
	settled             <-chan struct{} // the ledger's, when the call was counted
	keys                []key
	calls, times, slots []store.Charge
	stopRenewing        context.CancelFunc // nil without leases
}

// Stored reports whether counting against budgets has to wait for the store.
func (l *Ledger) Stored(who Caller, budgets []gate.Budget) bool {
	return slices.ContainsFunc(budgets, func(b gate.Budget) bool { return l.keyOf(who, b).stored })
}

// Take counts a call against all of budgets, or against none.
// With a [*SpentError] or any other error, the call must not run.
func (l *Ledger) Take(ctx context.Context, who Caller, budgets []gate.Budget) (*Hold, error) {
	h := l.newHold(who, budgets)
	running, err := h.count(true)
	if err != nil {
		return nil, err
	}
	if err := h.inherit(ctx); err != nil {
		h.Refund()
		return nil, err
	}
	for i, k := range h.keys {
		if !k.stored {
			continue
		}
		if err = h.fitsStoredTime(ctx, k, running[i]); err == nil {
			err = h.charge(ctx, k)
		}
		if err != nil {
			h.Refund()
			return nil, err
		}
	}
	if len(h.slots)+len(h.times) > 0 && l.store.Replicated() {
		h.keepLeases()
	}
	return h, nil
}

// Check returns the error that Take would, and counts nothing.
func (l *Ledger) Check(ctx context.Context, who Caller, budgets []gate.Budget) error {
	h := l.newHold(who, budgets)
	running, err := h.count(false)
	if err == nil {
		err = h.inherit(ctx)
	}
	for i := 0; i < len(h.keys) && err == nil; i++ {
		if k := h.keys[i]; k.stored {
			err = h.fitsStored(ctx, k, running[i])
		}
	}
	return err
}

func (l *Ledger) newHold(who Caller, budgets []gate.Budget) *Hold {
	h := &Hold{ledger: l, began: time.Now()}
	for _, b := range merge(budgets) {
		h.keys = append(h.keys, l.keyOf(who, b))
	}
	return h
}

// count checks what is kept in memory, and with take adds the call to it. For
// each budget it returns the time that running calls have used so far.
func (h *Hold) count(take bool) ([]time.Duration, error) {
	l := h.ledger
	l.mu.Lock()
	defer l.mu.Unlock()
	running := make([]time.Duration, len(h.keys))
	for i, k := range h.keys {
		c := l.counts[k.name()]
		if c == nil {
			c = l.newCount(k.name())
			l.counts[k.name()] = c
		}
		if k.budget.Time > 0 && !k.leased {
			for other := range c.open {
				running[i] += max(h.began.Sub(other.began), 0)
			}
		}
		if err := h.fits(k, c, running[i]); err != nil {
			return nil, err
		}
	}
	for i := 0; take && i < len(h.keys); i++ {
		c := l.counts[h.keys[i].name()]
		c.calls++
		c.open[h] = struct{}{}
	}
	h.settled = l.settled
	return running, nil
}

func (h *Hold) fits(k key, c *count, running time.Duration) error {
	switch b := k.budget; {
	case b.Parallel > 0 && len(c.open) >= b.Parallel:
		return crowded(b)
	case k.stored:
		return nil
	case b.Calls > 0 && c.calls >= b.Calls:
		return spent(b, calls(b.Calls), time.Time{})
	case b.Time > 0:
		return h.limitTime(b, c.time+running, time.Time{})
	}
	return nil
}

func (h *Hold) limitTime(b gate.Budget, used time.Duration, frees time.Time) error {
	left := b.Time - used
	if left <= 0 {
		return spent(b, runningTime(b), frees)
	}
	if h.TimeLeft == 0 || left < h.TimeLeft {
		h.TimeLeft = left
	}
	return nil
}

// Release ends the hold of a call that ran. It does not block, and a nil Hold is fine.
func (h *Hold) Release() {
	if h == nil {
		return
	}
	l, used := h.ledger, time.Since(h.began)
	l.mu.Lock()
	defer l.mu.Unlock()
	if h.end(0, used); len(h.times)+len(h.slots) == 0 {
		return
	}
	earlier, settled := l.settled, make(chan struct{})
	l.settled = settled
	go func() {
		defer close(settled)
		h.settle(h.slots, 0)
		h.settle(h.times, used.Microseconds())
		<-earlier
	}()
}

// Refund ends the hold of a call that did not run. A nil Hold is fine.
func (h *Hold) Refund() {
	if h != nil {
		h.ledger.mu.Lock()
		h.end(1, 0)
		h.ledger.mu.Unlock()
		h.settle(slices.Concat(h.slots, h.calls, h.times), 0)
	}
}

// end needs the ledger's lock.
func (h *Hold) end(refunded int, used time.Duration) {
	if h.stopRenewing != nil {
		h.stopRenewing()
	}
	for _, k := range h.keys {
		if c := h.ledger.counts[k.name()]; c != nil {
			delete(c.open, h)
			c.calls, c.time = c.calls-refunded, c.time+used
		}
	}
}

// EndSession forgets the counts of a session that are in memory.
func (l *Ledger) EndSession(session string) {
	l.mu.Lock()
	defer l.mu.Unlock()
	maps.DeleteFunc(l.counts, func(name countName, _ *count) bool { return name.session && name.owner == session })
}

// Close waits until the time of the calls that have ended is in the store.
func (l *Ledger) Close() {
	l.mu.Lock()
	settled := l.settled
	l.mu.Unlock()
	<-settled
}
