package e2e

import (
	"os/exec"
	"slices"
	"strings"
	"testing"

	"github.com/mcpgate/mcpgate/internal/wire"
)

// The everything server speaks only the handshake era, so a modern client's
// results are compared with those that the same library gets in that era.
func TestEverythingServerGivesTheSameAsDirectly(t *testing.T) {
	eachDriver(t, func(t *testing.T, d driver) {
		s := newSite(t)
		s.configure(t, "mcpServers: {all: {command: mcp-server-everything, trust: true, prefix: ''}}\ngate: {auto_approve: high}")
		direct := driver{d.name, handshakeEra, d.connect}.start(t, exec.Command("mcp-server-everything"), s.work)
		direct.mayFail = true // a task keeps it running
		gated := d.start(t, s.command("serve"), s.work)
		for _, u := range []*user{direct, gated} {
			eventually(t, "the tools that depend on the client", func() bool {
				return strings.Contains(string(u.do("tools/list", object{})), "trigger-sampling-request")
			})
		}
		for _, r := range sameRequests {
			want, got := direct.do(r.method, r.params).Get(r.field), gated.do(r.method, r.params).Get(r.field)
			if len(want) < 3 || string(got) != string(want) {
				t.Errorf("%s %v:\n got %s\nwant %s", r.method, r.params, got, want)
			}
		}
		sameElicitation(t, direct, gated)
		eventually(t, "progress", func() bool { return gated.progressSeen() == "1/3 2/3 3/3" })
		if d.version == handshakeEra && gated.methods["tasks/start"] != nil {
			sameTask(t, direct, gated)
		}
	})
}

var sameRequests = []struct {
	method, field string
	params        object
}{
	{"tools/list", "tools", object{}},
	{"tools/call", "content", object{"name": "get-tiny-image", "arguments": object{}}},
	{"tools/call", "content", object{"name": "get-resource-links", "arguments": object{"count": 2}}},
	{"tools/call", "content", object{"name": "get-annotated-message", "arguments": object{"messageType": "error", "includeImage": true}}},
	{"tools/call", "structuredContent", object{"name": "get-structured-content", "arguments": object{"location": "Chicago"}}},
	{"tools/call", "content", object{"name": "get-roots-list", "arguments": object{}}},
	{"tools/call", "content", object{"name": "trigger-sampling-request", "arguments": object{"prompt": "Say hello"}}},
	{"tools/call", "content", object{
		"name": "trigger-long-running-operation", "arguments": object{"duration": 0.15, "steps": 3}, "_meta": object{"progressToken": "p"},
	}},
	{"prompts/list", "prompts", object{}},
	{"prompts/get", "messages", object{"name": "args-prompt", "arguments": object{"city": "Lisbon"}}},
	{"resources/list", "resources", object{}},
	{"resources/templates/list", "resourceTemplates", object{}},
	{"resources/read", "contents", object{"uri": "demo://resource/static/document/architecture.md"}},
	{"completion/complete", "completion", object{
		"ref": object{"type": "ref/prompt", "name": "completable-prompt"}, "argument": object{"name": "department", "value": "E"},
	}},
}

func sameElicitation(t *testing.T, direct, gated *user) {
	for _, form := range []object{{"name": "Test"}, nil} {
		want, question := direct.asked(form, "trigger-elicitation-request", object{})
		got, marked := gated.asked(form, "trigger-elicitation-request", object{})
		equal(t, "the server's question", marked, "[server all] "+question)
		equal(t, "the result of an elicitation", string(got.Get("content")), string(want.Get("content")))
	}
}

func sameTask(t *testing.T, direct, gated *user) {
	users := []*user{direct, gated}
	var tasks []object
	for _, u := range users {
		started := u.do("tasks/start", object{"name": "simulate-research-query", "arguments": object{"topic": "tides"}, "task": object{"ttl": 60000}})
		tasks = append(tasks, object{"taskId": started.Get("task").Get("taskId").Text()})
	}
	var reports []wire.JSON
	for i, u := range users {
		reports = append(reports, u.do("tasks/result", tasks[i]))
		contains(t, string(u.do("tasks/get", tasks[i])), "completed")
	}
	contains(t, string(reports[1]), "tides")
	if !slices.Equal(reports[1].Without("_meta"), reports[0].Without("_meta")) {
		t.Errorf("the task's result:\n got %s\nwant %s", reports[1], reports[0])
	}
}
