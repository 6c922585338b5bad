package store_test

import (
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/mcpgate/mcpgate/internal/store"
	"github.com/mcpgate/mcpgate/internal/store/storetest"
)

func idsOf(entries []store.Entry) (ids []int64) {
	for _, e := range entries {
		ids = append(ids, e.ID)
	}
	return ids
}

func wantCountsAsListed(t *testing.T, s *store.Store, f store.Filter) {
	t.Helper()
	listed, counted := map[store.Handling]int64{}, map[store.Handling]int64{}
	for _, e := range allRecords(t, s, f) {
		listed[e.Handling]++
	}
	delete(listed, "")
	counts, all, err := s.Counts(t.Context(), f, time.Hour)
	noError(t, err)
	for _, count := range counts {
		counted[count.Handling] += count.Calls
	}
	if !all || !maps.Equal(listed, counted) {
		t.Errorf("%+v: counted %v, listed %v", f, counted, listed)
	}
}

// pad ends the segment, so that its filter is stored.
func pad(s *store.Store) {
	for range 256 {
		s.Append(store.Record{Tool: "pad"})
	}
}

func TestSearchFindsTextAsItIsTyped(t *testing.T) {
	storetest.Run(t, func(t *testing.T, db storetest.Database) {
		s := db.Open(t)
		pad(s) // the writer has now seen a segment begin
		long, _ := json.Marshal(map[string]string{"content": "first\tline " + strings.Repeat("x", store.MaxArguments)})
		for _, r := range []store.Record{
			{Tool: "a", Arguments: []byte(`{"path":"src\/Pricing.py","n":4711}`)},
			{Tool: "b", Arguments: []byte(`{"command":"echo \"100%\" \u003e C:\\a_b","argv":["npm", "test"]}`)},
			{Tool: "c", Arguments: []byte(`{"files":{"Cafe\u0301.md":"\ud83d\ude00 ΟΔΟΣ"}}`)},
			{Tool: "d", Arguments: long},
			{Tool: "e", Reason: "It's outbound.", Rule: "no-mail", Approver: "ann (console, no)", Error: "ENOENT: gone"},
			{Tool: "f", Arguments: []byte("not json")},
		} {
			s.Append(r)
		}
		check := func(when string) {
			for text, want := range map[string]string{
				"src/pricing.PY": "a", "ricin": "a", "471": "a", `"100%" > c:\a_b`: "b", "%": "b", "_": "b", "npm test": "b",
				"CAFÉ": "c", "😀": "c", "οδος": "c", "first\tline": "d", "it's OUT": "e", "no-mail": "e", "ann (": "e", "enoent": "e",
				"not json": "f", "path": "", "pricing_py": "", "src%py": "", `\u003e`: "", "py4711": "",
			} {
				got := ""
				for _, e := range allRecords(t, s, store.Filter{Search: text}) {
					got += e.Tool
				}
				if got != want {
					t.Errorf("%s, %q finds %q, want %q", when, text, got, want)
				}
			}
		}
		check("without a filter")
		pad(s)
		check("with the writer's filter")
		noError(t, s.Exec(t.Context(), `DELETE FROM audit_filters`))
		check("as an earlier build left it")
		if n, err := s.Setting(t.Context(), `SELECT count(*) FROM audit_filters`); n != "2" {
			t.Errorf("the search made %s filters, want 2 (%v)", n, err)
		}
	})
}

// Two processes write in turns, errors come late, and the start is pruned.
func TestSearchAgreesWithReadingEverything(t *testing.T) {
	storetest.Run(t, func(t *testing.T, db storetest.Database) {
		random, stores := rand.New(rand.NewPCG(1, 2)), []*store.Store{db.Open(t), db.Open(t)}
		pick := func(from ...string) string { return from[random.IntN(len(from))] }
		word := func() string { return fmt.Sprintf("w%04d", random.IntN(1500)) }
		s, finishes := stores[0], []func(){}
		for i := range 2000 {
			if random.IntN(400) == 0 {
				noError(t, s.Flush(t.Context()))
				s = stores[random.IntN(2)]
			}
			r := store.Record{
				Time: auditEpoch.Add(time.Duration(i) * time.Minute), Principal: pick("ann", "bob"), Session: fmt.Sprint("SESSION", i/300), Tool: pick("a", "b"),
				Decision: pick("allow", "allow", "ask_user", "deny", "run_as_draft_only", ""), Outcome: pick("ok", "cancelled", "denied", "declined", "drafted"),
				Approver: pick("", "", "grant", "user:cy (console, no)", "user:cy (x) (console, once)"), Arguments: fmt.Appendf(nil, `{"path":%q}`, word()),
			}
			switch random.IntN(60) {
			case 0:
				ref, by, failure := beginCall(t, s, r), s, word()
				finishes = append(finishes, func() { by.Fail(ref, r.Outcome, 0, failure) })
			case 1:
				if len(finishes) > 0 {
					last := len(finishes) - 1
					finishes[last]()
					finishes = finishes[:last]
				}
			case 2:
				r.Error = word()
				fallthrough
			default:
				s.Append(r)
			}
		}
		for _, finish := range finishes {
			finish()
		}
		noError(t, errors.Join(stores[0].Flush(t.Context()), stores[1].Flush(t.Context())))
		check := func() {
			all := allRecords(t, s, store.Filter{})
			agree := func(f store.Filter, wanted func(store.Entry) bool) {
				t.Helper()
				want := idsOf(slices.DeleteFunc(slices.Clone(all), func(e store.Entry) bool { return !wanted(e) }))
				if got := idsOf(allRecords(t, s, f)); !slices.Equal(got, want) {
					t.Fatalf("%+v finds %v, want %v", f, got, want)
				}
			}
			for _, sought := range all {
				if text := sought.Error; text != "" {
					agree(store.Filter{Search: text}, func(e store.Entry) bool { return strings.Contains(string(e.Arguments)+e.Error, text) })
				}
			}
			agree(store.Filter{Session: "SESSION3", Tool: "a"}, func(e store.Entry) bool { return e.Session == "SESSION3" && e.Tool == "a" })
			agree(store.Filter{AnsweredBy: "user:cy"}, func(e store.Entry) bool { return e.Approver == "user:cy (console, no)" && e.Handling == store.Asked })
			for _, handling := range store.Handlings() {
				agree(store.Filter{Handling: handling}, func(e store.Entry) bool { return e.Handling == handling })
			}
			for _, f := range []store.Filter{{}, {Principal: "ann", Handling: store.Asked, Since: auditEpoch.Add(1001 * time.Minute)}, {Search: "w00"}} {
				wantCountsAsListed(t, s, f)
			}
			wantWhole(t, s, len(all))
		}
		check()
		_, err := s.Prune(t.Context(), auditEpoch.Add(700*time.Minute))
		noError(t, err)
		left, err := s.Setting(t.Context(), `SELECT (SELECT count(*) FROM audit_filters, audit_chain WHERE segment * 256 <= pruned)
			+ (SELECT count(*) FROM audit_errors, audit_chain WHERE audit_errors.seq <= pruned)`)
		if left != "0" {
			t.Errorf("%s rows still tell of pruned text (%v)", left, err)
		}
		check()

		// The upgrade counts old records as the writer counts new ones.
		noError(t, s.ExecAll(t.Context(), `DROP TABLE audit_errors`, `DROP TABLE audit_filters`))
		noError(t, s.RunMigration(t.Context(), "audit_account"))
		wantCountsAsListed(t, s, store.Filter{})
		wantCountsAsListed(t, s, store.Filter{Principal: "bob"})
	})
}

func TestTheChainCoversErrors(t *testing.T) {
	for name, edit := range map[string]string{
		"edited in a whole call": `UPDATE audit_errors SET text = 'other' WHERE seq = 1`,
		"edited in an outcome":   `UPDATE audit_errors SET text = 'other' WHERE seq = 2`,
		"removed":                `DELETE FROM audit_errors WHERE seq = 2`,
		"added":                  `INSERT INTO audit_errors VALUES (4, 'other')`,
	} {
		t.Run(name, func(t *testing.T) {
			s := storetest.SQLite(t).Open(t)
			s.Append(store.Record{Outcome: store.OutcomeError, Error: "one"})
			s.Fail(beginCall(t, s, store.Record{}), store.OutcomeToolError, 0, "two\x00")
			s.Finish(beginCall(t, s, store.Record{}), store.OutcomeOK, 0)
			if got := allRecords(t, s, store.Filter{}); got[0].Error != "one" || got[1].Error != "two\uFFFD" || got[1].Outcome != store.OutcomeToolError {
				t.Fatalf("got %+v", got)
			}
			wantWhole(t, s, 3)
			noError(t, s.Exec(t.Context(), edit))
			if _, err := s.Verify(t.Context(), store.Head{}); !errors.As(err, new(*store.BreakError)) {
				t.Errorf("Verify = %v", err)
			}
		})
	}
}

func FuzzSearchedText(f *testing.F) {
	f.Add(`a "b" \ é`, `{"k":["\ud83d",1,{"x":"\\"}],"cut":"\u00`)
	f.Fuzz(func(t *testing.T, value, raw string) {
		store.SearchedText([]byte(raw))
		value = strings.ToValidUTF8(value, "")
		arguments, _ := json.Marshal(map[string][]string{"key": {value}})
		if got := store.SearchedText(arguments); got != "\x00"+value+"\x00" {
			t.Errorf("%s reads as %q", arguments, got)
		}
	})
}
