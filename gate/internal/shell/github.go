package shell

import (
	"slices"
	"strings"

	"github.com/mcpgate/mcpgate/gate/internal/graphql"
)

// judgeGitHubAPI recognises a GET, or a GraphQL query, of what holds no secret.
func (in *inspector) judgeGitHubAPI(v *invocation) bool {
	const fields, valued = "-f --raw-field -F --field", "-q --jq -t --template -X --method -H --header --cache"
	a := split(v.rest(1), valued+" "+fields)
	for _, route := range a.operands {
		file := route.after("/contents/")
		file.path, _, _ = strings.Cut(file.path, "?")
		v.Reads = in.paths(v.Reads, Path{}, file)
	}
	if len(a.operands) != 1 || !a.usesOnly(valued+" "+fields+" --paginate --slurp -i --include --silent") || slices.ContainsFunc(v.args, isUnknown) {
		return false
	}
	route := strings.ToLower(strings.TrimPrefix(a.operands[0].text, "/"))
	if route == "graphql" {
		if slices.ContainsFunc(v.args, isPattern) || !in.onlyQueries(a) {
			return false
		}
	} else if !matchesAny(gitHubRoutes, route) || matchesAny(gitHubSecretRoutes, route) || a.uses(fields) && a.valuesOf("-X --method") == nil {
		return false // without a method, a field makes it a POST
	}
	return !slices.ContainsFunc(a.values, func(f flagValue) bool {
		switch {
		case has("-X --method", f.flag):
			return !strings.EqualFold(f.text, "get")
		case has("-H --header", f.flag):
			return !matchesAny("accept:* x-github-api-version:*", strings.ToLower(f.text))
		}
		return strings.Contains(f.text, "=@") || usesWord(f.text, "env ENV")
	})
}

// onlyQueries says whether gh api is given GraphQL, and all of it only reads. In a -F field gh would fill in placeholders.
func (in *inspector) onlyQueries(a arguments) (found bool) {
	for _, f := range a.values {
		if !strings.HasPrefix(f.text, "query") {
			continue
		}
		document, ok := strings.CutPrefix(f.text, "query=")
		if !ok || !has("-f --raw-field", f.flag) || !in.spend(len(document)*sqlWork) || !graphql.Inspect(document).OnlyReads() {
			return false
		}
		found = true
	}
	return found
}
