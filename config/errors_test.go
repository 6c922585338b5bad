package config

import (
	"errors"
	"fmt"
	"strings"
	"testing"

	"github.com/mcpgate/mcpgate/internal/document"
)

func TestErrorsGivePlaceCauseAndFix(t *testing.T) {
	const srv = "mcpServers:\n  a:\n    command: x\n"
	const rule = "gate:\n  rules:\n    - decision: deny\n"
	for _, test := range []struct{ format, text, place, want string }{
		{"yaml", "gates: {}", "1:1", `unknown key "gates"; did you mean "gate"?`},
		{"yaml", "theme: dark", "1:1", `unknown key "theme"`},
		{"yaml", "- a", "1:1", "found a list"},
		{"yaml", srv + "    Trust: true", "4:5", `mcpServers.a: unknown key "Trust"; did you mean "trust"?`},
		{"yaml", srv + "    trust: maybe", "4:12", "write true or false"},
		{"yaml", srv + "    trust: yes", "4:12", "write true or false"},
		{"yaml", srv + "    max_result: 1mb", "4:17", "such as 65536, 500kB, 64KiB, 10MB"},
		{"yaml", srv + "    timeout: 1h 30m", "4:14", "1h30m"},
		{"yaml", srv + "    type: streamable_http", "4:11", `did you mean "streamable-http"?`},
		{"yaml", "mcpServers: {a: {command: [x, y]}}", "1:27", "with its arguments in args"},
		{"yaml", srv + "    tools: {t: {alias: a b}}", "4:24", "mcpServers.a.tools.t.alias: clients refuse"},
		{"toml", "[mcp_servers.a]\nurl = 'a.example'", "1:14", "mcp_servers.a: the url is not"},
		{"yaml", "tls: {}", "1:6", "give both cert and key"},
		{"yaml", "max_name: 20\nwebhook: {url: x, secret: s}", "2:16", "webhook.url: this is not a URL"},
		{"yaml", srv + "    command: y", "4:5", `"command" is given twice, first on line 3`},
		{"yaml", srv + "    timeout: 30", "4:14", "a duration with its unit"},
		{"yaml", srv + "    timeout: -5s", "4:14", "a duration with its unit, above zero"},
		{"yaml", srv + "    timeout: 0s", "4:14", "above zero"},
		{"yaml", srv + "    max_result: 3 GiB", "4:17", "a size under 2GiB"},
		{"yaml", srv + "    cwd: ~", "4:10", `write "~" for your home folder`},
		{"yaml", srv + "    sandbox:", "4:5", "sandbox has no value"},
		{"yaml", srv + "    scope: ['']", "4:13", "the value is empty"},
		{"yaml", srv + "    scope: ${NOPE}", "4:12", "the variable NOPE is not set"},
		{"yaml", srv + "    prefix: a.b", "4:13", "use only A-Z"},
		{"yaml", srv + "    url: https://a.example", "2:3", "both a command and a url"},
		{"yaml", srv + "    type: sse", "2:3", "the type is sse"},
		{"yaml", srv + "    tools: {t: {class: readonly}}", "4:24", `did you mean "read_only"?`},
		{"yaml", srv + "servers: {a: {command: y}}", "4:11", `the server "a" is given twice`},
		{"yaml", "mcpServers: {a: {trust: true}}", "1:14", "give it a command or a url"},
		{"yaml", "mcpServers: {a: {url: a.example/mcp}}", "1:14", "not a web address"},
		{"yaml", "mcpServers: {a: {url: 'https://a.example', sandbox: {}}}", "1:14", "cannot be sandboxed"},
		{"yaml", rule + "      Deny: x", "4:7", `unknown key "Deny"`},
		{"yaml", rule + "      tool: []", "4:13", "the list is empty"},
		{"yaml", rule + "      tool:", "4:7", "tool has no value"},
		{"yaml", rule + "      tool: [a, '']", "4:17", "the value is empty"},
		{"yaml", rule + "      tool: *", "4:14", "not valid YAML"},
		{"yaml", rule + "      when: !args.force", "4:13", "put the value in quotes"},
		{"yaml", rule + "    - decision: deny\n      when: args.a ==", "5:13", "gate.rules[1].when: "},
		{"yaml", rule + "      path: '/a/['", "4:13", "gate.rules[0].path: "},
		{"yaml", "gate:\n  rules:\n    - tool: a", "3:7", "the rule has no decision"},
		{"yaml", "gate: {rules: {decision: ask}}", "1:26", `did you mean "ask_user"?`},
		{"yaml", "gate: {matrix: {Destructive: deny}}", "1:17", `did you mean "destructive"?`},
		{"yaml", "gate: {matrix: {destructive: }}", "1:30", "found no value"},
		{"yaml", "gate: {budgets: {tool: a}}", "1:17", "limits nothing"},
		{"yaml", "gate: {budgets: {calls: 0}}", "1:25", "a whole number from 1"},
		{"yaml", "token: ''", "1:8", "the value is empty"},
		{"yaml", "store: state.db", "1:8", "not a Postgres URL"},
		{"yaml", "gate: {}\n---\ngate: {}", "3:1", "a second YAML document"},
		{"yaml", "gate:\n\tmode: plan", "2:1", "indent with spaces"},
		{"yaml", "```yaml\ngate: {}\n```", "1:1", "a Markdown fence"},
		{"yaml", "gate: {}\nmax_name:\u00a020\ntoken: a", "3:1", "a no-break space on line 2"},
		{"toml", "max_name =\u00a020", "1:11", "a no-break space on line 1"},
		{"toml", "max_name = 20\rtoken = 'a'", "1:14", "LF or CRLF"},
		{"json", "{“gate”: {}}", "1:2", "a curly quote"},
		{"yaml", "x-a: &a [*a]", "1:6", "nested more than 128"},
		{"yaml", "gate: {}\ntoken: caf\xe9", "2:11", "save the file as UTF-8"},
		{"json", "{\n \"gate\": {},\n \"gate\": {}}", "3:2", "given twice, first on line 2"},
		{"json", "{\"token\": \"é\" \"gate\": {}}", "1:15", "missing comma"},
		{"json", `{"token": "C:\Users"}`, "1:11", `write \ as \\`},
		{"json", "{} /* open", "1:4", "never closed"},
		{"json", `{"mcpServers": {}, "colour": 1}`, "1:20", `unknown key "colour"`},
		{"json", `{"editor.fontSize": 1, "gates": {}}`, "1:24", `did you mean "gate"?`},
		{"json", `{"theme": 1, "Gate": {}}`, "1:14", `did you mean "gate"?`},
		{"json", `{"theme": 1, "gaet": {}}`, "1:14", `did you mean "gate"?`},
		{"json", `{"theme": 1, "mcpservers": {}}`, "1:14", `did you mean "mcpServers"?`},
		{"json", `{"theme": 1, "gate.mode": "plan"}`, "1:14", `unknown key "gate.mode"`},
		{"json", `{"theme": 1, "rules": []}`, "1:14", `unknown key "rules"`},
		{"json", `{"theme": 1, "policy": {"rules": [{"decision": "deny"}]}}`, "1:14", `unknown key "policy"`},
		{"json", `{"sandbox": {"read": []}}`, "1:2", `unknown key "sandbox"`},
		{"json", strings.Repeat("[", 1<<20), "1:129", "nested more than 128"},
		{"toml", "[gate]\nmode = 'plan'\nmode = 'observe'", "3:1", "already defined"},
		{"toml", "[gate]\nmode = 'Plan'", "2:8", `did you mean "plan"?`},
		{"toml", "model = 'x'\n[gates]", "2:2", `did you mean "gate"?`},
		{"toml", "[[gate.rules]]\ndecision = 'deny'\n[[gate.rules]]\ntool = 'a'", "3:8", "no decision"},
		{"toml", "max_name = true", "1:12", "a whole number"},
	} {
		_, err := Parse("c."+test.format, []byte(test.text))
		fault, ok := errors.AsType[*Error](err)
		if !ok || fmt.Sprintf("%d:%d", fault.Line, fault.Column) != test.place || !strings.Contains(err.Error(), test.want) {
			t.Errorf("%.80q\n got %v\nwant %s: %s", test.text, err, test.place, test.want)
		}
	}
}

func TestEmptyFileIsTyped(t *testing.T) {
	for name, texts := range map[string][]string{
		"c.yaml": {"", "\uFEFF", "# soon\n", "---\n"},
		"c.json": {"", " \r\n", "// soon", "/* soon */"},
		"c.toml": {"", "# soon"},
	} {
		for _, text := range texts {
			if _, err := Parse(name, []byte(text)); !errors.Is(err, errEmpty) {
				t.Errorf("%s %q: %v", name, text, err)
			}
		}
	}
}

func TestLimits(t *testing.T) {
	_, err := Parse("c.yaml", make([]byte, document.MaxSize+1))
	contains(t, err, "over 16 MiB")

	aliases := "x-0: &a0 [x]\n"
	for i := 1; i < 20; i++ {
		aliases += fmt.Sprintf("x-%d: &a%d [%s]\n", i, i, strings.Repeat(fmt.Sprintf("*a%d,", i-1), 9))
	}
	_, err = Parse("c.yaml", []byte(aliases))
	contains(t, err, "aliases expand")

	for name, text := range map[string]string{"c.yaml": "a: ", "c.toml": "a = "} {
		_, err = Parse(name, []byte(text+strings.Repeat("[", 1<<22)))
		contains(t, err, name+":1:")
	}
}

func TestErrorsHoldNoSecret(t *testing.T) {
	const secret = "dummy5ecret"
	t.Setenv("MY_TOKEN", secret)
	for _, test := range []struct{ format, text string }{
		{"json", `{"token": dummy5ecret}`},
		{"json", `{"token": "dummy5ecret\q"}`},
		{"toml", `token = dummy5ecret`},
		{"yaml", `token: *dummy5ecret`},
		{"yaml", `token: !dummy5ecret`},
		{"yaml", `token: "dummy5ecret${"`},
		{"yaml", `token: "${dummy5ecret!}"`},
		{"yaml", `{token:dummy5ecret}`},
		{"yaml", `store: mysql://me:dummy5ecret@host`},
		{"yaml", `max_name: ${MY_TOKEN}`},
		{"yaml", `gate: {mode: "${MY_TOKEN}"}`},
		{"yaml", `gate: {rules: {decision: deny, when: "args.a == ${MY_TOKEN}"}}`},
		{"yaml", `mcpServers: {a: {url: "ht tp://me:dummy5ecret@host"}}`},
		{"yaml", `mcpServers: {a: {command: x, env: {KEY=dummy5ecret}}}`},
		{"yaml", `mcpServers: {a: {command: x, env: KEY=dummy5ecret}}`},
		{"yaml", `mcpServers: {a: {url: "http://h", headers: {Authorization:Bearer dummy5ecret}}}`},
		{"yaml", `mcpServers: {a: {url: "http://h", headers: {A: "dummy5ecret\nB: c"}}}`},
		{"yaml", `mcpServers: {a: {url: "http://h", bearer_token_env_var: dummy5ecret}}`},
	} {
		config, err := Parse("c."+test.format, []byte(test.text))
		if err == nil && len(config.Servers) > 0 {
			err = config.Servers[0].Problem
		}
		if err == nil || strings.Contains(err.Error(), secret) {
			t.Errorf("%s: %v", test.text, err)
		}
	}
}
