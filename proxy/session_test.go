package proxy_test

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"sync"
	"testing"

	"github.com/mcpgate/mcpgate/gate"
	"github.com/mcpgate/mcpgate/internal/testing/mcptest"
	"github.com/mcpgate/mcpgate/internal/wire"
	"github.com/mcpgate/mcpgate/proxy"
)

func (g *gated) session(name string, groups ...string) *proxy.Session {
	s := g.Proxy.NewSession(gate.Principal{Name: name, Groups: groups})
	g.t.Cleanup(s.Close)
	return s
}

func (g *gated) callIn(s *proxy.Session, tool, arguments, status string) {
	g.t.Helper()
	result, err := s.Call(g.t.Context(), tool, json.RawMessage(arguments))
	g.must(err)
	g.is(mcptest.Message{Message: wire.Message{Result: wire.JSON(result)}, Line: string(result)}, status)
}

func TestBudgetsAndHistoryBelongToTheSession(t *testing.T) {
	t.Parallel()
	g := newGated(t, gateSetup{gate: "auto_approve: high, budgets: [{tool: create_note, calls: 1}]"})
	first, second := g.session("a"), g.session("a")
	g.callIn(first, "create_note", `{}`, "ran")
	g.callIn(first, "create_note", `{}`, "over_budget")
	g.callIn(second, "create_note", `{}`, "ran")

	g.callIn(first, "get_note", `{}`, "ran")
	g.callIn(first, "fetch", `{"url":"https://a.example"}`, "ran")
	g.callIn(first, "fetch", `{"url":"https://b.example"}`, "denied") // it would ask, and nobody can
	g.callIn(second, "fetch", `{"url":"https://b.example"}`, "ran")
	records := g.records()
	if records[0].Principal != "a" || records[0].Session != records[1].Session || records[0].Session == records[2].Session {
		t.Errorf("recorded %+v", records[:3])
	}
}

func TestSessionSeesOnlyItsPrincipalsServers(t *testing.T) {
	t.Parallel()
	g := newGated(t, gateSetup{server: "access: [staff]"})
	g.callIn(g.session("a", "staff"), "get_note", `{}`, "ran")
	outsider := g.session("b")
	_, err := outsider.Call(t.Context(), "get_note", nil)
	g.mentions(fmt.Sprint(err), "Unknown tool")
	if servers, err := outsider.Servers(t.Context()); err != nil || len(servers) > 0 {
		t.Errorf("an outsider sees %v, %v", servers, err)
	}
	g.ran(1)
}

func TestSessionTakesConcurrentCalls(t *testing.T) {
	t.Parallel()
	g := newGated(t, gateSetup{})
	s := g.session("a")
	var calls sync.WaitGroup
	for i := range 50 {
		calls.Go(func() {
			arguments := fmt.Sprintf(`{"n":%d}`, i)
			result, err := s.Call(t.Context(), "get_note", json.RawMessage(arguments))
			if got := (mcptest.Message{Message: wire.Message{Result: wire.JSON(result)}}).Text(); err != nil || got != arguments {
				t.Errorf("%s gave %s, %v", arguments, result, err)
			}
		})
	}
	calls.Wait()
}

func TestClosingASessionEndsItsCalls(t *testing.T) {
	t.Parallel()
	g := newGated(t, gateSetup{})
	g.server.Tool(mcptest.ReadOnly("get_slowly"), mcptest.Hang)
	s, ended := g.session("a"), make(chan error)
	go func() {
		_, err := s.Call(t.Context(), "get_slowly", nil)
		ended <- err
	}()
	g.server.Await("tools/call", 1)
	s.Close()
	if err := mcptest.Receive(t, ended); !errors.Is(err, context.Canceled) {
		t.Errorf("the open call gave %v", err)
	}
	_, err := s.Call(t.Context(), "get_note", nil)
	g.mentions(fmt.Sprint(err), "closed")
	g.ran(1)
}

func TestArgumentsThatAreNotOneObjectNeverReachTheServer(t *testing.T) {
	t.Parallel()
	g := newGated(t, gateSetup{})
	for _, arguments := range []string{`{`, `{"a":1,"a":2}`, `{},"task":{}`, `{},"_meta":{"a":1}`, `[]`} {
		if result, err := g.session("a").Call(t.Context(), "get_note", json.RawMessage(arguments)); err == nil && !wire.JSON(result).Get("isError").IsTrue() {
			t.Errorf("%s gave %s", arguments, result)
		}
	}
	g.ran(0)
}
