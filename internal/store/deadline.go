package store

import (
	"context"
	"errors"
	"fmt"
	"sync/atomic"
	"time"
)

const (
	// queryTimeout bounds one statement or transaction, with its wait for a connection and for locks.
	queryTimeout = 3 * time.Second
	// stallGrace is how long a use waits for a store that has been silent for queryTimeout already.
	stallGrace = 200 * time.Millisecond
	// openTimeout bounds each wait at start-up.
	openTimeout = 20 * time.Second
)

// access tells reads from writes: on SQLite, reads go on while another process holds the write lock.
type access int

const (
	reading access = iota
	writing
)

// A stall is a time in which the store does not answer. Uses then wait for its end together, on
// one clock, so a call that needs the store several times does not wait queryTimeout for each.
type stall struct {
	since time.Time
	over  chan struct{}
}

type noTimeoutKey struct{}

// withoutTimeout lifts queryTimeout for work that a person has started and can interrupt.
func withoutTimeout(ctx context.Context) context.Context {
	return context.WithValue(ctx, noTimeoutKey{}, true)
}

// Stalled reports that reads have stopped getting answers, for callers that can go on without one.
func (s *Store) Stalled() bool { return s.stallOf(reading).Load() != nil }

func (s *Store) stallOf(kind access) *atomic.Pointer[stall] {
	if s.dialect.postgres {
		kind = reading
	}
	return &s.stalls[kind]
}

// use is the one way to the database. It gives do a deadline.
func (s *Store) use(ctx context.Context, kind access, do func(context.Context, *database) error) error {
	if ctx.Value(noTimeoutKey{}) != nil {
		return s.attempt(ctx, kind, do)
	}
	if stalled := s.stallOf(kind).Load(); stalled != nil {
		select {
		case <-stalled.over:
		case <-ctx.Done():
			return s.contextError(ctx)
		case <-time.After(max(queryTimeout-time.Since(stalled.since), stallGrace)):
			return s.timeoutError()
		}
	}
	began := time.Now()
	silent, err := s.attemptInTime(ctx, kind, do)
	if silent {
		s.beginStall(kind, began)
	}
	return err
}

// attemptInTime also reports whether do timed out. A store that refuses at once delays nobody, so that is no stall.
func (s *Store) attemptInTime(ctx context.Context, kind access, do func(context.Context, *database) error) (silent bool, err error) {
	began := time.Now()
	ctx, cancel := context.WithTimeout(ctx, queryTimeout)
	defer cancel()
	err = s.attempt(ctx, kind, do)
	return errors.Is(err, ErrUnavailable) && time.Since(began) > queryTimeout/4, err
}

func (s *Store) attempt(ctx context.Context, kind access, do func(context.Context, *database) error) error {
	if kind == writing && !s.dialect.postgres {
		select {
		case s.writeLock <- struct{}{}:
			defer func() { <-s.writeLock }()
		case <-ctx.Done():
			return s.contextError(ctx)
		}
	}
	db, err := s.current(ctx)
	if err == nil {
		err = db.files.diagnose(do(ctx, db))
	}
	if err != nil && ctx.Err() != nil { // each driver has several errors for this
		return s.contextError(ctx)
	}
	return err
}

func (s *Store) contextError(ctx context.Context) error {
	if errors.Is(ctx.Err(), context.DeadlineExceeded) {
		return s.timeoutError()
	}
	return ctx.Err()
}

func (s *Store) timeoutError() error {
	if s.dialect.postgres {
		return fmt.Errorf("%w: Postgres did not answer in time; check that it is running and can be reached", ErrUnavailable)
	}
	return fmt.Errorf("%w: %s stayed locked or busy; resume or end any mcpgate that is stopped, and any other program that has it open", ErrUnavailable, sqliteFile)
}

// beginStall keeps one query waiting at the store, so that the stall ends as soon as it answers.
func (s *Store) beginStall(kind access, since time.Time) {
	stalled, slot := &stall{since, make(chan struct{})}, s.stallOf(kind)
	if !slot.CompareAndSwap(nil, stalled) {
		return
	}
	probe := func(ctx context.Context, db *database) error {
		return s.inTransaction(ctx, db, kind, func(tx *txn) error {
			var seq int64
			return queryRow(tx, `SELECT seq FROM audit_chain, approval_revision`).Scan(&seq) // any call may need these
		})
	}
	go func() {
		for silent := true; silent; {
			silent, _ = s.attemptInTime(s.ctx, kind, probe) // The next use meets any other error itself.
		}
		slot.Store(nil)
		close(stalled.over)
	}()
}
