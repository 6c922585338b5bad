package store_test

import (
	"reflect"
	"testing"
	"time"

	"github.com/mcpgate/mcpgate/internal/store"
	"github.com/mcpgate/mcpgate/internal/store/storetest"
)

func wantSessions(t *testing.T, s *store.Store, prefix string, limit int, want ...store.SessionSummary) {
	t.Helper()
	got, err := s.Sessions(t.Context(), prefix, limit)
	noError(t, err)
	for i := range want {
		want[i].Started = time.UnixMicro(want[i].Started.UnixMicro())
	}
	if !reflect.DeepEqual(got, want) {
		t.Errorf("sessions:\n got %+v\nwant %+v", got, want)
	}
}

func TestSessionsAddUpTheirRecords(t *testing.T) {
	storetest.Run(t, func(t *testing.T, db storetest.Database) {
		s, ctx := db.Open(t), t.Context()
		first := store.SessionSummary{ID: "AAAA", Origin: store.Origin{Client: "editor", Folder: "/project"}, Started: auditEpoch}
		for i, c := range []struct {
			decision, approver, outcome string
			begun                       bool
			asked, denied               int64
		}{
			{"allow", "", "ok", false, 0, 0},
			{"ask_user", "local (console, once)", "ok", true, 1, 0},
			{"allow", "grant", "ok", true, 0, 0},
			{"ask_user", "", "declined", false, 1, 0},
			{"approval_required", "", "pending", false, 1, 0},
			{"ask_user", "", "cancelled", false, 1, 0},
			{"ask_user", "", "denied", false, 0, 1}, // nobody could be asked
			{"ask_user", "", "ok", true, 0, 0},      // observe mode
			{"ask_user", "", "cancelled", true, 0, 0},
			{"deny", "", "ok", true, 0, 0},
			{"deny", "", "denied", false, 0, 1},
			{"allow", "", "denied", true, 0, 1},
			{"allow", "", "over_budget", false, 0, 1},
			{"run_as_draft_only", "", "drafted", false, 0, 0},
		} {
			r := store.Record{Time: auditEpoch.Add(time.Duration(i) * time.Second), Session: first.ID, Decision: c.decision, Approver: c.approver, Outcome: c.outcome}
			if i == 0 { // later records without one leave it as it is
				r.Origin = &first.Origin
			}
			if c.begun {
				s.Finish(beginCall(t, s, r), c.outcome, 0)
			} else {
				s.Append(r)
			}
			first.Calls, first.Asked, first.Denied = first.Calls+1, first.Asked+c.asked, first.Denied+c.denied
			noError(t, s.Flush(ctx))
			wantSessions(t, s, "", 0, first)
		}
		second := store.SessionSummary{ID: "A%BB", Started: auditEpoch.Add(time.Hour), Calls: 1}
		s.Append(store.Record{Time: second.Started, Session: second.ID, Decision: "allow", Outcome: "ok"})
		s.Append(store.Record{Time: second.Started, Outcome: store.OutcomeDropped})
		noError(t, s.Flush(ctx))
		wantSessions(t, s, "", 0, second, first)
		wantSessions(t, s, "", 1, second)
		wantSessions(t, s, "A%", 0, second)

		// The migration counts earlier records in the same way.
		noError(t, s.ExecAll(ctx, `DROP TABLE audit_sessions`))
		noError(t, s.RunMigration(ctx, "audit_sessions"))
		first.Origin = store.Origin{}
		wantSessions(t, s, "", 0, second, first)
		wantWhole(t, s, int(first.Calls)+2)

		_, err := s.Prune(ctx, auditEpoch.Add(time.Minute)) // it stops at the first outcome, which was written today
		noError(t, err)
		first.Calls, first.Asked = first.Calls-2, first.Asked-1
		wantSessions(t, s, "", 0, second, first)
		_, err = s.Prune(ctx, time.Now().Add(time.Hour))
		noError(t, err)
		wantSessions(t, s, "", 0)
	})
}

func TestABegunCallIsFoundByItsID(t *testing.T) {
	storetest.Run(t, func(t *testing.T, db storetest.Database) {
		s := db.Open(t)
		s.Append(store.Record{Tool: "read"})
		id := beginCall(t, s, store.Record{Tool: "write"}).ID()
		found, err := s.Entries(t.Context(), id, id+100)
		if err != nil || len(found) != 1 || found[0].Tool != "write" || found[0].ID != id {
			t.Errorf("found %+v, %v", found, err)
		}
	})
}

func TestAConnectionIsNoCall(t *testing.T) {
	s := storetest.SQLite(t).Open(t)
	for _, outcome := range []string{"ok", "denied"} {
		s.Append(store.Record{Time: auditEpoch, Session: "S", Server: "shell", Tool: "network/connect", Outcome: outcome})
	}
	noError(t, s.Flush(t.Context()))
	wantSessions(t, s, "", 0, store.SessionSummary{ID: "S", Started: auditEpoch, Denied: 1})
	_, err := s.Prune(t.Context(), time.Now())
	noError(t, err)
	wantSessions(t, s, "", 0)
}
