package budget

import (
	"errors"
	"slices"
	"testing"
	"time"

	"github.com/mcpgate/mcpgate/gate"
	"github.com/mcpgate/mcpgate/internal/store/storetest"
)

var alone = Caller{Session: "session", Principal: "local"}

func TestTimeLeftCountsEndedAndRunningCalls(t *testing.T) {
	for _, per := range []time.Duration{0, 24 * time.Hour} {
		l, budgets := New(storetest.SQLite(t).Open(t)), []gate.Budget{{Time: time.Hour, Per: per}}
		for i, want := range []time.Duration{60, 35, 10} {
			h, err := l.Reserve(t.Context(), alone, budgets)
			if err != nil || h.TimeLeft.Round(time.Minute) != want*time.Minute {
				t.Fatalf("per %v, call %d: %+v, %v", per, i, h, err)
			}
			if h.began = h.began.Add(-25 * time.Minute); i != 1 {
				h.Release()
			}
		}
		if _, spent := errors.AsType[*SpentError](l.Check(t.Context(), alone, budgets)); !spent {
			t.Errorf("per %v: the budget is not spent", per)
		}
		l.Close()
	}
}

func TestCallRefusedByOneBudgetCostsTheOthersNothing(t *testing.T) {
	l := New(storetest.SQLite(t).Open(t))
	wide, narrow := []gate.Budget{{Calls: 2}, {Calls: 2, Per: time.Hour}}, gate.Budget{Tool: "send", Calls: 1, Per: time.Hour}
	both := append(slices.Clone(wide[:2]), narrow)
	for i, c := range []struct {
		budgets []gate.Budget
		runs    bool
	}{{both, true}, {both, false}, {both, false}, {wide, true}, {wide, false}} {
		checked := l.Check(t.Context(), alone, c.budgets)
		h, err := l.Reserve(t.Context(), alone, c.budgets)
		if h.Release(); (err == nil) != c.runs || (checked == nil) != c.runs {
			t.Errorf("call %d: Check gave %v and Reserve %v", i, checked, err)
		}
	}
}
