package policytest

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
)

func TestBadFilesAreRefusedWithTheirLine(t *testing.T) {
	for text, want := range map[string]string{
		"tests: []":                                        "has no tests",
		"tset:\n- {tool: a, expect: allow}":                `:1: unknown key "tset"`,
		"- {tool: a}":                                      ":1: this test expects nothing",
		"- {expect: allow}":                                ":1: this test names no tool",
		"- tool: a\n  expect: alow":                        `:2: cannot expect "alow"; did you mean "allow"?`,
		"- tool: a\n  expect: ask":                         `did you mean "ask_user"?`,
		"- tool: a\n  expect:\n  level: low":               "cannot expect null",
		"- tool: a\n  want: allow\n  expect: deny":         ":3: want and expect mean the same",
		"- tool: a\n  decision: allow\n  expect: deny":     `:3: this test has already given "allow"`,
		"- tool: a\n  expect: {decision: deny, rules: x}":  `:2: unknown key "rules"; did you mean "rule"?`,
		"- tool: a\n  expect: deny\n  args: [1]":           ":3: the arguments must be a map",
		"- tool: a\n  expect: deny\n  after: [{args: {}}]": ":3: this call names no tool",
		"- just text":                                      ":1: expected a map",
		"tools: {s: absent.json}":                          "absent.json: cannot read it",
		"tools:\n  s: [{name: a}, {name: a}]":              `:2: "a" is listed twice`,
		"\xef\xbb\xbf- tool: a\r\n  class: read-only\r\n":  `:2: cannot expect "read-only"; did you mean "read_only"?`,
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
