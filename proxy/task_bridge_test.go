package proxy_test

import (
	"testing"

	"github.com/mcpgate/mcpgate/internal/testing/mcptest"
	"github.com/mcpgate/mcpgate/internal/wire"
)

// taskOnly has get_job, which runs only as the task t1.
func taskOnly(t *testing.T, back side, result mcptest.Handler) *mcptest.Server {
	definition := wire.JSON(mcptest.ReadOnly("get_job")).With("execution", wire.JSON(`{"taskSupport":"required"}`))
	server := back.server(t).Handle("tasks/result", result).Handle("tasks/cancel", mcptest.Result(`{}`)).
		Tool(string(definition), func(c *mcptest.Call) {
			if c.Params.Get("task") == nil {
				c.Fail(`{"code":-32601,"message":"call it as a task"}`)
				return
			}
			c.Reply(`{"task":{"taskId":"t1","status":"working"}}`)
		})
	server.Capabilities = `{"tools":{},"tasks":{"cancel":{},"requests":{"tools":{"call":{}}}}}`
	return server
}

func TestRequiredTaskIsRunForAClientThatCannotAskForOne(t *testing.T) {
	t.Parallel()
	const question = `{"message":"?","_meta":{"` + wire.MetaRelatedTask + `":{"taskId":"t1"}}}`
	onSides(t, []side{legacyStdio, legacyHTTP}, func(t *testing.T, back side) {
		rig := mcptest.Start(t, trusting(taskOnly(t, back, relayAnswer("elicitation/create", question))))
		for _, options := range []mcptest.ClientOptions{{Era: mcptest.Modern}, {Version: "2025-06-18"}} {
			options.Answer = stockAnswer
			mustBe(t, rig.Connect(mcptest.HTTP, options).CallTool("a__get_job", `{}`).Text(), nameGiven)
		}
		mustFail(t, legacyHTTP.client(rig).CallTool("a__get_job", `{}`), wire.CodeMethodNotFound)
	})
}

func TestBridgedTaskIsCancelledWithItsCall(t *testing.T) {
	t.Parallel()
	server := taskOnly(t, legacyStdio, mcptest.Hang)
	call := startCall(modernStdio.client(mcptest.Start(t, trusting(server))), "a__get_job")
	server.Await("tasks/result", 1)
	call.Cancel()
	mustBe(t, server.Await("tasks/cancel", 1).Params, `{"taskId":"t1"}`)
}

func TestBridgedTaskThatIsLostIsNotRunAgain(t *testing.T) {
	t.Parallel()
	server := taskOnly(t, legacyStdio, func(c *mcptest.Call) { c.Drop() })
	mustHold(t, modernStdio.client(mcptest.Start(t, trusting(server))).CallTool("a__get_job", `{}`).Text(), "outcome unknown")
	mustHaveGot(t, server.Log, "tools/call", 1)
}

func TestBridgedTaskIsNotAnEarlierOwners(t *testing.T) {
	t.Parallel()
	rig := mcptest.Start(t, trusting(taskOnly(t, legacyStdio, mcptest.Result(`{"content":[]}`))))
	earlier := legacyHTTP.client(rig)
	task := startTask(earlier, "a__get_job")
	modernHTTP.client(rig).CallTool("a__get_job", `{}`)
	mustFail(t, earlier.Call("tasks/result", task), wire.CodeInvalidParams)
}
