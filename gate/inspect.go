package gate

import (
	"fmt"
	"slices"

	"github.com/mcpgate/mcpgate/annotations"
	"github.com/mcpgate/mcpgate/gate/internal/address"
	"github.com/mcpgate/mcpgate/gate/internal/argument"
	"github.com/mcpgate/mcpgate/internal/wire"
)

// Past these limits a call cannot be checked in reasonable time.
const (
	maxArgument = 1 << 20 // bytes in one inspected value; more is never low
	maxPlaces   = 2000    // paths, hosts and commands in one call
	maxDepth    = 64      // of nested arguments
)

// inspection gathers what the arguments of one call show.
type inspection struct {
	tool    *Tool
	resolve func(string) string
	// argument is the top-level argument being read.
	argument string

	files   []*file
	targets []string
	// raised holds parts that stand beside the tool's own class. exact holds
	// parts that say all the call does, and may stand instead of that class.
	raised, exact []part
	// unexplained means that some argument may change what the exact parts do.
	unexplained bool
	// An HTTP method explains a call only together with a route.
	byMethod, routed bool
	// sends means that the method writes, and alters is the class of a write to the route.
	sends  bool
	alters annotations.Class
	// chosen means that a listed action says what the call does, and worded that
	// some other argument holds text.
	chosen, worded bool
	// conditions holds WHERE clauses, and rewrites means that an action changes their rows.
	conditions []member
	rewrites   bool
	dryRun     bool
	places     int
	stop       *breach
}

// inspect appends the parts of a call to parts.
func (t *Tool) inspect(parts []part, c *Call) ([]part, *breach) {
	in := inspection{tool: t, resolve: t.resolver(c)}
	if args := wire.JSON(c.Arguments); args.Kind() == '{' {
		in.object(args, argument.Role{}, t.server.Dirs, 0)
		in.defaults(args)
		in.judgeConditions()
	}
	if in.sends && in.alters != "" {
		in.argument = "" // it takes both the method and the route
		in.raise(in.alters, "The request writes to a route that handles money or access.")
	}
	if t.traits.Removes || t.traits.Copies {
		in.checkArrivals(in.files)
	}
	parts = in.assemble(parts)
	if c.CarriesSecret {
		for _, p := range parts {
			// A program that is not known to stay local may send it anywhere.
			if p.outbound() || len(p.targets) > 0 && p.level > annotations.Medium {
				p.risk = classRisk(annotations.SecuritySensitive, "The call would send out a secret that is in its arguments.")
				parts = append(parts, p)
			}
		}
	}
	return parts, in.stop
}

// assemble joins the tool's own class with what was found.
func (in *inspection) assemble(parts []part) []part {
	t := in.tool
	understood := !t.overridden() && !in.unexplained && len(in.exact) > 0 && (!in.byMethod || in.routed) && in.lowerable()
	lowers := understood && t.server.Trusted
	for _, p := range in.exact {
		if !lowers && p.command != nil {
			parts = append(parts, in.atOwnClass(p, understood))
		}
		if lowers || p.level > annotations.Low && (p.class != t.own.class || p.opaque) {
			parts = in.spread(parts, p)
		}
	}
	if !lowers && (slices.ContainsFunc(in.files, func(f *file) bool { return f.access != lists }) || !slices.ContainsFunc(in.exact, func(p part) bool { return p.command != nil })) {
		parts = in.spread(parts, in.ownPart(understood))
	}
	for _, p := range in.raised {
		parts = in.spread(parts, p)
	}
	return parts
}

// atOwnClass keeps a command in view of rules and grants, at the tool's class.
func (in *inspection) atOwnClass(p part, understood bool) part {
	own := in.tool.own
	p.unprovenRead = understood && p.level == annotations.Low
	switch {
	case in.tool.overridden():
	case p.level > annotations.Low || understood || own.level == annotations.Low:
		own.why = p.why
	default:
		own.why = "It may do more than read, given this tool and its other arguments."
	}
	p.risk = own
	return p
}

// ownPart is what the tool does where no statement or command stands in for it.
func (in *inspection) ownPart(understood bool) part {
	t := in.tool
	p := part{risk: t.own}
	switch {
	case t.overridden():
	case t.server.Trusted && in.dryRun:
		p.risk = classRisk(annotations.ReadOnly, "It is a dry run, which changes nothing.")
	case t.server.Trusted:
	case understood && !slices.ContainsFunc(in.exact, func(p part) bool { return p.level > annotations.Low }):
		p.why, p.unprovenRead = in.exact[0].why, true
	default:
		p.unprovenRead = p.level == annotations.Low
	}
	return p
}

// lowerable reports whether the tool's class may be a stand-in for "it depends
// on the arguments", rather than something that it always does.
func (in *inspection) lowerable() bool {
	t := in.tool
	switch t.own.class {
	case annotations.SecuritySensitive:
		return false
	case annotations.Communication, annotations.Financial, annotations.IdentityAccess, annotations.PrivilegedAdmin:
		return in.chosen && len(in.exact) == 1 && !t.traits.Changes
	case annotations.ProcessExecution, annotations.NetworkOpenWorld:
		// Any text beside the action might be run, or sent.
		return (!in.chosen || !in.worded) && !t.traits.Changes
	}
	return !t.traits.Changes
}

// spread appends a part, once for each of the call's paths unless it has a
// path or command of its own.
func (in *inspection) spread(parts []part, p part) []part {
	if p.command == nil && p.targets == nil {
		p.targets = in.targets
	}
	if p.command != nil || p.file != nil || len(in.files) == 0 {
		return append(parts, p)
	}
	for _, p.file = range in.files {
		parts = append(parts, p)
	}
	return parts
}

func (in *inspection) notUnderstood(why string) {
	in.unexplained = true
	in.addRaised(part{risk: risk{level: annotations.High, why: why}, opaque: true})
}

func (in *inspection) raise(class annotations.Class, why string) {
	in.addRaised(part{risk: classRisk(class, why)})
}

// addRaised keeps one part of each class that is not tied to a place.
func (in *inspection) addRaised(p part) {
	p.argument = in.argument
	if p.file != nil || p.command != nil || !slices.ContainsFunc(in.raised, p.repeats) {
		in.raised = append(in.raised, p)
	}
}

func (in *inspection) addExact(p part) {
	p.argument = in.argument
	if p.command != nil || !slices.ContainsFunc(in.exact, p.repeats) {
		in.exact = append(in.exact, p)
	}
}

func (p *part) repeats(other part) bool {
	return other.class == p.class && other.opaque == p.opaque && other.forced == p.forced && other.file == nil && other.command == nil
}

func (in *inspection) forbid(reason string) {
	if in.stop == nil {
		in.stop = &breach{status: Denied, reason: reason, next: nextByHand, argument: in.argument}
	}
}

// admit counts one more place, and reports whether to go on.
func (in *inspection) admit() bool {
	if in.places++; in.places > maxPlaces {
		in.refuseSize(fmt.Sprintf("The call names more than %d paths, hosts and commands.", maxPlaces))
	}
	return in.places <= maxPlaces
}

func (in *inspection) refuseSize(reason string) {
	if in.stop == nil {
		in.stop = &breach{status: Invalid, reason: reason, next: "Split the work into smaller calls.", argument: in.argument}
	}
}

func (t *Tool) inspectResource(uri string, c *Call) ([]part, *breach) {
	t.traits = &argument.Tool{}
	in := inspection{tool: t, resolve: t.resolver(c), argument: "uri"}
	scheme := address.Scheme(address.Clean(uri))
	switch {
	case len(uri) > maxArgument:
		in.refuseSize("The URI is over 1 MiB.")
	case scheme == "http" || scheme == "https":
		in.contact(address.Parse(uri), &in.targets)
	case scheme == "" || scheme == "file":
		in.path(address.Clean(uri), argument.Role{}, t.server.Dirs, false)
	default: // a scheme of the server's own may still lead to a file
		in.path("file:"+address.Clean(uri)[len(scheme)+1:], argument.Role{}, t.server.Dirs, false)
	}
	return in.assemble(nil), in.stop
}
