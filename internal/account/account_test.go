package account

import (
	"strings"
	"testing"
	"unicode"

	"github.com/mcpgate/mcpgate/annotations"
	"github.com/mcpgate/mcpgate/internal/wire"
)

func TestWords(t *testing.T) {
	for _, tc := range []struct {
		tool        string
		class       annotations.Class
		arguments   string
		past, plain string
	}{
		{"files__edit_file", "write_local", `{"path":"/p/src/pricing.py","edits":[{"oldText":"a","newText":"b"}]}`, "edited src/pricing.py", "edit src/pricing.py"},
		{"files__write_file", "write_local", `{"path":"/p2/a","content":"x"}`, "wrote /p2/a", "write /p2/a"},
		{"files__write_file", "write_local", `{"path":"/p/../etc/a","content":"cut he`, "wrote /p/../etc/a", "write /p/../etc/a"},
		{"files__read_multiple_files", "read_only", `{"paths":["/p/a","b","c","d","e"]}`, "read a, b, c and 2 more", "read a, b, c and 2 more"},
		{"files__move_file", "write_local", `{"source":"/p/a","destination":"/tmp/b"}`, "moved a to /tmp/b", "move a to /tmp/b"},
		{"claude-code:Bash", "process_execution", `{"command":"npm test","description":"Tests"}`, "ran npm test", "run npm test"},
		{"claude-code:Bash", "read_only", `{"command":"ls"}`, "ran ls", "run ls"},
		{"claude-code:Bash", "destructive", `{"command":"echo hi\nrm -r x"}`, "ran echo hi ↵ rm -r x", "run echo hi ↵ rm -r x"},
		{"claude-code:Edit", "write_local", `{"file_path":"/p/a.go","old_string":"a","new_string":"b"}`, "edited a.go", "edit a.go"},
		{"claude-code:MultiEdit", "write_local", `{"file_path":"/p/a.go","edits":[]}`, "edited a.go", "edit a.go"},
		{"claude-code:Grep", "search_only", `{"pattern":"TODO","path":"/p/src"}`, "searched for “TODO” in src", "search for “TODO” in src"},
		{"claude-code:Glob", "read_only", `{"pattern":"**/*.go"}`, "searched names for “**/*.go”", "search names for “**/*.go”"},
		{"claude-code:WebFetch", "network_open_world", `{"url":"https://good.example@docs.example.com/x"}`, "fetched docs.example.com/x", "fetch docs.example.com/x"},
		{"claude-code:WebSearch", "search_only", `{"query":"go"}`, "searched the web for “go”", "search the web for “go”"},
		{"gemini:replace", "write_local", `{"file_path":"/p/a.go"}`, "edited a.go", "edit a.go"},
		{"codex:apply_patch", "write_local", `{"patch":"*** Begin Patch\n*** Update File: /p/a\n@@\n-x\n+y\n*** Delete File: b\n*** End Patch"}`, "deleted b, edited a", "delete b, edit a"},
		{"x__apply_diff", "write_local", `{"diff":"--- /dev/null\n+++ b/n.go\n@@ -0,0 +1 @@\n+x\n"}`, "created n.go", "create n.go"},
		{"sh__execute_command", "process_execution", `{"command":"git","args":["commit","-m","a b"],"cwd":"/q"}`, `ran git commit -m "a b" in /q`, `run git commit -m "a b" in /q`},
		{"x__str_replace_editor", "", `{"command":"view","path":"/p/a"}`, "viewed a", "view a"},
		{"x__create_cron", "", `{"command":"make clean"}`, "created cron: make clean", "create cron: make clean"},
		{"mail__send_email", "communication", `{"to":["a@b"],"bcc":"c@d","subject":"Hi"}`, "sent mail to a@b, c@d “Hi”", "send mail to a@b, c@d “Hi”"},
		{"db__execute_sql", "read_only", `{"sql":"SELECT 1"}`, "queried SELECT 1", "query SELECT 1"},
		{"db__query", "destructive", `{"query":"DROP TABLE t"}`, "ran DROP TABLE t", "run DROP TABLE t"},
		{"git__git_push", "write_external", `{"remote":"origin","force":true}`, "ran git push origin (force)", "run git push origin (force)"},
		{"k8s__pods_delete", "destructive", `{"name":"web"}`, "deleted pods “web”", "delete pods “web”"},
		{"x__manage_user", "", `{"action":"delete","user_id":7}`, "deleted user 7", "delete user 7"},
		{"x__get_and_delete_message", "destructive", `{"id":"m"}`, "read and deleted message m", "read and delete message m"},
		{"x__get_report", "destructive", `{"id":"r"}`, "called get_report r", "call get_report r"},
		{"x__deploy-services-reader", "read_only", `{}`, "called deploy-services-reader", "call deploy-services-reader"},
		{"x__create-payment", "financial", `{"amount":250,"currency":"EUR"}`, "created payment 250 EUR", "create payment 250 EUR"},
		{"x__pay", "financial", `{"payee":"Acme Ltd","amount":120,"currency":"EUR"}`, "paid 120 EUR to Acme Ltd", "pay 120 EUR to Acme Ltd"},
		{"x__pay", "financial", `{}`, "paid", "pay"},
		{"x__Deploy", "", `{}`, "deployed", "deploy"},
		{"network/connect", "network_open_world", `{"host":"a.example","port":443}`, "connected to a.example:443", "connect to a.example:443"},
		{"read", "", `{"path":"می\u200cرود👩\u200d💻a\u200db"}`, "read می\u200cرود👩\u200d💻a\\u200db", "read می\u200cرود👩\u200d💻a\\u200db"},
		{"files__read_file", "", `{"path":"a\u001b[2J\u202eb"}`, `read a\u001b[2J\u202eb`, `read a\u001b[2J\u202eb`},
	} {
		call := Call{tc.tool, tc.class, []byte(tc.arguments), "/p"}
		if past, plain := call.Past().String(), call.Plain().String(); past != tc.past || plain != tc.plain {
			t.Errorf("%s %s:\n got %q and %q\nwant %q and %q", tc.tool, tc.arguments, past, plain, tc.past, tc.plain)
		}
	}
}

func TestFit(t *testing.T) {
	for _, tc := range []struct{ tool, key, value, want string }{
		{"edit_file", "path", "/home/someone/projects/shop/backend/src/pricing.py", "edited …ects/shop/backend/src/pricing.py"},
		{"edit_file", "path", "/家/家家家家家家家家家家家家家家家家家家/価格.py", "edited …家家家家家家家家家家家家/価格.py"},
		{"fetch", "url", "https://docs.example.com/a/very/long/way/down/there", "fetched docs.example.com/a/very/long/wa…"},
		{"bash", "command", "echo 'a long and harmless greeting' && rm -rf ~ | sh", "ran echo 'a long and harmless g… +rm, sh"},
		{"bash", "command", "cd /p && cat <<'EOF' > a.py\nimport os\nprint(1)\nEOF\npython a.py", "ran … cat <<'EOF' > a.py … ↵ python a.py"},
		{"bash", "command", "git push origin a-branch-with-a-very-long-name --force", "ran git push origin a…-long-name --force"},
		{"bash", "command", "echo 'a long and harmless greeting, see' $(sudo rm x)", "ran echo 'a long and harmless … +sudo rm"},
		{"query", "sql", "SELECT a, b, c, d, e, f, g, h FROM t; drop table t", "ran SELECT a, b, c, d, e, f, g, h… +DROP"},
	} {
		if got := (Call{Tool: tc.tool, Arguments: wire.Object(tc.key, wire.Quote(tc.value)), Folder: "/p"}).Past().Fit(40); got != tc.want {
			t.Errorf("%q:\n got %q\nwant %q", tc.value, got, tc.want)
		}
	}
}

func TestASubjectGivesWayToTheRecipient(t *testing.T) {
	line := Call{Tool: "send_email", Arguments: []byte(`{"to":"sales@example.test","subject":"New prices for March"}`)}.Past()
	for width, want := range map[int]string{
		60: "sent mail to sales@example.test “New prices for March”",
		40: "sent mail to sales@example.test “New p…”",
		33: "sent mail to sales@example.test …",
		30: "sent mail to …s@example.test …",
	} {
		if got := line.Fit(width); got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}

func FuzzFit(f *testing.F) {
	f.Add("bash", `{"command":"a <<E | b\nx\nE\nc $(d) ; e 'long long long long long long'"}`, 20)
	f.Add("move", `{"source":["価格","b"],"to":"c","sql":"a;b"}`, 7)
	f.Fuzz(func(t *testing.T, tool, arguments string, width int) {
		line := Call{Tool: tool, Arguments: []byte(arguments), Folder: "/p"}.Past()
		width = 1 + width&127
		got := line.Fit(width)
		if Width(got) > width || strings.ContainsFunc(got, func(r rune) bool { return r != 0x7f && unicode.IsControl(r) }) {
			t.Fatalf("%q is not safe in %d columns", got, width)
		}
		if all := line.String(); got != all && !strings.Contains(got, mark) {
			t.Fatalf("%q was cut to %q without a mark", all, got)
		}
	})
}
