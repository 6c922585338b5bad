package catalog

import (
	"github.com/mcpgate/mcpgate/gate"
	"github.com/mcpgate/mcpgate/internal/machine"
)

// Exceptions lists the kinds of call that get another decision than [Tool.Baseline].
func (t *Tool) Exceptions(who gate.Principal) []gate.Exception {
	if t.Definition.Changed {
		return nil
	}
	return t.gate.Exceptions(t.classified(gate.Call{Principal: who, Disk: &machine.Disk{}}))
}
