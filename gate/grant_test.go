package gate_test

import (
	"fmt"
	"strings"
	"testing"

	a "github.com/mcpgate/mcpgate/annotations"
	"github.com/mcpgate/mcpgate/gate"
)

func TestGrantsAreNarrow(t *testing.T) {
	for _, row := range []struct {
		def              a.Tool
		server           gate.Server
		key, given       string
		covered, outside []string
	}{
		{runShell, untrusted, "command", "git log", of("git log -3"), of("git push", "git log; git push", "git log > a", "PATH=. git log", "git $X")},
		{runShell, trusted, "command", "git push", of("git push origin main"), of("git push --force", "git commit")},
		{runShell, trusted, "command", "node --test a.js", of("node --test", "node --test --test-name-pattern=x b.js"),
			of("node a.js", "node --test -e x", "node --test --import=x a.js", "node --test --test-reporter x", "node --test /dev/stdin", "node a.js --test")},
		{writeFile, trusted, "path", "src/a", of("src/b", "src/deep/c"), of("a", "src/../a", "src2/a", "src/.git/hooks/x", "src/.env")},
		{writeFile, trusted, "path", "~/a", of("~/a"), of("~/b", "a")},
		{writeFile, trusted, "path", "[st]/a", of("[st]/b"), of("s/a", "*/a")},
		{listDir, untrusted, "path", "src/x", of("src/x/y"), of("src")},
		{fetch, trusted, "url", "https://a.example/x", of("https://a.example/y"), of("https://b.a.example/", "file:///etc/hosts")},
		{runSQL, trusted, "query", "INSERT INTO t VALUES (1)", of("insert into T (a) select a from u"),
			of("INSERT INTO u VALUES (1)", "UPDATE t SET a = 1 WHERE id = 2", "INSERT INTO t VALUES (1); INSERT INTO u VALUES (1)", "DROP TABLE t", "CALL p()", "SELEC")},
		{runSQL, untrusted, "query", "CREATE TEMP TABLE t (a int)", of("SELECT 1"), of("DELETE FROM t WHERE id = 2", "CALL p()", "SELECT mine()")},
		{runShell, trusted, "command", "npx prisma db pull", of("npx prisma db pull --print"), of("npx prisma db push", "npx prisma generate")},
		{runShell, trusted, "command", "pytest tests/a.py && mkdir a", of("pytest tests/b.py", "mkdir b"), nil},
	} {
		tool := bind(t, gate.Policy{}, row.def, row.server)
		offer := tool.Decide(call(row.key, row.given)).Offer
		runs := func(value string) bool {
			c := call(row.key, value)
			c.Grants = offer
			return tool.Decide(c).Runs()
		}
		for _, value := range append(row.covered, row.given) {
			if !runs(value) {
				t.Errorf("%v does not cover %q", offer, value)
			}
		}
		for _, value := range row.outside {
			if runs(value) {
				t.Errorf("%v covers %q", offer, value)
			}
		}
	}
}

func TestGrantWithoutStatementOrSubcommandCoversNone(t *testing.T) {
	for _, class := range of(a.WriteInternal, a.ProcessExecution) {
		for _, server := range of(trusted, untrusted) {
			for _, sql := range of("DELETE FROM t WHERE id = 2", "CALL p()", "SET a = 1") {
				c := call("query", sql)
				c.Grants = of(gate.Grant{Tool: runSQL.Name, Class: class})
				if bind(t, gate.Policy{}, runSQL, server).Decide(c).Runs() {
					t.Errorf("%v covers %q", c.Grants, sql)
				}
			}
		}
	}
	c := call("command", "pm2 delete all")
	c.Grants = of(gate.Grant{Tool: runShell.Name, Class: a.ProcessExecution, Command: "pm2"})
	if bind(t, gate.Policy{}, runShell, trusted).Decide(c).Runs() {
		t.Errorf("%v covers a subcommand", c.Grants)
	}
}

func TestGrantsHoldNoSecret(t *testing.T) {
	tool := bind(t, gate.Policy{}, runShell, trusted)
	v := tool.Decide(call("command", "git commit -m 'dummy-token *'\ngit push https://u:dummy-token@a.example/r.git"))
	if text := fmt.Sprintf("%#v %s", v.Offer, v.Reason); len(v.Offer) == 0 || strings.Contains(text, "dummy-token") || strings.Contains(text, "*") {
		t.Error(text)
	}
	if v := tool.Decide(call("command", "python3 -c 'print(1)'")); v.Keep != gate.KeepNever || v.Offer != nil {
		t.Errorf("an interpreter can be granted: %+v", v)
	}
}

func TestGrantsForAScriptAreShort(t *testing.T) {
	v := bind(t, gate.Policy{}, runShell, trusted).Decide(call("command", "npm run build && git push"))
	if got := fmt.Sprint(v.Offer); got != `[run "npm run build", with any arguments run "git push", with any arguments]` {
		t.Error(got)
	}
}
