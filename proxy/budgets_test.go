package proxy_test

import (
	"fmt"
	"testing"

	"github.com/mcpgate/mcpgate/internal/testing/mcptest"
)

func beginCalls(n int, tool string, clients ...*mcptest.Client) (calls []*mcptest.Pending) {
	for i := range n {
		calls = append(calls, beginCall(clients[i%len(clients)], tool, fmt.Sprintf(`{"n":%d}`, i)))
	}
	return calls
}

func TestSessionBudgetIsExact(t *testing.T) {
	t.Parallel()
	g := newGated(t, gateSetup{gate: "auto_approve: medium, budgets: [{tool: '*_note', calls: 10}]"})
	for range 2 {
		c := g.mute(mcptest.Legacy)
		g.mentions(tallyOf(beginCalls(40, "create_note", c)), "map[over_budget:30 ran:10]")
		g.mentions(g.is(c.CallTool("get_note", `{}`), "over_budget").Text(), "10 calls")
		g.is(c.CallTool("execute_sql", `{"query":"SELECT 1"}`), "ran")
	}
	g.ran(22)
}

func TestWindowBudgetIsExactAcrossProxiesAndRestarts(t *testing.T) {
	t.Parallel()
	setup := gateSetup{gate: "budgets: [{calls: 10, per: 1h}]"}
	g := newGated(t, setup)
	calls := beginCalls(40, "get_note", g.mute(mcptest.Legacy), g.beside(setup).mute(mcptest.Legacy))
	g.mentions(tallyOf(calls), "map[over_budget:30 ran:10]")
	g.Close()
	g.mentions(g.beside(setup).user(mcptest.Legacy).unasked("create_note", `{}`, "over_budget").Text(), "in any 1h is spent", "has room again in")
	g.ran(10)
}

func TestOnlyCallsThatRunAreCounted(t *testing.T) {
	t.Parallel()
	for _, per := range []string{"session", "1h"} {
		g := newGated(t, gateSetup{gate: "budgets: [{calls: 3, per: " + per + "}]"})
		u := g.user(mcptest.Legacy)
		u.unasked("get_secret", `{}`, "denied")
		u.asked("create_note", `{}`, sayNo, "declined")
		asking := beginCalls(10, "create_note", u.Client)
		g.mentions(tallyOf(beginCalls(2, "get_note", u.Client)), "map[ran:2]")
		g.questions(10)
		for i := range asking {
			u.answerPrompt(i+2, sayOnce)
		}
		g.mentions(tallyOf(asking), "map[over_budget:9 ran:1]")
		g.ran(3)
	}
}

func TestParallelBudgetIsFreedAsCallsEnd(t *testing.T) {
	t.Parallel()
	g := newGated(t, gateSetup{gate: "budgets: [{parallel: 3}]"})
	release := make(chan struct{})
	g.server.Handle("tools/call", func(c *mcptest.Call) {
		select {
		case <-release:
			mcptest.Echo(c)
		case <-c.Done():
		}
	})
	c := g.mute(mcptest.Legacy)
	running := beginCalls(3, "get_note", c)
	g.server.Await("tools/call", 3)
	g.mentions(tallyOf(beginCalls(10, "get_note", c)), "map[over_budget:10]")
	close(release)
	g.mentions(tallyOf(running), "map[ran:3]")
	g.mentions(tallyOf(beginCalls(3, "get_note", c)), "map[ran:3]")
}

func TestTimeBudgetCutsACallShortAndIsThenSpent(t *testing.T) {
	t.Parallel()
	for _, per := range []string{"session", "1h"} {
		g := newGated(t, gateSetup{gate: "budgets: [{time: 500ms, per: " + per + "}]"})
		g.server.Handle("tools/call", mcptest.Hang)
		c := g.mute(mcptest.Legacy)
		g.mentions(c.CallTool("get_note", `{}`).Text(), "outcome unknown")
		g.mentions(g.is(c.CallTool("get_note", `{}`), "over_budget").Text(), "500ms of running time")
		g.server.Await("notifications/cancelled", 1)
	}
}
