package gate_test

import (
	"fmt"
	"log"

	"github.com/mcpgate/mcpgate/annotations"
	"github.com/mcpgate/mcpgate/gate"
)

func Example() {
	policy := gate.Policy{Rules: []gate.Rule{{Name: "no-prod", When: `args.database == "prod"`, Decision: gate.Deny}}}
	g, err := gate.New(policy, gate.Host{Home: "/home/me"})
	if err != nil {
		log.Fatal(err)
	}
	tool := g.Bind("db__execute_sql", annotations.Tool{Name: "execute_sql"}, gate.Server{Name: "db", Trusted: true}, gate.Override{})
	for _, arguments := range []string{
		`{"database": "dev", "sql": "SELECT 1"}`,
		`{"database": "dev", "sql": "DROP TABLE users"}`,
		`{"database": "prod", "sql": "SELECT 1"}`,
	} {
		v := tool.Decide(gate.Call{Arguments: []byte(arguments)})
		fmt.Println(v.Class, v.Decision)
	}
	// Output:
	// read_only allow
	// destructive approval_required
	// read_only deny
}

func ExampleGrant() {
	g, err := gate.New(gate.Policy{}, gate.Host{Home: "/home/me"})
	if err != nil {
		log.Fatal(err)
	}
	tool := g.Bind("files__write_file", annotations.Tool{Name: "write_file"}, gate.Server{Trusted: true}, gate.Override{})
	asked := tool.Decide(gate.Call{Arguments: []byte(`{"path": "~/notes/a.md"}`)})
	fmt.Println(asked.Decision, asked.Offer)
	fmt.Println(tool.Decide(gate.Call{Arguments: []byte(`{"path": "~/notes/b.md"}`), Grants: asked.Offer}).Decision)
	// Output:
	// ask_user [use "write_file" to change files anywhere in "/home/me/notes" and its subfolders]
	// allow
}
