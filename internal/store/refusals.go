package store

import (
	"context"
	"time"
)

// PutRefusal keeps a person's no until expires. The answer is opaque here.
func (s *Store) PutRefusal(ctx context.Context, id string, answer []byte, now, expires time.Time) error {
	if _, err := s.exec(ctx, `DELETE FROM refusals WHERE expires <= $1`, micros(now)); err != nil {
		return err
	}
	_, err := s.exec(ctx, `INSERT INTO refusals VALUES ($1, $2, $3) ON CONFLICT (id) DO UPDATE SET expires = $2, answer = $3`, id, micros(expires), answer)
	return err
}

// Refusal reads a no that holds at now, or returns ErrNoSuchRow.
func (s *Store) Refusal(ctx context.Context, id string, now time.Time) (answer []byte, err error) {
	err = queryRow(s.reader(ctx), `SELECT answer FROM refusals WHERE id = $1 AND expires > $2`, id, micros(now)).Scan(&answer)
	return answer, err
}
