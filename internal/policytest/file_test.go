package policytest

import (
	"os"
	"path/filepath"
	"reflect"
	"strings"
	"testing"

	"github.com/mcpgate/mcpgate/gate"
)

func TestBadFilesAreRefusedWithTheirLine(t *testing.T) {
	for text, want := range map[string]string{
		"tests: []":                                        "has no tests",
		"tset:\n- {tool: a, expect: allow}":                `:1: unknown key "tset"`,
		"- {tool: a}":                                      ":1: this test expects nothing",
		"- {expect: allow}":                                ":1: this test names no tool",
		"- tool: a\n  expect: alow":                        `:2: expect: cannot use "alow"; did you mean "allow"?`,
		"- tool: a\n  expect: ask":                         `did you mean "ask_user"?`,
		"- tool: a\n  expect:\n  level: low":               ":2: expect has no value",
		"- tool: a\n  want: allow\n  expect: deny":         ":3: expect: this test gives that already",
		"- tool: a\n  decision: allow\n  expect: deny":     ":3: expect: this test gives that already",
		"- tool: a\n  expect: {decision: deny, rules: x}":  `:2: expect: unknown key "rules"; did you mean "rule"?`,
		"- tool: a\n  expect: deny\n  args: [1]":           ":3: args: the arguments must be a map",
		"- tool: a\n  expect: deny\n  after: [{args: {}}]": ":3: after: this call names no tool",
		"- just text":                                      ":1: found a single value; write a map",
		"tools: {s: absent.json}":                          "absent.json: cannot read it",
		"tools:\n  s: [{name: a}, {name: a}]":              `:2: tools: "a" is listed twice`,
		"\xef\xbb\xbf- tool: a\r\n  class: read-only\r\n":  `:2: class: cannot use "read-only"; did you mean "read_only"?`,
	} {
		path := filepath.Join(t.TempDir(), "tests.yaml")
		if err := os.WriteFile(path, []byte(text), 0o600); err != nil {
			t.Fatal(err)
		}
		if _, err := Load(path); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%q gives %v, want %s", text, err, want)
		}
	}
}

func TestEveryFormatGivesTheSameTest(t *testing.T) {
	for name, text := range map[string]string{
		"t.yaml":  "x-deny: &deny {expect: deny}\ntests: [{<<: *deny, tool: a, args: {n: 1.50}}]",
		"t.json":  "// tests\n[{\"tool\": \"a\", \"args\": {\"n\": 1.50,}, \"expect\": \"deny\"},]",
		"t.jsonl": `{"tool": "a", "args": {"n": 1.50}, "expect": "deny"} // one`,
		"t.toml":  "[[tests]]\ntool = 'a'\nargs = {n = 1.50}\nexpect = 'deny'",
	} {
		path := filepath.Join(t.TempDir(), name)
		if err := os.WriteFile(path, []byte(text), 0o600); err != nil {
			t.Fatal(err)
		}
		f, err := Load(path)
		if err != nil {
			t.Fatal(err)
		}
		if got := f.Tests[0]; got.Tool != "a" || string(got.Arguments) != `{"n":1.50}` || got.Want != (Outcome{Decision: "deny"}) {
			t.Errorf("%s gives %+v", name, got)
		}
	}
}

func TestAnAccentMayBeTypedEitherWay(t *testing.T) {
	if got := (Outcome{Rule: "cafe\u0301"}).differences(Outcome{Rule: "caf\u00e9"}); got != "" {
		t.Error(got)
	}
}

func TestEverySpellingGivesTheSameTest(t *testing.T) {
	want := Test{
		Line: 1, Call: Call{"a", []byte(`{"n":1}`)}, Earlier: []Call{{Tool: "b"}},
		Principal: gate.Principal{Name: "p", Groups: []string{"g"}}, Want: Outcome{Decision: "deny"},
	}
	for _, text := range []string{
		"{tool: a, arguments: {n: 1}, after: [{tool: b}], principal: {name: p, groups: [g]}, expect: deny, description: x}",
		"{call: {tool: a, args: {n: 1}}, history: b, as: p, group: g, want: {decision: deny, x-why: y}, note: x}",
		"{call: a, input: {n: 1}, earlier: [b], as: {name: p, group: g}, expected: deny, groups: ~}",
		"{tool: a, args: {n: 1}, before: [{tool: b, args: ~}], as: p, groups: g, decision: deny}",
		"{tool: a, args: {n: 1}, given: b, after: null, as: p, groups: g, decision: deny}",
	} {
		want.File = filepath.Join(t.TempDir(), "tests.yaml")
		if err := os.WriteFile(want.File, []byte(text), 0o600); err != nil {
			t.Fatal(err)
		}
		if f, err := Load(want.File); err != nil || !reflect.DeepEqual(f.Tests, []Test{want}) {
			t.Errorf("%s gives %+v, %v", text, f.Tests, err)
		}
	}
}
