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
	"sync/atomic"
	"time"
)

// Store is an open database. It is safe for concurrent use. Each use of it has a
// deadline of 3 seconds, except for Verify, Each and Prune.
type Store struct {
	db      atomic.Pointer[database]
	dialect dialect
	// turn queues this process's writers on SQLite, whose own lock can only be polled.
	// reopening is held while db is replaced.
	turn, reopening chan struct{}
	stalls          [2]atomic.Pointer[stall] // by access
	audit           *auditQueue
	// life ends at Close.
	life context.Context
	end  context.CancelFunc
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
	s := &Store{dialect: dialect{postgres: url != ""}, turn: make(chan struct{}, 1), reopening: make(chan struct{}, 1)}
	db, err := s.dialect.open(ctx, stateDir, url)
	if err != nil {
		return nil, err
	}
	s.db.Store(db)
	s.life, s.end = context.WithCancel(context.Background())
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
	s.end()
	s.reopening <- struct{}{}
	defer func() { <-s.reopening }()
	return errors.Join(err, s.db.Load().Close())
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
