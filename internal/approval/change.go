package approval

import (
	"encoding/json"
	"fmt"

	"github.com/mcpgate/mcpgate/gate"
	"github.com/mcpgate/mcpgate/internal/wire"
)

// Change is how a server's tools differ from their pins.
type Change struct {
	Server       string `json:"server"`
	ServerDigest string `json:"server_digest"`
	// Tools is sorted by name.
	Tools []ToolChange `json:"tools"`
}

// ToolChange is one tool that has changed or been added.
type ToolChange struct {
	// Name is the server's own name for the tool.
	Name string `json:"name"`
	// Old is the pinned definition, which stays in the list until New is accepted.
	Old json.RawMessage `json:"old,omitempty"`
	New json.RawMessage `json:"new"`
}

// Added reports whether the tool appeared after its server was pinned.
func (t ToolChange) Added() bool { return len(t.Old) == 0 }

// Digest covers exactly these definitions. A page that shows a change sends it back, to say which was accepted.
func (c *Change) Digest() string {
	parts := []string{c.Server, c.ServerDigest}
	for _, tool := range c.Tools {
		parts = append(parts, wire.Digest(tool.Old), wire.Digest(tool.New))
	}
	return digestOf(parts...)
}

// Summary counts the changed and the new tools.
func (c *Change) Summary() string {
	added := 0
	for _, tool := range c.Tools {
		if tool.Added() {
			added++
		}
	}
	return fmt.Sprintf("%d changed, %d new", len(c.Tools)-added, added)
}

// Question asks principal to accept c. An approval accepts the definitions and runs nothing: decide the call again.
func (c *Change) Question(principal, session string) Question {
	return Question{
		Kind:            KindChangedTools,
		Subject:         Subject{Principal: principal, Session: session, Server: c.Server, ServerDigest: c.ServerDigest},
		ArgumentsDigest: c.Digest(),
		Decision:        gate.ApprovalRequired,
		Reason:          "its tools differ from those that were pinned: " + c.Summary(),
		Change:          c,
		Choices:         []Choice{Once},
	}
}
