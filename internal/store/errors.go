package store

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net"
	"syscall"
)

var (
	// ErrFull reports that the store has no room to write.
	ErrFull = errors.New("the store's disk is full: free some space, after which `mcpgate audit prune` can make room for new records")
	// ErrDamaged reports a file that SQLite cannot make sense of.
	ErrDamaged = errors.New("the store is damaged: stop mcpgate, move mcpgate.db and any -wal and -shm file out of the state folder, " +
		"and put a backup in its place or start again with no grants, pins or record")
	// ErrUnavailable reports a database that is down, locked or too slow. Trying later may work.
	ErrUnavailable = errors.New("the store is unavailable")
	// ErrClosed reports a record that came after Close.
	ErrClosed = errors.New("the store is closed")
)

// classify wraps a driver's error in ErrFull, ErrDamaged or ErrUnavailable where one of them applies.
func classify(err error) error {
	if err == nil || errors.Is(err, ErrFull) || errors.Is(err, ErrDamaged) || errors.Is(err, ErrUnavailable) {
		return err
	}
	_, network := errors.AsType[*net.OpError](err)
	switch {
	case sqliteFull(err), postgresFull(err), errors.Is(err, syscall.ENOSPC), errors.Is(err, syscall.EDQUOT), errors.Is(err, syscall.EFBIG):
		return fmt.Errorf("%w (%w)", ErrFull, err)
	case sqliteDamaged(err):
		return fmt.Errorf("%w (%w)", ErrDamaged, err)
	case sqliteDown(err), postgresDown(err), network, errors.Is(err, io.ErrUnexpectedEOF), errors.Is(err, context.DeadlineExceeded):
		return fmt.Errorf("%w: %w", ErrUnavailable, err)
	}
	return err
}
