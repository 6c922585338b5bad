package inspect

import (
	"strings"

	"github.com/mcpgate/mcpgate/annotations"
	"github.com/mcpgate/mcpgate/gate/internal/argument"
	"github.com/mcpgate/mcpgate/gate/internal/graphql"
	"github.com/mcpgate/mcpgate/gate/internal/mongo"
	"github.com/mcpgate/mcpgate/gate/internal/query"
	"github.com/mcpgate/mcpgate/internal/lexicon"
	"github.com/mcpgate/mcpgate/internal/wire"
)

// post is what a request's route and body show together.
type post struct {
	// explained means that a POST does no more than a search, or than its GraphQL says. body is then the argument that holds it.
	explained bool
	body      string
}

// readPost looks at a request as a whole, before its arguments are read one by one.
func (in *inspection) readPost(arguments wire.JSON) {
	var routes, bodies []member
	parameters := false
	for key, value := range arguments.Members() {
		switch role := in.role(key, 0); {
		case role.Kind == argument.Route || role.Kind == argument.URL:
			routes = append(routes, member{key: key, value: value})
		case argument.BodyNames.Has(lexicon.Normalize(key)):
			bodies = append(bodies, member{key: key, value: value})
		case value.Kind() == '{' && len(value) > len("{}"), role.Query:
			parameters = true
		}
	}
	if len(routes) != 1 || len(bodies) > 1 {
		return
	}
	var body member
	if len(bodies) == 1 {
		body = bodies[0]
	}
	body.value = parsed(body.value)
	route := routes[0].value.Text()
	parameters = parameters || strings.Contains(route, "?")
	if argument.RewritesByQuery(route) && !parameters && mongo.MatchesAll(body.value.Get("query")) {
		in.raise(annotations.Destructive, mongo.EveryDocument)
	}
	if text := body.value.Get("query").Text(); argument.IsGraphQLRoute(route) && text != "" {
		in.argument = body.key
		plain := !parameters && body.value.Unambiguous()
		for key := range body.value.Members() {
			plain = plain && argument.GraphQLFields.Has(key)
		}
		in.runQuery(graphql.Inspect(text), plain)
		in.post = post{plain, body.key}
	} else {
		in.post = post{argument.OnlySearches(route, body.value, parameters), body.key}
	}
}

// readOperation judges a call that names one operation of an API, such as "create" of the service "payments".
func (in *inspection) readOperation(arguments wire.JSON) {
	switch class := in.tool.Traits.ClassOfOperation(arguments); class {
	case "":
	case annotations.ReadOnly:
		in.readsService, in.byAction = true, true
		in.addExact(Part{Risk: ClassRisk(class, "The chosen operation only reads.")})
	default:
		in.argument = in.tool.Traits.OperationKey
		in.raise(class, "It selects "+Quote(arguments.Get(in.argument).Text())+", which "+query.Consequence(class))
	}
}
