package proxy_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/mcpgate/mcpgate/internal/testing/mcptest"
	"github.com/mcpgate/mcpgate/internal/wire"
)

func withOutput(name, schema string) string {
	return string(wire.JSON(mcptest.ReadOnly(name)).With("outputSchema", wire.JSON(schema)))
}

func TestLegacyClientGetsOnlyObjectsAsStructure(t *testing.T) {
	t.Parallel()
	server := modernHTTP.server(t).Tool(withOutput("get_list", `{"type":"array"}`), mcptest.Result(`{"content":[],"structuredContent":[1]}`))
	rig := mcptest.Start(t, trusting(server))
	modern, legacy := modernHTTP.client(rig), legacyHTTP.client(rig)
	mustBe(t, modern.CallTool("a__get_list", `{}`).Result.Get("structuredContent"), `[1]`)
	mustHold(t, modern.Call("tools/list", `{}`).Result, `"outputSchema":{"type":"array"}`)
	mustBe(t, legacy.CallTool("a__get_list", `{}`).Result.Without("resultType"), `{"content":[{"type":"text","text":"[1]"}]}`)
	if listed := legacy.Call("tools/list", `{}`).Line; strings.Contains(listed, "outputSchema") || !strings.Contains(listed, "a__get_list") {
		t.Errorf("listed %s", listed)
	}
}

func TestLooseInputSchemaDoesNotSpoilAMergedList(t *testing.T) {
	t.Parallel()
	loose := mcptest.NewServer(t, mcptest.Legacy, mcptest.HTTP).Tool(`{"name":"none"}`, mcptest.Echo).Tool(`{"name":"untyped","inputSchema":{"properties":{}}}`, mcptest.Echo)
	for config, want := range map[string]string{
		trusting(loose):                       `{"name":"a__none"},{"name":"a__untyped","inputSchema":{"properties":{}}}`,
		trusting(loose, legacyHTTP.server(t)): `{"name":"a__none","inputSchema":{"type":"object"}},{"name":"a__untyped","inputSchema":{"properties":{},"type":"object"}}`,
	} {
		client := legacyStdio.client(mcptest.Start(t, config))
		mcptest.Eventually(t, "the list has "+want, func() bool { return strings.Contains(client.Call("tools/list", `{}`).Line, want) })
	}
}

func TestToolWithABadHeaderNameIsLeftOutOverHTTP(t *testing.T) {
	t.Parallel()
	for back, want := range map[side]string{modernHTTP: "[a__get_note a__get_slow]", modernStdio: "[a__get_note a__get_slow a__get_zone]"} {
		server := back.server(t).Tool(`{"name":"get_zone","inputSchema":{"type":"object","properties":{"zone":{"type":"string","x-mcp-header":"a b"}}}}`, mcptest.Echo)
		client := modernStdio.client(mcptest.Start(t, trusting(server)))
		mustEcho(t, client, "a__get_note")
		mustBe(t, fmt.Sprint(client.Tools()), want)
	}
}

func TestAlteredResultFitsItsSchemaOrIsAnError(t *testing.T) {
	t.Parallel()
	const secret = "dummy-value-of-a-setting"
	server := legacyStdio.server(t)
	cases := []struct {
		constraint, value string
		stays             bool
	}{
		{`{"type":"string"}`, secret, true},
		{`{"format":"uri"}`, "https://example.com/?key=" + secret, false},
		{`{"format":"uri"}`, "https://example.com/", true},
		{`{"type":"number"}`, secret, true}, // the server's own fault
		{`{"$ref":"file:///none.json"}`, secret, true},
		{`{"type":"string"}`, strings.Repeat("a", 4<<10), true},
		{`{"pattern":"^a+$"}`, strings.Repeat("a", 4<<10), false},
	}
	for i, c := range cases {
		server.Tool(withOutput(fmt.Sprint("get_", i), `{"type":"object","properties":{"v":`+c.constraint+`}}`),
			mcptest.Result(`{"content":[{"type":"text","text":"made"}],"structuredContent":{"v":"`+c.value+`"}}`))
	}
	client := legacyStdio.client(mcptest.Start(t, trusting(server.String()+", max_result: 2KiB")+"token: "+secret))
	for i, c := range cases {
		reply := client.CallTool(fmt.Sprint("a__get_", i), `{}`)
		if stayed := reply.Result.Get("structuredContent") != nil; stayed != c.stays || reply.IsError == stayed || strings.Contains(reply.Line, secret) {
			t.Errorf("%s: %.500s", c.constraint, reply.Line)
		}
		mustBe(t, reply.Text(), "made")
	}
}

func TestMaskedResultIsNoErrorForAClientThatHasNoSchema(t *testing.T) {
	t.Parallel()
	const secret = "dummy-value-of-a-setting"
	server := modernStdio.server(t).
		Tool(withOutput("get_list", `{"type":"array","items":{"format":"uri"}}`), mcptest.Result(`{"content":[{"type":"text","text":"made"}],"structuredContent":["https://example.com/?k=`+secret+`"]}`)).
		Tool(withOutput("get_one", `{"type":"object","properties":{"v":{"format":"uri"}}}`), mcptest.Result(`{"content":[{"type":"text","text":"made"}],"structuredContent":{"v":"https://example.com/?k=`+secret+`"}}`))
	for tool, version := range map[string]string{"a__get_list": "2025-11-25", "a__get_one": "2025-03-26"} {
		client := mcptest.Start(t, trusting(server)+"token: "+secret).Connect(mcptest.Stdio, mcptest.ClientOptions{Version: version})
		if reply := client.CallTool(tool, `{}`); reply.IsError || reply.Text() != "made" {
			t.Error(version, reply.Line)
		}
	}
}
