package config

import (
	"bytes"
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/spf13/pflag"
	"golang.org/x/text/encoding/unicode"
	"pgregory.net/rapid"

	"github.com/mcpgate/mcpgate/annotations"
	"github.com/mcpgate/mcpgate/gate"
)

var sameConfig = map[string]string{
	"c.yaml": `x-base: &base {command: npx, trust: false}
mcpServers:
  GitHub.com:
    <<: *base
    args: [-y, 1.10, true, "https://a.example//b"]
    env: {MY_Token: é, my_token: 8080}
    trust: True
    timeout: 90s
    max_result: 1MiB
    tools:
      Rm: {class: destructive, arguments: {Path: path}}
      RM: {level: low, hidden: true, retry: safe, alias: rm2}
gate:
  matrix: {destructive: deny}
  rules:
    - {tool: " a* ", class: [write_local], decision: ask_user, self_approval: false}
  budgets: {calls: 1000, per: 1d}
approval: {via: console, wait: 5m}
`,
	"c.json": `// Servers
{"mcpServers": {"GitHub.com": { /* inline */
  "command": "npx", "args": ["-y", 1.10, true, "https://a.example//b",],
  "env": {"MY_Token": "\u00e9", "my_token": 8080, "GONE": null}, "cwd": null,
  "trust": true, "timeout": "1m30s", "max_result": 1048576,
  "tools": {"Rm": {"class": "destructive", "arguments": {"Path": "path"}},
            "RM": {"level": "low", "hidden": true, "retry": "safe", "alias": "rm2"}}}},
 "gate": {"matrix": {"destructive": "deny"},
  "rules": [{"tool": ["a*"], "class": "write_local", "decision": "ask_user", "self_approval": false}],
  "budgets": [{"calls": 1000.0, "per": "24h"}]},
 "approval": {"via": ["console"], "wait": "5m"},
} // no line end`,
	"c.toml": `approval.via = "console"
approval.wait = "5m"
[mcpServers."GitHub.com"]
command = "npx" # comment
args = ["-y", 1.10, true, "https://a.example//b"]
env = { MY_Token = "é", my_token = 8_080 }
trust = true
timeout = "90s"
max_result = 0x100000
tools.Rm = { class = "destructive", arguments.Path = "path" }
[mcpServers."GitHub.com".tools.RM]
level = "low"
hidden = true
retry = "safe"
alias = "rm2"
[[gate.rules]]
tool = "a*"
class = "write_local"
decision = "ask_user"
self_approval = false
[[gate.budgets]]
calls = 1_000
per = "1d"
[gate.matrix]
destructive = "deny"
`,
}

func TestEveryFormatAsPeopleSaveIt(t *testing.T) {
	wantServer := serverWith("GitHub.com", Stdio, func(s *Server) {
		s.Command, s.Args = "npx", []string{"-y", "1.10", "true", "https://a.example//b"}
		s.Env = map[string]string{"MY_Token": "é", "my_token": "8080"}
		s.Trust, s.Timeout, s.MaxResult = true, 90*time.Second, 1<<20
		s.Tools = map[string]Tool{
			"Rm": {Override: gate.Override{Class: annotations.Destructive, Arguments: map[string]gate.ArgumentKind{"Path": gate.ArgumentPath}}},
			"RM": {Override: gate.Override{Level: annotations.Low}, Hidden: true, RetrySafe: true, Alias: "rm2"},
		}
	})
	wantPolicy := gate.Policy{
		Mode: gate.Enforce, AutoApprove: "low",
		Matrix:  map[annotations.Class]gate.Decision{annotations.Destructive: gate.Deny},
		Rules:   []gate.Rule{{Tool: []string{"a*"}, Class: []annotations.Class{annotations.WriteLocal}, Decision: gate.AskUser, SelfApproval: new(false)}},
		Budgets: []gate.Budget{{Calls: 1000, Per: 24 * time.Hour}},
	}
	for name, text := range sameConfig {
		little, _ := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(text)
		big, _ := unicode.UTF16(unicode.BigEndian, unicode.UseBOM).NewEncoder().String(text)
		for way, saved := range map[string]string{
			"plain": text, "bom": "\uFEFF" + text, "crlf": strings.ReplaceAll(text, "\n", "\r\n"), "utf-16le": little, "utf-16be": big,
		} {
			t.Run(name+"/"+way, func(t *testing.T) {
				config := mustParse(t, name, saved)
				equal(t, "servers", config.Servers, []Server{wantServer})
				equal(t, "policy", config.Gate, wantPolicy)
				equal(t, "approval", config.Approval, Approval{Via: []Channel{Console}, Wait: 5 * time.Minute})
			})
		}
	}
}

func TestDefaultFile(t *testing.T) {
	home := tempHome(t)
	t.Setenv("MCPGATE_STATE_DIR", "~/state")
	t.Chdir(filepath.Dir(write(t, filepath.Join(home, "project", "mcpgate.yaml"), "max_name: 20")))
	config, err := Load("")
	if err != nil {
		t.Fatal(err)
	}
	equal(t, "without a file", *config, Config{
		StateDir: filepath.Join(home, "state"), MaxName: 48, MaxMessage: 64 << 20, Drain: 25 * time.Second,
		Gate:     gate.Policy{Mode: gate.Enforce, AutoApprove: "low"},
		Approval: Approval{Via: []Channel{Elicitation, Console}, Wait: 50 * time.Second},
	})

	path := write(t, filepath.Join(home, ".config", "mcpgate", "mcpgate.yaml"), "max_name: 30")
	for _, name := range []string{"", "~/.config/mcpgate/mcpgate.yaml"} {
		if config, err = Load(name); err != nil || config.MaxName != 30 || config.Path != path {
			t.Errorf("Load(%q) = %+v, %v", name, config, err)
		}
	}
	if _, err = Load("absent.yaml"); !errors.Is(err, os.ErrNotExist) {
		t.Errorf("a named file that is absent: %v", err)
	}
}

func TestStateDirFollowsXDG(t *testing.T) {
	dir := t.TempDir()
	t.Setenv("XDG_STATE_HOME", dir)
	equal(t, "state", mustParse(t, "c.yaml", "{}").StateDir, filepath.Join(dir, "mcpgate"))
}

func TestEnvironmentBeatsFile(t *testing.T) {
	path := write(t, filepath.Join(t.TempDir(), "c.yaml"), "gate: {mode: observe, auto_approve: high}\nmax_name: 20\ntoken: a")
	t.Setenv("MCPGATE_GATE_MODE", "plan")
	t.Setenv("MCPGATE_MODE", "enforce")
	t.Setenv("MCPGATE_AUTO_APPROVE", "none")
	t.Setenv("MCPGATE_APPROVAL_VIA", "console, elicitation")
	t.Setenv("MCPGATE_TOKEN", "${literal}")
	config, err := Load(path)
	if err != nil {
		t.Fatal(err)
	}
	equal(t, "policy", config.Gate, gate.Policy{Mode: gate.Plan, AutoApprove: "none"})
	equal(t, "via", config.Approval.Via, []Channel{Console, Elicitation})
	equal(t, "max_name", config.MaxName, 20)
	equal(t, "token", config.Token, "${literal}")

	t.Setenv("MCPGATE_GATE_MODE", "paln")
	_, err = Load(path)
	contains(t, err, `MCPGATE_GATE_MODE: cannot use "paln"; did you mean "plan"?`)
}

func TestLayers(t *testing.T) {
	path := filepath.Join(t.TempDir(), "c.yaml")
	for _, test := range []struct{ file, variable, flag, want string }{
		{"{}", "", "", "low"},
		{"gate: {auto_approve: none}", "", "", "none"},
		{"gate: {auto_approve: none}", "medium", "", "medium"},
		{"gate: {auto_approve: none}", "medium", "--auto-approve=high", "high"},
		{"gate: {auto_approve: nnoe}", "medium", "--auto-approve=high", `c.yaml:1:22: gate.auto_approve: cannot use "nnoe"`},
		{"{}", "meduim", "", `MCPGATE_AUTO_APPROVE: cannot use "meduim"`},
		{"{}", "medium", "--auto-approve=", `--auto-approve: cannot use ""`},
	} {
		t.Setenv("MCPGATE_AUTO_APPROVE", test.variable)
		flags := pflag.NewFlagSet("", pflag.ContinueOnError)
		flags.String("auto-approve", "critical", "its default does not count")
		if err := flags.Parse([]string{test.flag}); err != nil {
			t.Fatal(err)
		}
		if config, err := LoadWithFlags(write(t, path, test.file), flags); err != nil && strings.Contains(test.want, ":") {
			contains(t, err, test.want)
		} else if err != nil || string(config.Gate.AutoApprove) != test.want {
			t.Errorf("%+v: %+v, %v", test, config, err)
		}
	}
	equal(t, "no channels", mustParse(t, "c.yaml", "approval: {via: []}").Approval.Via, []Channel{})
	t.Setenv("MCPGATE_STORE", "state.db")
	_, err := Parse("c.yaml", []byte("store: postgres://h/d"))
	contains(t, err, "MCPGATE_STORE: this is not a Postgres URL")
}

func TestRelativePaths(t *testing.T) {
	dir, elsewhere := t.TempDir(), t.TempDir()
	t.Chdir(elsewhere)
	write(t, filepath.Join(dir, "here.js"), "")
	write(t, filepath.Join(elsewhere, "there.js"), "")
	config := mustParse(t, filepath.Join(dir, "c.yaml"), `mcpServers:
  a: {command: bin/srv, cwd: my dir, scope: out, sandbox: {read: in}}
  b: {command: ./srv, args: [.]}
  c: {command: node, args: here.js}
  d: {command: node, args: there.js}
gate: {rules: {path: [./secret/**, "**/.env"], decision: deny}}`)
	a, b, c, d := config.Servers[0], config.Servers[1], config.Servers[2], config.Servers[3]
	equal(t, "a", []string{a.Command, a.Cwd, a.Scope[0], a.Sandbox.Read[0]},
		[]string{filepath.Join(dir, "my dir", "bin", "srv"), filepath.Join(dir, "my dir"), filepath.Join(dir, "out"), filepath.Join(dir, "in")})
	equal(t, "b", []string{b.Command, b.Cwd}, []string{filepath.Join(dir, "srv"), ""})
	equal(t, "scripts' folders", []string{c.Cwd, d.Cwd}, []string{dir, elsewhere})
	equal(t, "rule", config.Gate.Rules[0].Path, []string{filepath.ToSlash(dir) + "/secret/**", "**/.env"})
}

func TestOwnEntryIsSkipped(t *testing.T) {
	path := filepath.Join(tempHome(t), ".config", "mcpgate", "mcpgate.yaml")
	write(t, path, `mcpServers:
  default: {command: mcpgate, args: serve}
  named: {command: /opt/MCPGate.exe, args: [serve, --trust, -c, ~/.config/mcpgate/mcpgate.yaml]}
  relative: {command: go, args: [run, ./cmd/mcpgate, --log-level, debug, serve, --config=mcpgate.yaml]}
  other: {command: mcpgate, args: [serve, -c, other.yaml]}
  wrapper: {command: mcpgate, args: [serve, --, npx, server]}`)
	config, err := Load(path)
	if err != nil {
		t.Fatal(err)
	}
	equal(t, "kept", names(config), []string{"other", "wrapper"})
}

func names(config *Config) (names []string) {
	for _, s := range config.Servers {
		names = append(names, s.Name)
	}
	return names
}

func TestWrap(t *testing.T) {
	t.Setenv("SERVICE_API_KEY", "dummy-key-value")
	t.Setenv("MCPGATE_TOKEN", "front-token")
	s := Wrap([]string{"npx", "-y", "@scope/server-files@1.2", "${X}"}, true)
	equal(t, "server", []any{s.Name, s.Prefix, s.Trust, s.Args[2], s.Timeout}, []any{"server-files", "", true, "${X}", 5 * time.Minute})
	equal(t, "env", []string{s.Env["SERVICE_API_KEY"], s.Env["MCPGATE_TOKEN"]}, []string{"dummy-key-value", ""})
	equal(t, "masked", slices.Contains(s.Secrets, "dummy-key-value"), true)
	equal(t, "name", Wrap([]string{"npx", "--token", "dummy-secret"}, false).Name, "npx")
}

func TestDigestFollowsWhatRuns(t *testing.T) {
	word := rapid.SampledFrom([]string{"", "a", "b", "a b", `a" "b`})
	launch := rapid.Custom(func(t *rapid.T) Server {
		return Server{Name: word.Draw(t, "name"), Command: word.Draw(t, "command"), Cwd: word.Draw(t, "cwd"), Args: rapid.SliceOfN(word, 0, 2).Draw(t, "args")}
	})
	for seed := range 2000 {
		a, b := launch.Example(2*seed), launch.Example(2*seed+1)
		same := a.Command == b.Command && a.Cwd == b.Cwd && slices.Equal(a.Args, b.Args)
		if (a.Digest() == b.Digest()) != same {
			t.Fatalf("digests of %+v and %+v: equal should be %v", a, b, same)
		}
	}
	if (Server{URL: "https://a.example"}).Digest() == (Server{URL: "https://b.example"}).Digest() {
		t.Error("two URLs share a digest")
	}
}

func FuzzParse(f *testing.F) {
	files := []string{"c.yaml", "c.json", "c.toml"}
	for i, name := range files {
		f.Add(uint8(i), []byte(sameConfig[name]))
		f.Add(uint8(i), []byte(`{"mcpServers": {"a": {"url": "https://u:p@h/${A:-${B:-$${}}"}}}`))
	}
	f.Fuzz(func(t *testing.T, format uint8, data []byte) {
		if bytes.Contains(data, []byte("envFile")) {
			t.Skip("would read a file of the fuzzer's choosing")
		}
		_, err := Parse(files[int(format)%len(files)], data)
		if fault, ok := errors.AsType[*Error](err); err != nil && (!ok || fault.Line < 1 && !errors.Is(err, errEmpty)) {
			t.Errorf("an error without a place: %v", err)
		}
	})
}

func BenchmarkLoad(b *testing.B) {
	for name, text := range sameConfig {
		path := filepath.Join(b.TempDir(), name)
		if err := os.WriteFile(path, []byte(text), 0o600); err != nil {
			b.Fatal(err)
		}
		b.Run(name, func(b *testing.B) {
			b.ReportAllocs()
			for b.Loop() {
				if _, err := Load(path); err != nil {
					b.Fatal(err)
				}
			}
		})
	}
}
