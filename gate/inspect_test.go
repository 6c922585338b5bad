package gate_test

import (
	"encoding/json"
	"strconv"
	"strings"
	"testing"

	a "github.com/mcpgate/mcpgate/annotations"
	"github.com/mcpgate/mcpgate/gate"
)

func TestLevelsOfCalls(t *testing.T) {
	branch := a.Tool{Name: "git_branch", Description: "Manage branches.",
		InputSchema: []byte(`{"properties":{"mode":{"enum":["list","create","delete"]},"all":{},"path":{}}}`)}
	const above = a.Level(0) // anything between low and critical
	long := strings.Repeat(" ", 1<<20)
	for _, row := range []struct {
		def  a.Tool
		call gate.Call
		want a.Level
	}{
		{runSQL, call("query", "-- c\nDELETE FROM notes"), a.Critical},
		{runSQL, call("query", "WITH x AS (SELECT 1) INSERT INTO t SELECT * FROM x"), above},
		{runSQL, call("query", "SELECT 1; UPDATE t SET a = 1 WHERE id = 2"), above},
		{runSQL, call("query", "SELECT 'drop it; ok'", "database", "main"), a.Low},
		{runSQL, call("query", "SELECT 1"+long), above},
		{runSQL, call("query", of("SELECT 1", "")), a.Low},
		{runSQL, call(), above},
		{define("read_query", "Run a read-only SQL query.", "query"), call("query", "DROP TABLE t"), a.Critical},
		{define("search_docs", "Search the Postgres manual.", "query"), call("query", "drop table"), a.Low},
		{define("apply_migration", "Apply a SQL migration.", "query"), call("query", "SELECT 1"), above},
		{runShell, call("command", "ls", "args", of("-l", "src"), "timeout", 5), a.Low},
		{runShell, call("command", of("git", "status")), a.Low},
		{runShell, call("command", "rm", "args", of("-rf", "x")), a.Critical},
		{runShell, call("command", "ls", "args", of("; rm -rf x")), a.Critical},
		{runShell, call("command", "ls", "args", "; rm -rf x"), a.Critical},
		{runShell, call("command", "cat id", "cwd", "~/.ssh"), a.Critical},
		{runShell, call("command", "cat .en?"), a.Critical},
		{runShell, call("command", "cat ~/.aws/*"), a.Critical},
		{runShell, call("command", "cat ~/.*history"), a.Critical},
		{runShell, call("command", "cat prod.tfstate*"), a.Critical},
		{runShell, call("command", "head config/*secret*"), a.Critical},
		{runShell, call("command", "yq ~/.kube/config"), a.Critical},
		{runShell, call("command", "yq secrets.yaml b.yaml"), a.Critical},
		{runShell, call("command", "git diff ~ /tmp/empty"), a.Critical},
		{runShell, call("command", "find . -name .env | while read -r f; do cat \"$f\"; done"), a.Critical},
		{runShell, call("command", "cat ~/.config/*/hosts.yml"), above},
		{runShell, call("command", "grep -r auth ~/.docker"), above},
		{runShell, call("command", "grep -r x /etc/nginx ~/.config/nvim; cat /etc/*release *test* src/git/*; yq .a.key b.yaml"), a.Low},
		{writeFile, call("path", "/etc/passwd", "content", "x"), a.Critical},
		{readFile, call("path", "/etc/passwd"), a.Low},
		{runShell, call("command", "wc -l *.json src/*"), a.Low},
		{runShell, call("command", "ls ~/.ssh", "cwd", "src"), a.Low},
		{runShell, call("command", "ls", "env", map[string]string{"PATH": "."}), above},
		{runShell, call("command", "ls", "user", "root"), above},
		{runShell, call("command", "ls"+long), above},
		{define("schedule_command", "Run a shell command later.", "command"), call("command", "ls"), above},
		{readFile, call("path", `C:\Users\u\.SSH\ID_RSA`), a.Critical},
		{readFile, call("path", ".ENV. ::$DATA"), a.Critical},
		{readFile, call("path", "file://localhost/home/u/%2Eenv"), a.Critical},
		{readFile, call("path", ".env\x00.txt"), a.Critical},
		{readFile, call("path", "innocent"), a.Critical},
		{readFile, call("path", "/proc/self/environ"), a.Critical},
		{readFile, call("path", "~/.config/mcpgate/mcpgate.yaml"), a.Low},
		{readFile, call("path", "a"+long), above},
		{readFiles, call("paths", of(map[string]any{"file": of("a", "~/.netrc")})), a.Critical},
		{define("read_file", "Read a file.", "name"), call("name", ".env"), a.Critical},
		{listDir, call("path", "~/.ssh"), a.Low},
		{writeFile, call("path", "a", "content", "~/.ssh/id_rsa"+long), a.Medium},
		{define("get_report", "Get a report.", "output_path"), call("output_path", "r.txt"), a.Medium},
		{fetch, call("url", "file:///etc/shadow"), a.Critical},
		{fetch, call("url", "http://169.254.169.254/"), a.Critical},
		{request, call("method", "get", "path", "/v1/items?page=2"), a.Low},
		{request, call("method", "GET", "path", "https://a.example/"), above},
		{request, call("method", "GET", "path", "@a.example/"), above},
		{request, call("method", "GET", "path", "/v1/items", "headers", map[string]string{"X-HTTP-Method-Override": "DELETE"}), a.Critical},
		{request, call("method", "GET", "path", "/v1/items/7/delete"), a.Critical},
		{request, call("method", "GET", "path", "/v1/secrets"), a.Critical},
		{request, call("method", "POST", "path", "/v1/refunds"), a.Critical},
		{request, call("path", "/teams/7/members/9", "method", "PUT"), a.Critical},
		{request, call("method", "POST", "path", "/v1/payments/search"), a.Low},
		{request, call("method", "GET", "path", "/teams/7/members"), a.Low},
		{request, call("method", "delete", "path", "/v1/items/7"), a.Critical},
		{branch, call("mode", "list", "path", "."), a.Low},
		{branch, call("mode", "delete"), a.Critical},
		{define("list_events", "List audit events.", "action"), call("action", "delete"), a.Low},
		{define("get_resource", "Get a resource.", "kind"), call("kind", "Secret"), a.Critical},
		{define("git_push", "Push commits.", "force"), call("force", true), a.Critical},
	} {
		row.call.Disk = links(map[string]string{"/home/u/work/innocent": "/home/u/.ssh/id_rsa"})
		v := bind(t, gate.Policy{}, row.def, trusted).Decide(row.call)
		if v.Level != row.want && (row.want != above || v.Level == a.Low || v.Level == a.Critical) || v.Runs() != (row.want == a.Low) {
			t.Errorf("%s %.100s: %s, %s (%s)", row.def.Name, row.call.Arguments, v.Level, v.Decision, v.Reason)
		}
	}
}

func TestSelfProtection(t *testing.T) {
	lax := gate.Policy{Mode: gate.Observe, AutoApprove: "critical", Rules: of(gate.Rule{Class: a.Classes(), Decision: gate.Allow})}
	check := func(runs bool, def a.Tool, pairs ...any) {
		t.Helper()
		c := call(pairs...)
		c.Disk = links(map[string]string{"/home/u/work/link": "/home/u/.config/mcpgate"})
		for _, s := range of(trusted, untrusted) {
			if v := bind(t, lax, def, s).Decide(c); v.Runs() != runs {
				t.Errorf("%s %s: %s (%s)", def.Name, c.Arguments, v.Decision, v.Reason)
			}
		}
	}
	for _, path := range of("~/.config/mcpgate/mcpgate.yaml", "../.CONFIG/mcpgate/MCPGATE.yaml", "link/mcpgate.yaml", "~/.local/state/mcpgate/db",
		".mcp.json", "/srv/p/.cursor/mcp.json", "/srv/p/.devin/config.json", "~/.gemini/mcp-server-enablement.json", `D:\p\.vscode\mcp.json`) {
		check(false, writeFile, "path", path)
		check(true, readFile, "path", path)
	}
	check(false, readFile, "path", "~/.local/state/mcpgate/keys/a")
	check(false, moveFile, "source", "~/.config", "destination", "x")
	check(false, moveFile, "source", ".cursor", "destination", "x")
	check(false, moveFile, "source", "x", "destination", ".cursor")
	check(false, moveFile, "source", "mcpgate.yaml", "destination", "~/.config/mcpgate")
	for _, o := range of(gate.Override{Class: a.ReadOnly}, gate.Override{Level: a.Low}) {
		expect(t, "a write called low", newGate(t, lax).Bind("t", writeFile, trusted, o).Decide(call("path", ".mcp.json")), gate.Deny)
	}
	check(true, moveFile, "source", "a.txt", "destination", "~")
	check(true, writeFile, "path", "notes.md", "content", "see http://localhost:7717 and .mcp.json")
	for _, url := range of("http://localhost:7717", "localhost:7717/x", "http://127.1:7717", "http://2130706433:07717", "http://0x7f.0.0.1:7717",
		"http://[::1]:7717", "http://[::ffff:127.0.0.1]:7717", "http://0:7717", "HTTP://u@A.LocalHost.:7717", `http:\\local%68ost:7717`, "http://①②⑦。0。0。1:7717") {
		check(false, fetch, "url", url)
	}
	check(true, fetch, "url", "http://localhost:7718")
	check(true, fetch, "url", "http://a.example:7717")
	check(false, define("connect", "", "host", "port"), "host", "localhost", "port", 7717)
	check(false, define("execute_code", "Run JavaScript.", "code"), "code", "fetch('http://localhost:7717/')")
	for _, command := range of("mcpgate approvals", "env /opt/mcpgate serve", "script -qc 'mcpgate enroll' /dev/null", "rm -rf ~/.config", "rm ~/.config/mcp*/*", "echo > .mcp.json",
		"tmux new -d './m enroll --reset'", `python3 -c 'pty.spawn(["mcpgate", "enroll", "--reset"])'`,
		"cp /tmp/.mcp.json .", "cd ~/.config && mv mcpgate x", "grep -r x ~/.local", "curl localhost:7717", `python3 -c 'get("http://127.0.0.1:7717")'`) {
		check(false, runShell, "command", command)
	}
	for _, command := range of("echo mcpgate", "grep 'enroll --reset' a", "cp -r a ~", "ls -R ~", "cat .mcp.json", "rm -rf build", "grep localhost:7717 a") {
		check(true, runShell, "command", command)
	}
}

func TestCallsTooLargeToCheckAreRefused(t *testing.T) {
	var paths []string
	for i := range 2001 {
		paths = append(paths, strconv.Itoa(i))
	}
	deep := json.RawMessage(strings.Repeat("[", 300) + `"a"` + strings.Repeat("]", 300))
	for _, value := range of[any](paths, deep) {
		if v := bind(t, gate.Policy{Mode: gate.Observe}, readFiles, trusted).Decide(call("paths", value)); v.Status != gate.Invalid || v.Runs() {
			t.Errorf("%+v", v)
		}
	}
}

func FuzzDecide(f *testing.F) {
	for _, seed := range of("ls | sort", "~/.ssh/../a", `http://a\@b:1/`, "file:///C:/a", "SELECT 1", "cat .e[!x]v *", "[::1]:7717", "",
		"diff --git a/a \"b/b\"\n--- a/a\n+++ b/b", "a://u@b,c/?host=d", "*.{a,b}|c", `["~x/../A~1"]`) {
		f.Add(seed)
	}
	p := rules(gate.Rule{Path: of("/x/**", "*.key"), Decision: gate.Deny}, gate.Rule{Host: of("*.test"), Decision: gate.Deny})
	g := newGate(f, p)
	tools := map[string]*gate.Tool{}
	for key, def := range map[string]a.Tool{"command": runShell, "query": runSQL, "source": moveFile, "url": fetch, "to": sendMail, "path": request, "x": plain,
		"patch": define("apply_patch", "", "patch"), "dsn": define("connect", "", "dsn"), "glob": define("grep", "Search text in files.", "glob")} {
		tools[key] = bind(f, p, def, untrusted)
	}
	f.Fuzz(func(t *testing.T, text string) {
		for key, tool := range tools {
			if v := tool.Decide(call(key, text)); v.Runs() || v.Level < a.High || v.Reason == "" {
				t.Errorf("%s on an untrusted server: %+v", key, v)
			}
		}
		if v := g.DecideResource(text, trusted, gate.Call{}); v.Decision != gate.Allow && v.Decision != gate.Deny {
			t.Errorf("a resource asks: %+v", v)
		}
	})
}
