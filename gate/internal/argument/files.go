package argument

import (
	"slices"
	"strings"

	"github.com/mcpgate/mcpgate/internal/lexicon"
	"github.com/mcpgate/mcpgate/internal/wire"
)

// describeFiles notes what the tool does with the paths that it is given.
func (t *Traits) describeFiles(name, about []string) {
	t.Unpacks = lexicon.UnpackVerbs.HasAny(name) || lexicon.Extracting.HasAny(name) && archiveWords.HasAny(name)
	t.Packs = lexicon.PackVerbs.HasAny(name) && !t.Unpacks
	if t.Searches = t.Searches && !t.Changes; !t.Searches {
		return
	}
	// A search reads content, unless it says that it is of names.
	for key := range t.listed {
		about = append(about, lexicon.Split(key)...)
	}
	ofContent := contentWords.HasAny(about) || !nameWords.HasAny(about) && !findWords.HasAny(name)
	t.Searches = ofContent && (t.Files || grepWords.HasAny(about))
	t.Lists = t.Lists && !t.Searches
}

// findFields notes the names of the members that a schema describes at any depth, and which of the nested ones are outputs.
func (t *Traits) findFields(schema wire.JSON, depth int) {
	if depth > maxNesting {
		return
	}
	for keyword, value := range schema.Members() {
		if keyword == "properties" {
			for key, inner := range value.Members() {
				var role Role
				if depth > 0 {
					role = t.recognise(key, inner, "")
				}
				t.fields[key] = t.fields[key] || role.Output && role.Kind == Path
			}
		}
		t.findFields(value, depth+1)
	}
	for option := range schema.Elements() {
		t.findFields(option, depth+1)
	}
}

// IsField reports whether a key names a member, rather than being data itself.
func (t *Traits) IsField(key string, role Role) bool {
	_, described := t.fields[key]
	return described || !strings.ContainsAny(key, `./\~`) && (commonFields.Has(lexicon.Normalize(key)) || role.Kind != Unknown)
}

// markFileRole finds the arguments that say where other paths are, or that narrow them.
func (t *Traits) markFileRole(role *Role, words, about []string) {
	name := strings.Join(words, "")
	moves := t.Removes || t.Copies
	role.Name = fileNames.Has(name) && !t.Git
	role.Content = lexicon.DataNames.Has(name)
	role.Plural = lexicon.Word{Text: name}.IsPlural()
	role.Prose = proseEndings.Has(words[len(words)-1])
	switch {
	case len(role.Choices) > 0:
	case excludingWords.Has(words[0]) && (role.Kind == Unknown || role.Kind == Text):
		role.Kind = Exclusion
	case filterNames.Has(name) && (t.Files || t.Searches):
		role.Kind = Filter
	case patternStems.Match(name, strings.HasPrefix) && t.Files && !t.Searches && (globWords.HasAny(about) || t.Removes):
		role.Kind = Filter
	case moves && t.Files && role.Kind == Unknown && renamingNames.Has(name):
		role.Kind = Path
	}
	role.Base = baseNames.Has(name) || barePathNames.Has(name) && t.Git
	if role.Kind != Path {
		return
	}
	role.Output = role.Output || moves && !role.Source && arrivalWords.HasAny(words)
	role.Parent = folderWords.HasAny(words) || baseNames.Has(name) || barePathNames.Has(name)
}

// OnlyNames reports whether a search that can read contents is told not to, by a choice or a flag that is off.
func (t *Traits) OnlyNames(arguments wire.JSON) bool {
	for key, role := range t.listed {
		value := arguments.Get(key)
		if contentChoices.HasAny(role.Choices) && slices.Contains(role.Choices, value.Text()) && nameChoices.Has(value.Text()) ||
			role.OffByDefault && contentFlags.Has(lexicon.Normalize(key)) && (value == nil || value.Kind() == 'f') {
			return true
		}
	}
	return false
}
