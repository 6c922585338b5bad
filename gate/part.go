package gate

import (
	"cmp"
	"slices"

	"github.com/mcpgate/mcpgate/annotations"
	"github.com/mcpgate/mcpgate/gate/internal/shell"
)

// part is one thing that a call does: one class, on at most one path, by at
// most one command. Each is decided alone, and the strictest stands.
type part struct {
	risk
	// argument is the top-level argument that gave the part its class.
	argument string
	command  *shell.Command
	file     *file
	// targets holds hosts, without ports, and recipients.
	targets []string
	// opaque means that the text was not understood, so it may do anything.
	opaque bool
	// forced means that the write is no ordinary one, so neither scope nor a grant covers it.
	forced bool
	// unprovenRead means that the part would be low on a trusted server.
	unprovenRead bool
}

// outbound reports whether the part sends something out.
func (p *part) outbound() bool {
	return p.class == annotations.WriteExternal || p.class == annotations.Communication || p.class == annotations.NetworkOpenWorld
}

// exact reports whether the part is known well enough for a grant or a narrow
// allow rule to cover it.
func (p *part) exact() bool { return !p.opaque && (p.command == nil || p.command.Literal) }

// program names the part's command, without operands that may be secret.
func (p *part) program() string {
	if p.command == nil || len(p.command.Words) == 0 {
		return ""
	}
	return cmp.Or(p.command.Grant, p.command.Words[0])
}

// destinations names where an outbound part goes. Where the arguments do not
// say, the tool and its command stand for the place.
func (p *part) destinations(tool string) []string {
	switch {
	case len(p.targets) > 0:
		return p.targets
	case p.program() != "":
		return []string{tool + " " + p.program()}
	}
	return []string{tool}
}

func appendNew[T comparable](list []T, items ...T) []T {
	for _, item := range items {
		if !slices.Contains(list, item) {
			list = append(list, item)
		}
	}
	return list
}
