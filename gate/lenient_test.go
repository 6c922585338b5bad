package gate_test

import (
	"testing"

	"github.com/mcpgate/mcpgate/annotations"
	"github.com/mcpgate/mcpgate/gate"
)

// typed returns a tool that takes these properties and no others.
func typed(name, description, properties string) annotations.Tool {
	return annotations.Tool{Name: name, Description: description, InputSchema: []byte(`{"type":"object","additionalProperties":false,"properties":{` + properties + `}}`)}
}

type lenientCase struct {
	def       annotations.Tool
	arguments string
	want      gate.Decision
}

func expectLenient(t *testing.T, p gate.Policy, cases []lenientCase) {
	t.Helper()
	scoped := trusted
	scoped.Scope = scoped.Dirs
	for _, c := range cases {
		v := bind(t, p, c.def, scoped).Decide(gate.Call{Arguments: []byte(c.arguments)})
		if expect(t, c.def.Name+" "+c.arguments, v, c.want); v.Status == gate.Invalid {
			t.Errorf("%s: %s", c.arguments, v.Reason)
		}
	}
}

func TestEveryReadingOfLooseArgumentsIsJudged(t *testing.T) {
	const text, flag, texts = `{"type":"string"}`, `{"type":"boolean"}`, `{"type":"array","items":{"type":"string"}}`
	read := typed("read_file", "Read a file.", `"path":`+text+`,"head":{"type":"integer"}`)
	several := typed("read_files", "Read files.", `"paths":`+texts)
	write := typed("write_file", "Write a file.", `"path":`+text+`,"content":`+text+`,"dryRun":`+flag+`,"force":`+flag)
	run := typed("run_command", "Run a bash command.", `"command":`+text+`,"args":`+texts+`,"timeout":{"type":"number"}`)
	job := typed("run_job", "Run a job in a shell.", `"job_id":`+text)
	expectLenient(t, rules(gate.Rule{Path: of("/home/u/work/payroll"), Decision: gate.Deny}, gate.Rule{Path: of("/home/u/work/2024"), Decision: gate.Deny}), []lenientCase{
		{read, `{"path":"a","head":"5","wait_for_previous":true}`, gate.Allow},
		{read, `{"path":"a","head":null,"colour":"red"}`, gate.Allow},
		{read, `{"path":2024}`, gate.Deny},
		{read, `{"path":"a","file":".env"}`, gate.Deny},
		{read, `{"path":"a","wait_for_previous":"/home/u/.ssh/id_rsa"}`, gate.Deny},
		{read, `{"path":"a","command":"rm -rf build"}`, gate.ApprovalRequired},
		{read, `{"path":"payroll/a","cwd":"/srv"}`, gate.Deny},
		{read, `{"path":"a","cwd":"payroll"}`, gate.Deny},
		{several, `{"paths":"[\"a\",\"b\"]"}`, gate.Allow},
		{several, `{"paths":"[\"a\",\"\\u002eenv\"]"}`, gate.Deny},
		{write, `{"path":"a","content":5,"wait_for_previous":false,"toolCallId":"call_1"}`, gate.Allow},
		{write, `{"path":"a","content":"","extra":1}`, gate.AskUser},
		{write, `{"path":"a","content":"","toolCallId":"a b"}`, gate.AskUser},
		{write, `{"path":"a","content":"","force":"false"}`, gate.AskUser},
		{write, `{"path":"/srv/a","content":"","dry_run":true}`, gate.AskUser},
		{write, `{"path":"/srv/a","content":"","dryRun":"true"}`, gate.AskUser},
		{run, `{"command":"ls","timeout":"5","wait_for_previous":true}`, gate.Allow},
		{run, `{"command":"cat","args":"[\"a\",\".env\"]"}`, gate.Deny},
		{runShell, `{"command":"find","args":"[\".\",\"-delete\"]"}`, gate.ApprovalRequired},
		{job, `{"job_id":"wipe","command":"ls"}`, gate.ApprovalRequired},
		{typed("run_job", "Run the job in a shell.", ``), `{"command":"ls"}`, gate.ApprovalRequired},
	})
}

func TestAScriptIsPreviewedOnceWhateverItsReadings(t *testing.T) {
	run := typed("run_command", "Run a bash command.", `"command":{"type":"string"},"timeout":{"type":"number"}`)
	v := bind(t, gate.Policy{}, run, trusted).Decide(call("command", "echo a >> log", "timeout", "5"))
	if len(v.Writes) != 1 || len(v.Writes[0].Edits) != 1 || v.Writes[0].Edits[0].Kind != gate.EditAppend {
		t.Errorf("writes: %+v", v.Writes)
	}
}

func TestConditionsSeeEveryReading(t *testing.T) {
	list := typed("list_rows", "", `"maxRows":{"type":"integer"},"tag":{"type":"string"},"stage":{"type":"string","default":"prod"},"all":{"type":"boolean","default":false}`)
	deny := func(when string) gate.Policy { return rules(gate.Rule{When: when, Decision: gate.Deny}) }
	expectLenient(t, deny(`has(args.maxRows) && args.maxRows > 100`), []lenientCase{
		{list, `{"maxRows":"500"}`, gate.Deny}, {list, `{"maxRows":"50"}`, gate.Allow}, {list, `{"max_rows":500}`, gate.Deny},
	})
	expectLenient(t, deny(`!has(args.tag)`), []lenientCase{{list, `{"tag":null}`, gate.Deny}, {list, `{"tag":1}`, gate.Allow}})
	expectLenient(t, deny(`has(args.stage) && args.stage == "prod" || has(args.all)`), []lenientCase{
		{list, `{}`, gate.Deny}, {list, `{"stage":null}`, gate.Deny}, {list, `{"stage":"dev"}`, gate.Allow},
	})
	expectLenient(t, rules(gate.Rule{When: `args.preview`, Decision: gate.Allow}), []lenientCase{
		{typed("update_rows", "", `"id":{}`), `{"id":1,"preview":true}`, gate.AskUser},
	})
}

func TestDefaultsCount(t *testing.T) {
	commit := func(folder, more string) annotations.Tool {
		return typed("git_commit", "Commit staged changes.", `"message":{},"path":{"type":"string","default":"`+folder+`"}`+more)
	}
	api := func(method string) annotations.Tool {
		return typed("api_request", "Send an HTTP request to the service's API.", `"path":{},"method":{"default":"`+method+`"}`)
	}
	expectLenient(t, rules(gate.Rule{Host: of("prod.test"), Decision: gate.Deny}), []lenientCase{
		{commit(".", ""), `{"message":"m"}`, gate.Allow},
		{commit(".", ""), `{"message":"m","path":null}`, gate.Allow},
		{commit(".", ""), `{"message":"m","path":"/srv"}`, gate.AskUser},
		{commit("..", ""), `{"message":"m"}`, gate.AskUser},
		{commit(".", `,"amend":{"default":true}`), `{"message":"m"}`, gate.AskUser},
		{commit(".", `,"amend":{"default":true}`), `{"message":"m","amend":false}`, gate.Allow},
		{typed("read_settings", "Read a file.", `"path":{"default":".env"}`), ``, gate.Deny},
		{typed("get_status", "", `"host":{"default":"prod.test"}`), `{}`, gate.Deny},
		{typed("get_status", "", `"base_url":{"default":"https://prod.test/v1"}`), `{}`, gate.Deny},
		{typed("get_status", "", `"base_url":{"default":"https://example.com/v1"}`), `{}`, gate.Allow},
		{api("GET"), `{"path":"/users"}`, gate.Allow},
		{api("DELETE"), `{"path":"/users"}`, gate.ApprovalRequired},
	})
}

func TestARefIsNoPath(t *testing.T) {
	checkout := typed("git_checkout", "Switch branches or restore files.", `"path":{"default":"."},"target":{"description":"Branch or tag."},"createBranch":{},"paths":{}`)
	diff := typed("git_diff", "Show changes to files.", `"path":{"default":"."},"target":{"description":"Commit to compare with."}`)
	contents := typed("get_file_contents", "Get a file.", `"path":{},"ref":{},"branch_name":{}`)
	expectLenient(t, gate.Policy{}, []lenientCase{
		{checkout, `{"target":"fix/credentials","createBranch":true}`, gate.Allow},
		{checkout, `{"target":".env","createBranch":true}`, gate.Deny},
		{checkout, `{"target":"main","paths":["id_rsa"]}`, gate.Deny},
		{checkout, `{"target":"config/credentials"}`, gate.Deny}, // with no disk, it may be a file
		{diff, `{"target":"main...origin/fix/credentials~2"}`, gate.Allow},
		{diff, `{"target":"a/../.env"}`, gate.Deny},
		{contents, `{"path":"a","ref":"fix/credentials","branch_name":"rotate/id_rsa"}`, gate.Allow},
		{contents, `{"path":"a","ref":"app/.env"}`, gate.Deny},
	})
}

func TestARefThatIsAFileIsJudged(t *testing.T) {
	checkout := typed("git_checkout", "Switch branches or restore files.", `"path":{"default":"."},"target":{"description":"Branch or tag."}`)
	show := typed("git_show", "Show an object.", `"path":{"default":"."},"object":{"description":"Commit, branch or blob."}`)
	p := newProject(t, "config/credentials", "id_rsa", "payroll/a")
	p.expect(gate.Allow, checkout, each("target", "fix/credentials", "main")...)
	p.expect(gate.Deny, checkout, each("target", "config/credentials", "id_rsa", "payroll", ".env", "id_*")...)
	p.expect(gate.Allow, show, each("object", "fix/credentials", "HEAD~1")...)
	p.expect(gate.Deny, show, each("object", "config/credentials", "id_rsa", "HEAD:.env", "main:fix/credentials")...)
}
