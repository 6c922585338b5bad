package proxy_test

import (
	"sync/atomic"
	"testing"

	"github.com/mcpgate/mcpgate/internal/testing/mcptest"
	"github.com/mcpgate/mcpgate/internal/wire"
)

const visitComplete = "notifications/elicitation/complete"

func wantsAVisit(t *testing.T) *mcptest.Server {
	return legacyStdio.server(t).Tool(mcptest.ReadOnly("get_mail"), func(c *mcptest.Call) {
		c.Fail(`{"code":-32042,"message":"Sign in first","data":{"elicitations":[{"mode":"url","elicitationId":"e1","url":"https://example.com/","message":"Sign in"}]}}`)
	})
}

func TestEndOfAVisitGoesToTheClientThatWasSent(t *testing.T) {
	t.Parallel()
	server := wantsAVisit(t)
	rig := mcptest.Start(t, trusting(server))
	sent, other := legacyHTTP.client(rig), legacyHTTP.client(rig)
	mustFail(t, sent.CallTool("a__get_mail", `{}`), wire.CodeURLElicitationRequired)
	server.Tool(mcptest.ReadOnly("get_note"), func(c *mcptest.Call) {
		c.Notify(visitComplete, `{"elicitationId":"e1"}`)
		mcptest.Echo(c)
	})
	mustEcho(t, other, "a__get_note")
	mustBe(t, sent.Await(visitComplete, 1).Params, `{"elicitationId":"e1"}`)
	mustHaveGot(t, other.Log, visitComplete, 0)
}

func TestRequiredVisitReachesAModernClientAsAQuestion(t *testing.T) {
	t.Parallel()
	server := wantsAVisit(t)
	rig := mcptest.Start(t, trusting(server))
	client := rig.Connect(mcptest.HTTP, mcptest.ClientOptions{Era: mcptest.Modern, Capabilities: `{"elicitation":{"url":{}}}`})
	asked := startCall(client, "a__get_mail").Wait()
	mustHold(t, asked.Result.Get("inputRequests"), `{"mode":"url","url":"https://example.com/","message":"[server a] Sign in"}`)

	again := wire.JSON(mcptest.ToolParams("a__get_mail", `{}`))
	for key := range asked.Result.Get("inputRequests").Members() {
		again = again.With("inputResponses", wire.Object(key, wire.JSON(sayNo)))
	}
	for _, reply := range []mcptest.Message{client.Start("tools/call", string(again)).Wait(), modernHTTP.client(rig).CallTool("a__get_mail", `{}`)} {
		mustFail(t, reply, wire.CodeInternal)
		mustHold(t, reply.Error, "Sign in first", "https://example.com/")
	}
	server.Tool(mcptest.ReadOnly("get_mail"), mcptest.Echo)
	mustBe(t, client.Start("tools/call", string(again)).Wait().Text(), `{}`)
}

func TestDeclinedVisitEndsACallThatNeedsApproval(t *testing.T) {
	t.Parallel()
	server := wantsAVisit(t)
	var visits atomic.Int32
	client := mcptest.Start(t, trusting(server)+"gate: {auto_approve: none}").Connect(mcptest.HTTP, mcptest.ClientOptions{
		Era: mcptest.Modern, Capabilities: `{"elicitation":{"form":{},"url":{}}}`,
		Answer: func(_ string, params wire.JSON) string {
			if params.Get("mode").Is("url") {
				visits.Add(1)
				return sayNo
			} else if visits.Load() >= 4 {
				return sayNo
			}
			return sayOnce
		}})
	client.CallTool("a__get_mail", `{}`)
	if visits.Load() != 1 {
		t.Errorf("asked to visit %d times; the server got %d calls", visits.Load(), len(server.Got("tools/call")))
	}
}
