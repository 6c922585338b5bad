// Package argument recognises what a tool's arguments are for, from their
// names and from the tool's definition.
package argument

import (
	"runtime"
	"slices"
	"strings"
	"unicode"

	"github.com/mcpgate/mcpgate/annotations"
	"github.com/mcpgate/mcpgate/internal/wire"
)

// Kind says how a value is read.
type Kind uint8

// The kinds of argument.
const (
	Unknown    Kind = iota // read only if its value is plainly a path or URL
	Text                   // prose or content, never read
	SQL                    // statements
	MaybeSQL               // statements, if they parse
	Shell                  // a script, or a program with its arguments
	Scripts                // a list of scripts
	Args                   // the arguments of the Shell beside it
	Stdin                  // the input of the Shell beside it
	Env                    // the environment of the Shell beside it
	Workdir                // the base of relative paths beside it
	Path                   // a file or folder
	URL                    // an address to contact
	Method                 // an HTTP method
	Route                  // the path of a request to the server's own API
	Action                 // selects what the tool does
	Subject                // selects what the tool works on
	Condition              // the WHERE clause of a statement that the server builds
	Recipient              // who gets a message
	Host                   // a machine to contact
	Port                   // the port of the Host beside it
	MaybeHost              // a Host, if it looks like one
	Connection             // a database's connection string
	Table                  // a table or collection
	Patch                  // changes to the files that it names
	Filter                 // a pattern for the names of the files to take
	Exclusion              // what to leave out
)

// Role is what one argument is for.
type Role struct {
	Kind Kind
	// Source and Output say that a path is read, or written, whatever the tool's class.
	Source, Output bool
	// MaybeFile says that the value is an output if it [LooksLikeFile].
	MaybeFile bool
	// Folder says that a path names a folder.
	Folder bool
	// Parent says that the paths beside this one may be relative to it, and Base that they are.
	Parent, Base bool
	// OffByDefault says that the schema's default is false.
	OffByDefault bool
	// Numeric says that the schema takes a number as one.
	Numeric bool
	// Plural says that text may be a list.
	Plural bool
	// Name says that the value may be a file's bare name.
	Name bool
	// Content says that the value is put into a file, Prose that it is for people, and Query that it may be code.
	Content, Prose, Query bool
	// Harmless says that the argument cannot change what a statement or command does.
	Harmless bool
	// Configured says that the operator named the kind.
	Configured bool
	// Choices holds the values that the schema enumerates.
	Choices []string
	// Default is the text that the schema gives where a call gives none.
	Default string
	// Restores says that the files at a path lose their uncommitted changes.
	Restores bool
}

// Tool is what a definition shows about how to read its arguments.
type Tool struct {
	// Runs says that it runs the text it is given at once, in a language we read.
	Runs bool
	// Changes says that its name has a verb that changes something.
	Changes bool
	// Removes says that it moves or deletes, Copies that it copies or packs,
	// and Pushes that it pushes.
	Removes, Copies, Pushes bool
	// Resets says that it moves a git branch, and Rewrites that it updates or deletes rows.
	Resets, Rewrites bool
	// Lists says that it sees names but no content, and Filters that its
	// arguments only narrow a search.
	Lists, Filters bool

	// SQL, Files and HTTP say what it is about.
	SQL, Files, HTTP bool
	// Git says that it works on a repository.
	Git bool
	// Searches says that it reads what is in the files of a folder, and ReadsRows what is in a table.
	Searches, ReadsRows bool
	// Renames, Packs and Unpacks say what it does to a file or folder.
	Renames, Packs, Unpacks bool
	// HasPath says that a top-level argument is a Path, HasOutput that one is
	// written, and HasContext that one may say how to read the others.
	HasPath, HasOutput, HasContext bool
	// Defaulted holds the top-level actions whose default is a read, or critical.
	Defaulted []string
	// DryRun is the flag, if any, that makes the whole call a preview.
	DryRun string

	low, database, folders, shell, checksOut bool
	// produces says that its name is of making a file, and captures of making a picture.
	produces, captures bool
	// holdsKeys says that its name is of something that opens doors.
	holdsKeys bool
	listed    map[string]Role
	// outputs holds the nested arguments that the schema describes as outputs.
	outputs []string
	// fields holds the names of members at any depth, and patches says that its name is of applying a patch.
	fields  map[string]bool
	patches bool
}

// Describe reads a definition, given the class that it claims.
func Describe(def annotations.Tool, class annotations.Class) *Tool {
	name := Words(def.Name)
	about := append(Words(summary(def.Description)), name...)
	properties := wire.JSON(def.InputSchema).Get("properties")
	t := &Tool{
		Changes: has(name, changeVerbs), Removes: has(name, removeVerbs), Copies: has(name, copyVerbs),
		Pushes: slices.Contains(name, "push"), low: class.Level() == annotations.Low,
		database: has(about, databaseWords), Files: has(about, fileWords), folders: has(name, folderWords),
		shell: has(about, shellWords), checksOut: slices.Contains(name, "checkout") && has(about, gitWords), listed: map[string]Role{},
	}
	t.Runs = (has(name, runWords) || has(Words(def.Description[:min(len(def.Description), 12)]), runWords)) &&
		!t.Changes && !has(about, otherLanguages)
	t.Lists, t.Filters = t.low && has(name, listVerbs), t.low && has(name, filterVerbs)
	t.Resets, t.Rewrites, t.holdsKeys = slices.Contains(name, "reset") && slices.Contains(about, "git"), has(name, rewritingVerbs), has(name, keyWords)
	t.captures = has(name, captureWords) && !has(name, readingWords) && !t.Filters
	t.produces = t.captures || has(name, fetchingVerbs) && !has(name, readingWords) && !t.Filters
	t.SQL = has(about, sqlWords) && !has(about, otherLanguages) && (!t.Filters || t.Runs)
	t.Git, t.Renames, t.patches = slices.Contains(name, "git"), slices.Contains(name, "rename"), has(name, patchWords)
	t.ReadsRows = t.low && !has(name, structureWords)
	t.Searches = has(name, searchVerbs) // until the arguments are known
	for key, schema := range properties.Members() {
		t.HTTP = t.HTTP || isMethod(Squash(key), schema, about)
	}
	for key, schema := range properties.Members() {
		t.listed[key] = t.recognise(key, schema, def.Description)
		t.HasPath = t.HasPath || t.listed[key].Kind == Path
		t.HasOutput = t.HasOutput || t.listed[key].Kind == Path && t.listed[key].Output
		t.HasContext = t.HasContext || slices.Contains([]Kind{Workdir, Port, Path}, t.listed[key].Kind)
		if t.decidesByDefault(t.listed[key]) {
			t.Defaulted = append(t.Defaulted, key)
		}
		if kind := t.listed[key].Kind; kind == Shell || kind == Scripts {
			t.Runs = t.Runs && !mayUseWindowsShell(def.Name+" "+def.Description+" "+string(schema), runtime.GOOS)
		}
	}
	t.findNestedOutputs(wire.JSON(def.InputSchema), 0)
	t.describeFiles(name, def.Description, wire.JSON(def.InputSchema))
	if class == annotations.WriteLocal || class == annotations.Destructive && t.Files {
		t.DryRun = t.dryRunFlag(properties)
	}
	extras := wire.JSON(def.InputSchema).Get("additionalProperties").Kind()
	t.HasContext = t.HasContext && len(t.listed) > 1 || len(t.listed) == 0 || extras == 't' || extras == '{'
	return t
}

// mayUseWindowsShell reports whether a command might go to PowerShell or cmd.exe.
// On Windows it does, unless the definition names another shell.
func mayUseWindowsShell(definition, system string) bool {
	lower := strings.ToLower(definition)
	return slices.ContainsFunc(windowsShells, func(shell string) bool { return strings.Contains(lower, shell) }) ||
		system == "windows" && !has(Words(definition), posixShells)
}

// summary is the start of a description, which says what the tool is.
func summary(description string) string { return description[:min(len(description), 240)] }

// Role returns the role of an argument, at the top level or nested.
func (t *Tool) Role(key string, top bool) Role {
	if role, ok := t.listed[key]; ok && top {
		return role
	}
	role := t.recognise(key, nil, "")
	if slices.Contains(t.outputs, key) {
		role.Kind, role.Output = Path, true
	}
	return role
}

func (t *Tool) recognise(key string, schema wire.JSON, aboutTool string) Role {
	words := Words(key)
	if len(words) == 0 {
		return Role{}
	}
	if n := len(words); n > 1 && slices.Contains(typeWords, words[n-1]) && slices.Contains(typedWords, words[n-2]) {
		words = words[:n-1]
	}
	name, last := strings.Join(words, ""), words[len(words)-1]
	description := schema.Get("description").Text()
	about := Words(summary(description))
	role := Role{
		Source: has(words, sourceWords), Output: has(words, outputWords), Folder: t.folders || has(words, folderWords),
		Harmless: slices.Contains(harmlessNames, name) || slices.Contains(harmlessEndings, last), Choices: choices(schema),
		OffByDefault: schema.Get("default").Kind() == 'f',
		Numeric:      schema.Get("type").Is("integer") || schema.Get("type").Is("number"),
		Default:      schema.Get("default").Text(), Restores: t.checksOut && slices.Contains(restoredNames, name),
	}
	role.Harmless = role.Harmless || t.Resets && slices.Contains(revisionNames, name) || isFlag(schema) && slices.Contains(detailWords, words[0]) && !namesSecrets(words)
	if role.Kind = t.byContext(name, role, about); role.Kind == Unknown {
		role.Kind = byName(name, last, schema.Get("format").Text())
	}
	if description == "" && (role.Kind == Path || role.Kind == Unknown) {
		description = mentions(aboutTool, key)
	}
	t.markOutput(&role, words, description[:min(len(description), maxAbout)])
	// json_path is no file, but json_output_path is.
	if role.Kind == Path && has(words, notFileWords) && (!role.Output || !has(words, outputWords) && !slices.Contains(about, "file")) {
		role.Kind, role.Output = Unknown, false
	}
	role.Query = slices.Contains(pipelineNames, name) && (!t.Filters || t.database)
	t.markFileRole(&role, words, about)
	return role
}

// byContext recognises the names whose meaning depends on the tool.
func (t *Tool) byContext(name string, role Role, about []string) Kind {
	in := func(names []string) bool { return slices.Contains(names, name) }
	sql := t.SQL || has(about, sqlWords) && !has(about, otherLanguages) && !t.Filters
	command := in(commandNames)
	switch {
	case in(runFolderNames) && t.Runs && t.shell:
		return Workdir
	case in(methodNames) && t.HTTP:
		return Method
	case in(routeNames) && t.HTTP:
		return Route
	case in(conditionNames) && t.SQL:
		return Condition
	case command && len(role.Choices) > 0:
		return Action
	case (in(queryNames) || command && !t.shell) && sql:
		return SQL
	case in(queryNames) && (t.database || t.Runs) && !t.Filters:
		return MaybeSQL
	case command && (!t.low || t.Runs || t.shell), in(scriptNames) && (t.shell || has(about, shellWords)) && !t.Changes:
		if name == "commands" {
			return Scripts
		}
		return Shell
	case in(patchNames) && t.patches:
		return Patch
	case in(placeNames) && len(role.Choices) == 0 && (has(about, fileWords) || t.Files && (t.Removes || t.Copies || !t.low && !t.Git && in(endNames))):
		return Path
	}
	return Unknown
}

func byName(name, last, format string) Kind {
	for _, row := range kindsByName {
		if slices.Contains(row.names, name) {
			return row.kind
		}
	}
	for _, row := range kindsByName {
		if slices.Contains(row.endings, last) || slices.Contains(row.formats, format) {
			return row.kind
		}
	}
	return Unknown
}

func isMethod(name string, schema wire.JSON, aboutTool []string) bool {
	if !slices.Contains(methodNames, name) {
		return false
	}
	if values := choices(schema); len(values) > 0 {
		return !slices.ContainsFunc(values, func(value string) bool { return !slices.Contains(httpMethods, strings.ToLower(value)) })
	}
	return name != "method" || has(aboutTool, httpWords) || has(Words(summary(schema.Get("description").Text())), httpWords)
}

func isFlag(schema wire.JSON) bool { return schema.Get("type").Text() == "boolean" }

func choices(schema wire.JSON) []string {
	var values []string
	for value := range schema.Get("enum").Elements() {
		values = append(values, value.Text())
	}
	return values
}

// Words splits a name or sentence, in any casing, into lower-case words.
func Words(text string) []string {
	var words []string
	for field := range strings.FieldsFuncSeq(text, func(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsDigit(r) }) {
		start, afterLower := 0, false
		for i, r := range field {
			if afterLower && unicode.IsUpper(r) {
				words, start = append(words, strings.ToLower(field[start:i])), i
			}
			afterLower = unicode.IsLower(r)
		}
		words = append(words, strings.ToLower(field[start:]))
	}
	return words
}

// Squash gives one spelling to repo_path, repoPath and repo-path.
func Squash(name string) string { return strings.Join(Words(name), "") }

func has(words, wanted []string) bool {
	return slices.ContainsFunc(words, func(word string) bool { return slices.Contains(wanted, word) })
}
