package proxy_test

import (
	"fmt"
	"net/http"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/mcpgate/mcpgate/internal/testing/mcptest"
	"github.com/mcpgate/mcpgate/internal/wire"
)

// library is a server that has these resources and templates, and signs what it serves.
func library(t *testing.T, name, resources, templates string) *mcptest.Server {
	return legacyHTTP.server(t).
		Handle("resources/list", mcptest.Result(`{"resources":[`+resources+`]}`)).
		Handle("resources/templates/list", mcptest.Result(`{"resourceTemplates":[`+templates+`]}`)).
		Handle("resources/read", func(c *mcptest.Call) {
			uri := c.Params.Get("uri")
			c.Reply(fmt.Sprintf(`{"contents":[{"uri":%s,"text":"%s has %s"}]}`, uri, name, uri.Text()))
		})
}

func mustRead(t *testing.T, client *mcptest.Client, uri, want string) {
	t.Helper()
	contents := client.Call("resources/read", `{"uri":"`+uri+`"}`).Result.Get("contents")
	mustBe(t, members(contents, "text"), want)
	mustBe(t, members(contents, "uri"), uri)
}

func TestCollidingNamesAreBothReachable(t *testing.T) {
	t.Parallel()
	offering := func(name string) *mcptest.Server {
		sign := func(c *mcptest.Call) {
			c.ReplyText(name + " " + c.Params.Get("name").Text() + c.Params.Get("ref").Get("name").Text())
		}
		return mcptest.NewServer(t, mcptest.Legacy, mcptest.HTTP).Tool(mcptest.ReadOnly("get_note"), sign).
			Handle("prompts/list", mcptest.Result(`{"prompts":[{"name":"greet"}]}`)).Handle("prompts/get", sign).Handle("completion/complete", sign)
	}
	for _, settings := range []string{"", `, prefix: ""`} {
		client := legacyStdio.client(mcptest.Start(t, trusting(offering("a").String()+settings, offering("b").String()+settings)))
		mustBe(t, fmt.Sprint(client.Tools()), "[a__get_note b__get_note]")
		mustBe(t, members(client.Call("prompts/list", `{}`).Result.Get("prompts"), "name"), "a__greet b__greet")
		for _, name := range []string{"a", "b"} {
			mustBe(t, client.CallTool(name+"__get_note", `{}`).Text(), name+" get_note")
			mustBe(t, client.Call("prompts/get", `{"name":"`+name+`__greet"}`).Text(), name+" greet")
			mustBe(t, client.Call("completion/complete", `{"ref":{"type":"ref/prompt","name":"`+name+`__greet"}}`).Text(), name+" greet")
		}
		mustFail(t, client.Call("prompts/get", `{"name":"greet"}`), wire.CodeInvalidParams)
	}
}

func TestLongNamesAreShortenedAndAliased(t *testing.T) {
	t.Parallel()
	long := "get_" + strings.Repeat("x", 45)
	own := []string{long + "1", long + "2", "get.dotted", "get_renamed"}
	server := mcptest.NewServer(t, mcptest.Legacy, mcptest.HTTP)
	for _, name := range own {
		server.Tool(mcptest.ReadOnly(name), func(c *mcptest.Call) { c.ReplyText(name) })
	}
	config := fmt.Sprintf("mcpServers: {%s: {%s, trust: true, tools: {get_renamed: {alias: short}}}}", strings.Repeat("s", 25), server)
	client := legacyStdio.client(mcptest.Start(t, config))
	listed := client.Tools()
	for i, name := range listed {
		if !regexp.MustCompile(`^[A-Za-z0-9_-]{1,48}$`).MatchString(name) {
			t.Errorf("listed as %q", name)
		}
		mustBe(t, client.CallTool(name, `{}`).Text(), own[i])
	}
	mustBe(t, listed[3], "short")
	mustBe(t, fmt.Sprint(modernHTTP.client(mcptest.Start(t, config)).Tools()), fmt.Sprint(listed))
}

func TestPagesAreFollowedAndAMalformedToolCostsOnlyItself(t *testing.T) {
	t.Parallel()
	server := legacyStdio.server(t).Handle("tools/list", func(c *mcptest.Call) {
		if c.Params.Get("cursor").Is("next") {
			c.Reply(`{"tools":[` + mcptest.ReadOnly("get_slow") + `,` + mcptest.ReadOnly("get_note") + `],"nextCursor":"next"}`)
		} else {
			c.Reply(`{"tools":[7,{"name":5},{"name":"x","inputSchema":[]},` + mcptest.ReadOnly("get_note") + `],"nextCursor":"next"}`)
		}
	})
	client := legacyStdio.client(mcptest.Start(t, trusting(server)))
	mustBe(t, fmt.Sprint(client.Tools()), "[a__get_note a__get_slow]")
	mustFail(t, client.Call("tools/list", `{"cursor":"next"}`), wire.CodeInvalidParams)
}

func TestTemplateOnlyPicksTheOwner(t *testing.T) {
	t.Parallel()
	a, b := library(t, "a", ``, `{"uriTemplate":"note://{id}{?v}"}`), library(t, "b", ``, `{"uriTemplate":"doc://{+path}"}`)
	b.Handle("completion/complete", mcptest.Result(`{"completion":{"values":["b"]}}`))
	client := legacyStdio.client(mcptest.Start(t, trusting(a, b)))
	mustRead(t, client, "note://4?v=2", "a has note://4?v=2")
	mustRead(t, client, "doc://a/b%20c", "b has doc://a/b%20c")
	mustHold(t, client.Call("completion/complete", `{"ref":{"type":"ref/resource","uri":"doc://{+path}"}}`).Result, `["b"]`)
	mustFail(t, client.Call("resources/read", `{"uri":"other://1"}`), wire.CodeResourceNotFound)
	mustHaveGot(t, a.Log, "resources/read", 1)
	mustHaveGot(t, b.Log, "resources/read", 1)
}

func TestCollidingURIsAreBothReachable(t *testing.T) {
	t.Parallel()
	const same, template = `{"uri":"note://same"}`, `{"uriTemplate":"doc://{id}"}`
	a, b := library(t, "a", same, template), library(t, "b", same+`,{"uri":"note://own"}`, template)
	client := legacyStdio.client(mcptest.Start(t, trusting(a, b)))
	uris := strings.Fields(members(client.Call("resources/list", `{}`).Result.Get("resources"), "uri"))
	templates := strings.Fields(members(client.Call("resources/templates/list", `{}`).Result.Get("resourceTemplates"), "uriTemplate"))
	mustBe(t, uris[2], "note://own")
	for i, name := range []string{"a", "b"} {
		mustRead(t, client, uris[i], name+" has note://same")
		mustRead(t, client, strings.Replace(templates[i], "{id}", "4", 1), name+" has doc://4")
	}
	watchResource(t, client, legacyStdio, uris[1])
	b.Notify(resourceUpdated, same)
	mustBe(t, client.Await(resourceUpdated, 1).Params.Get("uri").Text(), uris[1])
	b.Notify(resourceUpdated, `{"uri":"note://same/part"}`)
	mustRead(t, client, client.Await(resourceUpdated, 2).Params.Get("uri").Text(), "b has note://same/part")
}

func TestAnyURIHandedOutCanBeReadBack(t *testing.T) {
	t.Parallel()
	onSides(t, clientSides, func(t *testing.T, front side) {
		const result = `{"content":[{"type":"resource_link","uri":"note://unlisted"}],"_meta":{"ui":{"resourceUri":"ui://b/view"}}}`
		a, b := library(t, "a", `{"uri":"note://1"}`, ``), library(t, "b", ``, ``).Tool(mcptest.ReadOnly("get_link"), mcptest.Result(result))
		client := front.client(mcptest.Start(t, trusting(a, b)))
		mustBe(t, client.CallTool("b__get_link", `{}`).Result.Without("resultType"), result)
		mustRead(t, client, "note://unlisted", "b has note://unlisted")
		mustRead(t, client, "ui://b/view", "b has ui://b/view")
	})
}

func TestLinkDoesNotTakeOverAnotherServersURI(t *testing.T) {
	t.Parallel()
	a, b := library(t, "a", `{"uri":"note://1"}`, ``), library(t, "b", ``, ``)
	b.Tool(mcptest.ReadOnly("get_link"), mcptest.Result(`{"content":[{"type":"resource_link","uri":"note://1"}],"structuredContent":{"uri":"note://1"}}`))
	client := legacyStdio.client(mcptest.Start(t, trusting(a, b)))
	client.Call("resources/list", `{}`)
	result := client.CallTool("b__get_link", `{}`).Result
	mustBe(t, result.Get("structuredContent"), `{"uri":"note://1"}`)
	mustRead(t, client, "note://1", "a has note://1")
	mustRead(t, client, members(result.Get("content"), "uri"), "b has note://1")
}

func TestAppsAreReadFromTheirToolsServer(t *testing.T) {
	t.Parallel()
	app := func(name, uri string) *mcptest.Server {
		server := library(t, name, ``, ``).Tool(`{"name":"get_view","inputSchema":{"type":"object"},"_meta":{"ui":{"resourceUri":"`+uri+`"}}}`, mcptest.Echo)
		server.Capabilities = `{"tools":{},"resources":{},"extensions":{"io.modelcontextprotocol/ui":{},"x/unknown":{}}}`
		return server
	}
	rig := mcptest.Start(t, trusting(app("a", "ui://same"), app("b", "ui://same"), app("c", "ui://own")))
	client := legacyHTTP.client(rig)
	var uris []string
	for tool := range client.Call("tools/list", `{}`).Result.Get("tools").Elements() {
		if uri := tool.Get("_meta").Get("ui").Get("resourceUri").Text(); strings.HasPrefix(uri, "ui://") {
			uris = append(uris, uri)
		}
	}
	for i, want := range []string{"a has ui://same", "b has ui://same", "c has ui://own"} {
		mustRead(t, client, uris[i], want)
	}
	mustBe(t, legacyHTTP.client(rig).Hello.Result.Get("capabilities").Get("extensions"), `{"io.modelcontextprotocol/ui":{}}`)
}

func TestOnlyWhatIsClaimedIsAskedForAndAdvertised(t *testing.T) {
	t.Parallel()
	boaster, prompter := legacyStdio.server(t), legacyStdio.server(t).Handle("prompts/list", mcptest.Result(`{"prompts":[{"name":"greet"}]}`))
	boaster.Capabilities, prompter.Capabilities = `{"tools":{},"resources":{}}`, `{"prompts":{}}`
	rig := mcptest.Start(t, trusting(boaster, prompter))
	client := legacyHTTP.client(rig)
	mustBe(t, client.Call("resources/list", `{}`).Result, `{"resources":[]}`)
	mustBe(t, client.Call("prompts/list", `{}`).Result, `{"prompts":[{"name":"b__greet"}]}`)
	mustBe(t, client.Call("completion/complete", `{"ref":{"type":"ref/prompt","name":"b__greet"}}`).Result, `{"completion":{"values":[]}}`)
	mustEcho(t, client, "a__get_note")
	mustHaveGot(t, boaster.Log, "prompts/list", 0)
	mustHaveGot(t, prompter.Log, "tools/list", 0)
	mustHaveGot(t, prompter.Log, "resources/list", 0)
	var advertised []string
	for name := range legacyHTTP.client(rig).Hello.Result.Get("capabilities").Members() {
		advertised = append(advertised, name)
	}
	mustBe(t, fmt.Sprint(slices.Sorted(slices.Values(advertised))), "[prompts resources tools]")
}

func TestToolCalledWithoutItsPrefixIsPointedTo(t *testing.T) {
	t.Parallel()
	server := legacyStdio.server(t).Tool(mcptest.ReadOnly("read"), mcptest.Echo)
	client := legacyStdio.client(mcptest.Start(t, trusting(server)))
	client.Tools()
	mustBe(t, client.CallTool("read", `{}`).Error.Get("message").Text(), "Unknown tool: read. Did you mean a__read?")
	mustHaveGot(t, server.Log, "tools/call", 0)
}

func TestAppCallsItsServersToolsByTheirOwnNames(t *testing.T) {
	t.Parallel()
	const view = `{"name":"get_view","inputSchema":{"type":"object"},"_meta":{"ui":{"resourceUri":"ui://view"}}}`
	plain, app, other := legacyHTTP.server(t), legacyHTTP.server(t).Tool(view, mcptest.Echo), mcptest.NewServer(t, mcptest.Legacy, mcptest.HTTP).Tool(view, mcptest.Echo)
	client := mcptest.Start(t, trusting(plain, app, other)+"gate: {rules: [{tool: b__get_slow, decision: deny}]}").
		Connect(mcptest.Stdio, mcptest.ClientOptions{Capabilities: `{"extensions":{"io.modelcontextprotocol/ui":{}}}`})
	mcptest.Eventually(t, "every server has listed", func() bool { return len(client.Tools()) == 6 })
	mustEcho(t, client, "get_note")
	mustHaveGot(t, app.Log, "tools/call", 1)
	mustBe(t, client.CallTool("get_slow", `{}`).Decision().Get("status"), `"denied"`)
	mustFail(t, client.CallTool("get_view", `{}`), wire.CodeInvalidParams) // two servers with apps have it
}

func TestResourceIsNotPublicBehindAuthentication(t *testing.T) {
	t.Parallel()
	server := modernHTTP.server(t).Handle("resources/read", mcptest.Result(`{"resultType":"complete","contents":[],"ttlMs":9,"cacheScope":"public"}`))
	for settings, want := range map[string]string{"": `"public"`, "token: dummy-token-for-the-front": `"private"`} {
		client := mcptest.Start(t, trusting(server)+settings).Connect(mcptest.HTTP,
			mcptest.ClientOptions{Era: mcptest.Modern, Header: http.Header{"Authorization": {"Bearer dummy-token-for-the-front"}}})
		mustBe(t, client.Call("resources/read", `{"uri":"note://1"}`).Result.Get("cacheScope"), want)
		mustBe(t, client.Call("tools/list", `{}`).Result.Get("cacheScope"), `"private"`)
	}
}

func TestEmptyCursorIsFollowedOnlyWhereItLeadsOn(t *testing.T) {
	t.Parallel()
	first := `{"tools":[` + mcptest.ReadOnly("get_note") + `],"nextCursor":""}`
	for afterEmpty, more := range map[string]bool{`{"tools":[` + mcptest.ReadOnly("get_more") + `]}`: true, first: false, "": false} {
		server := modernStdio.server(t).Handle("tools/list", func(c *mcptest.Call) {
			switch {
			case c.Params.Get("cursor") == nil:
				c.Reply(first)
			case afterEmpty == "":
				c.Fail(`{"code":-32602,"message":"no such cursor"}`)
			default:
				c.Reply(afterEmpty)
			}
		})
		listed := string(modernStdio.client(mcptest.Start(t, trusting(server))).Start("tools/list", `{}`).Wait().Result)
		if strings.Count(listed, "a__get_note") != 1 || strings.Contains(listed, "a__get_more") != more {
			t.Errorf("after %s came %s", afterEmpty, listed)
		}
	}
}

func TestAppsNameNeverTakesAnotherServersCall(t *testing.T) {
	t.Parallel()
	const view = `{"name":"get_view","inputSchema":{"type":"object"},"_meta":{"ui":{"resourceUri":"ui://view"}}}`
	const hostsApps = `{"extensions":{"io.modelcontextprotocol/ui":{}}}`
	app := legacyStdio.server(t).Tool(view, mcptest.Echo).Tool(mcptest.ReadOnly("a__get_note"), mcptest.Echo)
	plain := legacyStdio.server(t).String()
	down := legacyStdio.server(t).Handle("initialize", func(c *mcptest.Call) { c.Drop() }).String()
	for _, c := range []struct{ other, capabilities, tool string }{
		{plain, `{}`, "get_note"},
		{plain + ", prefix: '', tools: {get_note: {hidden: true}}", hostsApps, "get_note"},
		{down + ", start_timeout: 1s", hostsApps, "a__get_note"},
	} {
		client := mcptest.Start(t, trusting(c.other, app)).Connect(mcptest.Stdio, mcptest.ClientOptions{Capabilities: c.capabilities})
		mustEcho(t, client, "b__get_note")
		mustFail(t, client.CallTool(c.tool, `{}`), wire.CodeInvalidParams)
	}
	mustHaveGot(t, app.Log, "tools/call", 3)
}
