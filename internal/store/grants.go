package store

import (
	"context"
	"strconv"
	"strings"
	"time"
)

// trustChoice marks the grants that cover a whole server.
const trustChoice = "trust"

// Grant is a kept answer. Scope is opaque here.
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

func scanGrant(row scanner) (Grant, error) {
	var (
		g                Grant
		created, expires int64
	)
	err := row.Scan(&g.ID, &g.Digest, &g.Choice, &g.Principal, &g.Session, &g.Server, &g.ServerDigest,
		&g.Tool, &g.OwnName, &g.Definition, &g.Scope, &g.By, &g.Question, &created, &expires, &g.Place, &g.Folder, &g.Lookup)
	g.Created, g.Expires = fromMicros(created), fromMicros(expires)
	return g, err
}

// Grants lists everyone's grants that hold at now, oldest first.
func (s *Store) Grants(ctx context.Context, now time.Time) ([]Grant, error) {
	return collect(ctx, s, scanGrant, selectGrants+`ORDER BY created, id`, micros(now))
}

// GrantsLike lists the grants that hold at now for like's principal, session, server digest, tool and definition,
// and have one of lookups.
func (s *Store) GrantsLike(ctx context.Context, like Grant, lookups []string, now time.Time) ([]Grant, error) {
	if len(lookups) == 0 {
		return nil, nil
	}
	args, list := withList([]any{micros(now), like.ServerDigest, like.Principal, storable(like.Tool), like.Definition, like.Session}, lookups)
	return collect(ctx, s, scanGrant, selectGrants+`AND server_digest = $2 AND principal = $3 AND tool = $4 AND definition = $5
		AND session IN ('', $6) AND lookup IN (`+list+`) ORDER BY created, id`, args...)
}

// withList adds values to a query's arguments, and returns their placeholders.
func withList[T any](args []any, values []T) ([]any, string) {
	placeholders := make([]string, len(values))
	for i, value := range values {
		args = append(args, value)
		placeholders[i] = "$" + strconv.Itoa(len(args))
	}
	return args, strings.Join(placeholders, ", ")
}

func (t *txn) putGrants(ctx context.Context, grants []Grant, now time.Time) error {
	if len(grants) == 0 {
		return nil
	}
	if err := t.lock(ctx, "grants"); err != nil {
		return err
	}
	for _, g := range grants {
		if _, err := t.exec(ctx, `DELETE FROM grants WHERE digest IN ($1, $2) OR expires BETWEEN 1 AND $3`, g.Digest, g.Replaces, micros(now)); err != nil {
			return err
		}
		_, err := t.exec(ctx, `INSERT INTO grants (`+grantColumns+`) VALUES ($1, $2, $3, $4, $5, $6, $7, $8, $9, $10, $11, $12, $13, $14, $15, $16, $17, $18)`,
			g.ID, g.Digest, g.Choice, g.Principal, g.Session, storable(g.Server), g.ServerDigest, storable(g.Tool), storable(g.OwnName),
			g.Definition, g.Scope, storable(g.By), g.Question, micros(g.Created), micros(g.Expires), g.Place, storable(g.Folder), g.Lookup)
		if err == nil && g.Choice == trustChoice {
			err = t.revise(ctx)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// RevokeGrant deletes a grant, and with it the yes that gave it, if no call has used that.
func (s *Store) RevokeGrant(ctx context.Context, g Grant) error {
	return s.transact(ctx, func(tx *txn) error {
		_, err := tx.exec(ctx, `UPDATE questions SET state = 'void', subject = '' WHERE id = $1 AND state = 'approved'`, g.Question)
		if err != nil {
			return err
		}
		if err := changedRow(tx.exec(ctx, `DELETE FROM grants WHERE id = $1`, g.ID)); err != nil || g.Choice != trustChoice {
			return err
		}
		return tx.revise(ctx)
	})
}

// DeleteSessionGrants deletes the grants that end with a session.
func (s *Store) DeleteSessionGrants(ctx context.Context, session string) error {
	_, err := s.exec(ctx, `DELETE FROM grants WHERE session = $1 AND session <> ''`, session)
	return err
}

// ApprovalRevision is a number that grows whenever trust is given or revoked, or changed tools are accepted.
func (s *Store) ApprovalRevision(ctx context.Context) (int64, error) {
	var revision int64
	err := s.queryRow(ctx, `SELECT revision FROM approval_revision`).Scan(&revision)
	return revision, err
}

func (t *txn) revise(ctx context.Context) error {
	_, err := t.exec(ctx, `UPDATE approval_revision SET revision = revision + 1`)
	return err
}
