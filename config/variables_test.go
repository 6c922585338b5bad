package config

import (
	"path/filepath"
	"testing"

	"github.com/zalando/go-keyring"
)

func TestExpansion(t *testing.T) {
	home := tempHome(t)
	t.Setenv("A", "x${B}")
	t.Setenv("EMPTY", "")
	for written, want := range map[string]string{
		"~": home, "~/srv": home + "/srv", "a~/b": "a~/b", "~me": "~me",
		"${A}": "x${B}", "<${env:A}>": "<x${B}>", "${EMPTY}": "", "$A $$ $": "$A $$ $",
		"${NOPE:-d:-e}": "d:-e", "${EMPTY:-d}": "d", "${A:-${NOPE}}": "x${B}", "${NOPE:-}": "",
		"${NOPE:-${A}}!": "x${B}!", "${NOPE:-~/d}": home + "/d", "${keyring:absent:-d}": "d",
		"$${A} ${A}": "${A} x${B}", "${userHome}${/}": home + string(filepath.Separator),
	} {
		config := mustParse(t, "c.yaml", "x-v: &v '"+written+"'\nmcpServers: {a: {command: c, args: *v, env: {V: *v}}}\ngate: {rules: {decision: deny, reason: *v}}")
		s := config.Servers[0]
		equal(t, written, []string{s.Args[0], s.Env["V"], config.Gate.Rules[0].Reason}, []string{want, want, want})
	}
}

func TestLaunchFaultCostsOnlyItsServer(t *testing.T) {
	for settings, want := range map[string]string{
		`command: "${NOPE}"`:                             "c.yaml:2:18: command: the variable NOPE is not set",
		`command: x, args: [a, "${env:NOPE}"]`:           "NOPE is not set",
		`command: x, env: {K: "${NOPE}"}`:                "env.K: the variable NOPE",
		`command: x, cwd: "${workspaceFolder}"`:          "workspaceFolder is not set",
		`command: x, args: "${input:api-key}"`:           "MCPGATE_INPUT_API_KEY is not set",
		`command: x, args: "${keyring:absent}"`:          "the keyring has no absent; store it with: ",
		`command: x, args: "${x%.*}"`:                    "$${ for a literal",
		`command: x, args: "${command:pick}"`:            "is not supported",
		`command: x, sandbox: {read: "${NOPE}"}`:         "NOPE is not set",
		`command: x, envFile: absent.env`:                "absent.env: cannot read it",
		`command: x, sandboxEnabled: true`:               "will not run bare",
		`command: x, sandbox: {filesystem: {}}`:          "will not run bare",
		`command: x, experimental_environment: remote`:   "only on this computer",
		`url: "${NOPE}"`:                                 "NOPE is not set",
		`url: "http://h", bearer_token_env_var: NOPE`:    "NOPE is not set",
		`url: "ws://h", type: ws`:                        "no ws transport",
		`url: "http://h", headersHelper: get-headers.sh`: "no header helper",
		`source: extension, settings: {}`:                "only Zed",
	} {
		config := mustParse(t, "c.yaml", "mcpServers:\n  bad: {"+settings+"}\n  good: {command: y}\n  off: {disabled: true, "+settings+"}")
		bad, good, off := config.Servers[0], config.Servers[1], config.Servers[2]
		contains(t, bad.Problem, want)
		equal(t, settings, []any{bad.Disabled, good.Disabled, good.Problem, off.Problem}, []any{true, false, nil, nil})
	}
}

func TestSecrets(t *testing.T) {
	if err := keyring.Set("mcpgate", "entry", "from-keyring"); err != nil {
		t.Fatal(err)
	}
	t.Setenv("PATH_TOKEN", "in-url-path")
	t.Setenv("REGION", "eu-central-1")
	for settings, want := range map[string][]string{
		`command: x, env: {GITHUB_TOKEN: value-01, PGPASSWORD: value-02, openaiApiKey: value-03}`: {"value-01", "value-02", "value-03"},
		`command: x, env: {TOKEN: short, TOKEN_FILE: tokens.txt, MAX_TOKENS: 10000000, AUTHOR: somebody, PROJECT_KEY: PLATFORM,
		  GOOGLE_APPLICATION_CREDENTIALS: ~/key.json, KEYBOARD: dvorak-left, R: "${REGION}", DB: "postgres://postgres:postgres@h/d"}`: nil,
		`command: x, env: {AWS_SECRET_ACCESS_KEY: /abc+def/ghi}`:                                {"/abc+def/ghi"},
		`command: x, env: {HEADERS: '{"Authorization": "Bearer value-01", "V": "2022-06-28"}'}`: {"Bearer value-01", "value-01"},
		`command: x, env: {DB: "host=database.example password=value-01"}`:                      {"value-01"},
		`command: x, env: {PLAIN: "${keyring:entry}"}`:                                          {"from-keyring"},
		`command: x, args: [--api-key, value-01, --token=value-02, -e, A_PAT=value-03]`:         {"value-01", "value-02", "value-03"},
		`command: x, args: [--header, "X-Api-Key: value-01", --no-auth, --verbose-logs]`:        {"value-01"},
		`command: x, args: ["postgres://me:p%40ssword1@h/d", "https://h:8443/users/a@b"]`:       {"p%40ssword1", "p@ssword1"},
		`url: "https://h/${PATH_TOKEN}?api_key=value-01&profile=production"`:                    {"in-url-path", "value-01"},
		`url: "https://h", headers: {Authorization: Bearer value-01, Accept: application/json}`: {"Bearer value-01", "value-01"},
		`url: "https://h", headers: {Authorization: Basic bWU6dmFsdWUtMDE=}`:                    {"Basic bWU6dmFsdWUtMDE=", "bWU6dmFsdWUtMDE=", "value-01"},
		`url: "https://h", oauth: {client_id: public-id, client_secret: value-01}`:              {"value-01"},
	} {
		config := mustParse(t, "c.yaml", "mcpServers: {a: {"+settings+"}, b: {command: y}}")
		equal(t, settings, config.Servers[0].Secrets, want)
		equal(t, "another server's", config.Servers[1].Secrets, nil)
	}
}

func TestArgumentKeepsAVariableThatOnlyItsServerSets(t *testing.T) {
	t.Setenv("OURS", "ours")
	config := mustParse(t, "c.yaml", `
x-args: &args ["Authorization:${AUTH}", "$${AUTH}", "${OURS}"]
mcpServers:
  a: {command: c, args: *args, env: {AUTH: Bearer x, OURS: theirs}}
  b: {command: c, args: *args}`)
	equal(t, "args", config.Servers[0].Args, []string{"Authorization:${AUTH}", "${AUTH}", "ours"})
	equal(t, "the other server is off", config.Servers[1].Disabled, true)
}
