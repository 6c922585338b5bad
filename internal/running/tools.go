package running

import (
	"github.com/mcpgate/mcpgate/annotations"
	"github.com/mcpgate/mcpgate/gate"
)

// Server is one server as one process has it.
type Server struct {
	Name string `json:"name"`
	// Problem says why its tools cannot be called, or are not known.
	Problem string     `json:"problem,omitempty"`
	Tools   []Decision `json:"tools"`
}

// Decision is what the calls to one tool get.
type Decision struct {
	Name        string            `json:"name"`
	Description string            `json:"description"`
	Class       annotations.Class `json:"class"`
	Level       annotations.Level `json:"level,omitzero"`
	Decision    gate.Decision     `json:"decision"`
	// Runs means that a call runs unasked: the decision allows it, or is only observed.
	Runs       bool             `json:"runs"`
	Reason     string           `json:"reason"`
	Exceptions []gate.Exception `json:"exceptions,omitempty"`
}
