package inspect

import (
	"path"
	"slices"
	"strings"

	"github.com/mcpgate/mcpgate/gate/internal/shell"
	"github.com/mcpgate/mcpgate/internal/files"
)

// consultDisk finds what the files around a command make of it.
func (in *inspection) consultDisk(c *shell.Command, dirs []string) {
	if len(c.Folders) > 0 {
		in.gitCommand(c, dirs)
	}
	if slices.ContainsFunc(c.Names, func(p shell.Path) bool { return in.holdsFlag(p, dirs) }) {
		c.Doubt("a file's name would be taken for a flag")
	}
	for _, p := range c.Reads {
		if p.Creates && slices.ContainsFunc(in.placesOf(p, dirs[:min(len(dirs), 1)]), func(place files.Place) bool { return !in.contents().Exists(place) }) {
			c.Doubt("it creates the database, which does not exist")
			c.Writes = append(c.Writes, shell.Path{Text: p.Text})
		}
	}
}

// placesOf returns the place of a shell's path, or what it matches.
func (in *inspection) placesOf(p shell.Path, dirs []string) []files.Place {
	if len(p.Text) > maxPath || !in.countPlace() {
		return nil // the first is refused as an operand, or is too long for the system
	}
	locator := in.locator(dirs)
	locator.Decoded = true
	place := locator.Locate(p.Text)
	if p.Glob {
		return in.contents().Matches(&place, false)
	}
	return []files.Place{place}
}

func (in *inspection) holdsFlag(p shell.Path, dirs []string) (found bool) {
	for _, place := range in.placesOf(p, dirs) {
		found = found || p.Glob && givesFlag(path.Base(place.Forms[0]))
		if p.Recursive && !found {
			// A lister of its own, so that a large tree leaves the call's other answers whole.
			if in.names == nil {
				in.names = &files.Lister{Disk: in.disk}
			}
			in.names.Walk(&place, func(e *files.Entry) bool {
				name := path.Base(e.Below)
				found = found || givesFlag(name)
				return !found && name != ".git" && name != vendored
			})
		}
	}
	return found
}

// givesFlag also looks after a space, where xargs and $(...) split a name.
func givesFlag(name string) bool {
	return strings.Contains(name, "-") && slices.ContainsFunc(strings.Fields(name), func(w string) bool {
		w = strings.TrimLeft(w, `"'\`)
		return len(w) > 1 && w[0] == '-'
	})
}
