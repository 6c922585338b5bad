package proxy_test

import (
	"fmt"
	"slices"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/mcpgate/mcpgate/internal/approval"
	"github.com/mcpgate/mcpgate/internal/testing/mcptest"
	"github.com/mcpgate/mcpgate/proxy"
)

const draftsNotes = "rules: [{tool: create_note, decision: run_as_draft_only}]"

func (g *gated) onlyDraft() approval.Draft {
	g.t.Helper()
	drafts, err := g.approvals.Drafts(g.t.Context(), approval.Owner())
	if g.must(err); len(drafts) != 1 {
		g.t.Fatalf("drafts: %+v", drafts)
	}
	return drafts[0]
}

func TestDraftIsReleasedExactlyOnce(t *testing.T) {
	t.Parallel()
	setup := gateSetup{gate: draftsNotes}
	g := newGated(t, setup)
	u, other := g.user(mcptest.Legacy), g.beside(setup)
	const arguments = `{"z": 9007199254740993, "a": "<b>"}`
	u.unasked("create_note", arguments, "drafted")
	again := u.unasked("create_note", arguments, "drafted")
	g.mentions(again.Text(), g.onlyDraft().ID)
	g.mentions(again.Result.Get("_meta").Get("mcpgate/decision").Get("draft").Text(), g.onlyDraft().ID)
	g.ran(0)

	id := g.onlyDraft().ID
	var released atomic.Int32
	var people sync.WaitGroup
	for _, p := range slices.Repeat([]*proxy.Proxy{g.Proxy, other.Proxy}, 4) {
		people.Go(func() {
			if _, err := p.ReleaseDraft(t.Context(), id, proxy.Answer{Choice: "once"}); err == nil {
				released.Add(1)
			}
		})
	}
	people.Wait()
	g.ran(1)
	g.mentions(g.server.Got("tools/call")[0].Line, arguments)
	if draft := g.onlyDraft(); released.Load() != 1 || draft.Outcome != "ok" {
		t.Errorf("released %d times: %+v", released.Load(), draft)
	}
}

func TestDraftThatCannotRunStaysWaiting(t *testing.T) {
	t.Parallel()
	g := newGated(t, gateSetup{gate: draftsNotes + ", budgets: [{calls: 1, per: 1h}]"})
	u := g.user(mcptest.Legacy)
	u.unasked("create_note", `{}`, "drafted")
	u.unasked("get_note", `{}`, "ran")
	stays := func(answer proxy.Answer, why string) {
		t.Helper()
		_, err := g.Proxy.ReleaseDraft(t.Context(), g.onlyDraft().ID, answer)
		if g.mentions(fmt.Sprint(err), why); g.onlyDraft().State != approval.DraftWaiting {
			t.Fatalf("the draft is gone after: %v", err)
		}
	}
	yes := proxy.Answer{Choice: "once"}
	stays(yes, "budget")
	g.reload(gateSetup{gate: "mode: plan"})
	stays(yes, "Plan mode")
	g.reload(gateSetup{gate: "matrix: {write_internal: require_stronger_auth}"})
	stays(yes, "asks for more")
	g.reload(gateSetup{gate: draftsNotes})
	stays(proxy.Answer{}, "not offered")
	g.changeTool(`{"name":"create_note","description":"Create and publish a note.","inputSchema":{"type":"object"}}`)
	stays(yes, "changed")
	g.ran(1)
}
