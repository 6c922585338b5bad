package store

import (
	"context"
	"io/fs"
)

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

// RunMigration runs the migration with this name again.
func (s *Store) RunMigration(ctx context.Context, name string) error {
	files, _ := fs.Glob(migrationFiles, "migrations/*_"+name+".sql")
	text, err := migrationFiles.ReadFile(files[0])
	if err != nil {
		return err
	}
	return s.ExecAll(withoutTimeout(ctx), string(text))
}

// SearchedText is what a search sees of arguments.
func SearchedText(arguments []byte) string { return string(appendArguments(nil, arguments)) }
