package store

import (
	"cmp"
	"context"
	"slices"
	"time"
)

// MaxCounted is how many matches Counts goes through for a filter that no table has counted.
const MaxCounted = 5000

// Count is the number of calls that were handled in one way in one span of time.
type Count struct {
	Start    time.Time
	Handling Handling
	Calls    int64
}

// Counts counts what Query would list, per bucket and oldest first. A bucket is a whole number of minutes, counted from the Unix
// epoch; empty ones are left out. With more than a Principal, a Handling and a Since on a whole minute, only the last
// MaxCounted are counted, and all says whether those were all.
func (s *Store) Counts(ctx context.Context, f Filter, bucket time.Duration) (counts []Count, all bool, err error) {
	span, since := max(bucket.Truncate(time.Minute), time.Minute).Microseconds(), micros(f.Since)
	if f.Limit = 0; since%countWidths[0] != 0 || f != (Filter{Principal: f.Principal, Handling: f.Handling, Since: f.Since}) {
		return s.countMatches(ctx, f, span)
	}
	// Minutes fill the time up to the first whole hour.
	hours := int64(1<<63 - 1)
	if span%countWidths[1] == 0 {
		hours = since + (countWidths[1]-since%countWidths[1])%countWidths[1]
	}
	counts, err = collect(s.reader(ctx), func(row scanner) (count Count, err error) {
		err = row.Scan(intoTime{&count.Start}, &count.Handling, &count.Calls)
		return count, err
	}, `SELECT start - start % $1, decision, CAST(sum(calls) AS BIGINT) FROM (
			SELECT start, decision, calls FROM audit_counts WHERE width = $2 AND principal = $4 AND start >= $5 AND start < $6
			UNION ALL SELECT start, decision, calls FROM audit_counts WHERE width = $3 AND principal = $4 AND start >= $6
		) c WHERE calls > 0 GROUP BY 1, 2 ORDER BY 1, 2`, span, countWidths[0], countWidths[1], clip(f.Principal), since, hours)
	return slices.DeleteFunc(counts, func(c Count) bool {
		return !slices.Contains(Handlings(), c.Handling) || c.Handling != cmp.Or(f.Handling, c.Handling)
	}), true, err
}

func (s *Store) countMatches(ctx context.Context, f Filter, span int64) (counts []Count, all bool, err error) {
	calls, left := map[Count]int64{}, MaxCounted
	err = s.search(ctx, f, func(c *searchedCall) bool {
		if left--; left >= 0 && c.handling != "" {
			calls[Count{Start: time.UnixMicro(c.time - c.time%span), Handling: c.handling}]++
		}
		return left >= 0
	})
	for count, n := range calls {
		count.Calls = n
		counts = append(counts, count)
	}
	slices.SortFunc(counts, func(a, b Count) int { return cmp.Or(a.Start.Compare(b.Start), cmp.Compare(a.Handling, b.Handling)) })
	return counts, left >= 0, err
}

// Oldest returns about when the oldest record's call came, or the zero time if there is none.
func (s *Store) Oldest(ctx context.Context) (oldest time.Time, err error) {
	err = queryRow(s.reader(ctx), `SELECT min(start) FROM audit_counts WHERE width = $1 AND principal = ''`, countWidths[0]).Scan(intoTime{&oldest})
	return oldest, err
}
