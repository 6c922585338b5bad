// Package store keeps mcpgate's state: the audit record, budgets, saved lists,
// keys and what people have approved. It runs on SQLite, which the processes of
// one user share, or on Postgres, which replicas share.
//
// SQL in this package is written once, in Postgres's spelling with $1
// placeholders. Times are stored as Unix microseconds.
package store

import (
	"context"
	"database/sql"
	"errors"
	"time"
)

// Store is an open database. It is safe for concurrent use.
type Store struct {
	db      *sql.DB
	dialect dialect
	// turn queues this process's writers on SQLite, whose own lock can only be polled.
	turn  chan struct{}
	audit *auditQueue
}

// dialect holds all that differs between the two databases.
type dialect struct {
	postgres bool
	// lockSchema keeps other processes from migrating until unlock is called.
	lockSchema func(context.Context) (unlock func(), err error)
}

// Open opens the Postgres database at url or, when url is empty, the SQLite
// database in stateDir. It creates the tables or brings them up to date.
func Open(ctx context.Context, stateDir, url string) (*Store, error) {
	var (
		s   *Store
		err error
	)
	if url == "" {
		s, err = openSQLite(stateDir)
	} else {
		s, err = openPostgres(url)
	}
	if err != nil {
		return nil, err
	}
	if err := s.migrate(ctx); err != nil {
		return nil, errors.Join(err, s.db.Close())
	}
	s.audit = newAuditQueue(s)
	return s, nil
}

// Close writes the audit records that are still queued and closes the database.
func (s *Store) Close() error {
	return errors.Join(s.audit.close(), s.db.Close())
}

// Ping reports whether the database answers.
func (s *Store) Ping(ctx context.Context) error {
	var seq int64
	return s.queryRow(ctx, `SELECT seq FROM audit_chain`).Scan(&seq)
}

// micros gives t as it is stored; the zero time is 0.
func micros(t time.Time) int64 {
	if t.IsZero() {
		return 0
	}
	return t.UnixMicro()
}

// fromMicros undoes micros.
func fromMicros(n int64) time.Time {
	if n == 0 {
		return time.Time{}
	}
	return time.UnixMicro(n)
}
