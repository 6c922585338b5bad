//go:build unix

package main

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/mcpgate/mcpgate/internal/approval"
)

// withListServer writes a config of one server that has delete_note, and returns
// its path and a count of the calls that reached the server.
func (r deskRig) withListServer(decision string) (path string, calls func() int) {
	program, err := exec.LookPath("listserver")
	r.check(err)
	dir := r.TempDir()
	path, tools, log := filepath.Join(dir, "gate.yaml"), filepath.Join(dir, "tools.json"), filepath.Join(dir, "log")
	r.check(os.WriteFile(tools, []byte(`[{"name": "delete_note"}]`), 0o600))
	r.check(os.WriteFile(path, fmt.Appendf(nil, "mcpServers: {s: {command: %q, args: [%q, %q], trust: true}}\ngate: {matrix: {destructive: %s}}",
		program, tools, log, decision), 0o600))
	return path, func() int {
		text, err := os.ReadFile(log)
		r.check(err)
		return strings.Count(string(text), "ran ")
	}
}

func TestADraftIsReleasedOnceAndOnlyOnAYes(t *testing.T) {
	r := newDeskRig(t)
	config, calls := r.withListServer("run_as_draft_only")
	r.piped(1, "saved as draft", "call", "-c", config, "s__delete_note", `{"id":"n-7"}`)
	drafts, err := r.approvals.Drafts(t.Context(), approval.Owner())
	r.check(err)
	release := []string{"drafts", "release", "-c", config, drafts[0].ID}
	r.piped(2, "needs a real terminal", release...)

	screen := r.start(release...)
	screen.expect("n-7")
	screen.reply("[once/no", "no\n")
	screen.expect("The draft is kept")

	screen = r.start(release...)
	screen.reply("[once/no", "\x04")
	screen.expect("The draft is kept")
	if calls() != 0 {
		t.Fatal("the draft ran without a yes")
	}

	screen = r.start(release...)
	screen.reply("[once/no", "once\n")
	screen.reply("to confirm:", "s__delete_note\n")
	screen.expect(`ran delete_note {"id":"n-7"}`)
	r.start(release...).expect("released already")
	r.piped(0, "local (terminal, draft "+drafts[0].ID+")", "audit", "--json")
	if n := calls(); n != 1 {
		t.Errorf("the draft ran %d times", n)
	}
}

func TestCallAsksAtATerminal(t *testing.T) {
	r := newDeskRig(t)
	config, calls := r.withListServer("approval_required")
	screen := r.start("call", "-c", config, "s__delete_note")
	screen.reply("[once/no]", "no\n")
	screen.expect("not run")
	screen = r.start("call", "-c", config, "s__delete_note")
	screen.reply("[once/no]", "once\n")
	screen.reply("to confirm:", "s__delete_note\n")
	screen.expect("ran delete_note")
	if n := calls(); n != 1 {
		t.Errorf("the call ran %d times", n)
	}
}

func TestADraftRunsInTheFolderWhereItWasMade(t *testing.T) {
	r := newDeskRig(t)
	program, err := exec.LookPath("listserver")
	r.check(err)
	here, there, config := t.TempDir(), t.TempDir(), filepath.Join(t.TempDir(), "gate.yaml")
	tools := filepath.Join(filepath.Dir(config), "tools.json")
	r.check(os.WriteFile(tools, []byte(`[{"name": "create_note"}]`), 0o600))
	r.check(os.WriteFile(config, fmt.Appendf(nil,
		"mcpServers: {s: {command: %q, args: [%q, log], trust: true}}\ngate: {rules: [{tool: '*', decision: run_as_draft_only}]}", program, tools), 0o600))
	r.dir = there
	r.piped(1, "saved as draft", "call", "-c", config, "s__create_note", `{}`)
	drafts, err := r.approvals.Drafts(t.Context(), approval.Owner())
	r.check(err)

	r.dir = here
	screen := r.start("drafts", "release", "-c", config, drafts[0].ID)
	screen.reply("[once/no", "once\n")
	screen.expect("ran create_note")
	for dir, want := range map[string]int{here: 0, there: 1} {
		log, _ := os.ReadFile(filepath.Join(dir, "log")) // a server that never started has none
		if got := strings.Count(string(log), "ran "); got != want {
			t.Errorf("it ran %d times in %s, want %d", got, dir, want)
		}
	}
}

func TestAwayLeavesOneQueueToGoThrough(t *testing.T) {
	r := newDeskRig(t)
	config, calls := r.withListServer("approval_required")
	for _, bad := range []string{"0", "soon", "5", "91d"} {
		r.piped(2, "such as 45m", "away", bad)
	}
	r.piped(0, "You are away until", "away", "2h")
	for _, id := range []string{"n-1", "n-2", "n-3"} {
		r.piped(1, "saved as draft", "call", "-c", config, "s__delete_note", fmt.Sprintf(`{"id":%q}`, id))
	}
	r.piped(0, "Drafts waiting: 3", "away", "off")
	r.piped(0, "delete note n-2", "drafts")

	screen := r.start("drafts", "review", "-c", config)
	screen.expect("n-1")
	screen.reply("[once/no", "later\n")
	screen.expect("n-2")
	screen.reply("[once/no", "once\n")
	screen.reply("to confirm:", "s__delete_note\n")
	screen.expect(`ran delete_note {"id":"n-2"}`)
	screen.reply("[once/no", "no, keep it\n")
	screen.expect("Your reason is not kept")
	screen.expect("Discarded.")
	screen.expect("Drafts waiting: 1.")
	if n := calls(); n != 1 {
		t.Errorf("%d drafts ran", n)
	}
	r.piped(1, "pending", "call", "-c", config, "s__delete_note", `{"id":"n-4"}`)
}

func TestSuggestionsLoadAsAConfigAndSpareThePrompt(t *testing.T) {
	r := newDeskRig(t)
	config, _ := r.withListServer("approval_required")
	r.check(os.WriteFile(filepath.Join(filepath.Dir(config), "tools.json"), []byte(`[{"name": "create_note"}]`), 0o600))
	r.piped(0, "No rule to suggest", "suggest", "-c", config)
	for range 2 {
		screen := r.start("call", "-c", config, "s__create_note")
		screen.reply("/no]", "once\n")
		screen.expect("ran create_note")
		screen.wait()
	}
	const rule = `- {tool: "s__create_note", class: write_internal, decision: allow} # would have saved 2 prompts`
	r.piped(0, rule, "suggest", "-c", config)

	text, err := os.ReadFile(config)
	r.check(err)
	servers, _, _ := strings.Cut(string(text), "\n")
	r.check(os.WriteFile(config, []byte(servers+"\ngate:\n  rules:\n    "+rule), 0o600))
	r.piped(0, "ran create_note", "call", "-c", config, "s__create_note")
	r.piped(0, "No rule to suggest", "suggest", "-c", config)
}
