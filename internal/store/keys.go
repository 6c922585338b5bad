package store

import (
	"context"
	"crypto/rand"
	"errors"
	"time"
)

const (
	keySize = 32
	// claimGrace keeps a claim past its expiry, for replicas whose clocks are behind.
	claimGrace = time.Hour
)

// Key returns the random 32-byte key of this name, which is made once and is the same for every process.
func (s *Store) Key(ctx context.Context, name string) (key []byte, err error) {
	row := queryRow(s.reader(ctx), `SELECT secret FROM secret_keys WHERE name = $1`, name)
	if err = row.Scan(&key); errors.Is(err, ErrNoSuchRow) {
		fresh := make([]byte, keySize)
		_, _ = rand.Read(fresh) // It never fails.
		if _, err = s.exec(ctx, `INSERT INTO secret_keys VALUES ($1, $2) ON CONFLICT DO NOTHING`, name, fresh); err == nil {
			err = row.Scan(&key) // Another process may have been first.
		}
	}
	return key, err
}

// Claim is true once for a token, whichever process asks, and never after expires. Only the token's digest is kept.
func (s *Store) Claim(ctx context.Context, token string, expires time.Time) (bool, error) {
	now := time.Now()
	if !now.Before(expires) {
		return false, nil
	}
	if _, err := s.exec(ctx, `DELETE FROM claims WHERE expires < $1`, micros(now.Add(-claimGrace))); err != nil {
		return false, err
	}
	added, err := s.exec(ctx, `INSERT INTO claims VALUES ($1, $2) ON CONFLICT DO NOTHING`, textDigest(token), micros(expires))
	return added == 1, err
}

// Claimed reports whether a token that has not expired has been claimed.
func (s *Store) Claimed(ctx context.Context, token string) (bool, error) {
	found, err := value[int](s.reader(ctx), `SELECT 1 FROM claims WHERE digest = $1`, textDigest(token))
	return found == 1, err
}
