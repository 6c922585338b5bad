package inspect

import (
	"path"
	"slices"
	"strings"

	"github.com/mcpgate/mcpgate/gate/internal/shell"
	"github.com/mcpgate/mcpgate/internal/files"
)

// maxFolderDepth bounds the search for a setting.
const maxFolderDepth = 64

// consultDisk finds what the files around a command make of it.
func (in *inspection) consultDisk(c *shell.Command, dirs []string) {
	if len(c.Folders) > 0 {
		in.gitCommand(c, dirs)
	}
	if slices.ContainsFunc(c.Names, func(p shell.Path) bool { return in.holdsFlag(p, dirs) }) {
		c.Doubt("a file's name would be taken for a flag")
	}
	for _, s := range c.Settings {
		if in.mayHaveSetting(s, dirs) {
			c.Doubt("the project's " + s.File + " can change what " + c.Words[0] + " runs or contacts")
		}
	}
	for _, p := range c.Reads {
		if p.Creates && slices.ContainsFunc(in.placesOf(p, dirs[:min(len(dirs), 1)]), func(place files.Place) bool { return !in.contents().Exists(place) }) {
			c.Doubt("it creates the database, which does not exist")
			c.Writes = append(c.Writes, shell.Path{Text: p.Text})
		}
	}
}

// doubtSettings doubts the readers that obey a project's settings, if the script may write those first.
func doubtSettings(commands []shell.Command) {
	if !slices.ContainsFunc(commands, func(c shell.Command) bool { return c.Edit != nil }) {
		return
	}
	for i := range commands {
		if c := &commands[i]; len(c.Settings) > 0 {
			c.Doubt("the script may write settings that " + c.Words[0] + " obeys")
		}
	}
}

// mayHaveSetting looks for a file in a folder and above it. What is in the home folder is the user's own.
func (in *inspection) mayHaveSetting(s shell.Setting, dirs []string) bool {
	if s.Folder.Guessed || s.Folder.Glob {
		return true
	}
	homes := in.place("~", nil).Forms
	for _, place := range in.placesOf(s.Folder, dirs) {
		for _, folder := range place.Forms {
			for below := ""; folder != below && !slices.Contains(homes, folder); below, folder = folder, path.Dir(folder) {
				if strings.Count(folder, "/") > maxFolderDepth || in.contents().Exists(in.place(path.Join(folder, s.File), nil)) {
					return true
				}
			}
		}
	}
	return in.contents().Truncated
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
