package gate_test

import (
	"fmt"
	"testing"

	a "github.com/mcpgate/mcpgate/annotations"
	"github.com/mcpgate/mcpgate/gate"
)

func BenchmarkDecide(b *testing.B) {
	get := a.Tool{Name: "get_data", InputSchema: []byte(`{"type":"object","properties":{"bytes":{"type":"integer"}},"required":["bytes"]}`)}
	read := readFile
	read.InputSchema = []byte(`{"type":"object","properties":{"path":{"type":"string"}}}`)
	var hundred gate.Policy
	for i := range 25 {
		name := of(fmt.Sprint("other", i))
		hundred.Rules = append(hundred.Rules, gate.Rule{Tool: name, Decision: gate.Deny}, gate.Rule{Command: name, Decision: gate.Deny},
			gate.Rule{Host: name, Decision: gate.Allow}, gate.Rule{Path: of("/srv/" + name[0] + "/**"), Decision: gate.Deny})
	}
	for _, row := range []struct {
		name string
		tool *gate.Tool
		call gate.Call
	}{
		{"plain", bind(b, gate.Policy{}, get, trusted), call("bytes", 100)},
		{"plain/100 rules", bind(b, hundred, get, trusted), call("bytes", 100)},
		{"condition", bind(b, rules(gate.Rule{When: "args.bytes > 100", Decision: gate.Deny}), get, trusted), call("bytes", 100)},
		{"text", bind(b, gate.Policy{}, define("get_issue", "Get an issue.", "id"), trusted), call("id", "ops-7")},
		{"path", bind(b, gate.Policy{}, read, trusted), call("path", "src/main.go")},
		{"path/100 rules", bind(b, hundred, read, trusted), call("path", "src/main.go")},
		{"shell", bind(b, gate.Policy{}, runShell, trusted), call("command", "git log --oneline | head -3")},
		{"sql", bind(b, gate.Policy{}, runSQL, trusted), call("query", "SELECT id FROM users LIMIT 10")},
	} {
		b.Run(row.name, func(b *testing.B) {
			b.ReportAllocs()
			for b.Loop() {
				if !row.tool.Decide(row.call).Runs() {
					b.Fatal("the read does not run")
				}
			}
		})
	}
}

func BenchmarkBind(b *testing.B) {
	g := newGate(b, gate.Policy{})
	b.ReportAllocs()
	for b.Loop() {
		g.Bind("s__read_file", readFile, trusted, gate.Override{})
	}
}
