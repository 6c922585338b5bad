package gate_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/mcpgate/mcpgate/gate"
	"github.com/mcpgate/mcpgate/internal/machine"
)

// repositories makes ~/work an everyday repository, and ~/work/odd one that runs a program.
func repositories(t *testing.T) gate.Server {
	return newProject(t, "odd/src/a",
		".git/config = [core]\nfsmonitor = true", ".git/HEAD = ref: refs/heads/main", ".git/refs/a", ".git/objects/info/a",
		"odd/.git/config = [core]\nfsmonitor = ./watch", "odd/.git/HEAD = ref: refs/heads/main", "odd/.git/refs/a", "odd/.git/objects/info/a").server
}

func callOnRealDisk(pairs ...any) gate.Call {
	return gate.Call{Arguments: object(pairs...), Disk: &machine.Disk{}}
}

func TestGitAsksWhereTheRepositoryRunsAProgram(t *testing.T) {
	s := repositories(t)
	allowsGit := rules(gate.Rule{Command: of("git"), Decision: gate.Allow})
	for script, runs := range map[string]bool{
		"git status": true, "git -C odd log --oneline": true, `cd "$(git rev-parse --show-toplevel)" && git status`: true,
		"git -C odd status": false, "cd odd/src && git diff": false, "env -C odd git status": false, "cd odd; go list -json": false,
		"git -C odd add src": false, `for d in */; do git -C "$d" status; done`: false,
		`cd odd && cd "$(git rev-parse --show-toplevel)" && git status`: false, `cd "$(git rev-parse --show-toplevel)" && git -C odd status`: false,
	} {
		if v := bind(t, allowsGit, runShell, s).Decide(callOnRealDisk("command", script)); v.Runs() != runs {
			t.Errorf("%s: %s (%s)", script, v.Decision, v.Reason)
		}
	}
	status := bind(t, gate.Policy{}, define("git_status", "Shows the working tree status.", "repo_path"), s)
	expect(t, "the usual repository", status.Decide(callOnRealDisk("repo_path", s.Dirs[0])), gate.Allow)
	if status.Decide(callOnRealDisk("repo_path", "odd")).Runs() {
		t.Error("git_status runs the program")
	}
	s.Dirs = of(s.Dirs[0] + "/odd")
	if bind(t, gate.Policy{}, define("git_diff", "Shows changes.", "path"), s).Decide(callOnRealDisk()).Runs() {
		t.Error("git_diff runs the program of the server's own folder")
	}
}

func TestGrantForARepositorysProgramNamesIt(t *testing.T) {
	s := repositories(t)
	tool, c := bind(t, gate.Policy{}, runShell, s), callOnRealDisk("command", "git status", "cwd", "odd")
	v := tool.Decide(c)
	if got := fmt.Sprint(v.Offer); len(v.Offer) != 1 || !strings.Contains(got, "core.fsmonitor of "+s.Dirs[0]+"/odd/.git/config") {
		t.Fatal(got)
	}
	c.Grants = v.Offer
	expect(t, "again", tool.Decide(c), gate.Allow)
}

func TestFilesChangeWhatACommandDoes(t *testing.T) {
	s := newProject(t, "a/x.txt", "a/x - y.txt", "a/app.db", "b/-oz.txt", "c/d/x -oz.txt").server
	tool := bind(t, gate.Policy{}, runShell, s)
	for script, runs := range map[string]bool{
		"cd a && sort *": true, "cd b && sort ./*": true, "cd b && sort -- *": true, "cd b && sort *.go": true, "cd b && cat *": true,
		"ls a | xargs wc": true, "find a -name '*.txt' | xargs sort": true,
		"cd b && sort *": false, "cd b && find *": false, `cd b && for f in *.txt; do sort "$f"; done`: false,
		"cd b && ls | xargs wc": false, "wc $(ls b)": false, "find c -name '*.txt' | xargs sort": false,

		"sqlite3 a/app.db .tables": true, "sqlite3 :memory: 'select 1'": true, "sqlite3 -readonly new.db .tables": true, "sqlite3 new.db .tables": false,
	} {
		if v := tool.Decide(callOnRealDisk("command", script)); v.Runs() != runs || v.Offer != nil {
			t.Errorf("%s: %s (%s), offering %v", script, v.Decision, v.Reason, v.Offer)
		}
	}
}

func TestProjectSettingsMakeAReaderAsk(t *testing.T) {
	s := newProject(t, "plain/x.txt", "own/.yarnrc.yml", "own/.npmrc", "own/.cargo/config.toml", "own/src/x.txt").server
	tool := bind(t, gate.Policy{}, runShell, s)
	for script, runs := range map[string]bool{
		"cd plain && yarn why a": true, "cd plain && cargo tree": true, "npm -C plain view a": true, "cd own && npm ls": true,
		"cd own && yarn why a": false, "cd own && yarn help": false, "cd own/src && cargo tree": false, "npm -C own view a": false,
		"npm view a --prefix own": false, `cd "$(git rev-parse --show-toplevel)" && cargo tree`: false,
	} {
		if v := tool.Decide(callOnRealDisk("command", script)); v.Runs() != runs {
			t.Errorf("%s: %s (%s)", script, v.Decision, v.Reason)
		}
	}
}

func TestRuleAllowsACommitWithAConstantMessage(t *testing.T) {
	tool := bind(t, gate.Policy{Rules: []gate.Rule{{Name: "commit", Command: of("git commit"), Decision: gate.Allow}}}, runShell, newProject(t).server)
	expect(t, "constant", tool.Decide(callOnRealDisk("command", "git commit -m \"$(cat <<'EOF'\nFix $a\n\nIt's done (really).\nEOF\n)\"")), gate.Allow)
	expect(t, "expanded", tool.Decide(callOnRealDisk("command", "git commit -m \"$(cat <<EOF\nFix $a\nEOF\n)\"")), gate.ApprovalRequired)
}
