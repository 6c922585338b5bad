package gate

import (
	"slices"
	"strings"

	"github.com/mcpgate/mcpgate/gate/internal/address"
	"github.com/mcpgate/mcpgate/gate/internal/files"
)

// guard keeps calls away from what would let them switch the gate off.
type guard struct {
	home, foldedHome string
	// protected and keys hold folded paths; protected includes the keys.
	protected, keys []string
	console         []address.Address
}

// breach stops a call in every mode and under any rule.
type breach struct {
	status                 Status
	reason, next, argument string
}

const (
	changesProtected = "The call would change the config or state of mcpgate, or a client's list of MCP servers."
	readsKeys        = "The call would read mcpgate's keys."
	reachesConsole   = "The call would reach mcpgate's console, where only a person may answer."
	runsGate         = "The call would run mcpgate itself."
	nextByHand       = "No rule or approval allows this. If it is needed, ask the user to do it by hand."
)

func newGuard(h Host) guard {
	fold := func(paths []string) (folded []string) {
		for _, p := range paths {
			if p != "" {
				folded = append(folded, files.Fold(files.Locator{Home: h.Home}.Locate(p).Forms[0]))
			}
		}
		return folded
	}
	g := guard{home: h.Home, foldedHome: files.Fold(strings.ReplaceAll(h.Home, `\`, "/")), keys: fold(h.Keys), protected: fold(slices.Concat(h.Protected, h.Keys))}
	for _, listener := range h.Console {
		g.console = append(g.console, address.Parse("//"+listener)...)
	}
	return g
}

// checkFile returns why a use of a file is forbidden, or "".
func (g *guard) checkFile(f *file) string {
	// Whatever takes a folder away, or puts one in its place, takes its contents too.
	whole := f.access == removes || f.access == writes && f.recursive && !f.guessed
	switch {
	case f.changed() && (slices.ContainsFunc(g.protected, f.Under) || f.ClientConfig()):
		return changesProtected
	case whole && (slices.ContainsFunc(g.protected, f.Holds) || f.ClientFolder()):
		return changesProtected
	case f.access == reads && (slices.ContainsFunc(g.keys, f.Under) || f.recursive && slices.ContainsFunc(g.keys, f.Holds)):
		return readsKeys
	}
	return ""
}

func (g *guard) isConsole(a address.Address) bool { return slices.ContainsFunc(g.console, a.Reaches) }

func (g *guard) mentionsConsole(text string) bool {
	return slices.ContainsFunc(g.console, func(listener address.Address) bool { return listener.Mentioned(text) })
}
