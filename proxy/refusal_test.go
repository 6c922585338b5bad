package proxy_test

import (
	"slices"
	"strings"
	"testing"

	"github.com/mcpgate/mcpgate/internal/store"
	"github.com/mcpgate/mcpgate/internal/testing/mcptest"
	"github.com/mcpgate/mcpgate/internal/wire"
)

func TestEachRefusalIsStructuredAndRecorded(t *testing.T) {
	inEachEra(t, func(t *testing.T, era mcptest.Era) {
		setup := gateSetup{
			gate: `budgets: [{tool: get_note, calls: 1}], rules: [{name: later, tool: fetch, decision: run_as_draft_only},
				{name: no-prod, tool: create_note, when: "has(args.prod)", decision: deny, reason: Production goes through a migration.}]`,
		}
		g := newGated(t, setup)
		u := g.user(era)
		u.unasked("get_note", `{}`, "ran")
		declined, _ := u.replying(func() string { return sayNo }, "create_note", `{}`)
		setup.approval = "wait: 50ms" // only now, as the no may take longer
		g.reload(setup)
		outcomes := []string{"ok"}
		for _, c := range []struct {
			reply           mcptest.Message
			status, verdict string
		}{
			{declined, "declined", "ask_user write_internal medium "},
			{u.CallTool("get_secret", `{}`), "denied", "deny security_sensitive critical "},
			{u.CallTool("create_note", `{"prod":1}`), "denied", "deny write_internal medium no-prod"},
			{u.CallTool("read_file", `{}`), "invalid", "deny read_only low "},
			{u.CallTool("get_note", `{}`), "over_budget", "deny read_only low "},
			{u.CallTool("fetch", `{"url":"https://example.com"}`), "drafted", "run_as_draft_only network_open_world high later"},
			{g.mute(era).CallTool("delete_note", `{}`), "pending", "approval_required destructive critical "},
		} {
			decision := g.is(c.reply, c.status).Decision()
			field := func(key string) string { return decision.Get(key).Text() }
			verdict := strings.Join([]string{field("decision"), field("class"), field("level"), field("rule")}, " ")
			if verdict != c.verdict || field("reason") == "" || field("next") == "" || !c.reply.Result.Get("isError").IsTrue() {
				t.Errorf("want %q with a reason and a next step, got %s", c.verdict, c.reply.Line)
			}
			g.mentions(c.reply.Text(), field("reason"), field("next"))
			outcomes = append(outcomes, c.status)
		}
		g.ran(1)
		g.recorded(outcomes...)
	})
}

func TestInvalidArgumentsAreRefusedBeforeAnyPrompt(t *testing.T) {
	t.Parallel()
	g := newGated(t, gateSetup{})
	u := g.user(mcptest.Legacy)
	for arguments, names := range map[string]string{
		`{"content":"x"}`: "path", `{"path":[7]}`: "string", `{"paht":"a"}`: "path", `{"path":"a","PATH":"b"}`: "PATH",
	} {
		g.mentions(u.unasked("write_file", arguments, "invalid").Text(), names)
	}
	for _, arguments := range []string{`{"path":"a","path":"b"}`, `"text"`, `[]`} {
		if reply := u.CallTool("create_note", arguments); reply.Error == nil && statusOfCall(reply) != "invalid" {
			t.Errorf("%s gave %s", arguments, reply.Line)
		}
	}
	g.ran(0)
	g.recorded(slices.Repeat([]string{"invalid"}, 7)...)
}

func TestHiddenToolIsLikeAnUnknownOne(t *testing.T) {
	t.Parallel()
	g := newGated(t, gateSetup{server: "tools: {get_note: {hidden: true}}"})
	u := g.user(mcptest.Legacy)
	if slices.Contains(u.Tools(), "get_note") {
		t.Error("it is listed")
	}
	hidden, unknown := u.CallTool("get_note", `{}`), u.CallTool("get_none", `{}`)
	if hidden.Code() != wire.CodeInvalidParams || strings.ReplaceAll(string(hidden.Error), "note", "none") != string(unknown.Error) {
		t.Errorf("hidden: %s\nunknown: %s", hidden.Line, unknown.Line)
	}
	g.ran(0)
	g.recorded("invalid", "invalid")
}

func TestEachOutcomeOfAForwardedCallIsRecorded(t *testing.T) {
	t.Parallel()
	g := newGated(t, gateSetup{gate: "auto_approve: medium"})
	u := g.user(mcptest.Legacy)
	for _, handle := range []mcptest.Handler{
		mcptest.Result(`{"content":[],"isError":true}`),
		func(c *mcptest.Call) { c.Fail(`{"code":-32000,"message":"no"}`) },
		func(c *mcptest.Call) { c.Drop() },
	} {
		g.server.Handle("tools/call", handle)
		u.CallTool("create_note", `{}`)
	}
	g.mentions(u.All()[len(u.All())-1].Text(), "outcome unknown")
	g.ran(3)
	g.recorded("tool_error", "error", "unknown")
}

func TestCallIsOnRecordBeforeTheServerHearsOfIt(t *testing.T) {
	t.Parallel()
	g := newGated(t, gateSetup{})
	const arguments = `{"n":9007199254740995}`
	g.server.Handle("tools/call", func(c *mcptest.Call) {
		records, err := g.store.Query(t.Context(), store.Filter{})
		if err != nil || len(records) != 1 || !records[0].Open || string(records[0].Arguments) != arguments || records[0].Approver == "" {
			t.Errorf("on record: %+v, %v", records, err)
		}
		mcptest.Echo(c)
	})
	g.mentions(g.user(mcptest.Legacy).asked("create_note", arguments, sayOnce, "ran"), "9007199254740995")
	g.recorded("ok")
}
