//go:build unix

package proxy_test

import (
	"crypto/sha256"
	"fmt"
	"net/http"
	"strings"
	"syscall"
	"testing"

	"github.com/mcpgate/mcpgate/internal/testing/mcptest"
	"github.com/mcpgate/mcpgate/internal/wire"
)

func TestPerPrincipalInstancesAreOwnAndSleepWhenIdle(t *testing.T) {
	server := mcptest.NewServer(t, mcptest.Legacy, mcptest.Stdio).
		Tool(mcptest.ReadOnly("read"), mcptest.Echo).Tool(mcptest.ReadOnly("exit"), func(c *mcptest.Call) { c.Drop() })
	rig := mcptest.Start(t, fmt.Sprintf("mcpServers: {own: {%s, trust: true, per_principal: true}}\napi_keys: {a: {sha256: %x}, b: {sha256: %x}}",
		server, sha256.Sum256([]byte("a")), sha256.Sum256([]byte("b"))))
	call := func(key string, era mcptest.Era, tool string) string {
		c := rig.Connect(mcptest.HTTP, mcptest.ClientOptions{Era: era, Header: http.Header{"Authorization": {"Bearer " + key}}})
		return c.CallTool(tool, "{}").Text()
	}
	reads := func(key string, era mcptest.Era, starts int) {
		t.Helper()
		if got := call(key, era, "own__read"); got != "{}" || len(server.Processes()) != starts {
			t.Fatalf("%s got %q after %d starts, want %d", key, got, len(server.Processes()), starts)
		}
	}
	gone := func(start int) func() bool {
		return func() bool { return syscall.Kill(server.Processes()[start].PID, 0) != nil }
	}
	reads("a", mcptest.Legacy, 1)
	reads("a", mcptest.Modern, 1)
	reads("b", mcptest.Legacy, 2)

	rig.Proxy.PassIdleTime("key:a")
	mcptest.Eventually(t, "the idle instance to end", gone(0))
	reads("b", mcptest.Modern, 2)
	reads("a", mcptest.Legacy, 3)

	if got := call("b", mcptest.Legacy, "own__exit"); !strings.Contains(got, "outcome unknown") {
		t.Fatalf("got %q", got)
	}
	mcptest.Eventually(t, "the caller's own instance to end", gone(1))
	if gone(2)() {
		t.Error("a call reached another principal's instance")
	}
}

func TestSharedServersLateQuestionDoesNotReachAnotherPrincipal(t *testing.T) {
	server := mcptest.NewServer(t, mcptest.Legacy, mcptest.Stdio).Tool(mcptest.ReadOnly("read"), mcptest.Echo).Tool(mcptest.ReadOnly("get_slowly"), mcptest.Hang)
	rig := mcptest.Start(t, fmt.Sprintf("mcpServers: {all: {%s, trust: true}}\napi_keys: {a: {sha256: %x}, b: {sha256: %x}}",
		server, sha256.Sum256([]byte("a")), sha256.Sum256([]byte("b"))))
	connect := func(key string) *mcptest.Client {
		return rig.Connect(mcptest.HTTP, mcptest.ClientOptions{Era: mcptest.Legacy, Answer: stockAnswer, Header: http.Header{"Authorization": {"Bearer " + key}}})
	}
	a, b := connect("a"), connect("b")
	a.CallTool("all__read", "{}")
	beginCall(b, "all__get_slowly", "{}")
	server.Await("tools/call", 2)
	mustFail(t, server.Ask("elicitation/create", `{"message":"About a's call"}`), wire.CodeInternal)
	mustHaveGot(t, b.Log, "elicitation/create", 0)
}
