package gate_test

import (
	"io/fs"
	"strconv"
	"strings"
	"testing"
	"testing/fstest"

	a "github.com/mcpgate/mcpgate/annotations"
	"github.com/mcpgate/mcpgate/gate"
)

func TestAFolderIsJudgedByWhatItHolds(t *testing.T) {
	p := newProject(t, ".docker/config.json", "gh/workflows/x.yml", "c/mcp.txt", "u/profiles/1/mcp.json", "g/mcpgate.yaml", "hr/payroll/a", "src/a/b.go", "src/node_modules/x/key.pem",
		"app/.env", "app/.git/hooks/x", "gate/mcpgate.yaml", "clone/.mcp.json", "old/.mcp.json", "bin/pre-commit", ".git/config", "plain/a", "linked/a -> ../.git/config")
	move := func(pairs ...string) (calls []string) {
		for _, pair := range pairs {
			from, to, _ := strings.Cut(pair, " ")
			calls = append(calls, string(object("source", from, "destination", to)))
		}
		return calls
	}
	for _, def := range of(moveFile, define("copy_file", "Copy a file or folder.", "source", "destination")) {
		p.expect(gate.Deny, def, move(".docker dd", "u User", "hr people", "g gate", "clone old")...)
		p.expect(asks, def, move("gh .github", "app web", "clone new", "bin .git/hooks", "plain linked", "unseen b")...)
		p.expect(gate.Allow, def, move("src lib", "src/a/b.go b.go", "gh hub", "plain src")...)
	}
	p.expect(gate.Deny, define("rename_file", "Rename a file or folder.", "path", "new_name"), `{"path":".docker","new_name":"dd"}`, `{"path":"gate/a.txt","new_name":"mcpgate.yaml"}`)
	p.expect(asks, define("rename", "Rename a file or folder.", "old_path", "new_path"), `{"old_path":"gh","new_path":".github"}`)
	p.expect(gate.Deny, define("move_files", "Move files.", "paths"), `{"paths":{".docker":"dd"}}`)
	p.expect(gate.Deny, define("file_operations", "Perform operations on files.", "operations"),
		`{"operations":[{"operation":"move","source":".docker","destination":"dd"}]}`, `{"operations":[{"operation":"move","source":"gate","destination":"x"}]}`)
	p.expect(gate.Deny, runShell, each("command", "mv .docker dd", "git mv .docker dd > log", "cp -r .dock* dd", "cp -r clone/. old", "rm -r hr")...)

	compress := define("compress_files", "Compress files or folders.", "paths", "output_path", "exclude_patterns")
	p.expect(gate.Deny, compress, `{"paths":["app"],"output_path":"a.zip"}`)
	p.expect(asks, compress, `{"paths":["app"],"output_path":"a.zip","exclude_patterns":[".env"]}`)
	if v := p.decide(runShell, `{"command":"tar cf a.tar app"}`); v.Decision != gate.ApprovalRequired || v.Keep != gate.KeepNever || !strings.Contains(v.Reason, ".env") {
		t.Errorf("%+v", v)
	}
}

func TestASearchToolIsJudgedAsGrepIs(t *testing.T) {
	p := newProject(t, ".env", "src/a.go", "hr/payroll/a.txt", "docs/x -> ../hr/payroll", "../.aws/credentials", "../.config/gh/hosts.yml")
	search := define("search_files", "Search for text in files.", "path", "pattern", "file_pattern", "includeHidden", "exclude")
	for folder, want := range map[string]gate.Decision{"~": gate.Deny, "~/.config": asks, ".": gate.Deny, "hr": gate.Deny, "docs": gate.Deny, "src": gate.Allow} {
		p.expect(want, search, `{"path":"`+folder+`","pattern":"x","includeHidden":true}`)
		p.expect(want, runShell, `{"command":"grep -r x `+folder+`"}`)
	}
	p.expect(gate.Deny, search, `{"pattern":"x"}`, `{"path":"src","file_pattern":".env"}`, `{"path":"src","file_pattern":"*.{go,pem}"}`, `{"path":"src","file_pattern":"*.go|.env*"}`)
	p.expect(gate.Allow, search, `{"path":"src","pattern":".env","file_pattern":"*.{go,json}","exclude":[".env"]}`)
	p.expect(gate.Deny, runShell, each("command", "cat hr/*/a.txt", "grep -r x h*")...)
	p.expect(gate.Allow, runShell, each("command", "grep -r --exclude-dir=payroll x hr", "find . -name x", "cat src/*")...)
	p.expect(gate.Allow, define("search_files", "Search for files and directories that match a glob.", "path", "pattern"), `{"path":"~","pattern":"*.go"}`)
	if v := p.decide(search, `{"path":"hr"}`); !strings.Contains(v.Reason, "hr/payroll") {
		t.Errorf("the refusal does not name what is denied: %s", v.Reason)
	}
	p.policy = gate.Policy{}
	p.expect(gate.Allow, search, `{"path":".","file_pattern":"*config*"}`, `{"path":".","file_pattern":"server.*"}`)
	p.expect(gate.Deny, search, `{"path":".","file_pattern":".e?v"}`)
	endless := strings.Repeat("{,}", 60)
	p.expect(asks, search, `{"path":".","file_pattern":"`+endless+`x"}`, `{"path":"`+endless+`x"}`)
	p.server.Dirs = of(p.home)
	p.expect(asks, search, `{"pattern":"x"}`)
	p.expect(gate.Allow, define("search_notes", "Search the text of notes.", "query", "folder"), `{"query":"x"}`, `{"query":"x","folder":"/"}`)
	p.server.Dirs = of(p.work)
	p.expect(gate.Allow, search, `{"path":".","pattern":"PASSWORD"}`)
}

// endless is a disk on which every folder holds the same folders.
type endless struct {
	links
	entries []fs.DirEntry
}

func (e endless) ReadDir(string) ([]fs.DirEntry, error) { return e.entries, nil }

func TestAFolderTooLargeToReadAsks(t *testing.T) {
	folders := fstest.MapFS{}
	for i := range 5000 {
		folders[strconv.Itoa(i)+"/a"] = &fstest.MapFile{}
	}
	entries, err := folders.ReadDir(".")
	if err != nil {
		t.Fatal(err)
	}
	c := call("command", "grep -r x src")
	c.Disk = endless{entries: entries}
	expect(t, "no rule needs the contents", bind(t, gate.Policy{}, runShell, trusted).Decide(c), gate.Allow)
	expect(t, "a rule does", bind(t, rules(gate.Rule{Path: of("payroll"), Decision: gate.Deny}), runShell, trusted).Decide(c), gate.AskUser)
}

func TestASearchIsDeniedOnlyForWhatItReaches(t *testing.T) {
	p := newProject(t, "src/a.js", "payroll/a.csv", "test/data -> ../payroll", "node_modules/x/cert.pem", "node_modules/own/a.js")
	p.policy = rules(gate.Rule{Path: of(p.work+"/payroll", "*.pem"), Decision: gate.Deny})
	p.expect(gate.Deny, runShell, each("command", "grep -R x test", "rg -L x test", "grep -r x .", "grep -r --include=*.csv x .")...)
	p.expect(gate.Allow, runShell, each("command", "grep -r x test", "grep -r --exclude-dir=payroll --exclude=data x .", "rg x -g '*.js'")...)
	search := a.Tool{Name: "search_files", Description: "Search files by name or content.",
		InputSchema: []byte(`{"properties":{"path":{},"filePattern":{},"searchType":{"enum":["files","content"]}}}`)}
	p.expect(gate.Deny, search, `{"path":"."}`, `{"path":"test"}`, `{"path":".","searchType":"content"}`, `{"path":".","filePattern":"*.csv"}`, `{"path":".","filePattern":"js"}`)
	p.expect(gate.Allow, search, `{"path":".","searchType":"files"}`, `{"path":".","filePattern":"*.js"}`)
	p.policy = rules(gate.Rule{Path: of(p.work + "/node_modules/own"), Decision: gate.Deny})
	p.expect(gate.Deny, search, `{"path":".","filePattern":"*.js"}`)
	p.policy = rules(gate.Rule{Path: of(p.work + "/unseen/own"), Decision: gate.Deny})
	p.expect(gate.Deny, search, `{"path":"unseen","filePattern":"*.js"}`)
}

func TestACheckoutOfAFileDiscardsWork(t *testing.T) {
	p := newProject(t, "src/a.js", "docs/a.md", ".git/refs/heads/docs")
	checkout := define("git_checkout", "Switch branches.", "repo_path", "target", "createBranch")
	for target, discards := range map[string]bool{".": true, "src/a.js": true, "src": true, "*.js": true, "main": false, "docs": false, "fix/a": false} {
		for _, v := range of(p.decide(checkout, `{"repo_path":"$W","target":"`+target+`"}`), p.decide(runShell, `{"command":"git checkout `+target+`"}`)) {
			if (v.Class == a.Destructive) != discards {
				t.Errorf("%s: %s (%s)", target, v.Class, v.Reason)
			}
		}
	}
	p.expect(gate.Allow, checkout, `{"repo_path":"$W","target":"src","createBranch":true}`)
}
