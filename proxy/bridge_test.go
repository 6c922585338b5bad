package proxy_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/mcpgate/mcpgate/internal/testing/mcptest"
	"github.com/mcpgate/mcpgate/internal/wire"
)

const (
	nameForm     = `{"message":"Your name?","requestedSchema":{"type":"object","properties":{"name":{"type":"string"}}}}`
	nameGiven    = `{"action":"accept","content":{"name":"A","n":9007199254740993}}`
	sampleWanted = `{"messages":[{"role":"user","content":{"type":"text","text":"hi"}}],"maxTokens":10,"temperature":0.50}`
	sampleGiven  = `{"role":"assistant","content":{"type":"text","text":"ho"},"model":"m"}`
	rootsGiven   = `{"roots":[{"uri":"file:///work"}]}`
)

func stockAnswer(method string, _ wire.JSON) string {
	return map[string]string{"elicitation/create": nameGiven, "sampling/createMessage": sampleGiven, "roots/list": rootsGiven}[method]
}

// relayAnswer puts a question to the client, and replies with the result or error as text.
func relayAnswer(method, params string) mcptest.Handler {
	return func(c *mcptest.Call) {
		if answer, ok := c.Ask(method, params); ok {
			c.ReplyText(string(answer.Result) + string(answer.Error))
		}
	}
}

func TestQuestionsCross(t *testing.T) {
	onPairings(t, func(t *testing.T, front, back side) {
		server := back.server(t)
		asked := make(chan wire.JSON, 1)
		client := front.answering(mcptest.Start(t, trusting(server)), func(method string, params wire.JSON) string {
			asked <- params
			return stockAnswer(method, params)
		})
		for method, params := range map[string]string{"elicitation/create": nameForm, "sampling/createMessage": sampleWanted, "roots/list": `{}`} {
			server.Tool(mcptest.ReadOnly("get_note"), relayAnswer(method, params))
			mustBe(t, client.CallTool("a__get_note", `{}`).Text(), stockAnswer(method, nil))
			mustBe(t, mcptest.Receive(t, asked), strings.Replace(params, "Your name?", "[server a] Your name?", 1))
		}
		server.Handle("resources/read", relayAnswer("elicitation/create", nameForm))
		mustBe(t, client.Call("resources/read", `{"uri":"note://1"}`).Text(), nameGiven)
	})
}

func TestQuestionFailsAtOnceIfTheClientCannotAnswer(t *testing.T) {
	onPairings(t, func(t *testing.T, front, back side) {
		server := back.server(t).Tool(mcptest.ReadOnly("get_name"), relayAnswer("elicitation/create", nameForm))
		client := front.client(mcptest.Start(t, trusting(server)))
		reply := client.CallTool("a__get_name", `{}`)
		mustHold(t, reply.Line, "does not support elicitation")
		if front.modern() && back.modern() {
			mustFail(t, reply, wire.CodeMissingCapability)
		}
		mustHaveGot(t, client.Log, "elicitation/create", 0)
	})
}

func TestServerMayReuseAnyID(t *testing.T) {
	t.Parallel()
	onSides(t, clientSides, func(t *testing.T, front side) {
		server := legacyStdio.server(t).Tool(mcptest.ReadOnly("get_name"), func(c *mcptest.Call) {
			for _, id := range []string{string(c.ID), string(c.ID), `2`, `"2"`, `0`} {
				mustBe(t, c.AskWithID(id, "elicitation/create", nameForm).Result, nameGiven)
			}
			c.ReplyText("done")
		})
		client := front.answering(mcptest.Start(t, trusting(server)), stockAnswer)
		for range 2 {
			mustBe(t, client.CallTool("a__get_name", `{}`).Text(), "done")
		}
	})
}

func TestURLElicitationGetsAnIDForALegacyClient(t *testing.T) {
	t.Parallel()
	server := modernStdio.server(t).Tool(mcptest.ReadOnly("get_name"),
		relayAnswer("elicitation/create", `{"mode":"url","message":"Sign in","url":"https://example.com/"}`))
	client := legacyStdio.answering(mcptest.Start(t, trusting(server)), stockAnswer)
	mustBe(t, client.CallTool("a__get_name", `{}`).Text(), nameGiven)
	mustHold(t, client.Await("elicitation/create", 1).Params, `"elicitationId":"`)
}

func TestWithdrawnQuestionIsWithdrawnFromTheClient(t *testing.T) {
	t.Parallel()
	server := legacyStdio.server(t)
	client := legacyStdio.answering(mcptest.Start(t, trusting(server)), func(string, wire.JSON) string { return "" })
	server.Tool(mcptest.ReadOnly("get_slow"), func(c *mcptest.Call) { c.AskWithID(`"q"`, "elicitation/create", nameForm) })
	startCall(client, "a__get_slow")
	question := client.Await("elicitation/create", 1)
	server.Notify("notifications/cancelled", `{"requestId":"q"}`)
	mustBe(t, client.Await("notifications/cancelled", 1).Params.Get("requestId"), string(question.ID))
}

func TestRootsOutsideACall(t *testing.T) {
	t.Parallel()
	for _, c := range []struct {
		front  side
		answer func(string, wire.JSON) string
		want   string
	}{
		{legacyStdio, stockAnswer, rootsGiven},
		{legacyStdio, nil, "does not support roots"},
		{legacyHTTP, stockAnswer, "unclear which one to ask"},
		{modernStdio, stockAnswer, "only during one of its requests"},
	} {
		server := legacyStdio.server(t)
		c.front.answering(mcptest.Start(t, trusting(server)), c.answer)
		server.Await("notifications/initialized", 1)
		mustHold(t, server.Ask("roots/list", `{}`).Line, c.want)
		mustBe(t, server.Ask("ping", `{}`).Result, `{}`)
		if claimed := server.Await("initialize", 1).Params.Get("capabilities").Get("roots") != nil; claimed != (c.answer != nil) {
			t.Errorf("%v: roots claimed: %v", c.front, claimed)
		}
	}
}

func TestChangedRootsReachALegacyServer(t *testing.T) {
	t.Parallel()
	onSides(t, []side{legacyStdio, modernStdio}, func(t *testing.T, front side) {
		server := legacyStdio.server(t)
		client := front.answering(mcptest.Start(t, trusting(server)), stockAnswer)
		mustEcho(t, client, "a__get_note")
		server.Ask("roots/list", `{}`)
		if front.modern() { // its roots come with its next call
			first := startCall(client, "a__get_note").Wait()
			client.Start("tools/call", comingBack(first, mcptest.ToolParams("a__get_note", `{}`), rootsGiven))
		} else {
			client.Notify("notifications/roots/list_changed", "")
		}
		server.Await("notifications/roots/list_changed", 1)
		if front.modern() {
			mustBe(t, server.Await("initialize", 1).Params.Get("capabilities").Get("roots"), `{"listChanged":true}`)
		}
		mustBe(t, server.Ask("roots/list", `{}`).Result, rootsGiven)
	})
}

func logLine(level, text string) string { return fmt.Sprintf(`{"level":%q,"data":%q}`, level, text) }

func TestLogsCrossAtTheClientsLevel(t *testing.T) {
	onPairings(t, func(t *testing.T, front, back side) {
		server := back.server(t).Tool(mcptest.ReadOnly("get_log"), func(c *mcptest.Call) {
			c.Notify("notifications/message", logLine("debug", "quiet"))
			c.Notify("notifications/message", logLine("error", "loud"))
			mcptest.Echo(c)
		})
		client := front.client(mcptest.Start(t, trusting(server)))
		client.Tools()
		params := wire.JSON(mcptest.ToolParams("a__get_log", `{}`))
		if front.modern() {
			mustEcho(t, client, "a__get_log") // which asks for no logs
			params = params.WithMeta(wire.MetaLogLevel, wire.Quote("warning"))
		} else {
			mustBe(t, client.Call("logging/setLevel", `{"level":"warning"}`).Result, `{}`)
		}
		client.Call("tools/call", string(params))
		mustBe(t, client.Await("notifications/message", 1).Params, logLine("error", "loud"))
		mustHaveGot(t, client.Log, "notifications/message", 1)
		if calls := server.Got("tools/call"); back.modern() {
			mustBe(t, calls[len(calls)-1].Params.Get("_meta").Get(wire.MetaLogLevel), `"warning"`)
		} else {
			mustBe(t, server.Await("logging/setLevel", 1).Params, `{"level":"warning"}`)
		}
	})
}

func tickThrice(c *mcptest.Call) {
	for i := range 3 {
		c.Notify("notifications/progress", fmt.Sprintf(`{"progressToken":%s,"progress":%d.0,"message":%s}`,
			c.Params.Get("_meta").Get("progressToken"), i, c.Params.Get("arguments").Get("who")))
	}
}

func withToken(tool, who string) string {
	return `{"name":"` + tool + `","arguments":{"who":"` + who + `"},"_meta":{"progressToken":"same"}}`
}

func TestProgressCrossesAndStopsAtTheResult(t *testing.T) {
	onPairings(t, func(t *testing.T, front, back side) {
		done := make(chan struct{})
		server := back.server(t).Tool(mcptest.ReadOnly("get_ticks"), func(c *mcptest.Call) {
			defer close(done)
			tickThrice(c)
			mcptest.Echo(c)
			tickThrice(c)
		})
		client := front.client(mcptest.Start(t, trusting(server)))
		client.Call("tools/call", withToken("a__get_ticks", "me"))
		mcptest.Receive(t, done)
		mustEcho(t, client, "a__get_note")
		mustHaveGot(t, client.Log, "notifications/progress", 3)
		mustBe(t, client.Await("notifications/progress", 3).Params, `{"progressToken":"same","progress":2.0,"message":"me"}`)
	})
}

func TestCancellationCrosses(t *testing.T) {
	onPairings(t, func(t *testing.T, front, back side) {
		stopped := make(chan struct{})
		server := back.server(t).Tool(mcptest.ReadOnly("get_slow"), func(c *mcptest.Call) {
			<-c.Done()
			mcptest.Echo(c) // too late
			close(stopped)
		})
		client := front.client(mcptest.Start(t, trusting(server)))
		call := startCall(client, "a__get_slow")
		sent := server.Await("tools/call", 1)
		call.Cancel()
		mcptest.Receive(t, stopped)
		if back != modernHTTP {
			mustBe(t, server.Await("notifications/cancelled", 1).Params.Get("requestId"), string(sent.ID))
		}
		mustEcho(t, client, "a__get_note")
		mustHaveGot(t, client.Log, "", 2) // the greeting's reply and the echo
	})
}

func TestOldestRevisionsCompletionsAreOffered(t *testing.T) {
	t.Parallel()
	server := legacyStdio.server(t)
	server.Version, server.Capabilities = "2024-11-05", `{"tools":{},"prompts":{}}`
	rig := mcptest.Start(t, trusting(server))
	mustEcho(t, legacyHTTP.client(rig), "a__get_note")
	mustHold(t, legacyHTTP.client(rig).Hello.Result, "completions")
}

func TestSamplingByARemovedServerIsRefusedOnRecord(t *testing.T) {
	t.Parallel()
	g := newGated(t, gateSetup{})
	client := g.Connect(mcptest.Stdio, mcptest.ClientOptions{Era: mcptest.Legacy, Answer: stockAnswer})
	g.server.Tool(gatedTools[0], func(c *mcptest.Call) {
		if err := g.Proxy.Reload(g.Config("mcpServers: {app: {command: none, disabled: true}}")); err != nil {
			t.Error(err)
		}
		relayAnswer("sampling/createMessage", sampleWanted)(c)
	})
	g.mentions(client.CallTool("get_note", `{}`).Text(), "no longer configured")
	g.recorded("invalid", "ok")
}
