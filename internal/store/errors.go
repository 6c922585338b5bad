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
	ErrFull = errors.New("the store's disk is full: free some space, or run `mcpgate audit prune`")
	// ErrUnavailable reports a database that is down, locked or too slow. Trying later may work.
	ErrUnavailable = errors.New("the store is unavailable")
	// ErrClosed reports a record that came after Close.
	ErrClosed = errors.New("the store is closed")
)

// classify wraps a driver's error in ErrFull or ErrUnavailable where one of them applies.
func classify(err error) error {
	if err == nil || errors.Is(err, ErrFull) || errors.Is(err, ErrUnavailable) {
		return err
	}
	_, network := errors.AsType[*net.OpError](err)
	switch {
	case sqliteFull(err), postgresFull(err), errors.Is(err, syscall.ENOSPC):
		return fmt.Errorf("%w (%w)", ErrFull, err)
	case sqliteDown(err), postgresDown(err), network, errors.Is(err, io.ErrUnexpectedEOF), errors.Is(err, context.DeadlineExceeded):
		return fmt.Errorf("%w: %w", ErrUnavailable, err)
	}
	return err
}
