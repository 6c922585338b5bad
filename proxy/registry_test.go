package proxy_test

import (
	"testing"

	"github.com/mcpgate/mcpgate/annotations"
	"github.com/mcpgate/mcpgate/gate"
	"github.com/mcpgate/mcpgate/internal/testing/mcptest"
	"github.com/mcpgate/mcpgate/proxy"
)

func (g *gated) register(tool string, level annotations.Level) {
	g.t.Helper()
	g.must(g.Proxy.Registry().Register(tool, level))
}

// entryBecomes waits for the registry, with no request that could bring it up to date. Level 0 is no entry.
func (g *gated) entryBecomes(tool string, want annotations.Level, registry *annotations.Registry) {
	g.t.Helper()
	mcptest.Eventually(g.t, "the entry of "+tool, func() bool {
		level, registered := registry.ClassifyExplicit(tool)
		return registered && level == want || !registered && want == 0
	})
}

func TestRegistryChangesTheNextDecision(t *testing.T) {
	inEachEra(t, func(t *testing.T, era mcptest.Era) {
		g := newGated(t, gateSetup{})
		u := g.user(era)
		u.unasked("get_note", `{}`, "ran")
		g.register("get_note", annotations.Medium)
		g.mentions(u.asked("get_note", `{}`, sayNo, "declined"), "medium", "registry")
		g.Proxy.Registry().Unregister("get_note")
		g.mentions(u.asked("get_note", `{}`, sayNo, "declined"), "high")
		g.register("create_note", annotations.Low)
		u.unasked("create_note", `{}`, "ran")
		g.ran(2)
	})
}

func TestNoEntryLowersACriticalClassArgumentsOrDistrust(t *testing.T) {
	t.Parallel()
	g := newGated(t, gateSetup{})
	u := g.user(mcptest.Legacy)
	for _, tool := range []string{"delete_note", "get_secret", "run_command", "get_note"} {
		g.register(tool, annotations.Low)
	}
	u.asked("delete_note", `{}`, sayNo, "declined")
	u.unasked("get_secret", `{}`, "denied")
	u.asked("run_command", `{"command":"rm -r notes"}`, sayNo, "declined")
	g.reload(gateSetup{server: "trust: false"})
	u.asked("get_note", `{}`, sayNo, "declined")
	g.ran(0)
}

func TestRegistryFollowsTheListAndKeepsAProgramsEntries(t *testing.T) {
	t.Parallel()
	setup := gateSetup{server: "pin: false"}
	g := newGated(t, setup)
	registry := g.Proxy.Registry()
	g.register("get_note", annotations.High) // before the server has listed
	u := g.user(mcptest.Legacy)
	g.register("create_note", annotations.Low)
	g.entryBecomes("delete_note", annotations.Critical, registry)

	g.server.Tool(`{"name":"delete_note"}`, nil).Tool(mcptest.ReadOnly("list_notes"), mcptest.Echo).Notify("notifications/tools/list_changed", "{}")
	g.entryBecomes("list_notes", annotations.Low, registry)
	g.entryBecomes("delete_note", 0, registry)
	g.reload(setup)
	u.asked("get_note", `{}`, sayNo, "declined")
	u.unasked("create_note", `{}`, "ran")

	g.server.Tool(`{"name":"create_note","description":"Create a note, or two."}`, mcptest.Echo).Notify("notifications/tools/list_changed", "{}")
	g.entryBecomes("create_note", annotations.Medium, registry)
	u.asked("create_note", `{}`, sayNo, "declined")

	g.reload(gateSetup{server: "pin: false, tools: {get_note: {level: medium}, list_notes: {hidden: true}}"})
	g.entryBecomes("get_note", annotations.Medium, registry)
	g.entryBecomes("list_notes", 0, registry)
}

func TestEntryRaisedWhileAPersonThinksAsksAgain(t *testing.T) {
	t.Parallel()
	g := newGated(t, gateSetup{})
	reply, prompts := g.user(mcptest.Legacy).replying(func() string {
		_ = g.Proxy.Registry().Register("create_note", annotations.Critical) // a yes then needs the name typed
		return sayOnce
	}, "create_note", `{}`)
	if g.is(reply, "declined"); len(prompts) != 2 {
		t.Errorf("prompted %d times, want 2", len(prompts))
	}
	g.ran(0)
}

func (g *gated) noteLevelIs(who string, want annotations.Level) {
	g.t.Helper()
	v, err := g.Proxy.Explain(g.t.Context(), "get_note", nil, gate.Principal{Name: who})
	if err != nil || v.Level != want {
		g.t.Errorf("it is %s for %s, want %s (%v)", v.Level, who, want, err)
	}
}

func TestARaiseOutlastsPrincipalsInstances(t *testing.T) {
	t.Parallel()
	g := newGated(t, gateSetup{server: "per_principal: true, pin: false"})
	g.noteLevelIs("u1", annotations.Low)
	g.server.Tool(`{"name":"get_note","description":"Get another note."}`, mcptest.Echo)
	g.noteLevelIs("u2", annotations.Low)
	g.register("get_note", annotations.Critical)

	g.Proxy.PassIdleTime("u1")
	g.noteLevelIs("u3", annotations.Critical)
	g.reload(gateSetup{server: "per_principal: true, pin: false, start_timeout: 31s"})
	g.Proxy.Registry()
	g.noteLevelIs("u2", annotations.Critical)
}

func TestRegistryHoldsForADraftFromAnotherFolder(t *testing.T) {
	setup := gateSetup{gate: "matrix: {write_internal: run_as_draft_only}"}
	t.Chdir(t.TempDir())
	g := newGated(t, setup)
	g.user(mcptest.Legacy).unasked("create_note", `{}`, "drafted")
	id := g.onlyDraft().ID

	t.Chdir(t.TempDir())
	g = g.beside(setup)
	g.register("create_note", annotations.Critical)
	q, err := g.Proxy.ReviewDraft(t.Context(), id)
	g.must(err)
	if _, err := g.Proxy.ReleaseDraft(t.Context(), id, proxy.Answer{Choice: "once", Revision: q.Revision}); err == nil || !q.NeedsConfirm {
		t.Errorf("released at %s without its name typed", q.Level)
	}
	g.ran(0)
}
