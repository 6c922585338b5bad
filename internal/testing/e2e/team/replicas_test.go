package team_test

import (
	"fmt"
	"testing"

	"github.com/mcpgate/mcpgate/internal/store/storetest"
	"github.com/mcpgate/mcpgate/internal/testing/mcptest"
)

// race makes the same call several times on each replica at once, and counts the statuses.
func race(replicas []*mcptest.Rig, token, params string) map[string]int {
	var calls []*mcptest.Pending
	for _, r := range replicas {
		c := connect(r, mcptest.Modern, token)
		for range 4 {
			calls = append(calls, c.Start("tools/call", params))
		}
	}
	statuses := map[string]int{}
	for _, call := range calls {
		statuses[status(call.Wait())]++
	}
	return statuses
}

func TestAPromptIsAnsweredOnAnotherReplica(t *testing.T) {
	storetest.Run(t, func(t *testing.T, db storetest.Database) {
		tm := newTeam(t, db)
		asks, others := tm.replica("", ""), []*mcptest.Rig{tm.replica("", ""), tm.replica("", "")}
		prompt := choosing(asks, mcptest.Modern, tm.token("u1"), "once").Start("tools/call", mcptest.ToolParams("notes__write", "{}")).Wait()
		answered := fmt.Sprintf(`{"name":"notes__write","arguments":{},"requestState":%s,"inputResponses":{"mcpgate_approval":%s}}`,
			prompt.Result.Get("requestState"), accept("once"))
		for _, test := range []struct {
			replica       int
			subject, want string
		}{{0, "u2", "declined"}, {0, "u1", "ran"}, {1, "u1", "declined"}} {
			c := choosing(others[test.replica], mcptest.Modern, tm.token(test.subject), "once")
			wantStatus(t, fmt.Sprint(test), c.Start("tools/call", answered).Wait(), test.want)
		}
	})
}

func TestABudgetHoldsAcrossReplicasForEachPrincipal(t *testing.T) {
	storetest.Run(t, func(t *testing.T, db storetest.Database) {
		tm := newTeam(t, db)
		const budget = "gate: {budgets: [{calls: 5, per: 1h}]}"
		replicas := []*mcptest.Rig{tm.replica("", budget), tm.replica("", budget), tm.replica("", budget)}
		for _, subject := range []string{"u1", "u2"} {
			if got := race(replicas, tm.token(subject), mcptest.ToolParams("notes__read", "{}")); got["ran"] != 5 || got["over_budget"] != 7 {
				t.Errorf("%s got %v", subject, got)
			}
		}
	})
}

func TestAGrantAndItsRevocationHoldAcrossReplicas(t *testing.T) {
	storetest.Run(t, func(t *testing.T, db storetest.Database) {
		tm := newTeam(t, db)
		gives, uses := tm.replica("", patient), connect(tm.replica("", ""), mcptest.Modern, tm.token("u1"))
		wantStatus(t, "always", choosing(gives, mcptest.Legacy, tm.token("u1"), "always").CallTool("notes__write", "{}"), "ran")
		wantStatus(t, "elsewhere", uses.CallTool("notes__write", `{"n":1}`), "ran")
		approvals := tm.approvals()
		if grants, _ := approvals.Grants(t.Context(), person("u1")); len(grants) != 1 || approvals.Revoke(t.Context(), person("u1"), grants[0].ID) != nil {
			t.Fatalf("the grants %v were not revoked", grants)
		}
		wantStatus(t, "once revoked", uses.CallTool("notes__write", `{"n":2}`), "pending")
	})
}
