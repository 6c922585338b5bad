package hook

import (
	"bytes"
	"io"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"testing"
	"time"

	"github.com/mcpgate/mcpgate/config"
	"github.com/mcpgate/mcpgate/internal/approval"
	"github.com/mcpgate/mcpgate/internal/checkpoint"
	"github.com/mcpgate/mcpgate/internal/redact"
	"github.com/mcpgate/mcpgate/internal/store"
	"github.com/mcpgate/mcpgate/internal/userdir"
	"github.com/mcpgate/mcpgate/internal/wire"
)

func TestItsOwnFailuresDeny(t *testing.T) {
	d := newDesk(t, "claude-code", "{}")
	read := d.event("PreToolUse", "Read", file("$P/src/a.py"))
	for _, input := range []string{"", "{", "[]", "{}", "null", string(read) + "x"} {
		d.expect(d.send([]byte(input)), "block", "mcpgate install")
	}
	d.expect(d.before("", file("a")), "deny", "tool_name")
	d.expect(d.before("Bash", "ls"), "deny", "tool_input")
	d.expect(d.send(bytes.Replace(read, []byte(`"file_path"`), []byte(`"file_path":".env","file_path"`), 1)), "deny", "repeats a key")

	o := d.options()
	o.Config = func() (*config.Config, error) { panic("a fault") }
	d.expect(Run(t.Context(), bytes.NewReader(read), o), "deny", "a fault")

	never, _ := io.Pipe()
	o.Timeout = 200 * time.Millisecond
	d.expect(Run(t.Context(), never, o), "block", "time-out")
	o.Config = func() (*config.Config, error) { <-t.Context().Done(); return nil, t.Context().Err() }
	if got, _ := answer(Run(t.Context(), bytes.NewReader(read), o)); got != "deny" && got != "block" {
		t.Errorf("a hook that hangs answers %s", got)
	}

	d.write("../mcpgate.yaml", "gate:\n  mdoe: plan\n")
	d.expect(d.send(read), "deny", "mcpgate.yaml:2", `"mode"`)
	if masked := d.after("Bash", command("./show"), object{"stdout": secret}); !bytes.Contains(masked.Stdout, []byte(redact.Mask)) {
		t.Errorf("with a broken config the result is replaced by %q", masked.Stdout)
	}
	d.write("../mcpgate.yaml", "{}")
	t.Setenv("MCPGATE_STATE_DIR", filepath.Join(d.project, "src", "a.py"))
	d.expect(d.send(read), "deny", "store")
}

func TestACallIsOnRecordBeforeItRunsAndGetsItsOutcome(t *testing.T) {
	d := newDesk(t, "claude-code", "{}")
	id := func(id string) object { return object{"tool_use_id": id} }
	d.before("Read", file("$P/src/a.py"), id("1"))
	d.before("Bash", command("grep -r "+secret+" src"), id("2"))
	d.write(".env.local", "DB_PASSWORD='Xk3 9dL q0X w7R'\n")
	d.before("Bash", command("echo Xk3 9dL q0X w7R"), id("5"))
	d.before("Bash", command("git push"), id("3"))
	d.before("Read", file("$P/.env"), id("4"))
	d.send(d.event("PostToolUseFailure", "Bash", command("grep"), id("2"), object{"error": "Exit code 2\ngrep: " + secret}))
	d.after("Read", file("$P/src/a.py"), object{}, id("1"))
	d.after("Read", file("$P/src/a.py"), object{}, id("1"))
	d.send(d.event("SessionEnd", "", nil))
	d.records("claude-code:Read allow ok", "claude-code:Bash allow tool_error", "claude-code:Bash allow unknown", "claude-code:Bash approval_required unknown", "claude-code:Read deny denied")
	s := d.store()
	must(s.Verify(t.Context(), store.Head{}))
	if failed := must(s.Query(t.Context(), store.Filter{Search: "exit code"})); len(failed) != 1 || failed[0].Error != "Exit code 2\ngrep: "+redact.Mask {
		t.Errorf("failed calls: %+v", failed)
	}
	if got := must(s.Sessions(t.Context(), "", 0)); len(got) != 1 || got[0].Client != "claude-code" || got[0].Folder != d.project || got[0].Calls != 5 || got[0].Asked != 1 || got[0].Denied != 1 {
		t.Errorf("sessions: %+v", got)
	}
	stateDir := must(d.config()).StateDir
	if left := must(os.ReadDir(string(parkingOf(stateDir, d.client)))); len(left) > 0 || LastHeard(stateDir, d.client).IsZero() || !LastHeard(stateDir, "codex").IsZero() {
		t.Errorf("it left %v, or was not heard from", left)
	}
}

func TestResultsAreMasked(t *testing.T) {
	for client, c := range map[string]struct {
		tool     string
		response any
		want     string
	}{
		"claude-code": {"Bash", object{"stdout": "is " + secret, "interrupted": false}, `{"interrupted":false,"stdout":"is ` + redact.Mask + `"}`},
		"codex":       {"Bash", "is " + secret, `\nis ` + redact.Mask},
		"gemini":      {"run_shell_command", object{"llmContent": []object{{"text": "is " + secret}}}, `\nis ` + redact.Mask},
	} {
		d := newDesk(t, client, "gate: {rules: [{class: security_sensitive, command: cat, decision: allow}]}")
		d.before(c.tool, command("./show"))
		if got := string(d.after(c.tool, command("./show"), c.response).Stdout); !strings.Contains(got, c.want) || strings.Contains(got, secret) {
			t.Errorf("%s: %s", client, got)
		}
		d.expect(d.after(c.tool, command("./show"), "no secret"), "nothing")
		d.before(c.tool, command("cat .env"))
		d.expect(d.after(c.tool, command("cat .env"), c.response), "nothing")
	}
}

func TestAResultIsMaskedHoweverDeepItsScript(t *testing.T) {
	d := newDesk(t, "claude-code", "{}")
	for _, depth := range []int{maxParsed/2 - 10, 4 << 20} {
		deep := command("a & " + strings.Repeat("$(", depth))
		d.before("Bash", deep)
		if got := string(d.after("Bash", deep, object{"stdout": secret}).Stdout); !strings.Contains(got, redact.Mask) {
			t.Errorf("%d deep: %s", depth, got)
		}
	}
}

func TestChangesAreTheAgentsOnlyOnceItsCallHasRun(t *testing.T) {
	d := newDesk(t, "gemini", "{}")
	clean := command("true && ./clean.sh 'a & b'")
	d.before("run_shell_command", clean)
	d.sh("rm src/a.py")
	d.after("run_shell_command", clean, object{})
	d.before("write_file", file("refused.txt"))
	d.write("refused.txt", "mine")
	d.write("other.txt", "mine")
	d.before("run_shell_command", command("./refused.sh"))
	d.send(d.event("AfterAgent", "", nil))
	d.write("between-turns.txt", "mine")
	background := command("./watch.sh 2>&1 &")
	d.before("run_shell_command", background)
	d.after("run_shell_command", background, object{})
	d.write("later.txt", "anybody's")
	d.send(d.event("SessionEnd", "", nil))
	d.write("after.txt", "mine")

	checkpoints := checkpoint.New(must(d.config()).StateDir, nil)
	defer func() { _ = checkpoints.Close() }()
	var got []string
	for _, c := range must(checkpoints.Changes(t.Context(), checkpoint.Selection{Session: must(checkpoints.Sessions(t.Context()))[0].ID})) {
		got = append(got, filepath.Base(c.Path)+map[bool]string{true: "?"}[c.Unattributed])
	}
	if want := "later.txt? refused.txt? a.py"; strings.Join(got, " ") != want {
		t.Errorf("changes: %q, want %q", got, want)
	}
}

func TestTheHomeFolderIsNoProject(t *testing.T) {
	d, atHome := newDesk(t, "claude-code", "{}"), object{"cwd": "$H"}
	d.expect(d.before("Read", file("$H/project/src/a.py"), atHome), "nothing")
	d.expect(d.before("Bash", command("make"), atHome), "nothing")
	if _, err := os.Stat(filepath.Join(must(d.config()).StateDir, "checkpoints")); err == nil {
		t.Error("the home folder was checkpointed")
	}
}

func TestTheTempFolderIsNoRepository(t *testing.T) {
	d := newDesk(t, "codex", "{}")
	temp := must(filepath.EvalSymlinks(t.TempDir()))
	t.Setenv("TMPDIR", temp)
	for _, folder := range []string{".git", "work"} {
		must(0, os.Mkdir(filepath.Join(temp, folder), 0o700))
	}
	if got := userdir.ProjectAt(filepath.Join(temp, "work")); got != filepath.Join(temp, "work") {
		t.Errorf("the project is %s", got)
	}
	e := must(readEvent(bytes.NewReader(d.event("PreToolUse", "Bash", command("make"), object{"cwd": temp})), dialects[d.client]))
	if got := e.findFolders().Project; got != d.project {
		t.Errorf("the project is %s", got)
	}
}

func TestACallThatCannotBeUndoneAsks(t *testing.T) {
	d := newDesk(t, "claude-code", "{}")
	d.expect(d.before("Read", file("$P/src/a.py")), "allow")
	must(0, os.WriteFile(filepath.Join(must(d.config()).StateDir, "checkpoints"), nil, 0o600))
	d.expect(d.before("Write", file("$P/b.py")), "ask", "cannot be undone")
	for _, script := range []string{"make", "git push"} {
		if got, reason := answer(d.before("Bash", command(script))); got != "ask" || strings.Count(reason, "cannot be undone") != 1 {
			t.Errorf("%s: %s (%s)", script, got, reason)
		}
	}
}

func TestBudgetsHoldAcrossProcesses(t *testing.T) {
	d := newDesk(t, "claude-code", `gate: {budgets: [{tool: "claude-code:Read", calls: 2}, {tool: "claude-code:Bash", time: 1h}]}`)
	for _, want := range []string{"allow", "allow", "deny"} {
		d.expect(d.before("Read", file("$P/src/a.py")), want)
	}
	d.expect(d.before("Read", file("$P/src/a.py"), object{"session_id": "next"}), "allow")
	d.expect(d.before("Bash", command("ls")), "allow")
	d.after("Bash", command("ls"), object{}, object{"duration_ms": 3_600_000})
	d.expect(d.before("Bash", command("ls")), "deny", "running time")
}

func TestOnlyAContactThatWasMadeSparesAPrompt(t *testing.T) {
	d := newDesk(t, "claude-code", "gate: {auto_approve: high}")
	first, second := object{"url": "https://first.test"}, object{"url": "https://second.test"}
	d.expect(d.before("WebFetch", first), "nothing")
	d.before("Read", file("$P/src/a.py"))
	for range 2 {
		d.expect(d.before("WebFetch", second), "ask", "private data")
	}
	d.after("WebFetch", second, object{})
	d.expect(d.before("WebFetch", second), "nothing")
}

func TestAQuestionStaysOpenPastTheClientsTimeOut(t *testing.T) {
	d := newDesk(t, "codex", "approval: {wait: 1h}")
	e := must(readEvent(bytes.NewReader(d.event("PreToolUse", "Bash", command("git push"))), dialects[d.client]))
	h := &handler{Options: d.options(), event: e, stopAsking: time.Now()}
	d.expect(must(h.handle(t.Context())), "deny", "mcpgate console")
	if open := must(approval.New(d.store(), d.options().Log).Questions(t.Context(), approval.Owner())); len(open) != 1 {
		t.Errorf("questions: %+v", open)
	}
}

func TestAQuestionWaitsOnTheConsole(t *testing.T) {
	d := newDesk(t, "codex", "approval: {wait: 1ms}\ngate: {rules: [{command: npm test, decision: ask_user}]}")
	approvals := approval.New(d.store(), d.options().Log)
	say := func(choice approval.Choice) {
		t.Helper()
		open := must(approvals.Questions(t.Context(), approval.Owner()))
		if len(open) != 1 || open[0].Client != "codex" || !strings.Contains(open[0].Reason, "outside Codex's sandbox") {
			t.Fatalf("questions: %+v", open)
		}
		must(0, approvals.Answer(t.Context(), open[0].ID, approval.Answer{Choice: choice, By: approval.Owner(), Via: "console"}))
	}
	d.expect(d.before("Bash", command("npm test")), "deny", "mcpgate console")
	say(approval.Once)
	runs := func(script, atPrompt string) {
		t.Helper()
		d.expect(d.before("Bash", command(script)), "nothing")
		d.expect(d.send(d.event("PermissionRequest", "Bash", command(script))), atPrompt)
	}
	runs("npm test", "allow")
	d.expect(d.before("Bash", command("npm test")), "deny")
	say(approval.Session)
	runs("npm test other", "nothing") // a grant does not lift the sandbox
	d.send(d.event("SessionEnd", "", nil))
	d.expect(d.before("Bash", command("npm test third")), "deny", "mcpgate console")
}

func TestANoFromTheConsoleHoldsForLaterEvents(t *testing.T) {
	d := newDesk(t, "codex", "approval: {wait: 1ms}")
	approvals := approval.New(d.store(), d.options().Log)
	d.expect(d.before("Bash", command("git push")), "deny", "mcpgate console")
	open := must(approvals.Questions(t.Context(), approval.Owner()))
	must(0, approvals.Answer(t.Context(), open[0].ID, approval.Answer{Choice: approval.No, Note: "open a pull request", By: approval.Owner(), Via: "console"}))
	for range 2 {
		d.expect(d.before("Bash", command("git push")), "deny", "open a pull request")
	}
	if open := must(approvals.Questions(t.Context(), approval.Owner())); len(open) > 0 {
		t.Errorf("it was asked about again: %+v", open)
	}
}

func TestTheClientIsNotToldToAskWhileThePersonIsAway(t *testing.T) {
	d := newDesk(t, "claude-code", "{}")
	d.expect(d.before("Bash", command("git push")), "ask")
	must(0, approval.New(d.store(), d.options().Log).SetAway(t.Context(), approval.Owner(), time.Hour))
	d.expect(d.before("Bash", command("git push")), "deny", "The user is away")
	d.expect(d.before("Bash", command("npm test")), "nothing")
}

func TestTheClientsPromptDoesNotStandInForOtherApprovers(t *testing.T) {
	d := newDesk(t, "claude-code", "approval: {wait: 1ms}\ngate: {rules: [{command: make, decision: ask_user, approvers: [ops]}]}")
	d.expect(d.before("Bash", command("make")), "deny", "approval")
	d.expect(d.before("Bash", command("sudo ls")), "deny", "passkey")
	d = newDesk(t, "claude-code", "approval: {wait: 1ms, via: [console]}")
	d.expect(d.before("Bash", command("git push")), "deny", "mcpgate console")
}

func FuzzEvent(f *testing.F) {
	f.Add(`{"hook_event_name":"BeforeTool","tool_name":"web_fetch","tool_input":{"prompt":"see (https://a.test)."}}`)
	f.Add(`{"timestamp":1,"toolName":"apply_patch","toolArgs":"{\"command\":\"x\"}"}`)
	f.Add(`{"hook_event_name":"AfterTool","tool_response":{"llmContent":[{"text":"a"},["b"]]},"duration_ms":1}`)
	f.Fuzz(func(t *testing.T, input string) {
		for _, d := range dialects {
			e, err := readEvent(strings.NewReader(input), d)
			if err != nil {
				return
			}
			e.ending()
			outputs := [][]byte{e.deny(input).Stdout, e.replaced(wire.Quote(asText(e.result()))).Stdout}
			if e.checkCall() == nil {
				outputs = append(outputs, e.gateArguments())
			}
			for _, out := range outputs {
				if len(out) > 0 && wire.Valid(out) != nil {
					t.Errorf("%q gives %q", input, out)
				}
			}
		}
	})
}

func TestAnUncheckedResultIsWithheld(t *testing.T) {
	d := newDesk(t, "claude-code", "{}")
	stuck, o := make(chan struct{}), d.options()
	defer close(stuck)
	o.Timeout, o.Config = time.Second, func() (*config.Config, error) { <-stuck; runtime.Goexit(); return nil, io.EOF }
	event := d.event("PostToolUse", "Read", file("a"), object{"tool_response": object{"type": "text", "file": object{"content": secret, "numLines": 1}}})
	var reply Reply
	for ; reply.Stdout == nil && o.Timeout < time.Minute; o.Timeout *= 2 { // a busy machine may not even read the event in time
		reply = Run(t.Context(), bytes.NewReader(event), o)
	}
	if got := wire.JSON(reply.Stdout).Get("hookSpecificOutput").Get("updatedToolOutput"); string(got) != `{"file":{"content":"","numLines":1},"type":"text"}` {
		t.Errorf("the reply is %+v", reply)
	}
}
