package budget

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/bmatcuk/doublestar/v4"

	"github.com/mcpgate/mcpgate/gate"
	"github.com/mcpgate/mcpgate/internal/store"
)

// An edited budget keeps what was spent. Its limits are no part of a count's name, and with
// another window or a wider glob it starts from the count that it had.

// merge makes one budget of those that share a count. A glob comes before those that it covers, so
// that a call under way never leaves the narrower count ahead.
func merge(budgets []gate.Budget) (merged []gate.Budget) {
	for _, b := range budgets {
		b.Tool = globOf(b.Tool)
		if i := slices.IndexFunc(merged, func(m gate.Budget) bool { return m.Tool == b.Tool && m.Per == b.Per }); i >= 0 {
			m := &merged[i]
			m.Calls, m.Parallel, m.Time = stricter(m.Calls, b.Calls), stricter(m.Parallel, b.Parallel), stricter(m.Time, b.Time)
		} else if i := slices.IndexFunc(merged, func(m gate.Budget) bool { return covers(b.Tool, m.Tool) }); i >= 0 {
			merged = slices.Insert(merged, i, b)
		} else {
			merged = append(merged, b)
		}
	}
	return merged
}

// stricter takes zero for no limit.
func stricter[T int | time.Duration](a, b T) T { return min(cmp.Or(a, b), cmp.Or(b, a)) }

// globOf writes "all tools" as *.
func globOf(tool string) string { return cmp.Or(tool, "*") }

// covers reports whether the calls that narrow has counted would have counted for wide.
func covers(wide, narrow string) bool {
	return wide == "*" || wide == narrow || doublestar.MatchUnvalidated(wide, narrow)
}

// newCount starts from the highest count that it covers. It needs the ledger's lock.
func (l *Ledger) newCount(name countName) *count {
	c := &count{open: map[*Reservation]struct{}{}}
	for other, earlier := range l.counts {
		if other.owner == name.owner && other.session == name.session && other.leased == name.leased && covers(name.tool, other.tool) {
			c.calls, c.time = max(c.calls, earlier.calls), max(c.time, earlier.time)
		}
	}
	return c
}

// inherit brings the stored counts up to date with edits. It goes to the store when the ledger
// first sees a glob, and when that glob's budgets have changed.
func (r *Reservation) inherit(ctx context.Context) error {
	l := r.ledger
	for _, k := range r.keys {
		if !k.stored {
			continue
		}
		siblings := slices.DeleteFunc(slices.Clone(r.keys), func(other key) bool { return other.name() != k.name() })
		l.mu.Lock()
		c := l.counts[k.name()]
		known := c == nil || slices.Equal(c.inherited, siblings)
		l.mu.Unlock()
		if known {
			continue
		}
		<-r.settled
		for _, sibling := range siblings {
			if err := r.inheritStored(ctx, sibling); err != nil {
				return fmt.Errorf("read a budget: %w", err)
			}
		}
		l.mu.Lock()
		c.inherited = siblings
		l.mu.Unlock()
	}
	return nil
}

func (r *Reservation) inheritStored(ctx context.Context, k key) error {
	for _, b := range []store.Budget{r.storedCalls(k), r.storedTime(k)} {
		if b.Limit == 0 {
			continue
		}
		unit := b.Key[strings.LastIndexByte(b.Key, ' '):]
		err := r.ledger.store.Inherit(ctx, b, fmt.Sprintf("%q ", k.owner), func(name string) (time.Duration, bool) {
			// The call's other counts are about to be charged one by one, and so are no guide.
			if !strings.HasSuffix(name, unit) || slices.ContainsFunc(r.keys, func(other key) bool { return other.storedName()+unit == name }) {
				return 0, false
			}
			var owner, tool, per string
			_, scanErr := fmt.Sscanf(name, "%q %q %s", &owner, &tool, &per)
			window, err := time.ParseDuration(per)
			return window, scanErr == nil && err == nil && covers(k.budget.Tool, globOf(tool))
		})
		if err != nil {
			return err
		}
	}
	return nil
}
