package store_test

import (
	"context"
	"database/sql"
	"errors"
	"path/filepath"
	"sync"
	"testing"
	"time"

	"github.com/mcpgate/mcpgate/internal/store"
	"github.com/mcpgate/mcpgate/internal/store/storetest"
)

// stallable returns a way to stop Postgres from answering, or to hold SQLite's write lock as a stopped process would.
func stallable(t *testing.T, db storetest.Database) (s *store.Store, stall func() (resume func())) {
	if db.URL != "" {
		link, db := throughFlakyLink(t, db)
		return db.Open(t), func() func() {
			link.frozen.Lock()
			return link.frozen.Unlock
		}
	}
	return db.Open(t), func() func() { return holdLocks(t, db) }
}

func holdLocks(t *testing.T, db storetest.Database) (release func()) {
	driver, source, lock := "pgx", db.URL, `LOCK TABLE audit_chain, saved_lists`
	if db.URL == "" {
		driver, source, lock = "sqlite3", "file:"+filepath.ToSlash(filepath.Join(db.StateDir, "mcpgate.db")), `DELETE FROM claims`
	}
	other, err := sql.Open(driver, source)
	noError(t, err)
	tx, err := other.BeginTx(t.Context(), nil)
	noError(t, err)
	_, err = tx.ExecContext(t.Context(), lock)
	noError(t, err)
	return func() { noError(t, errors.Join(tx.Rollback(), other.Close())) }
}

func TestStalledStoreRefusesEveryUseOnOneClockAndRecovers(t *testing.T) {
	storetest.Run(t, func(t *testing.T, db storetest.Database) {
		t.Parallel()
		s, stall := stallable(t, db)
		uses := []func(context.Context) error{
			func(ctx context.Context) error { return s.SaveList(ctx, "server", "tools", nil) },
			func(ctx context.Context) error {
				_, err := s.Spend(ctx, store.Budget{Key: "k", Limit: 9, Window: time.Hour}, 1)
				return err
			},
			func(ctx context.Context) error {
				ref, err := s.Begin(ctx, store.Record{})
				if err != nil {
					s.Refuse(ref, store.Record{Outcome: "denied"})
				}
				return err
			},
		}
		resume := stall()
		ctx, cancel := context.WithTimeout(t.Context(), 8*time.Second) // too short for each use to wait out its own limit
		defer cancel()
		const callers = 60
		var calls sync.WaitGroup
		for first := range callers {
			calls.Go(func() {
				for i := range uses {
					if err := uses[(first+i)%len(uses)](ctx); !errors.Is(err, store.ErrUnavailable) || ctx.Err() != nil {
						t.Errorf("got %v, with the test's own deadline at %v", err, ctx.Err())
					}
				}
			})
		}
		calls.Wait()
		if err := s.Ping(t.Context()); (err != nil) != s.Replicated() || s.Stalled() != s.Replicated() {
			t.Errorf("only SQLite's reads go on; got %v", err)
		}

		resume()
		for deadline := time.Now().Add(10 * time.Second); uses[0](t.Context()) != nil && time.Now().Before(deadline); {
			time.Sleep(10 * time.Millisecond)
		}
		for _, use := range uses {
			noError(t, use(t.Context()))
		}
		wantWhole(t, s, callers+1)
	})
}

func TestLongJobsOutlastTheDeadline(t *testing.T) {
	storetest.Run(t, func(t *testing.T, db storetest.Database) {
		t.Parallel()
		s := db.Open(t)
		s.Append(store.Record{Time: auditEpoch})
		wantWhole(t, s, 1)
		resume := holdLocks(t, db)
		done := make(chan error)
		go func() { _, err := s.Prune(t.Context(), time.Now()); done <- err }()
		go func() { _, err := s.Verify(t.Context(), store.Head{}); done <- err }()
		go func() { done <- s.Each(t.Context(), store.Filter{}, func(store.Entry) error { return nil }) }()
		if err := s.SaveList(t.Context(), "server", "tools", nil); !errors.Is(err, store.ErrUnavailable) {
			t.Errorf("a short use got %v", err)
		}
		time.Sleep(200 * time.Millisecond)
		resume()
		noError(t, errors.Join(<-done, <-done, <-done))
	})
}

func TestCallCancelledAtTheLockHasOneRecord(t *testing.T) {
	storetest.Run(t, func(t *testing.T, db storetest.Database) {
		s, stall := stallable(t, db)
		resume := stall()
		ctx, cancel := context.WithCancel(t.Context())
		time.AfterFunc(100*time.Millisecond, cancel)
		ref, err := s.Begin(ctx, store.Record{Tool: "write"})
		s.Refuse(ref, store.Record{Tool: "write", Outcome: store.OutcomeCancelled})
		resume()
		if got := allRecords(t, s, store.Filter{}); !errors.Is(err, context.Canceled) || len(got) != 1 || got[0].Outcome != store.OutcomeCancelled {
			t.Errorf("got %v, and the records %+v", err, got)
		}
	})
}
