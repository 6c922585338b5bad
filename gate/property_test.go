package gate_test

import (
	"flag"
	"reflect"
	"slices"
	"strconv"
	"testing"

	"pgregory.net/rapid"

	a "github.com/mcpgate/mcpgate/annotations"
	"github.com/mcpgate/mcpgate/gate"
)

var (
	order  = of(gate.Allow, gate.RunInSandbox, gate.AskUser, gate.ApprovalRequired, gate.RunAsDraftOnly, gate.RequireStrongerAuth, gate.Deny)
	levels = of(a.Low, a.Medium, a.High, a.Critical)
)

func looser(v, than gate.Verdict) bool {
	return slices.Index(order, v.Decision) < slices.Index(order, than.Decision)
}

func check(t *testing.T, property func(*rapid.T)) {
	t.Helper()
	for name, value := range map[string]string{"rapid.seed": "1", "rapid.checks": "400", "rapid.nofailfile": "true"} {
		if f := flag.Lookup(name); f.Value.String() == f.DefValue {
			if err := f.Value.Set(value); err != nil {
				t.Fatal(err)
			}
		}
	}
	rapid.Check(t, property)
}

func pick[T any](t *rapid.T, items ...T) T { return rapid.SampledFrom(items).Draw(t, "") }

func drawPolicy(t *rapid.T) gate.Policy {
	p := gate.Policy{
		Mode: pick(t, gate.Enforce, "", "", gate.Plan), AutoApprove: pick[gate.Threshold](t, "", "none", "medium", "high", "critical"),
		Matrix: rapid.MapOfN(rapid.SampledFrom(a.Classes()), rapid.SampledFrom(order), 0, 3).Draw(t, "matrix"),
	}
	for i := range rapid.IntRange(0, 5).Draw(t, "rules") {
		r := gate.Rule{
			Name: strconv.Itoa(i), Decision: pick(t, order...), Tool: pick(t, nil, nil, of("*file")), Command: pick(t, nil, nil, nil, of("git")),
			Path: pick(t, nil, nil, nil, of("src/**")), Class: pick(t, nil, nil, of(pick(t, a.Classes()...))),
			When: pick(t, "", "", "", "", `args.path == "src/a"`),
		}
		if r.Decision != gate.Allow && r.Decision != gate.Deny {
			r.Approvers = pick(t, nil, nil, of("b", "a"), of("a"), of("c"))
		}
		p.Rules = append(p.Rules, r)
	}
	return p
}

func drawCommand(t *rapid.T) string {
	return pick(t, "ls", "git push", "git push -f", "touch src/a", "sudo rm -r x", "cat .env", "curl a.example", "make")
}

func drawCall(t *rapid.T) (a.Tool, gate.Call) {
	switch def := pick(t, readFile, writeFile, runShell, fetch); def.Name {
	case runShell.Name:
		return def, call("command", drawCommand(t)+"; "+drawCommand(t))
	case fetch.Name:
		return def, call("url", "https://a.example")
	default:
		return def, call("path", pick(t, "src/a", "b", ".env", "~/.bashrc", ".mcp.json"))
	}
}

func TestRaisingARiskNeverLoosens(t *testing.T) {
	check(t, func(t *rapid.T) {
		p := drawPolicy(t)
		def, c := drawCall(t)
		tool := bind(t, p, def, trusted)
		before := tool.Decide(c)
		own, _ := tool.Level()
		c.Level, c.CarriesSecret = max(own, pick(t, levels...)), rapid.Bool().Draw(t, "secret")
		c.History = gate.History{ReadPrivate: true, SawOutside: rapid.Bool().Draw(t, "outside")}
		if after := tool.Decide(c); looser(after, before) || after.Level < before.Level {
			t.Fatalf("before %+v\nafter %+v", before, after)
		}
		shell, first := bind(t, p, runShell, trusted), drawCommand(t)
		if looser(shell.Decide(call("command", first+" && "+drawCommand(t))), shell.Decide(call("command", first))) {
			t.Fatal("adding a command loosened the decision")
		}
		low, high := pick(t, a.Classes()...), pick(t, a.Classes()...)
		bare := gate.Policy{Mode: p.Mode, AutoApprove: p.AutoApprove}
		if low.Level() < high.Level() && looser(bindClass(t, bare, high, trusted).Decide(gate.Call{}), bindClass(t, bare, low, trusted).Decide(gate.Call{})) {
			t.Fatalf("%s is looser than %s", high, low)
		}
	})
}

func TestUntrustedClaimsNeverLower(t *testing.T) {
	check(t, func(t *rapid.T) {
		g, s := newGate(t, drawPolicy(t)), untrusted
		s.RiskDefault, s.Scope = pick(t, levels...), pick(t, nil, of("/home/u/work"))
		hint := func() any { return pick[any](t, nil, false, true) }
		def, _ := drawCall(t)
		def = hinted(t, def, "readOnlyHint", hint(), "destructiveHint", hint(), "openWorldHint", hint())
		claiming, silent := g.Bind("t", def, s, gate.Override{}).Decide(gate.Call{}), g.Bind("t", plain, s, gate.Override{}).Decide(gate.Call{})
		if looser(claiming, silent) || claiming.Level < s.RiskDefault {
			t.Fatalf("claiming %+v\nsilent %+v", claiming, silent)
		}
	})
}

func TestRuleOrderNeverMatters(t *testing.T) {
	check(t, func(t *rapid.T) {
		p, s := drawPolicy(t), pick(t, trusted, untrusted)
		def, c := drawCall(t)
		before := bind(t, p, def, s).Decide(c)
		p.Rules = rapid.Permutation(p.Rules).Draw(t, "order")
		if after := bind(t, p, def, s).Decide(c); !reflect.DeepEqual(before, after) {
			t.Fatalf("before %+v\nafter %+v", before, after)
		}
	})
}

func TestGrantsOnlyAnswerQuestions(t *testing.T) {
	check(t, func(t *rapid.T) {
		s := pick(t, trusted, untrusted)
		def, c := drawCall(t)
		tool := bind(t, drawPolicy(t), def, s)
		before := tool.Decide(c)
		c.Grants = before.Offer
		if before.Keep != gate.KeepNever && !tool.Decide(c).Runs() {
			t.Fatalf("the offer does not cover its own call: %+v", before)
		}
		asking := gate.Policy{Rules: of(gate.Rule{Class: a.Classes(), Decision: gate.AskUser})}
		c.Grants = bind(t, asking, def, s).Decide(c).Offer
		if after := tool.Decide(c); looser(after, before) && before.Decision != gate.AskUser && before.Decision != gate.ApprovalRequired {
			t.Fatalf("before %+v\nafter %+v", before, after)
		}
	})
}

func TestNoEntryLowersAnUntrustedTool(t *testing.T) {
	check(t, func(t *rapid.T) {
		def, c := drawCall(t)
		tool := bind(t, drawPolicy(t), def, withRiskDefault(untrusted, pick(t, levels...)))
		before := tool.Decide(c)
		c.Level, c.Unregistered = pick(t, levels...), rapid.Bool().Draw(t, "unregistered")
		if after := tool.Decide(c); looser(after, before) || after.Level < before.Level {
			t.Fatalf("before %+v\nafter %+v", before, after)
		}
	})
}
