// Package inspect turns a call's arguments into the parts that the gate decides,
// and says what it has left unread.
package inspect

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/mcpgate/mcpgate/annotations"
	"github.com/mcpgate/mcpgate/gate/internal/address"
	"github.com/mcpgate/mcpgate/gate/internal/argument"
	"github.com/mcpgate/mcpgate/gate/internal/query"
	"github.com/mcpgate/mcpgate/internal/files"
	"github.com/mcpgate/mcpgate/internal/gitconfig"
	"github.com/mcpgate/mcpgate/internal/wire"
)

// Past these limits a call cannot be checked in reasonable time.
const (
	maxArgument = 1 << 20 // bytes in one inspected value; more is never low
	maxPlaces   = 2000    // paths, hosts and commands in one call
	maxDepth    = 256     // of nested arguments
)

// Inspector reads the calls of one tool.
type Inspector struct {
	// Own is the tool's risk before its arguments are read, and Claimed the class that its definition shows.
	Own     Risk
	Claimed annotations.Class
	// Trusted means that the server is believed, and Overridden that the operator has set Own.
	Trusted, Overridden bool
	// OpenWorld means that the tool works on something outside this machine.
	OpenWorld bool
	Traits    *argument.Traits
	// Kinds holds the operator's word on arguments, by name.
	Kinds map[string]argument.Kind
	// Workspace holds the spellings of the server's workspace, if it has one. Contained means that it is in a sandbox.
	Workspace []string
	Contained bool
	// PlainEnvironment means that the server was given no secret.
	PlainEnvironment bool
	// Dirs holds the folders that a relative path may be based on.
	Dirs  []string
	Guard *Guard
}

// Result is what a call's arguments show besides its parts, of which there is at least one.
type Result struct {
	// Unread, unless empty, says in a sentence what was not read that could name a target.
	Unread string
	// Mentioned holds the values that only look like hosts.
	Mentioned []string
	// Folders holds every reading of the folders in which git would run, for a server with a workspace.
	Folders []string
	// Changes holds what shell commands are known to do to files.
	Changes []Change
	// OnlyFiles means that the call changes nothing but the files that its parts and Changes name.
	OnlyFiles bool
	// Stop, if set, refuses the call.
	Stop *Refusal
}

// inspection gathers what the arguments of one call show.
type inspection struct {
	Result
	tool *Inspector
	// disk is nil where the server's paths are not this machine's.
	disk files.Disk
	// argument is the top-level argument being read.
	argument string

	context objectContext
	// nested remembers the roles of keys below the top level, which repeat.
	nested map[string]argument.Role
	// lister is made when a folder is first looked into, and held counts the special files found there.
	lister *files.Lister
	held   int
	// These are made when they are first needed.
	names                  *files.Lister
	repositories, tracking *gitconfig.Finder

	// filters holds the patterns that pick among files, and excludes means that some are left out.
	files, filters []*File
	only           []string
	// namesOnly means that a search was told to leave contents alone.
	namesOnly bool
	excludes  bool
	targets   []string
	left      unreadArguments
	// raised holds parts that stand beside the tool's own class. exact holds
	// parts that say all the call does, and may stand instead of that class.
	raised, exact []Part
	// unexplained means that some argument may change what the exact parts do.
	unexplained bool
	// An HTTP method explains a call only together with a route.
	byMethod, routed bool
	// sends means that the method writes, and alters is the class of a write to the route.
	sends  bool
	alters annotations.Class
	// byAction means that a listed action says what the call does, and hasText that
	// some other argument holds text.
	byAction, hasText bool
	// open means that some value may name a field, or give one.
	open bool
	// conditions holds WHERE clauses, and rewrites means that an action, method or query changes what exists.
	conditions []member
	rewrites   bool
	// rewritesMany means that the action changes all that a filter picks.
	rewritesMany bool
	post         post
	// readsService means that the operation and service that are named make a plain read.
	readsService bool
	dryRun       bool
	places       int
	// newBranch means that a checkout creates the branch that it names.
	newBranch bool
	// reachesOut means that a script uses the network, or pushes.
	reachesOut bool
}

// Call inspects a call's arguments, and appends its parts to parts.
func (t *Inspector) Call(parts []Part, arguments wire.JSON, disk files.Disk) ([]Part, Result) {
	in := inspection{tool: t, disk: disk, context: objectContext{removes: t.Traits.Removes, copies: t.Traits.Copies}}
	if arguments = t.Traits.WithDefaults(arguments); arguments.Kind() == '{' {
		in.newBranch = t.Traits.ChecksOut && t.Traits.MakesBranch(arguments)
		in.namesOnly = t.Traits.Searches && t.Trusted && t.Traits.OnlyNames(arguments)
		if t.Traits.HTTP {
			in.readPost(arguments)
		}
		if t.Traits.OperationKey != "" {
			in.readOperation(arguments)
		}
		in.object(arguments, argument.Role{}, t.Dirs, 0)
		if t.Traits.Method != "" {
			in.method(t.Traits.Method)
		}
		if in.searches() && t.Traits.HasPath && len(in.files) == 0 {
			in.searchDefault()
		}
		if in.open && in.Stop == nil {
			in.judgeFields(arguments)
		}
		in.judgeConditions()
		in.judgeFilter(arguments)
		in.narrowSearch()
	}
	if t.Traits.GitCommand != "" && disk != nil {
		in.gitTool(arguments)
	}
	if in.sends && in.alters != "" {
		in.argument = "" // it takes both the method and the route
		in.raise(in.alters, "The request writes to a route that "+query.Consequence(in.alters))
	}
	for _, f := range in.files {
		if t.Traits.Packs && f.access == reads && !f.Guessed {
			in.judgePacked(f, in.excludes || len(in.filters) > 0)
		}
	}
	if len(in.files) == 0 || !t.onlyReads() { // else the folder stands for them
		in.files = append(in.files, in.filters...)
	}
	in.settleUnread()
	parts = in.assemble(parts)
	in.OnlyFiles = in.onlyFiles(parts)
	return parts, in.Result
}

// assemble joins the tool's own class with what was found.
func (in *inspection) assemble(parts []Part) []Part {
	t := in.tool
	understood := !t.Overridden && !in.unexplained && len(in.exact) > 0 && (!in.byMethod || in.routed) && in.lowerable()
	lowers := understood && t.Trusted
	for _, p := range in.exact {
		if !lowers && p.Command != nil {
			parts = append(parts, in.atOwnClass(p, understood))
		}
		if lowers || p.Level > annotations.Low && (p.Class != t.Own.Class || p.Opaque || p.Forced || p.Statement != "") {
			parts = in.appendPerFile(parts, p)
		}
	}
	if !lowers && (slices.ContainsFunc(in.files, func(f *File) bool { return f.access != lists }) || !slices.ContainsFunc(in.exact, func(p Part) bool { return p.Command != nil })) {
		parts = in.appendPerFile(parts, in.ownPart(understood))
	}
	for _, p := range in.raised {
		parts = in.appendPerFile(parts, p)
	}
	return parts
}

// atOwnClass keeps a command in view of rules and grants, at the tool's class.
func (in *inspection) atOwnClass(p Part, understood bool) Part {
	own := in.tool.Own
	p.UnprovenRead = understood && p.Level == annotations.Low
	switch {
	case in.tool.Overridden:
	case p.Level > annotations.Low || understood || own.Level == annotations.Low:
		own.Why = p.Why
	default:
		own.Why = "It may do more than read, given this tool and its other arguments."
	}
	if p.Risk = own; own.Class != annotations.ProcessExecution {
		p.Effect = Beyond // the tool is more than a shell
	}
	return p
}

// ownPart is what the tool does where no statement or command stands in for it.
func (in *inspection) ownPart(understood bool) Part {
	t := in.tool
	p := Part{Risk: t.Own, Effect: in.effectOf(t.Own.Class)}
	switch {
	case t.Overridden:
	case t.Trusted && in.dryRun:
		p.Risk = ClassRisk(annotations.ReadOnly, "It is a dry run, which changes nothing.")
	case t.Trusted:
	case understood && !slices.ContainsFunc(in.exact, func(p Part) bool { return p.Level > annotations.Low }):
		p.Why, p.UnprovenRead = in.exact[0].Why, true
	default:
		p.UnprovenRead = p.Level == annotations.Low
	}
	return p
}

// lowerable reports whether the tool's class may be a stand-in for "it depends
// on the arguments", rather than something that it always does.
func (in *inspection) lowerable() bool {
	t := in.tool
	switch t.Own.Class {
	case annotations.SecuritySensitive:
		return false
	case annotations.Communication, annotations.Financial, annotations.IdentityAccess, annotations.PrivilegedAdmin:
		return in.byAction && len(in.exact) == 1 && !t.Traits.Changes
	case annotations.ProcessExecution, annotations.NetworkOpenWorld:
		// Any text beside the action might be run, or sent.
		return (!in.byAction || !in.hasText) && !t.Traits.Changes
	}
	return !t.Traits.Changes
}

// appendPerFile appends a part, once for each of the call's paths unless it has a
// path or command of its own.
func (in *inspection) appendPerFile(parts []Part, p Part) []Part {
	if p.Command == nil && p.Targets == nil {
		p.Targets = in.targets
	}
	if p.Command != nil || p.File != nil || len(in.files) == 0 {
		return append(parts, p)
	}
	for _, p.File = range in.files {
		parts = append(parts, p)
	}
	return parts
}

func (in *inspection) notUnderstood(why string) {
	in.unexplained = true
	in.addRaised(Part{Risk: Risk{Level: annotations.High, Why: why}, Opaque: true})
}

func (in *inspection) raise(class annotations.Class, why string) {
	in.addRaised(Part{Risk: ClassRisk(class, why), Effect: in.gitEffect(class)})
}

// addRaised keeps one part of each class that is not tied to a place.
func (in *inspection) addRaised(p Part) {
	p.Argument = in.argument
	if p.File != nil || p.Command != nil || !slices.ContainsFunc(in.raised, p.repeats) {
		in.raised = append(in.raised, p)
	}
}

func (in *inspection) addExact(p Part) {
	p.Argument = in.argument
	if p.Command != nil || !slices.ContainsFunc(in.exact, p.repeats) {
		in.exact = append(in.exact, p)
	}
}

func (p *Part) repeats(other Part) bool {
	return other.Class == p.Class && other.Opaque == p.Opaque && other.Forced == p.Forced && other.Statement == p.Statement &&
		other.Effect == p.Effect && other.File == nil && other.Command == nil
}

func (in *inspection) forbid(reason string) {
	in.Stop = cmp.Or(in.Stop, &Refusal{Reason: reason, Next: nextByHand, Argument: in.argument})
}

// countPlace counts one more place, and reports whether to go on.
func (in *inspection) countPlace() bool {
	if in.places++; in.places > maxPlaces {
		in.refuseSize(fmt.Sprintf("The call names more than %d paths, hosts and commands.", maxPlaces))
	}
	return in.places <= maxPlaces
}

func (in *inspection) refuseSize(reason string) {
	in.Stop = cmp.Or(in.Stop, &Refusal{TooLarge: true, Reason: reason, Next: "Split the work into smaller calls.", Argument: in.argument})
}

// Resource inspects the URI of a resources/read.
func (t *Inspector) Resource(uri string, disk files.Disk) ([]Part, Result) {
	in := inspection{tool: t, disk: disk, argument: "uri"}
	scheme := address.Scheme(address.Clean(uri))
	switch {
	case len(uri) > maxArgument:
		in.refuseSize("The URI is over 1 MiB.")
	case scheme == "http" || scheme == "https":
		in.contact(address.Parse(uri), &in.targets)
	case scheme == "" || scheme == "file":
		in.path(address.Clean(uri), argument.Role{Kind: argument.URL}, t.Dirs, false)
	default: // a scheme of the server's own may still lead to a file
		in.path("file:"+address.Clean(uri)[len(scheme)+1:], argument.Role{Kind: argument.URL}, t.Dirs, false)
	}
	return in.assemble(nil), in.Result
}
