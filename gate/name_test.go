package gate_test

import (
	"slices"
	"testing"

	"github.com/mcpgate/mcpgate/annotations"
	"github.com/mcpgate/mcpgate/gate"
)

func bindAs(t *testing.T, p gate.Policy, listed, prefix string, def annotations.Tool) *gate.Tool {
	t.Helper()
	g, err := gate.New(p, host)
	if err != nil {
		t.Fatal(err)
	}
	server := trusted
	server.Prefix, server.Sandboxed = prefix, true
	return g.Bind(listed, def, server, gate.Override{})
}

func TestARuleOnTheFullNameOnlyTightens(t *testing.T) {
	for _, c := range []struct {
		listed, prefix, glob string
		def                  annotations.Tool
		rule, want           gate.Decision
	}{
		{"save", "files", "files__write_*", writeFile, gate.Deny, gate.Deny},
		{"files_1a2b3c_le", "files", "files__write_file", writeFile, gate.Deny, gate.Deny},
		{"my_files__read_file", "my.files", "my.files__*", readFile, gate.AskUser, gate.AskUser},
		{"save", "", "write_file", writeFile, gate.Deny, gate.Deny},
		{"save", "files", "write_file", writeFile, gate.Deny, gate.AskUser},
		{"save", "files", "save", writeFile, gate.Allow, gate.Allow},
		{"save", "files", "files__*", writeFile, gate.Allow, gate.AskUser},
		{"save", "files", "files__*", writeFile, gate.RunInSandbox, gate.AskUser},
		{"do", "files", "files__*", plain, gate.AskUser, gate.ApprovalRequired},
	} {
		policy := gate.Policy{Rules: []gate.Rule{{Tool: []string{c.glob}, Decision: c.rule}}}
		if got := bindAs(t, policy, c.listed, c.prefix, c.def).Baseline(gate.Call{}).Decision; got != c.want {
			t.Errorf("%s on %q gives %s %s, want %s", c.rule, c.glob, c.listed, got, c.want)
		}
	}
}

func TestBudgetsCoverBothNames(t *testing.T) {
	full, listed, other := gate.Budget{Tool: "files__*", Calls: 1}, gate.Budget{Tool: "save", Calls: 2}, gate.Budget{Tool: "db__*", Calls: 3}
	tool := bindAs(t, gate.Policy{Budgets: []gate.Budget{full, listed, other, full}}, "save", "files", writeFile)
	if got := tool.Budgets(); !slices.Equal(got, []gate.Budget{full, listed}) {
		t.Errorf("got %v", got)
	}
}
