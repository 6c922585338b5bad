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

// A value is a string or a number, under the words of its argument's name.
type value struct {
	words []string
	text  string
	depth int
}

func (v value) in(names *lexicon.Set) bool {
	return len(v.words) > 0 && (names.Has(strings.Join(v.words, "")) || names.Has("*"+v.words[len(v.words)-1]))
}

type arguments struct {
	json   wire.JSON
	values []value
	// switches names those that are on and change what a call does, such as "force".
	switches []string
}

func argumentsOf(json wire.JSON) arguments {
	a := arguments{json: json}
	a.collect(nil, json, 0)
	return a
}

func (a *arguments) collect(words []string, json wire.JSON, depth int) {
	switch kind := json.Kind(); {
	case kind == '"' && json.Text() != "":
		a.values = append(a.values, value{words, json.Text(), depth})
	case kind == '0':
		a.values = append(a.values, value{words, string(json), depth})
	case kind == 't' && depth == 1 && (value{words: words}).in(switchNames):
		a.switches = append(a.switches, strings.Join(words, " "))
	case depth == maxDepth:
	case kind == '{':
		for key, member := range json.Members() {
			a.collect(lexicon.Split(key), member, depth+1)
		}
	case kind == '[':
		for element := range json.Elements() {
			if element.Kind() != '[' {
				a.collect(words, element, depth)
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
			case v.words[0] == "commands":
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
