package gate

import (
	"slices"
	"strings"

	"github.com/mcpgate/mcpgate/gate/internal/condition"
	"github.com/mcpgate/mcpgate/gate/internal/group"
)

// RestrictsGroup reports whether a caller could gain under the rule by being in no group.
func (r Rule) RestrictsGroup() bool {
	use := condition.Groups(r.When)
	if r.Decision == Allow {
		return use.Negates
	}
	return use.Reads || len(r.Group) > 0
}

// fitCaller matches broadly to tighten, and exactly to loosen: providers spell one group in many ways, but two
// spellings may also be two groups.
func (e *evaluation) fitCaller(r *rule) fit {
	p, f := &e.call.Principal, fully
	if len(r.Principal) > 0 && !matchAny(r.Principal, p.Name) {
		if f = partly; !matchFolded(r.Principal, p.Name) {
			return misses
		}
	}
	switch {
	case len(r.Group) == 0 || slices.ContainsFunc(p.Groups, func(g string) bool { return matchAny(r.Group, g) }):
		return f
	case r.Decision == Allow:
		return misses
	case slices.ContainsFunc(r.groups, e.mayBeIn) || e.hidesGroups(r.groups):
		return partly
	}
	return misses
}

func matchFolded(globs []string, name string) bool {
	return slices.ContainsFunc(globs, func(glob string) bool { return matchName(strings.ToLower(glob), strings.ToLower(name)) })
}

func (e *evaluation) callerGroups() []group.Name {
	if e.groups == nil {
		e.groups = group.ParseAll(e.call.Principal.Groups)
	}
	return e.groups
}

func (e *evaluation) mayBeIn(named group.Name) bool {
	return slices.ContainsFunc(e.callerGroups(), named.Includes)
}

// hidesGroups spares an API key, whose groups the operator has written beside the rules.
func (e *evaluation) hidesGroups(named []group.Name) bool {
	return len(named) > 0 && !strings.HasPrefix(e.call.Principal.Name, "key:") && group.Hides(e.callerGroups(), named)
}

// dependsOnSpelling reports whether a condition gives another answer once the caller is also in the groups that it
// names and that theirs may stand for: in each, or in all.
func (e *evaluation) dependsOnSpelling(r *rule, in *condition.Input, holds bool) bool {
	own, hidden := in.Groups, e.hidesGroups(r.whenGroups)
	defer func() { in.Groups = own }()
	differsWith := func(more ...string) bool {
		in.Groups = slices.Concat(own, more)
		now, err := r.when.Eval(in)
		return err != nil || now != holds
	}
	var all []string
	for i, name := range r.whenGroupTexts {
		if !slices.Contains(own, name) && (hidden || e.mayBeIn(r.whenGroups[i])) {
			if all = append(all, name); differsWith(name) {
				return true
			}
		}
	}
	return len(all) > 1 && differsWith(all...)
}

// groupsNote is a sentence if the rule may apply only because the caller's groups are ids.
func (e *evaluation) groupsNote(r *rule) string {
	if r.Decision == Allow || !e.hidesGroups(r.whenGroups) &&
		(!e.hidesGroups(r.groups) || slices.ContainsFunc(r.groups, e.mayBeIn)) {
		return ""
	}
	return "The caller's groups are ids and the rule has only names, which counts as a match; add the group's id to the rule, or have the provider send names."
}
