package store

import (
	"bytes"
	"context"
	"database/sql"
	"errors"
)

// cacheBytes bounds what a writer remembers of kinds and details.
const cacheBytes = 2 << 20

// auditWriter appends batches to the chain. One goroutine uses it at a time.
type auditWriter struct {
	store *Store
	// db is where the last batch went, and written the chain's head after it.
	db       *database
	written  int64
	prepared statements
	hasher   hasher

	kinds      map[callKind]storedKind
	details    map[callDetails]storedDetails
	cachedSize int
	sweeps     int64

	// unsure is the last batch if its commit failed, as a commit can succeed unheard.
	unsure *batch

	// The tables keep their buffers between batches.
	auditRows, detailRows, blockRows, countRows inserter
}

type storedKind struct {
	id                  int64
	digest              digest
	principal, decision string
}

type storedDetails struct {
	id     int64
	digest digest
}

// batch is one transaction's work.
type batch struct {
	tx      *txn
	head    Head
	placed  []placement
	summary summary
}

type placement struct {
	item *queued
	seq  int64
}

func newAuditWriter(s *Store) *auditWriter {
	w := &auditWriter{
		store:      s,
		kinds:      map[callKind]storedKind{},
		details:    map[callDetails]storedDetails{},
		auditRows:  newAuditInserter(),
		detailRows: inserter{table: "audit_details", columns: 6},
		blockRows:  newBlockInserter(),
		countRows:  newCountInserter(),
	}
	if !s.dialect.postgres { // pgx keeps its own.
		w.prepared = statements{}
	}
	return w
}

// write appends items to the chain, all or none, leaving out any that an earlier try wrote.
func (w *auditWriter) write(ctx context.Context, items []*queued) error {
	err := w.try(ctx, items)
	if s := w.store; s.dialect.postgres && errors.Is(err, ErrUnavailable) && !s.Stalled() {
		// After a restart the pool's connections are all dead, and would fail one write each.
		s.db.Load().SetMaxIdleConns(0)
		s.db.Load().SetMaxIdleConns(postgresConnections)
		err = w.try(ctx, items)
	}
	return err
}

func (w *auditWriter) try(ctx context.Context, items []*queued) error {
	err := w.store.use(ctx, writing, func(ctx context.Context, db *database) error {
		if db != w.db { // The store was opened anew.
			w.db, w.unsure = db, nil
			w.forget()
			clear(w.prepared)
		}
		w.prepared.prepareWanted(ctx, db, w.store.dialect)
		return w.store.inTransaction(ctx, db, writing, func(tx *txn) error { return w.extendChain(ctx, tx, items) })
	})
	if err != nil {
		w.forget()
		return err
	}
	w.confirm()
	return nil
}

func (w *auditWriter) extendChain(ctx context.Context, tx *txn, items []*queued) error {
	tx.prepared = w.prepared
	chain, err := lockChain(ctx, tx)
	if err != nil {
		return err
	}
	// A chain that has grown shorter is a restored backup.
	if chain.sweeps != w.sweeps || chain.head.ID < w.written || w.cachedSize > cacheBytes {
		w.forget()
		w.sweeps = chain.sweeps
	}
	if err := w.resolveUnsure(ctx, tx); err != nil {
		return err
	}
	return w.fill(ctx, &batch{tx: tx, head: chain.head, placed: make([]placement, 0, len(items))}, items)
}

// forget drops what the writer holds of rows that may not exist.
func (w *auditWriter) forget() {
	clear(w.kinds)
	clear(w.details)
	w.cachedSize = 0
	for _, rows := range []*inserter{&w.auditRows, &w.detailRows, &w.blockRows, &w.countRows} {
		rows.reset()
	}
}

// confirm notes that the last batch is in the chain.
func (w *auditWriter) confirm() {
	for _, p := range w.unsure.placed {
		p.item.row.seq, p.item.db = p.seq, w.db
	}
	w.written, w.unsure = w.unsure.head.ID, nil
}

func (w *auditWriter) resolveUnsure(ctx context.Context, tx *txn) error {
	if w.unsure == nil {
		return nil
	}
	var hash []byte
	err := tx.queryRow(ctx, `SELECT hash FROM audit WHERE seq = $1`, w.unsure.head.ID).Scan(&hash)
	if err != nil && !errors.Is(err, sql.ErrNoRows) {
		return err
	}
	if bytes.Equal(hash, w.unsure.head.Hash[:]) {
		w.confirm()
	}
	w.unsure = nil
	return nil
}

func (w *auditWriter) fill(ctx context.Context, b *batch, items []*queued) error {
	for _, item := range items {
		var err error
		switch {
		case item.row.seq != 0, item.unless != nil && item.unless.row.seq != 0:
		case item.finishes == nil:
			err = w.addCall(ctx, b, item, item.kind, item.details, item.row)
		case item.finishes.db == w.db:
			err = w.addOutcome(ctx, b, item)
		case item.finishes.row.seq != 0: // It began in a store that has since been deleted or replaced.
			kind, row := item.finishes.kind, item.finishes.row
			kind.outcome, row.duration, row.link = string(item.row.arguments), item.row.duration, 0
			err = w.addCall(ctx, b, item, kind, item.finishes.details, row)
		}
		if err != nil {
			return err
		}
	}
	if err := b.summary.write(ctx, b.tx, &w.blockRows, &w.countRows); err != nil {
		return err
	}
	if err := flushAll(ctx, b.tx, &w.detailRows, &w.auditRows); err != nil {
		return err
	}
	if err := moveHead(ctx, b.tx, b.head); err != nil {
		return err
	}
	w.unsure = b
	return nil
}

func (w *auditWriter) addCall(ctx context.Context, b *batch, item *queued, k callKind, d callDetails, row auditRow) error {
	kind, err := w.findKind(ctx, b.tx, k)
	if err != nil {
		return err
	}
	row.seq = b.head.ID + 1
	details, err := w.findDetails(ctx, b.tx, d, row.seq)
	if err != nil {
		return err
	}
	row.kindID, row.detailsID = kind.id, details.id
	b.summary.addCall(&row, kind.principal, kind.decision)
	return w.extend(ctx, b, item, &row, kind.digest, details.digest)
}

// addOutcome chains the outcome as an entry of its own, and copies it to the call's row for reading.
func (w *auditWriter) addOutcome(ctx context.Context, b *batch, outcome *queued) error {
	call, row := outcome.finishes, outcome.row
	row.seq, row.link = b.head.ID+1, call.row.seq
	finished := call.kind
	finished.outcome = string(row.arguments)
	before, err := w.findKind(ctx, b.tx, call.kind)
	if err != nil {
		return err
	}
	after, err := w.findKind(ctx, b.tx, finished)
	if err != nil {
		return err
	}
	changed, err := b.tx.exec(ctx, `UPDATE audit SET kind = $1, duration = $2, link = $3 WHERE seq = $4`,
		after.id, row.duration, row.seq, call.row.seq)
	if err != nil {
		return err
	}
	if changed > 0 { // Otherwise the call has been pruned.
		b.summary.moveCall(call.row.seq, before.id, after.id)
	}
	return w.extend(ctx, b, outcome, &row, digest{}, digest{})
}

func (w *auditWriter) extend(ctx context.Context, b *batch, item *queued, row *auditRow, kind, details digest) error {
	b.head = Head{row.seq, w.hasher.next(b.head.Hash, row, kind, details)}
	b.placed = append(b.placed, placement{item, row.seq})
	return insertRow(ctx, b.tx, &w.auditRows, row, b.head.Hash)
}

func (w *auditWriter) findKind(ctx context.Context, tx *txn, kind callKind) (storedKind, error) {
	if stored, ok := w.kinds[kind]; ok {
		return stored, nil
	}
	k := kind.clipped()
	stored := storedKind{digest: k.digest(), principal: k.principal, decision: k.decision}
	err := tx.queryRow(ctx, `SELECT id FROM audit_kinds WHERE digest = $1`, stored.digest[:]).Scan(&stored.id)
	if errors.Is(err, sql.ErrNoRows) {
		err = tx.queryRow(ctx, `INSERT INTO audit_kinds VALUES ((SELECT max(id) + 1 FROM audit_kinds), $1, $2, $3, $4, $5, $6, $7, $8) RETURNING id`,
			stored.digest[:], k.principal, k.server, k.tool, k.class, k.level, k.decision, k.outcome).Scan(&stored.id)
	}
	if err != nil {
		return storedKind{}, err
	}
	w.kinds[kind] = stored
	w.cachedSize += cacheEntryBytes + kind.size()
	return stored, nil
}

const cacheEntryBytes = 256

// findDetails asks only the cache: a second copy in the table costs less than looking for the first.
func (w *auditWriter) findDetails(ctx context.Context, tx *txn, details callDetails, seq int64) (storedDetails, error) {
	if stored, ok := w.details[details]; ok {
		return stored, nil
	}
	d := details.clipped()
	stored := storedDetails{seq, d.digest()}
	w.details[details] = stored
	w.cachedSize += cacheEntryBytes + details.size()
	return stored, w.detailRows.add(ctx, tx, seq, d.session, d.rule, d.reason, d.approver, []byte(d.facts))
}
