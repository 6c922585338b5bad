package budget

import (
	"errors"
	"sync"
	"testing"
	"time"

	"github.com/mcpgate/mcpgate/gate"
	"github.com/mcpgate/mcpgate/internal/store/storetest"
)

var roaming = Caller{Session: "session", Principal: "user:u1", Shared: true}

func replicas(t *testing.T) (a, b *Ledger) {
	t.Parallel()
	db := storetest.Postgres(t)
	a, b = New(db.Open(t)), New(db.Open(t))
	t.Cleanup(a.Close)
	t.Cleanup(b.Close)
	return a, b
}

func isSpent(err error) bool {
	_, spent := errors.AsType[*SpentError](err)
	return spent
}

func mustTake(t *testing.T, l *Ledger, who Caller, budgets ...gate.Budget) *Reservation {
	t.Helper()
	h, err := l.Reserve(t.Context(), who, budgets)
	if err != nil {
		t.Fatal(err)
	}
	return h
}

func TestReplicasRaceForExactlyTheBudget(t *testing.T) {
	a, b := replicas(t)
	for _, test := range []struct {
		who    Caller
		budget gate.Budget
		want   int
	}{
		{roaming, gate.Budget{Calls: 3}, 3}, {roaming, gate.Budget{Parallel: 3}, 3},
		{alone, gate.Budget{Parallel: 3, Per: time.Hour}, 3}, {alone, gate.Budget{Calls: 3}, 6},
	} {
		holds := make(chan *Reservation, 16)
		var racing sync.WaitGroup
		for i := range cap(holds) {
			racing.Go(func() {
				if h, err := []*Ledger{a, b}[i%2].Reserve(t.Context(), test.who, []gate.Budget{test.budget}); err == nil {
					holds <- h
				} else if !isSpent(err) {
					t.Error(err)
				}
			})
		}
		racing.Wait()
		if close(holds); len(holds) != test.want {
			t.Errorf("%+v: %d calls ran", test, len(holds))
		}
		for h := range holds {
			h.Release()
		}
	}
}

func TestASlotIsFreeAsSoonAsItsCallEnds(t *testing.T) {
	a, b := replicas(t)
	for range 10 {
		awaitSlot(t, a).Release()
		awaitSlot(t, b).Refund()
	}
}

// awaitSlot takes the only slot. It outwaits a slow store, but not a lease of the usual length.
func awaitSlot(t *testing.T, l *Ledger) *Reservation {
	t.Helper()
	for range leaseTime / slotWait * 2 / 3 {
		if h, err := l.Reserve(t.Context(), roaming, []gate.Budget{{Parallel: 1}}); err == nil {
			return h
		} else if !isSpent(err) {
			t.Fatal(err)
		}
	}
	t.Fatal("the slot stays taken")
	return nil
}

func TestALeaseLastsWhileItsReplicaDoes(t *testing.T) {
	a, b := replicas(t)
	budgets := []gate.Budget{{Parallel: 1}}
	// A replica that stalls for a whole lease rightly loses it, so each try has a longer one.
	for lasts := 750 * time.Millisecond; lasts < leaseTime/2; lasts *= 2 {
		a = New(a.store)
		t.Cleanup(a.Close)
		a.leaseTime = lasts
		h := awaitSlot(t, a)
		time.Sleep(lasts)
		held := isSpent(b.Check(t.Context(), roaming, budgets))
		h.stopRenewing() // as if killed
		if awaitSlot(t, b).Release(); held {
			return
		}
	}
	t.Error("a long call lost its slot")
}

func TestTimeCountsWhatRunsAndRanOnOtherReplicas(t *testing.T) {
	a, b := replicas(t)
	hour := gate.Budget{Time: time.Hour}
	running := mustTake(t, a, roaming, hour)
	time.Sleep(20 * time.Millisecond)
	beside := mustTake(t, b, roaming, hour)
	if beside.Refund(); beside.TimeLeft > time.Hour-20*time.Millisecond {
		t.Errorf("beside a running call, %v is left", beside.TimeLeft)
	}
	running.began = running.began.Add(-25 * time.Minute)
	running.Release()
	a.Close()
	after := mustTake(t, b, roaming, hour)
	if after.Release(); after.TimeLeft.Round(time.Minute) != 35*time.Minute {
		t.Errorf("after it, %v is left", after.TimeLeft)
	}
}
