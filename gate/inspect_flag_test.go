package gate_test

import (
	"testing"

	a "github.com/mcpgate/mcpgate/annotations"
	"github.com/mcpgate/mcpgate/gate"
)

func TestFlagsAndDefaults(t *testing.T) {
	tool := func(name, description, properties string) a.Tool {
		return a.Tool{Name: name, Description: description, InputSchema: []byte(`{"properties":{` + properties + `}}`)}
	}
	const flag = `{"type":"boolean"}`
	var (
		tag      = tool("git_tag", "Manage tags.", `"mode":{"enum":["list","create"],"default":"list"},"all":`+flag+`,"includeDates":`+flag+`,"sign":`+flag)
		stash    = tool("git_stash", "Manage stashes.", `"mode":{"enum":["list","drop"],"default":"drop"}`)
		edit     = tool("edit_file", "Edit a file.", `"path":{},"dryRun":`+flag)
		clean    = tool("git_clean", "Remove untracked files.", `"force":`+flag+`,"dry_run":`+flag)
		worktree = tool("git_worktree", "Manage worktrees.", `"mode":{"enum":["add","prune"]},"dryRun":`+flag)
		patch    = tool("edit_file", "Edit a file.", `"path":{},"apply":`+flag+`,"dryRun":`+flag)
		mail     = tool("send_email", "Send an email.", `"dryRun":`+flag)
		checkout = tool("git_checkout", "Switch branches.", `"path":{},"paths":{},"force":`+flag)
		load     = tool("import_table", "Import rows into a table.", `"truncateFirst":`+flag)
		rows     = tool("read_table", "Read the rows of a table.", `"truncate":`+flag)
		alter    = tool("manage_schema", "Manage tables.", `"operations":{}`)
		query    = tool("pg_execute_query", "Execute SELECT queries.", `"operation":{"enum":["select","count"]},"query":{"description":"SQL to run"}`)
		browser  = tool("page_action", "Act on the page.", `"action":{"enum":["select","click"]}`)
	)
	for _, row := range []struct {
		def  a.Tool
		call gate.Call
		want a.Level
	}{
		{tag, call(), a.Low},
		{tag, call("all", true, "includeDates", true), a.Low},
		{tag, call("sign", true), a.Medium},
		{tag, call("mode", "create", "all", true), a.Medium},
		{tag, call("mode", ""), a.Medium},
		{stash, call(), a.Critical},
		{edit, call("path", "a", "dryRun", true), a.Low},
		{edit, call("path", "a", "dryRun", false), a.Medium},
		{edit, call("path", ".env", "dryRun", true), a.Critical},
		{clean, call("force", true, "dry_run", true), a.Low},
		{clean, call("force", true), a.Critical},
		{clean, call("force", map[string]bool{"dry_run": true}), a.Critical},
		{clean, call("dry_run", of(true)), a.Critical},
		{worktree, call("mode", "add", "dryRun", true), a.Medium},
		{patch, call("path", "a", "apply", true, "dryRun", true), a.Medium},
		{mail, call("dryRun", true), a.High},
		{checkout, call("path", "."), a.Medium},
		{checkout, call("force", true), a.Critical},
		{checkout, call("paths", of("a")), a.Critical},
		{load, call("truncateFirst", true), a.Critical},
		{load, call("truncateFirst", false), a.Medium},
		{rows, call("truncate", true), a.Low},
		{alter, call("operations", of(map[string]string{"type": "drop"})), a.Critical},
		{alter, call("operations", of(map[string]string{"type": "list"})), a.Medium},
		{query, call("operation", "select", "query", "SELECT 1"), a.Low},
		{query, call("operation", "select", "query", "DELETE FROM t"), a.Critical},
		{browser, call("action", "select"), a.High},
	} {
		if v := bind(t, gate.Policy{}, row.def, trusted).Decide(row.call); v.Level != row.want || v.Runs() != (row.want == a.Low) {
			t.Errorf("%s %s: %s, %s (%s)", row.def.Name, row.call.Arguments, v.Level, v.Decision, v.Reason)
		}
		if bind(t, gate.Policy{}, row.def, untrusted).Decide(row.call).Runs() {
			t.Errorf("%s %s runs on an untrusted server", row.def.Name, row.call.Arguments)
		}
	}
}

func TestScopeAndGrantsDoNotCoverAForcedWrite(t *testing.T) {
	tool := bind(t, gate.Policy{}, define("git_commit", "Record changes.", "path", "all", "force", "amend", "no_verify", "options"), withScope())
	expect(t, "ordinary", tool.Decide(call("path", ".", "all", true, "amend", false)), gate.Allow)
	for _, c := range of(
		call("path", ".", "force", true), call("path", ".", "amend", true), call("path", ".", "no_verify", true),
		call("path", ".", "options", map[string]bool{"noVerify": true}),
	) {
		c.Grants = of(gate.Grant{Tool: "git_commit", Class: a.WriteLocal, Folder: "/home/u"})
		v := tool.Decide(c)
		if expect(t, c.Arguments, v, gate.AskUser); v.Keep != gate.KeepNever {
			t.Errorf("%s can be kept", c.Arguments)
		}
	}
}

func TestActionsSelectTheClass(t *testing.T) {
	tool := func(name, description, key string, choices []string, others ...string) a.Tool {
		properties := map[string]any{key: map[string]any{"enum": choices}}
		for _, other := range others {
			properties[other] = struct{}{}
		}
		return a.Tool{Name: name, Description: description, InputSchema: object("properties", properties)}
	}
	var (
		users   = tool("manage_users", "Manage users and permissions.", "action", of("list", "view", "get_token", "grant"), "username", "password", "admin")
		tabs    = tool("browser_tabs", "List, create or close a browser tab.", "action", of("list", "get", "new"), "url", "name")
		secrets = tool("manage_secrets", "Manage secrets.", "action", of("list", "set"))
		indexes = tool("manage_indexes", "Manage Postgres indexes.", "action", of("analyze", "analyze_usage", "create"), "where")
		mark    = tool("mark_email", "Mark an email.", "action", of("read", "unread"))
		reset   = tool("git_reset", "Reset HEAD.", "mode", of("soft", "mixed", "hard"), "target")
		mutate  = tool("pg_execute_mutation", "Change rows.", "action", of("insert", "update"), "where")
		query   = tool("pg_execute_query", "Execute SQL queries.", "action", of("select", "count"), "query")
	)
	for _, row := range []struct {
		def  a.Tool
		call gate.Call
		want a.Level
	}{
		{users, call("action", "list", "username", "u"), a.Low},
		{users, call("action", "list", "password", "p"), a.Critical},
		{users, call("action", "list", "admin", true), a.Critical},
		{users, call("action", "view", "username", "u"), a.Critical},
		{users, call("action", "get_token"), a.Critical},
		{tabs, call("action", "list"), a.Low},
		{tabs, call("action", "list", "url", "https://a.example"), a.High},
		{tabs, call("action", "list", "name", "a.example"), a.High},
		{tabs, call("action", "get"), a.High},
		{secrets, call("action", "list"), a.Critical},
		{indexes, call("action", "analyze_usage"), a.Low},
		{indexes, call("action", "analyze"), a.Medium},
		{indexes, call("action", "create", "where", "1=1"), a.Medium},
		{indexes, call("action", "create", "where", "a; DROP TABLE t"), a.Critical},
		{mark, call("action", "read"), a.Medium},
		{reset, call("mode", "mixed"), a.Medium},
		{reset, call("mode", "soft", "target", "HEAD~1"), a.Medium},
		{reset, call("mode", "soft", "target", "--hard"), a.Critical},
		{reset, call("mode", "hard"), a.Critical},
		{mutate, call("where", "1=1", "action", "update"), a.Critical},
		{mutate, call("action", "update", "where", "id = 1 OR true"), a.Critical},
		{query, call("action", "count", "query", "SELECT count(*) FROM t"), a.Low},
		{query, call("action", "count", "query", "DROP TABLE t"), a.Critical},
	} {
		if v := bind(t, gate.Policy{}, row.def, withScope()).Decide(row.call); v.Level != row.want || v.Runs() != (row.want == a.Low) {
			t.Errorf("%s %s: %s, %s (%s)", row.def.Name, row.call.Arguments, v.Level, v.Decision, v.Reason)
		}
		if bind(t, gate.Policy{}, row.def, untrusted).Decide(row.call).Runs() {
			t.Errorf("%s %s runs on an untrusted server", row.def.Name, row.call.Arguments)
		}
	}
	if v := bind(t, gate.Policy{}, mutate, trusted).Decide(call("action", "update", "where", "id = 1")); v.Runs() || v.Level == a.Critical {
		t.Errorf("a bounded update: %s, %s", v.Level, v.Decision)
	}
}
