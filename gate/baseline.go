package gate

import (
	"github.com/mcpgate/mcpgate/annotations"
	"github.com/mcpgate/mcpgate/gate/internal/files"
)

// byDefault is the default matrix.
func byDefault(r risk) Decision {
	switch r.class {
	case annotations.SecuritySensitive:
		return Deny
	case annotations.Financial, annotations.IdentityAccess, annotations.PrivilegedAdmin:
		return RequireStrongerAuth
	}
	if r.level == annotations.Low || r.level == annotations.Medium {
		return AskUser
	}
	return ApprovalRequired
}

// baseline decides a part without the rules.
func (j *judging) baseline(o *outcome) {
	g := j.tool.gate
	entry, inMatrix := g.matrix[o.class]
	scoped := len(j.tool.server.Scope) > 0 && (o.class == annotations.WriteLocal || o.part.file.changed())
	o.decision = byDefault(o.risk)
	switch {
	case inMatrix:
		o.decision, o.chosen, o.note = j.settle(entry), true, "The matrix entry for "+string(o.class)+" "+entry.deed()+"."
	case g.threshold == 0:
		if o.level == annotations.Low {
			o.note = "auto_approve is none."
		}
	case scoped && !j.inScope(&o.part):
		o.note = "The server's scope does not cover it."
	case annotations.AutoApprove(g.threshold, o.level):
		o.decision = Allow
	case scoped && o.class == annotations.WriteLocal:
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
func (j *judging) inScope(p *part) bool {
	f := p.file
	if f == nil || !p.exact() || p.forced || f.executed {
		return false
	}
	return f.Inside(j.folders(j.tool.server.Scope))
}

// folders returns each folder both as written and as resolved.
func (j *judging) folders(list []string) []string {
	locator := files.Locator{Home: j.tool.gate.guard.home, Resolve: j.resolver()}
	var all []string
	for _, folder := range list {
		all = append(all, locator.Locate(folder).Forms...)
	}
	return all
}

func (j *judging) resolver() func(string) string { return j.tool.resolver(&j.call) }

// resolver is nil where the server's paths are not this machine's.
func (t *Tool) resolver(c *Call) func(string) string {
	if t.server.Local {
		return c.Resolve
	}
	return nil
}
