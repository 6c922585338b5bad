// Package store keeps mcpgate's state: the audit record, budgets, saved lists,
// keys and what people have approved. It runs on SQLite, which the processes of
// one user share, or on Postgres, which replicas share.
//
// SQL in this package is written once, in Postgres's dialect with $1
// placeholders. Times are stored as Unix microseconds.
package store

import (
	"context"
	"database/sql"
	"errors"
	"sync/atomic"
)

// Store is an open database. It is safe for concurrent use. Each use of it has a
// deadline of 3 seconds, except for Verify, Each and Prune.
type Store struct {
	db      atomic.Pointer[database]
	dialect dialect
	// writeLock queues this process's writers on SQLite, whose own lock can only be polled.
	// reopening is held while db is replaced.
	writeLock, reopening chan struct{}
	stalls               [2]atomic.Pointer[stall] // by access
	audit                *auditQueue
	// ctx ends at Close.
	ctx    context.Context
	cancel context.CancelFunc
}

// database is a pool of connections.
type database struct {
	*sql.DB
	// lockSchema keeps other processes from migrating until unlock is called.
	lockSchema func(context.Context) (unlock func(), err error)
	// explain adds to an error at start-up what it concerns, and the way out.
	explain func(error) error
	// files is nil on Postgres. retired is set once they are closed for having changed.
	files   *sqliteFiles
	retired atomic.Bool
}

// dialect says which of the two databases SQL is for.
type dialect struct{ postgres bool }

// Open opens the Postgres database at url or, when url is empty, the SQLite
// database in stateDir. It creates the tables or brings them up to date.
func Open(ctx context.Context, stateDir, url string) (*Store, error) {
	s := &Store{dialect: dialect{postgres: url != ""}, writeLock: make(chan struct{}, 1), reopening: make(chan struct{}, 1)}
	db, err := s.dialect.open(ctx, stateDir, url)
	if err != nil {
		return nil, err
	}
	s.db.Store(db)
	s.ctx, s.cancel = context.WithCancel(context.Background())
	s.audit = newAuditQueue(s)
	return s, nil
}

func (d dialect) open(ctx context.Context, stateDir, url string) (db *database, err error) {
	if d.postgres {
		db, err = openPostgres(url)
	} else {
		db, err = openSQLite(ctx, stateDir)
	}
	if err != nil {
		return nil, err
	}
	if err := d.migrate(ctx, db); err != nil {
		return nil, errors.Join(db.explain(err), db.Close())
	}
	if db.files != nil {
		db.files.noteLogs()
	}
	return db, nil
}

// Close writes the audit records that are still queued and closes the database.
func (s *Store) Close() error {
	err := s.audit.close()
	s.cancel()
	s.reopening <- struct{}{}
	defer func() { <-s.reopening }()
	return errors.Join(err, s.db.Load().Close())
}

// Ping reports whether the database answers.
func (s *Store) Ping(ctx context.Context) error {
	var seq int64
	return queryRow(s.reader(ctx), `SELECT seq FROM audit_chain`).Scan(&seq)
}
