package store_test

import (
	"errors"
	"testing"
	"time"

	"github.com/mcpgate/mcpgate/internal/store"
	"github.com/mcpgate/mcpgate/internal/store/storetest"
)

func TestBudgetIsExactAcrossReplicas(t *testing.T) {
	storetest.Run(t, func(t *testing.T, db storetest.Database) {
		spent := countWins(t, db, func(s *store.Store) (bool, error) {
			_, err := s.Spend(t.Context(), store.Budget{Key: "k", Limit: 17, Window: time.Hour}, 1)
			if _, over := errors.AsType[*store.SpentError](err); over {
				return false, nil
			}
			return true, err
		})
		if spent != 17 {
			t.Errorf("spent %d of 17", spent)
		}
	})
}

func TestBudgetSettlesAndExpires(t *testing.T) {
	storetest.Run(t, func(t *testing.T, db storetest.Database) {
		s, budget := db.Open(t), store.Budget{Key: "k", Limit: 10, Window: time.Hour}
		spend := func(amount int64) store.Charge {
			t.Helper()
			charge, err := s.Spend(t.Context(), budget, amount)
			noError(t, err)
			return charge
		}
		refuse := func(amount, used int64) time.Time {
			t.Helper()
			_, err := s.Spend(t.Context(), budget, amount)
			spent, ok := errors.AsType[*store.SpentError](err)
			if !ok || spent.Used != used {
				t.Fatalf("Spend(%d) = %v, want a refusal at %d", amount, err, used)
			}
			return spent.Frees
		}
		pass := func(d time.Duration) {
			noError(t, s.Exec(t.Context(), `UPDATE budget_charges SET expires = expires - $1`, d.Microseconds()))
		}

		refunded := spend(10)
		refuse(0, 10)
		noError(t, s.Settle(t.Context(), refunded, 0))
		spend(6)
		pass(40 * time.Minute)
		refuse(5, 6)
		noError(t, s.Settle(t.Context(), spend(0), 7))
		if wait := time.Until(refuse(0, 13)); wait > 20*time.Minute || wait < 15*time.Minute {
			t.Errorf("frees in %s, want 20m", wait)
		}
		pass(21 * time.Minute)
		refuse(4, 7)
		spend(3)
	})
}
