// Package argument recognises what a tool's arguments are for, from their
// names and from the tool's definition.
package argument

import (
	"encoding/json"
	"runtime"
	"slices"
	"strings"

	"github.com/mcpgate/mcpgate/annotations"
	"github.com/mcpgate/mcpgate/internal/lexicon"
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
	GraphQL                // a document
	Mongo                  // a command, a call of MongoDB's shell, or a part of one such as a filter
	Redis                  // a command, or a list of them
	Key                    // a key or field of Redis's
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
	kinds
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
	// Narrows says that its members are values to compare, whatever they are called.
	Narrows bool
	// Selects says that it names the fields or keys whose values are returned.
	Selects bool
	// Sought says that it holds words to search for, or a name that says nothing of a result.
	Sought bool
	// Configured says that the operator named the kind.
	Configured bool
	// Choices holds the values that the schema enumerates.
	Choices []string
	// Default is the text that the schema gives where a call gives none.
	Default string
	// Restores says that the files at a path lose their uncommitted changes.
	Restores bool
	// Ref says whether the value names a branch, tag or commit.
	Ref RefKind
}

// Inside returns the role of the member key, given what the argument around it says of it.
func (r Role) Inside(outer Role, key string) Role {
	r.Source, r.Selects = r.Source || outer.Source, r.Selects || outer.Selects
	r.Output = r.Output || outer.Output && !r.Source
	if names := valueFields[outer.Kind]; names != nil && (r.Kind == Unknown || r.Kind == MaybeHost) && names.Has(strings.ToLower(key)) {
		r.Kind = outer.Kind
	}
	if r.Narrows = r.Narrows || outer.Narrows; outer.Narrows && !r.Configured {
		switch r.Kind {
		case URL:
			r.Kind = Unknown // which rules on hosts still see
		case Action, Method, Route, Shell, Scripts, Args, MaybeSQL, GraphQL, Redis:
			r.Kind, r.Query = Text, false
		}
	}
	return r
}

// Traits is what a definition shows about how to read its arguments.
type Traits struct {
	// Runs says that it runs the text it is given at once, in a language we read.
	Runs bool
	// Changes says that its name has a verb that changes something.
	Changes bool
	// Removes says that it moves or deletes, and Copies that it copies or packs.
	Removes, Copies bool
	// Resets and ChecksOut say that it is git's reset or checkout, and Rewrites that it updates or deletes rows.
	Resets, ChecksOut, Rewrites bool
	// Lists says that it sees names but no content, and Filters that its
	// arguments only narrow a search.
	Lists, Filters bool

	// SQL, Files and HTTP say what it is about.
	SQL, Files, HTTP bool
	// GitCommand is the subcommand that it may run in a repository. Git says that its
	// name leaves no doubt of that, so its operands are git's, such as branches.
	GitCommand string
	Git        bool
	// Searches says that it reads what is in the files of a folder, and ReadsRows what is in a table.
	Searches, ReadsRows bool
	// Structural says that its name is of how data is kept, not of the data.
	Structural bool
	// Renames, Packs and Unpacks say what it does to a file or folder.
	Renames, Packs, Unpacks bool
	// HasPath says that a top-level argument is a Path, HasOutput that one is
	// written, and HasContext that one may say how to read the others.
	HasPath, HasOutput, HasContext bool
	// DryRun is the flag, if any, that makes the whole call a preview.
	DryRun string
	// Method is the HTTP method of every call, if the tool's name gives it.
	Method string
	queryTraits
	operationTraits

	low, database, folders, shell, pushes bool
	// produces says that its name is of making a file, captures of making a picture, and patches of applying a patch.
	produces, captures, patches bool
	// holdsKeys says that its name is of something that may be a credential.
	holdsKeys bool
	listed    map[string]Role
	defaults  []fallback
	// fields holds the names of members at any depth, and whether the schema describes a nested one as an output.
	fields map[string]bool
}

// Describe reads a definition, given the class that it claims.
func Describe(def annotations.Tool, class annotations.Class) *Traits {
	name := lexicon.Split(def.Name)
	about := append(lexicon.Split(summary(def.Description)), name...)
	properties := wire.JSON(def.InputSchema).Get("properties")
	t := &Traits{
		Changes: lexicon.ChangeVerbs.HasAny(name), Removes: lexicon.RemoveVerbs.HasAny(name), Copies: lexicon.CopyVerbs.HasAny(name),
		pushes: pushWords.HasAny(name), low: class.Level() == annotations.Low,
		database: databaseWords.HasAny(about), Files: fileWords.HasAny(about), folders: folderWords.HasAny(name),
		shell: shellWords.HasAny(about), ChecksOut: checkoutWords.HasAny(name) && gitWords.HasAny(about),
		listed: map[string]Role{}, fields: map[string]bool{},
	}
	t.Runs = (runWords.HasAny(name) || runWords.HasAny(lexicon.Split(def.Description[:min(len(def.Description), 12)]))) &&
		!t.Changes && !otherLanguages.HasAny(about)
	t.Lists, t.Filters = t.low && lexicon.ListVerbs.HasAny(name), t.low && lexicon.FilterVerbs.HasAny(name)
	t.Resets = resetWords.HasAny(name) && gitNames.HasAny(about)
	t.Rewrites, t.holdsKeys = lexicon.RewriteVerbs.HasAny(name), lexicon.MaybeSecretSubjects.HasAny(name)
	t.captures = captureWords.HasAny(name) && !readingWords.HasAny(name) && !t.Filters
	t.produces = t.captures || lexicon.ExportVerbs.HasAny(name) && !readingWords.HasAny(name) && !t.Filters
	t.SQL = sqlWords.HasAny(about) && !otherLanguages.HasAny(about) && (!t.Filters || t.Runs)
	t.GitCommand, t.Git = gitCommand(name, properties)
	t.Renames, t.patches = renameWords.HasAny(name), patchWords.HasAny(name)
	t.Structural = structureWords.HasAny(name) || summaryWords.HasAny(name) && containerWords.HasAny(name)
	t.ReadsRows = t.low && !t.Structural
	t.Searches = lexicon.SearchVerbs.HasAny(name) // until the arguments are known
	var keys []string
	for key, schema := range properties.Members() {
		t.HTTP, keys = t.HTTP || isMethod(lexicon.Normalize(key), schema, about), append(keys, key)
	}
	t.describeOperation(name, properties)
	if t.HTTP = t.HTTP && !t.explains && t.ServiceKey == ""; !t.HTTP && !t.explains {
		t.Method = methodInName(name, properties)
		t.HTTP = t.Method != ""
	}
	t.describeQueries(name, about, keys)
	for key, schema := range properties.Members() {
		role := t.recognise(key, schema, def.Description)
		t.listed[key] = role
		t.HasPath = t.HasPath || role.Kind == Path
		t.HasOutput = t.HasOutput || role.Kind == Path && role.Output
		t.HasContext = t.HasContext || slices.Contains([]Kind{Workdir, Port, Path}, role.Kind)
		t.noteDefault(key, role, schema.Get("default"))
		if role.Kind == Shell || role.Kind == Scripts {
			t.Runs = t.Runs && !mayUseWindowsShell(def.Name+" "+def.Description+" "+string(schema), runtime.GOOS)
		}
	}
	t.findFields(wire.JSON(def.InputSchema), 0)
	t.describeFiles(name, about)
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
		system == "windows" && !posixShells.HasAny(lexicon.Split(definition))
}

// summary is the start of a description, which says what the tool is.
func summary(description string) string { return description[:min(len(description), 240)] }

// Role returns the role of an argument, at the top level or nested.
func (t *Traits) Role(key string, top bool) Role {
	if role, ok := t.listed[key]; ok && top {
		return role
	}
	role := t.recognise(key, nil, "")
	if t.fields[key] {
		role.Kind, role.Output = Path, true
	}
	if top {
		return t.unlistedRole(key, role)
	}
	return role
}

func (t *Traits) recognise(key string, schema wire.JSON, aboutTool string) Role {
	words := lexicon.Split(key)
	if len(words) == 0 {
		return Role{}
	}
	if n := len(words); n > 1 && typeWords.Has(words[n-1]) && typedWords.Has(words[n-2]) {
		words = words[:n-1]
	}
	name, last := strings.Join(words, ""), words[len(words)-1]
	description := schema.Get("description").Text()
	about := lexicon.Split(summary(description))
	role := Role{
		Source: sourceWords.HasAny(words), Output: outputWords.HasAny(words), Folder: t.folders || folderWords.HasAny(words),
		Harmless: lexicon.HarmlessNames.Has(name) || harmlessEndings.Has(last), Choices: choices(schema),
		OffByDefault: schema.Get("default").Kind() == 'f',
		Numeric:      schema.Get("type").Is("integer") || schema.Get("type").Is("number"),
		Default:      schema.Get("default").Text(), Restores: t.ChecksOut && lexicon.RestoredNames.Has(name),
	}
	role.Harmless = role.Harmless || t.Resets && lexicon.RevisionNames.Has(name) || isFlag(schema) && detailWords.Has(words[0]) && !NamesSecrets(words)
	if role.Kind = t.byContext(name, role, about); role.Kind == Unknown {
		role.Kind = kindsByName.Find(name)
	}
	if role.Kind == Unknown {
		role.Kind = kindsByName.Find("*"+last, ":"+schema.Get("format").Text())
	}
	if description == "" && (role.Kind == Path || role.Kind == Unknown) {
		description = mentions(aboutTool, key)
	}
	t.markOutput(&role, words, description[:min(len(description), maxAbout)])
	// json_path is no file, but json_output_path is.
	if role.Kind == Path && notFileWords.HasAny(words) && (!role.Output || !outputWords.HasAny(words) && !singleFileWords.HasAny(about)) {
		role.Kind, role.Output = Unknown, false
	}
	if role.Kind == URL && t.low && len(about) > 0 && lexicon.Filtering.Has(about[0]) {
		role.Kind = Unknown
	}
	if t.explains && role.Kind == Action && len(role.Choices) == 0 || t.explains && lexicon.MethodNames.Has(name) && isMethod(name, schema, nil) {
		role.Kind = Text
	}
	t.markQueryRole(&role, key, name)
	role.Query = lexicon.PipelineNames.Has(name) && (!t.Filters || t.database || t.Names(GraphQL))
	t.markFileRole(&role, words, about)
	role.Ref = t.refKind(role, words, about)
	return role
}

// byContext recognises the names whose meaning depends on the tool.
func (t *Traits) byContext(name string, role Role, about []string) Kind {
	sql := t.SQL || sqlWords.HasAny(about) && !otherLanguages.HasAny(about) && !t.Filters
	command := lexicon.CommandNames.Has(name)
	if kind := t.queryKind(name, role, about); kind != Unknown {
		return kind
	}
	switch {
	case lexicon.RunFolderNames.Has(name) && t.Runs && t.shell:
		return Workdir
	case lexicon.MethodNames.Has(name) && t.HTTP:
		return Method
	case lexicon.RouteNames.Has(name) && t.HTTP:
		return Route
	case lexicon.ConditionNames.Has(name) && t.SQL:
		return Condition
	case command && len(role.Choices) > 0:
		return Action
	case (lexicon.QueryNames.Has(name) || command && !t.shell) && sql:
		return SQL
	case lexicon.QueryNames.Has(name) && (t.database || t.Runs) && !t.Filters:
		return MaybeSQL
	case command && (!t.low || t.Runs || t.shell), lexicon.ScriptNames.Has(name) && (t.shell || shellWords.HasAny(about)) && !t.Changes:
		if scriptListNames.Has(name) {
			return Scripts
		}
		return Shell
	case lexicon.PatchNames.Has(name) && t.patches:
		return Patch
	case lexicon.PlaceNames.Has(name) && len(role.Choices) == 0 && (fileWords.HasAny(about) || t.Files && (t.Removes || t.Copies || !t.low && !t.Git && lexicon.EndNames.Has(name))):
		return Path
	}
	return Unknown
}

func isMethod(name string, schema wire.JSON, aboutTool []string) bool {
	if !lexicon.MethodNames.Has(name) {
		return false
	}
	if values := choices(schema); len(values) > 0 {
		return !slices.ContainsFunc(values, func(value string) bool { return !httpMethods.Has(strings.ToLower(value)) })
	}
	return !vagueMethodNames.Has(name) || httpWords.HasAny(aboutTool) || httpWords.HasAny(lexicon.Split(summary(schema.Get("description").Text())))
}

func isFlag(schema wire.JSON) bool { return schema.Get("type").Text() == "boolean" }

func choices(schema wire.JSON) []string {
	var values []string
	for value := range schema.Get("enum").Elements() {
		values = append(values, value.Text())
	}
	return values
}

// IsWordsAsText reports whether a command's words are a list in JSON text, which a server may parse.
func IsWordsAsText(kind Kind, value wire.JSON) bool {
	if kind != Shell && kind != Scripts && kind != Args && kind != Redis {
		return false
	}
	inner := wire.JSON(value.Text())
	return inner.Kind() == '[' && json.Valid(inner)
}
