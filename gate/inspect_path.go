package gate

import (
	"cmp"
	"path"

	"github.com/mcpgate/mcpgate/annotations"
	"github.com/mcpgate/mcpgate/gate/internal/address"
	"github.com/mcpgate/mcpgate/gate/internal/argument"
	"github.com/mcpgate/mcpgate/gate/internal/files"
	"github.com/mcpgate/mcpgate/internal/wire"
)

const (
	maxPath     = 32 << 10 // the longest path that any system opens, in bytes
	maxReadings = 16       // of a working folder, as nested ones multiply
)

type access uint8

const (
	lists access = iota // sees the name, not the content
	reads
	writes
	removes
)

// file is one use of a path.
type file struct {
	files.Place
	text   string
	dirs   []string
	access access
	// recursive means that the use reaches below the path, and guessed that
	// the text may be no path at all.
	recursive, guessed       bool
	folder, secret, executed bool
}

func (f *file) changed() bool { return f != nil && f.access >= writes }

// path reads an argument that names a file.
func (in *inspection) path(text string, role argument.Role, dirs []string, guessed bool) {
	if scheme := address.Scheme(text); scheme == "http" || scheme == "https" {
		in.url(text, role, dirs)
		if in.tool.own.class != annotations.WriteLocal && (!role.Output || role.Kind != argument.Path) {
			return
		}
	}
	traits, class := in.tool.traits, in.tool.own.class
	f := &file{text: text, dirs: dirs, access: writes, guessed: guessed, folder: role.Folder || role.Kind == argument.Workdir}
	switch {
	case role.Kind == argument.Workdir:
		f.access = lists
	case role.Output:
	case traits.Removes:
		f.access, f.recursive = removes, true
	case traits.Lists:
		f.access = lists
	case in.tool.onlyReads() || role.Source || class == annotations.Communication || class == annotations.SecuritySensitive:
		f.access, f.recursive = reads, traits.Copies
	}
	if !in.locate(f, false) {
		return
	}
	in.files = append(in.files, f)
	if role.Output && !guessed && !in.tool.writesFiles() {
		in.addRaised(part{risk: classRisk(annotations.WriteLocal, "It names a file to write."), file: f})
	}
	if role.Restores {
		in.raise(annotations.Destructive, "It names files whose uncommitted changes are discarded.")
	}
	in.unexplained = in.unexplained || role.Output
	in.judgeFile(f, part{})
}

// writesFiles reports whether writing is what the tool is for, so that its own
// class, or the one that the operator gave it, already accounts for an output.
func (t *Tool) writesFiles() bool {
	return t.own.class == annotations.WriteLocal ||
		t.claimed.Class == annotations.WriteLocal && (t.traits.Changes || t.traits.Removes || t.traits.Copies)
}

// onlyReads reports whether the tool leaves the paths that it is given alone.
// A level says how much to ask, not what the tool does.
func (t *Tool) onlyReads() bool {
	return cmp.Or(t.own.class, t.claimed.Class).Level() == annotations.Low && (!t.traits.Changes || !t.overridden())
}

// locate fills in where a file is, and reports whether it could.
func (in *inspection) locate(f *file, glob bool) bool {
	if len(f.text) > maxPath {
		if !f.guessed {
			in.refuseSize("A path is over 32 KiB long.")
		}
		return false
	}
	if !in.admit() {
		return false
	}
	f.Place = files.Locator{Home: in.tool.gate.guard.home, Dirs: f.dirs, Resolve: in.resolve}.Locate(f.text)
	f.Glob = glob
	return true
}

// judgeFile guards a file, and raises the part that uses it if it is special.
func (in *inspection) judgeFile(f *file, user part) {
	g := &in.tool.gate.guard
	if reason := g.checkFile(f); reason != "" {
		in.forbid(reason)
	}
	if f.access == lists {
		return
	}
	user.file = f
	f.secret = f.Secret()
	switch {
	case f.secret:
		user.risk = classRisk(annotations.SecuritySensitive, f.label()+" is or leads to a file of secrets.")
		in.addRaised(user)
	case f.access == reads && f.recursive && g.foldedHome != "" && f.Holds(g.foldedHome):
		user.risk = classRisk(annotations.SecuritySensitive, "It reads the whole home folder, secrets included.")
		in.addRaised(user)
	case f.access == reads && user.command != nil && !f.guessed && f.NearSecret(g.foldedHome, f.recursive):
		user.risk = classRisk(annotations.ProcessExecution, "It reads a folder in which credentials are kept.")
		in.addRaised(user)
	case f.changed() && !f.guessed && f.Accounts():
		user.risk = classRisk(annotations.IdentityAccess, f.label()+" says who may log in.")
		in.addRaised(user)
	}
	if f.executed = f.changed() && f.Executed(); f.executed && !f.guessed {
		// No command: allowing a program does not let it plant code.
		in.addRaised(part{risk: classRisk(annotations.ProcessExecution, f.label()+" gets executed, so changing it runs code."), file: f})
	}
}

// checkArrivals judges what a copy or move makes when its destination turns
// out to be a folder: the source's name inside it.
func (in *inspection) checkArrivals(used []*file) {
	last := -1
	for i, f := range used {
		if f.access == writes && !f.guessed {
			last = i
		}
	}
	if last < 0 {
		return
	}
	destination := used[last]
	for _, source := range used {
		if source.access != reads && source.access != removes || source.guessed {
			continue
		}
		arrival := &file{text: destination.text + "/" + path.Base(source.text), dirs: destination.dirs, access: writes, recursive: source.recursive || source.access == removes}
		if in.locate(arrival, source.Glob || destination.Glob) {
			in.judgeFile(arrival, part{})
		}
		if arrival.recursive && destination.ClientFolder() && source.access == removes && path.Ext(source.text) == "" {
			in.forbid(changesProtected) // a folder renamed to a client's
		}
	}
}

// workdir returns the bases of an object's relative paths.
func (in *inspection) workdir(object wire.JSON, dirs []string, depth int) []string {
	for key, value := range object.Members() {
		if value.Kind() == '"' && len(value) > len(`""`) && len(value) <= maxPath && in.role(key, depth).Kind == argument.Workdir {
			bases := files.Locator{Home: in.tool.gate.guard.home, Dirs: dirs, Resolve: in.resolve}.Locate(value.Text()).Forms
			if len(bases) <= maxReadings*max(1, len(in.tool.server.Dirs)) {
				return bases
			}
			in.refuseSize("The working folder can be read in too many ways.")
		}
	}
	return dirs
}
