package gate_test

import (
	"reflect"
	"strings"
	"testing"

	a "github.com/mcpgate/mcpgate/annotations"
	"github.com/mcpgate/mcpgate/gate"
)

var deleteFile = define("delete_file", "Delete a file for good.", "path")

func withRiskDefault(s gate.Server, level a.Level) gate.Server {
	s.RiskDefault = level
	return s
}

func TestLevelToRegister(t *testing.T) {
	for name, row := range map[string]struct {
		def      a.Tool
		override gate.Override
		want     a.Level // zero for none
	}{
		"evidence":       {def: readFile, want: a.Low},
		"no evidence":    {def: plain},
		"class":          {readFile, gate.Override{Class: a.WriteLocal, Level: a.High}, a.Medium},
		"higher level":   {readFile, gate.Override{Level: a.High}, a.High},
		"lower level":    {writeFile, gate.Override{Level: a.Low}, a.Low},
		"level alone":    {plain, gate.Override{Level: a.Medium}, a.Medium},
		"critical class": {deleteFile, gate.Override{Level: a.Low}, a.Critical},
	} {
		for _, s := range of(trusted, untrusted, withRiskDefault(trusted, a.Low), withRiskDefault(untrusted, a.Critical)) {
			tool := newGate(t, gate.Policy{}).Bind("t", row.def, s, row.override)
			level, known := tool.Level()
			if known != (row.want != 0) || known && level != row.want {
				t.Errorf("%s on %+v: got %s, %t", name, s, level, known)
			}
			c := call("path", "a")
			want := tool.Decide(c)
			c.Level, c.Unregistered = row.want, !known
			if got := tool.Decide(c); !reflect.DeepEqual(got, want) {
				t.Errorf("%s on %+v: its own entry gives %+v, want %+v", name, s, got, want)
			}
		}
	}
}

func TestRegistryDecides(t *testing.T) {
	const none = a.Level(-1)
	denyWrites := gate.Policy{Matrix: map[a.Class]gate.Decision{a.WriteLocal: gate.Deny}}
	askWrites := rules(gate.Rule{Class: of(a.WriteInternal), Decision: gate.AskUser})
	for name, row := range map[string]struct {
		policy    gate.Policy
		def       a.Tool
		server    gate.Server
		override  gate.Override
		arguments []any
		entry     a.Level
		want      gate.Decision
		// named means that the reason names the registry.
		named bool
	}{
		"up":                     {def: readFile, server: trusted, entry: a.Medium, want: gate.AskUser, named: true},
		"down":                   {def: writeFile, server: trusted, entry: a.Low, want: gate.Allow, named: true},
		"no evidence":            {def: plain, server: trusted, entry: a.Low, want: gate.Allow, named: true},
		"below the config":       {def: readFile, server: trusted, override: gate.Override{Level: a.Critical}, entry: a.Medium, want: gate.AskUser, named: true},
		"below a class":          {def: plain, server: trusted, override: gate.Override{Class: a.WriteInternal}, entry: a.Low, want: gate.Allow, named: true},
		"invalid":                {def: readFile, server: trusted, entry: -2, want: gate.ApprovalRequired, named: true},
		"unregistered":           {def: readFile, server: trusted, entry: none, want: gate.ApprovalRequired, named: true},
		"risk_default":           {def: readFile, server: withRiskDefault(trusted, a.Medium), entry: none, want: gate.AskUser, named: true},
		"risk_default is lower":  {def: writeFile, server: withRiskDefault(trusted, a.Low), entry: none, want: gate.AskUser},
		"untrusted":              {def: writeFile, server: untrusted, entry: a.Low, want: gate.ApprovalRequired},
		"untrusted, a little up": {def: readFile, server: untrusted, entry: a.Medium, want: gate.ApprovalRequired},
		"untrusted, up":          {def: readFile, server: untrusted, entry: a.Critical, want: gate.ApprovalRequired, named: true},
		"untrusted, lenient":     {def: writeFile, server: withRiskDefault(untrusted, a.Low), entry: none, want: gate.AskUser},
		"untrusted, configured":  {def: plain, server: untrusted, override: gate.Override{Level: a.Medium}, entry: a.Low, want: gate.AskUser},
		"critical":               {def: deleteFile, server: trusted, entry: a.Low, want: gate.ApprovalRequired},
		"critical by config":     {def: readFile, server: trusted, override: gate.Override{Class: a.Financial}, entry: none, want: gate.RequireStrongerAuth},
		"matrix":                 {policy: denyWrites, def: writeFile, server: trusted, entry: a.Low, want: gate.Deny, named: true},
		"rule":                   {policy: askWrites, def: plain, server: trusted, override: gate.Override{Class: a.WriteInternal}, entry: a.Low, want: gate.AskUser, named: true},
		"arguments raise":        {def: runSQL, server: trusted, arguments: []any{"query", "DROP TABLE t"}, entry: a.Low, want: gate.ApprovalRequired},
		"secret file":            {def: writeFile, server: trusted, arguments: []any{"path", ".env"}, entry: a.Low, want: gate.Deny},
		"SELECT":                 {def: runSQL, server: trusted, arguments: []any{"query", "SELECT 1"}, entry: a.Critical, want: gate.ApprovalRequired, named: true},
		"unregistered shell":     {def: runShell, server: trusted, arguments: []any{"command", "ls"}, entry: none, want: gate.ApprovalRequired, named: true},
		"URL":                    {policy: gate.Policy{AutoApprove: "medium"}, def: readFile, server: trusted, arguments: []any{"path", "https://a.example"}, entry: a.Medium, want: gate.ApprovalRequired},
	} {
		tool := newGate(t, row.policy).Bind("t", row.def, row.server, row.override)
		c := call(row.arguments...)
		c.Level, c.Unregistered = row.entry, row.entry == none
		v := tool.Decide(c)
		expect(t, name, v, row.want)
		if strings.Contains(v.Reason, "registry") != row.named || row.named && v.OffersTrust {
			t.Errorf("%s: %+v", name, v)
		}
		if row.arguments == nil {
			expect(t, name+", baseline", tool.Baseline(c), row.want)
		}
	}
}

func TestALevelDoesNotHideWhatAToolDoes(t *testing.T) {
	runCode := define("run_python", "Run Python code.", "code")
	for _, low := range []struct{ config, entry a.Level }{{config: a.Low}, {entry: a.Low}} {
		decide := func(def a.Tool, c gate.Call) gate.Verdict {
			c.Level = low.entry
			return newGate(t, gate.Policy{}).Bind("t", def, trusted, gate.Override{Level: low.config}).Decide(c)
		}
		mail := call("to", "bo@a.example", "text", "hello")
		expect(t, "mail", decide(sendMail, mail), gate.Allow)
		mail.CarriesSecret = true
		expect(t, "mail with a secret", decide(sendMail, mail), gate.Deny)
		expect(t, "code", decide(runCode, call("code", "print(1)")), gate.Allow)
		expect(t, "code that names the console", decide(runCode, call("code", "get('http://127.0.0.1:7717/')")), gate.Deny)
	}
}
