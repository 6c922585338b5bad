// Package replay decides recorded calls again, under another config.
package replay

import (
	"encoding/json"

	"github.com/mcpgate/mcpgate/gate"
)

// Facts is what a record holds, beyond its own fields, for a replay.
type Facts struct {
	// Digest is the server's, under which its tool list is saved. Name is its own for the tool.
	Digest string `json:"digest"`
	Name   string `json:"name"`
	// Policy is what the config decided, before grants and budgets.
	Policy      gate.Decision `json:"policy"`
	Groups      []string      `json:"groups,omitempty"`
	StoredTrust bool          `json:"stored_trust,omitempty"`
	Unaccepted  bool          `json:"unaccepted,omitempty"`
	Quarantined bool          `json:"quarantined,omitempty"`
	ReadPrivate bool          `json:"read_private,omitempty"`
	ReadPage    bool          `json:"read_page,omitempty"`
	SawOutside  bool          `json:"saw_outside,omitempty"`
}

// Encode returns the facts as they are stored.
func (f Facts) Encode() []byte {
	encoded, _ := json.Marshal(f) // strings and booleans always encode
	return encoded
}
