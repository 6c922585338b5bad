package inspect

import (
	"encoding/json"
	"slices"
	"strings"

	"github.com/mcpgate/mcpgate/annotations"
	"github.com/mcpgate/mcpgate/gate/internal/argument"
	"github.com/mcpgate/mcpgate/gate/internal/graphql"
	"github.com/mcpgate/mcpgate/gate/internal/mongo"
	"github.com/mcpgate/mcpgate/gate/internal/query"
	"github.com/mcpgate/mcpgate/gate/internal/redis"
	"github.com/mcpgate/mcpgate/gate/internal/sqltext"
	"github.com/mcpgate/mcpgate/internal/lexicon"
	"github.com/mcpgate/mcpgate/internal/wire"
)

// runQuery takes a report for all that the call does, if the tool runs the query at once.
func (in *inspection) runQuery(r query.Report, runs bool) {
	if in.unexplained = in.unexplained || !runs; r.Unread != "" {
		in.notUnderstood(r.Unread)
	}
	for _, effect := range r.Effects {
		p := Part{Risk: ClassRisk(effect.Class, effect.Reason), Statement: effect.Grant}
		p.Forced = p.Level > annotations.Low && p.Statement == "" // no grant could say what it covers
		in.rewrites = in.rewrites || lexicon.RewriteVerbs.HasAny(lexicon.Split(p.Statement))
		if p.Statement == "" || in.countPlace() {
			in.addExact(p)
		}
	}
}

// raiseByQuery adds what a report shows above low to the tool's own class.
func (in *inspection) raiseByQuery(r query.Report) {
	for _, effect := range r.Effects {
		if effect.Class.Level() > annotations.Low {
			in.unexplained = true
			in.addRaised(Part{Risk: ClassRisk(effect.Class, effect.Reason), Forced: true})
		}
	}
}

func (in *inspection) graphQL(text string, role argument.Role) {
	in.runQuery(graphql.Inspect(text), in.tool.Traits.RunsQuery || role.Configured)
}

// anyLanguage finds what is risky in text whose language is not certain. It never lowers.
func (in *inspection) anyLanguage(text string) {
	traits := in.tool.Traits
	if strings.Contains(text, "{") && (!traits.Filters || traits.Names(argument.GraphQL)) {
		in.raiseByQuery(graphql.Inspect(text))
	}
	if len(traits.Languages) < 2 || traits.Filters {
		return
	}
	if traits.Names(argument.Mongo) {
		in.raiseByQuery(mongo.Inspect("", wire.Quote(text)).Report)
	}
	if traits.Names(argument.Redis) {
		in.raiseByQuery(redis.Inspect(text))
	}
}

// oneOfSeveral judges text in the language that its form shows, if the tool runs several, and reports whether it did.
// What is risky in the others has been found by anyLanguage.
func (in *inspection) oneOfSeveral(text string) bool {
	traits := in.tool.Traits
	if len(traits.Languages) < 2 || !traits.RunsQuery {
		return false
	}
	first, _ := lexicon.Cut(text, lexicon.Letters)
	switch {
	case traits.Names(argument.Mongo) && (mongo.IsScript(text) || mongo.Parse(text).Kind() == '{'):
		in.mongo("", wire.Quote(text), argument.Role{})
	// Redis takes any words after a command, so SQL's SELECT, and GET from a @stage, could pass for its own.
	case traits.Names(argument.Redis) && !strings.EqualFold(first, "select") && !strings.ContainsAny(text, ";\r\n(@") && redis.Inspect(text).OnlyReads():
		in.runQuery(redis.Inspect(text), true)
	case traits.Names(argument.SQL) && sqltext.InspectBatch(text).Understood:
		in.sql(text, argument.Role{Kind: argument.SQL, Configured: true})
	case traits.Names(argument.GraphQL) && graphql.Inspect(text).Unread == "":
		in.graphQL(text, argument.Role{})
	default:
		return false
	}
	return true
}

// mongo reads a command, or one part of an operation. Its fields are the user's data, whatever they are called.
func (in *inspection) mongo(key string, value wire.JSON, role argument.Role) {
	traits := in.tool.Traits
	name := traits.MongoPart(key)
	if text := value.Text(); value.Kind() == '"' && name != "" && !strings.ContainsAny(text, "{[(;`") {
		in.unexplained = in.unexplained || strings.TrimSpace(text) != "" // words to search for, or a field to sort by
		return
	}
	r := mongo.Inspect(name, value)
	for _, collection := range r.Reads {
		if in.countPlace() {
			in.judgeRows(collection)
		}
	}
	switch {
	case r.Whole:
		in.runQuery(r.Report, traits.RunsQuery || role.Configured)
	case r.OnlyReads() && argument.ReadingParts.Has(name):
		if traits.Finds {
			in.addExact(Part{Risk: ClassRisk(annotations.ReadOnly, "The query only reads.")})
		}
	default:
		in.runQuery(r.Report, false)
	}
}

// judgeRows judges a table or collection that the call reads, as SQL would be judged. It may be a list, or a path such as users/7/api-keys.
func (in *inspection) judgeRows(table string) {
	const longest = 256
	for name := range strings.FieldsFuncSeq(table[:min(len(table), longest)], func(c rune) bool { return c == '/' || c == ',' }) {
		in.raiseBySQL("SELECT * FROM "+strings.ReplaceAll(name, "-", "_"), func(c annotations.Class) bool { return c == annotations.SecuritySensitive })
		if query.SecrecyOf(name) == query.Secret || argument.HoldsLogins(name) {
			in.raise(annotations.SecuritySensitive, "It names a collection of secrets or logins.")
		}
	}
}

// operator raises a call for a key such as $out, whatever the tool is said to be.
func (in *inspection) operator(key string) {
	if strings.HasPrefix(key, "$") {
		var r mongo.Report
		r.Operator(key)
		in.raiseByQuery(r.Report)
	}
}

// queryText does so for a query that is sent as code.
func (in *inspection) queryText(text string) {
	var r mongo.Report
	r.Operators(text)
	in.raiseByQuery(r.Report)
}

// judgeFilter finds a write to many records whose filter leaves none out.
func (in *inspection) judgeFilter(arguments wire.JSON) {
	traits := in.tool.Traits
	if traits.FilterKey == "" || !traits.RewritesMany && !in.rewritesMany {
		return
	}
	for key, value := range arguments.Members() {
		if argument.NamesRecords(key) && !mongo.MatchesAll(value) {
			return
		}
	}
	many := arguments.Get(traits.ManyKey)
	if traits.ManyKey != "" && !in.rewritesMany && !lexicon.LaxTrue.Has(strings.ToLower(strings.Trim(string(many), `"`))) {
		return
	}
	if in.argument = traits.FilterKey; mongo.MatchesAll(arguments.Get(traits.FilterKey)) {
		in.raise(annotations.Destructive, mongo.EveryDocument)
	}
}

// redis reads the commands and keys of one object, and returns those of the others that are no command's arguments.
func (in *inspection) redis(members, others []member, dirs []string, depth int) []member {
	var commands []member
	var keys, args []string
	for _, m := range members {
		if m.kind == argument.Redis {
			commands = append(commands, m)
		} else {
			keys = append(keys, wordsOf(m.value)...)
		}
	}
	if len(commands) == 0 {
		in.unexplained, in.open = true, true
		return others
	}
	others = slices.DeleteFunc(others, func(m member) bool {
		if m.kind != argument.Args || m.value.Kind() == '{' {
			return false
		}
		if list := parsed(m.value); list.Kind() == '"' {
			args = append(args, strings.Fields(list.Text())...)
		} else {
			args = append(args, wordsOf(list)...)
		}
		return true
	})
	for _, m := range commands {
		in.argument = m.argument
		runs := len(commands) == 1 && (in.tool.Traits.RunsQuery || in.tool.Kinds[m.key] == argument.Redis)
		in.redisCommands(m.key, parsed(m.value), args, runs, dirs, depth)
		if len(keys) > 0 { // which the server may put first, or use for something else
			in.redisCommands(m.key, parsed(m.value), slices.Concat(keys, args), runs, dirs, depth)
		}
	}
	return others
}

func (in *inspection) redisCommands(key string, value wire.JSON, args []string, runs bool, dirs []string, depth int) {
	switch kind := value.Kind(); {
	case depth > maxDepth, len(args) > 0 && (kind == '{' || kind == '[' && isCommandList(key, value)):
		in.notUnderstood("It is not a Redis command that mcpgate can read.")
	case kind == '{':
		in.value(key, value, argument.Role{}, dirs, depth)
	case kind == '[' && isCommandList(key, value):
		for element := range value.Elements() {
			in.redisCommands("", element, args, runs, dirs, depth+1)
		}
	case kind == '"' && len(args) == 0:
		in.runQuery(redis.Inspect(value.Text()), runs)
	case kind != 'n' && in.fits(string(value)):
		in.runQuery(redis.InspectWords(append(wordsOf(value), args...)), runs)
	}
}

// isCommandList tells a list of commands from the words of one.
func isCommandList(key string, list wire.JSON) bool {
	for first := range list.Elements() {
		return first.Kind() != '"' || strings.Contains(first.Text(), " ") || argument.RedisLists.Has(key)
	}
	return true
}

// parsed returns the list or object that a value spells as JSON text, or else the value.
func parsed(value wire.JSON) wire.JSON {
	if inner := wire.JSON(strings.TrimSpace(value.Text())); (inner.Kind() == '{' || inner.Kind() == '[') && json.Valid(inner) {
		return inner
	}
	return value
}

// wordsOf returns the words of a list, or a single value as one.
func wordsOf(value wire.JSON) []string {
	switch value.Kind() {
	case '[':
		return words(value)
	case '"':
		return []string{value.Text()}
	case 'n':
		return nil
	}
	return []string{string(value)}
}
