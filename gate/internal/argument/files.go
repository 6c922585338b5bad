package argument

import (
	"slices"
	"strings"

	"github.com/mcpgate/mcpgate/annotations"
	"github.com/mcpgate/mcpgate/internal/wire"
)

// describeFiles notes what the tool does with the paths that it is given.
func (t *Tool) describeFiles(name []string, description string, schema wire.JSON) {
	t.Unpacks = has(name, unpackVerbs) || slices.Contains(name, "extract") && has(name, archiveWords)
	t.Packs = has(name, packVerbs) && !t.Unpacks
	t.fields = map[string]bool{}
	t.findFields(schema, 0)
	if t.Searches = t.Searches && !t.Changes; !t.Searches {
		return
	}
	// A search reads content, unless it says that it is of names.
	about := append(Words(summary(description)), name...)
	for key := range t.listed {
		about = append(about, Words(key)...)
	}
	ofContent := has(about, contentWords) || !has(about, nameWords) && !slices.Contains(name, "find")
	t.Searches = ofContent && (t.Files || has(about, grepWords))
	t.Lists = t.Lists && !t.Searches
}

// findFields notes the names of the members that a schema describes, at any depth.
func (t *Tool) findFields(schema wire.JSON, depth int) {
	if depth > 4*maxNesting {
		return
	}
	for keyword, value := range schema.Members() {
		if keyword == "properties" {
			for key := range value.Members() {
				t.fields[key] = true
			}
		}
		t.findFields(value, depth+1)
	}
	for option := range schema.Elements() {
		t.findFields(option, depth+1)
	}
}

// IsField reports whether a key names a member, rather than being data itself.
func (t *Tool) IsField(key string, role Role) bool {
	return t.fields[key] || !strings.ContainsAny(key, `./\~`) && (slices.Contains(commonFields, Squash(key)) || role.Kind != Unknown)
}

// Unlisted reports whether the schema lists arguments, but not this one.
func (t *Tool) Unlisted(key string) bool {
	_, listed := t.listed[key]
	return !listed && len(t.listed) > 0 && !slices.Contains(clientKeys, key)
}

// markFileRole finds the arguments that say where other paths are, or that narrow them.
func (t *Tool) markFileRole(role *Role, words, about []string) {
	name := strings.Join(words, "")
	moves := t.Removes || t.Copies
	role.Name = slices.Contains(fileNames, name) && !t.Git
	role.Content = slices.Contains(contentNames, name)
	role.Plural = strings.HasSuffix(name, "s")
	role.Prose = slices.Contains(proseEndings, words[len(words)-1])
	switch {
	case len(role.Choices) > 0:
	case slices.Contains(excludingWords, words[0]) && (role.Kind == Unknown || role.Kind == Text):
		role.Kind = Exclusion
	case slices.Contains(filterNames, name) && (t.Files || t.Searches):
		role.Kind = Filter
	case strings.HasPrefix(name, "pattern") && t.Files && !t.Searches && (slices.Contains(about, "glob") || slices.Contains(about, "wildcard") || t.Removes):
		role.Kind = Filter
	case moves && t.Files && role.Kind == Unknown && slices.Contains(renamingNames, name):
		role.Kind = Path
	}
	role.Base = slices.Contains(baseNames, name) || name == "path" && t.Git
	if role.Kind != Path {
		return
	}
	role.Output = role.Output || moves && !role.Source && has(words, arrivalWords)
	role.Parent = has(words, folderWords) || slices.Contains(baseNames, name) || name == "path"
}

// Moves reports whether an action moves or deletes its source, and whether it copies it.
func Moves(action string) (removes, copies bool) {
	words := Words(action)
	return has(words, removeVerbs), has(words, copyVerbs)
}

// Stage returns the class of a key that is a writing stage of a query's pipeline.
func Stage(key string) (annotations.Class, bool) {
	class, writes := writingStages[key]
	return class, writes
}

// IsTrue reports whether a server may take text for true.
func IsTrue(text string) bool {
	return len(text) <= len("true") && slices.Contains(trueWords, strings.ToLower(text))
}

// HoldsAccounts reports whether a name is that of a database's own collection of logins.
func HoldsAccounts(name string) bool {
	return slices.Contains(accountCollections, strings.TrimPrefix(name, "admin."))
}

// OnlyNames reports whether a search that can read contents is told not to, by a choice or a flag that is off.
func (t *Tool) OnlyNames(arguments wire.JSON) bool {
	for key, role := range t.listed {
		value := arguments.Get(key)
		if slices.Contains(role.Choices, "content") && slices.Contains(role.Choices, value.Text()) && slices.Contains(nameChoices, value.Text()) ||
			role.OffByDefault && slices.Contains(contentFlags, Squash(key)) && (value == nil || value.Kind() == 'f') {
			return true
		}
	}
	return false
}

// ChecksOut reports whether the tool is git's checkout.
func (t *Tool) ChecksOut() bool { return t.checksOut }
