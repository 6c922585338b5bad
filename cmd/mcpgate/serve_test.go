//go:build unix

package main

import (
	"fmt"
	"os"
	"os/exec"
	"os/signal"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"syscall"
	"testing"

	"github.com/mcpgate/mcpgate/internal/testing/mcptest"
)

// served is the real program, with a scratch home.
type served struct {
	t       *testing.T
	home    string
	mock    *mcptest.Server
	cmd     *exec.Cmd
	in, out *os.File
	stderr  mcptest.Buffer
	exited  chan struct{}
}

func newServed(t *testing.T) *served {
	t.Parallel()
	mock := mcptest.NewServer(t, mcptest.Legacy, mcptest.Stdio).Tool(mcptest.ReadOnly("get_note"), mcptest.Echo)
	return &served{t: t, home: t.TempDir(), mock: mock, exited: make(chan struct{})}
}

func (s *served) check(err error) {
	s.t.Helper()
	if err != nil {
		s.t.Fatal(err)
	}
}

func (s *served) write(name, text string) (path string) {
	s.t.Helper()
	path = filepath.Join(s.home, name)
	s.check(os.MkdirAll(filepath.Dir(path), 0o700))
	s.check(os.WriteFile(path, []byte(text), 0o700))
	return path
}

func (s *served) start(command ...string) {
	s.t.Helper()
	stdin, in, err := os.Pipe()
	s.check(err)
	out, stdout, err := os.Pipe()
	s.check(err)
	s.in, s.out, s.cmd = in, out, exec.Command(command[0], command[1:]...)
	s.cmd.Stdin, s.cmd.Stdout, s.cmd.Stderr, s.cmd.Dir = stdin, stdout, &s.stderr, s.t.TempDir()
	s.cmd.Env = append(mcptest.Isolate(s.t.TempDir()), "HOME="+s.home, "XDG_CONFIG_HOME="+s.home, "GORACE=atexit_sleep_ms=0", "NOT_FOR_SERVERS=1")
	s.check(s.cmd.Start())
	_, _ = stdin.Close(), stdout.Close()
	go func() {
		defer close(s.exited)
		_ = s.cmd.Wait() // returns once no descendant holds stderr; tests read ProcessState
	}()
	s.t.Cleanup(func() {
		_, _ = in.Close(), out.Close()
		_ = s.cmd.Process.Signal(syscall.SIGTERM)
		mcptest.Receive(s.t, s.exited)
		if log := s.stderr.String(); s.t.Failed() || strings.Contains(log, "DATA RACE") {
			s.t.Errorf("stderr:\n%s", log)
		}
	})
}

func (s *served) connect(command ...string) *mcptest.Client {
	s.t.Helper()
	s.start(command...)
	return mcptest.DialStdio(s.t, s.in, s.out, mcptest.ClientOptions{})
}

func (s *served) awaitLog(text string, times int) {
	s.t.Helper()
	mcptest.Eventually(s.t, "the log says "+text, func() bool { return strings.Count(s.stderr.String(), text) >= times })
}

func (s *served) wantRuns(client *mcptest.Client, tool string, want bool) {
	s.t.Helper()
	if reply := client.CallTool(tool, `{}`); (reply.Text() == `{}`) != want {
		s.t.Fatalf("want it to run: %v; got %s", want, reply.Line)
	}
}

func (s *served) awaitGone(pid string) {
	s.t.Helper()
	mcptest.Eventually(s.t, "process "+pid+" has gone", func() bool {
		stat, _ := os.ReadFile("/proc/" + pid + "/stat")
		return strings.Contains(string(stat), ") Z ") || exec.Command("sh", "-c", `kill -0 "$0"`, pid).Run() != nil
	})
}

// wrapped is a server that leaves a grandchild behind, which ignores its input and SIGTERM.
func (s *served) wrapped() (command []string, grandchildren func() []string) {
	pids := filepath.Join(s.home, "pids")
	script := s.write("wrapper", "#!/bin/sh\n(trap '' TERM; exec sleep 120) >/dev/null 2>&1 &\necho $! >>'"+pids+"'\n\"$@\"\n")
	return append([]string{"/bin/sh", script}, s.mock.Command()...), func() []string {
		data, err := os.ReadFile(pids)
		s.check(err)
		return strings.Fields(string(data))
	}
}

func TestServeTakesItsServersWithIt(t *testing.T) {
	if signal.Ignored(syscall.SIGHUP) { // under nohup; children inherit an ignored signal, but not a caught one
		signal.Notify(make(chan os.Signal, 1), syscall.SIGHUP)
	}
	send := func(number syscall.Signal) func(*served) error {
		return func(s *served) error { return s.cmd.Process.Signal(number) }
	}
	for name, c := range map[string]struct {
		launcher []string
		end      func(*served) error
		code     int
	}{
		"stdin closes": {end: func(s *served) error { return s.in.Close() }},
		"SIGTERM":      {end: send(syscall.SIGTERM)},
		"SIGINT":       {end: send(syscall.SIGINT)},
		"SIGHUP":       {end: send(syscall.SIGHUP)},
		"SIGKILL":      {end: send(syscall.SIGKILL), code: -1},
		"parent dies":  {launcher: []string{"sh", "-c", `"$@"; exit`, "sh"}, end: send(syscall.SIGKILL), code: -1},
	} {
		t.Run(name, func(t *testing.T) {
			s := newServed(t)
			command, grandchildren := s.wrapped()
			s.wantRuns(s.connect(slices.Concat(c.launcher, []string{"mcpgate", "serve", "--trust", "--"}, command)...), "get_note", true)
			s.check(c.end(s))
			mcptest.Receive(t, s.exited)
			if code := s.cmd.ProcessState.ExitCode(); code != c.code {
				t.Errorf("exit code %d, want %d", code, c.code)
			}
			s.awaitGone(fmt.Sprint(s.mock.Processes()[0].PID))
			s.awaitGone(grandchildren()[0])
		})
	}
}

func TestServeAnswersWhatCameBeforeStdinClosed(t *testing.T) {
	s := newServed(t)
	client := s.connect(append([]string{"mcpgate", "--log-level", "debug", "serve", "--trust", "--"}, s.mock.Command()...)...)
	client.Tools()
	call := client.Start("tools/call", mcptest.ToolParams("get_note", `{}`))
	s.check(s.in.Close())
	if reply := call.Wait(); reply.Text() != `{}` {
		t.Errorf("got %s", reply.Line)
	}
	mcptest.Receive(t, s.exited)
	for _, m := range client.All() {
		if !m.Versioned {
			t.Errorf("stdout carried %q", m.Line)
		}
	}
}

func (s *served) config(decision string) string {
	return fmt.Sprintf("mcpServers: {a: {%s, trust: true}}\ngate: {rules: [{tool: '*', decision: %s}]}\n", s.mock, decision)
}

func TestServeReloadsOnEveryKindOfSave(t *testing.T) {
	s := newServed(t)
	path := s.write("gate.yaml", s.config("allow"))
	client := s.connect("mcpgate", "serve", "-c", "~/gate.yaml")
	link := func(text string) error {
		s.check(os.Symlink(s.write(fmt.Sprint("target", len(text)), text), path+".link"))
		return os.Rename(path+".link", path)
	}
	for i, save := range []func(text string) error{
		func(text string) error { return os.WriteFile(path, []byte(text), 0o600) },
		func(text string) error { return os.Rename(s.write("new", text), path) },
		func(text string) error { s.check(os.Remove(path)); return os.WriteFile(path, []byte(text), 0o600) },
		link, link,
	} {
		s.check(save(s.config([]string{"deny", "allow"}[i%2])))
		s.awaitLog("config reloaded", i+1)
		s.wantRuns(client, "a__get_note", i%2 == 1)
	}
	if starts := len(s.mock.Processes()); starts != 1 {
		t.Errorf("the server was started %d times", starts)
	}
}

func TestServeKeepsTheLastGoodConfig(t *testing.T) {
	s := newServed(t)
	s.write("mcpgate/mcpgate.yaml", s.config("deny"))
	client := s.connect("mcpgate", "serve")
	for i, text := range []string{"", "gate: {rules: [", s.config("alow"), s.config("allow") + "max_message: 1MiB"} {
		s.write("mcpgate/mcpgate.yaml", text)
		s.awaitLog("keeping the last good one", i+1)
		if reply := client.CallTool("a__get_note", `{}`); !reply.Decision().Get("status").Is("denied") {
			t.Errorf("after saving %q: %s", text, reply.Line)
		}
	}
	s.write("mcpgate/mcpgate.yaml", s.config("allow"))
	s.awaitLog("config reloaded", 1)
	s.wantRuns(client, "a__get_note", true)
}

func TestServeLeavesNothingBehindAReload(t *testing.T) {
	s := newServed(t)
	command, grandchildren := s.wrapped()
	save := func(n int) string {
		return s.write("gate.yaml", fmt.Sprintf("mcpServers: {a: {command: %s, args: ['%s'], env: {N: %d}, trust: true}}",
			command[0], strings.Join(command[1:], "', '"), n))
	}
	client := s.connect("mcpgate", "serve", "-c", save(0))
	for n := 1; n <= 2; n++ {
		s.wantRuns(client, "a__get_note", true)
		save(n)
		s.mock.Await("initialize", n+1)
		s.awaitGone(grandchildren()[n-1])
	}
}

func TestServeLaunchesAsTheConfigSays(t *testing.T) {
	s := newServed(t)
	command := s.mock.Command()
	s.write("my srv/bin/only-here", "#!/bin/sh\nexec '"+strings.Join(command, "' '")+"' \"$@\"\n")
	config := "\ufeff" + strings.ReplaceAll(`{ // a client's own file
	"mcpServers": {
		"GitHub": {"command": "only-here", "args": ["~/my srv", "https://x.example//y"], "cwd": "~/my srv", "trust": true,
			"env": {"PATH": "${HOME}/my srv/bin", "MY_Token": "${UNSET:-kept}"}},
		/* these cost only themselves */
		"unset": {"command": "${NOPE}"},
		"missing": {"command": "only-here"},
	},
}`, "\n", "\r\n")
	s.wantRuns(s.connect("mcpgate", "serve", "-c", s.write("client.json", config)), "GitHub__get_note", true)
	process := s.mock.Processes()[0]
	dir := filepath.Join(s.home, "my srv")
	if filepath.Base(process.Dir) != "my srv" || !slices.Equal(process.Args, []string{dir, "https://x.example//y"}) ||
		!slices.Contains(process.Env, "MY_Token=kept") || slices.Contains(process.Env, "NOT_FOR_SERVERS=1") {
		t.Errorf("it was started as %+v", process)
	}
	s.awaitLog("NOPE", 1)
	s.awaitLog("only-here", 1)
}

func TestServeOverHTTP(t *testing.T) {
	s := newServed(t)
	s.start("mcpgate", "serve", "--http", "127.0.0.1:0", "-c", s.write("gate.yaml", s.config("allow")))
	s.awaitLog("/mcp", 1)
	url := regexp.MustCompile(`http://\S+/mcp`).FindString(s.stderr.String())
	s.check(s.in.Close()) // which means nothing here
	for _, era := range []mcptest.Era{mcptest.Legacy, mcptest.Modern} {
		s.wantRuns(mcptest.DialHTTP(t, url, mcptest.ClientOptions{Era: era}), "a__get_note", true)
	}
	s.check(s.cmd.Process.Signal(syscall.SIGTERM))
	mcptest.Receive(t, s.exited)
	s.awaitGone(fmt.Sprint(s.mock.Processes()[0].PID))
}

func TestServeRefusesOtherMachinesWithoutAuthentication(t *testing.T) {
	for _, address := range []string{":0", "0.0.0.0:0", "[::]:0"} {
		t.Run(address, func(t *testing.T) {
			s := newServed(t)
			s.start("mcpgate", "serve", "--http", address, "-c", s.write("gate.yaml", s.config("allow")))
			mcptest.Receive(t, s.exited)
			if s.cmd.ProcessState.ExitCode() != 2 || !strings.Contains(s.stderr.String(), "no authentication") || len(s.mock.Processes()) > 0 {
				t.Errorf("%v, with %d servers started", s.cmd.ProcessState, len(s.mock.Processes()))
			}
		})
	}
}
