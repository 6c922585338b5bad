package store

import (
	"context"
	"time"
)

const (
	// pruneStep bounds how long one transaction keeps calls from being recorded.
	pruneStep = 10000
	// prunePause lets other processes, which poll for SQLite's lock, have it between steps.
	prunePause = 10 * time.Millisecond
)

// Prune removes records from the start of the chain, up to the first entry that
// is not older than cutoff, and returns how many. A note in the chain says so,
// and the chain stays valid.
func (s *Store) Prune(ctx context.Context, cutoff time.Time) (removed int64, err error) {
	ctx = withoutTimeout(ctx)
	for {
		var step int64
		err := s.transact(ctx, func(tx *txn) (err error) {
			step, err = pruneOnce(tx, micros(cutoff))
			return err
		})
		if err != nil {
			return removed, err
		}
		if step == 0 {
			break
		}
		removed += step
		time.Sleep(prunePause)
	}
	return removed, s.transact(ctx, sweep)
}

func pruneOnce(tx *txn, cutoff int64) (removed int64, err error) {
	chain, err := lockChain(tx)
	if err != nil {
		return 0, err
	}
	var (
		last    Head
		b       = newBatch(tx, chain.head)
		reached bool
	)
	err = tx.each(`
		SELECT a.seq, a.time, a.kind, a.link, a.hash, k.principal, k.server, k.tool, k.decision, k.outcome, d.session, d.approver
		FROM audit a CROSS JOIN audit_kinds k CROSS JOIN audit_details d
		WHERE k.id = a.kind AND d.id = a.details ORDER BY a.seq LIMIT $1`, []any{pruneStep}, func(row scanner) error {
		var e storedEntry
		k, d := &e.kind, &e.details
		if err := row.Scan(&e.seq, &e.time, &e.kindID, &e.link, &e.hash, &k.principal, &k.server, &k.tool, &k.decision, &k.outcome, &d.session, &d.approver); err != nil {
			return err
		}
		if reached = reached || e.time >= cutoff; reached {
			return nil
		}
		last.ID = e.seq
		copy(last.Hash[:], e.hash)
		if e.kindID > 0 {
			removed++
			b.summary.count(k.principal, k, d, &e.auditRow, nil, -1)
		}
		return nil
	})
	if err != nil || removed == 0 {
		return 0, err
	}
	tx.exec(`DELETE FROM audit WHERE seq <= $1`, last.ID)
	tx.exec(`DELETE FROM audit_errors WHERE seq <= $1`, last.ID)
	tx.exec(`DELETE FROM audit_filters WHERE segment <= $1`, last.ID/segmentSize)
	tx.exec(`UPDATE audit_chain SET pruned = $1, pruned_hash = $2`, last.ID, last.Hash[:])
	// A note in the chain records its new start.
	b.add(&auditRow{seq: b.head.ID + 1, time: time.Now().UnixMicro(), kindID: kindPruned, link: last.ID, arguments: last.Hash[:]}, digest{}, digest{})
	b.finish()
	return removed, nil
}

// sweep removes what only pruned records needed.
func sweep(tx *txn) error {
	chain, err := lockChain(tx)
	if err != nil {
		return err
	}
	last := chain.pruned.ID
	// Bits of the first block that stand for calls that are still there.
	kept := int64(-1) << (last%blockSize + 1)
	tx.exec(`UPDATE audit_blocks SET mask = mask & $1 WHERE block = $2`, kept, last/blockSize)
	tx.exec(`DELETE FROM audit_blocks WHERE block < $1 OR mask = 0`, last/blockSize)
	tx.exec(`DELETE FROM audit_kinds WHERE id > 0 AND NOT EXISTS (SELECT 1 FROM audit_blocks WHERE kind = audit_kinds.id)`)
	tx.exec(`DELETE FROM audit_details WHERE id BETWEEN 1 AND $1 AND id NOT IN (SELECT DISTINCT details FROM audit WHERE details <= $1)`, last)
	tx.exec(`DELETE FROM audit_starts WHERE seq < (SELECT max(seq) FROM audit_starts WHERE seq <= $1)`, last)
	tx.exec(`DELETE FROM audit_ends WHERE seq <= $1`, last)
	tx.exec(`DELETE FROM audit_counts WHERE calls = 0`)
	tx.exec(`DELETE FROM audit_sessions WHERE calls + asked + denied <= 0`)
	tx.exec(`UPDATE audit_chain SET sweeps = sweeps + 1`)
	return nil
}
