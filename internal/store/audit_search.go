package store

import (
	"bytes"
	"context"
	"database/sql"
	"slices"
	"time"
)

const (
	// A search reads so many filters at a time, and then up to longestRun of their segments.
	firstStep, longestStep, longestRun = 32, 512, 8
	// stepTime ends a transaction that makes filters, as calls cannot be recorded meanwhile.
	stepTime = 100 * time.Millisecond
)

// searchedCall is the part of a record that the filters beyond audit_kinds look at.
type searchedCall struct {
	auditRow
	details       callDetails
	tool, failure string
	handling      Handling
	text          []byte
}

// eachSearched visits the calls from low to high that meet where, the last first. visit must not keep the call.
func eachSearched(tx *txn, where conditions, low, high int64, visit func(*searchedCall)) error {
	where.add("a.seq >= $", low)
	where.add("a.seq <= $", high)
	var (
		c                 searchedCall
		arguments         sql.RawBytes
		decision, outcome string
	)
	d := &c.details
	columns := []any{&c.seq, &c.time, &c.kindID, &c.detailsID, &c.link, &arguments, &c.tool, &decision, &outcome, &d.session, &d.rule, &d.reason, &d.approver, &c.failure}
	return tx.each(`SELECT a.seq, a.time, a.kind, a.details, a.link, a.arguments, k.tool, k.decision, k.outcome,
		d.session, d.rule, d.reason, d.approver, coalesce(e.text, '')`+fromEntries+` AND a.kind > 0`+where.text+` ORDER BY a.seq DESC`,
		where.args, func(row scanner) error {
			if err := row.Scan(columns...); err != nil {
				return err
			}
			c.arguments, c.handling = arguments, handlingOf(decision, outcome, d.approver, c.link)
			visit(&c)
			return nil
		})
}

func searchedOf(e *Entry) *searchedCall {
	return &searchedCall{
		auditRow: auditRow{arguments: e.Arguments}, details: callDetails{rule: e.Rule, reason: e.Reason, approver: e.Approver},
		tool: e.Tool, failure: e.Error, handling: e.Handling,
	}
}

// holds reports whether the folded text is in the call's.
func (c *searchedCall) holds(text []byte) bool {
	c.text = appendArguments(c.text[:0], c.arguments)
	for _, field := range [...]string{c.tool, c.details.rule, c.details.reason, c.details.approver, c.failure} {
		c.text = append(append(c.text, field...), 0)
	}
	return bytes.Contains(fold(c.text), text)
}

// matcher returns the part of f that SQL does not apply.
func (f Filter) matcher() func(*searchedCall) bool {
	text := fold([]byte(f.Search))
	return func(c *searchedCall) bool {
		if f.AnsweredBy != "" { // what the server said is for the caller alone
			c.failure = ""
		}
		return (f.AnsweredBy == "" || answeredBy(f.AnsweredBy, c.handling, c.details.approver)) &&
			(f.Handling == "" || c.handling == f.Handling) && (len(text) == 0 || c.holds(text))
	}
}

// sought lists the folded texts that a segment must hold to have a match.
func (f Filter) sought() (texts [][]byte) {
	for _, text := range [...]string{f.Search, f.Session, f.AnsweredBy} {
		if len(text) >= gramSize {
			texts = append(texts, fold([]byte(text)))
		}
	}
	return texts
}

// search visits the matches, the last first, until visit returns false. It takes many
// short looks at the store, so that a long one neither times out nor holds anyone up.
func (s *Store) search(ctx context.Context, f Filter, visit func(*searchedCall) bool) error {
	var low, high int64
	err := s.snapshot(ctx, func(tx *txn) (err error) {
		low, high, err = f.bounds(tx)
		return err
	})
	matches, sought, more, builds := f.matcher(), f.sought(), true, true
	for step, run := int64(firstStep), 1; err == nil && more && high >= low; step = min(2*step, longestStep) {
		floor := max(low, (high/segmentSize-step+1)*segmentSize)
		var candidates, unfiltered []int64
		if candidates, unfiltered, err = s.candidates(ctx, f, sought, floor/segmentSize, high/segmentSize); err == nil && builds && len(unfiltered) > 0 {
			// A store that cannot be written is still searched, only more slowly.
			builds = s.buildFilters(ctx, unfiltered) == nil
			candidates, _, err = s.candidates(ctx, f, sought, floor/segmentSize, high/segmentSize)
		}
		for err == nil && more && len(candidates) > 0 {
			n := 1
			for n < min(len(candidates), run) && candidates[n] == candidates[n-1]-1 {
				n++
			}
			first, last := max(floor, candidates[n-1]*segmentSize), min(high, (candidates[0]+1)*segmentSize-1)
			err = s.snapshot(ctx, func(tx *txn) error {
				return eachSearched(tx, f.conditions(), first, last, func(c *searchedCall) { more = more && (!matches(c) || visit(c)) })
			})
			candidates, run = candidates[n:], min(run+1, longestRun)
		}
		high = floor - 1
	}
	return err
}

// candidates lists the segments from high down to low that may have a match, and the whole ones among them that lack a filter.
func (s *Store) candidates(ctx context.Context, f Filter, sought [][]byte, low, high int64) (candidates, unfiltered []int64, err error) {
	err = s.snapshot(ctx, func(tx *txn) error {
		chain, err := readChain(tx, "")
		if err != nil {
			return err
		}
		if candidates, err = f.segmentsOfKind(tx, low, high); err != nil || len(sought) == 0 || len(candidates) == 0 {
			return err
		}
		possible := map[int64]bool{}
		err = tx.each(`SELECT segment, bits FROM audit_filters WHERE segment BETWEEN $1 AND $2`, []any{low, high}, func(row scanner) error {
			var (
				segment int64
				filter  sql.RawBytes
			)
			err := row.Scan(&segment, &filter)
			possible[segment] = !slices.ContainsFunc(sought, func(text []byte) bool { return !mayHold(filter, text) })
			return err
		})
		candidates = slices.DeleteFunc(candidates, func(segment int64) bool {
			may, filtered := possible[segment]
			if !filtered && segment < (chain.head.ID+1)/segmentSize {
				unfiltered = append(unfiltered, segment)
			}
			return filtered && !may
		})
		return err
	})
	return candidates, unfiltered, err
}

// segmentsOfKind lists the segments from high down to low, less some that have no call of the filter's kinds.
func (f Filter) segmentsOfKind(tx *txn, low, high int64) (segments []int64, err error) {
	where, wanted := f.kindConditions(), map[int64]bool{}
	// A member's own calls are spread over the record, so looking them up would cost more than it saves.
	narrows := where.text != "" && (Filter{Principal: f.Principal}).kindConditions().text != where.text
	if narrows {
		where.add("b.block >= $", low*segmentSize/blockSize)
		where.add("b.block <= $", (high+1)*segmentSize/blockSize)
		blocks, err := column[int64](tx, `SELECT DISTINCT b.block FROM audit_kinds k CROSS JOIN audit_blocks b WHERE b.kind = k.id`+where.text, where.args...)
		if err != nil {
			return nil, err
		}
		for _, block := range blocks {
			wanted[block*blockSize/segmentSize], wanted[((block+1)*blockSize-1)/segmentSize] = true, true
		}
	}
	for segment := high; segment >= low; segment-- {
		if !narrows || wanted[segment] {
			segments = append(segments, segment)
		}
	}
	return segments, nil
}

// buildFilters makes those that an earlier build did not write, or that a prune or a late error took away.
func (s *Store) buildFilters(ctx context.Context, segments []int64) (err error) {
	for filter := newTextFilter(); err == nil && len(segments) > 0; {
		err = s.transact(ctx, func(tx *txn) error {
			chain, err := lockChain(tx)
			for began := time.Now(); err == nil && len(segments) > 0 && time.Since(began) < stepTime; segments = segments[1:] {
				if segments[0] < (chain.head.ID+1)/segmentSize { // the store may have been replaced
					err = filter.build(tx, segments[0])
				}
			}
			return err
		})
		time.Sleep(prunePause)
	}
	return err
}

// searchPage is Query for a filter that needs search.
func (s *Store) searchPage(ctx context.Context, f Filter, limit int) (page []Entry, err error) {
	var seqs []int64
	err = s.search(ctx, f, func(c *searchedCall) bool {
		seqs = append(seqs, c.seq)
		return len(seqs) < limit
	})
	if err != nil {
		return nil, err
	}
	return s.Entries(ctx, seqs...)
}
