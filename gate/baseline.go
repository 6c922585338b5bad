package gate

import (
	"github.com/mcpgate/mcpgate/annotations"
	"github.com/mcpgate/mcpgate/gate/internal/inspect"
	"github.com/mcpgate/mcpgate/internal/files"
)

// byDefault is the default matrix.
func byDefault(r inspect.Risk) Decision {
	switch r.Class {
	case annotations.SecuritySensitive:
		return Deny
	case annotations.Financial, annotations.IdentityAccess, annotations.PrivilegedAdmin:
		return RequireStrongerAuth
	}
	if r.Level == annotations.Low || r.Level == annotations.Medium {
		return AskUser
	}
	return ApprovalRequired
}

// baseline decides a part without the rules.
func (j *judging) baseline(o *outcome) {
	g := j.tool.gate
	entry, inMatrix := g.matrix[o.Class]
	scoped := len(j.tool.server.Scope) > 0 && (o.Class == annotations.WriteLocal || o.part.File.Changed())
	o.decision = byDefault(o.Risk)
	switch {
	case inMatrix:
		o.decision, o.chosen, o.note = j.settle(entry), true, "The matrix entry for "+string(o.Class)+" "+entry.deed()+"."
	case g.threshold == 0:
		if o.Level == annotations.Low {
			o.note = "auto_approve is none."
		}
	case scoped && !j.inScope(&o.part):
		o.note = "The server's scope does not cover it."
	case annotations.AutoApprove(g.threshold, o.Level):
		o.decision = Allow
	case scoped && o.Class == annotations.WriteLocal:
		o.decision, o.note = Allow, "It is inside the server's scope."
	}
	if o.decision == Allow && !j.noArguments && j.tool.schemaErr != nil {
		o.decision, o.chosen, o.note = AskUser, false, "The tool's input schema is unusable, so its arguments are unchecked."
	}
}

// settle replaces RunInSandbox by what it means for this server.
func (j *judging) settle(d Decision) Decision {
	switch {
	case d != RunInSandbox:
		return d
	case j.tool.server.Sandboxed:
		return Allow
	}
	return ApprovalRequired
}

// inScope reports whether a part stays inside the server's scope.
func (j *judging) inScope(p *inspect.Part) bool {
	f := p.File
	if f == nil || !p.Exact() || p.Forced || f.Executed || j.blind(p) {
		return false
	}
	return f.Inside(j.folders(j.tool.server.Scope))
}

// folders returns each folder both as written and as resolved.
func (j *judging) folders(list []string) []string {
	locator := files.Locator{Home: j.tool.gate.guard.Home, Disk: j.disk()}
	var all []string
	for _, folder := range list {
		all = append(all, locator.Locate(folder).Forms...)
	}
	return all
}

// disk is nil where the server's paths are not this machine's.
func (j *judging) disk() files.Disk {
	if j.tool.server.Local || j.tool.server.Loopback {
		return j.call.Disk
	}
	return nil
}

// blind reports whether a part may have a target that was not read, so that
// nothing which speaks of targets covers it.
func (j *judging) blind(p *inspect.Part) bool { return j.unread != "" && p.Level > annotations.Low }
