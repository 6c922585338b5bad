package argument

import (
	"slices"
	"strconv"
	"strings"

	"github.com/mcpgate/mcpgate/gate/internal/query"
	"github.com/mcpgate/mcpgate/internal/lexicon"
)

// queryTraits is what a definition shows about GraphQL, MongoDB, Redis and filters.
type queryTraits struct {
	// Languages holds those of GraphQL, Mongo and Redis that it names, and SQL if that is named beside them.
	Languages []Kind
	// RunsQuery says that it runs a query at once, and Finds that it only completes a filter or pipeline to a read.
	RunsQuery, Finds bool
	// FilterKey is the argument that picks the records to change. ManyKey, if any, is the flag
	// without which only one is changed. RewritesMany says that its name is of changing all that are picked.
	FilterKey, ManyKey string
	RewritesMany       bool

	// hasTable says that an argument names a collection, and system that a command may be the operating system's.
	hasTable, system bool
	// commands says that it speaks of commands, and namedRunner that its name is of running a query.
	commands, namedRunner bool
	// keyValue says that it is of a store of values under keys, and Expires that it sets their time to live.
	keyValue, Expires bool
}

func (t *Traits) describeQueries(name, about []string, keys []string) {
	if t.Languages = languagesIn(name); len(t.Languages) == 0 || t.Languages[0] == SQL {
		t.Languages = languagesIn(about)
	}
	if slices.Equal(t.Languages, []Kind{SQL}) {
		t.Languages = nil
	} else if len(t.Languages) == 0 && hasKey(keys, collectionNames) && hasKey(keys, mongoOnlyParts) {
		t.Languages = []Kind{Mongo}
	}
	t.keyValue, t.Expires = keyValueWords.HasAny(about), lexicon.Expiring.HasAny(name)
	t.system, t.commands = systemWords.HasAny(about), lexicon.CommandNames.HasAny(about)
	t.namedRunner = runWords.HasAny(name) || evalWords.HasAny(name) || requestWords.HasAny(name) || languages.Find(withPairs(name[max(0, len(name)-2):])...) == GraphQL
	t.RunsQuery = !t.Changes && (t.namedRunner || runWords.HasAny(about[:min(len(about), 1)]))
	for _, key := range keys {
		switch normal := lexicon.Normalize(key); {
		case lexicon.TableArgument.Has(normal):
			t.hasTable = true
		case manyFlags.Has(normal):
			t.ManyKey = key
		case t.FilterKey == "" && (filterArguments.Has(normal) || lexicon.Querying.Has(normal)):
			t.FilterKey = key
		}
	}
	documents := t.Names(Mongo) || t.hasTable && t.FilterKey != "" && !t.SQL
	t.Finds = t.hasTable && findingWords.HasAny(name) && !slices.ContainsFunc(name, func(w string) bool { return !findingWords.Has(w) && !idleWords.Has(w) })
	t.ReadsRows = t.ReadsRows || (t.Finds || t.RunsQuery && t.Names(Mongo)) && !t.Structural
	t.RewritesMany = (t.Rewrites || t.Removes) && !t.Files && !singleWords.HasAny(name) && (documents || t.database || t.SQL || manyWords.HasAny(name))
}

func hasKey(keys []string, names *lexicon.Set) bool {
	return slices.ContainsFunc(keys, func(key string) bool { return names.Has(lexicon.Normalize(key)) })
}

// Names reports whether the definition names a language.
func (t *Traits) Names(language Kind) bool { return slices.Contains(t.Languages, language) }

// languagesIn returns the languages that some words name, with SQL last.
func languagesIn(words []string) (found []Kind) {
	words = withPairs(words)
	for _, row := range languages {
		if row.words.HasAny(words) {
			found = append(found, row.meaning)
		}
	}
	if sqlWords.HasAny(words) && !notSQL.HasAny(words) {
		found = append(found, SQL)
	}
	return found
}

// withPairs adds each word joined to the next, since a name such as GraphQL is split at its capitals.
func withPairs(words []string) []string {
	all := slices.Clip(words)
	for i := 1; i < len(words); i++ {
		all = append(all, words[i-1]+words[i])
	}
	return all
}

// language returns the one language of an argument, by its own description or else the tool's.
func (t *Traits) language(about []string) Kind {
	switch {
	case len(t.Languages) == 1:
		return t.Languages[0]
	case len(t.Languages) == 0 && len(about) > 0 && !t.SQL && !sqlWords.HasAny(about):
		return languages.Find(withPairs(about)...)
	}
	return Unknown
}

// queryKind recognises the arguments that hold GraphQL, MongoDB's documents or Redis's commands.
func (t *Traits) queryKind(name string, role Role, about []string) Kind {
	language, command := t.language(about), lexicon.CommandNames.Has(name)
	switch {
	case graphQLArguments.Has(name), language == GraphQL && graphQLNames.Has(name) && len(role.Choices) == 0 && !t.Filters && t.takesCode(about):
		return GraphQL
	case language == Redis && (command || redisNames.Has(name) || lexicon.Querying.Has(name) && t.commands) && !t.shell && !t.system && !t.Filters:
		return Redis
	case len(t.Languages) > 1 && t.RunsQuery && lexicon.QueryNames.Has(name) && !t.Filters:
		return MaybeSQL
	case language == Redis && keyNames.Has(name):
		return Key
	case language != Mongo || len(role.Choices) > 0 || t.Filters && !t.hasTable:
	case MongoParts.Has(name), mongoNames.Has(name) && !t.system:
		return Mongo
	}
	return Unknown
}

// takesCode tells a tool that runs GraphQL from a read that only uses it, whose "query" is words to search for.
func (t *Traits) takesCode(about []string) bool {
	return !t.low || t.namedRunner || languages.Find(withPairs(about)...) == GraphQL
}

// markQueryRole finds the arguments that only feed a query.
func (t *Traits) markQueryRole(role *Role, key, name string) {
	role.Selects = SelectsFields(key) || t.ReadsRows && (role.Kind == Key || t.keyValue && entryNames.Has(name))
	role.Sought = soughtNames.Has(name)
	switch {
	case languageNames.Has(name) && len(t.Languages) > 1:
		role.Harmless = true
	case variableNames.Has(name) && t.Names(GraphQL):
		role.Narrows, role.Harmless = true, true
	case recordArguments.Has(name) && t.Names(Mongo):
		role.Narrows = true
	case role.Kind == Table && t.Names(Mongo):
		role.Harmless = true
	case t.low && (filterArguments.Has(name) || searchBodies.Has(name) && (t.Filters || t.database || t.hasTable)):
		role.Narrows = true
	}
}

// MayName reports whether text may be the name of something that a read returns. Prose is not, and nor is a path or one plain word in a filter.
func (t *Traits) MayName(role Role, text string) bool {
	const longest = 1024
	switch {
	case text == "", len(text) > longest, role.Sought, role.Ref != NoRef, strings.Count(text, " ") > strings.Count(text, ","):
		return false
	case role.Narrows:
		return len(lexicon.Split(text)) > 1 && !strings.Contains(text, "/")
	}
	return (role.Kind == Unknown || role.Kind == Path) && !t.Git && !t.SQL && t.HasRecords()
}

// HasRecords reports whether its names and paths may be of something other than files.
func (t *Traits) HasRecords() bool { return !t.Files || t.database }

// Writes says where a field at some depth of the arguments is written, given whether the call shows itself to be an update.
func (t *Traits) Writes(depth int, updates bool) query.Write {
	switch {
	case (updates || t.Rewrites) && !t.database && !t.hasTable && !t.Names(Mongo) && !t.Files:
		return query.Revision
	case depth > 0:
		return query.Record
	}
	return query.Argument
}

// IsFilter reports whether a key holds what picks the records to change.
func IsFilter(key string) bool {
	name := lexicon.Normalize(key)
	return filterArguments.Has(name) || lexicon.Querying.Has(name)
}

// MongoPart returns the name of a MongoDB argument if it is one part of an operation, and "" if it holds all of one.
func (t *Traits) MongoPart(key string) string {
	if name := lexicon.Normalize(key); MongoParts.Has(name) && (t.hasTable || !lexicon.Querying.Has(name) || !t.RunsQuery) {
		return name
	}
	return ""
}

// FindsDocuments reports whether an action is one of MongoDB's reads.
func (t *Traits) FindsDocuments(action string) bool {
	return t.hasTable && t.RunsQuery && t.Names(Mongo) && findingActions.Has(action)
}

// SelectsMany reports whether an action, such as updateMany, changes all that a filter picks.
func SelectsMany(action string) bool {
	words := lexicon.Split(action)
	return lexicon.RewriteVerbs.HasAny(words) && manyWords.HasAny(words)
}

// SelectsFields reports whether an argument or a query parameter picks the fields of a result.
func SelectsFields(key string) bool {
	return selectingNames.Has(key) || selectingNames.Has(lexicon.Normalize(key))
}

// HoldsLogins reports whether a collection or index has a database's own logins.
func HoldsLogins(name string) bool {
	return AccountCollections.Match(name, strings.HasSuffix) || accountIndices.Match(name, strings.HasPrefix)
}

// WidensToMany reports whether a flag, at any depth, makes a write change all that its filter picks.
func (t *Traits) WidensToMany(flag string) bool {
	return t.FilterKey != "" && t.Rewrites && manyFlags.Has(lexicon.Normalize(flag))
}

// ExpiresAtOnce reports whether a number or its text is a time to live that has already run out.
func ExpiresAtOnce(key, value string) bool {
	n, err := strconv.ParseFloat(strings.Trim(value, `" `), 64)
	return err == nil && n <= 0 && expiryNames.Has(lexicon.Normalize(key))
}

// NamesRecords reports whether an argument picks records by their IDs.
func NamesRecords(key string) bool {
	words := lexicon.Split(key)
	return len(words) > 0 && idEndings.Has(words[len(words)-1]) && (len(words) == 1 || strings.HasSuffix(key, pluralSuffix) || recordNouns.HasAny(words))
}
