package argument

import (
	"slices"
	"strings"

	"github.com/mcpgate/mcpgate/annotations"
	"github.com/mcpgate/mcpgate/gate/internal/query"
	"github.com/mcpgate/mcpgate/internal/lexicon"
	"github.com/mcpgate/mcpgate/internal/wire"
)

const digits = "0123456789"

// ClassOfRoute returns the class that a decoded route shows whatever its method, or "".
// Some APIs act on a GET, so a word that can only be a verb with effects counts wherever it is no one's name.
func ClassOfRoute(route string) annotations.Class {
	path, parameters, _ := strings.Cut(route, "?")
	var worst annotations.Class
	note := func(class annotations.Class) {
		if class != "" && class != annotations.ReadOnly && (worst == "" || class.Level() > worst.Level()) {
			worst = class
		}
	}
	var before [2]string
	inFiles := false
	for segment := range strings.SplitSeq(path, "/") {
		if !isTicketKey(segment, before[0]) {
			note(classOfSegment(segment))
			if !repositorySegments.HasAny(before[:]) && !inFiles {
				note(classOfCall(segment, methodSegments.Has(before[0])))
			}
		}
		before, inFiles = [2]string{segment, before[0]}, inFiles || fileSegments.Has(segment)
	}
	for pair := range strings.FieldsFuncSeq(parameters, func(r rune) bool { return r == '&' || r == ';' || r == '?' }) {
		if !onlyNarrows(pair) {
			if note(ClassOfAction(pair)); hasAct(pair) {
				note(annotations.WriteExternal)
			}
		}
	}
	return worst
}

// ClassOfWriteTo returns the critical class that a write to a decoded route has, or "".
func ClassOfWriteTo(route string) annotations.Class {
	path, _, _ := strings.Cut(route, "?")
	if endsIn(path, searchRoutes) {
		return ""
	}
	verb, name := anyWrite, ""
	for segment := range strings.SplitSeq(path, "/") {
		if class := classesBySegment.Find(lexicon.Normalize(segment), segment); class != "" {
			return class
		}
		// What is written is the last thing that is named: /subscriptions/7/cancel, but not /users/7/notes.
		switch words := lexicon.AppendName(nil, segment); {
		case len(words) == 0 || strings.ContainsAny(segment, digits) || segment == strings.ToUpper(segment):
		case len(words) == 1 && words[0].Action.HasEffects() && !words[0].Is(lexicon.Inflected):
			verb = words[0].Text + "_"
		default:
			verb, name = anyWrite, segment
		}
	}
	if class := annotations.Assess(annotations.Tool{Name: verb + name}).Class; class != "" && class.Level() == annotations.Critical {
		return class
	}
	return ""
}

// isTicketKey finds PAY-12, and PAY after "project", which only happen to spell a verb.
func isTicketKey(segment, before string) bool {
	key, number, dashed := strings.Cut(segment, "-")
	return key == strings.ToUpper(key) && (projectSegments.Has(before) || dashed && number != "" && strings.Trim(number, digits) == "")
}

// endsIn reports whether a path's last steps are among the routes. A colon sets off a verb too, as in /users:search.
func endsIn(path string, routes *lexicon.Set) bool {
	return routes.Match(strings.ToLower(strings.TrimSuffix(path, "/")), func(path, end string) bool {
		rest, ok := strings.CutSuffix(path, end)
		return ok && (rest == "" || strings.HasSuffix(rest, "/") || strings.HasSuffix(rest, ":"))
	})
}

// IsGraphQLRoute reports whether a route or URL is a GraphQL endpoint's.
func IsGraphQLRoute(route string) bool {
	path, _, _ := strings.Cut(route, "?")
	return endsIn(path, graphQLRoutes) && !strings.ContainsAny(path, "#%;\\")
}

// RewritesByQuery reports whether a route is Elasticsearch's for changing all that a query picks.
func RewritesByQuery(route string) bool { return endsIn(route, rewritingRoutes) }

// WithoutValues leaves out the values in a route's query, but for those that select an action.
func WithoutValues(route string) string {
	path, parameters, _ := strings.Cut(route, "?")
	pairs := strings.FieldsFunc(parameters, func(r rune) bool { return r == '&' || r == ';' })
	for i, pair := range pairs {
		key, _, _ := strings.Cut(pair, "=")
		if name := lexicon.Normalize(key); narrowingNames.Has(name) {
			pairs[i] = ""
		} else if !lexicon.ActionArgument.Has(name) && !lexicon.CommandNames.Has(name) && !strings.Contains(key, "%") {
			pairs[i] = key
		}
	}
	return path + "?" + strings.Join(pairs, "&")
}

// OnlySearches reports whether a POST only reads, given whether it has parameters beside its body.
func OnlySearches(route string, body wire.JSON, parameters bool) bool {
	path, _, _ := strings.Cut(route, "?")
	// With these marks, a server may take the path to end earlier.
	if strings.ContainsAny(path, "#%;\\ \t\r\n") || storeSegments.HasAny(strings.Split(strings.ToLower(path), "/")) {
		return false
	}
	if slices.ContainsFunc(lexicon.AppendName(nil, path), isAct) || body.Kind() == '"' && !strings.HasPrefix(body.Text(), "{") {
		return false
	}
	sure := endsIn(path, searchRoutes)
	if !sure && (parameters || body.Kind() != '{' || !endsIn(path, lookupRoutes)) {
		return false
	}
	for key := range body.Members() {
		words := lexicon.AppendName(nil, key)
		if !lookupFields.Has(lexicon.Normalize(key)) && (!sure || !words.Last().In(searchEndings) && !words.At(0).In(detailWords) || hasAct(key)) {
			return false
		}
	}
	return true
}

// hasAct reports whether a name has a word that can only be a verb with effects, and is not said of reads too.
func hasAct(name string) bool {
	if digit := strings.IndexAny(name, digits); digit >= 0 {
		name = name[:digit] // the rest is an ID
	}
	return slices.ContainsFunc(lexicon.AppendName(make(lexicon.Words, 0, 8), name), func(w lexicon.Word) bool { return isAct(w) && !w.Is(lexicon.Loose) })
}

// isAct reports whether a word can only be a verb that has effects.
func isAct(w lexicon.Word) bool {
	return w.Action.HasEffects() && !w.Is(lexicon.AlsoNoun|lexicon.Inflected)
}

// methodInName returns the HTTP method of a tool such as jira_post, which takes any route of its API.
func methodInName(name []string, properties wire.JSON) string {
	for len(name) > 1 && requestWords.Has(name[len(name)-1]) {
		name = name[:len(name)-1]
	}
	if len(name) == 0 || Methods.Find(name[len(name)-1]) == "" || slices.ContainsFunc(lexicon.AppendName(nil, strings.Join(name[:len(name)-1], " ")), isAct) {
		return ""
	}
	for key, schema := range properties.Members() {
		about := lexicon.Split(summary(schema.Get("description").Text()))
		if lexicon.RouteNames.Has(lexicon.Normalize(key)) && routeWords.HasAny(about) && !singleFileWords.HasAny(about) && !singleFileWords.HasAny(name) {
			return name[len(name)-1]
		}
	}
	return ""
}

// classOfSegment tells the act in "merge" from the things in "merge_requests".
func classOfSegment(segment string) annotations.Class {
	words := lexicon.Split(segment)
	if len(words) == 1 && lexicon.SecretSegments.Has(words[0]) || NamesSecrets(words) || HoldsLogins(segment) {
		return annotations.SecuritySensitive
	}
	if len(words) == 2 && nounVerbs.Has(words[0]) && recordWords.Has(words[1]) {
		return ""
	}
	return ClassOfAction(segment)
}

// classOfCall classes a step that may name an act or a secret as a tool of that name, and at least as a write.
// A method, as in /api/chat.unfurl, must show that it reads.
func classOfCall(segment string, mayBeMethod bool) annotations.Class {
	dot := strings.LastIndexByte(segment, '.')
	method := segment[dot+1:]
	words := lexicon.AppendName(nil, method)
	verb, last := words.At(0), words.Last()
	names := last.IsPlural() || last.Is(lexicon.Report) || verb.Action.OnlyReads() || last.In(formatSteps) || strings.ContainsAny(method, digits)
	camelCase := len(words) > 1 && !strings.ContainsAny(method, "-_") && method != strings.ToLower(method)
	switch {
	case hasAct(segment), !names && camelCase && verb.Action.HasEffects() && !verb.Is(lexicon.Inflected), !names && dot > 0 && mayBeMethod:
	case query.SecrecyOf(method) == query.Plain:
		return ""
	}
	if class := annotations.Assess(annotations.Tool{Name: method}).Class; class != "" && class.Level() > annotations.Low {
		return class
	}
	return annotations.WriteExternal
}

// onlyNarrows reports whether a query parameter is a search, a filter or paging.
// With a slash, it may be part of the path, behind an encoded question mark.
func onlyNarrows(pair string) bool {
	key, value, ok := strings.Cut(pair, "=")
	return ok && narrowingNames.Has(lexicon.Normalize(key)) && !strings.Contains(value, "/")
}
