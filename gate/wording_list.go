package gate

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"github.com/mcpgate/mcpgate/annotations"
)

// mention is a part that needs a person.
type mention struct {
	part
	decision Decision
}

// rollCall opens the reason of a script in which several commands need a person,
// as a client may show one line and cut the script. The riskiest comes first.
func rollCall(asking []mention) string {
	const most = 12
	if !slices.ContainsFunc(asking, func(m mention) bool { return m.command != nil }) {
		return ""
	}
	slices.SortStableFunc(asking, func(a, b mention) int {
		return cmp.Or(b.decision.strictness()-a.decision.strictness(), cmp.Compare(b.level, a.level), b.gravity()-a.gravity())
	})
	var names []string
	seen := map[string]bool{"": true}
	for _, m := range asking {
		if name := m.name(); !seen[name] {
			names, seen[name] = append(names, name), true
		}
	}
	if len(names) > most {
		names = append(names[:most-1], strconv.Itoa(len(names)-most+1)+" more")
	}
	last := len(names) - 1
	if last < 1 {
		return ""
	}
	return strings.Join(names[:last], ", ") + " and " + names[last] + " need approval. "
}

// gravity orders the parts of one level: what destroys or leaves the machine
// comes before what merely runs.
func (p *part) gravity() int {
	switch {
	case p.class == annotations.Destructive, p.outbound():
		return 2
	case p.command != nil && len(p.command.Removes) > 0:
		return 1
	}
	return 0
}

// name says in a few words what a part is, or nothing if it is the tool itself.
func (p *part) name() string {
	switch {
	case p.command != nil && len(p.command.Words) > 0:
		name := cmp.Or(p.command.Name, p.command.Words[0])
		if quoted := quote(name); quoted != `"`+name+`"` || p.command.Name == "" && strings.ContainsAny(name, " ,") {
			return quoted
		}
		return name
	case p.file.changed():
		return "a write to " + p.file.label()
	case p.command != nil, p.opaque:
		return "other shell code"
	}
	return ""
}
