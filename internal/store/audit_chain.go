package store

import (
	"context"
	"encoding/hex"
	"fmt"
	"strconv"
	"strings"
)

// Head names an entry of the chain. Its hash depends on every entry before it.
type Head struct {
	ID   int64
	Hash [32]byte
}

// String formats h as ID:HASH.
func (h Head) String() string { return fmt.Sprintf("%d:%x", h.ID, h.Hash) }

// ParseHead undoes Head.String.
func ParseHead(text string) (Head, error) {
	idText, hashText, _ := strings.Cut(strings.TrimSpace(text), ":")
	id, idErr := strconv.ParseUint(idText, 10, 63)
	hash, hashErr := hex.DecodeString(hashText)
	if idErr != nil || hashErr != nil || len(hash) != len(digest{}) {
		return Head{}, fmt.Errorf("%q is not a head: give the NUMBER:HASH that `mcpgate audit verify` printed", text)
	}
	return Head{int64(id), digest(hash)}, nil
}

// Head returns the chain's last entry, unchecked.
func (s *Store) Head(ctx context.Context) (Head, error) {
	chain, err := readChain(s.reader(ctx), "")
	return chain.head, err
}

// chainState is the row of audit_chain.
type chainState struct {
	head, pruned Head
	sweeps       int64
}

// readChain reads the chain's state. suffix may lock it.
func readChain(q querier, suffix string) (chainState, error) {
	var (
		chain            chainState
		hash, prunedHash []byte
	)
	err := queryRow(q, `SELECT seq, hash, pruned, pruned_hash, sweeps FROM audit_chain`+suffix).
		Scan(&chain.head.ID, &hash, &chain.pruned.ID, &prunedHash, &chain.sweeps)
	copy(chain.head.Hash[:], hash)
	copy(chain.pruned.Hash[:], prunedHash)
	return chain, err
}

// lockChain keeps all other writers of the chain waiting until tx ends.
func lockChain(tx *txn) (chainState, error) {
	if tx.dialect.postgres {
		return readChain(tx, ` WHERE `+limitIdleTime+` <> '' FOR UPDATE`)
	}
	return readChain(tx, "")
}

// batch is what one transaction adds to the chain.
type batch struct {
	tx                       *txn
	head                     Head
	hasher                   hasher
	summary                  summary
	entries, details, errors inserter
	last                     resolvedCall
	// placed holds the queued items that the batch has given a seq.
	placed []placement
}

type placement struct {
	item *auditItem
	seq  int64
}

// newBatch starts after head, which tx has locked.
func newBatch(tx *txn, head Head) *batch {
	return &batch{
		tx: tx, head: head, summary: summary{masks: map[blockKey]int64{}, minutes: map[countKey]int64{}, sessions: map[string]*sessionCounts{}},
		entries: inserter{tx: tx, table: "audit", columns: 9}, details: inserter{tx: tx, table: "audit_details", columns: 6},
		errors: inserter{tx: tx, table: "audit_errors", columns: 2, onConflict: "ON CONFLICT (seq) DO UPDATE SET text = excluded.text"},
	}
}

// add appends row, whose seq must follow the head's.
func (b *batch) add(row *auditRow, kind, details digest) {
	hash := b.hasher.next(b.head.Hash, row, kind, details)
	b.head = Head{row.seq, hash}
	b.entries.add(row.seq, row.time, row.kindID, row.detailsID, row.duration, row.arguments, row.cutFrom, row.link, hash[:])
}

func (b *batch) flushRows() {
	b.details.flush()
	b.errors.flush()
	b.entries.flush()
}

// finish writes what is buffered, and the new head.
func (b *batch) finish() {
	b.summary.write(b.tx)
	b.flushRows()
	b.tx.exec(`UPDATE audit_chain SET seq = $1, hash = $2`, b.head.ID, b.head.Hash[:])
}

// storedEntry is an entry of the chain with all that it refers to.
type storedEntry struct {
	auditRow
	kind    callKind
	details callDetails
	failure string
	hash    []byte
}

// CROSS JOIN makes SQLite start from audit.
const (
	fromEntries = `
	FROM audit a LEFT JOIN audit_errors e ON e.seq = a.seq CROSS JOIN audit_kinds k CROSS JOIN audit_details d
	WHERE k.id = a.kind AND d.id = a.details`
	selectEntries = `
	SELECT a.seq, a.time, a.kind, a.duration, a.arguments, a.cut_from, a.link, a.hash,
		k.principal, k.server, k.tool, k.class, k.level, k.decision, k.outcome,
		d.session, d.rule, d.reason, d.approver, d.facts, coalesce(e.text, '')` + fromEntries
)

func scanStored(row scanner) (storedEntry, error) {
	var (
		e     storedEntry
		facts []byte // may be NULL
	)
	k, d := &e.kind, &e.details
	err := row.Scan(&e.seq, &e.time, &e.kindID, &e.duration, &e.arguments, &e.cutFrom, &e.link, &e.hash,
		&k.principal, &k.server, &k.tool, &k.class, &k.level, &k.decision, &k.outcome,
		&d.session, &d.rule, &d.reason, &d.approver, &facts, &e.failure)
	d.facts = string(facts)
	return e, err
}
