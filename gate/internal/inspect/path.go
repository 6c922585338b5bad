package inspect

import (
	"cmp"
	"path"

	"github.com/mcpgate/mcpgate/annotations"
	"github.com/mcpgate/mcpgate/gate/internal/address"
	"github.com/mcpgate/mcpgate/gate/internal/argument"
	"github.com/mcpgate/mcpgate/internal/files"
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

// File is one use of a path.
type File struct {
	files.Place
	// Text is the path as the call spells it.
	Text   string
	dirs   []string
	access access
	// decoded means that a shell or a URL's parser reads the text.
	decoded bool
	// Recursive means that the use reaches below the path, and Guessed that
	// the text may be no path at all.
	Recursive, Guessed       bool
	Folder, Secret, Executed bool
}

// Changed reports whether there is a file, and it is written or removed.
func (f *File) Changed() bool { return f != nil && f.access >= writes }

// path reads an argument that names a file.
func (in *inspection) path(text string, role argument.Role, dirs []string, guessed bool) {
	if scheme := address.Scheme(text); scheme == "http" || scheme == "https" {
		in.url(text, role, dirs)
		if in.tool.Own.Class != annotations.WriteLocal && (!role.Output || role.Kind != argument.Path) {
			return
		}
	}
	traits, class := in.tool.Traits, in.tool.Own.Class
	f := &File{Text: text, dirs: dirs, access: writes, Guessed: guessed, Folder: role.Folder || role.Kind == argument.Workdir}
	switch {
	case role.Kind == argument.Workdir:
		f.access = lists
	case role.Output:
	case traits.Removes:
		f.access, f.Recursive = removes, true
	case traits.Lists:
		f.access = lists
	case in.tool.onlyReads() || role.Source || class == annotations.Communication || class == annotations.SecuritySensitive:
		f.access, f.Recursive = reads, traits.Copies
	}
	if !in.locate(f, false) {
		return
	}
	in.files = append(in.files, f)
	if role.Output && !guessed && !in.tool.writesFiles() {
		in.addRaised(Part{Risk: ClassRisk(annotations.WriteLocal, "It names a file to write."), File: f})
	}
	if role.Restores {
		in.raise(annotations.Destructive, "It names files whose uncommitted changes are discarded.")
	}
	in.unexplained = in.unexplained || role.Output
	in.judgeFile(f, Part{})
}

// writesFiles reports whether writing is what the tool is for, so that its own
// class, or the one that the operator gave it, already accounts for an output.
func (t *Tool) writesFiles() bool {
	return t.Own.Class == annotations.WriteLocal ||
		t.Claimed == annotations.WriteLocal && (t.Traits.Changes || t.Traits.Removes || t.Traits.Copies)
}

// onlyReads reports whether the tool leaves the paths that it is given alone.
// A level says how much to ask, not what the tool does.
func (t *Tool) onlyReads() bool {
	return cmp.Or(t.Own.Class, t.Claimed).Level() == annotations.Low && (!t.Traits.Changes || !t.Overridden)
}

// locate fills in where a file is, and reports whether it could.
func (in *inspection) locate(f *File, glob bool) bool {
	if len(f.Text) > maxPath {
		if !f.Guessed {
			in.refuseSize("A path is over 32 KiB long.")
		}
		return false
	}
	if !in.admit() {
		return false
	}
	f.Place = files.Locator{Home: in.tool.Guard.Home, Dirs: f.dirs, Decoded: f.decoded, Disk: in.disk}.Locate(f.Text)
	f.Glob = glob
	return true
}

// judgeFile guards a file, and raises the part that uses it if it is special.
func (in *inspection) judgeFile(f *File, user Part) {
	g := in.tool.Guard
	if reason := g.checkFile(f); reason != "" {
		in.forbid(reason)
	}
	if f.access == lists {
		return
	}
	user.File = f
	f.Secret = f.Place.Secret()
	switch {
	case f.Secret:
		user.Risk = ClassRisk(annotations.SecuritySensitive, f.Label()+" is or leads to a file of secrets.")
		in.addRaised(user)
	case f.access == reads && f.Recursive && g.foldedHome != "" && f.Holds(g.foldedHome):
		user.Risk = ClassRisk(annotations.SecuritySensitive, "It reads the whole home folder, secrets included.")
		in.addRaised(user)
	case f.access == reads && user.Command != nil && !f.Guessed && f.NearSecret(g.foldedHome, f.Recursive):
		user.Risk = ClassRisk(annotations.ProcessExecution, "It reads a folder in which credentials are kept.")
		in.addRaised(user)
	case f.Changed() && !f.Guessed && f.Accounts():
		user.Risk = ClassRisk(annotations.IdentityAccess, f.Label()+" says who may log in.")
		in.addRaised(user)
	}
	if f.Executed = f.Changed() && f.Place.Executed(); f.Executed && !f.Guessed {
		// No command: allowing a program does not let it plant code.
		in.addRaised(Part{Risk: ClassRisk(annotations.ProcessExecution, f.Label()+" gets executed, so changing it runs code."), File: f})
	}
}

// checkArrivals judges what a copy or move makes when its destination turns
// out to be a folder: the source's name inside it.
func (in *inspection) checkArrivals(used []*File) {
	last := -1
	for i, f := range used {
		if f.access == writes && !f.Guessed {
			last = i
		}
	}
	if last < 0 {
		return
	}
	destination := used[last]
	for _, source := range used {
		if source.access != reads && source.access != removes || source.Guessed {
			continue
		}
		arrival := &File{Text: destination.Text + "/" + path.Base(source.Text), dirs: destination.dirs, access: writes, Recursive: source.Recursive || source.access == removes}
		if in.locate(arrival, source.Glob || destination.Glob) {
			in.judgeFile(arrival, Part{})
		}
		if arrival.Recursive && destination.ClientFolder() && source.access == removes && path.Ext(source.Text) == "" {
			in.forbid(changesProtected) // a folder renamed to a client's
		}
	}
}

// workdir returns the bases of an object's relative paths.
func (in *inspection) workdir(object wire.JSON, dirs []string, depth int) []string {
	for key, value := range object.Members() {
		if value.Kind() == '"' && len(value) > len(`""`) && len(value) <= maxPath && in.role(key, depth).Kind == argument.Workdir {
			bases := files.Locator{Home: in.tool.Guard.Home, Dirs: dirs, Disk: in.disk}.Locate(value.Text()).Forms
			if len(bases) <= maxReadings*max(1, len(in.tool.Dirs)) {
				return bases
			}
			in.refuseSize("The working folder can be read in too many ways.")
		}
	}
	return dirs
}
