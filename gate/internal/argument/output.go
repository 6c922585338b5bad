package argument

import (
	"path"
	"slices"
	"strings"
	"unicode"

	"github.com/mcpgate/mcpgate/internal/lexicon"
)

const (
	maxAbout   = 1000 // bytes read of what is said about one argument
	maxNesting = 24   // of the JSON of a schema
)

// markOutput finds the arguments that name where the tool puts its result.
// A doubt counts as a write: the tool's class says nothing of these paths.
func (t *Traits) markOutput(role *Role, name []string, about string) {
	words := lexicon.Split(about)
	last := name[len(name)-1]
	isPlace := role.Kind == Unknown && len(role.Choices) == 0 && !idEndings.Has(last)
	switch {
	case isPlace && namesOutput(name):
		role.Kind, role.Output = Path, true
	case role.Source || t.Removes:
	case role.Kind == Path:
		role.Output = role.Output || saysWritten(words) || t.produces && (about == "" || t.captures && !readingWords.HasAny(words))
	case isPlace && describesPath(words) && saysWritten(words):
		role.Kind, role.Output = Path, true
	case isPlace && len(name) == 1 && resultNames.Has(last):
		role.MaybeFile = true
	}
}

// namesOutput recognises saveTo, export_as, output_location and outfile.
func namesOutput(name []string) bool {
	return outputStems.Match(strings.Join(name, ""), func(joined, stem string) bool {
		rest, ok := strings.CutPrefix(joined, stem)
		return ok && placeEndings.Has(rest)
	})
}

// describesPath tells "File to write to" from "Data to write to the file".
func describesPath(words []string) bool {
	i := slices.IndexFunc(words, func(word string) bool { return !openingWords.Has(word) })
	switch {
	case i < 0:
		return false
	case savingVerbs.Has(words[i]):
		return pathWords.HasAny(words)
	}
	return placeWords.Has(words[i]) && !fileParts.HasAny(words[i+1:min(i+2, len(words))])
}

// saysWritten reports whether a path's description says that something is put
// there, rather than that something was.
func saysWritten(words []string) bool {
	for i, word := range words {
		before, after := words[max(0, i-2):i], words[i+1:]
		previous := strings.Join(words[max(0, i-1):i], "")
		verb, done := savingVerbs.Has(word), savedWords.Has(word)
		switch {
		case !verb && !done && !productWords.Has(word), done && pastWords.HasAny(before):
		case lexicon.Infinitive.Has(previous) && lexicon.ExportVerbs.Has(word) && pathWords.HasAny(before) && !towardWords.HasAny(after) && !localWords.HasAny(words):
			// "The file to download" is what is fetched.
		case verb && (lexicon.Infinitive.Has(previous) || i == 0 || !productWords.Has(word)), done && passiveWords.HasAny(before):
			return true
		case !readingWords.HasAny(words) && (!done || !indefiniteWords.Has(previous)):
			return true
		}
	}
	return false
}

// mentions returns what a tool's description says of an argument, for the
// servers that document arguments there and not in the schema.
func mentions(description, key string) string {
	var found []string
	description = strings.ReplaceAll(description[:min(len(description), 8*maxAbout)], ". ", "\n")
	for line := range strings.Lines(description) {
		names := strings.FieldsFunc(line, func(r rune) bool { return r != '_' && !unicode.IsLetter(r) && !unicode.IsDigit(r) })
		if len(names) > 0 && names[0] == key {
			_, entry, _ := strings.Cut(line, key)
			return entry
		}
		if slices.Contains(names, key) {
			found = append(found, line)
		}
	}
	return strings.Join(found, " ")
}

// LooksLikeFile tells "shot.png" and "out/a" from a format such as "wide" or "jsonpath={.a}".
func LooksLikeFile(text string) bool {
	return !strings.ContainsAny(text, "={\n") && (strings.ContainsAny(text, `/\`) || len(path.Ext(text)) > 1 && !strings.Contains(text, " "))
}
