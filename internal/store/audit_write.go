package store

import (
	"bytes"
	"context"
	"errors"
)

// cacheBytes bounds a writer's cache of kinds and details, where an entry costs cacheEntryBytes beyond its text.
const cacheBytes, cacheEntryBytes = 2 << 20, 256

// auditWriter appends batches to the chain. One goroutine uses it at a time.
type auditWriter struct {
	store *Store
	// db is where the last batch went, and written the chain's head after it.
	db       *database
	written  int64
	prepared statements

	kinds      map[callKind]storedKind
	details    map[callDetails]storedDetails
	cachedSize int
	sweeps     int64
	segment    openSegment

	// unconfirmed is the last batch if its commit failed, as the commit may have gone through all the same.
	unconfirmed *batch
}

type storedKind struct {
	id        int64
	digest    digest
	principal string
}

type storedDetails struct {
	id     int64
	digest digest
}

// resolvedCall is a call's kind and details, with their rows.
type resolvedCall struct {
	callKind
	callDetails
	kind    storedKind
	details storedDetails
}

func newAuditWriter(s *Store) *auditWriter {
	w := &auditWriter{store: s, kinds: map[callKind]storedKind{}, details: map[callDetails]storedDetails{}}
	if !s.dialect.postgres { // pgx keeps its own.
		w.prepared = statements{}
	}
	return w
}

// write appends items to the chain, all or none, leaving out any that an earlier try wrote.
func (w *auditWriter) write(ctx context.Context, items []*auditItem) error {
	err := w.try(ctx, items)
	if s := w.store; s.dialect.postgres && errors.Is(err, ErrUnavailable) && !s.Stalled() {
		// After a restart the pool's connections are all dead, and would fail one write each.
		s.db.Load().SetMaxIdleConns(0)
		s.db.Load().SetMaxIdleConns(postgresConnections)
		err = w.try(ctx, items)
	}
	return err
}

func (w *auditWriter) try(ctx context.Context, items []*auditItem) error {
	err := w.store.use(ctx, writing, func(ctx context.Context, db *database) error {
		if db != w.db { // The store was opened again.
			w.db, w.unconfirmed = db, nil
			w.clearCache()
			clear(w.prepared)
		}
		w.prepared.prepareWanted(ctx, db, w.store.dialect)
		return w.store.inTransaction(ctx, db, writing, func(tx *txn) error { return w.extendChain(tx, items) })
	})
	if err != nil {
		w.clearCache()
		return err
	}
	w.confirm()
	return nil
}

func (w *auditWriter) extendChain(tx *txn, items []*auditItem) error {
	tx.prepared = w.prepared
	chain, err := lockChain(tx)
	if err != nil {
		return err
	}
	// A chain that has grown shorter is a restored backup.
	if chain.sweeps != w.sweeps || chain.head.ID < w.written || w.cachedSize > cacheBytes {
		w.clearCache()
		w.sweeps = chain.sweeps
	}
	if err := w.resolveUnconfirmed(tx); err != nil {
		return err
	}
	w.segment.begin(chain.head)
	return w.fill(newBatch(tx, chain.head), items)
}

// clearCache drops what the writer holds of rows that may not exist.
func (w *auditWriter) clearCache() {
	clear(w.kinds)
	clear(w.details)
	w.cachedSize = 0
	w.segment.forgetRows()
}

// confirm notes that the last batch is in the chain.
func (w *auditWriter) confirm() {
	for _, p := range w.unconfirmed.placed {
		p.item.row.seq, p.item.db = p.seq, w.db
	}
	w.written, w.unconfirmed = w.unconfirmed.head.ID, nil
}

func (w *auditWriter) resolveUnconfirmed(tx *txn) error {
	if w.unconfirmed == nil {
		return nil
	}
	hash, err := value[[]byte](tx, `SELECT hash FROM audit WHERE seq = $1`, w.unconfirmed.head.ID)
	if err != nil {
		return err
	}
	if bytes.Equal(hash, w.unconfirmed.head.Hash[:]) {
		w.confirm()
	}
	w.unconfirmed = nil
	return nil
}

func (w *auditWriter) fill(b *batch, items []*auditItem) error {
	b.placed = make([]placement, 0, len(items))
	for _, item := range items {
		var err error
		switch {
		case item.row.seq != 0, item.unless != nil && item.unless.row.seq != 0:
			continue
		case item.finishes == nil:
			err = w.addCall(b, item.kind, item.details, item.row, item.origin, item.failure)
		case item.finishes.db == w.db:
			err = w.addOutcome(b, item)
		case item.finishes.row.seq != 0: // It began in a store that has since been deleted or replaced.
			kind, row := item.finishes.kind, item.finishes.row
			kind.outcome, row.duration, row.link = item.kind.outcome, item.row.duration, 0
			err = w.addCall(b, kind, item.finishes.details, row, item.finishes.origin, item.failure)
		default: // The call was never written.
			continue
		}
		if err == nil {
			err = w.segment.advance(b)
		}
		if err != nil {
			return err
		}
		b.placed = append(b.placed, placement{item, b.head.ID})
	}
	if b.finish(); b.tx.err == nil {
		w.unconfirmed = b
	}
	return nil
}

func (w *auditWriter) addCall(b *batch, k callKind, d callDetails, row auditRow, origin *Origin, failure string) error {
	row.seq = b.head.ID + 1
	last := &b.last
	if last.kind.id == 0 || k != last.callKind || d != last.callDetails { // comparing costs less than hashing
		kind, err := w.findKind(b.tx, k)
		if err != nil {
			return err
		}
		*last = resolvedCall{k, d, kind, w.findDetails(b, d, row.seq)}
	}
	row.kindID, row.detailsID = last.kind.id, last.details.id
	b.summary.addCall(&row)
	b.summary.count(last.kind.principal, &k, &d, &row, origin, 1)
	b.add(&row, last.kind.digest, withFailure(last.details.digest, failure))
	if w.segment.whole {
		w.segment.filter.addCall(&row, k.tool, &d, failure)
	}
	if failure != "" {
		b.errors.add(row.seq, failure)
	}
	return nil
}

// addOutcome chains the outcome as an entry of its own, and copies it to the call's row for reading.
func (w *auditWriter) addOutcome(b *batch, outcome *auditItem) error {
	call, row := outcome.finishes, outcome.row
	row.seq, row.link = b.head.ID+1, call.row.seq
	finished := call.kind
	finished.outcome = outcome.kind.outcome
	before, err := w.findKind(b.tx, call.kind)
	if err != nil {
		return err
	}
	after, err := w.findKind(b.tx, finished)
	if err != nil {
		return err
	}
	changed := b.tx.exec(`UPDATE audit SET kind = $1, duration = $2, link = $3 WHERE seq = $4`,
		after.id, row.duration, row.seq, call.row.seq)
	if changed > 0 { // Otherwise the call has been pruned.
		b.summary.moveCall(call.row.seq, before.id, after.id)
		b.summary.count(before.principal, &call.kind, &call.details, &call.row, nil, -1)
		b.summary.count(before.principal, &finished, &call.details, &call.row, nil, 1)
		if outcome.failure != "" {
			b.errors.add(call.row.seq, outcome.failure)
			w.segment.addLate(b.tx, call.row.seq, outcome.failure)
		}
	}
	b.add(&row, digest{}, digest{})
	return nil
}

func (w *auditWriter) findKind(tx *txn, kind callKind) (storedKind, error) {
	if stored, ok := w.kinds[kind]; ok {
		return stored, nil
	}
	k := kind.clipped()
	stored := storedKind{digest: k.digest(), principal: k.principal}
	err := queryRow(tx, `SELECT id FROM audit_kinds WHERE digest = $1`, stored.digest[:]).Scan(&stored.id)
	if errors.Is(err, ErrNoSuchRow) {
		err = queryRow(tx, `INSERT INTO audit_kinds VALUES ((SELECT max(id) + 1 FROM audit_kinds), $1, $2, $3, $4, $5, $6, $7, $8) RETURNING id`,
			stored.digest[:], k.principal, k.server, k.tool, k.class, k.level, k.decision, k.outcome).Scan(&stored.id)
	}
	if err != nil {
		return storedKind{}, err
	}
	w.kinds[kind] = stored
	w.cachedSize += cacheEntryBytes + kind.size()
	return stored, nil
}

// findDetails asks only the cache: a second copy in the table costs less than looking for the first.
func (w *auditWriter) findDetails(b *batch, details callDetails, seq int64) storedDetails {
	if stored, ok := w.details[details]; ok {
		return stored
	}
	d := details.clipped()
	stored := storedDetails{seq, d.digest()}
	w.details[details] = stored
	w.cachedSize += cacheEntryBytes + details.size()
	b.details.add(seq, d.session, d.rule, d.reason, d.approver, []byte(d.facts))
	return stored
}
