package store

import (
	"context"
	"crypto/rand"
	"crypto/sha256"
	"errors"
	"time"
)

// Replicated reports whether replicas may share the store. Only then does it keep sessions and leases.
func (s *Store) Replicated() bool { return s.dialect.postgres }

// JoinSession returns the id of caller's session, which is new if the last has
// expired, and keeps that session for at least lasts.
func (s *Store) JoinSession(ctx context.Context, caller string, lasts time.Duration) (id string, err error) {
	err = s.transact(ctx, func(tx *txn) error {
		tx.lock("session " + storable(caller))
		now := time.Now()
		err := queryRow(tx, `UPDATE sessions SET expires = greatest(expires, $3) WHERE caller = $1 AND expires > $2 RETURNING id`,
			textDigest(caller), micros(now), micros(now.Add(lasts))).Scan(&id)
		if errors.Is(err, ErrNoSuchRow) {
			id, err = rand.Text()[:16], nil
			tx.exec(`INSERT INTO sessions VALUES ($1, $2, $3)`, id, textDigest(caller), micros(now.Add(lasts)))
		}
		return err
	})
	return id, err
}

// AddFacts adds to what is known of a session. Only the facts' digests are kept.
func (s *Store) AddFacts(ctx context.Context, session string, facts []string) error {
	_, err := s.exec(ctx, `INSERT INTO session_facts SELECT $1, fact FROM unnest($2::bytea[]) AS fact ORDER BY fact ON CONFLICT DO NOTHING`,
		session, textDigests(facts))
	return err
}

// KnownFacts returns those of facts that have been added to a session.
func (s *Store) KnownFacts(ctx context.Context, session string, facts []string) ([]string, error) {
	return collect(s.reader(ctx), func(row scanner) (string, error) {
		var place int
		if err := row.Scan(&place); err != nil {
			return "", err
		}
		return facts[place-1], nil
	}, `SELECT place FROM unnest($2::bytea[]) WITH ORDINALITY AS asked (fact, place)
		JOIN session_facts USING (fact) WHERE session = $1 ORDER BY place`, session, textDigests(facts))
}

// SweepSessions deletes expired sessions with their facts, grants and budgets, and abandoned leases.
func (s *Store) SweepSessions(ctx context.Context) error {
	now := time.Now()
	_, err := s.exec(ctx, `WITH ended AS (DELETE FROM sessions WHERE expires <= $1 RETURNING id),
		granted AS (DELETE FROM grants WHERE session IN (SELECT id FROM ended)),
		counted AS (DELETE FROM budgets WHERE split_part(name, ' ', 1) IN (SELECT id FROM ended)),
		charged AS (DELETE FROM budget_charges WHERE split_part(name, ' ', 1) IN (SELECT id FROM ended))
		DELETE FROM leases WHERE expires <= $2`, micros(now), micros(now.Add(-leaseGrace)))
	return err
}

func textDigest(text string) []byte {
	sum := sha256.Sum256([]byte(text))
	return sum[:]
}

func textDigests(texts []string) [][]byte {
	digests := make([][]byte, len(texts))
	for i, text := range texts {
		digests[i] = textDigest(text)
	}
	return digests
}
