package proxy_test

import (
	"bytes"
	"fmt"
	"testing"
	"time"

	"github.com/mcpgate/mcpgate/internal/approval"
	"github.com/mcpgate/mcpgate/internal/store"
	"github.com/mcpgate/mcpgate/internal/testing/mcptest"
)

func TestWaitingCallReportsProgressAndItsTimeoutStartsAtTheYes(t *testing.T) {
	inEachEra(t, func(t *testing.T, era mcptest.Era) {
		mcptest.WithEnoughTime(t, 200*time.Millisecond, func(limit time.Duration) bool {
			g := newGated(t, gateSetup{server: fmt.Sprintf("tools: {create_note: {timeout: %v}}", limit), approval: "via: [console]"})
			c := g.mute(era)
			call := c.Start("tools/call", `{"name":"create_note","arguments":{},"_meta":{"progressToken":"p"}}`)
			g.mentions(c.Await("notifications/progress", 1).Line, `"progressToken":"p"`, "Waiting for a person")
			g.is(c.CallTool("get_note", `{}`), "ran")
			time.Sleep(limit)
			g.answerElsewhere(approval.Once)
			return statusOfCall(call.Wait()) == "ran"
		})
	})
}

func TestLateYesRunsNothingUntilTheCallIsRepeated(t *testing.T) {
	inEachEra(t, func(t *testing.T, era mcptest.Era) {
		setup := gateSetup{approval: "wait: 50ms"}
		g := newGated(t, setup)
		c := g.mute(era)
		g.mentions(g.is(c.CallTool("create_note", `{"a":1,"b":2}`), "pending").Text(), "mcpgate approvals watch", "same call again")
		g.answerElsewhere(approval.Once)
		g.is(c.CallTool("create_note", `{"a":1,"b":3}`), "pending")
		g.Close()
		g.ran(0)

		c = g.beside(setup).mute(era)
		g.is(c.CallTool("create_note", `{"b":2, "a":1}`), "ran")
		g.is(c.CallTool("create_note", `{"a":1,"b":2}`), "pending")
		g.ran(1)
	})
}

func TestPromptOutlivesItsCall(t *testing.T) {
	t.Parallel()
	g := newGated(t, gateSetup{approval: "via: [elicitation], wait: 50ms"})
	u := g.user(mcptest.Legacy)
	g.is(u.CallTool("create_note", `{}`), "pending")
	g.is(u.CallTool("create_note", `{}`), "pending")
	u.answerPrompt(1, sayOnce)
	g.questions(0)
	g.ran(0)
	g.is(u.CallTool("create_note", `{}`), "ran")
	if n := len(u.Got("elicitation/create")); n != 1 {
		t.Errorf("%d prompts", n)
	}
}

func TestCancelledCallWithdrawsItsQuestion(t *testing.T) {
	t.Parallel()
	g := newGated(t, gateSetup{})
	u := g.user(mcptest.Legacy)
	call := beginCall(u.Client, "create_note", `{}`)
	prompt := u.Await("elicitation/create", 1)
	call.Cancel()
	g.mentions(u.Await("notifications/cancelled", 1).Line, `"requestId":`+string(prompt.ID))
	g.questions(0)
	mcptest.Eventually(t, "the call is on record", func() bool {
		records, _ := g.store.Query(t.Context(), store.Filter{})
		return len(records) == 1
	})
	u.answerPrompt(1, sayOnce)
	u.asked("create_note", `{}`, sayNo, "declined")
	g.ran(0)
	g.recorded("cancelled", "declined")
}

func TestClientThatLeavesWithdrawsItsQuestion(t *testing.T) {
	t.Parallel()
	g := newGated(t, gateSetup{})
	u := g.user(mcptest.Legacy)
	beginCall(u.Client, "create_note", `{}`)
	g.questions(1)
	u.Close()
	g.questions(0)
	g.recorded("cancelled")
}

func TestIdenticalCallsShareAQuestionButNotItsYes(t *testing.T) {
	t.Parallel()
	g := newGated(t, gateSetup{})
	u := g.user(mcptest.Legacy)
	joined := func(calls int) {
		mcptest.Eventually(t, "the calls wait on one question", func() bool {
			open, err := g.store.OpenQuestions(t.Context(), time.Now())
			return err == nil && len(open) == 1 && open[0].Waiters == calls
		})
	}
	var calls []*mcptest.Pending
	for range 5 {
		calls = append(calls, beginCall(u.Client, "create_note", `{}`))
	}
	joined(5)
	u.answerPrompt(1, sayOnce)
	joined(4)
	u.answerPrompt(2, sayNo)
	if got := tallyOf(calls); got != "map[declined:4 ran:1]" || len(u.Got("elicitation/create")) != 2 {
		t.Errorf("%s after %d prompts", got, len(u.Got("elicitation/create")))
	}
	g.ran(1)
}

func tallyOf(calls []*mcptest.Pending) string {
	tally := map[string]int{}
	for _, call := range calls {
		tally[statusOfCall(call.Wait())]++
	}
	return fmt.Sprint(tally)
}

func TestAtMostAHundredQuestionsAreOpenAndReadsStillFlow(t *testing.T) {
	t.Parallel()
	g := newGated(t, gateSetup{})
	u := g.user(mcptest.Legacy)
	for i := range 100 {
		beginCall(u.Client, "create_note", fmt.Sprintf(`{"n":%d}`, i))
		u.Await("elicitation/create", i+1)
	}
	g.mentions(g.is(u.CallTool("create_note", `{}`), "declined").Text(), "100 calls")
	g.is(u.CallTool("get_note", `{}`), "ran")
	g.ran(1)
}

func TestFirstAnswerWinsAndWithdrawsThePrompt(t *testing.T) {
	t.Parallel()
	g := newGated(t, gateSetup{})
	u := g.user(mcptest.Legacy)
	call := beginCall(u.Client, "create_note", `{}`)
	u.Await("elicitation/create", 1)
	g.answerElsewhere(approval.No)
	u.answerPrompt(1, sayOnce)
	g.is(call.Wait(), "declined")

	for nth, wait := range []string{"50s", "50ms"} {
		g.reload(gateSetup{approval: "via: [elicitation], wait: " + wait})
		call = beginCall(u.Client, "create_note", `{"other":true}`)
		prompt := u.Await("elicitation/create", nth+2)
		if wait == "50ms" {
			g.is(call.Wait(), "pending")
		}
		g.answerElsewhere(approval.Once)
		u.Find("the prompt's withdrawal", func(m mcptest.Message) bool { return bytes.Equal(m.Params.Get("requestId"), prompt.ID) })
		call.Wait()
	}
	g.ran(1)
}

func TestYesIsHeldToThePolicyInForce(t *testing.T) {
	const asks = "rules: [{name: r, tool: create_note, decision: ask_user%s}]"
	inEachEra(t, func(t *testing.T, era mcptest.Era) {
		before := gateSetup{gate: fmt.Sprintf(asks, "")}
		g := newGated(t, before)
		u := g.user(era)
		for _, c := range []struct {
			after  gateSetup
			status string
		}{
			{gateSetup{gate: "matrix: {write_internal: deny}"}, "denied"},
			{gateSetup{gate: "mode: plan"}, "denied"},
			{gateSetup{gate: fmt.Sprintf(asks, ", approvers: [admins]")}, "denied"},
			{gateSetup{gate: fmt.Sprintf(asks, ", self_approval: false")}, "denied"},
			{gateSetup{server: "tools: {create_note: {class: destructive}}"}, "declined"},
			{gateSetup{gate: before.gate + ", matrix: {destructive: deny}"}, "ran"},
		} {
			g.reload(before)
			after := g.Config(g.yaml(c.after))
			reply, _ := u.replying(func() string {
				if err := g.Proxy.Reload(after); err != nil {
					t.Error(err)
				}
				return sayOnce
			}, "create_note", argumentsOf("text", c.after.gate))
			g.is(reply, c.status)
		}
		g.ran(1)
	})
}

func TestDrainEndsTheWaitOfAProgramsOwnCall(t *testing.T) {
	t.Parallel()
	g := newGated(t, gateSetup{approval: "via: [console], wait: 1h"})
	g.Proxy.Drain(t.Context())
	result, err := g.Proxy.Call(t.Context(), "create_note", nil)
	g.must(err)
	g.mentions(string(result), "pending")
}
