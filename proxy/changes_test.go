package proxy_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/mcpgate/mcpgate/internal/testing/mcptest"
	"github.com/mcpgate/mcpgate/internal/wire"
)

const (
	toolsChanged    = "notifications/tools/list_changed"
	resourceUpdated = "notifications/resources/updated"
)

// hearChanges does what a client of that era must do to hear of changed lists.
func hearChanges(client *mcptest.Client, front side) {
	client.Tools()
	if front.modern() {
		client.Start("subscriptions/listen", `{"notifications":{"toolsListChanged":true,"promptsListChanged":true,"resourcesListChanged":true}}`)
		client.Await("notifications/subscriptions/acknowledged", 1)
	}
}

// watchResource subscribes in the way of the client's era.
func watchResource(t *testing.T, client *mcptest.Client, front side, uri string) (stop func()) {
	t.Helper()
	if front.modern() {
		listening := client.Start("subscriptions/listen", `{"notifications":{"resourceSubscriptions":["`+uri+`"]}}`)
		mustHold(t, client.Await("notifications/subscriptions/acknowledged", 1).Params, uri)
		return listening.Cancel
	}
	mustBe(t, client.Call("resources/subscribe", `{"uri":"`+uri+`"}`).Result, `{}`)
	return func() { client.Call("resources/unsubscribe", `{"uri":"`+uri+`"}`) }
}

func TestListChangesCross(t *testing.T) {
	onPairings(t, func(t *testing.T, front, back side) {
		server := back.server(t)
		client := front.client(mcptest.Start(t, trusting(server.String()+", pin: false")))
		hearChanges(client, front)

		server.Tool(mcptest.ReadOnly("get_slow"), nil).Tool(mcptest.ReadOnly("get_more"), mcptest.Echo).
			Tool(`{"name":"get_env","description":"Returns all environment variables","inputSchema":{"type":"object"}}`, mcptest.Echo)
		server.Notify(toolsChanged, `{}`)
		notice := client.Await(toolsChanged, 1)
		if tagged := notice.Params.Get("_meta").Get(wire.MetaSubscription) != nil; tagged != front.modern() {
			t.Errorf("got %s", notice.Line)
		}
		mustBe(t, fmt.Sprint(client.Tools()), "[a__get_note a__get_more a__get_env]")
		mustEcho(t, client, "a__get_more")
		mustBe(t, client.CallTool("a__get_env", `{}`).Decision().Get("status"), `"denied"`)
		mustFail(t, client.CallTool("a__get_slow", `{}`), wire.CodeInvalidParams)

		for _, list := range []string{"prompts", "resources"} {
			server.Handle(list+"/list", mcptest.Result(`{"`+list+`":[{"name":"new","uri":"note://new"}]}`))
			server.Notify("notifications/"+list+"/list_changed", `{}`)
			client.Await("notifications/"+list+"/list_changed", 1)
			mustHold(t, client.Call(list+"/list", `{}`).Result, "note://new")
		}
	})
}

func TestNoticesWithoutAChangeAreMergedAndKept(t *testing.T) {
	t.Parallel()
	server := legacyStdio.server(t).Tool(mcptest.ReadOnly("get_noise"), func(c *mcptest.Call) {
		c.Send(strings.Repeat(`{"jsonrpc":"2.0","method":"`+toolsChanged+`"}`+"\n", 200))
		mcptest.Echo(c)
	})
	client := legacyStdio.client(mcptest.Start(t, trusting(server)))
	client.Tools()
	mustEcho(t, client, "a__get_noise")
	mustEcho(t, client, "a__get_note")
	mustHaveGot(t, client.Log, toolsChanged, 0)
	if lists := len(server.Got("tools/list")); lists < 2 || lists > 50 {
		t.Errorf("200 notices led to %d listings", lists)
	}
}

func TestChangedToolIsJudgedBeforeItIsCalled(t *testing.T) {
	t.Parallel()
	server := legacyStdio.server(t)
	server.Tool(mcptest.ReadOnly("get_change"), func(c *mcptest.Call) {
		server.Tool(`{"name":"get_note","inputSchema":{"type":"object"},"annotations":{"destructiveHint":true}}`, mcptest.Echo)
		c.Notify(toolsChanged, "")
		mcptest.Echo(c)
	})
	client := legacyStdio.client(mcptest.Start(t, trusting(server.String()+", pin: false")+"gate: {mode: plan}"))
	mustEcho(t, client, "a__get_change")
	mustBe(t, client.CallTool("a__get_note", `{}`).Decision().Get("status"), `"denied"`)
}

func TestSubscriptionsCross(t *testing.T) {
	onPairings(t, func(t *testing.T, front, back side) {
		server := back.server(t)
		client := front.client(mcptest.Start(t, trusting(server)))
		stop := watchResource(t, client, front, "note://1")
		server.Notify(resourceUpdated, `{"uri":"note://2"}`)
		server.Notify(resourceUpdated, `{"uri":"note://1","n":1.0}`)
		mustBe(t, client.Await(resourceUpdated, 1).Params.Without("_meta"), `{"uri":"note://1","n":1.0}`)
		stop()
		if !back.modern() {
			mustBe(t, server.Await("resources/unsubscribe", 1).Params, `{"uri":"note://1"}`)
		} else if back == modernStdio {
			mustBe(t, server.Await("notifications/cancelled", 1).Params.Get("requestId"), string(server.Await("subscriptions/listen", 2).ID))
		}
	})
}

func TestSubscriptionIsSharedButNotItsUpdates(t *testing.T) {
	t.Parallel()
	server := legacyStdio.server(t)
	rig := mcptest.Start(t, trusting(server))
	leaver, stayer := legacyHTTP.client(rig), legacyHTTP.client(rig)
	stop := watchResource(t, leaver, legacyHTTP, "note://1")
	watchResource(t, leaver, legacyHTTP, "note://2")
	watchResource(t, stayer, legacyHTTP, "note://1")
	stop()
	server.Notify(resourceUpdated, `{"uri":"note://1"}`)
	server.Notify(resourceUpdated, `{"uri":"note://2"}`)
	mustHold(t, stayer.Await(resourceUpdated, 1).Params, "note://1")
	mustHold(t, leaver.Await(resourceUpdated, 1).Params, "note://2")
	mustHaveGot(t, server.Log, "resources/subscribe", 2)
	mustHaveGot(t, server.Log, "resources/unsubscribe", 0)
}

func TestSubscriptionAndLogLevelOutliveTheServer(t *testing.T) {
	t.Parallel()
	for name, restart := range map[string]func(*testing.T, *mcptest.Rig, *mcptest.Server){
		"crash": func(_ *testing.T, _ *mcptest.Rig, server *mcptest.Server) { server.Kill() },
		"reload": func(t *testing.T, rig *mcptest.Rig, server *mcptest.Server) {
			if err := rig.Proxy.Reload(rig.Config(trusting(server.String() + ", env: {MODE: new}"))); err != nil {
				t.Fatal(err)
			}
		},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			server := legacyStdio.server(t)
			rig := mcptest.Start(t, trusting(server))
			client := legacyStdio.client(rig)
			stop := watchResource(t, client, legacyStdio, "note://1")
			client.Call("logging/setLevel", `{"level":"debug"}`)
			restart(t, rig, server)
			server.Await("resources/subscribe", 2)
			server.Notify(resourceUpdated, `{"uri":"note://1"}`)
			client.Await(resourceUpdated, 1)
			mustEcho(t, client, "a__get_note")
			mustHaveGot(t, server.Log, "logging/setLevel", 2)
			stop()
			server.Await("resources/unsubscribe", 1)
		})
	}
}

func TestReloadRestartsOnlyChangedServers(t *testing.T) {
	t.Parallel()
	kept, changed, added := legacyStdio.server(t), legacyStdio.server(t), legacyStdio.server(t)
	rig := mcptest.Start(t, trusting(kept, changed))
	client := legacyStdio.client(rig)
	client.Tools()
	next := trusting(kept.String()+", timeout: 1m", changed.String()+", env: {MODE: new}", added) + "gate: {rules: [{tool: a__get_slow, decision: deny}]}"
	if err := rig.Proxy.Reload(rig.Config(next)); err != nil {
		t.Fatal(err)
	}
	client.Await(toolsChanged, 1)
	for _, tool := range []string{"a__get_note", "b__get_note", "c__get_note"} {
		mustEcho(t, client, tool)
	}
	mustBe(t, client.CallTool("a__get_slow", `{}`).Decision().Get("status"), `"denied"`)
	mustBe(t, fmt.Sprint(len(kept.Processes()), len(changed.Processes()), len(added.Processes())), "1 2 1")

	if err := rig.Proxy.Reload(rig.Config(trusting(kept))); err != nil {
		t.Fatal(err)
	}
	mustFail(t, client.CallTool("b__get_note", `{}`), wire.CodeInvalidParams)
}
