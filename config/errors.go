package config

import (
	"errors"
	"fmt"

	"github.com/mcpgate/mcpgate/internal/document"
)

// errEmpty keeps a file that an editor is still saving from loading as no policy.
var errEmpty = errors.New("the file is empty; write the config in it, or {} for the defaults")

// Error is a fault in a config. Its message gives the place, the cause and the
// fix, and never a secret.
type Error struct {
	// File is the file or environment variable at fault.
	File string
	// Line and Column count from 1. They are 0 when the fault has no one place.
	Line, Column int
	Err          error
}

func (e *Error) Error() string {
	if e.Line == 0 {
		return fmt.Sprintf("%s: %v", e.File, e.Err)
	}
	return fmt.Sprintf("%s:%d:%d: %v", e.File, e.Line, e.Column, e.Err)
}

func (e *Error) Unwrap() error { return e.Err }

func newError(file string, err error) error {
	located := &Error{File: file, Err: err}
	if at, ok := errors.AsType[*document.Error](err); ok {
		located.Line, located.Column = at.Line, at.Column
	}
	return located
}
