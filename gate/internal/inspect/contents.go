package inspect

import (
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/mcpgate/mcpgate/annotations"
	"github.com/mcpgate/mcpgate/internal/files"
)

// vendored is full of other people's test keys and scripts, and is too large to read at each move.
const vendored = "node_modules"

func (in *inspection) contents() *files.Lister {
	if in.lister == nil {
		in.lister = &files.Lister{Disk: in.disk}
	}
	return in.lister
}

// Reaches reports whether the use may take in more than the path itself.
func (f *File) Reaches() bool { return f.lister != nil && f.access != lists }

// Whole reports whether the use takes in all that is below the path, so that no look is needed.
func (f *File) Whole() bool {
	filtered := f.filter != nil && len(f.filter.Only)+len(f.filter.Except)+len(f.filter.ExceptFolders) > 0
	return f.Recursive && (!filtered || f.lister == nil || !f.lister.IsFolder(f.Place))
}

// Reach visits what a use takes in besides the path itself: what its pattern
// matches, what its folder holds, and what arrives there. It reports whether
// that was all. It enters a vendored folder only if named says that a rule is about it.
func (f *File) Reach(visit func(*files.Place), named func(*files.Place) bool) bool {
	for i := range f.matches {
		visit(&f.matches[i])
	}
	if whole := f.Whole(); f.Recursive {
		f.walk(func(e *files.Entry) bool {
			if !e.Folder || whole { // a filter may leave out all that it holds
				visit(&e.Place)
			}
			return path.Base(e.Below) != vendored || named(&e.Place)
		})
	}
	for _, source := range f.sources {
		source.walk(func(e *files.Entry) bool {
			for _, arrival := range f.arrivals(e, nil) {
				visit(&arrival)
			}
			return true
		})
	}
	return !f.lister.Truncated
}

// walk visits what is below the file, or below its matches, unless the use skips it.
func (f *File) walk(visit func(*files.Entry) bool) {
	enter := func(e *files.Entry) bool { return f.filter.Reaches(path.Base(e.Below), e.Folder) && visit(e) }
	f.lister.Walk(&f.Place, enter)
	for i := range f.matches {
		f.lister.Walk(&f.matches[i], enter)
	}
}

// arrivals returns where a folder's entry lands: f becomes the folder, or gets it as a child.
func (f *File) arrivals(e *files.Entry, disk files.Disk) [2]files.Place {
	own := strings.TrimSuffix(strings.TrimSuffix(e.Forms[0], e.Below), "/")
	return [2]files.Place{f.Join(e.Below, disk), f.Join(path.Base(own)+"/"+e.Below, disk)}
}

// expand finds what a pattern matches, and judges the matches that are special.
// One such as * is aimed at no file, so what it reads is left to masking.
func (in *inspection) expand(f *File, user Part) {
	f.matches = f.lister.Matches(&f.Place, !f.decoded)
	selective := f.Selective() || f.access == writes && in.tool.inWorkspace()
	for _, match := range f.matches {
		if found := fileAt(match, f.access); (selective || match.Linked()) && in.special(found) {
			in.judgeFile(found, user)
		}
	}
	if f.lister.Truncated {
		in.notUnderstood(tooManyEntries)
	}
}

var tooManyEntries = fmt.Sprintf("It takes in more than %d files, or a pattern that is too complex to match.", files.MaxEntries)

// fileAt returns a use of a place that an argument leads to.
func fileAt(place files.Place, use access) *File {
	return &File{Place: place, Text: place.Forms[0], access: use}
}

func (in *inspection) special(f *File) bool {
	return f.access != lists && (f.Place.Secret() || in.tool.Guard.checkFile(f) != "" || f.Changed() && (f.Place.Executed() || f.Accounts()))
}

// transfer judges a copy or move by what it carries, at both ends.
func (in *inspection) transfer(used []*File) {
	const most = 8
	var destinations []*File
	for _, f := range used {
		isInside := func(outer *File) bool { return strings.HasPrefix(f.Text, strings.TrimSuffix(outer.Text, "/")+"/") }
		if f.access != writes || f.Guessed || f.paired || slices.ContainsFunc(destinations, isInside) {
			continue
		}
		if f.paired = true; len(destinations) < most {
			destinations = append(destinations, f)
		} else {
			in.leaveUnread("mcpgate cannot tell which file goes where.")
		}
	}
	for _, source := range used {
		if len(destinations) == 0 || source.access != reads && source.access != removes || source.Guessed || source.paired {
			continue
		}
		source.paired, source.lister = true, in.contents()
		for _, destination := range destinations {
			in.judgeArrival(source, destination)
			if source.access == removes && in.context.overwrites && in.lister.IsFolder(destination.Place) {
				why := destination.Label() + " is a folder, and a move that overwrites it may delete what it holds."
				in.addRaised(Part{Risk: ClassRisk(annotations.Destructive, why), File: destination, Effect: Changes})
			}
			if source.Recursive {
				destination.lister, destination.sources = in.lister, append(destination.sources, source)
				in.judgeCarried(source, destination)
			}
		}
	}
}

// judgeArrival judges the source's name inside a destination that turns out to be a folder.
func (in *inspection) judgeArrival(source, destination *File) {
	whole := source.Recursive || source.access == removes
	for _, from := range append([]files.Place{source.Place}, source.matches...) {
		arrival := fileAt(destination.Join(path.Base(from.Forms[0]), in.disk), writes)
		arrival.Glob, arrival.Recursive = from.Glob || destination.Glob, whole
		if in.special(arrival) {
			in.judgeFile(arrival, Part{})
		}
	}
	if whole && destination.ClientFolder() && source.access == removes && path.Ext(source.Text) == "" {
		in.forbid(changesProtected) // a folder renamed to a client's
	}
}

// judgeCarried judges the files in a folder that is copied or moved. One that is as
// special afterwards as before, and replaces nothing, is only shown to a person.
func (in *inspection) judgeCarried(source, destination *File) {
	// A script may have made its source just before, and a name with an extension is a file's.
	mayBeFolder := path.Ext(strings.TrimPrefix(path.Base(source.Text), ".")) == ""
	if !source.decoded && mayBeFolder && !in.lister.Exists(source.Place) {
		in.leaveUnread("mcpgate cannot see what " + QuotePath(source.Text) + " holds.")
	}
	var disk files.Disk
	if in.lister.Exists(destination.Place) {
		disk = in.disk // it may hold links
	}
	source.walk(func(e *files.Entry) bool {
		if in.Stop != nil {
			return false
		}
		from, before := fileAt(e.Place, source.access), fileAt(e.Place, writes)
		settled := false
		for _, place := range destination.arrivals(e, disk) {
			to := fileAt(place, writes)
			switch {
			case from.Place.Secret() && !to.Place.Secret():
				in.judgeContained(from)
			case !in.special(to):
				continue
			case kindOf(to) != kindOf(before) || in.tool.Guard.protects(to) || disk != nil && in.lister.Exists(place):
				in.judgeContained(to)
			default:
				in.leaveUnread("The folder holds " + to.Label() + ", which may hold secrets or get executed.")
			}
			settled = true
		}
		// A special folder such as .aws may still hold a file that changes its kind.
		name := path.Base(e.Below)
		return name != vendored && (!settled || name != ".git")
	})
	if in.lister.Truncated {
		in.leaveUnread(tooManyEntries)
	}
}

// judgeContained judges a file that the call does not name. A few say enough.
func (in *inspection) judgeContained(f *File) {
	const enough = 50
	if in.held++; in.held <= enough {
		in.judgeFile(f, Part{})
	} else if reason := in.tool.Guard.checkFile(f); reason != "" {
		in.forbid(reason)
	} else if f.Place.Secret() && !slices.ContainsFunc(in.raised, func(p Part) bool { return p.Class == annotations.SecuritySensitive }) {
		in.judgeFile(f, Part{})
	} else {
		in.leaveUnread("The folder holds more special files than mcpgate judges one by one.")
	}
}

func kindOf(f *File) [4]bool {
	return [...]bool{f.Place.Secret(), f.Place.Executed(), f.ClientConfig(), f.Accounts()}
}

// judgePacked judges a folder that is archived or sent, where a secret loses its name.
// With narrowed, the call may leave the secret out, so a person decides.
func (in *inspection) judgePacked(source *File, narrowed bool) {
	source.lister = in.contents()
	source.walk(func(e *files.Entry) bool {
		switch held := fileAt(e.Place, reads); {
		case !held.Place.Secret():
			return path.Base(e.Below) != vendored
		case narrowed:
			in.leaveUnread("It may take in " + held.Label() + ", a file of secrets.")
		default:
			in.judgeContained(held)
		}
		return false
	})
	if in.lister.Truncated {
		in.leaveUnread(tooManyEntries)
	}
}
