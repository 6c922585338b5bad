package gate

import (
	"slices"

	"github.com/mcpgate/mcpgate/annotations"
	"github.com/mcpgate/mcpgate/gate/internal/inspect"
	"github.com/mcpgate/mcpgate/internal/files"
)

// Grant is a yes that was kept. It covers only calls of the same shape: one
// without a folder does not cover a call that names a path. Its fields are
// literal text, never patterns, and hold no operands of commands.
type Grant struct {
	// Tool is the server's own name for the tool.
	Tool string `json:"tool"`
	// Class is the class that it was given for. It also covers lower levels.
	Class annotations.Class `json:"class,omitempty"`
	// Folder is a path, and covers all that is below it.
	Folder string `json:"folder,omitempty"`
	// Host is a host, a recipient, or the URL of a workspace's git remote.
	Host string `json:"host,omitempty"`
	// Command is a program with its subcommand, or a kind of SQL statement with its table.
	Command string `json:"command,omitempty"`
	// Programs marks the grant for any program in the workspace at Folder, which has no sandbox.
	Programs bool `json:"programs,omitempty"`
	// Always marks a grant that outlives its session. It does not answer a
	// question whose yes may be kept for the session at most.
	Always bool `json:"always,omitempty"`
}

// Covers reports whether g allows all that need does, for however long.
func (g Grant) Covers(need Grant) bool {
	return g.Tool == need.Tool && g.Programs == need.Programs && g.Command == need.Command && g.Host == need.Host &&
		(g.Class == need.Class || need.Class.Level() < g.Class.Level()) &&
		(g.Folder == need.Folder || g.Folder != "" && need.Folder != "" && files.Within(g.Folder, need.Folder))
}

// grantsFor returns the narrowest grants that together cover an outcome's part.
func (e *evaluation) grantsFor(o *outcome) []Grant {
	p := &o.part
	if o.needsPrograms() {
		return []Grant{{Tool: e.tool.def.Name, Class: annotations.ProcessExecution, Folder: e.tool.inspector.Workspace[0], Programs: true}}
	}
	grant := Grant{Tool: e.tool.def.Name, Class: p.Class, Command: p.Statement}
	if p.Command != nil && !isFileEdit(p) {
		grant.Command = p.Command.Grant
	}
	folders, hosts := []string{""}, []string{""}
	if f := p.File; f != nil && (p.Command == nil || f.Changed() && !f.Guessed) {
		folders = f.Folders(e.tool.gate.guard.Home, f.Folder || f.Executed || f.Secret)
	}
	if len(p.Targets) > 0 {
		hosts = p.Targets
	}
	if e.isRelayed(p) { // a host has other people's repositories too
		hosts = slices.Clone(p.Targets)
		for _, push := range e.pushes {
			hosts = appendNew(hosts, push.URL)
		}
	}
	var grants []Grant
	for _, grant.Folder = range folders {
		for _, grant.Host = range hosts {
			grants = append(grants, grant)
		}
	}
	return grants
}

// isFileEdit reports whether a shell command is granted by its folder, as any other write is.
func isFileEdit(p *inspect.Part) bool {
	edits, git := p.Edits()
	return edits && !git && p.Class == annotations.WriteLocal && p.File.Changed()
}

func (e *evaluation) granted(o *outcome) bool {
	keep := e.keep(o)
	if len(e.call.Grants) == 0 || keep == KeepNever {
		return false
	}
	for _, need := range e.grantsFor(o) {
		if !slices.ContainsFunc(e.call.Grants, func(g Grant) bool { return g.Covers(need) && (!g.Always || keep == KeepAlways) }) {
			return false
		}
	}
	return true
}
