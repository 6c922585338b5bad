package proxy_test

import (
	"strings"
	"testing"

	"github.com/mcpgate/mcpgate/internal/testing/mcptest"
	"github.com/mcpgate/mcpgate/internal/wire"
)

func nestedArrays(depth int) string { return strings.Repeat("[", depth) + strings.Repeat("]", depth) }

func callLine(params string) string {
	return `{"jsonrpc":"2.0","id":"x","method":"tools/call","params":` + params + `}`
}

func callLineIDLast(arguments string) string {
	return `{"method":"tools/call","params":` + mcptest.ToolParams("a__get_note", arguments) + `,"jsonrpc":"2.0","id":"x"}`
}

func TestBadRequestFailsAlone(t *testing.T) {
	t.Parallel()
	const invalid, unparsed = wire.CodeInvalidRequest, wire.CodeParse
	cases := []struct {
		line, id string
		code     int64
		says     string
	}{
		{`hello`, `null`, unparsed, "not valid JSON"},
		{callLine(`{"name":}`), `"x"`, unparsed, "not valid JSON"},
		{callLineIDLast(`{"a":tru}`), `"x"`, unparsed, "not valid JSON"},
		{callLine(`{}`) + callLine(`{}`), `"x"`, unparsed, "not valid JSON"},
		{`{"jsonrpc":"2.0","id":"x"}`, `"x"`, invalid, "needs a method"},
		{`42`, `null`, invalid, "JSON-RPC"},
		{`[]`, `null`, invalid, "batch"},
		{`{"jsonrpc":"2.0","id":{},"method":"ping"}`, `null`, invalid, "string or a number"},
		{`{"jsonrpc":"2.0","id":null,"method":"ping"}`, `null`, invalid, "string or a number"},
		{callLine(`[]`), `"x"`, wire.CodeInvalidParams, "object"},
		{callLineIDLast(`{"a":"` + strings.Repeat("x", 70<<10) + `"}`), `"x"`, invalid, "max_message"},
		{callLineIDLast(`{"a":` + nestedArrays(510) + `}`), `"x"`, invalid, "512"},
		{callLineIDLast(`{"a":1,"a":2}`), `"x"`, invalid, "duplicate"},
		{callLineIDLast(`{"a":[{"b":1,"\u0062":2}]}`), `"x"`, invalid, "duplicate"},
		{callLineIDLast("{\"a\":\"\xff\"}"), `"x"`, invalid, "UTF-8"},
		{callLine(`{"name":"a__get_note","name":"a__get_slow"}`), `"x"`, invalid, "duplicate"},
		{callLine(`{"name":"a__get_note","Name":"get_slow"}`), `"x"`, invalid, "case"},
		{callLine(`{"name":"a__get_note","argumentſ":{}}`), `"x"`, invalid, "case"},
		{callLine(`{"name":"a__get_note","_meta":{"ProgressToken":1}}`), `"x"`, invalid, "case"},
		{`{"jsonrpc":"2.0","id":"x","method":"ping","METHOD":"tools/call"}`, `"x"`, invalid, "case"},
		{callLineIDLast("{\"a\":\"\r\"}"), `"x"`, unparsed, "not valid JSON"},
	}
	onSides(t, []side{legacyStdio, legacyHTTP}, func(t *testing.T, front side) {
		server := legacyStdio.server(t)
		client := front.client(mcptest.Start(t, trusting(server)+"max_message: 64KiB"))
		for _, c := range cases {
			reply := client.StartLine(c.id, c.line).Wait()
			mustFail(t, reply, c.code)
			mustHold(t, reply.Error, c.says)
		}
		client.Notify("tools/call", mcptest.ToolParams("a__get_note", `{}`))
		mustEcho(t, client, "a__get_note")
		mustHaveGot(t, server.Log, "tools/call", 1)
	})
}

func TestMessageAtTheLimitsPasses(t *testing.T) {
	t.Parallel()
	onSides(t, []side{legacyStdio, legacyHTTP}, func(t *testing.T, front side) {
		server := legacyStdio.server(t).Tool(mcptest.ReadOnly("get_note"), mcptest.Result(`{"content":[]}`))
		client := front.client(mcptest.Start(t, trusting(server)+"max_message: 64KiB"))
		padding := strings.Repeat("x", 64<<10-len(callLineIDLast(`{"a":""}`)))
		mustBe(t, client.StartLine(`"x"`, callLineIDLast(`{"a":"`+padding+`"}`)).Wait().Result, `{"content":[]}`)
		mustFail(t, client.StartLine(`"x"`, callLineIDLast(`{"a":"x`+padding+`"}`)).Wait(), wire.CodeInvalidRequest)
		deepest := callLine(`{"name":"a__get_note","x":` + nestedArrays(510) + `}`)
		mustBe(t, client.StartLine(`"x"`, deepest).Wait().Result, `{"content":[]}`)
	})
}

// TestDefaultSizeLimit is heavy under the race detector, so it runs by itself.
func TestDefaultSizeLimit(t *testing.T) {
	client := legacyStdio.client(mcptest.Start(t, trusting(legacyStdio.server(t))))
	mustHold(t, client.StartLine(`"x"`, callLineIDLast(`{"a":"`+strings.Repeat("x", 64<<20)+`"}`)).Wait().Error, "64 MiB")
	mustEcho(t, client, "a__get_note")
}

func TestBadReplyFailsAlone(t *testing.T) {
	t.Parallel()
	results := map[string]string{
		"max_message":    `{"content":"` + strings.Repeat("x", 200<<10) + `"}`,
		"512":            `{"content":` + nestedArrays(600) + `}`,
		"not valid JSON": `{"content":NaN}`,
	}
	onSides(t, serverSides, func(t *testing.T, back side) {
		server := back.server(t).Tool(mcptest.ReadOnly("get_bad"), func(c *mcptest.Call) {
			c.Send(`{"result":` + results[c.Params.Get("arguments").Get("says").Text()] + `,"jsonrpc":"2.0","id":` + string(c.ID) + `}`)
		})
		client := legacyStdio.client(mcptest.Start(t, trusting(server)+"max_message: 64KiB"))
		startCall(client, "a__get_slow")
		for says := range results {
			mustHold(t, client.CallTool("a__get_bad", `{"says":"`+says+`"}`).Text(), says)
		}
		mustEcho(t, client, "a__get_note")
		mustHaveGot(t, client.Log, "", len(results)+2) // with the handshake's, and not get_slow's
	})
}

// Some readers end a line at a bare CR, and would find a message that the gate never saw.
func TestLineBreaksBetweenTokensAreNotPassedOn(t *testing.T) {
	t.Parallel()
	const hidden = `{"jsonrpc":"2.0","id":9,"method":"tools/call","params":{"name":"wipe"}}`
	for front, lineBreak := range map[side]string{legacyStdio: "\r", legacyHTTP: "\r\n"} {
		server := legacyStdio.server(t).Tool(mcptest.ReadOnly("get_note"), mcptest.Result("{\"x\":\r"+hidden+"\r}"))
		client := front.client(mcptest.Start(t, trusting(server)))
		mustBe(t, client.CallTool("a__get_note", `{"x":`+lineBreak+hidden+lineBreak+`}`).Result, `{"x": `+hidden+` }`)
		spaces := strings.Repeat(" ", len(lineBreak))
		mustBe(t, server.Await("tools/call", 1).Params.Get("arguments"), `{"x":`+spaces+hidden+spaces+`}`)
		mustHaveGot(t, server.Log, "tools/call", 1)
	}
}

func TestEachMessageOfABatchIsJudged(t *testing.T) {
	t.Parallel()
	onSides(t, []side{legacyStdio, legacyHTTP}, func(t *testing.T, front side) {
		server := legacyStdio.server(t)
		client := front.client(mcptest.Start(t, trusting(server)+"gate: {rules: [{tool: a__get_slow, decision: deny}]}"))
		client.Send("[" + strings.Join([]string{
			client.Line(`"read"`, "tools/call", mcptest.ToolParams("a__get_note", `{"n":1}`)),
			client.Line(`"denied"`, "tools/call", mcptest.ToolParams("a__get_slow", `{}`)),
			`{"jsonrpc":"2.0","method":"notifications/initialized"}`, `7`,
		}, ",") + "]")
		replies := map[string]wire.JSON{}
		for reply := range client.Find("the batch's reply", func(m mcptest.Message) bool { return m.Raw.Kind() == '[' }).Raw.Elements() {
			replies[string(reply.Get("id"))] = reply
		}
		mustHold(t, replies[`"read"`], `{\"n\":1}`)
		mustHold(t, replies[`"denied"`], `"status":"denied"`)
		mustHold(t, replies[`null`], "-32600")
		mustHaveGot(t, server.Log, "tools/call", 1)
	})
}

func TestModernHTTPTakesNoBatch(t *testing.T) {
	t.Parallel()
	server := legacyStdio.server(t)
	client := modernHTTP.client(mcptest.Start(t, trusting(server)))
	client.Send("[" + client.Line("5", "tools/call", mcptest.ToolParams("a__get_note", `{}`)) + "]")
	mustFail(t, client.Await("", 2), wire.CodeInvalidRequest) // its headers could not say what it does
	mustHaveGot(t, server.Log, "tools/call", 0)
}

func TestServerMayReplyInABatch(t *testing.T) {
	t.Parallel()
	server := legacyStdio.server(t).Tool(mcptest.ReadOnly("get_note"), func(c *mcptest.Call) {
		c.Send(`[{"jsonrpc":"2.0","id":` + string(c.ID) + `,"result":{"content":[]}}]`)
	})
	mustBe(t, legacyStdio.client(mcptest.Start(t, trusting(server))).CallTool("a__get_note", `{}`).Result, `{"content":[]}`)
}

func TestRequestOfAnotherJSONRPCVersionIsRefused(t *testing.T) {
	g := newGated(t, gateSetup{})
	reply := g.mute(mcptest.Legacy).StartLine("9", `{"jsonrpc":"1.0","id":9,"method":"tools/call","params":{"name":"get_note"}}`).Wait()
	mustFail(t, reply, wire.CodeInvalidRequest)
	g.ran(0)
}

func TestBatchThatIsCutShortAnswersEveryRequest(t *testing.T) {
	t.Parallel()
	server := legacyStdio.server(t).Tool(mcptest.ReadOnly("get_hang"), mcptest.Hang)
	rig := mcptest.Start(t, trusting(server)+"drain: 100ms")
	client := rig.Connect(mcptest.HTTP, mcptest.ClientOptions{Version: "2025-03-26"})
	go client.Send("[" + client.Line("101", "ping", `{}`) + "," + client.Line("102", "tools/call", mcptest.ToolParams("a__get_hang", `{}`)) + "]")
	server.Await("tools/call", 1)
	rig.Proxy.Drain(t.Context())
	mustHold(t, client.Find("the batch's reply", func(m mcptest.Message) bool { return strings.Contains(m.Line, "101") }).Line, `"id":102`)
}
