package store

import (
	"bytes"
	"context"
	"fmt"
	"maps"
	"slices"
	"time"
)

// Fault is what is wrong with a record.
type Fault string

// The faults that Verify finds.
const (
	Edited  Fault = "was edited"
	Missing Fault = "is missing"
	// Rewritten is a whole chain that is not the one of the kept head.
	Rewritten Fault = "differs from the kept head: it or an earlier record was rewritten"
	// Unchecked is a kept head that is older than what the store still holds.
	Unchecked Fault = "was pruned, so the kept head cannot be checked: use a later one"
)

// BreakError names the first record that fails verification.
type BreakError struct {
	ID    int64
	Fault Fault
}

func (e *BreakError) Error() string { return fmt.Sprintf("record %d %s", e.ID, e.Fault) }

// Verified describes a chain that is whole.
type Verified struct {
	Records int64
	Head    Head
	// PrunedThrough is the last ID that was pruned, at PrunedAt; 0 if none was.
	PrunedThrough int64
	PrunedAt      time.Time
}

// Verify checks the whole chain, and that it passes through kept unless that is
// zero. A broken chain gives a *BreakError.
func (s *Store) Verify(ctx context.Context, kept Head) (Verified, error) {
	v := verifier{kept: kept, finished: map[int64]claimedOutcome{}}
	err := s.snapshot(withoutTimeout(ctx), func(tx *txn) (err error) {
		if v.chain, err = readChain(tx, ""); err != nil {
			return err
		}
		v.Head, v.PrunedThrough = v.chain.pruned, v.chain.pruned.ID
		if err := v.checkKept(); err != nil {
			return err
		}
		if err := tx.each(selectEntries+" ORDER BY a.seq", nil, v.checkRow); err != nil {
			return err
		}
		return v.checkEnd()
	})
	if err != nil {
		return Verified{}, err
	}
	return v.Verified, nil
}

// verifier walks the chain; Head is the last entry that passed.
type verifier struct {
	Verified
	chain  chainState
	kept   Head
	hasher hasher
	// finished holds what calls' rows say of outcomes whose entries are yet to come, by the call's seq.
	finished map[int64]claimedOutcome
}

type claimedOutcome struct {
	seq, duration int64
	note          string
}

func (v *verifier) checkRow(row scanner) error {
	next := v.Head.ID + 1
	e, err := scanStored(row)
	switch {
	case e.seq > next:
		return &BreakError{next, Missing}
	case err != nil || e.seq < next: // A value of the wrong type is an edit too.
		return &BreakError{e.seq, Edited}
	}
	hash := v.hashAsWritten(e)
	if !bytes.Equal(e.hash, hash[:]) {
		return &BreakError{e.seq, Edited}
	}
	v.Head = Head{e.seq, hash}
	switch {
	case e.kindID > 0:
		v.Records++
	case e.kindID == kindOutcome && e.link > v.PrunedThrough:
		if v.finished[e.link] != (claimedOutcome{e.seq, e.duration, string(e.arguments)}) {
			return &BreakError{e.link, Edited}
		}
		delete(v.finished, e.link)
	case e.kindID == kindPruned && e.link == v.PrunedThrough && bytes.Equal(e.arguments, v.chain.pruned.Hash[:]):
		v.PrunedAt = time.UnixMicro(e.time)
	}
	return v.checkKept()
}

// hashAsWritten hashes a finished call as it was when it began, and notes its outcome for later.
func (v *verifier) hashAsWritten(e storedEntry) digest {
	if e.kindID <= 0 {
		return v.hasher.next(v.Head.Hash, &e.auditRow, digest{}, digest{})
	}
	if e.link > e.seq {
		v.finished[e.seq] = claimedOutcome{e.link, e.duration, string(outcomeNote(e.kind.outcome, e.failure))}
		e.link, e.duration, e.kind.outcome, e.failure = linkOpen, 0, OutcomeUnknown, ""
	}
	return v.hasher.next(v.Head.Hash, &e.auditRow, e.kind.digest(), withFailure(e.details.digest(), e.failure))
}

func (v *verifier) checkKept() error {
	if v.kept.ID == v.Head.ID && v.kept != (Head{}) && v.kept != v.Head {
		return &BreakError{v.kept.ID, Rewritten}
	}
	return nil
}

func (v *verifier) checkEnd() error {
	switch {
	case v.PrunedThrough > 0 && v.PrunedAt.IsZero():
		// Records were removed, but not by Prune, which leaves a note.
		return &BreakError{v.PrunedThrough, Missing}
	case v.Head.ID < max(v.chain.head.ID, v.kept.ID):
		return &BreakError{v.Head.ID + 1, Missing}
	case len(v.finished) > 0:
		return &BreakError{slices.Min(slices.Collect(maps.Keys(v.finished))), Edited}
	case v.Head != v.chain.head:
		return &BreakError{v.Head.ID, Edited}
	case v.kept.ID > 0 && v.kept.ID < v.PrunedThrough:
		return &BreakError{v.kept.ID, Unchecked}
	}
	return nil
}
