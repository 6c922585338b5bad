//go:build unix

package store_test

import (
	"fmt"
	"math/rand/v2"
	"strconv"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/mcpgate/mcpgate/internal/store"
	"github.com/mcpgate/mcpgate/internal/store/storetest"
)

// reportCPU adds the whole process's CPU time per operation, which covers the writer and leaves out waiting.
func reportCPU(b *testing.B) func() {
	used := func() int64 {
		var usage syscall.Rusage
		noError(b, syscall.Getrusage(syscall.RUSAGE_SELF, &usage))
		return usage.Utime.Nano() + usage.Stime.Nano()
	}
	start := used()
	return func() { b.ReportMetric(float64(used()-start)/float64(b.N), "cpu-ns/op") }
}

func onEachDatabase(b *testing.B, benchmark func(*testing.B, storetest.Database)) {
	b.Run("sqlite", func(b *testing.B) { benchmark(b, storetest.SQLite(b)) })
	b.Run("postgres", func(b *testing.B) { benchmark(b, storetest.Postgres(b)) })
}

func typicalRecord() store.Record {
	return store.Record{
		Principal: "local", Session: "5f1c0e7a9b3d", Server: "files", Tool: "files__read_file", Class: "read_only", Level: "low",
		Decision: "allow", Rule: "auto_approve", Reason: "It only reads, and the server is trusted.", Outcome: "ok",
		Arguments: []byte(`{"path":"/home/someone/projects/shop/backend/internal/pricing/discounts_test.go","head":200,"n":1}`), Facts: make([]byte, 200), Duration: time.Millisecond,
	}
}

func numberedNames(prefix string, n int) (names []string) {
	for i := range n {
		names = append(names, fmt.Sprint(prefix, i))
	}
	return names
}

// Batches of 400 are what 5,000 calls a second make.
func BenchmarkAppend(b *testing.B) {
	for _, n := range []int{1, 20} {
		b.Run(fmt.Sprint(n, "tools"), func(b *testing.B) {
			onEachDatabase(b, func(b *testing.B, db storetest.Database) {
				s, r, tools := db.Open(b), typicalRecord(), numberedNames("tool", n)
				defer reportCPU(b)()
				for i := 1; b.Loop(); i++ {
					r.Tool = tools[i%n]
					s.Append(r)
					if i%400 == 0 {
						noError(b, s.Flush(b.Context()))
					}
				}
			})
		})
	}
}

func BenchmarkBeginFinish(b *testing.B) {
	onEachDatabase(b, func(b *testing.B, db storetest.Database) {
		s, r := db.Open(b), typicalRecord()
		defer reportCPU(b)()
		for b.Loop() {
			s.Finish(beginCall(b, s, r), store.OutcomeOK, time.Millisecond)
		}
	})
}

func BenchmarkSpend(b *testing.B) {
	onEachDatabase(b, func(b *testing.B, db storetest.Database) {
		s := db.Open(b)
		defer reportCPU(b)()
		for b.Loop() {
			_, err := s.Spend(b.Context(), store.Budget{Key: "k", Limit: 1 << 40, Window: time.Hour}, 1)
			noError(b, err)
		}
	})
}

func BenchmarkOpen(b *testing.B) {
	onEachDatabase(b, func(b *testing.B, db storetest.Database) {
		noError(b, db.Open(b).Close())
		defer reportCPU(b)()
		for b.Loop() {
			s, err := store.Open(b.Context(), db.StateDir, db.URL)
			noError(b, err)
			noError(b, s.Close())
		}
	})
}

// Both sizes span a month, 20 tools and 5 principals, and hold 20 denied calls. A session has 100 calls.
func BenchmarkQuery(b *testing.B) {
	const month = 30 * 24 * time.Hour
	for _, size := range []int{1000, 1000000} {
		b.Run(fmt.Sprint(size), func(b *testing.B) {
			onEachDatabase(b, func(b *testing.B, db storetest.Database) {
				s, tools, principals := db.Open(b), numberedNames("tool", 20), numberedNames("user", 5)
				for i := range size {
					r := typicalRecord()
					r.Time, r.Tool, r.Principal = auditEpoch.Add(month/time.Duration(size)*time.Duration(i)), tools[i%20], principals[i/20%5]
					r.Session = fmt.Sprint(i / 100)
					if i%(size/20) == 1 {
						r.Decision = "deny"
					}
					if s.Append(r); i%500 == 499 {
						noError(b, s.Flush(b.Context()))
					}
				}
				for _, c := range []struct {
					name   string
					filter store.Filter
				}{
					{"latest", store.Filter{}},
					{"common", store.Filter{Level: "low"}},
					{"tool", store.Filter{Tool: "tool7"}},
					{"rare", store.Filter{Decision: "deny"}},
					{"none", store.Filter{Tool: "tool7", Decision: "deny"}},
					{"past", store.Filter{Since: auditEpoch.Add(month / 10), Until: auditEpoch.Add(month / 5)}},
				} {
					b.Run(c.name, func(b *testing.B) {
						defer reportCPU(b)()
						for b.Loop() {
							_, err := s.Query(b.Context(), c.filter)
							noError(b, err)
						}
					})
				}
				b.Run("sessions", func(b *testing.B) {
					defer reportCPU(b)()
					for b.Loop() {
						_, err := s.Sessions(b.Context(), "", 50)
						noError(b, err)
					}
				})
				b.Run("chart", func(b *testing.B) {
					defer reportCPU(b)()
					for b.Loop() {
						_, _, err := s.Counts(b.Context(), store.Filter{Since: auditEpoch.Add(month - 24*time.Hour)}, time.Hour)
						noError(b, err)
					}
				})
			})
		})
	}
}

// realisticRecord is call i of a record with 200 calls a session. One in ten is an edit of 1 KiB, and no two name the same file.
func realisticRecord(random *rand.Rand, i int) store.Record {
	words := strings.Fields("cart order price user auth test model view index util config handler client server cache query")
	word := func() string { return words[random.IntN(len(words))] }
	r := typicalRecord()
	r.Time, r.Session = auditEpoch.Add(time.Duration(i)*time.Second), fmt.Sprintf("%016X", uint64(i/200+1)*0x9e3779b97f4a7c15)
	path, text := fmt.Sprintf("/home/someone/shop/src/%s/%s_%d.py", word(), word(), i), ""
	for i%10 == 0 && len(text) < 1024 {
		text += fmt.Sprintf(`    %s_%s = %s(%d)\n`, word(), word(), word(), random.IntN(1000))
	}
	r.Arguments = fmt.Appendf(nil, `{"path":"%s","content":"%s"}`, path, text)
	return r
}

func BenchmarkSearch(b *testing.B) {
	const size = 1000000
	onEachDatabase(b, func(b *testing.B, db storetest.Database) {
		s, random := db.Open(b), rand.New(rand.NewPCG(1, 2))
		var early store.Record
		for i := range size {
			r := realisticRecord(random, i)
			if i == 1234 {
				r.Arguments, early = []byte(`{"path":"/home/someone/shop/src/price/pricing.py"}`), r
			}
			if s.Append(r); i%500 == 499 {
				noError(b, s.Flush(b.Context()))
			}
		}
		search := func(name string, f store.Filter, want int, before func()) {
			b.Run(name, func(b *testing.B) {
				defer reportCPU(b)()
				for b.Loop() {
					before()
					if found, err := s.Query(b.Context(), f); len(found) != want {
						b.Fatalf("found %d, want %d (%v)", len(found), want, err)
					}
				}
				bytes, err := s.Setting(b.Context(), `SELECT sum(length(bits)) FROM audit_filters`)
				noError(b, err)
				n, _ := strconv.ParseFloat(bytes, 64)
				b.ReportMetric(n/size, "index-B/record")
			})
		}
		search("common", store.Filter{Search: "src/cart/"}, 50, func() {})
		search("once", store.Filter{Search: "pricing.py"}, 1, func() {})
		search("once among the like", store.Filter{Search: "_654321.py"}, 1, func() {})
		search("never", store.Filter{Search: "src/billing.py"}, 0, func() {})
		search("never, three letters", store.Filter{Search: "zzz"}, 0, func() {})
		search("session", store.Filter{Session: early.Session}, 50, func() {})
		search("first after an upgrade", store.Filter{Search: "src/billing.py"}, 0, func() { noError(b, s.Exec(b.Context(), `DELETE FROM audit_filters`)) })
		b.Run("upgrade", func(b *testing.B) {
			defer reportCPU(b)()
			for b.Loop() {
				noError(b, s.ExecAll(b.Context(), `DROP TABLE audit_errors`, `DROP TABLE audit_filters`))
				noError(b, s.RunMigration(b.Context(), "audit_account"))
			}
		})
	})
}
