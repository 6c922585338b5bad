package gate_test

import (
	"fmt"
	"testing"

	"github.com/mcpgate/mcpgate/annotations"
	"github.com/mcpgate/mcpgate/gate"
)

func TestExceptionsToTheBaseline(t *testing.T) {
	scoped, workspace, doubted := trusted, trusted, untrusted
	scoped.Scope, doubted.Scope = of("/home/u/work"), of("/home/u/work")
	workspace.Scope, workspace.Workspace = of("/home/u/work"), of("/home/u/work")
	toCorp := gate.Rule{Name: "corp", Host: of("corp.example"), Decision: gate.Allow}
	for _, c := range []struct {
		tool   annotations.Tool
		server gate.Server
		policy gate.Policy
		want   string
	}{
		{writeFile, trusted, gate.Policy{}, "[]"},
		{writeFile, scoped, gate.Policy{}, "[{allow inside /home/u/work}]"},
		{writeFile, workspace, gate.Policy{}, "[{allow inside /home/u/work}]"},
		{writeFile, doubted, gate.Policy{}, "[]"},
		{writeFile, scoped, gate.Policy{Mode: gate.Plan}, "[]"},
		{writeFile, scoped, rules(gate.Rule{Tool: of("s__write_file"), Decision: gate.Deny}), "[]"},
		{readFile, scoped, rules(toCorp, gate.Rule{Name: "hr", Path: of("/hr/**"), Decision: gate.Deny}), "[{deny for the path /hr/** (hr)}]"},
		{runShell, workspace, gate.Policy{}, "[{allow for a command that only reads} {allow for a plain edit inside /home/u/work}]"},
		{runSQL, trusted, gate.Policy{}, "[{allow for a query that only reads}]"},
		{annotations.Tool{Name: "query_graphql", Description: "Run a GraphQL query or mutation.", InputSchema: []byte(`{"properties":{"query":{"type":"string"}}}`)},
			trusted, gate.Policy{}, "[{allow for a query that only reads}]"},
		{sendMail, scoped, rules(toCorp), "[{allow for the host corp.example (corp)}]"},
		{sendMail, trusted, rules(gate.Rule{When: `args.to == "me"`, Decision: gate.Allow}), `[{allow if args.to == "me" (rule 1)}]`},
		{sendMail, trusted, rules(gate.Rule{Host: of("corp.example"), Principal: of("other"), Decision: gate.Allow}), "[]"},
		{sendMail, trusted, rules(toCorp, gate.Rule{Tool: of("*"), Decision: gate.ApprovalRequired}), "[]"},
	} {
		if got := fmt.Sprint(bind(t, c.policy, c.tool, c.server).Exceptions(gate.Call{Disk: links{}})); got != c.want {
			t.Errorf("%s under %+v: got %s, want %s", c.tool.Name, c.policy, got, c.want)
		}
	}
}
