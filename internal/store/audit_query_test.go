package store_test

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"testing"
	"time"

	"github.com/mcpgate/mcpgate/internal/store"
	"github.com/mcpgate/mcpgate/internal/store/storetest"
)

// skewed picks one of about n names, the later ones ever more rarely.
func skewed(random *rand.Rand, n int) string {
	return fmt.Sprint(int(random.ExpFloat64()*float64(n)/6) % n)
}

func matchesFilter(f store.Filter, r store.Record) bool {
	is := func(want, got string) bool { return want == "" || want == got }
	return is(f.Tool, r.Tool) && is(f.Principal, r.Principal) && is(f.Outcome, r.Outcome) &&
		!r.Time.Before(f.Since) && (f.Until.IsZero() || r.Time.Before(f.Until))
}

// The indexes must give what a plain scan would, with records out of order, finished late and pruned.
func TestQueryAgreesWithAScan(t *testing.T) {
	storetest.Run(t, func(t *testing.T, db storetest.Database) {
		s, random := db.Open(t), rand.New(rand.NewPCG(1, 2))
		const total = 4000
		at := func(second int) time.Time { return auditEpoch.Add(time.Duration(second) * time.Second) }
		var (
			records []store.Record
			refs    = map[int]store.Ref{}
		)
		for i := range total {
			r := store.Record{Time: at(i + random.IntN(200)), Tool: skewed(random, 30), Principal: skewed(random, 8), Outcome: skewed(random, 4), Duration: 1}
			r.Arguments = fmt.Append(nil, i)
			if random.IntN(25) == 0 {
				noError(t, s.Flush(t.Context()))
				r.Outcome, refs[i] = store.OutcomeUnknown, beginCall(t, s, r)
			} else {
				s.Append(r)
			}
			records = append(records, r)
			for _, earlier := range []int{i - 3, i - 90} {
				if ref, ok := refs[earlier]; ok && random.IntN(2) == 0 {
					records[earlier].Outcome = []string{"0", "3", store.OutcomeUnknown}[random.IntN(3)]
					s.Finish(ref, records[earlier].Outcome, 0)
					delete(refs, earlier)
				}
			}
		}
		noError(t, s.Flush(t.Context()))
		removed, err := s.Prune(t.Context(), at(220))
		if err != nil || removed == 0 {
			t.Fatalf("Prune = %d, %v", removed, err)
		}
		records = records[removed:]
		wantWhole(t, s, len(records))

		for range 80 {
			f := store.Filter{Limit: []int{0, 1, 7, 60, 500, 1100}[random.IntN(6)]}
			for _, set := range []func(){
				func() { f.Tool = fmt.Sprint(random.IntN(31)) },
				func() { f.Principal = fmt.Sprint(random.IntN(8)) },
				func() { f.Outcome = []string{"0", "1", "3", store.OutcomeUnknown}[random.IntN(4)] },
				func() { f.Since = at(random.IntN(total + 400)) },
				func() { f.Until = at(random.IntN(total + 400)) },
			} {
				if random.IntN(3) == 0 {
					set()
				}
			}
			var got, want []string
			for _, r := range records {
				if matchesFilter(f, r) {
					want = append(want, string(r.Arguments))
				}
			}
			if f.Limit > 0 {
				want = want[max(0, len(want)-f.Limit):]
			}
			for _, e := range allRecords(t, s, f) {
				got = append(got, string(e.Arguments))
			}
			if !slices.Equal(got, want) {
				t.Fatalf("%+v: got %d records, want %d\n%v\n%v", f, len(got), len(want), got, want)
			}
		}
	})
}
