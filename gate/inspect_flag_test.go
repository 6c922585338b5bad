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
