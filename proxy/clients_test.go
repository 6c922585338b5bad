package proxy_test

import (
	"fmt"
	"strings"
	"sync"
	"testing"

	"github.com/mcpgate/mcpgate/internal/testing/mcptest"
	"github.com/mcpgate/mcpgate/internal/wire"
)

// meeting returns a function that blocks until n callers are in it.
func meeting(t *testing.T, n int) func() {
	var mu sync.Mutex
	full := make(chan struct{})
	return func() {
		mu.Lock()
		if n--; n == 0 {
			close(full)
		}
		mu.Unlock()
		select {
		case <-full:
		case <-t.Context().Done():
		}
	}
}

func atOnce(n int, do func(i int)) {
	var all sync.WaitGroup
	for i := range n {
		all.Go(func() { do(i) })
	}
	all.Wait()
}

func TestManyCallsAndPromptsAtOnce(t *testing.T) {
	const calls = 24
	onPairings(t, func(t *testing.T, front, back side) {
		if front == modernHTTP && (back == legacyStdio || back == legacySSE) {
			t.Skip("nothing says that these calls are one client's")
		}
		allOpen := meeting(t, calls)
		server := back.server(t).Tool(mcptest.ReadOnly("get_name"), func(c *mcptest.Call) {
			relayAnswer("elicitation/create", `{"message":"?","n":`+string(c.Params.Get("arguments").Get("n"))+`}`)(c)
		})
		client := front.answering(mcptest.Start(t, trusting(server)), func(_ string, params wire.JSON) string {
			allOpen()
			return `{"n":` + string(params.Get("n")) + `}`
		})
		atOnce(calls, func(i int) {
			arguments := fmt.Sprintf(`{"n":%d}`, i)
			mustBe(t, client.CallTool("a__get_name", arguments).Text(), arguments)
		})
	})
}

func TestQuestionsAmongQuickCalls(t *testing.T) {
	t.Parallel()
	server := legacyStdio.server(t).Tool(mcptest.ReadOnly("get_name"), relayAnswer("elicitation/create", nameForm))
	client := modernStdio.answering(mcptest.Start(t, trusting(server)), stockAnswer)
	atOnce(8, func(i int) {
		for range 25 {
			if i < 2 {
				mustBe(t, client.CallTool("a__get_name", `{}`).Text(), nameGiven)
			} else {
				mustEcho(t, client, "a__get_note")
			}
		}
	})
}

func TestSameIDAndTokenFromTwoClients(t *testing.T) {
	t.Parallel()
	onSides(t, []side{legacyHTTP, modernHTTP}, func(t *testing.T, front side) {
		bothIn := meeting(t, 2)
		server := legacyStdio.server(t).Tool(mcptest.ReadOnly("get_ticks"), func(c *mcptest.Call) {
			bothIn()
			tickThrice(c)
			mcptest.Echo(c)
		})
		rig := mcptest.Start(t, trusting(server))
		atOnce(2, func(i int) {
			client, who := front.client(rig), fmt.Sprint("client ", i)
			mustHold(t, client.Call("tools/call", withToken("a__get_ticks", who)).Text(), who)
			mustHaveGot(t, client.Log, "notifications/progress", 3)
			for _, tick := range client.Got("notifications/progress") {
				mustHold(t, tick.Params, who, `"progressToken":"same"`)
			}
		})
		mustHaveGot(t, server.Log, "initialize", 1)
	})
}

func TestSameIDTwiceInOneSession(t *testing.T) {
	t.Parallel()
	release := make(chan struct{})
	server := legacyStdio.server(t).Tool(mcptest.ReadOnly("get_held"), heldUntil(release))
	client := legacyHTTP.client(mcptest.Start(t, trusting(server)))
	call := func(tool, arguments string) *mcptest.Pending {
		return client.StartLine("7", client.Line("7", "tools/call", mcptest.ToolParams(tool, arguments)))
	}
	call("a__get_held", `{"n":1}`)
	server.Await("tools/call", 1)
	mustBe(t, call("a__get_note", `{"n":2}`).Wait().Text(), `{"n":2}`)
	close(release)
	mustBe(t, client.Await("", 3).Text(), `{"n":1}`)
}

func TestOneClientCannotCancelAnothersCall(t *testing.T) {
	t.Parallel()
	onSides(t, []side{legacyHTTP, modernHTTP}, func(t *testing.T, front side) {
		release := make(chan struct{})
		server := legacyStdio.server(t).Tool(mcptest.ReadOnly("get_held"), heldUntil(release))
		rig := mcptest.Start(t, trusting(server))
		call := startCall(front.client(rig), "a__get_held")
		server.Await("tools/call", 1)
		front.client(rig).Notify("notifications/cancelled", `{"requestId":`+call.ID+`}`)
		close(release)
		mustBe(t, call.Wait().Text(), `{}`)
	})
}

func TestEachClientSeesOnlyItsOwn(t *testing.T) {
	t.Parallel()
	onSides(t, []side{legacyHTTP, legacyStdio}, func(t *testing.T, front side) {
		onSides(t, []side{legacyStdio, legacyHTTP, legacySSE}, func(t *testing.T, back side) {
			bothIn, bothAsked := meeting(t, 2), meeting(t, 2)
			server := back.server(t).Tool(mcptest.ReadOnly("get_name"), func(c *mcptest.Call) {
				who := c.Params.Get("arguments").Get("who").Text()
				bothIn()
				c.Notify("notifications/message", logLine("error", who))
				answer, _ := c.Ask("elicitation/create", `{"message":"`+who+`"}`)
				bothAsked()
				c.ReplyText(answer.Line)
			})
			rig := mcptest.Start(t, trusting(server))
			atOnce(2, func(i int) {
				client := front.answering(rig, stockAnswer)
				reply := client.CallTool("a__get_name", fmt.Sprintf(`{"who":"client %d"}`, i))
				if back == legacyHTTP { // each call has a stream of its own
					mustHold(t, reply.Text(), nameGiven)
					mustHaveGot(t, client.Log, "notifications/message", 1)
				} else {
					mustHold(t, reply.Text(), "unclear which one to ask")
				}
				for _, m := range client.All() {
					if strings.Contains(m.Line, fmt.Sprint("client ", 1-i)) {
						t.Errorf("client %d got %s", i, m.Line)
					}
				}
			})
		})
	})
}

func TestCancelledCallsWordsGoToNobodyElse(t *testing.T) {
	t.Parallel()
	server := legacyStdio.server(t).Tool(mcptest.ReadOnly("get_log"), func(c *mcptest.Call) {
		c.Notify("notifications/message", logLine("error", "perhaps of the cancelled call"))
		mcptest.Echo(c)
	})
	rig := mcptest.Start(t, trusting(server))
	first, second := legacyHTTP.client(rig), legacyHTTP.client(rig)
	call := startCall(first, "a__get_slow")
	server.Await("tools/call", 1)
	call.Cancel()
	server.Await("notifications/cancelled", 1)
	mustEcho(t, second, "a__get_log")
	mustHaveGot(t, second.Log, "notifications/message", 0)
}
