package store

import "time"

// blockSize is the number of bits in a mask of audit_blocks.
const blockSize = 63

// countWidths are the spans, in microseconds, that audit_counts is kept for.
var countWidths = [...]int64{int64(time.Minute / time.Microsecond), int64(time.Hour / time.Microsecond)}

// summary is what a batch adds to the tables that make queries quick. Its cost
// follows the number of different kinds in the batch, not the number of calls.
type summary struct {
	// masks are added to those stored, so a negative one clears bits.
	masks    map[blockKey]int64
	minutes  map[countKey]int64
	sessions map[string]*sessionCounts

	firstSeq, lastSeq int64
	oldest, newest    int64
}

type blockKey struct{ kind, block int64 }

type countKey struct {
	width, start int64
	principal    string
	handling     Handling
}

func (s *summary) addCall(row *auditRow) {
	if s.firstSeq == 0 {
		s.firstSeq, s.oldest, s.newest = row.seq, row.time, row.time
	}
	s.lastSeq, s.oldest, s.newest = row.seq, min(s.oldest, row.time), max(s.newest, row.time)
	s.mark(row.seq, row.kindID, 1)
}

func (s *summary) moveCall(seq, fromKind, toKind int64) {
	s.mark(seq, fromKind, -1)
	s.mark(seq, toKind, 1)
}

func (s *summary) mark(seq, kind, sign int64) {
	s.masks[blockKey{kind, seq / blockSize}] += sign << (seq % blockSize)
}

// count adds a call to its minute and its session, or with a sign of -1 takes it off.
func (s *summary) count(principal string, k *callKind, d *callDetails, row *auditRow, origin *Origin, sign int64) {
	handling := handlingOf(k.decision, k.outcome, d.approver, row.link)
	s.minutes[countKey{start: row.time - row.time%countWidths[0], principal: principal, handling: handling}] += sign
	s.countSession(k, d.session, row.time, handling, origin, sign)
}

func (s *summary) write(tx *txn) {
	blocks := inserter{tx: tx, table: "audit_blocks", columns: 3,
		onConflict: "ON CONFLICT (kind, block) DO UPDATE SET mask = audit_blocks.mask + excluded.mask"}
	for key, mask := range s.masks {
		// An emptied row is deleted, so that a search for unknown outcomes does not read it.
		if mask >= 0 || tx.exec(`DELETE FROM audit_blocks WHERE kind = $1 AND block = $2 AND mask = $3`, key.kind, key.block, -mask) == 0 {
			blocks.add(key.kind, key.block, mask)
		}
	}
	blocks.flush()
	s.writeCounts(tx)
	s.writeSessions(tx)
	s.writeTimes(tx)
}

func (s *summary) writeCounts(tx *txn) {
	totals := map[countKey]int64{}
	for minute, calls := range s.minutes {
		for _, width := range countWidths {
			key := countKey{width: width, start: minute.start - minute.start%width, handling: minute.handling}
			totals[key] += calls
			if key.principal = minute.principal; key.principal != "" {
				totals[key] += calls
			}
		}
	}
	counts := inserter{tx: tx, table: "audit_counts", columns: 5,
		onConflict: "ON CONFLICT (width, principal, start, decision) DO UPDATE SET calls = audit_counts.calls + excluded.calls"}
	for key, calls := range totals {
		if calls != 0 { // most outcomes change nothing
			counts.add(key.width, key.principal, key.start, string(key.handling), calls)
		}
	}
	counts.flush()
}

// writeTimes keeps audit_starts and audit_ends rising in both time and seq,
// though records come a little out of order and replicas' clocks differ.
func (s *summary) writeTimes(tx *txn) {
	if s.firstSeq == 0 {
		return
	}
	tx.exec(`
		INSERT INTO audit_starts SELECT CAST($1 AS BIGINT), CAST($2 AS BIGINT)
		WHERE coalesce((SELECT max(time) FROM audit_starts) < $1, true)`, s.newest, s.firstSeq)
	tx.exec(`DELETE FROM audit_ends WHERE time >= $1`, s.oldest)
	tx.exec(`INSERT INTO audit_ends VALUES ($1, $2)`, s.oldest, s.lastSeq)
}
