package proxy_test

import (
	"fmt"
	"net/http"
	"sync/atomic"
	"testing"

	"github.com/mcpgate/mcpgate/internal/testing/mcptest"
	"github.com/mcpgate/mcpgate/internal/wire"
)

func sayEra(c *mcptest.Call) { c.ReplyText(fmt.Sprint("modern: ", c.Modern)) }

// The start time-out is far beyond the test's patience, so none of these waits for it.
func TestLegacyServerStartsWhateverItMakesOfTheProbe(t *testing.T) {
	t.Parallel()
	for name, c := range map[string]struct {
		probed mcptest.Handler
		starts int
	}{
		"ignores it":    {mcptest.Hang, 1},
		"dies":          {func(c *mcptest.Call) { c.Drop() }, 2},
		"empty result":  {mcptest.Result(`{}`), 1},
		"error, no id":  {func(c *mcptest.Call) { c.Send(`{"jsonrpc":"2.0","id":null,"error":{"code":-32600,"message":"?"}}`) }, 1},
		"not yet ready": {func(c *mcptest.Call) { c.Fail(`{"code":-32002,"message":"not initialized"}`) }, 1},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			server := legacyStdio.server(t).Handle("server/discover", c.probed)
			client := modernStdio.client(mcptest.Start(t, trusting(server.String()+", start_timeout: 1h")))
			mustEcho(t, client, "a__get_note")
			mustBe(t, fmt.Sprint(len(server.Processes())), fmt.Sprint(c.starts))
			mustHaveGot(t, server.Log, "notifications/cancelled", 0)
		})
	}
}

func TestServerThatTheProbeWedgesIsNotProbedAgain(t *testing.T) {
	t.Parallel()
	var wedged atomic.Int64 // which of its processes
	server := legacyStdio.server(t)
	server.Handle("server/discover", func(*mcptest.Call) { wedged.Store(int64(len(server.Processes()))) })
	server.Handle("initialize", func(c *mcptest.Call) {
		if wedged.Load() != int64(len(server.Processes())) {
			server.Initialize(c)
		}
	})
	client := modernStdio.client(mcptest.Start(t, trusting(server.String()+", start_timeout: 1s")))
	server.Await("tools/list", 1)
	awaitEcho(t, client, "a__get_note")
}

func TestLegacyClientsServerIsNeverProbed(t *testing.T) {
	t.Parallel()
	server := legacyStdio.server(t)
	mustEcho(t, legacyStdio.client(mcptest.Start(t, trusting(server.String()+", start_timeout: 1h"))), "a__get_note")
	mustHaveGot(t, server.Log, "server/discover", 0)
	mustHold(t, server.Await("initialize", 1).Params, `"clientInfo":{"name":"mcptest"`)
}

func TestServerOfBothErasIsSpokenToInTheClients(t *testing.T) {
	t.Parallel()
	for _, transport := range []mcptest.Transport{mcptest.Stdio, mcptest.HTTP} {
		server := mcptest.NewServer(t, mcptest.Both, transport).Tool(mcptest.ReadOnly("get_era"), sayEra)
		shared := mcptest.Start(t, trusting(server))
		for _, front := range []side{legacyHTTP, modernHTTP, legacyHTTP, legacyStdio, modernStdio} {
			rig := shared
			if front.transport == mcptest.Stdio {
				rig = mcptest.Start(t, trusting(server))
			}
			mustBe(t, front.client(rig).CallTool("a__get_era", `{}`).Text(), fmt.Sprint("modern: ", front.modern()))
		}
	}
}

func TestModernListenerStillHearsWhenALegacyClientJoins(t *testing.T) {
	t.Parallel()
	server := side{mcptest.Both, mcptest.Stdio}.server(t)
	rig := mcptest.Start(t, trusting(server))
	listener := modernHTTP.client(rig)
	hearChanges(listener, modernHTTP)
	mustEcho(t, legacyHTTP.client(rig), "a__get_note")
	server.Tool(mcptest.ReadOnly("get_slow"), nil).Notify(toolsChanged, `{}`)
	listener.Await(toolsChanged, 1)
}

func TestURLWithoutATypeFallsBackToSSE(t *testing.T) {
	t.Parallel()
	onSides(t, []side{legacyStdio, modernStdio}, func(t *testing.T, front side) {
		mustEcho(t, front.client(mcptest.Start(t, trusting("url: "+legacySSE.server(t).URL))), "a__get_note")
	})
}

func TestParamHeadersAreCheckedAndMirrored(t *testing.T) {
	t.Parallel()
	server := modernHTTP.server(t).Tool(`{"name":"get_zone","annotations":{"readOnlyHint":true},`+
		`"inputSchema":{"type":"object","properties":{"extra":true,"zone":{"type":"string","x-mcp-header":"Zone"}}}}`, mcptest.Echo)
	rig := mcptest.Start(t, trusting(server))
	call := func(header http.Header) mcptest.Message {
		return rig.Connect(mcptest.HTTP, mcptest.ClientOptions{Era: mcptest.Modern, Header: header}).CallTool("a__get_zone", `{"zone":"west"}`)
	}
	for _, header := range []http.Header{
		nil, {"Mcp-Param-Zone": {"east"}}, {"Mcp-Param-Zone": {"west"}, "Mcp-Name": {"a__get_note"}},
		{"Mcp-Param-Zone": {"west"}, "Mcp-Method": {"tools/list"}}, {"Mcp-Param-Zone": {"west"}, "Mcp-Protocol-Version": {mcptest.LegacyVersion}},
	} {
		reply := call(header)
		mustFail(t, reply, wire.CodeHeaderMismatch)
		mustBe(t, http.StatusText(reply.Status), "Bad Request")
	}
	mustBe(t, call(http.Header{"Mcp-Param-Zone": {"west"}}).Text(), `{"zone":"west"}`)
	sent := server.Await("tools/call", 1).Header
	mustBe(t, fmt.Sprint(sent["Mcp-Param-Zone"], sent["Mcp-Name"], sent["Mcp-Method"]), "[west] [get_zone] [tools/call]")

	legacyHTTP.client(rig).CallTool("a__get_zone", `{"zone":"a\r\nb: c"}`)
	mustBe(t, server.Await("tools/call", 2).Header.Get("Mcp-Param-Zone"), "=?base64?YQ0KYjogYw==?=")
}
