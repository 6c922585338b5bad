package store

import (
	"bytes"
	"context"
	"errors"
)

// Pins holds one server's accepted tool definitions. Tools and Pending are opaque here.
type Pins struct {
	// Seen is a digest of the last list that matched Tools, or empty.
	Seen string
	// Tools is nil until the server is first seen. Pending is the change that awaits a person, if there is one.
	Tools, Pending []byte

	// An edit sets the rest to ask for effects; they are not stored.

	// Revoked holds the server's own names of the tools whose grants go, on the server with ServerDigest.
	Revoked      []string
	ServerDigest string
	// Accepted voids the questions about these pins and raises the approval revision.
	Accepted bool
}

// PinsSeen reads only [Pins.Seen], which is empty until the server is first seen.
func (s *Store) PinsSeen(ctx context.Context, id string) (string, error) {
	return value[string](s.reader(ctx), `SELECT seen FROM pins WHERE id = $1`, id)
}

// PendingPins lists every [Pins.Pending] that is set.
func (s *Store) PendingPins(ctx context.Context) ([][]byte, error) {
	return column[[]byte](s.reader(ctx), `SELECT pending FROM pins WHERE length(pending) > 0 ORDER BY id`)
}

// EditPins stores what edit makes of the pins with this ID. Edits of the same pins run one after another.
func (s *Store) EditPins(ctx context.Context, id string, edit func(*Pins) error) error {
	return s.transact(ctx, func(tx *txn) error {
		tx.lockPins(id)
		return tx.editPins(id, edit)
	})
}

func (t *txn) lockPins(id string) { t.lock("pins " + id) }

func (t *txn) editPins(id string, edit func(*Pins) error) error {
	var before Pins
	err := queryRow(t, `SELECT seen, pending, tools FROM pins WHERE id = $1`, id).Scan(&before.Seen, &before.Pending, &before.Tools)
	if err != nil && !errors.Is(err, ErrNoSuchRow) {
		return err
	}
	after := before
	if err := edit(&after); err != nil {
		return err
	}
	if after.Seen != before.Seen || !bytes.Equal(after.Pending, before.Pending) || !bytes.Equal(after.Tools, before.Tools) {
		t.exec(`INSERT INTO pins (id, seen, pending, tools) VALUES ($1, $2, $3, $4)
			ON CONFLICT (id) DO UPDATE SET seen = excluded.seen, pending = excluded.pending, tools = excluded.tools`,
			id, after.Seen, after.Pending, after.Tools)
	}
	for _, name := range after.Revoked {
		t.exec(`DELETE FROM grants WHERE server_digest = $1 AND own_name = $2 AND choice <> 'trust'`, after.ServerDigest, storable(name))
	}
	if after.Accepted {
		t.exec(`UPDATE questions SET subject = '', state = CASE state WHEN 'open' THEN 'void' ELSE state END WHERE pins = $1`, id)
		t.raiseRevision()
	}
	return nil
}
