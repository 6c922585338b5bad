package store

import "context"

// Exec lets tests edit the database behind the store's back.
func (s *Store) Exec(ctx context.Context, query string, args ...any) error {
	_, err := s.exec(ctx, query, args...)
	return err
}

// UseOneConnection makes a PRAGMA hold for all that follows.
func (s *Store) UseOneConnection() { s.db.SetMaxOpenConns(1) }
