package gate

import (
	"slices"
	"strings"

	"github.com/mcpgate/mcpgate/annotations"
	"github.com/mcpgate/mcpgate/gate/internal/shell"
)

// Rule returns the rule that allows what the grant covers, for the tool of that listed name. It reports false
// if the rule would not be narrow: for a critical class, an interpreter, any host or any file.
func (g Grant) Rule(tool string) (Rule, bool) {
	list := func(text string) []string {
		if text == "" {
			return nil
		}
		return []string{text}
	}
	r := Rule{Tool: list(tool), Command: list(g.Command), Path: list(g.Folder), Host: list(g.Host), Decision: Allow}
	if g.Class != "" {
		r.Class = []annotations.Class{g.Class}
	}
	switch {
	case g.Programs, g.Class != "" && g.Class.Level() == annotations.Critical:
	case strings.ContainsAny(tool+g.Command+g.Folder+g.Host, `*?[]{}\`), strings.ContainsAny(g.Host, "/:"): // a rule would not take them as they are
	case g.Host == "" && (g.Class == annotations.NetworkOpenWorld || g.Class == annotations.Communication):
	case g.Command != "":
		return r, shell.IsNarrowPrefix(g.Command) && (g.Folder != "" || !changesOperands(g.Command))
	default:
		return r, g.Class != annotations.ProcessExecution && (g.Class != annotations.WriteLocal || g.Folder != "")
	}
	return r, false
}

// changesOperands reports whether a command changes the files that it is given. A grant without a folder covers none
// of them, but a rule without a path covers all.
func changesOperands(command string) bool {
	c := shell.Inspect(command + " ./a ./b").Commands[0]
	return slices.ContainsFunc(slices.Concat(c.Writes, c.Removes), func(p shell.Path) bool { return !p.Guessed })
}
