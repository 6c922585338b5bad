package proxy_test

import (
	"os"
	"runtime"
	"testing"

	"github.com/mcpgate/mcpgate/internal/store"
	"github.com/mcpgate/mcpgate/internal/testing/mcptest"
)

func TestWriteThatIsCutOffIsUnknown(t *testing.T) {
	t.Parallel()
	for _, front := range []mcptest.Transport{mcptest.Stdio, mcptest.HTTP} {
		for _, era := range []mcptest.Era{mcptest.Legacy, mcptest.Modern} {
			g := newGated(t, gateSetup{gate: "auto_approve: medium"})
			g.server.Handle("tools/call", mcptest.Hang)
			c := g.Connect(front, mcptest.ClientOptions{Era: era})
			c.Tools()
			withdrawn := beginCall(c, "create_note", `{}`)
			g.server.Await("tools/call", 1)
			withdrawn.Cancel()
			g.server.Await("notifications/cancelled", 1)
			beginCall(c, "create_note", `{}`)
			g.server.Await("tools/call", 2)
			g.recorded("cancelled", "unknown")
		}
	}
}

func TestDeletedStateTakesItsGrantsAlong(t *testing.T) {
	if runtime.GOOS == "windows" {
		t.Skip("Windows deletes no open file")
	}
	t.Parallel()
	g := newGated(t, gateSetup{})
	u := g.user(mcptest.Legacy)
	u.asked("create_note", `{}`, sayAlways, "ran")
	mcptest.Eventually(t, "the call is on record", func() bool {
		records, _ := g.store.Query(t.Context(), store.Filter{Outcome: "ok"})
		return len(records) == 1
	})
	g.must(os.Rename(g.StateDir, g.StateDir+".deleted"))
	u.asked("create_note", `{}`, sayOnce, "ran")
	g.recorded("ok")
}

func TestLoweredBudgetKeepsWhatWasSpent(t *testing.T) {
	t.Parallel()
	for _, per := range []string{"session", "1h"} {
		g := newGated(t, gateSetup{gate: "budgets: [{calls: 10, per: " + per + "}]"})
		c := g.mute(mcptest.Legacy)
		g.mentions(tallyOf(beginCalls(10, "get_note", c)), "map[ran:10]")
		g.reload(gateSetup{gate: "budgets: [{calls: 5, per: " + per + "}]"})
		g.is(c.CallTool("get_note", `{}`), "over_budget")
	}
}
