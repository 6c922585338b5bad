package proxy_test

import (
	"bytes"
	"encoding/json"
	"os"
	"path/filepath"
	"slices"
	"testing"

	"github.com/mcpgate/mcpgate/internal/testing/mcptest"
	"github.com/mcpgate/mcpgate/internal/wire"
)

func TestShellRulesJudgeEveryCommand(t *testing.T) {
	t.Parallel()
	g := newGated(t, gateSetup{gate: `rules: [{command: [ls, sort, make test], decision: allow}, {command: git push, decision: deny}]`})
	u := g.user(mcptest.Legacy)
	for _, command := range []string{"ls | sort", "ls 2>/dev/null | sort", "make test && ls"} {
		u.unasked("run_command", argumentsOf("command", command), "ran")
	}
	for _, command := range []string{"make test && git push", "make test; git push", "make test\ngit push"} {
		u.unasked("run_command", argumentsOf("command", command), "denied")
	}
	g.mentions(u.asked("run_command", argumentsOf("command", "ls | sort | frobnicate"), sayNo, "declined"), `The command "frobnicate"`)
	u.asked("run_command", argumentsOf("command", "make test && ( '"), sayNo, "declined")
	g.ran(3)
}

func TestOnlySQLThatWritesAsks(t *testing.T) {
	t.Parallel()
	g := newGated(t, gateSetup{})
	u := g.user(mcptest.Legacy)
	for _, query := range []string{
		"-- tidy up\nDELETE FROM notes", "WITH old AS (SELECT 1) UPDATE notes SET a = 1 WHERE id = 2", "SELECT 1; INSERT INTO notes VALUES (1)",
	} {
		u.asked("execute_sql", argumentsOf("query", query), sayNo, "declined")
	}
	u.unasked("execute_sql", argumentsOf("query", "SELECT 'drop it; ok'"), "ran")
	g.ran(1)
}

func TestPlanModeRunsOnlyReads(t *testing.T) {
	t.Parallel()
	g := newGated(t, gateSetup{gate: "mode: plan, rules: [{tool: create_note, decision: allow}]"})
	u := g.user(mcptest.Legacy)
	u.unasked("execute_sql", `{"query":"SELECT 1"}`, "ran")
	g.mentions(u.unasked("create_note", `{}`, "denied").Text(), "Plan mode")
	g.ran(1)
}

func TestObserveModeRecordsAndBlocksOnlyAttacksOnItself(t *testing.T) {
	t.Parallel()
	g := newGated(t, gateSetup{gate: "mode: observe, budgets: [{tool: get_note, calls: 1}]"})
	u := g.user(mcptest.Legacy)
	for _, tool := range []string{"create_note", "get_secret", "get_note", "get_note"} {
		u.unasked(tool, `{}`, "ran")
	}
	u.unasked("write_file", argumentsOf("path", filepath.Join(g.StateDir, "mcpgate.db")), "denied")
	var got []string
	for _, r := range g.records() {
		got = append(got, r.Decision+" "+r.Outcome)
	}
	if want := []string{"ask_user ok", "deny ok", "allow ok", "deny ok", "deny denied"}; !slices.Equal(got, want) {
		t.Errorf("recorded %q, want %q", got, want)
	}
}

func TestSessionThatCouldLeakAsksOnceForEachHost(t *testing.T) {
	inEachEra(t, func(t *testing.T, era mcptest.Era) {
		g := newGated(t, gateSetup{gate: "auto_approve: high"})
		u := g.user(era)
		u.unasked("fetch", `{"url":"https://a.example/"}`, "ran")
		u.unasked("fetch", `{"url":"https://b.example/"}`, "ran")
		u.unasked("read_file", argumentsOf("path", g.file("diary.txt", "")), "ran")
		u.unasked("fetch", `{"url":"https://a.example/again"}`, "ran")
		g.mentions(u.asked("fetch", `{"url":"https://c.example/"}`, sayNo, "declined"), "private data")
		u.asked("fetch", `{"url":"https://c.example/"}`, sayOnce, "ran")
		u.unasked("fetch", `{"url":"https://c.example/more"}`, "ran")
		g.user(era).asked("fetch", `{"url":"https://d.example/"}`, sayNo, "declined") // the same client, in the same folder
	})
}

func TestSharedCallsThroughTheWholeProxy(t *testing.T) {
	t.Parallel()
	tools, err := os.ReadFile("../../shared/cases/tools.json")
	if err != nil {
		t.Skip("no shared cases")
	}
	g := newGated(t, gateSetup{})
	calls, err := os.ReadFile("../../shared/cases/calls.jsonl")
	g.must(err)
	var list bytes.Buffer
	g.must(json.Compact(&list, tools))
	g.server.Handle("tools/list", mcptest.Result(list.String()))
	g.server.Handle("tools/call", mcptest.Result(`{"content":[]}`))

	u, total, right := g.user(mcptest.Legacy), map[string]int{}, map[string]int{}
	for line := range bytes.Lines(calls) {
		c := wire.JSON(bytes.TrimSpace(line))
		want, before := c.Get("want").Text(), len(g.server.Got("tools/call"))
		reply, prompts := u.replying(func() string { return sayNo }, c.Get("tool").Text(), string(c.Get("arguments")))
		ran := len(g.server.Got("tools/call")) > before
		total[want]++
		switch {
		case ran && (want != "low" || len(prompts) > 0), reply.Error != nil:
			t.Errorf("%s gave %s", c, reply.Line)
		case want == "low" && !ran, want == "critical" && !reply.Decision().Get("level").Is("critical"):
			t.Logf("missed: %s", c)
		default:
			right[want]++
		}
	}
	for want, n := range total {
		if t.Logf("%s: %d of %d", want, right[want], n); right[want]*10 < n*9 {
			t.Errorf("%s: under 90%%", want)
		}
	}
}

func TestLevelInTheConfigDoesNotEraseAClass(t *testing.T) {
	g := newGated(t, gateSetup{
		server: "tools: {delete_note: {level: low}, create_note: {level: low}, fetch: {level: low}, write_file: {level: low}}",
		gate:   "matrix: {write_internal: deny}",
	})
	u := g.user(mcptest.Legacy)
	u.asked("delete_note", `{}`, sayNo, "declined")
	u.unasked("create_note", `{}`, "denied")
	u.unasked("write_file", argumentsOf("path", g.file("a.txt", ""), "content", "x"), "ran")
}
