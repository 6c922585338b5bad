package store

import (
	"context"
	"errors"
	"time"
)

// keepClosedDrafts is how long a released or discarded draft stays in the list.
const keepClosedDrafts = 30 * 24 * time.Hour

// Draft is a call that was saved instead of run. Body is opaque here.
type Draft struct {
	ID, Principal string
	// Subject is equal for identical calls. It is not read back.
	Subject                  string
	State, ClosedBy, Outcome string
	Created                  time.Time
	Body                     []byte
	// Params is read back only by CloseDraft.
	Params []byte
}

const selectDraft = `SELECT id, principal, state, closed_by, outcome, created, body FROM drafts `

func scanDraft(row scanner) (Draft, error) {
	var (
		d       Draft
		created int64
	)
	err := row.Scan(&d.ID, &d.Principal, &d.State, &d.ClosedBy, &d.Outcome, &created, &d.Body)
	d.Created = fromMicros(created)
	return d, orNoSuchRow(err)
}

// Draft reads one draft.
func (s *Store) Draft(ctx context.Context, id string) (Draft, error) {
	return scanDraft(s.queryRow(ctx, selectDraft+`WHERE id = $1`, storable(id)))
}

// Drafts lists everyone's drafts, oldest first.
func (s *Store) Drafts(ctx context.Context) ([]Draft, error) {
	return collect(ctx, s, scanDraft, selectDraft+`ORDER BY created, id`)
}

// SaveDraft returns the waiting draft on fresh's subject, or else inserts fresh, unless its principal has limit waiting.
func (s *Store) SaveDraft(ctx context.Context, fresh Draft, limit int) (Draft, error) {
	var saved Draft
	err := s.transact(ctx, func(tx *txn) error {
		err := tx.lock(ctx, "drafts "+fresh.Principal)
		if err != nil {
			return err
		}
		if saved, err = scanDraft(tx.queryRow(ctx, selectDraft+`WHERE subject = $1`, fresh.Subject)); !errors.Is(err, ErrNoSuchRow) {
			return err
		}
		saved = fresh
		return tx.insertDraft(ctx, fresh, limit)
	})
	return saved, err
}

func (t *txn) insertDraft(ctx context.Context, d Draft, limit int) error {
	var waiting int
	if err := t.queryRow(ctx, `SELECT count(subject) FROM drafts WHERE principal = $1`, d.Principal).Scan(&waiting); err != nil {
		return err
	}
	if waiting >= limit {
		return ErrOverLimit
	}
	_, err := t.exec(ctx, `DELETE FROM drafts WHERE principal = $1 AND closed BETWEEN 1 AND $2`, d.Principal, micros(d.Created.Add(-keepClosedDrafts)))
	if err != nil {
		return err
	}
	_, err = t.exec(ctx, `INSERT INTO drafts (id, subject, principal, state, created, closed, closed_by, outcome, body, params)
		VALUES ($1, $2, $3, $4, $5, 0, '', '', $6, $7)`, d.ID, d.Subject, d.Principal, d.State, micros(d.Created), d.Body, d.Params)
	return err
}

// ReviseDraft replaces the body of a waiting draft, or returns ErrNoSuchRow if that is no longer old.
func (s *Store) ReviseDraft(ctx context.Context, id string, old, body []byte) error {
	return changedRow(s.exec(ctx, `UPDATE drafts SET body = $3 WHERE id = $1 AND subject IS NOT NULL AND body = $2`, id, old, body))
}

// CloseDraft moves a waiting draft to state, erases its params and returns them. Of all callers one succeeds, and
// the rest get ErrNoSuchRow.
func (s *Store) CloseDraft(ctx context.Context, id, state, by string, now time.Time) (params []byte, err error) {
	err = s.transact(ctx, func(tx *txn) error {
		err := tx.queryRow(ctx, `UPDATE drafts SET subject = NULL, state = $2, closed_by = $3, closed = $4
			WHERE id = $1 AND subject IS NOT NULL RETURNING params`, id, state, storable(by), micros(now)).Scan(&params)
		if err != nil {
			return orNoSuchRow(err)
		}
		_, err = tx.exec(ctx, `UPDATE drafts SET params = NULL WHERE id = $1`, id)
		return err
	})
	if err != nil {
		return nil, err
	}
	return params, nil
}

// SetDraftOutcome records what came of a closed draft.
func (s *Store) SetDraftOutcome(ctx context.Context, id, outcome string) error {
	return changedRow(s.exec(ctx, `UPDATE drafts SET outcome = $2 WHERE id = $1 AND subject IS NULL`, id, storable(outcome)))
}
