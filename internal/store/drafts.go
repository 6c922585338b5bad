package store

import (
	"context"
	"errors"
	"time"
)

// A released or discarded draft stays in the list for keepClosedDrafts, if it is among its principal's latest MaxClosedDrafts.
const (
	keepClosedDrafts = 30 * 24 * time.Hour
	MaxClosedDrafts  = 200
)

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

func scanDraft(row scanner) (d Draft, err error) {
	err = row.Scan(&d.ID, &d.Principal, &d.State, &d.ClosedBy, &d.Outcome, intoTime{&d.Created}, &d.Body)
	return d, err
}

// Draft reads one draft.
func (s *Store) Draft(ctx context.Context, id string) (Draft, error) {
	return scanDraft(queryRow(s.reader(ctx), selectDraft+`WHERE id = $1`, storable(id)))
}

// WaitingDraft reads the waiting draft on a subject.
func (s *Store) WaitingDraft(ctx context.Context, subject string) (Draft, error) {
	return scanDraft(queryRow(s.reader(ctx), selectDraft+`WHERE subject = $1`, subject))
}

// Drafts lists everyone's drafts, oldest first.
func (s *Store) Drafts(ctx context.Context) ([]Draft, error) {
	return collect(s.reader(ctx), scanDraft, selectDraft+`ORDER BY created, id`)
}

// SaveDraft returns the waiting draft on fresh's subject, or else inserts fresh, unless its principal has limit waiting,
// or would have more than [MaxOpenBytes] of them.
func (s *Store) SaveDraft(ctx context.Context, fresh Draft, limit int) (saved Draft, err error) {
	err = s.transact(ctx, func(tx *txn) (err error) {
		tx.lock("drafts " + fresh.Principal)
		if saved, err = scanDraft(queryRow(tx, selectDraft+`WHERE subject = $1`, fresh.Subject)); !errors.Is(err, ErrNoSuchRow) {
			return err
		}
		if err := checkRoom(tx, limit, fresh.Body, `drafts WHERE principal = $1 AND subject IS NOT NULL`, fresh.Principal); err != nil {
			return err
		}
		saved = fresh
		tx.exec(`INSERT INTO drafts (id, subject, principal, state, created, closed, closed_by, outcome, body, params)
			VALUES ($1, $2, $3, $4, $5, 0, '', '', $6, $7)`, saved.ID, saved.Subject, saved.Principal, saved.State, micros(saved.Created), saved.Body, saved.Params)
		return nil
	})
	return saved, err
}

// ReviseDraft replaces the body of a waiting draft, or returns ErrNoSuchRow if that is no longer old.
func (s *Store) ReviseDraft(ctx context.Context, id string, old, body []byte) error {
	return changedRow(s.exec(ctx, `UPDATE drafts SET body = $3 WHERE id = $1 AND subject IS NOT NULL AND body = $2`, id, old, body))
}

// CloseDraft gives a waiting draft the State, ClosedBy and Body of d, erases its params and returns them. Of all
// callers one succeeds, and the rest get ErrNoSuchRow.
func (s *Store) CloseDraft(ctx context.Context, d Draft, now time.Time) (params []byte, err error) {
	err = s.transact(ctx, func(tx *txn) error {
		tx.lock("drafts " + d.Principal)
		tx.exec(`DELETE FROM drafts WHERE principal = $1 AND closed > 0 AND (closed <= $2 OR id NOT IN
			(SELECT id FROM drafts WHERE principal = $1 ORDER BY closed DESC LIMIT $3))`,
			d.Principal, micros(now.Add(-keepClosedDrafts)), MaxClosedDrafts-1)
		err := queryRow(tx, `UPDATE drafts SET subject = NULL, state = $2, closed_by = $3, closed = $4, body = $5
			WHERE id = $1 AND subject IS NOT NULL RETURNING params`, d.ID, d.State, storable(d.ClosedBy), micros(now), d.Body).Scan(&params)
		tx.exec(`UPDATE drafts SET params = NULL WHERE id = $1`, d.ID)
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
