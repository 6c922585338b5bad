package argument

import (
	"path"
	"slices"
	"strings"
	"unicode"

	"github.com/mcpgate/mcpgate/internal/wire"
)

const (
	maxAbout   = 1000 // bytes read of what is said about one argument
	maxNesting = 6    // of the schemas searched for outputs
)

// markOutput finds the arguments that name where the tool puts its result.
// A doubt counts as a write: the tool's class says nothing of these paths.
func (t *Tool) markOutput(role *Role, name []string, about string) {
	words := Words(about)
	last := name[len(name)-1]
	isPlace := role.Kind == Unknown && len(role.Choices) == 0 && last != "id" && last != "ids"
	switch {
	case isPlace && namesOutput(name):
		role.Kind, role.Output = Path, true
	case role.Source || t.Removes:
	case role.Kind == Path:
		role.Output = role.Output || saysWritten(words) || t.produces && (about == "" || t.captures && !has(words, readingWords))
	case isPlace && describesPath(words) && saysWritten(words):
		role.Kind, role.Output = Path, true
	case isPlace && len(name) == 1 && slices.Contains(resultNames, last):
		role.MaybeFile = true
	}
}

// namesOutput recognises saveTo, export_as, output_location and outfile.
func namesOutput(name []string) bool {
	joined := strings.Join(name, "")
	return slices.ContainsFunc(outputStems, func(stem string) bool {
		rest, ok := strings.CutPrefix(joined, stem)
		return ok && slices.Contains(placeEndings, rest)
	})
}

// describesPath tells "File to write to" from "Data to write to the file".
func describesPath(words []string) bool {
	i := slices.IndexFunc(words, func(word string) bool { return !slices.Contains(openingWords, word) })
	switch {
	case i < 0:
		return false
	case slices.Contains(savingVerbs, words[i]):
		return has(words, pathWords)
	}
	return (words[i] == "where" || slices.Contains(pathWords, words[i])) && !has(words[i+1:min(i+2, len(words))], fileParts)
}

// saysWritten reports whether a path's description says that something is put
// there, rather than that something was.
func saysWritten(words []string) bool {
	for i, word := range words {
		before, after := words[max(0, i-2):i], words[i+1:]
		previous := strings.Join(words[max(0, i-1):i], "")
		verb, done := slices.Contains(savingVerbs, word), slices.Contains(savedWords, word)
		switch {
		case !verb && !done && !slices.Contains(productWords, word), done && has(before, pastWords):
		case previous == "to" && slices.Contains(fetchingVerbs, word) && has(before, pathWords) && !has(after, towardWords) && !has(words, []string{"where", "which", "local"}):
			// "The file to download" is what is fetched.
		case verb && (previous == "to" || i == 0 || !slices.Contains(productWords, word)), done && slices.Contains(before, "be"):
			return true
		case !has(words, readingWords) && (!done || previous != "a" && previous != "an"):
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

// findNestedOutputs notes the outputs that a schema describes below its top level.
func (t *Tool) findNestedOutputs(schema wire.JSON, depth int) {
	if depth > maxNesting {
		return
	}
	for keyword, value := range schema.Members() {
		switch keyword {
		case "items":
			t.findNestedOutputs(value, depth+1)
		case "anyOf", "oneOf", "allOf":
			for option := range value.Elements() {
				t.findNestedOutputs(option, depth+1)
			}
		case "properties", "$defs", "definitions":
			for key, inner := range value.Members() {
				if depth > 0 && keyword == "properties" {
					if role := t.recognise(key, inner, ""); role.Output && role.Kind == Path {
						t.outputs = append(t.outputs, key)
					}
				}
				t.findNestedOutputs(inner, depth+1)
			}
		}
	}
}

// LooksLikeFile tells "shot.png" and "out/a" from a format such as "wide" or "jsonpath={.a}".
func LooksLikeFile(text string) bool {
	return !strings.ContainsAny(text, "={\n") && (strings.ContainsAny(text, `/\`) || len(path.Ext(text)) > 1 && !strings.Contains(text, " "))
}
