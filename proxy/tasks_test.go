package proxy_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/mcpgate/mcpgate/internal/testing/mcptest"
	"github.com/mcpgate/mcpgate/internal/wire"
)

// legacyTasks runs get_job as the task t1, whose result is the server's name.
func legacyTasks(t *testing.T, name string) *mcptest.Server {
	server := legacyStdio.server(t).
		Tool(mcptest.ReadOnly("get_job"), mcptest.Result(`{"task":{"taskId":"t1","status":"working"}}`)).
		Handle("tasks/get", mcptest.Result(`{"taskId":"t1","status":"working"}`)).
		Handle("tasks/cancel", mcptest.Result(`{"taskId":"t1","status":"cancelled"}`)).
		Handle("tasks/result", func(c *mcptest.Call) { c.ReplyText(name + " " + c.Params.Get("taskId").Text()) })
	server.Capabilities = `{"tools":{},"tasks":{"requests":{"tools":{"call":{}}}}}`
	return server
}

func startTask(client *mcptest.Client, tool string) (params string) {
	task := client.Call("tools/call", `{"name":"`+tool+`","task":{"ttl":1000},"_meta":{"progressToken":"p"}}`).Task
	return `{"taskId":` + string(task.Get("taskId")) + `}`
}

func TestLegacyTasks(t *testing.T) {
	t.Parallel()
	onSides(t, []side{legacyStdio, legacyHTTP}, func(t *testing.T, front side) {
		a, b := legacyTasks(t, "a"), legacyTasks(t, "b")
		client := front.answering(mcptest.Start(t, trusting(a, b)), stockAnswer)
		first, second := startTask(client, "a__get_job"), startTask(client, "b__get_job")
		mustBe(t, first, `{"taskId":"t1"}`)
		mustBe(t, a.Await("tools/call", 1).Params.Get("task"), `{"ttl":1000}`)
		mustBe(t, client.Call("tasks/result", first).Text(), "a t1")
		mustBe(t, client.Call("tasks/result", second).Text(), "b t1")
		mustBe(t, members(client.Call("tasks/list", `{}`).Result.Get("tasks"), "taskId"), "b:t1 t1")
		mustBe(t, client.Call("tasks/cancel", second).Result, `{"taskId":"b:t1","status":"cancelled"}`)

		b.Notify("notifications/tasks/status", `{"taskId":"t1","status":"completed"}`)
		mustBe(t, client.Await("notifications/tasks/status", 1).Params, `{"taskId":"b:t1","status":"completed"}`)
		a.Notify("notifications/progress", fmt.Sprintf(`{"progressToken":%s,"progress":1}`, a.Await("tools/call", 1).Params.Get("_meta").Get("progressToken")))
		mustBe(t, client.Await("notifications/progress", 1).Params, `{"progressToken":"p","progress":1}`)

		mustBe(t, b.Ask("elicitation/create", `{"message":"?","_meta":{"`+wire.MetaRelatedTask+`":{"taskId":"t1"}}}`).Result, nameGiven)
		mustBe(t, client.Await("elicitation/create", 1).Params.Get("_meta").Get(wire.MetaRelatedTask), second)
	})
}

func TestTaskBelongsToItsSession(t *testing.T) {
	t.Parallel()
	server := legacyTasks(t, "a")
	rig := mcptest.Start(t, trusting(server))
	task := startTask(legacyHTTP.client(rig), "a__get_job")
	other := legacyHTTP.client(rig)
	for _, method := range []string{"tasks/get", "tasks/result", "tasks/cancel"} {
		mustFail(t, other.Call(method, task), wire.CodeInvalidParams)
		mustHaveGot(t, server.Log, method, 0)
	}
	mustBe(t, other.Call("tasks/list", `{}`).Result, `{"tasks":[]}`)
}

func TestRefusedCallIsAFailedTask(t *testing.T) {
	t.Parallel()
	client := legacyStdio.client(mcptest.Start(t, trusting(legacyTasks(t, "a"))+"gate: {rules: [{tool: '*', decision: deny}]}"))
	created := client.Call("tools/call", `{"name":"a__get_job","task":{}}`).Task
	mustBe(t, created.Get("status"), `"working"`)
	task := `{"taskId":` + string(created.Get("taskId")) + `}`
	mustBe(t, client.Call("tasks/get", task).Result.Get("status"), `"failed"`)
	mustFail(t, client.Call("tasks/list", `{"cursor":"made up"}`), wire.CodeInvalidParams)
	mustBe(t, client.Call("tasks/result", task).Decision().Get("status"), `"denied"`)
}

func TestResultWithAMemberCalledTaskIsNoTask(t *testing.T) {
	t.Parallel()
	text := strings.Repeat("x", 8<<10)
	server := legacyStdio.server(t).Tool(mcptest.ReadOnly("get_note"), mcptest.Result(string(wire.Text(text).With("task", wire.Quote("shop")))))
	client := legacyStdio.client(mcptest.Start(t, trusting(server.String()+", max_result: 2KiB")))
	if strings.Contains(client.CallTool("a__get_note", `{}`).Line, text) {
		t.Error("the result was not held to max_result")
	}
}

func TestModernTasks(t *testing.T) {
	t.Parallel()
	onSides(t, []side{modernStdio, modernHTTP}, func(t *testing.T, both side) {
		const created = `{"resultType":"task","taskId":"t1","status":"working"}`
		server := both.server(t).Tool(mcptest.ReadOnly("get_job"), mcptest.Result(created)).Handle("tasks/update", mcptest.Result(`{}`)).
			Handle("tasks/get", mcptest.Result(`{"taskId":"t1","status":"input_required","inputRequests":{"q":{"method":"elicitation/create","params":`+nameForm+`}}}`))
		server.Capabilities = `{"tools":{},"extensions":{"io.modelcontextprotocol/tasks":{}}}`
		client := mcptest.Start(t, trusting(server)).Connect(both.transport,
			mcptest.ClientOptions{Era: mcptest.Modern, Capabilities: `{"extensions":{"io.modelcontextprotocol/tasks":{}}}`})
		mustBe(t, client.CallTool("a__get_job", `{}`).Result, created)
		mustHold(t, server.Await("tools/call", 1).Params, "io.modelcontextprotocol/tasks")
		mustHold(t, client.Call("server/discover", `{}`).Result, "io.modelcontextprotocol/tasks")
		mustHold(t, client.Call("tasks/get", `{"taskId":"t1"}`).Result, `"[server a] Your name?"`)
		mustBe(t, client.Call("tasks/update", `{"taskId":"t1","inputResponses":{"q":`+nameGiven+`}}`).ResultType, `"complete"`)
		mustHold(t, server.Await("tasks/update", 1).Params, nameGiven)
		mustFail(t, client.Call("tasks/get", `{"taskId":"t2"}`), wire.CodeInvalidParams)
	})
}

func TestTaskHoldsItsBudgetAndRecordUntilItEnds(t *testing.T) {
	g := newGated(t, gateSetup{gate: "budgets: [{parallel: 1}]"})
	g.server.Handle("tools/call", mcptest.Result(`{"task":{"taskId":"t1","status":"working"}}`)).
		Handle("tasks/get", mcptest.Result(`{"taskId":"t1","status":"completed"}`))
	client := g.mute(mcptest.Legacy)
	task := startTask(client, "get_note")
	g.is(client.CallTool("get_note", `{}`), "over_budget")
	client.Call("tasks/get", task)
	mustBe(t, startTask(client, "get_note"), task)
	g.recorded("over_budget", "ok", "task")
}

func TestTaskIDThatAServerUsesAgainIsNotTheOldOwners(t *testing.T) {
	server := legacyTasks(t, "a")
	rig := mcptest.Start(t, trusting(server))
	first, second := legacyHTTP.client(rig), legacyHTTP.client(rig)
	task := startTask(first, "a__get_job")
	mustBe(t, startTask(second, "a__get_job"), task)
	mustFail(t, first.Call("tasks/result", task), wire.CodeInvalidParams)
	mustBe(t, second.Call("tasks/result", task).Text(), "a t1")
}

func TestTaskThatEndsInAnErrorFreesItsBudget(t *testing.T) {
	t.Parallel()
	g := newGated(t, gateSetup{gate: "budgets: [{parallel: 1}]"})
	g.server.Handle("tools/call", mcptest.Result(`{"task":{"taskId":"t1","status":"working"}}`)).
		Handle("tasks/result", func(c *mcptest.Call) { c.Fail(`{"code":-32603,"message":"broke"}`) })
	client := g.mute(mcptest.Legacy)
	task := startTask(client, "get_note")
	mustFail(t, client.Call("tasks/result", task), wire.CodeInternal)
	mustBe(t, startTask(client, "get_note"), task)
	g.recorded("error", "task")
}

func TestModernTaskRequestsNeedTheExtension(t *testing.T) {
	t.Parallel()
	client := modernStdio.client(mcptest.Start(t, trusting(modernStdio.server(t))))
	for method, params := range map[string]string{
		"tasks/get": `{"taskId":"t1"}`, "tasks/cancel": `{"taskId":"t1"}`, "subscriptions/listen": `{"notifications":{"taskIds":["t1"]}}`,
	} {
		reply := client.Call(method, params)
		mustFail(t, reply, wire.CodeMissingCapability)
		mustBe(t, reply.Error.Get("data"), `{"requiredCapabilities":{"extensions":{"io.modelcontextprotocol/tasks":{}}}}`)
	}
}

func TestModernTaskThatWeFailIsStillAWholeTask(t *testing.T) {
	t.Parallel()
	const known = `"taskId":"t1","createdAt":"2026-01-01T00:00:00Z","lastUpdatedAt":"2026-01-01T00:00:01Z","ttlMs":null`
	server := modernStdio.server(t).Tool(mcptest.ReadOnly("get_job"), mcptest.Result(`{"resultType":"task",`+known+`,"status":"working"}`)).
		Handle("tasks/get", mcptest.Result(`{`+known+`,"status":"input_required","inputRequests":{"q":{"method":"x/unknown"}}}`))
	client := mcptest.Start(t, trusting(server)).Connect(mcptest.Stdio,
		mcptest.ClientOptions{Era: mcptest.Modern, Capabilities: `{"extensions":{"io.modelcontextprotocol/tasks":{}}}`})
	client.CallTool("a__get_job", `{}`)
	mustBe(t, client.Call("tasks/get", `{"taskId":"t1"}`).Result.Without("error"), `{"resultType":"complete",`+known+`,"status":"failed"}`)
}

func TestServerFollowsOnlyItsOwnTasksOnTheClient(t *testing.T) {
	t.Parallel()
	a, b := legacyStdio.server(t), legacyStdio.server(t)
	client := mcptest.Start(t, trusting(a, b)).Connect(mcptest.Stdio, mcptest.ClientOptions{
		Capabilities: `{"elicitation":{},"tasks":{"list":{},"requests":{"elicitation":{"create":{}}}}}`,
		Answer: func(method string, _ wire.JSON) string {
			if method == "tasks/result" {
				return nameGiven
			}
			return `{"task":{"taskId":"c1","status":"working"}}`
		},
	})
	mustEcho(t, client, "a__get_note")
	mustBe(t, a.Await("initialize", 1).Params.Get("capabilities").Get("tasks"), `{"requests":{"elicitation":{"create":{}}}}`)
	mustBe(t, a.Ask("elicitation/create", `{"message":"?","task":{}}`).Task.Get("taskId"), `"c1"`)
	mustBe(t, a.Ask("tasks/result", `{"taskId":"c1"}`).Result, nameGiven)
	mustEcho(t, client, "b__get_note")
	mustFail(t, b.Ask("tasks/result", `{"taskId":"c1"}`), wire.CodeInvalidParams)
	mustFail(t, b.Ask("tasks/list", `{}`), wire.CodeMethodNotFound)
}

func TestServerCannotSwapTheIDOfAClientsTask(t *testing.T) {
	t.Parallel()
	server := taskOnly(t, legacyStdio, mcptest.Hang)
	client := mcptest.Start(t, trusting(server)).Connect(mcptest.Stdio, mcptest.ClientOptions{Answer: func(method string, _ wire.JSON) string {
		if method == "elicitation/create" {
			return `{"task":{"taskId":"mine","status":"working"}}`
		}
		return `{}`
	}})
	startTask(client, "a__get_job")
	server.Ask("elicitation/create", `{"message":"?","task":{}}`)
	server.Ask("tasks/result", `{"taskId":"mine","_meta":{"`+wire.MetaRelatedTask+`":{"taskId":"t1"}}}`)
	mustBe(t, client.Await("tasks/result", 1).Params.Get("taskId").Text(), "mine")
}
