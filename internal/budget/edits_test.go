package budget

import (
	"errors"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/mcpgate/mcpgate/gate"
	"github.com/mcpgate/mcpgate/internal/store/storetest"
)

// run makes up to most calls, and returns how many ran.
func run(t *testing.T, l *Ledger, who Caller, most int, budgets ...gate.Budget) int {
	t.Helper()
	for i := range most {
		h, err := l.Reserve(t.Context(), who, budgets)
		if _, spent := errors.AsType[*SpentError](err); spent {
			return i
		} else if err != nil {
			t.Error(err)
		}
		h.Release()
	}
	return most
}

func TestEditedBudgetKeepsWhatWasSpent(t *testing.T) {
	type budgets = []gate.Budget
	storetest.Run(t, func(t *testing.T, db storetest.Database) {
		s := db.Open(t)
		for _, scope := range []string{"session", "shared session", "1h", "1h over a restart"} {
			var per time.Duration
			if strings.HasPrefix(scope, "1h") {
				per = time.Hour
			}
			for name, c := range map[string]struct {
				edited budgets
				left   int
			}{
				"lowered":        {budgets{{Tool: "get_*", Calls: 2, Per: per}}, 0},
				"raised":         {budgets{{Tool: "get_*", Calls: 7, Per: per}}, 3},
				"another limit":  {budgets{{Tool: "get_*", Calls: 5, Parallel: 2, Time: time.Hour, Per: per}}, 1},
				"doubled":        {budgets{{Tool: "get_*", Calls: 9, Per: per}, {Tool: "get_*", Calls: 6, Per: per}}, 2},
				"longer window":  {budgets{{Tool: "get_*", Calls: 5, Per: 2 * per}}, 1},
				"shorter window": {budgets{{Tool: "get_*", Calls: 5, Per: per / 2}}, 1},
				"wider glob":     {budgets{{Tool: "{get,list}_*", Calls: 5, Per: per}}, 1},
				"all tools":      {budgets{{Calls: 5, Per: per}}, 1},
				"other tools":    {budgets{{Tool: "send_*", Calls: 5, Per: per}}, 5},
			} {
				who := Caller{Session: scope + name, Principal: scope + name, Shared: scope == "shared session" && s.Replicated()}
				l := New(s)
				run(t, l, who, 4, gate.Budget{Tool: "get_*", Calls: 5, Per: per})
				if scope == "1h over a restart" {
					l = New(s)
				}
				if got := run(t, l, who, 10, c.edited...); got != c.left {
					t.Errorf("%s, %s: %d more ran, want %d", scope, name, got, c.left)
				}
				l.Close()
			}
		}
	})
}

func TestWindowEditedBackCountsTheCallsBetween(t *testing.T) {
	l := New(storetest.SQLite(t).Open(t))
	hourly, daily := gate.Budget{Calls: 6, Per: time.Hour}, gate.Budget{Calls: 6, Per: 24 * time.Hour}
	if got := run(t, l, alone, 2, hourly) + run(t, l, alone, 3, daily) + run(t, l, alone, 9, hourly); got != 6 {
		t.Errorf("%d calls ran", got)
	}
	if got := run(t, l, alone, 1, gate.Budget{Calls: 1, Per: time.Microsecond}); got != 1 {
		t.Error("calls from before a window count in it")
	}
}

func TestLoweredTimeBudgetKeepsWhatWasSpent(t *testing.T) {
	for _, per := range []time.Duration{0, 24 * time.Hour} {
		l := New(storetest.SQLite(t).Open(t))
		h, err := l.Reserve(t.Context(), alone, []gate.Budget{{Time: time.Hour, Per: per}})
		if err != nil {
			t.Fatal(err)
		}
		h.began = h.began.Add(-40 * time.Minute)
		h.Release()
		if run(t, l, alone, 1, gate.Budget{Time: 30 * time.Minute, Per: 2 * per}) != 0 {
			t.Errorf("per %v: a call ran", per)
		}
		l.Close()
	}
}

func TestOverlappingBudgetsStayExact(t *testing.T) {
	storetest.Run(t, func(t *testing.T, db storetest.Database) {
		s := db.Open(t)
		wide := []gate.Budget{{Calls: 12, Per: time.Hour}, {Tool: "*", Calls: 12, Per: 2 * time.Hour}}
		narrow := append([]gate.Budget{{Tool: "get_*", Calls: 100, Per: time.Hour}}, wide...)
		var (
			ran   atomic.Int64
			calls sync.WaitGroup
		)
		for i := range 8 {
			calls.Go(func() { ran.Add(int64(run(t, New(s), alone, 1, [][]gate.Budget{narrow, wide}[i%2]...))) })
		}
		calls.Wait()
		if got := int(ran.Load()) + run(t, New(s), alone, 9, wide...); got != 12 {
			t.Errorf("%d calls ran", got)
		}
	})
}

func TestReleasedStoreKeepsWhatWasSpent(t *testing.T) {
	storetest.Run(t, func(t *testing.T, db storetest.Database) {
		db.LoadReleased(t) // in which 8 calls have run
		if got := run(t, New(db.Open(t)), alone, 9, gate.Budget{Calls: 10, Per: 876000 * time.Hour}); got != 2 {
			t.Errorf("%d more ran", got)
		}
	})
}
