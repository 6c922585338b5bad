package store

import "context"

// Exec lets tests edit the database behind the store's back.
func (s *Store) Exec(ctx context.Context, query string, args ...any) error {
	_, err := s.exec(ctx, query, args...)
	return err
}

// UseOneConnection makes a PRAGMA hold for all that follows.
func (s *Store) UseOneConnection() { s.db.Load().SetMaxOpenConns(1) }

// Setting runs a query for one value inside a transaction that holds a lock.
func (s *Store) Setting(ctx context.Context, query string) (value string, err error) {
	err = s.transact(ctx, func(tx *txn) error {
		tx.lock("setting")
		return queryRow(tx, query).Scan(&value)
	})
	return value, err
}

// ExecAll runs statements in one transaction.
func (s *Store) ExecAll(ctx context.Context, statements ...string) error {
	return s.transact(ctx, func(tx *txn) error {
		for _, statement := range statements {
			tx.exec(statement)
		}
		return nil
	})
}
