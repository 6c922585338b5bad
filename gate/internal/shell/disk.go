package shell

import (
	"cmp"
	"path"
	"slices"
	"strings"
)

// This file notes what only the disk can tell about a command, for the caller to look up.

// noteFolders says where git looks for its repository.
func (in *inspector) noteFolders(v *invocation) {
	if v.names[0] != "git" && v.name() != "go list" { // which stamps a program with git's status
		return
	}
	for _, folder := range in.folders {
		p := Path{Text: folder.path, Glob: folder.glob, Guessed: folder.dynamic || folder.tree}
		if before := path.Dir(folder.path); folder.text == repositoryRoot && !strings.Contains(before, "*") {
			p = Path{Text: before} // the same repository
		}
		if p.Text == "" {
			p.Text = "."
		}
		v.Folders = append(v.Folders, p)
	}
}

// noteSettings says where to look for the files with which a project makes a reader run its code.
func (in *inspector) noteSettings(v *invocation, files string) {
	for file := range strings.FieldsSeq(files) {
		for _, folder := range in.folders {
			v.Settings = append(v.Settings, Setting{Path{Text: cmp.Or(folder.path, "."), Glob: folder.glob, Guessed: folder.dynamic || folder.tree}, file})
		}
	}
}

// noteNames finds the patterns and listings that may give a program a flag.
func (in *inspector) noteNames(v *invocation) {
	if p := in.programAt(v, len(v.names)-1); p != nil && p.role < writes && p.only == "" && p.never == "" {
		return // no flag does harm
	}
	for _, w := range v.args {
		first, _, _ := strings.Cut(w.path, "/")
		var found []Path
		switch {
		case w.text == "--":
			return
		case w.from != "":
			found = in.paths(nil, Path{Recursive: true}, word{path: w.from, glob: strings.ContainsAny(w.from, "*?[")})
		case w.glob && !w.dynamic && strings.IndexAny(first, "*?[") == 0:
			found = in.paths(nil, Path{}, word{path: first, glob: true})
		}
		if len(found) > 0 && !slices.Contains(v.Names[max(0, len(v.Names)-len(found)):], found[0]) {
			v.Names = append(v.Names, found...)
		}
	}
}
