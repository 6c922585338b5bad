package store

import (
	"cmp"
	"context"
	"slices"
)

// Changes returns the matching records that were written or finished after
// cursor, by ID, and the cursor for the next call. Start from Head's ID. A call
// that is returned Open comes again when it has its outcome. One call covers
// MaxPage entries at most: more may be waiting until the cursor stays the same.
// The filter's After, Before and Limit are ignored.
func (s *Store) Changes(ctx context.Context, f Filter, cursor int64) (changed []Entry, next int64, err error) {
	err = s.snapshot(ctx, func(tx *txn) error {
		chain, err := readChain(tx, "")
		if err != nil {
			return err
		}
		from := max(cursor, chain.pruned.ID)
		next = min(chain.head.ID, from+MaxPage)
		seqs, err := column[int64](tx, `SELECT CASE WHEN kind = 0 THEN link ELSE seq END FROM audit
			WHERE seq > $1 AND seq <= $2 AND (kind = 0 OR link <= 0)`, from, next)
		if err != nil {
			return err
		}
		changed, err = f.readAmong(tx, seqs, MaxPage)
		return err
	})
	if err != nil {
		return nil, cursor, err
	}
	if f.searches() {
		matches := f.matcher()
		changed = slices.DeleteFunc(changed, func(e Entry) bool { return !matches(searchedOf(&e)) })
	}
	slices.Reverse(changed)
	return changed, next, nil
}

// Each calls visit with the matching records, the first written first, in
// bounded memory. Here Limit keeps the latest so many, and zero keeps all.
func (s *Store) Each(ctx context.Context, f Filter, visit func(Entry) error) error {
	ctx = withoutTimeout(ctx)
	// Queries go backwards, so the pages are found first and then read again in reverse.
	var (
		later []Filter
		page  []Entry
		err   error
	)
	const pageSize = MaxPage / 2 // leaves room for calls that have come to match by the second reading
	for left := f.Limit; ; {
		f.Limit = min(cmp.Or(left, pageSize), pageSize)
		if page, err = s.Query(ctx, f); err != nil {
			return err
		}
		if len(page) < f.Limit || len(page) == left {
			break
		}
		again := f
		again.After, again.Before, again.Limit = page[len(page)-1].ID-1, page[0].ID+1, MaxPage
		later = append(later, again)
		f.Before, left = again.After+1, max(left-len(page), 0)
	}
	for {
		for _, entry := range slices.Backward(page) {
			if err := visit(entry); err != nil {
				return err
			}
		}
		if len(later) == 0 {
			return nil
		}
		if page, err = s.Query(ctx, later[len(later)-1]); err != nil {
			return err
		}
		later = later[:len(later)-1]
	}
}
