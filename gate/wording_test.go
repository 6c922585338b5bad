package gate_test

import (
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
		{readFile, trusted, call("path", ".env"), `".env" is or leads to a file of secrets. Calls of class security_sensitive are denied by default.`},
		{runShell, untrusted, call("command", "git ls-files"), `The command "git ls-files" only reads.` + evenReads},
		{runShell, untrusted, call("command", "ls && make"), `The command "make" is not known to be read-only.`},
		{runShell, untrusted, call("command", "ls", "user", "root"), `The command "ls" may do more than read, given this tool and its other arguments.`},
		{runShell, trusted, call("command", "rm -r a"), "rm deletes a whole tree."},
		{runShell, trusted, call("command", "du"), `The command "du" only reads. Rule 1 denies it.`},
		{runShell, trusted, call("command", "find ."), `The command "find" only reads. Rule "slow" asks for approval.`},
		{runShell, trusted, call("command", "sudo ls"), `The command "ls" runs as another user. The matrix entry for privileged_admin denies it.`},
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
