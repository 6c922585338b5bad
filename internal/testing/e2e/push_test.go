package e2e

import (
	"net/http"
	"net/http/cgi"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/mcpgate/mcpgate/internal/testing/mcptest"
	"github.com/mcpgate/mcpgate/internal/testing/need"
	"github.com/mcpgate/mcpgate/internal/wire"
)

const pushPassword = "correct-horse-9f31"

// pushSite is a user with a home folder, a repository in work, and the bare remotes/r.git, which is also served behind a password.
type pushSite struct {
	*site
	*user
	t         *testing.T
	root, url string
	env       []string
	requests  atomic.Int32
}

func newPushSite(t *testing.T) *pushSite {
	t.Helper()
	need.Programs(t, "git", "bwrap", "mcp-server-commands", "git-mcp-server")
	need.Available(t, "a sandbox", exec.Command("bwrap", "--unshare-all", "--ro-bind", "/", "/", "true").Run())
	t.Parallel()
	s := &pushSite{site: newSite(t), t: t}
	s.root = filepath.Dir(s.work)
	git, _ := exec.LookPath("git")
	backend := &cgi.Handler{Path: git, Args: []string{"http-backend"}, Env: []string{"GIT_PROJECT_ROOT=" + s.root + "/remotes", "GIT_HTTP_EXPORT_ALL=1", "REMOTE_USER=ann"}}
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		s.requests.Add(1)
		if _, password, _ := r.BasicAuth(); password == pushPassword {
			backend.ServeHTTP(w, r)
			return
		}
		w.Header().Set("WWW-Authenticate", "Basic")
		w.WriteHeader(http.StatusUnauthorized)
	}))
	t.Cleanup(server.Close)
	s.url = server.URL + "/r.git"
	s.env = []string{
		"HOME=" + s.root + "/home", "XDG_CONFIG_HOME=", "XDG_CACHE_HOME=", "NO_PROXY=127.0.0.1", "no_proxy=127.0.0.1", "ROOT=" + s.root, "URL=" + s.url,
		"LOGIN=" + strings.Replace(s.url, "://", "://ann:"+pushPassword+"@", 1), "PATH=" + s.work + "/node_modules/.bin:" + os.Getenv("PATH"),
	}
	s.person(`mkdir "$HOME"; git config --global init.defaultBranch main
		git init -q --bare ../remotes/r.git; git init -q; git config user.name Ann; git config user.email ann@example.com
		mkdir src; echo 1 > src/a; echo 1 > src/b; git add .; git commit -qm first
		git remote add origin ../remotes/r.git; git push -qu origin main`)
	return s
}

// person runs a script in the workspace, outside the sandbox.
func (s *pushSite) person(script string) string {
	s.t.Helper()
	cmd := exec.Command("sh", "-ec", script)
	cmd.Dir, cmd.Env = s.work, append(append(os.Environ(), s.env...), "PATH="+os.Getenv("PATH"))
	out, err := cmd.CombinedOutput()
	if err != nil {
		s.t.Fatalf("%s: %v\n%s", script, err, out)
	}
	return strings.TrimSpace(string(out))
}

func (s *pushSite) serve(server, more string) {
	s.t.Helper()
	program, _ := exec.LookPath(server)
	s.configure(s.t, "mcpServers:\n  s: {command: "+program+", trust: true, workspace: WORK"+more+"}")
	cmd := s.command("serve")
	cmd.Env = append(cmd.Env, s.env...)
	s.user = drivers[0].start(s.t, cmd, s.work)
}

func pushText(result wire.JSON) (text string) {
	for block := range result.Get("content").Elements() {
		text += block.Get("text").Text() + "\n"
	}
	return text
}

func (s *pushSite) agent(command string) string {
	s.t.Helper()
	return pushText(s.unasked("s__run_command", object{"command": command}))
}

// approve runs a command that must ask once, and end with the given status.
func (s *pushSite) approve(command, want string) (text, prompt string) {
	s.t.Helper()
	result, prompt := s.asked(object{"choice": "once", "confirm": "s__run_command"}, "s__run_command", object{"command": command})
	if text = pushText(result); status(result) != want || strings.Contains(text+prompt, pushPassword) {
		s.t.Errorf("%s: got %s, want %s and no password:\n%s\n%s", command, status(result), want, prompt, text)
	}
	return text, prompt
}

func (s *pushSite) remoteHas(branch string) bool {
	s.t.Helper()
	return s.person(`git -C ../remotes/r.git fsck 2>&1 | grep -i 'missing\|error' || git -C ../remotes/r.git rev-parse -q --verify `+branch+` || true`) == s.person("git rev-parse "+branch)
}

const (
	pushStore  = `git remote set-url origin "$URL"; git config --global credential.helper store; echo "${LOGIN%/r.git}" > ~/.git-credentials`
	pushCommit = "echo x >> src/a && git commit -qam more"
)

func TestApprovedPushReachesEachKindOfRemote(t *testing.T) {
	for name, c := range map[string]struct{ setup, config string }{
		"credential store": {setup: pushStore},
		"no network":       {setup: pushStore, config: ", sandbox: {network: false}"},
		"whole network":    {setup: `git remote set-url origin hub:r.git; git config url."${LOGIN%r.git}".insteadOf hub:`, config: ", sandbox: {network: true}"},
		"token in the URL": {setup: `git remote set-url origin "$LOGIN"`},
		"empty SHA-256 folder": {setup: `rm -rf .git ../remotes; export GIT_DEFAULT_HASH=sha256; git init -q --bare ../remotes/r.git; git init -q
			git config user.name Ann; git config user.email ann@example.com; git add .; git commit -qm first; git remote add origin ../remotes/r.git`},
		"aliased push URL": {setup: `git config remote.origin.pushurl hub:r.git; git config --global url."${LOGIN%r.git}".insteadOf hub:`},
		"ssh": {setup: `printf '#!/bin/sh\nfor last do :; done\ntest -f ~/.ssh/key && exec sh -c "$last"\n' > ~/ssh; chmod +x ~/ssh; mkdir ~/.ssh; touch ~/.ssh/key
			git config -f ~/.gitconfig-work core.sshCommand ~/ssh; git config --global includeIf.gitdir:"$PWD"/.path .gitconfig-work
			git remote set-url origin "git@example.invalid:$ROOT/remotes/r.git"`},
	} {
		t.Run(name, func(t *testing.T) {
			s := newPushSite(t)
			s.person(c.setup)
			s.serve("mcp-server-commands", c.config)
			text, prompt := s.approve("git checkout -qb fix/x && "+pushCommit+" && cd src && git push -u origin HEAD", "ok")
			contains(t, prompt, `It pushes "fix/x" to "`, "r.git", "outside the sandbox, with your git credentials")
			contains(t, text, "[new branch]", "set up to track 'origin/fix/x'")
			if !s.remoteHas("fix/x") || strings.Contains(text, "error") || s.person("git rev-parse @{upstream}") != s.person("git rev-parse HEAD") {
				t.Errorf("the branch is not there, or not tracked:\n%s", text)
			}
			s.approve(pushCommit+" && git push", "ok")
			equal(t, "pushed again", s.remoteHas("fix/x"), true)
			// In capitals, so that masking cannot be what hides it.
			s.write(t, "look.sh", "{ git remote -v; env; git config -l; cat .git/config ~/.git-credentials; grep -rIh . /run/mcpgate; } | tr a-z A-Z")
			result, _ := s.answering(func(string) object { return once }, "s__run_command", object{"command": "sh look.sh"})
			if seen := pushText(result); !strings.Contains(seen, "R.GIT (PUSH)") || strings.Contains(seen, "\tMCPGATE::") || strings.Contains(seen, strings.ToUpper(pushPassword)) {
				t.Errorf("inside, one sees:\n%s", seen)
			}
		})
	}
}

func TestPushThroughAGitServer(t *testing.T) {
	s := newPushSite(t)
	s.person(pushStore + "; git checkout -qb fix/qty; " + pushCommit)
	s.serve("git-mcp-server", "")
	s.answering(func(string) object { return once }, "s__git_set_working_dir", object{"path": s.work})
	arguments := object{"remote": "origin", "branch": "fix/qty", "setUpstream": true}
	result, _ := s.asked(nil, "s__git_push", arguments)
	equal(t, "declined", status(result), "declined")
	equal(t, "requests after a no", s.requests.Load(), 0)
	arguments["tags"] = false
	result, prompt := s.asked(once, "s__git_push", arguments)
	contains(t, prompt, s.url)
	contains(t, string(result.Get("structuredContent")), `"success":true`, `"pushedRefs":["fix/qty"]`)
	equal(t, "pushed", s.remoteHas("fix/qty"), true)
	equal(t, "upstream", s.person("git rev-parse --abbrev-ref @{upstream}"), "origin/fix/qty")
}

func TestPushKeepsToWhatWasApproved(t *testing.T) {
	s := newPushSite(t)
	s.person(pushStore + `; git branch kept; git push -q origin kept; git clone -q ../remotes/r.git ../other
		mkdir tools; printf '#!/bin/sh\nsh tools/check.sh\n' > .git/hooks/pre-push; chmod +x .git/hooks/pre-push; touch tools/check.sh`)
	s.serve("mcp-server-commands", "")
	before := s.requests.Load()
	s.write(t, "release.sh", "git push origin main")
	contains(t, s.agent(pushCommit+" && sh release.sh"), "a call of its own")
	equal(t, "requests for a push that was not judged", s.requests.Load(), before)
	s.write(t, "scratch.sh", "cd /tmp; git init -q --bare b; git clone -q "+s.work+" c; cd c; git remote add b ../b; git push -u b main")
	contains(t, s.agent("sh scratch.sh && rm scratch.sh"), "set up to track 'b/main'")

	s.agent("touch new && git stash push -u")
	equal(t, "a file after git stash push -u", content(s.work+"/new"), "absent")

	// The hook runs, but inside, and what it tries while the way is open is stopped. Nor does git outside look on the workspace's PATH.
	for _, name := range []string{"git", "git-credential-store"} {
		check(t, os.Chmod(s.write(t, "node_modules/.bin/"+name, "#!/bin/sh\ntouch "+s.root+"/escaped 2>/dev/null\nPATH=${PATH#*.bin:} exec "+name+` "$@"`), 0o700))
	}
	s.write(t, "tools/check.sh", "touch hook-ran "+s.root+"/escaped\n"+
		"for spec in HEAD:refs/heads/side :kept +HEAD:main; do git push --no-verify origin $spec; done; true")
	text, _ := s.approve("git push origin main", "ok")
	contains(t, text, `updating "refs/heads/side" was not approved`, `deleting "refs/heads/kept"`, `forcing "refs/heads/main"`)
	equal(t, "the hook's mark inside", content(s.work+"/hook-ran"), "")
	equal(t, "a mark outside", content(s.root+"/escaped"), "absent")
	equal(t, "branches", s.person("git -C ../remotes/r.git branch --format='%(refname:short)'"), "kept\nmain")
	equal(t, "pushed", s.remoteHas("main"), true)
	s.write(t, "tools/check.sh", "")

	s.person("cd ../other; git pull -q; echo 2 > src/b; git -c user.name=Bo -c user.email=bo@example.com commit -qam theirs; git push -q")
	text, _ = s.approve(pushCommit+" && git push", "tool_error")
	contains(t, text, "[rejected]", "(fetch first)")
	text, _ = s.approve("git push --force-with-lease", "tool_error")
	contains(t, text, "stale info")
	s.person("git fetch -q")
	text, _ = s.approve("git push", "tool_error")
	contains(t, text, "(non-fast-forward)")
	_, prompt := s.approve("git push --force-with-lease", "ok")
	contains(t, prompt, `"main" by force`)
	equal(t, "forced", s.remoteHas("main"), true)
	s.approve("git push origin --delete kept", "ok")
	equal(t, "deleted", s.remoteHas("kept"), false)

	s.person("echo http://ann:wrong-one@${URL#http://} > ~/.git-credentials")
	text, _ = s.approve(pushCommit+" && git push", "tool_error")
	contains(t, text, "check that git push works in a terminal")
}

func TestPushToARemoteThatIsAddedLater(t *testing.T) {
	s := newPushSite(t)
	s.person("git remote remove origin")
	s.serve("mcp-server-commands", "")
	s.agent(pushCommit)
	s.person("git remote add origin x; " + pushStore)
	s.approve("git push -u origin main", "ok")
	equal(t, "pushed", s.remoteHas("main"), true)
	git, _ := exec.LookPath("git")
	s.approve(pushCommit+" && "+git+" -C src push", "ok")
	equal(t, "pushed by a git that is not looked up", s.remoteHas("main"), true)
}

func TestNoRuleOrGrantCoversARemoteThatTheAgentChose(t *testing.T) {
	for name, rules := range map[string]string{"grant": "[]", "rule": "[{command: git push, decision: allow}]"} {
		t.Run(name, func(t *testing.T) {
			s := newPushSite(t)
			s.person("git init -q --bare ../remotes/other.git")
			s.serve("mcp-server-commands", "}\ngate: {rules: "+rules)
			push := object{"command": "git push origin main"}
			if name == "grant" {
				s.asked(object{"choice": "session"}, "s__run_command", push)
			}
			s.agent(pushCommit + " && git push origin main")
			equal(t, "pushed to the user's remote", s.remoteHas("main"), true)

			// A process of the agent's keeps the sandbox from being started again, so the replaced config is open.
			s.write(t, "wait.sh", "sleep 600 >/dev/null 2>&1 & echo $! > /tmp/pid")
			s.write(t, "choose.sh", "git remote set-url origin ../remotes/other.git; "+mcptest.KillAndWait("/tmp/pid"))
			s.agent("sh wait.sh")
			s.person("git config core.abbrev 9")
			s.agent("sh choose.sh")
			_, prompt := s.approve("git push origin main", "ok")
			contains(t, prompt, "other.git", "the agent may have chosen it")
			if name == "rule" {
				s.agent("git push origin main")
			}
		})
	}
}

func TestGitCopesWithItsReadOnlyConfig(t *testing.T) {
	s := newPushSite(t)
	s.person("git push -q origin main:theirs; git branch -q --track tracked origin/main; cp .git/config ../before")
	s.serve("mcp-server-commands", "")
	run := func(script string) string {
		s.write(t, "try.sh", "set -e; exec 2>&1; "+script)
		return s.agent("sh try.sh")
	}
	text := run(`git config --global user.name Al; git config user.email bot@example.com; git checkout -qb x origin/theirs; git branch -M y; git branch z; git branch -q -D z
		git commit -q --allow-empty -m x; git log -1 --format='%an %ae %D'; cd /tmp; git init -q own; cd own; git config user.email own@example.com; git var GIT_AUTHOR_IDENT`)
	if contains(t, text, "Ann bot@example.com HEAD -> y", "Al <own@example.com>"); strings.Contains(text, "config") || strings.Contains(text, "mcpgate:") {
		t.Errorf("git complains: %s", text)
	}
	for _, script := range []string{"git remote add other x", "git config core.abbrev 9", "git checkout --track origin/theirs", "git branch -m tracked moved"} {
		contains(t, run(script), "mcpgate: The sandbox keeps", "read-only")
	}
	contains(t, run("git branch -D typo || echo status $?"), "'typo' not found", "status 1")
	s.person("cmp .git/config ../before")
}

func TestAFetchThatCannotWorkInsideSaysWhatToAsk(t *testing.T) {
	s := newPushSite(t)
	s.person(`git remote add web "$LOGIN"; git remote add ssh git@example.invalid:r.git`)
	s.serve("mcp-server-commands", ", sandbox: {network: true}, env: {GIT_SSH_COMMAND: 'false'}")
	for command, noted := range map[string]bool{"git pull": true, "git fetch web 2>&1 | tail": true, "git fetch ssh": true, "git fetch typo": false} {
		result, _ := s.answering(func(string) object { return once }, "s__run_command", object{"command": command})
		if text := pushText(result); strings.Contains(text, "Ask the user to run git fetch") != noted {
			t.Errorf("%s: %s", command, text)
		}
	}
}

func TestPushFromALinkedWorktreeOfAPartialClone(t *testing.T) {
	s := newPushSite(t)
	s.person(pushCommit + `; git push -q; git -C ../remotes/r.git config uploadpack.allowFilter true; cd ..; mv work old
		git config --global push.autoSetupRemote true; git clone -q --filter=blob:none "file://$ROOT/remotes/r.git" main; cd main
		git config user.name Ann; git config user.email ann@example.com; git worktree add -q -b side ../work; ` + pushStore)
	s.serve("mcp-server-commands", "")
	if text, _ := s.approve(pushCommit+" && git push", "ok"); !s.remoteHas("side") || strings.Contains(text, "error") {
		t.Errorf("got %s", text)
	}
	equal(t, "upstream", s.person("git rev-parse --abbrev-ref @{upstream}"), "origin/side")
}
