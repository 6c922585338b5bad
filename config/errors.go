package config

import (
	"cmp"
	"errors"
	"fmt"
	"strings"

	"github.com/mcpgate/mcpgate/gate"
	"github.com/mcpgate/mcpgate/internal/document"
	"github.com/mcpgate/mcpgate/internal/document/shape"
)

// errEmpty keeps a file that an editor is still saving from loading as no policy.
var errEmpty = errors.New("the file is empty; write the config in it, or {} for the defaults")

// Error is a fault in a config. Its message gives the place, the cause and the
// fix, and never a secret.
type Error struct {
	// File is the file, environment variable or flag at fault, or else "config".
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

// locateFault finds the line, variable or flag that a fault of validation comes from.
func (l *loader) locateFault(err error) error {
	node, keys := cmp.Or(l.root, new(document.Node)), []string(nil)
	if fault, ok := errors.AsType[*gate.PolicyError](err); ok {
		node, keys = cmp.Or(node.Get("gate").Get(fault.Section), node), []string{fault.Key}
		if fault.Index < len(node.Items) {
			node = node.Items[fault.Index]
		}
	} else if fault, ok := errors.AsType[*shape.PathError](err); ok {
		if source := l.sources[strings.Join(fault.Keys, ".")]; source != "" {
			return newError(source, fault.Err)
		}
		if keys = fault.Keys; len(keys) > 1 && keys[0] == "mcpServers" {
			server := l.file.Servers[keys[1]]
			keys[0] = server.Section
			node, keys = &document.Node{Pos: server.Pos, Members: server.Value.Members}, keys[2:]
		}
	}
	for _, key := range keys {
		node = cmp.Or(node.Get(key), node)
	}
	message := err.Error()
	for _, secret := range l.expanded.Values() {
		message = strings.ReplaceAll(message, secret, "…")
	}
	return newError(l.name, node.Errorf("%s", message))
}
