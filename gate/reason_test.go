package gate_test

import (
	"strings"
	"testing"

	a "github.com/mcpgate/mcpgate/annotations"
	"github.com/mcpgate/mcpgate/gate"
)

func TestReasons(t *testing.T) {
	const (
		evenReads = " But the server is not trusted, and until it is, even reads ask."
		writes    = `Its name says "write", so it changes files on this machine.`
	)
	policy := gate.Policy{Matrix: map[a.Class]gate.Decision{a.PrivilegedAdmin: gate.Deny}, Rules: of(
		gate.Rule{Command: of("du"), Decision: gate.Deny},
		gate.Rule{Name: "slow", Command: of("find"), Decision: gate.AskUser},
	)}
	for _, row := range []struct {
		def    a.Tool
		server gate.Server
		call   gate.Call
		want   string
	}{
		{writeFile, trusted, call("path", "a"), writes},
		{writeFile, untrusted, call("path", "a"), writes + " The server is not trusted, so it may do more than that."},
		{readFile, untrusted, call("path", "a"), `Its name says "read", so it only reads.` + evenReads},
		{readFile, trusted, call("path", ".env"), `"…/.env" is or leads to a file of secrets. Calls of class security_sensitive are denied by default.`},
		{runShell, untrusted, call("command", "git ls-files"), `The command "git ls-files" only reads.` + evenReads},
		{runShell, untrusted, call("command", "ls && make"), `The command "make" is not known to be read-only.`},
		{runShell, untrusted, call("command", "ls", "user", "root"), `The command "ls" may do more than read, given this tool and its other arguments. ` +
			`mcpgate has not read the argument "user", which may say how or where the command runs.`},
		{runShell, trusted, call("command", "rm -r a"), "rm deletes a whole tree."},
		{runShell, trusted, call("command", "du"), `The command "du" only reads. Rule 1 denies it.`},
		{runShell, trusted, call("command", "find ."), `The command "find" only reads. Rule "slow" asks for approval.`},
		{runShell, trusted, call("command", "sudo ls"), `The command "ls" runs as another user. The matrix entry for privileged_admin denies it.`},
		{runShell, trusted, call("command", "cd d && npm run build && npm test && git add -A && git commit -m wip && git push origin main"),
			"git push, npm run build, npm test, git add and git commit need approval. git push uses the network."},
		{runShell, trusted, call("command", "make; make; git push origin $B; rm -r a"), "rm, git push, make and other shell code need approval. rm deletes a whole tree."},
		{runShell, trusted, call("command", "npm run build; echo a > .git/config"), `npm run build and a write to "…/.git/config" need approval. npm run runs code.`},
		{runShell, trusted, call("command", "ls; npm run build"), "npm run runs code."},
		{writeFile, trusted, call("path", ".git/config"), `"…/.git/config" gets executed, so changing it runs code.`},
		{readFile, trusted, call("path", "/srv/a/b/c/tls/id_rsa"), `"…/tls/id_rsa" is or leads to a file of secrets. Calls of class security_sensitive are denied by default.`},
		{writeFile, trusted, call("path", "/etc/passwd"), `"/etc/passwd" says who may log in.`},
		{runSQL, trusted, call("query", "SELECT setval('s', 1)"), "setval() changes the database or session."},
		{runSQL, untrusted, call("query", "SELECT 1"), "The SQL only reads." + evenReads},
		{runSQL, trusted, call("query", "DROP TABLE t"), "DROP discards data."},
		{define("git_push", "Push commits.", "force"), trusted, call("force", true), `The flag "force" is set, so the call can destroy data.`},
		{define("git_tag", "Manage tags.", "mode"), trusted, call("mode", "delete"), `The argument "mode" selects "delete".`},
	} {
		if got := bind(t, policy, row.def, row.server).Decide(row.call).Reason; got != row.want {
			t.Errorf("%s %s:\n got %s\nwant %s", row.def.Name, row.call.Arguments, got, row.want)
		}
	}
}

func TestADeniedFolderBelowASearchIsNamed(t *testing.T) {
	tool := bind(t, rules(gate.Rule{Name: "priv", Path: of("~/work/private/**"), Decision: gate.Deny}), runShell, trusted)
	v := tool.Decide(call("command", "grep -r salary ."))
	if v.Reason != `The call reaches everything in ".", which contains "/home/u/work/private". Rule "priv" denies it.` || !strings.Contains(v.Next, "narrower") {
		t.Error(v.Reason, v.Next)
	}
	expect(t, "narrower", tool.Decide(call("command", "grep -r salary src")), gate.Allow)
	if v := tool.Decide(call("command", "grep -r salary private")); v.Runs() || strings.Contains(v.Next, "narrower") {
		t.Error(v.Reason, v.Next)
	}
}
