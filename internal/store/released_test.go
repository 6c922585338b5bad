package store_test

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"reflect"
	"testing"
	"time"

	"github.com/mcpgate/mcpgate/internal/store"
	"github.com/mcpgate/mcpgate/internal/store/storetest"
)

// released is what commit 4ad7b74 read back from a store that it wrote; storetest/testdata/README.md says how.
type released struct {
	// At is when, and the next three name rows that cannot be listed.
	At              time.Time
	Server, Session string
	Questions       []string
	Rows            map[string]any
}

const century = 100 * 365 * 24 * time.Hour

// read gives every row that the store's API can reach.
func (r released) read(ctx context.Context, s *store.Store) (map[string]any, error) {
	rows := map[string]any{}
	var errs []error
	keep := func(name string) func(any, error) {
		return func(value any, err error) { rows[name], errs = value, append(errs, err) }
	}
	used := func(b store.Budget) (any, error) {
		_, err := s.Spend(ctx, b, 1)
		if spent, ok := errors.AsType[*store.SpentError](err); ok {
			return spent, nil
		}
		return nil, fmt.Errorf("%s is not spent: %w", b.Key, err)
	}
	keep("chain")(s.Verify(ctx, store.Head{}))
	keep("audit")(s.Query(ctx, store.Filter{}))
	keep("audit by tool")(s.Query(ctx, store.Filter{Tool: "old", Limit: 1}))
	keep("audit by time")(s.Query(ctx, store.Filter{Since: auditEpoch, Until: auditEpoch.AddDate(1, 0, 0)}))
	keep("budget")(used(store.Budget{Key: "spent", Limit: 2, Window: century}))
	keep("lists")(s.SavedList(ctx, r.Server, "tools"))
	keep("key")(s.Key(ctx, "request state"))
	keep("claimed again")(s.Claim(ctx, "token", r.At.Add(century)))
	keep("open questions")(s.OpenQuestionIDs(ctx, r.At))
	for _, id := range r.Questions {
		keep("question " + id)(s.Question(ctx, id))
	}
	keep("grants")(s.Grants(ctx, r.At))
	keep("revision")(s.ApprovalRevision(ctx))
	keep("factors")(s.Factors(ctx, "local"))
	errs = append(errs, s.EditPins(ctx, r.Server, func(pins *store.Pins) error {
		rows["pins"] = *pins
		return nil
	}))
	drafts, err := s.Drafts(ctx)
	keep("drafts")(drafts, err)
	for _, d := range drafts {
		if d.State == "waiting" {
			d.State, d.ClosedBy = "released", "local"
			keep("params " + d.ID)(s.CloseDraft(ctx, d, r.At))
		}
	}
	if s.Replicated() {
		keep("session")(s.JoinSession(ctx, "caller", time.Hour))
		keep("facts")(s.KnownFacts(ctx, r.Session, []string{"read private", "saw outside"}))
		keep("leases")(used(store.Budget{Key: "running", Limit: 1, Window: century, Meter: store.Slots}))
	}
	return rows, errors.Join(errs...)
}

// wantWithin compares decoded JSON, and lets got have fields that were added later.
func wantWithin(t *testing.T, path string, got, want any) {
	t.Helper()
	fields, _ := want.(map[string]any)
	items, _ := want.([]any)
	if gotFields, ok := got.(map[string]any); ok && fields != nil {
		for name, field := range fields {
			wantWithin(t, path+"/"+name, gotFields[name], field)
		}
	} else if gotItems, ok := got.([]any); ok && len(gotItems) == len(items) {
		for i, item := range items {
			wantWithin(t, fmt.Sprint(path, "/", i), gotItems[i], item)
		}
	} else if !reflect.DeepEqual(got, want) && !sameInstant(got, want) {
		t.Errorf("%s = %v, want %v", path, got, want)
	}
}

func sameInstant(a, b any) bool {
	first, errA := time.Parse(time.RFC3339, fmt.Sprint(a))
	second, errB := time.Parse(time.RFC3339, fmt.Sprint(b))
	return errA == nil && errB == nil && first.Equal(second)
}

func TestReleasedStoreOpensWhole(t *testing.T) {
	storetest.Run(t, func(t *testing.T, db storetest.Database) {
		var want released
		noError(t, json.Unmarshal(db.LoadReleased(t), &want))
		s := db.Open(t)
		rows, err := want.read(t.Context(), s)
		noError(t, err)
		encoded, err := json.Marshal(rows)
		noError(t, err)
		var got any
		noError(t, json.Unmarshal(encoded, &got))
		delete(want.Rows, "counts") // they were by decision then
		wantCountsAsListed(t, s, store.Filter{})
		wantWithin(t, "", got, want.Rows)

		before := rows["chain"].(store.Verified)
		beginCall(t, s, store.Record{Tool: "new"})
		if after, err := s.Verify(t.Context(), before.Head); err != nil || after.Records != before.Records+1 {
			t.Errorf("the chain does not go on: %+v, %v", after, err)
		}
	})
}
