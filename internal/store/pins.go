package store

import (
	"bytes"
	"context"
	"database/sql"
	"errors"
)

// Pins holds one server's accepted tool definitions. Tools and Pending are opaque here.
type Pins struct {
	// Seen is a digest of the last list that matched Tools, or empty.
	Seen string
	// Tools is nil before first sight. Pending is the change that awaits a person, if there is one.
	Tools, Pending []byte

	// An edit sets the rest to ask for effects; they are not stored.

	// Revoked holds the server's own names of the tools whose grants go, on the server with ServerDigest.
	Revoked      []string
	ServerDigest string
	// Accepted voids the questions about these pins and raises the approval revision.
	Accepted bool
}

// PinsSeen reads only [Pins.Seen], which is empty before first sight.
func (s *Store) PinsSeen(ctx context.Context, id string) (string, error) {
	var seen string
	err := s.queryRow(ctx, `SELECT seen FROM pins WHERE id = $1`, id).Scan(&seen)
	if errors.Is(err, sql.ErrNoRows) {
		return "", nil
	}
	return seen, err
}

// PendingPins lists every [Pins.Pending] that is set.
func (s *Store) PendingPins(ctx context.Context) ([][]byte, error) {
	scanPending := func(row scanner) ([]byte, error) {
		var pending []byte
		err := row.Scan(&pending)
		return pending, err
	}
	return collect(ctx, s, scanPending, `SELECT pending FROM pins WHERE length(pending) > 0 ORDER BY id`)
}

// EditPins stores what edit makes of the pins with this ID. Edits of the same pins run one after another.
func (s *Store) EditPins(ctx context.Context, id string, edit func(*Pins) error) error {
	return s.transact(ctx, func(tx *txn) error {
		if err := tx.lockPins(ctx, id); err != nil {
			return err
		}
		return tx.editPins(ctx, id, edit)
	})
}

func (t *txn) lockPins(ctx context.Context, id string) error { return t.lock(ctx, "pins "+id) }

func (t *txn) editPins(ctx context.Context, id string, edit func(*Pins) error) error {
	var before Pins
	err := t.queryRow(ctx, `SELECT seen, pending, tools FROM pins WHERE id = $1`, id).Scan(&before.Seen, &before.Pending, &before.Tools)
	if err != nil && !errors.Is(err, sql.ErrNoRows) {
		return err
	}
	after := before
	if err := edit(&after); err != nil {
		return err
	}
	if after.Seen != before.Seen || !bytes.Equal(after.Pending, before.Pending) || !bytes.Equal(after.Tools, before.Tools) {
		_, err := t.exec(ctx, `INSERT INTO pins (id, seen, pending, tools) VALUES ($1, $2, $3, $4)
			ON CONFLICT (id) DO UPDATE SET seen = excluded.seen, pending = excluded.pending, tools = excluded.tools`,
			id, after.Seen, after.Pending, after.Tools)
		if err != nil {
			return err
		}
	}
	return t.applyPinEffects(ctx, id, after)
}

func (t *txn) applyPinEffects(ctx context.Context, id string, pins Pins) error {
	for _, name := range pins.Revoked {
		_, err := t.exec(ctx, `DELETE FROM grants WHERE server_digest = $1 AND own_name = $2 AND choice <> 'trust'`, pins.ServerDigest, storable(name))
		if err != nil {
			return err
		}
	}
	if !pins.Accepted {
		return nil
	}
	_, err := t.exec(ctx, `UPDATE questions SET subject = '', state = CASE state WHEN 'open' THEN 'void' ELSE state END WHERE pins = $1`, id)
	if err != nil {
		return err
	}
	return t.revise(ctx)
}
