package gate

import (
	"slices"
	"strings"

	"github.com/mcpgate/mcpgate/gate/internal/condition"
	"github.com/mcpgate/mcpgate/gate/internal/group"
)

// groupNames are the groups that a rule names, in its group matcher and in its condition.
type groupNames struct {
	matched, compared []group.Name
	// written is compared as the condition spells it.
	written []string
}

func (r *rule) compileGroups() {
	r.groups.matched = group.ParseAll(r.Group)
	r.groups.written = condition.Groups(r.When)
	r.groups.compared = group.ParseAll(r.groups.written)
}

// RestrictsGroup reports whether a caller could gain under the rule by being in no group.
func (r Rule) RestrictsGroup() bool {
	reads, negates := condition.GroupUse(r.When)
	if r.Decision == Allow {
		return negates
	}
	return reads || len(r.Group) > 0
}

// fitCaller matches broadly to tighten, and exactly to loosen: providers spell one group in many ways, but two
// spellings may also be two groups.
func (j *judging) fitCaller(r *rule) fit {
	p, f := &j.call.Principal, fully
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
	case slices.ContainsFunc(r.groups.matched, j.mayBeIn) || j.hidesGroups(r.groups.matched):
		return partly
	}
	return misses
}

func matchFolded(globs []string, name string) bool {
	return slices.ContainsFunc(globs, func(glob string) bool { return matchName(strings.ToLower(glob), strings.ToLower(name)) })
}

func (j *judging) callerGroups() []group.Name {
	if j.groups == nil {
		j.groups = group.ParseAll(j.call.Principal.Groups)
	}
	return j.groups
}

func (j *judging) mayBeIn(named group.Name) bool {
	return slices.ContainsFunc(j.callerGroups(), named.Includes)
}

// hidesGroups spares an API key, whose groups the operator has written beside the rules.
func (j *judging) hidesGroups(named []group.Name) bool {
	return len(named) > 0 && !strings.HasPrefix(j.call.Principal.Name, "key:") && group.Hides(j.callerGroups(), named)
}

// dependsOnSpelling reports whether a condition gives another answer once the caller is also in the groups that it
// names and that theirs may stand for: in each, or in all.
func (j *judging) dependsOnSpelling(r *rule, in *condition.Input, holds bool) bool {
	own, hidden := in.Groups, j.hidesGroups(r.groups.compared)
	defer func() { in.Groups = own }()
	differsWith := func(more ...string) bool {
		in.Groups = slices.Concat(own, more)
		now, err := r.when.Eval(in)
		return err != nil || now != holds
	}
	var all []string
	for i, name := range r.groups.written {
		if !slices.Contains(own, name) && (hidden || j.mayBeIn(r.groups.compared[i])) {
			if all = append(all, name); differsWith(name) {
				return true
			}
		}
	}
	return len(all) > 1 && differsWith(all...)
}

// groupsNote is a sentence if the rule may apply only because the caller's groups are ids.
func (j *judging) groupsNote(r *rule) string {
	if r.Decision == Allow || !j.hidesGroups(r.groups.compared) &&
		(!j.hidesGroups(r.groups.matched) || slices.ContainsFunc(r.groups.matched, j.mayBeIn)) {
		return ""
	}
	return "The caller's groups are ids and the rule has only names, which counts as a match; add the group's id to the rule, or have the provider send names."
}
