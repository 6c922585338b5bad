package store_test

import (
	"bytes"
	"errors"
	"fmt"
	"reflect"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"
	"unicode/utf8"

	"github.com/mcpgate/mcpgate/internal/store"
	"github.com/mcpgate/mcpgate/internal/store/storetest"
)

var auditEpoch = time.Date(2020, 3, 1, 0, 0, 0, 0, time.UTC)

func noError(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func beginCall(t testing.TB, s *store.Store, r store.Record) store.Ref {
	t.Helper()
	ref, err := s.Begin(t.Context(), r)
	noError(t, err)
	return ref
}

// allRecords flushes s and reads what matches, the first written first.
func allRecords(t testing.TB, s *store.Store, f store.Filter) (all []store.Entry) {
	t.Helper()
	noError(t, s.Flush(t.Context()))
	noError(t, s.Each(t.Context(), f, func(e store.Entry) error {
		all = append(all, e)
		return nil
	}))
	return all
}

func wantWhole(t testing.TB, s *store.Store, records int) store.Verified {
	t.Helper()
	noError(t, s.Flush(t.Context()))
	whole, err := s.Verify(t.Context(), store.Head{})
	if err != nil || whole.Records != int64(records) {
		t.Fatalf("Verify = %d records, %v; want %d", whole.Records, err, records)
	}
	return whole
}

func TestRecordComesBackAsItWent(t *testing.T) {
	storetest.Run(t, func(t *testing.T, db storetest.Database) {
		s := db.Open(t)
		want := store.Record{
			Time: time.UnixMicro(1583020800123456), Principal: "p", Session: "2020-03-01T00:00:00.100Z", Server: "007", Tool: "t'; --",
			Class: "c", Level: "l", Decision: "d", Rule: "$1", Reason: "é", Approver: "a", Outcome: "ok",
			Arguments: []byte("{\"n\": 9007199254740993, \"x\":\"\xff\"}"), Duration: time.Millisecond, Facts: []byte(`{"f":1.0}`),
		}
		sent := want
		sent.Arguments = bytes.Clone(want.Arguments)
		s.Append(sent)
		clear(sent.Arguments)
		if got := allRecords(t, s, store.Filter{}); len(got) != 1 || !reflect.DeepEqual(got[0].Record, want) {
			t.Fatalf("got %+v\nwant %+v", got, want)
		}
	})
}

func TestAwkwardTextCannotBlockTheQueue(t *testing.T) {
	storetest.Run(t, func(t *testing.T, db storetest.Database) {
		s := db.Open(t)
		huge := []byte(`"` + strings.Repeat("é", store.MaxArguments) + `"`)
		s.Append(store.Record{Tool: "a\x00b\xff", Principal: "\x00", Decision: "deny", Arguments: huge})
		s.Append(store.Record{Reason: strings.Repeat("é", 1<<20), Principal: strings.Repeat("p", 1<<20), Decision: "deny"})
		got := allRecords(t, s, store.Filter{})
		if e := got[0]; e.Tool != "a\uFFFDb\uFFFD" || e.CutFrom != int64(len(huge)) || len(e.Arguments) != store.MaxArguments-1 || !utf8.Valid(e.Arguments) {
			t.Errorf("tool %q, %d bytes cut from %d", e.Tool, len(e.Arguments), e.CutFrom)
		}
		if reason := got[1].Reason; len(reason) > 5000 || !strings.HasSuffix(reason, "é…") {
			t.Errorf("the reason has %d bytes", len(reason))
		}
		wantWhole(t, s, 2)
	})
}

func TestBegunCallIsOneRecord(t *testing.T) {
	storetest.Run(t, func(t *testing.T, db storetest.Database) {
		s, other := db.Open(t), db.Open(t)
		ref := beginCall(t, s, store.Record{Tool: "write"})
		changed, cursor, err := other.Changes(t.Context(), store.Filter{}, 0)
		if err != nil || len(changed) != 1 || !changed[0].Open || changed[0].Outcome != "unknown" {
			t.Fatalf("after Begin: %+v, %v", changed, err)
		}
		s.Finish(ref, store.OutcomeToolError, time.Second)
		s.Finish(ref, store.OutcomeOK, 0)
		s.Finish(store.Ref{}, store.OutcomeOK, 0)
		// No Flush: the outcome must arrive by itself.
		for changed = nil; len(changed) == 0; time.Sleep(5 * time.Millisecond) {
			changed, cursor, err = other.Changes(t.Context(), store.Filter{}, cursor)
			noError(t, err)
		}
		got := allRecords(t, other, store.Filter{})
		if !reflect.DeepEqual(got, changed) || len(got) != 1 || got[0].Open || got[0].Outcome != "tool_error" || got[0].Duration != time.Second {
			t.Fatalf("listed %+v, followed %+v", got, changed)
		}
		wantWhole(t, other, 1)
	})
}

func TestCloseWritesTheQueue(t *testing.T) {
	storetest.Run(t, func(t *testing.T, db storetest.Database) {
		s := db.Open(t)
		for range 5000 {
			s.Append(store.Record{Tool: "read"})
		}
		noError(t, s.Close())
		if _, err := s.Begin(t.Context(), store.Record{}); !errors.Is(err, store.ErrClosed) {
			t.Errorf("Begin after Close: %v", err)
		}
		wantWhole(t, db.Open(t), 5000)
	})
}

func TestReplicasShareOneChain(t *testing.T) {
	storetest.Run(t, func(t *testing.T, db storetest.Database) {
		var callers sync.WaitGroup
		for replica := range 3 {
			s := db.Open(t)
			for range 8 {
				callers.Go(func() {
					for i := range 10 {
						ref, err := s.Begin(t.Context(), store.Record{Tool: fmt.Sprint("write", i%3), Session: fmt.Sprint(replica)})
						s.Append(store.Record{Tool: "read", Outcome: "ok"})
						s.Finish(ref, store.OutcomeOK, 0)
						if err := errors.Join(err, s.Flush(t.Context())); err != nil {
							t.Error(err)
						}
					}
				})
			}
		}
		callers.Wait()
		s := db.Open(t)
		wantWhole(t, s, 480)
		if got := allRecords(t, s, store.Filter{Outcome: "ok"}); len(got) != 480 {
			t.Errorf("%d calls are ok, want 480", len(got))
		}
	})
}

func TestVerifyNamesTheFirstBreak(t *testing.T) {
	const finishedKind, readKind = `(SELECT id FROM audit_kinds WHERE outcome = 'error')`, `(SELECT kind FROM audit WHERE seq = 1)`
	cases := []struct {
		edit string
		want store.BreakError
	}{
		{`UPDATE audit SET time = time + 1 WHERE seq >= 2`, store.BreakError{ID: 2, Fault: store.Edited}},
		{`UPDATE audit SET arguments = NULL WHERE seq = 2`, store.BreakError{ID: 2, Fault: store.Edited}},
		{`UPDATE audit SET cut_from = 9 WHERE seq = 6`, store.BreakError{ID: 6, Fault: store.Edited}},
		{`UPDATE audit SET kind = 0 WHERE seq = 2`, store.BreakError{ID: 2, Fault: store.Edited}},
		{`UPDATE audit_kinds SET decision = 'deny' WHERE tool = 'read'`, store.BreakError{ID: 1, Fault: store.Edited}},
		{`UPDATE audit_details SET approver = 'other' WHERE id = 3`, store.BreakError{ID: 3, Fault: store.Edited}},
		{`UPDATE audit_kinds SET outcome = 'ok' WHERE outcome = 'error'`, store.BreakError{ID: 3, Fault: store.Edited}},
		{`UPDATE audit SET duration = 1 WHERE seq = 3`, store.BreakError{ID: 3, Fault: store.Edited}},
		{`UPDATE audit SET kind = (SELECT kind FROM audit WHERE seq = 4), link = -1, duration = 0 WHERE seq = 3`, store.BreakError{ID: 3, Fault: store.Edited}},
		{`UPDATE audit SET kind = ` + finishedKind + `, link = 5 WHERE seq = 4`, store.BreakError{ID: 4, Fault: store.Edited}},
		{`UPDATE audit SET kind = ` + readKind + ` WHERE seq = 4`, store.BreakError{ID: 4, Fault: store.Edited}},
		{`DELETE FROM audit WHERE seq = 1`, store.BreakError{ID: 1, Fault: store.Missing}},
		{`DELETE FROM audit WHERE seq = 5`, store.BreakError{ID: 5, Fault: store.Missing}},
		{`DELETE FROM audit WHERE seq = 6`, store.BreakError{ID: 6, Fault: store.Missing}},
		{`UPDATE audit_chain SET pruned = 2, pruned_hash = (SELECT hash FROM audit WHERE seq = 2); DELETE FROM audit WHERE seq <= 2`, store.BreakError{ID: 2, Fault: store.Missing}},
		{`DELETE FROM audit WHERE seq = 6; UPDATE audit_chain SET seq = 5, hash = (SELECT hash FROM audit WHERE seq = 5)`, store.BreakError{ID: 6, Fault: store.Missing}},
	}
	storetest.Run(t, func(t *testing.T, db storetest.Database) {
		s := db.Open(t)
		read := store.Record{Tool: "read", Outcome: "ok", Arguments: []byte(`{}`)}
		s.Append(read)
		s.Append(read)
		finished := beginCall(t, s, store.Record{Tool: "write", Approver: "console"})
		beginCall(t, s, store.Record{Tool: "write", Approver: "console"})
		s.Finish(finished, store.OutcomeError, time.Second)
		s.Append(read)
		kept, err := store.ParseHead(wantWhole(t, s, 5).Head.String())
		noError(t, err)
		tables := []string{"audit", "audit_kinds", "audit_details", "audit_chain"}
		for _, table := range tables {
			noError(t, s.Exec(t.Context(), fmt.Sprintf(`CREATE TABLE true_%s AS SELECT * FROM %[1]s`, table)))
		}
		for _, c := range cases {
			noError(t, s.Exec(t.Context(), c.edit))
			_, err := s.Verify(t.Context(), kept)
			if got, ok := errors.AsType[*store.BreakError](err); !ok || *got != c.want {
				t.Errorf("%s\n\tgot %v, want %v", c.edit, err, &c.want)
			}
			for _, table := range tables {
				noError(t, s.Exec(t.Context(), fmt.Sprintf(`DELETE FROM %s; INSERT INTO %[1]s SELECT * FROM true_%[1]s`, table)))
			}
		}
		s.Append(read)
		wantWhole(t, s, 6)
		_, err = s.Verify(t.Context(), kept)
		noError(t, err)
	})
}

func TestPruneKeepsTheChainValid(t *testing.T) {
	storetest.Run(t, func(t *testing.T, db storetest.Database) {
		s, pruner := db.Open(t), db.Open(t)
		old := store.Record{Time: auditEpoch, Tool: "old", Decision: "allow", Reason: "old", Outcome: "ok"}
		running := beginCall(t, s, old)
		early := wantWhole(t, s, 1).Head
		for range 10500 {
			s.Append(old)
		}
		s.Append(store.Record{Tool: "new", Decision: "deny", Outcome: "denied"})
		late := wantWhole(t, s, 10502).Head

		for _, want := range []int64{10501, 0} {
			if removed, err := pruner.Prune(t.Context(), auditEpoch.Add(time.Hour)); err != nil || removed != want {
				t.Fatalf("Prune = %d, %v; want %d", removed, err, want)
			}
		}
		counts, _, err := s.Counts(t.Context(), store.Filter{}, time.Hour)
		if err != nil || len(counts) != 1 || counts[0].Handling != store.Denied {
			t.Errorf("Counts = %+v, %v", counts, err)
		}
		// The first store still remembers rows that the other has removed.
		s.Finish(running, store.OutcomeOK, 0)
		s.Append(old)
		wantWhole(t, s, 2)
		if got := allRecords(t, s, store.Filter{Tool: "old"}); len(got) != 1 || got[0].Reason != "old" {
			t.Errorf("got %+v", got)
		}
		_, err = s.Verify(t.Context(), late)
		noError(t, err)
		_, err = s.Verify(t.Context(), early)
		if broken, ok := errors.AsType[*store.BreakError](err); !ok || broken.Fault != store.Unchecked {
			t.Errorf("with a pruned head: %v", err)
		}
		_, err = pruner.Prune(t.Context(), time.Now().Add(time.Hour))
		noError(t, err)
		wantWhole(t, s, 0)
	})
}

func TestCountsPerBucket(t *testing.T) {
	storetest.Run(t, func(t *testing.T, db storetest.Database) {
		s := db.Open(t)
		for minute, principal := range map[int]string{-1: "a", 0: "a", 4: "b", 5: "a", 61: ""} {
			s.Append(store.Record{Time: auditEpoch.Add(time.Duration(minute) * time.Minute), Principal: principal, Decision: "allow"})
		}
		s.Finish(beginCall(t, s, store.Record{Time: auditEpoch, Decision: "ask_user"}), store.OutcomeOK, 0)
		noError(t, s.Flush(t.Context()))
		for _, c := range []struct {
			principal string
			bucket    time.Duration
			want      []string
		}{
			{"", 5 * time.Minute, []string{"00:00 allowed 2", "00:00 observed 1", "00:05 allowed 1", "01:00 allowed 1"}},
			{"", 24 * time.Hour, []string{"00:00 allowed 4", "00:00 observed 1"}},
			{"a", time.Hour, []string{"00:00 allowed 2"}},
		} {
			counts, _, err := s.Counts(t.Context(), store.Filter{Principal: c.principal, Since: auditEpoch}, c.bucket)
			noError(t, err)
			var got []string
			for _, count := range counts {
				got = append(got, fmt.Sprintf("%s %s %d", count.Start.UTC().Format("15:04"), count.Handling, count.Calls))
			}
			if !slices.Equal(got, c.want) {
				t.Errorf("%q per %s: got %q, want %q", c.principal, c.bucket, got, c.want)
			}
		}
	})
}
