package argument

import (
	"slices"
	"strings"

	"github.com/mcpgate/mcpgate/annotations"
	"github.com/mcpgate/mcpgate/internal/lexicon"
	"github.com/mcpgate/mcpgate/internal/wire"
)

// ClassOfRoute returns the class that a decoded route shows whatever its method, or "".
// Some APIs act on a GET, and name the act in the route.
func ClassOfRoute(route string) annotations.Class {
	path, query, _ := strings.Cut(route, "?")
	var worst annotations.Class
	note := func(class annotations.Class) {
		if class != "" && class != annotations.ReadOnly && (worst == "" || class.Level() > worst.Level()) {
			worst = class
		}
	}
	before, afterID := "", false
	for segment := range strings.SplitSeq(path, "/") {
		if !isTicketKey(segment, before) {
			note(classOfSegment(segment))
			note(classOfCall(segment, afterID))
		}
		stem := strings.TrimRight(segment, "0123456789.")
		before, afterID = segment, strings.ContainsAny(segment, "0123456789") && !versionMarks.Has(stem) && !versionMarks.Has(before)
	}
	for pair := range strings.FieldsFuncSeq(query, func(r rune) bool { return r == '&' || r == ';' || r == '?' }) {
		if !onlyNarrows(pair) {
			note(ClassOfAction(pair))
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
	name := ""
	for segment := range strings.SplitSeq(path, "/") {
		if class := classesBySegment.Find(lexicon.Normalize(segment)); class != "" {
			return class
		}
		// What is written is the last thing that is named: /subscriptions/7/cancel, but not /users/7/notes.
		if words := lexicon.AppendName(nil, segment); len(words) > 0 && !strings.ContainsAny(segment, "0123456789") {
			if words[0].Action.HasEffects() && !words[0].Is(lexicon.Inflected) && len(words) == 1 {
				continue
			}
			name = segment
		}
	}
	if class := annotations.Assess(annotations.Tool{Name: anyWrite + name}).Class; class == annotations.Financial || class == annotations.IdentityAccess {
		return class
	}
	return ""
}

// isTicketKey finds PAY-12, and PAY after "project", which only happen to spell a verb.
func isTicketKey(segment, before string) bool {
	key, number, dashed := strings.Cut(segment, "-")
	return key == strings.ToUpper(key) && (projectSegments.Has(before) || dashed && number != "" && strings.Trim(number, "0123456789") == "")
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
	path, query, _ := strings.Cut(route, "?")
	pairs := strings.FieldsFunc(query, func(r rune) bool { return r == '&' || r == ';' })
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
	for key, value := range body.Members() {
		name, first := lexicon.Normalize(key), lexicon.AppendName(nil, key).At(0)
		switch {
		case lookupFields.Has(name):
		case !sure, lexicon.ChangingFlags.Has(name), isAct(first),
			lexicon.ActionArgument.Has(name) && ClassOfAction(value.Text()) != annotations.ReadOnly,
			lexicon.URLArgument.Has(name), lexicon.ParamOf(key)&(lexicon.ParamURL|lexicon.ParamLink|lexicon.ParamCommand|lexicon.ParamSQL) != 0 && value.Kind() == '"':
			return false
		}
	}
	return true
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

// classOfCall classes a step as a tool of that name, where its verb can be no name: after a record's ID,
// as in /users/7/suspend, or in the form of a method, as in /chat.postMessage and /setWebhook.
func classOfCall(segment string, afterID bool) annotations.Class {
	method := segment[strings.LastIndexByte(segment, '.')+1:]
	words := lexicon.AppendName(nil, method)
	verb := words.At(0)
	camelCase := len(words) > 1 && strings.HasPrefix(method, verb.Text) && !strings.ContainsAny(method, "-_0123456789") && method != strings.ToLower(method)
	if isAct(verb) && (afterID || camelCase || method != segment) ||
		camelCase && verb.Action.HasEffects() && !verb.Is(lexicon.Inflected) && !words.Last().IsPlural() && !words.Last().Is(lexicon.Report) {
		return annotations.Assess(annotations.Tool{Name: method}).Class
	}
	return ""
}

// onlyNarrows reports whether a query parameter is a search, a filter or paging.
// With a slash, it may be part of the path, behind an encoded question mark.
func onlyNarrows(pair string) bool {
	key, value, ok := strings.Cut(pair, "=")
	return ok && narrowingNames.Has(lexicon.Normalize(key)) && !strings.Contains(value, "/")
}
