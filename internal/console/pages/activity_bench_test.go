package pages

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"testing"
	"time"

	"github.com/mcpgate/mcpgate/internal/approval"
	"github.com/mcpgate/mcpgate/internal/store"
)

// withRecords fills a store with the last month's calls of 20 tools by 5 people, 20 of them denied.
func withRecords(b *testing.B, count int) replicas {
	const month = 30 * 24 * time.Hour
	s, start := newReplicas(b), time.Now().Add(-month)
	for i := range count {
		r := store.Record{
			Time: start.Add(month / time.Duration(count) * time.Duration(i+1)), Principal: fmt.Sprint("user:", i/20%5),
			Server: "files", Tool: fmt.Sprint("tool", i%20), Class: "read_only", Level: "low", Decision: "allow", Outcome: store.OutcomeOK,
			Reason: "It only reads.", Arguments: fmt.Appendf(nil, `{"path":"notes/%080d.txt"}`, i),
		}
		if i%(count/20) == 1 {
			r.Decision, r.Outcome = "deny", "denied"
		}
		if s.Store.Append(r); i%500 == 499 {
			if err := s.Store.Flush(b.Context()); err != nil {
				b.Fatal(err)
			}
		}
	}
	return s
}

// loader returns a function that makes the activity page's request, with this query.
func (s replicas) loader(viewer approval.Person, query string) func() {
	site, session := must(New(s.t.Context(), s.Options)), s.signIn(viewer)
	return func() {
		w, r := httptest.NewRecorder(), httptest.NewRequest(http.MethodGet, siteURL+"api/activity?"+query, nil)
		r.Header.Set("Authorization", "Bearer "+session)
		if site.ServeHTTP(w, r); w.Code != http.StatusOK {
			s.t.Errorf("%s: %d %s", query, w.Code, w.Body)
		}
	}
}

// BenchmarkActivityPage loads the page from a thousand records and from a million in turn, so that the machine's load
// falls on both, and reports the ratio.
func BenchmarkActivityPage(b *testing.B) {
	sites := []replicas{withRecords(b, 1000), withRecords(b, 1000000)}
	for _, c := range []struct {
		name   string
		viewer approval.Person
		query  string
	}{
		{"day", approval.Owner(), "hours=24"},
		{"all", approval.Owner(), "hours=0"},
		{"old page", approval.Owner(), "before=500"},
		{"rare", approval.Owner(), "handling=denied"},
		{"member", approval.Person{Name: "user:3"}, ""},
		{"common filter", approval.Owner(), "tool=tool7"},
		{"search", approval.Owner(), "search=0000777.txt"},
	} {
		b.Run(c.name, func(b *testing.B) {
			loads := []func(){sites[0].loader(c.viewer, c.query), sites[1].loader(c.viewer, c.query)}
			var took [2]time.Duration
			for b.Loop() {
				for i, load := range loads {
					began := time.Now()
					load()
					took[i] += time.Since(began)
				}
			}
			b.ReportMetric(float64(took[1])/float64(took[0]), "million/thousand")
		})
	}
}
