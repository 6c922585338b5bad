package proxy_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/mcpgate/mcpgate/internal/testing/mcptest"
	"github.com/mcpgate/mcpgate/internal/wire"
)

// oddities is what decoding and encoding again would change.
const oddities = `"z":9007199254740993, "a" : [1.0,1E+2,-0,0.10,123456789012345678901234567890],` +
	`"text":"\u00e9é\/<&>\ud83d\ude00 \ud800","\u006b":null,"empty":{ }`

func TestBytesPassUnaltered(t *testing.T) {
	const (
		definition = `{"x-made-up":{` + oddities + `},"name":"get_odd","inputSchema":{"type":"object",` +
			`"additionalProperties":true,"$defs":{"n":{"maximum":9007199254740995}},"properties":{"z":{"$ref":"#/$defs/n"}}},` +
			`"outputSchema":{"type":"object"},"annotations":{"readOnlyHint":true,"x":1},"_meta":{"k":1.50}}`
		arguments = `{` + oddities + `}`
		result    = `{"structuredContent":{` + oddities + `},"content":[{"type":"hologram","x":1e0}],"x-new":[],"_meta":{"k":1.50}}`
		failure   = `{"data":{` + oddities + `},"message":"no","code":-31999,"x":1}`
		prompt    = `{"name":"odd",` + oddities + `}`
		resource  = `{"uri":"odd://1",` + oddities + `}`
	)
	onPairings(t, func(t *testing.T, front, back side) {
		server := back.server(t).Tool(definition, mcptest.Result(result)).
			Tool(mcptest.ReadOnly("get_error"), func(c *mcptest.Call) { c.Fail(failure) }).
			Handle("prompts/list", mcptest.Result(`{"prompts":[`+prompt+`]}`)).Handle("prompts/get", mcptest.Result(result)).
			Handle("resources/list", mcptest.Result(`{"resources":[`+resource+`]}`)).Handle("resources/read", mcptest.Result(result))
		client := front.client(mcptest.Start(t, trusting(server)))

		mustHold(t, client.Call("tools/list", `{}`).Line, strings.Replace(definition, "get_odd", "a__get_odd", 1))
		mustHold(t, client.Call("prompts/list", `{}`).Line, strings.Replace(prompt, "odd", "a__odd", 1))
		mustHold(t, client.Call("resources/list", `{}`).Line, resource)
		mustBe(t, client.CallTool("a__get_error", `{}`).Error, failure)

		for method, subject := range map[string]string{"tools/call": `"name":"a__get_odd"`, "prompts/get": `"name":"a__odd"`, "resources/read": `"uri":"odd://1"`} {
			params := `{"x-new":1.0,"arguments":` + arguments + `,` + subject + `,"_meta":{"trace":{` + oddities + `}}}`
			got := client.Call(method, params).Result
			if front.modern() || back.modern() {
				got = got.Without("resultType", "ttlMs", "cacheScope")
			}
			mustBe(t, got, result)

			all := server.Got(method)
			sent := all[len(all)-1].Params
			if back.modern() {
				sent = sent.With("_meta", sent.Get("_meta").Without(wire.MetaVersion, wire.MetaCapabilities, wire.MetaClientInfo))
			}
			mustBe(t, sent, strings.Replace(params, "a__", "", 1))
		}
	})
}

func TestLargeMessagesPassWhole(t *testing.T) {
	request, answer := strings.Repeat("q", 1<<20), strings.Repeat("a", 5<<20)
	onPairings(t, func(t *testing.T, front, back side) {
		if front.era != back.era && back != legacySSE {
			t.Skip("the transports are what matters here")
		}
		server := back.server(t).Tool(mcptest.ReadOnly("get_large"), mcptest.Result(`{"content":[{"type":"text","text":"`+answer+`"}]}`))
		client := front.client(mcptest.Start(t, trusting(server)))
		mustBe(t, client.CallTool("a__get_large", `{"x":"`+request+`"}`).Text(), answer)
		mustBe(t, server.Await("tools/call", 1).Params.Get("arguments").Get("x").Text(), request)
	})
}

func TestIDsAreOpaque(t *testing.T) {
	t.Parallel()
	ids := []string{`7`, `"7"`, `0`, `""`, `-1`, `1.5`, `9007199254740993`, `"\u0061"`, `"` + strings.Repeat("x", 5000) + `"`}
	onSides(t, clientSides, func(t *testing.T, front side) {
		release := make(chan struct{})
		server := legacyStdio.server(t).Tool(mcptest.ReadOnly("get_held"), heldUntil(release))
		client := front.client(mcptest.Start(t, trusting(server)))
		var calls []*mcptest.Pending
		for _, id := range ids {
			calls = append(calls, client.StartLine(id, client.Line(id, "tools/call", mcptest.ToolParams("a__get_held", `{"n":`+id+`}`))))
		}
		server.Await("tools/call", len(ids))
		calls[0].Cancel()
		server.Await("notifications/cancelled", 1)
		close(release)
		for _, call := range calls[1:] {
			mustBe(t, call.Wait().Text(), `{"n":`+call.ID+`}`)
		}
		mustHaveGot(t, server.Log, "notifications/cancelled", 1)
	})
}

func heldUntil(release <-chan struct{}) mcptest.Handler {
	return func(c *mcptest.Call) {
		select {
		case <-release:
			mcptest.Echo(c)
		case <-c.Done():
		}
	}
}

func TestEveryRevisionMeetsEveryOther(t *testing.T) {
	t.Parallel()
	revisions := []string{"2024-11-05", "2025-03-26", "2025-06-18", "2025-11-25", "2026-07-28"}
	eraOf := func(revision string) mcptest.Era {
		if revision == mcptest.ModernVersion {
			return mcptest.Modern
		}
		return mcptest.Legacy
	}
	for _, front := range []mcptest.Transport{mcptest.Stdio, mcptest.HTTP} {
		for _, revision := range revisions {
			t.Run(fmt.Sprint(front, "-", revision), func(t *testing.T) {
				t.Parallel()
				var servers []any
				for _, own := range revisions {
					server := side{eraOf(own), mcptest.HTTP}.server(t)
					server.Version, servers = own, append(servers, server)
				}
				client := mcptest.Start(t, trusting(servers...)).Connect(front, mcptest.ClientOptions{Era: eraOf(revision), Version: revision})
				if eraOf(revision) == mcptest.Modern {
					mustHold(t, client.Hello.Result.Get("supportedVersions"), revisions...)
				} else {
					mustBe(t, client.Hello.Result.Get("protocolVersion").Text(), revision)
				}
				for i, own := range revisions {
					mustEcho(t, client, fmt.Sprintf("%c__get_note", 'a'+i))
					mustBe(t, servers[i].(*mcptest.Server).Await("tools/call", 1).Header.Get("Mcp-Protocol-Version"), own)
				}
			})
		}
	}
}

func TestUnknownRevisions(t *testing.T) {
	t.Parallel()
	onSides(t, clientSides, func(t *testing.T, front side) {
		hello := mcptest.Start(t, "{}").Connect(front.transport, mcptest.ClientOptions{Era: front.era, Version: "2099-01-01"}).Hello
		if front.modern() {
			mustFail(t, hello, wire.CodeUnsupportedVersion)
			mustHold(t, hello.Error.Get("data"), mcptest.ModernVersion, `"requested":"2099-01-01"`)
		} else {
			mustBe(t, hello.Result.Get("protocolVersion").Text(), mcptest.LegacyVersion)
		}
	})
}

func TestModernResultsHaveWhatTheEraRequires(t *testing.T) {
	t.Parallel()
	server := legacyStdio.server(t).Handle("resources/read", func(c *mcptest.Call) { c.Fail(`{"code":-32002,"message":"gone"}`) })
	client := modernStdio.client(mcptest.Start(t, trusting(server)))
	for _, list := range []string{"tools/list", "prompts/list", "resources/list", "resources/templates/list"} {
		mustHold(t, client.Call(list, `{}`).Result, `"resultType":"complete"`, `"ttlMs":0`, `"cacheScope":"private"`)
	}
	mustBe(t, client.CallTool("a__get_note", `{}`).ResultType, `"complete"`)
	mustFail(t, client.Call("resources/read", `{"uri":"note://1"}`), wire.CodeInvalidParams)
	for _, dropped := range []string{"ping", "logging/setLevel", "resources/subscribe", "tasks/list", "made/up"} {
		mustFail(t, client.Call(dropped, `{}`), wire.CodeMethodNotFound)
	}
	if slices.ContainsFunc(server.All(), func(m mcptest.Message) bool { return m.Method == "made/up" }) {
		t.Error("a method that the gate does not know reached the server")
	}
}
