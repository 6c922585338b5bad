package inspect

import (
	"path"
	"slices"

	"github.com/mcpgate/mcpgate/gate/internal/argument"
	"github.com/mcpgate/mcpgate/internal/files"
	"github.com/mcpgate/mcpgate/internal/lexicon"
	"github.com/mcpgate/mcpgate/internal/wire"
)

// maxReadings bounds the readings of a folder, as nested ones multiply.
const maxReadings = 16

// objectContext is what some members of an object say of the others, and of those below.
type objectContext struct {
	// parents holds the folders to which a name may be joined, and keys the members that gave them.
	parents, keys []string
	// based means that one member plainly is the base of the others.
	based bool
	// removes, copies, recursive and overwrites say what is done to a path.
	removes, copies, recursive, overwrites bool
	// nested means that the object is not the arguments themselves.
	nested bool
	ports  []int
}

func (s *objectContext) isParent(key string) bool { return slices.Contains(s.keys, key) }

// readContext notes an object's context, and returns the bases of its relative paths.
func (in *inspection) readContext(object wire.JSON, dirs []string, depth int) []string {
	const mostParents = 8
	var parents, workdirs []member
	others := false
	in.context.keys = nil
	for key, value := range object.Members() {
		role := in.role(key, depth)
		isText := value.Kind() == '"' && len(value) > len(`""`) && len(value) <= maxPath
		switch {
		case role.Kind == argument.Port:
			in.context.ports = ports(slices.Clip(in.context.ports), value)
		case role.Kind == argument.Workdir && isText:
			workdirs = append(workdirs, member{value: value})
		case role.Kind == argument.Action && isText && in.tool.Traits.Files && !in.tool.onlyReads():
			verbs := lexicon.Split(value.Text())
			in.context.removes = in.context.removes || lexicon.RemoveVerbs.HasAny(verbs) && !in.tool.Traits.Git
			in.context.copies = in.context.copies || lexicon.CopyVerbs.HasAny(verbs)
		case role.Kind == argument.Path && isText && (role.Parent || in.tool.Traits.Renames && !role.Output):
			parents = append(parents, member{key: key, value: value})
		case role.Kind == argument.Unknown && isText && !role.Content && (role.Base && in.tool.Traits.Files || files.LooksLikePath(value.Text())):
			parents = append(parents, member{key: key, value: value})
		case argument.RecursiveFlags.Has(key) && value.Kind() != 'f':
			in.context.recursive = true
		case argument.OverwritingFlags.Has(key) && value.Kind() == 't':
			in.context.overwrites = true
		default:
			others = others || role.Kind != argument.Text && (isText || value.Kind() == '[' || value.Kind() == '{')
		}
	}
	if len(workdirs) > 0 {
		var bases []string
		for _, m := range workdirs[:min(len(workdirs), mostParents)] {
			bases = append(bases, in.place(m.value.Text(), dirs).Forms...)
		}
		dirs = in.limitReadings(bases, dirs)
	}
	if others || len(parents) > 1 {
		in.noteParents(parents[:min(len(parents), mostParents)], dirs, depth)
	}
	return dirs
}

func (in *inspection) noteParents(candidates []member, dirs []string, depth int) {
	// A base comes first, since the other folders may be relative to it.
	isBase := func(m member) bool { return in.role(m.key, depth).Base }
	base := slices.IndexFunc(candidates, func(m member) bool { return isBase(m) && files.LooksLikePath(m.value.Text()) })
	if base < 0 {
		base = slices.IndexFunc(candidates, isBase)
	}
	if base >= 0 {
		in.context.parents = in.limitReadings(in.place(candidates[base].value.Text(), dirs).Forms, nil)
		in.context.based, in.context.keys = true, []string{candidates[base].key}
	}
	var parents []string
	for i, m := range candidates {
		if i == base {
			continue
		}
		role, place := in.role(m.key, depth), in.place(m.value.Text(), dirs)
		switch {
		case in.tool.Traits.Renames: // a new name stays beside the old
			for _, form := range place.Forms {
				parents = append(parents, path.Dir(form))
			}
		case role.Base || role.Kind == argument.Path && (role.Folder || in.searches()) || in.contents().IsFolder(place):
			parents = append(parents, place.Forms...)
		default:
			continue
		}
		if base < 0 { // below a base, it stays relative to that
			in.context.keys = append(in.context.keys, m.key)
		}
	}
	if parents != nil {
		in.context.parents, in.context.based = in.limitReadings(slices.Concat(in.context.parents, parents), nil), base >= 0
	}
}

func (in *inspection) place(text string, dirs []string) files.Place {
	return in.locator(dirs).Locate(text)
}

func (in *inspection) locator(dirs []string) files.Locator {
	return files.Locator{Home: in.tool.Guard.Home, Dirs: dirs, Parents: in.context.parents, Based: in.context.based, Disk: in.disk}
}

// limitReadings returns folders, unless they are too many.
func (in *inspection) limitReadings(folders, otherwise []string) []string {
	if len(folders) <= maxReadings*max(1, len(in.tool.Dirs)) {
		return folders
	}
	in.refuseSize("A folder can be read in too many ways.")
	return otherwise
}
