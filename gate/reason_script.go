package gate

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"github.com/mcpgate/mcpgate/gate/internal/inspect"
)

// listCommands opens the reason of a script in which several commands need a person,
// as a client may show one line and cut the script. The riskiest comes first.
func listCommands(asking []outcome) string {
	const most = 12
	if !slices.ContainsFunc(asking, func(o outcome) bool { return o.part.Command != nil }) {
		return ""
	}
	slices.SortStableFunc(asking, func(a, b outcome) int {
		return cmp.Or(b.decision.strictness()-a.decision.strictness(), cmp.Compare(b.part.Level, a.part.Level), b.part.Severity()-a.part.Severity())
	})
	var names []string
	seen := map[string]bool{"": true}
	for _, o := range asking {
		if name := nameOf(&o.part); !seen[name] {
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

// nameOf says in a few words what a part is, or nothing if it is the tool itself.
func nameOf(p *inspect.Part) string {
	switch {
	case p.Command != nil && len(p.Command.Words) > 0:
		name := cmp.Or(p.Command.Name, p.Command.Words[0])
		if quoted := inspect.Quote(name); quoted != `"`+name+`"` || p.Command.Name == "" && strings.ContainsAny(name, " ,") {
			return quoted
		}
		return name
	case p.File.Changed():
		return "a write to " + p.File.Label()
	case p.Command != nil, p.Opaque:
		return "other shell code"
	}
	return ""
}
