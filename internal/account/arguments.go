package account

import (
	"slices"
	"strconv"
	"strings"

	"github.com/mcpgate/mcpgate/internal/lexicon"
	"github.com/mcpgate/mcpgate/internal/wire"
)

// maxDepth is how far into objects and lists the arguments are read.
const maxDepth = 4

// A key is an argument's name as the lexicon spells it: whole, and by its last word.
type key struct{ whole, ending string }

func keyOf(name string) key {
	words := lexicon.Split(name)
	if len(words) == 0 {
		return key{}
	}
	return key{strings.Join(words, ""), "*" + words[len(words)-1]}
}

func (k key) in(names *lexicon.Set) bool { return names.Has(k.whole) || names.Has(k.ending) }

// A value is a string or a number in the arguments.
type value struct {
	key
	text  string
	depth int
}

type arguments struct {
	json   wire.JSON
	values []value
	// switches names those that are on and change what a call does, such as "force".
	switches []string
}

func argumentsOf(json wire.JSON) arguments {
	a := arguments{json: json}
	for name, member := range json.Members() {
		if a.collect(keyOf(name), member, 1); member.IsTrue() && keyOf(name).in(switchNames) {
			a.switches = append(a.switches, strings.Join(lexicon.Split(name), " "))
		}
	}
	return a
}

func (a *arguments) collect(k key, json wire.JSON, depth int) {
	switch kind := json.Kind(); {
	case kind == '"':
		if text := json.Text(); text != "" {
			a.values = append(a.values, value{k, text, depth})
		}
	case kind == '0':
		a.values = append(a.values, value{k, string(json), depth})
	case depth == maxDepth:
	case kind == '{':
		for name, member := range json.Members() {
			a.collect(keyOf(name), member, depth+1)
		}
	case kind == '[':
		for element := range json.Elements() {
			if element.Kind() != '[' {
				a.collect(k, element, depth)
			}
		}
	}
}

// texts gives the values nearest the top that have one of the names.
func (a *arguments) texts(names *lexicon.Set) (texts []string) {
	nearest := maxDepth
	for _, v := range a.values {
		if v.depth > nearest || !v.in(names) {
			continue
		}
		if v.depth < nearest {
			nearest, texts = v.depth, nil
		}
		texts = append(texts, v.text)
	}
	return texts
}

// text gives the first value at the top that has one of the names, and is none of the words in except.
func (a *arguments) text(names *lexicon.Set, except ...string) string {
	for _, v := range a.values {
		if v.depth == 1 && v.in(names) && !slices.Contains(except, strings.ToLower(v.text)) {
			return v.text
		}
	}
	return ""
}

// commandLine joins a command to its arguments. A list under a plural name holds one command each.
func (a *arguments) commandLine() string {
	var line strings.Builder
	for _, names := range [...]*lexicon.Set{lexicon.CommandNames, lexicon.ArgsArgument} {
		for _, v := range a.values {
			switch {
			case v.depth != 1 || !v.in(names):
			case line.Len() == 0 && names == lexicon.ArgsArgument:
				return ""
			case line.Len() == 0:
				line.WriteString(v.text)
			case v.whole == "commands":
				line.WriteString("\n" + v.text)
			case strings.ContainsAny(v.text, " \t\n;&|"):
				line.WriteString(" " + strconv.Quote(v.text))
			default:
				line.WriteString(" " + v.text)
			}
		}
	}
	return line.String()
}
