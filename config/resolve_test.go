package config

import (
	"errors"
	"path/filepath"
	"testing"
	"time"

	"github.com/mark3labs/mcp-go/server"

	"github.com/mcpgate/mcpgate/gate"
)

func mustResolve(t *testing.T, c *Config) *Config {
	t.Helper()
	resolved, err := c.Resolve()
	if err != nil {
		t.Fatal(err)
	}
	return resolved
}

func TestLiteralEqualsFile(t *testing.T) {
	tempHome(t)
	dir := t.TempDir()
	t.Chdir(dir)
	write(t, filepath.Join(dir, "server.js"), "")
	fromFile := mustParse(t, "c.yaml", `mcpServers:
  work: {url: "https://a.example", headers: {Authorization: Bearer value-01}}
  home: {url: "https://a.example", prefix: "", pin: false}
  fs: {command: bin/fs, cwd: sub, env: {API_TOKEN: value-02}, scope: ~/out, sandbox: {write: data}}
  js: {command: node, args: server.js}
gate: {rules: {path: [./secret/**, "**/.env"], decision: deny}}
public_url: https://Gate.example:443/
oidc: {issuer: "https://id.example"}
tls: {cert: c.pem, key: k.pem}`)
	literal := func() *Config {
		return &Config{
			Path: "c.yaml",
			Servers: []Server{
				{Name: "work", URL: "https://a.example", Headers: map[string]string{"Authorization": "Bearer value-01"}},
				{Name: "home", URL: "https://a.example", NoPrefix: true, NoPin: true},
				{
					Name: "fs", Command: "bin/fs", Cwd: "sub", Env: map[string]string{"API_TOKEN": "value-02"},
					Scope: []string{"~/out"}, Sandbox: &Sandbox{Write: []string{"data"}},
				},
				{Name: "js", Command: "node", Args: []string{"server.js"}},
			},
			Gate:      gate.Policy{Rules: []gate.Rule{{Path: []string{"./secret/**", "**/.env"}, Decision: gate.Deny}}},
			PublicURL: "https://Gate.example:443/", OIDC: &OIDC{Issuer: "https://id.example"}, TLS: TLS{"c.pem", "k.pem"},
		}
	}
	t.Setenv("MCPGATE_MODE", "observe")
	t.Setenv("MCPGATE_STATE_DIR", dir)
	given := literal()
	resolved := mustResolve(t, given)
	equal(t, "resolved", resolved, fromFile)
	equal(t, "resolved again", mustResolve(t, resolved), fromFile)
	equal(t, "the literal afterwards", given, literal())

	home, work := resolved.Servers[1], resolved.Servers[3]
	equal(t, "twins share a digest", home.Digest() == work.Digest(), false)
	equal(t, "a twin's digest alone", mustResolve(t, &Config{Servers: []Server{work}}).Servers[0].Digest(), work.Digest())
}

func TestALaterFileLeavesTheFolderAlone(t *testing.T) {
	t.Chdir(t.TempDir())
	first := mustResolve(t, &Config{Servers: []Server{{Name: "a", Command: "x", Args: []string{"log"}}}})
	write(t, "log", "")
	equal(t, "resolved again", mustResolve(t, first), first)
}

func TestResolveKeepsWhatIsSet(t *testing.T) {
	t.Setenv("A", "a")
	c := mustResolve(t, &Config{
		Approval: Approval{Via: []Channel{}, Wait: -1},
		Servers:  []Server{{Name: "a", Command: "x", Args: []string{"${A}"}, Secrets: []string{"mine"}}, {Name: "b", Problem: errors.New("no")}},
	})
	equal(t, "approval", c.Approval, Approval{Via: []Channel{}, Wait: -1})
	equal(t, "servers", []any{c.Servers[0].Args[0], c.Servers[0].Secrets, c.Servers[1].Disabled}, []any{"${A}", []string{"mine"}, true})
	equal(t, "a wrapped server's max_name", mustResolve(t, &Config{Servers: []Server{Wrap([]string{"x"}, false)}}).MaxName, 0)
}

func TestResolveErrors(t *testing.T) {
	with := func(change func(*Server)) Config {
		s := Server{Name: "a", Command: "x"}
		change(&s)
		return Config{Servers: []Server{s}}
	}
	tool := func(tool Tool) Config { return with(func(s *Server) { s.Tools = map[string]Tool{"t": tool} }) }
	for want, c := range map[string]Config{
		`config: mcpServers: the server "a" is given twice`: {Servers: []Server{{Name: "a", Command: "x"}, {Name: "b", Command: "x"}, {Name: "a", Command: "y"}}},

		"mcpServers.a: the server has nothing to run": with(func(s *Server) { s.Command = "" }),
		"an InProcess server takes no":                with(func(s *Server) { s.InProcess = server.NewMCPServer("a", "1") }),
		"name is empty":                               with(func(s *Server) { s.Name = "" }),
		"both a Prefix and NoPrefix":                  with(func(s *Server) { s.Prefix, s.NoPrefix = "p", true }),
		"the type is grpc":                            with(func(s *Server) { s.Command, s.URL, s.Transport = "", "https://a.example", "grpc" }),
		"scope: a path is empty":                      with(func(s *Server) { s.Scope = []string{""} }),
		"sandbox: a path is empty":                    with(func(s *Server) { s.Sandbox = &Sandbox{Write: []string{""}} }),
		"risk_default: this is not":                   with(func(s *Server) { s.RiskDefault = -1 }),
		"max_result is negative":                      with(func(s *Server) { s.Timeout = -time.Second }),
		"a variable's name":                           with(func(s *Server) { s.Env = map[string]string{"A=b": ""} }),
		"not a header's name":                         with(func(s *Server) { s.Headers = map[string]string{"A: b": ""} }),
		"holds a line break":                          with(func(s *Server) { s.Headers = map[string]string{"A": "b\nC: d"} }),
		`did you mean "read_only"?`:                   tool(Tool{Override: gate.Override{Class: "readonly"}}),
		"tools.t.level: this is not":                  tool(Tool{Override: gate.Override{Level: 9}}),
		`did you mean "sql"?`:                         tool(Tool{Override: gate.Override{Arguments: map[string]gate.ArgumentKind{"q": "SQL"}}}),
		"tools.t.alias: clients":                      tool(Tool{Alias: "a b"}),
		"gate.rules[0].decision":                      {Gate: gate.Policy{Rules: []gate.Rule{{Tool: []string{"a"}}}}},
		"gate.mode":                                   {Gate: gate.Policy{Mode: "off"}},
		"approval.via: cannot use":                    {Approval: Approval{Via: []Channel{"mail"}}},
		"max_name: write":                             {MaxName: 3},
		"drain is negative":                           {MaxMessage: -1},
		"sha256 is missing":                           {APIKeys: map[string]APIKey{"ci": {}}},
		"both cert and key":                           {TLS: TLS{Cert: "c.pem"}},
	} {
		_, err := c.Resolve()
		contains(t, err, want)
	}
}
