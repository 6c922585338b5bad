//go:build unix

package proxy_test

import (
	"bytes"
	"fmt"
	"io"
	"net/http"
	"strings"
	"syscall"
	"testing"

	"github.com/mcpgate/mcpgate/internal/testing/mcptest"
)

func TestServerThatStopsReadingStallsNobody(t *testing.T) {
	t.Parallel()
	stuck := legacyStdio.server(t)
	client := legacyStdio.client(mcptest.Start(t, trusting(stuck, legacyStdio.server(t))+"max_message: 256KiB"))
	mustEcho(t, client, "a__get_note")
	pid := stuck.Processes()[0].PID
	if err := syscall.Kill(pid, syscall.SIGSTOP); err != nil {
		t.Fatal(err)
	}
	if _, err := syscall.Wait4(pid, nil, syscall.WUNTRACED, nil); err != nil { // the signal takes a while to act
		t.Fatal(err)
	}
	arguments := `{"x":"` + strings.Repeat("x", 100<<10) + `"}`
	for range 30 {
		client.Start("tools/call", mcptest.ToolParams("a__get_note", arguments))
	}
	mustHold(t, client.Find("a refusal", func(m mcptest.Message) bool { return m.IsError }).Text(), "did not run", "has not read")
	mustEcho(t, client, "b__get_note")
	if err := syscall.Kill(pid, syscall.SIGCONT); err != nil {
		t.Fatal(err)
	}
	client.Find("a queued call's result", func(m mcptest.Message) bool { return m.Text() == arguments })
}

func TestClientThatStopsReadingStallsNobody(t *testing.T) {
	t.Parallel()
	const lines = 400
	flooded := make(chan struct{})
	server := legacyStdio.server(t).Tool(mcptest.ReadOnly("get_flood"), func(c *mcptest.Call) {
		defer close(flooded)
		line := logLine("error", strings.Repeat("x", 64<<10))
		for range lines {
			c.Notify("notifications/message", line)
		}
		c.ReplyText("the end")
	})
	rig := mcptest.Start(t, trusting(server))
	req, err := http.NewRequestWithContext(t.Context(), http.MethodPost, rig.URL(), strings.NewReader(callLine(`{"name":"a__get_flood"}`)))
	if err != nil {
		t.Fatal(err)
	}
	req.Close = true
	req.Header = http.Header{"Content-Type": {"application/json"}, "Mcp-Session-Id": legacyHTTP.client(rig).Hello.Header["Mcp-Session-Id"]}
	resp, err := http.DefaultClient.Do(req)
	if err != nil {
		t.Fatal(err)
	}
	defer func() { _ = resp.Body.Close() }()
	mcptest.Receive(t, flooded)
	mustEcho(t, legacyHTTP.client(rig), "a__get_note")

	body, err := io.ReadAll(resp.Body)
	kept := bytes.Count(body, []byte("notifications/message"))
	mustBe(t, fmt.Sprint(err, kept < lines, bytes.Contains(body, []byte("the end"))), "<nil> true true")
}
