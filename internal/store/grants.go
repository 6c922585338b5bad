package store

import (
	"context"
	"time"
)

// trustChoice marks the grants that cover a whole server.
const trustChoice = "trust"

// Grant is a stored approval. Scope is opaque here.
type Grant struct {
	ID string
	// Digest is equal for grants of the same thing; the later one replaces the earlier.
	Digest string
	// Replaces is the Digest of a further grant that this one replaces. It is not stored.
	Replaces string
	Choice   string
	// Session is empty unless the grant ends with one.
	Principal, Session   string
	Server, ServerDigest string
	// Place and Folder say where the server runs, and Lookup finds the grant. Trust has none of them.
	Place, Folder, Lookup string
	// Tool is the listed name, and OwnName the server's.
	Tool, OwnName, Definition string
	Scope                     []byte
	By, Question              string
	// Expires is zero for a grant that does not.
	Created, Expires time.Time
}

const (
	grantColumns = `id, digest, choice, principal, session, server, server_digest, tool, own_name, definition, scope, given_by, question, created, expires, place, folder, lookup`
	selectGrants = `SELECT ` + grantColumns + ` FROM grants WHERE (expires = 0 OR expires > $1) `
)

func scanGrant(row scanner) (g Grant, err error) {
	err = row.Scan(&g.ID, &g.Digest, &g.Choice, &g.Principal, &g.Session, &g.Server, &g.ServerDigest, &g.Tool, &g.OwnName,
		&g.Definition, &g.Scope, &g.By, &g.Question, intoTime{&g.Created}, intoTime{&g.Expires}, &g.Place, &g.Folder, &g.Lookup)
	return g, err
}

// Grants lists everyone's grants that hold at now, oldest first.
func (s *Store) Grants(ctx context.Context, now time.Time) ([]Grant, error) {
	return collect(s.reader(ctx), scanGrant, selectGrants+`ORDER BY created, id`, micros(now))
}

// GrantsLike lists the grants that hold at now for like's principal, session, server digest, tool and definition,
// and have one of lookups.
func (s *Store) GrantsLike(ctx context.Context, like Grant, lookups []string, now time.Time) ([]Grant, error) {
	if len(lookups) == 0 {
		return nil, nil
	}
	args, list := withList([]any{micros(now), like.ServerDigest, like.Principal, storable(like.Tool), like.Definition, like.Session}, lookups)
	return collect(s.reader(ctx), scanGrant, selectGrants+`AND server_digest = $2 AND principal = $3 AND tool = $4 AND definition = $5
		AND session IN ('', $6) AND lookup IN (`+list+`) ORDER BY created, id`, args...)
}

// withList adds values to a query's arguments, and returns their placeholders.
func withList[T any](args []any, values []T) ([]any, string) {
	list := placeholders(len(args), len(values))
	for _, value := range values {
		args = append(args, value)
	}
	return args, list
}

func (t *txn) putGrants(grants []Grant, now time.Time) {
	if len(grants) > 0 {
		t.lock("grants")
	}
	for _, g := range grants {
		t.exec(`DELETE FROM grants WHERE digest IN ($1, $2) OR expires BETWEEN 1 AND $3`, g.Digest, g.Replaces, micros(now))
		t.exec(`INSERT INTO grants (`+grantColumns+`) VALUES (`+placeholders(0, 18)+`)`,
			g.ID, g.Digest, g.Choice, g.Principal, g.Session, storable(g.Server), g.ServerDigest, storable(g.Tool), storable(g.OwnName),
			g.Definition, g.Scope, storable(g.By), g.Question, micros(g.Created), micros(g.Expires), g.Place, storable(g.Folder), g.Lookup)
		if g.Choice == trustChoice {
			t.raiseRevision()
		}
	}
}

// RevokeGrant deletes a grant, and with it the approval that gave it, if no call has used that.
func (s *Store) RevokeGrant(ctx context.Context, g Grant) error {
	return s.transact(ctx, func(tx *txn) error {
		tx.exec(`UPDATE questions SET state = 'void', subject = '' WHERE id = $1 AND state = 'approved'`, g.Question)
		if tx.exec(`DELETE FROM grants WHERE id = $1`, g.ID) == 0 {
			return ErrNoSuchRow
		}
		if g.Choice == trustChoice {
			tx.raiseRevision()
		}
		return nil
	})
}

// DeleteSessionGrants deletes the grants that end with a session, and keeps its open questions from giving more.
func (s *Store) DeleteSessionGrants(ctx context.Context, session string) error {
	return s.transact(ctx, func(tx *txn) error {
		tx.exec(`UPDATE questions SET session = '' WHERE session = $1 AND state = 'open'`, session)
		tx.exec(`DELETE FROM grants WHERE session = $1 AND session <> ''`, session)
		return nil
	})
}

// ApprovalRevision is a number that grows whenever trust is given or revoked, or changed tools are accepted.
func (s *Store) ApprovalRevision(ctx context.Context) (revision int64, err error) {
	err = queryRow(s.reader(ctx), `SELECT revision FROM approval_revision`).Scan(&revision)
	return revision, err
}

func (t *txn) raiseRevision() { t.exec(`UPDATE approval_revision SET revision = revision + 1`) }
