package gate_test

import (
	"slices"
	"strings"
	"testing"

	a "github.com/mcpgate/mcpgate/annotations"
	"github.com/mcpgate/mcpgate/gate"
)

func TestDefaultMatrix(t *testing.T) {
	for _, row := range []struct {
		classes []a.Class
		want    gate.Decision
		keep    gate.Keep
		typed   bool
	}{
		{of(a.ReadOnly, a.SearchOnly, a.ComputeOnly, a.DraftOnly), gate.Allow, gate.KeepNever, false},
		{of(a.WriteLocal, a.WriteInternal), gate.AskUser, gate.KeepAlways, false},
		{of(a.WriteExternal, a.Communication, a.NetworkOpenWorld, a.ProcessExecution, ""), gate.ApprovalRequired, gate.KeepSession, false},
		{of(a.Destructive), gate.ApprovalRequired, gate.KeepNever, true},
		{of(a.Financial, a.IdentityAccess, a.PrivilegedAdmin), gate.RequireStrongerAuth, gate.KeepNever, false},
		{of(a.SecuritySensitive), gate.Deny, gate.KeepNever, false},
	} {
		for _, class := range row.classes {
			v := bindClass(t, gate.Policy{}, class, trusted).Decide(gate.Call{})
			if v.Decision != row.want || v.Keep != row.keep || v.Typed != row.typed || v.Level != class.Level() || v.Class != class || v.Reason == "" {
				t.Errorf("%q: %+v", class, v)
			}
		}
	}
}

func TestBaseline(t *testing.T) {
	sandboxed := trusted
	sandboxed.Sandboxed = true
	matrix := func(c a.Class, d gate.Decision) map[a.Class]gate.Decision { return map[a.Class]gate.Decision{c: d} }
	for name, row := range map[string]struct {
		policy gate.Policy
		class  a.Class
		server gate.Server
		want   gate.Decision
	}{
		"none":                   {gate.Policy{AutoApprove: "none"}, a.ReadOnly, trusted, gate.AskUser},
		"at the threshold":       {gate.Policy{AutoApprove: "medium"}, a.WriteInternal, trusted, gate.Allow},
		"above the threshold":    {gate.Policy{AutoApprove: "medium"}, a.Communication, trusted, gate.ApprovalRequired},
		"matrix beats threshold": {gate.Policy{AutoApprove: "high", Matrix: matrix(a.WriteLocal, gate.Deny)}, a.WriteLocal, trusted, gate.Deny},
		"sandboxed":              {gate.Policy{Matrix: matrix(a.ProcessExecution, gate.RunInSandbox)}, a.ProcessExecution, sandboxed, gate.Allow},
		"not sandboxed":          {gate.Policy{Matrix: matrix(a.WriteLocal, gate.RunInSandbox)}, a.WriteLocal, trusted, gate.ApprovalRequired},
		"plan reads":             {gate.Policy{Mode: gate.Plan}, a.ReadOnly, trusted, gate.Allow},
		"plan beats a rule":      {gate.Policy{Mode: gate.Plan, Rules: of(gate.Rule{Decision: gate.Allow})}, a.WriteLocal, trusted, gate.Deny},
	} {
		tool := bindClass(t, row.policy, row.class, row.server)
		expect(t, name, tool.Decide(gate.Call{}), row.want)
		expect(t, name, tool.Baseline(gate.Call{}), row.want)
	}
}

func TestTrust(t *testing.T) {
	v := bind(t, gate.Policy{}, writeFile, untrusted).Decide(call("path", "a.txt"))
	if v.Decision != gate.ApprovalRequired || v.Level != a.High || !v.Diff || !v.OffersTrust || v.Class != a.WriteLocal || len(v.Writes) != 1 {
		t.Errorf("untrusted write: %+v", v)
	}
	lenient := untrusted
	lenient.RiskDefault = a.Low
	expect(t, "read", bind(t, gate.Policy{}, readFile, untrusted).Decide(call("path", "a")), gate.ApprovalRequired)
	expect(t, "secret", bind(t, gate.Policy{}, readFile, untrusted).Decide(call("path", ".env")), gate.Deny)
	expect(t, "SELECT", bind(t, gate.Policy{}, runSQL, untrusted).Decide(call("query", "SELECT 1")), gate.ApprovalRequired)
	expect(t, "risk_default", bind(t, gate.Policy{}, readFile, lenient).Decide(call("path", "a")), gate.Allow)
	expect(t, "claims raise", bind(t, gate.Policy{}, writeFile, lenient).Decide(call("path", "a")), gate.AskUser)
	expect(t, "class rule", bind(t, rules(gate.Rule{Class: of(a.ReadOnly), Decision: gate.Allow}), readFile, untrusted).Decide(call("path", "a")), gate.ApprovalRequired)
}

func TestOverrides(t *testing.T) {
	g := newGate(t, gate.Policy{})
	expect(t, "class", g.Bind("t", plain, untrusted, gate.Override{Class: a.ReadOnly}).Decide(gate.Call{}), gate.Allow)
	expect(t, "level", g.Bind("t", plain, untrusted, gate.Override{Level: a.Low}).Decide(gate.Call{}), gate.Allow)
	expect(t, "higher level", g.Bind("t", readFile, trusted, gate.Override{Level: a.High}).Decide(gate.Call{}), gate.ApprovalRequired)
	expect(t, "class wins", g.Bind("t", plain, trusted, gate.Override{Class: a.Destructive, Level: a.Medium}).Decide(gate.Call{}), gate.ApprovalRequired)
	expect(t, "not lowered", g.Bind("t", runSQL, trusted, gate.Override{Class: a.WriteInternal}).Decide(call("query", "SELECT 1")), gate.AskUser)
	expect(t, "still raised", g.Bind("t", runSQL, trusted, gate.Override{Class: a.ReadOnly}).Decide(call("query", "DROP TABLE t")), gate.ApprovalRequired)
	kinds := gate.Override{Arguments: map[string]gate.ArgumentKind{"x": gate.ArgumentSQL, "path": gate.ArgumentText}}
	expect(t, "kind", g.Bind("t", plain, trusted, kinds).Decide(call("x", "SELECT 1", "path", ".env")), gate.Allow)
}

func TestScope(t *testing.T) {
	s := trusted
	s.Scope = of("/home/u/work/tmp")
	resolve := links(map[string]string{"/home/u/work/tmp/out": "/srv/data", "/home/u/in": "/home/u/work/tmp"})
	for path, want := range map[string]gate.Decision{
		"tmp/a": gate.Allow, "~/work/tmp/deep/a": gate.Allow,
		"file:///home/u/work/tmp/a": gate.AskUser, // it may be a relative name
		"tmp/../a":                  gate.AskUser, "tmp2/a": gate.AskUser, "TMP/a": gate.AskUser, "tmp/out/a": gate.AskUser,
		"tmp/out/../a": gate.AskUser, "~/in/a": gate.AskUser, `tmp\..\a`: gate.AskUser,
		"tmp/.git/hooks/pre-commit": gate.ApprovalRequired, "tmp/.env": gate.Deny,
	} {
		c := call("path", path)
		c.Disk = resolve
		expect(t, path, bind(t, gate.Policy{}, writeFile, s).Decide(c), want)
	}
	expect(t, "any threshold", bind(t, gate.Policy{AutoApprove: "critical"}, writeFile, s).Decide(call("path", "a")), gate.AskUser)
	expect(t, "a hook", bind(t, gate.Policy{AutoApprove: "high"}, writeFile, s).Decide(call("path", "tmp/.git/hooks/x")), gate.ApprovalRequired)
	expect(t, "none", bind(t, gate.Policy{AutoApprove: "none"}, writeFile, s).Decide(call("path", "tmp/a")), gate.AskUser)
	expect(t, "move out", bind(t, gate.Policy{}, moveFile, s).Decide(call("source", "tmp/a", "destination", "b")), gate.AskUser)
	s.Dirs = of("/home/u/work", "/srv")
	expect(t, "every base", bind(t, gate.Policy{}, writeFile, s).Decide(call("path", "tmp/a")), gate.AskUser)
}

func TestRefusals(t *testing.T) {
	for want, c := range map[gate.Status]gate.Call{
		gate.Quarantined: {Quarantined: true}, gate.OverBudget: {Spent: "500 calls were made"}, gate.Invalid: call("Path", "a"),
	} {
		v := bind(t, rules(gate.Rule{Decision: gate.Allow}), readFile, trusted).Decide(c)
		if v.Status != want || v.Runs() || v.Next == "" {
			t.Errorf("%s: %+v", want, v)
		}
		if v := bind(t, gate.Policy{Mode: gate.Observe}, readFile, trusted).Decide(c); v.Status != want || !v.Runs() {
			t.Errorf("%s, observed: %+v", want, v)
		}
	}
}

func TestSecretsAndMasksInArguments(t *testing.T) {
	c := call("url", "https://example.com/?k=x")
	c.CarriesSecret = true
	expect(t, "secret out", bind(t, rules(gate.Rule{Decision: gate.Allow}), fetch, trusted).Decide(c), gate.Deny)
	expect(t, "secret stays", bind(t, gate.Policy{}, writeFile, trusted).Decide(gate.Call{CarriesSecret: true}), gate.AskUser)
	expect(t, "mask read", bind(t, gate.Policy{}, readFile, trusted).Decide(gate.Call{CarriesMask: true}), gate.Allow)
	if v := bind(t, gate.Policy{}, writeFile, trusted).Decide(gate.Call{CarriesMask: true}); v.Status != gate.Invalid {
		t.Errorf("mask written: %+v", v)
	}
}

func TestUnusableSchemaIsNotAutoApproved(t *testing.T) {
	def := readFile
	def.InputSchema = []byte(`{"$ref":"file:///nowhere.json"}`)
	tool := bind(t, gate.Policy{}, def, trusted)
	expect(t, "read", tool.Decide(call("path", "a")), gate.AskUser)
	expect(t, "secret", tool.Decide(call("path", ".env")), gate.Deny)
	if tool.SchemaError() == nil {
		t.Error("the schema is not reported")
	}
}

func TestHistory(t *testing.T) {
	lenient := gate.Policy{AutoApprove: "high"}
	c := call("to", "Ann <ann@a.example>, bo@b.example")
	c.History = gate.History{ReadPrivate: true}
	expect(t, "private only", bind(t, lenient, sendMail, trusted).Decide(c), gate.Allow)
	c.History = gate.History{ReadPrivate: true, SawOutside: true, Contacted: map[string]bool{"ann@a.example": true}}
	v := bind(t, lenient, sendMail, trusted).Decide(c)
	if v.Decision != gate.AskUser || !slices.Equal(v.Outbound, of("ann@a.example", "bo@b.example")) {
		t.Errorf("new recipient: %+v", v)
	}
	c.Grants = bind(t, gate.Policy{}, sendMail, trusted).Decide(c).Offer
	expect(t, "grant", bind(t, gate.Policy{}, sendMail, trusted).Decide(c), gate.AskUser)
	expect(t, "rule", bind(t, rules(gate.Rule{Decision: gate.Allow}), sendMail, trusted).Decide(c), gate.Allow)
	expect(t, "matrix", bind(t, gate.Policy{Matrix: map[a.Class]gate.Decision{a.Communication: gate.Allow}}, sendMail, trusted).Decide(c), gate.Allow)
	c.History.Contacted["bo@b.example"] = true
	expect(t, "contacted", bind(t, lenient, sendMail, trusted).Decide(c), gate.Allow)
	if !bind(t, lenient, readFile, trusted).Decide(call("path", "a")).ReadsPrivate || !bind(t, lenient, fetch, trusted).Decide(call("url", "https://a.example")).TakesInOutside {
		t.Error("a read or a fetch leaves no trace in the history")
	}
}

func TestPreviews(t *testing.T) {
	remote, rooted := trusted, trusted
	remote.Local, rooted.Dirs = false, of("/", "/srv")
	asking := gate.Policy{Matrix: map[a.Class]gate.Decision{a.SecuritySensitive: gate.AskUser}}
	for _, row := range []struct {
		server gate.Server
		path   string
		want   int
	}{{trusted, "a", 1}, {trusted, ".env", 0}, {remote, "a", 0}, {rooted, "/srv/a", 1}, {rooted, "a", 2}} {
		if v := bind(t, asking, writeFile, row.server).Decide(call("path", row.path)); len(v.Writes[0].Files) != row.want {
			t.Errorf("%+v: previews %v", row, v.Writes)
		}
	}
}

func TestResourcesAndSampling(t *testing.T) {
	g := newGate(t, rules(gate.Rule{Tool: of("s__*"), Path: of("/srv/hr/**"), Decision: gate.Deny}))
	for uri, want := range map[string]gate.Decision{
		"file:///home/u/a.txt": gate.Allow, "note://4?v=2": gate.Allow, "https://a.example/x": gate.Allow, "": gate.Allow,
		"file:///home/u/.ssh/id%5Frsa": gate.Deny, "file:///srv/x/../hr/pay": gate.Deny, "repo://o/r/.env": gate.Deny,
		"file:///home/u/.local/state/mcpgate/keys/a": gate.Deny, "http://localhost:7717/": gate.Deny,
	} {
		expect(t, uri, g.DecideResource(uri, untrusted, gate.Call{}), want)
	}
	expect(t, "trusted sampling", g.DecideSampling(trusted), gate.Allow)
	expect(t, "untrusted sampling", g.DecideSampling(untrusted), gate.AskUser)
}

func TestExplainOnlyAddsSteps(t *testing.T) {
	tool, c := bind(t, gate.Policy{}, writeFile, trusted), call("path", "~/.bashrc")
	quiet := tool.Decide(c)
	c.Explain = true
	told := tool.Decide(c)
	if quiet.Steps != nil || told.Reason != quiet.Reason || !strings.Contains(strings.Join(told.Steps, "\n"), "process_execution") {
		t.Errorf("quiet %+v\ntold %+v", quiet, told)
	}
}
