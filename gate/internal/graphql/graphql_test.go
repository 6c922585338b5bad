package graphql

import (
	_ "embed"
	"testing"

	"fmt"
	"github.com/mcpgate/mcpgate/gate/internal/casefile"
	"github.com/mcpgate/mcpgate/gate/internal/query"
	"strings"
)

//go:embed testdata/cases.txt
var cases string

var subject = casefile.Inspector{
	Classes: casefile.ClassesOf(Inspect), File: cases, Read: "{ a }", MaxInput: query.MaxInput,
	Flat:    []string{"{ viewer { login } }", "mutation { addStar(id: 1) { id } }", "{...F} fragment F on T { a ...F }", "# a\n"},
	Nesting: []string{"{ a ", "{ a(b: ["},
}

func TestCases(t *testing.T)       { subject.TestCases(t) }
func TestLimits(t *testing.T)      { subject.TestLimits(t) }
func BenchmarkGrowth(b *testing.B) { subject.BenchmarkGrowth(b) }
func FuzzInspect(f *testing.F)     { subject.Fuzz(f, "mutation { deleteProject(id: 1) }") }

func TestGrantNamesTheMutation(t *testing.T) {
	casefile.TestGrants(t, Inspect, map[string]string{
		`mutation { mine: createIssue(title: "a") { id } }`:                    "mutation createIssue",
		`mutation { update_users(where: {id: {_eq: 1}}, _set: {a: 1}) { n } }`: "mutation update_users",
		`mutation($w: W) { update_users(where: $w, _set: {a: 1}) { n } }`:      "",
		`mutation { project(id: 1) { frobnicate } }`:                           "",
		`mutation { executeSql(text: "SELECT 1") }`:                            "",
	})
}

// Expanded, these fragments would have 2^200 fields.
func TestFragmentsAreReadOnce(t *testing.T) {
	var text strings.Builder
	for i := range 200 {
		fmt.Fprintf(&text, "fragment F%d on T { a { ...F%d } b { ...F%[2]d } }\n", i, i+1)
	}
	if !subject.IsLow(text.String()+"{ ...F0 } fragment F200 on T { id }") || subject.IsLow(text.String()+"{ ...F0 } fragment F200 on T { password }") {
		t.Error("the last fragment does not decide")
	}
}
