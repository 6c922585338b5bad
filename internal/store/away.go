package store

import (
	"context"
	"time"
)

// SetAway marks a principal as away until expires.
func (s *Store) SetAway(ctx context.Context, principal string, expires time.Time) error {
	_, err := s.exec(ctx, `INSERT INTO away VALUES ($1, $2) ON CONFLICT (principal) DO UPDATE SET expires = $2`, storable(principal), micros(expires))
	return err
}

// Away returns when a principal is back, or the zero time if they are not away at now.
func (s *Store) Away(ctx context.Context, principal string, now time.Time) (expires time.Time, err error) {
	err = queryRow(s.reader(ctx), `SELECT coalesce(max(expires), 0) FROM away WHERE principal = $1 AND expires > $2`,
		storable(principal), micros(now)).Scan(intoTime{&expires})
	return expires, err
}
