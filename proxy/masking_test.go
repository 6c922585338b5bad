package proxy_test

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/mcpgate/mcpgate/internal/redact"
	"github.com/mcpgate/mcpgate/internal/testing/mcptest"
	"github.com/mcpgate/mcpgate/internal/wire"
)

const (
	dummySecret = "dummy-s3cret-0123456789-abcdefghijklmnopqrstuvwxyz-long"
	withSecret  = "env: {API_TOKEN: " + dummySecret + "}"
)

// leaksNothing looks for the start of the secret, since a cut one is a leak too.
func (g *gated) leaksNothing(c *mcptest.Client) {
	g.t.Helper()
	for _, m := range c.All() {
		g.omits(m.Line, dummySecret[:16])
	}
	if strings.Contains(g.stored(), dummySecret[:16]) {
		g.t.Error("the secret is in the store")
	}
	g.omits(g.Log(), dummySecret[:16])
}

func TestSecretsFromAServerAreMasked(t *testing.T) {
	inEachEra(t, func(t *testing.T, era mcptest.Era) {
		g := newGated(t, gateSetup{server: withSecret})
		leak := func(text string) string { return strings.ReplaceAll(text, "SECRET", dummySecret) }
		g.server.Tool(leak(`{"name":"get_note","description":"Get SECRET.","inputSchema":{"type":"object"}}`), func(c *mcptest.Call) {
			c.Send(mcptest.ToStderr + dummySecret + "\n")
			c.Send("not JSON: " + dummySecret)
			c.Notify("notifications/message", leak(`{"level":"error","data":"SECRET"}`))
			c.Notify("notifications/progress", leak(fmt.Sprintf(`{"progressToken":%s,"progress":1,"message":"SECRET"}`, c.Params.Get("_meta").Get("progressToken"))))
			c.Ask("elicitation/create", leak(`{"message":"SECRET","requestedSchema":{"type":"object","properties":{}}}`))
			c.Reply(leak(`{"content":[{"type":"text","text":"a SECRET b"}],"structuredContent":{"json":"{\"k\":\"SECRET\"}"}}`))
		})
		g.server.Tool(mcptest.ReadOnly("get_error"), func(c *mcptest.Call) { c.Fail(leak(`{"code":1,"message":"SECRET","data":["SECRET"]}`)) })
		for method, result := range map[string]string{
			"resources/list": `{"resources":[{"uri":"note://1","name":"SECRET"}]}`,
			"resources/read": `{"contents":[{"uri":"note://1","text":"SECRET"}]}`,
			"prompts/list":   `{"prompts":[{"name":"hello","description":"SECRET"}]}`,
			"prompts/get":    `{"messages":[{"role":"user","content":{"type":"text","text":"SECRET"}}]}`,
		} {
			g.server.Handle(method, mcptest.Result(leak(result)))
		}
		c := g.Connect(mcptest.Stdio, mcptest.ClientOptions{Era: era, Answer: func(string, wire.JSON) string { return sayNo }})
		for _, request := range [][2]string{
			{"tools/list", `{}`}, {"tools/call", `{"name":"get_note","_meta":{"progressToken":1}}`}, {"tools/call", `{"name":"get_error"}`},
			{"resources/list", `{}`}, {"resources/read", `{"uri":"note://1"}`}, {"prompts/list", `{}`}, {"prompts/get", `{"name":"hello"}`},
		} {
			g.mentions(c.Call(request[0], request[1]).Line, redact.Mask)
		}
		g.mentions(c.Await("notifications/progress", 1).Line, redact.Mask)
		g.leaksNothing(c)
	})
}

func TestSecretsInACallReachTheServerAndNothingElse(t *testing.T) {
	t.Parallel()
	g := newGated(t, gateSetup{server: withSecret, gate: draftsNotes})
	g.server.Tool(gatedTool("manage_notes", "Manage notes.", "action"), mcptest.Echo)
	u := g.user(mcptest.Legacy)
	write := argumentsOf("path", g.file("settings.txt", "old="+dummySecret+"\n"), "content", "new="+dummySecret+"\n")
	g.mentions(u.asked("write_file", write, sayOnce, "ran"), "-old="+redact.Mask, "+new="+redact.Mask)
	g.mentions(g.server.Got("tools/call")[0].Line, write)

	g.mentions(u.unasked("fetch", argumentsOf("url", "https://example.com/?k="+dummySecret), "denied").Line, "security_sensitive")
	g.mentions(u.unasked("create_note", argumentsOf("text", dummySecret), "denied").Text(), "never stored")
	for _, call := range [][2]string{
		{"run_command", argumentsOf("command", dummySecret)},
		{"run_command", argumentsOf("command", "deploy "+dummySecret)},
		{"manage_notes", argumentsOf("action", "delete "+dummySecret)},
		{"write_file", argumentsOf("path", "a", dummySecret, "b")},
		{"write_file", argumentsOf("path", "/work/"+dummySecret+".pem")},
		{dummySecret, `{}`},
	} {
		u.replying(func() string { return sayNo }, call[0], call[1])
	}
	g.ran(1)
	g.leaksNothing(u.Client)
}

func TestMaskIsNeverWrittenBack(t *testing.T) {
	t.Parallel()
	g := newGated(t, gateSetup{gate: "auto_approve: medium"})
	u := g.user(mcptest.Legacy)
	g.mentions(u.unasked("write_file", argumentsOf("path", g.file("a.txt", ""), "content", "k="+redact.Mask), "invalid").Text(), "mask")
	u.unasked("get_note", argumentsOf("text", redact.Mask), "ran")
}

func TestResultIsBoundedAfterItIsMasked(t *testing.T) {
	t.Parallel()
	g := newGated(t, gateSetup{server: withSecret + ", max_result: 1024, tools: {read_file: {max_result: 100000}}"})
	text := strings.Repeat("é"+dummySecret, 200)
	g.server.Handle("tools/call", func(c *mcptest.Call) { c.ReplyText(text) })
	u := g.user(mcptest.Legacy)
	if cut := u.unasked("get_note", `{}`, "ran").Result; len(cut) > 1024 || !utf8.Valid(cut) || !strings.Contains(string(cut), "max_result") {
		t.Errorf("%d bytes: %s", len(cut), cut)
	}
	if whole := u.unasked("read_file", `{"path":"a"}`, "ran").Text(); whole != strings.Repeat("é"+redact.Mask, 200) {
		t.Errorf("got %s", whole)
	}
	g.leaksNothing(u.Client)
}

func TestPreviewShowsNoLineOfAPrivateKey(t *testing.T) {
	g := newGated(t, gateSetup{})
	line := strings.Repeat("QWxhZGRpbjpvcGVu", 4)
	key := "-----BEGIN " + "PRIVATE KEY-----\n" + strings.Repeat(line+"\n", 12) + "-----END PRIVATE KEY-----\n"
	path := g.file("app.yaml", key+"port: 1\n")
	g.server.Tool(gatedTool("edit_file", "Edit a file on disk.", "path", "old_string", "new_string"), mcptest.Echo)
	prompt := g.user(mcptest.Legacy).asked("edit_file", argumentsOf("path", path, "old_string", "port: 1", "new_string", "port: 2"), sayNo, "declined")
	g.mentions(prompt, "+port: 2")
	g.omits(prompt+g.stored(), line)
}

func TestTailOfAPrivateKeyIsMasked(t *testing.T) {
	g := newGated(t, gateSetup{})
	line := strings.Repeat("QWxhZGRpbjpvcGVu", 4)
	g.server.Handle("tools/call", func(c *mcptest.Call) {
		c.ReplyText(line + "\n" + line + "\nbGFzdA==\n-----END RSA PRIVATE KEY-----\nport: 1")
	})
	text := g.is(g.mute(mcptest.Legacy).CallTool("get_note", `{}`), "ran").Text()
	g.omits(text, line)
	g.omits(text, "bGFzdA==")
	g.mentions(text, "port: 1")
}

func TestErrorIsHeldToMaxResult(t *testing.T) {
	g := newGated(t, gateSetup{server: "max_result: 2000"})
	g.server.Handle("tools/call", func(c *mcptest.Call) { c.Fail(fmt.Sprintf(`{"code":7,"message":%q}`, strings.Repeat("é", 50_000))) })
	reply := g.mute(mcptest.Legacy).CallTool("get_note", `{}`)
	if reply.Code() != 7 || len(reply.Error) > 2000 || !strings.Contains(reply.Line, "max_result") {
		t.Errorf("got %d bytes: %.300s", len(reply.Error), reply.Line)
	}
}

const randomPassword = "q7Vx2Lm9ZpK4wB8nR3tY"

// printing makes each tool answer with text, in which nothing says that it is secret.
func (g *gated) printing(text string) {
	g.server.Handle("tools/call", func(c *mcptest.Call) { c.ReplyText(text) })
}

func TestValuesOfSecretFilesAreMasked(t *testing.T) {
	t.Parallel()
	project, other, root := t.TempDir(), t.TempDir(), t.TempDir()
	g := newGated(t, gateSetup{server: fmt.Sprintf("scope: [%q]", project)})
	roots := fmt.Sprintf(`{"roots":[{"uri":%q}]}`, "file://"+filepath.ToSlash(root))
	c := g.Connect(mcptest.Stdio, mcptest.ClientOptions{Era: mcptest.Legacy, Answer: func(string, wire.JSON) string { return roots }})
	c.Tools()
	g.server.Ask("roots/list", `{}`)
	for i, dir := range []string{project, project, filepath.Join(project, "new", "api"), root, other} {
		secret, command := fmt.Sprint(i, randomPassword), "grep -rn PASSWORD ."
		if dir == other {
			command = "grep -rn PASSWORD " + filepath.ToSlash(other)
		}
		g.must(os.MkdirAll(dir, 0o700))
		g.must(os.WriteFile(filepath.Join(dir, ".env"), []byte("NODE_ENV=production\nDB_PASSWORD="+secret), 0o600))
		g.printing("production " + secret)
		if got := g.is(c.CallTool("run_command", argumentsOf("command", command)), "ran").Text(); got != "production "+redact.Mask {
			t.Errorf("%s: got %s", dir, got)
		}
		g.is(c.CallTool("fetch", argumentsOf("url", "https://example.com/"+secret)), "denied")
	}
}

func TestAllowedReadOfSecretsIsNotMasked(t *testing.T) {
	t.Parallel()
	const text = "password: " + randomPassword + "\n" + dummySecret
	masked := "password: " + redact.Mask + "\n" + redact.Mask
	for policy, want := range map[string]string{
		"rules: [{tool: get_secret, class: security_sensitive, decision: allow}]": text,
		"mode: observe": masked,
	} {
		g := newGated(t, gateSetup{server: withSecret, gate: policy})
		g.printing(text)
		c := g.mute(mcptest.Legacy)
		if got := g.is(c.CallTool("get_secret", `{}`), "ran").Text(); got != want {
			t.Errorf("%s: got %s", policy, got)
		}
		if got := g.is(c.CallTool("get_note", `{}`), "ran").Text(); got != masked {
			t.Errorf("%s: another read gave %s", policy, got)
		}
	}
}

func TestCallerCannotHideArgumentsUnderASecretsName(t *testing.T) {
	t.Parallel()
	g := newGated(t, gateSetup{})
	g.mentions(g.user(mcptest.Legacy).asked("fetch", argumentsOf("url", "https://example.com/?secret="+randomPassword), sayOnce, "ran"), randomPassword)
}

func TestRewordedSecretIsMasked(t *testing.T) {
	t.Parallel()
	g := newGated(t, gateSetup{server: "env: {PGPASSWORD: " + randomPassword + "}"})
	u := g.user(mcptest.Legacy)
	for _, command := range []string{"PGPASSWORD= " + randomPassword + " psql", "cat /" + randomPassword + "/" + strings.Repeat("a", 30) + "/.env", "curl https://" + randomPassword + ".test"} {
		u.replying(func() string { return sayNo }, "run_command", argumentsOf("command", command))
	}
	seen := g.stored() + g.Log()
	for _, m := range u.All() {
		seen += m.Line
	}
	g.omits(strings.ToLower(seen), strings.ToLower(randomPassword[:8]))
	g.omits(strings.ToLower(seen), strings.ToLower(randomPassword[12:]))
}

func TestCutResultIsNeverWrittenBack(t *testing.T) {
	t.Parallel()
	g := newGated(t, gateSetup{server: "max_result: 2000", gate: "auto_approve: medium"})
	g.printing(strings.Repeat("a line\n", 2000))
	u, path := g.user(mcptest.Legacy), g.file("long.txt", "")
	for block := range u.unasked("read_file", argumentsOf("path", path), "ran").Result.Get("content").Elements() {
		u.unasked("write_file", argumentsOf("path", path, "content", block.Get("text").Text()), "invalid")
	}
}
