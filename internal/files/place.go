// Package files says where a path leads and what kind of file is there. It does
// no I/O of its own. Paths are kept with forward slashes on every system.
package files

import (
	"io/fs"
	"path"
	"path/filepath"
	"slices"
	"strings"
)

// Locator holds what is needed to make sense of a path.
type Locator struct {
	Home string
	// Dirs holds the folders that a relative path may be based on.
	Dirs []string
	// Parents holds the folders that are given beside the path, to which a server may join it.
	Parents []string
	// Based means that a server is sure to, so the other readings only tighten.
	Based bool
	// Decoded means that a shell or a URL's parser reads the text, not the server as it likes.
	Decoded bool
	// Disk may be nil.
	Disk Disk
}

// Disk is a view of this machine's files, by absolute path.
type Disk interface {
	// Resolve returns the files that a path may lead to, with symbolic links
	// resolved: first the system's own answer, then any file whose name differs
	// only in Unicode form. The path need not exist. It may hold "..", which
	// follows the link before it.
	Resolve(path string) []string
	// ReadDir lists a folder, in any order. It fails on anything else.
	ReadDir(path string) ([]fs.DirEntry, error)
	// Open opens a regular file. It fails on anything else.
	Open(path string) (fs.File, error)
}

// Place is everywhere that one path may lead.
type Place struct {
	// Forms holds the cleaned path, as written and as resolved, on every base.
	Forms []string
	// Glob means that the forms are shell patterns.
	Glob bool
	// real holds the resolved forms, and folded what Fold makes of Forms and of
	// the far-fetched readings, which can forbid a use but need not permit it.
	real, folded []string
}

// Locate reads a path or file: URL in every way that a server might.
func (l Locator) Locate(text string) Place {
	var p, remote Place
	for _, spelling := range l.spellings(text) {
		if hasDrive(spelling) && l.onPOSIX() && !l.Decoded {
			p.addBelow(l.Dirs, "./"+spelling, l.Disk)
		}
		onDirs, onParents := &p, &p
		if isAbsolute(spelling) {
			onParents = &remote
		} else if l.Based {
			onDirs = &remote
		}
		if !isAbsolute(spelling) && len(l.Dirs) > 0 {
			onDirs.addBelow(l.Dirs, spelling, l.Disk)
		} else {
			onDirs.add(spelling, l.Disk)
		}
		for _, other := range l.onDrives(spelling) {
			p.add(other, l.Disk)
		}
		// Joined to a folder, even an absolute name is below it.
		if !isAbsolute(spelling) || !slices.ContainsFunc(l.Parents, func(parent string) bool { return Within(parent, clean(spelling)) }) {
			onParents.addBelow(l.Parents, spelling, l.Disk)
		}
		if rest, ok := inOwnFolder(spelling); ok {
			p.addBelow(l.Dirs, rest, l.Disk)
		}
	}
	p.folded = append(p.folded, remote.folded...)
	return p
}

// Forms returns each of the paths both as written and as resolved.
func (l Locator) Forms(paths []string) (forms []string) {
	for _, p := range paths {
		forms = append(forms, l.Locate(p).Forms...)
	}
	return forms
}

// Linked reports whether the place leads somewhere else than it says.
func (p *Place) Linked() bool { return len(p.Forms) > 1 }

// inOwnFolder finds the paths that go through the server's working folder,
// which our own process would take for its own.
func inOwnFolder(p string) (rest string, ok bool) {
	if strings.Contains(p, "/cwd") && strings.Contains(p, "self/") {
		_, rest, ok = strings.Cut(p, "/cwd")
	}
	return "." + rest, ok
}

func (p *Place) addBelow(folders []string, name string, disk Disk) {
	for _, folder := range folders {
		p.add(slashedFolder(folder)+"/"+name, disk)
	}
}

// slashedFolder leaves a backslash alone where it is a letter.
func slashedFolder(folder string) string {
	if strings.HasPrefix(folder, "/") {
		return folder
	}
	return slashed(folder)
}

// Nameless reports whether the place is given by a number or a device, which
// says nothing of the file.
func (p *Place) Nameless() bool {
	return slices.ContainsFunc(p.Forms, func(form string) bool {
		form = strings.ToLower(form[:min(len(form), 24)])
		return slices.ContainsFunc(namelessRoots, func(root string) bool { return strings.HasPrefix(form, root) })
	})
}

func (p *Place) add(written string, disk Disk) {
	cleaned := clean(written)
	p.addForm(cleaned)
	// Some servers clean a path and then open it; others leave ".." to the
	// system, which applies it after following links.
	routes := []string{cleaned}
	if strings.Contains(written, "..") {
		routes = append(routes, written)
	}
	for _, route := range routes {
		targets := []string{cleaned}
		if disk != nil && isAbsolute(route) {
			targets = disk.Resolve(filepath.FromSlash(route))
		}
		for _, target := range targets {
			target = clean(filepath.ToSlash(target))
			p.addForm(target)
			if !slices.Contains(p.real, target) {
				p.real = append(p.real, target)
			}
		}
	}
}

func (p *Place) addForm(form string) {
	if !slices.Contains(p.Forms, form) {
		p.Forms, p.folded = append(p.Forms, form), append(p.folded, Fold(form))
	}
}

// Within reports whether the cleaned path p is folder or below it.
func Within(folder, p string) bool {
	if folder == "." {
		return !isAbsolute(p) && !Within("..", p)
	}
	rest, ok := strings.CutPrefix(p, folder)
	return ok && (rest == "" || rest[0] == '/' || strings.HasSuffix(folder, "/"))
}

// Inside reports whether every form of the place is within one of the folders.
// A pattern never is, as the links among its matches are unknown.
func (p *Place) Inside(folders []string) bool {
	for _, form := range p.Forms {
		if !slices.ContainsFunc(folders, func(folder string) bool { return Within(folder, form) }) {
			return false
		}
	}
	return !p.Glob
}

// Under reports whether the place may be the folded path target or below it.
func (p *Place) Under(target string) bool {
	return slices.ContainsFunc(p.folded, func(form string) bool {
		return Within(target, form) || p.Glob && strings.Count(form, "/") >= strings.Count(target, "/") && sharePrefix(form, target)
	})
}

// Holds reports whether the folded path target may be the place or below it.
func (p *Place) Holds(target string) bool {
	return slices.ContainsFunc(p.folded, func(form string) bool {
		return Within(form, target) || p.Glob && strings.Count(form, "/") <= strings.Count(target, "/") && sharePrefix(form, target)
	})
}

// sharePrefix reports whether a glob matches target for as far as both go.
func sharePrefix(glob, target string) bool {
	patterns, names := strings.Split(glob, "/"), strings.Split(target, "/")
	n := min(len(patterns), len(names))
	return slices.EqualFunc(patterns[:n], names[:n], matchName)
}

// matchName matches as a shell does: a wildcard skips names that start with a dot.
func matchName(pattern, name string) bool {
	if strings.HasPrefix(name, ".") && strings.IndexAny(pattern, "*?") == 0 {
		return false
	}
	ok, err := path.Match(strings.ReplaceAll(pattern, "[!", "[^"), name)
	return ok || err != nil
}

// Native returns the files that the place leads to, or none if they cannot be named.
func (p *Place) Native() []string {
	var native []string
	for _, target := range p.real {
		if p.Glob || !isAbsolute(target) {
			return nil
		}
		native = append(native, filepath.FromSlash(target))
	}
	return native
}

// Absolute returns the forms that are absolute, as the system spells them.
func (p *Place) Absolute() (paths []string) {
	for _, form := range p.Forms {
		if isAbsolute(form) {
			paths = append(paths, filepath.FromSlash(form))
		}
	}
	return paths
}

// Folders returns the folders that the place is really in. It gives the place
// itself when asked to, and rather than a folder as wide as home.
func (p *Place) Folders(home string, itself bool) []string {
	folders := slices.Clone(p.real)
	for i, target := range folders {
		parent := path.Dir(target)
		if !itself && parent != "/" && path.Base(parent) != ".." && (len(parent) != 2 || !hasDrive(parent)) && !Within(parent, slashed(home)) {
			folders[i] = parent
		}
	}
	return folders
}
