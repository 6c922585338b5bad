package replay

import (
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/mcpgate/mcpgate/config"
	"github.com/mcpgate/mcpgate/internal/store"
	"github.com/mcpgate/mcpgate/internal/store/storetest"
)

const suggestTools = `{"tools":[
{"name":"run_command","description":"Run a shell command.","inputSchema":{"type":"object","properties":{"command":{"type":"string"}}}},
{"name":"run_python","description":"Execute Python code.","inputSchema":{"type":"object","properties":{"code":{"type":"string"}}}},
{"name":"write_file","description":"Write a file to disk.","inputSchema":{"type":"object","properties":{"path":{"type":"string"},"content":{"type":"string"}}}},
{"name":"fetch","description":"Fetch a URL.","inputSchema":{"type":"object","properties":{"url":{"type":"string"}}}},
{"name":"create_note","description":"Create a note.","inputSchema":{"type":"object"}},
{"name":"delete_note","description":"Delete a note.","inputSchema":{"type":"object"}}]}`

// suggested records calls, each "ANSWER TOOL VALUE", and returns the suggestions as "COUNT RULE".
func suggested(t *testing.T, settings string, calls ...string) (got []string) {
	t.Helper()
	s, text := storetest.SQLite(t).Open(t), "mcpServers: {s: {command: s, prefix: '', trust: true}}\n"+settings
	cfg, err := config.Parse("gate.yaml", []byte(text))
	if err != nil {
		t.Fatal(err)
	}
	if err := s.SaveList(t.Context(), cfg.Servers[0].Digest(), "tools", []byte(suggestTools)); err != nil {
		t.Fatal(err)
	}
	for _, call := range calls {
		parts := strings.SplitN(call, " ", 3)
		key := map[string]string{"run_command": "command", "run_python": "code", "write_file": "path", "fetch": "url"}[parts[1]]
		r := store.Record{Principal: "ann", Server: "s", Tool: parts[1], Decision: "approval_required", Arguments: []byte(`{}`)}
		if key != "" {
			r.Arguments, _ = json.Marshal(map[string]string{key: parts[2]})
		}
		r.Facts = fmt.Appendf(nil, `{"digest":%q,"name":%q,"policy":"approval_required"}`, cfg.Servers[0].Digest(), r.Tool)
		switch r.Outcome = parts[0]; parts[0] {
		case "yes":
			r.Approver, r.Outcome = "ann (console, once)", store.OutcomeOK
		case "granted":
			r.Approver, r.Outcome = store.ByGrant, store.OutcomeOK
		case "unreported":
			r.Approver, r.Outcome = store.ByClientPrompt, store.OutcomeUnknown
		case "unjudged":
			r.Facts, r.Outcome = nil, "declined"
		case "denied":
			r.Decision = "deny"
		}
		s.Append(r)
	}
	if err := s.Flush(t.Context()); err != nil {
		t.Fatal(err)
	}
	suggestions, err := Suggest(t.Context(), s, cfg)
	if err != nil {
		t.Fatal(err)
	}
	for _, one := range suggestions {
		got = append(got, fmt.Sprint(one.Saved, " ", one.YAML()))
		read, err := config.Parse("gate.yaml", []byte("gate:\n  rules:\n    "+one.YAML()))
		if err != nil || fmt.Sprint(read.Gate.Rules[0]) != fmt.Sprint(one.Rule) {
			t.Errorf("%s is read back as %+v, %v", one.YAML(), read, err)
		}
	}
	return got
}

func twice(call string) []string { return []string{"yes " + call, "yes " + call} }

func TestRepeatedYesesBecomeNarrowRules(t *testing.T) {
	got := suggested(t, "", slices.Concat(
		twice("run_command npm test"), []string{"yes run_command npm run build && npm test -- -u", "yes run_command npm run build", "granted run_command npm test"},
		twice("write_file /w/my $app/src/a.go"), twice("write_file /w/my $app/src/sub/b.go"),
		[]string{"drafted create_note -"}, twice("fetch https://docs.example.com/a"), twice("create_note -"),
		[]string{"yes fetch https://once.example.com", "pending fetch https://once.example.com", "declined run_command npm test && rm -rf /w"},
	)...)
	want := []string{
		`4 - {tool: "write_file", path: "/w/my $app/src", class: write_local, decision: allow}`,
		`3 - {tool: "run_command", command: "npm test", class: process_execution, decision: allow}`,
		`2 - {tool: "create_note", class: write_internal, decision: allow}`,
		`2 - {tool: "fetch", host: "docs.example.com", class: network_open_world, decision: allow}`,
		`2 - {tool: "run_command", command: "npm run build", class: process_execution, decision: allow}`,
	}
	if !slices.Equal(got, want) {
		t.Errorf("got\n%s", strings.Join(got, "\n"))
	}
}

func TestNothingWideOrOnceRefusedIsSuggested(t *testing.T) {
	for name, calls := range map[string][]string{
		"a critical tool":        twice("delete_note -"),
		"a critical command":     twice("run_command git push --force"),
		"an interpreter":         twice("run_command python3 -m pytest"),
		"one as a test runner":   twice("run_command node --test a.js"),
		"one behind a launcher":  twice("run_command uv run python x.py"),
		"a tool that is one":     twice("run_python print(1)"),
		"any code":               twice("run_command go run ./cmd/x"),
		"any package":            twice("run_command npm install"),
		"any task":               twice("run_command make"),
		"any host":               twice("run_command git push"),
		"a folder like a glob":   twice("write_file /w/[id]/a.go"),
		"a move of any file":     twice("run_command mv /w/a /w/b"),
		"a change of any file":   twice("run_command xargs touch"),
		"a draft after the yes":  append(twice("run_command npm test"), "drafted run_command npm test"),
		"a no without its facts": append(twice("run_command npm test"), "unjudged run_command npm test"),
		"a no":                   append(twice("run_command npm test"), "declined run_command npm test -- -u"),
		"a no below the folder":  append(twice("write_file /w/a.go"), "declined write_file /w/sub/b.go"),
		"a no that a prefix has": append(twice("run_command make test"), "declined run_command make test deploy"),
		"a no too long to keep":  append(twice("run_command npm test"), "declined run_command npm test "+strings.Repeat("a", store.MaxArguments)),
		"a client's no":          append(twice("run_command npm test"), "unreported run_command npm test"),
		"an unreleased draft":    append(twice("run_command npm test"), "drafted run_command npm test -- -u"),
		"an earlier deny":        append(twice("run_command npm test"), "denied run_command npm test"),
	} {
		if got := suggested(t, "", calls...); len(got) > 0 {
			t.Errorf("%s: got %s", name, got)
		}
	}
	for _, settings := range []string{"gate: {rules: [{command: npm, decision: ask_user}]}", "gate: {rules: [{command: npm test, decision: allow}]}"} {
		if got := suggested(t, settings, twice("run_command npm test")...); len(got) > 0 {
			t.Errorf("%s: got %s, which would save nothing", settings, got)
		}
	}
}
