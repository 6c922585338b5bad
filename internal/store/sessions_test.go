package store_test

import (
	"errors"
	"slices"
	"sync"
	"testing"
	"time"

	"github.com/mcpgate/mcpgate/internal/store"
	"github.com/mcpgate/mcpgate/internal/store/storetest"
)

func TestReplicasJoinOneSessionForEachCaller(t *testing.T) {
	db := storetest.Postgres(t)
	replicas, ids := []*store.Store{db.Open(t), db.Open(t)}, make([]string, 16)
	var joining sync.WaitGroup
	for i := range ids {
		joining.Go(func() {
			s, err := replicas[i%2], error(nil)
			if ids[i], err = s.JoinSession(t.Context(), []string{"a", "b\x00"}[i/8], time.Hour); err == nil {
				err = s.AddFacts(t.Context(), ids[i], []string{"both", ids[i], ids[i]})
			}
			if err != nil {
				t.Error(err)
			}
		})
	}
	joining.Wait()
	if ids = slices.Compact(ids); len(ids) != 2 {
		t.Fatalf("two callers have the sessions %v", ids)
	}
	known, err := replicas[0].KnownFacts(t.Context(), ids[0], []string{ids[1], ids[0], "neither", "both"})
	if err != nil || !slices.Equal(known, []string{ids[0], "both"}) {
		t.Errorf("known: %v, %v", known, err)
	}
}

func TestOnlyAnExpiredSessionIsSwept(t *testing.T) {
	s, ctx := storetest.Postgres(t).Open(t), t.Context()
	join := func(caller string, lasts time.Duration) string {
		id, err := s.JoinSession(ctx, caller, lasts)
		noError(t, err)
		return id
	}
	live, idle := join("live", time.Hour), join("idle", -time.Second)
	if join("live", -time.Second) != live || join("idle", time.Hour) == idle {
		t.Fatal("a live session must go on, and an expired one must not")
	}
	for _, id := range []string{live, idle} {
		noError(t, s.AddFacts(ctx, id, []string{"fact"}))
		noError(t, s.Exec(ctx, `INSERT INTO grants VALUES ($1, $1, 'session', '', $1, '', '', '', '', '', NULL, '', '', 1, 0, '', '', '')`, id))
		_, err := s.Spend(ctx, store.Budget{Key: "calls", Limit: 1, Session: id}, 1)
		noError(t, err)
	}
	noError(t, s.SweepSessions(ctx))
	if grants, err := s.Grants(ctx, time.Now()); err != nil || len(grants) != 1 || grants[0].Session != live {
		t.Errorf("grants: %v, %v", grants, err)
	}
	for id, kept := range map[string]bool{live: true, idle: false} {
		known, err := s.KnownFacts(ctx, id, []string{"fact"})
		noError(t, err)
		_, err = s.Spend(ctx, store.Budget{Key: "calls", Limit: 1, Session: id}, 1)
		if _, spent := errors.AsType[*store.SpentError](err); spent != kept || (len(known) == 1) != kept {
			t.Errorf("kept should be %v: facts %v, budget %v", kept, known, err)
		}
	}
}

func TestSQLiteHasNoTablesForReplicas(t *testing.T) {
	s := storetest.SQLite(t).Open(t)
	if s.Replicated() || s.Exec(t.Context(), `DELETE FROM sessions`) == nil {
		t.Error("SQLite keeps sessions")
	}
}
