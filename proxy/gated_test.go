package proxy_test

import (
	"database/sql"
	"errors"
	"fmt"
	"log/slog"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/mcpgate/mcpgate/internal/approval"
	"github.com/mcpgate/mcpgate/internal/store"
	"github.com/mcpgate/mcpgate/internal/store/storetest"
	"github.com/mcpgate/mcpgate/internal/testing/mcptest"
	"github.com/mcpgate/mcpgate/internal/wire"
	"github.com/mcpgate/mcpgate/proxy"
)

// gatedTools has a tool for each default decision. They all only echo.
var gatedTools = []string{
	`{"name":"get_note","description":"Get a note.","inputSchema":{"type":"object"}}`,
	`{"name":"create_note","description":"Create a note.","inputSchema":{"type":"object"}}`,
	`{"name":"delete_note","description":"Delete a note.","inputSchema":{"type":"object"}}`,
	`{"name":"send_payment","description":"Send a payment.","inputSchema":{"type":"object"}}`,
	`{"name":"get_secret","description":"Get a secret.","inputSchema":{"type":"object"}}`,
	gatedTool("read_file", "Read a file from disk.", "path"),
	gatedTool("write_file", "Write a file to disk.", "path", "content"),
	gatedTool("run_command", "Run a shell command.", "command"),
	gatedTool("execute_sql", "Execute a SQL statement.", "query"),
	gatedTool("fetch", "Fetch a URL.", "url"),
}

func gatedTool(name, description string, arguments ...string) string {
	var properties wire.JSON
	for _, argument := range arguments {
		properties = properties.With(argument, wire.JSON(`{"type":"string"}`))
	}
	return fmt.Sprintf(`{"name":%q,"description":%q,"inputSchema":{"type":"object","properties":%s,"required":[%q]}}`,
		name, description, properties, arguments[0])
}

// Replies to the gate's prompt.
const (
	sayOnce    = `{"action":"accept","content":{"choice":"once"}}`
	saySession = `{"action":"accept","content":{"choice":"session"}}`
	sayAlways  = `{"action":"accept","content":{"choice":"always"}}`
	sayTrust   = `{"action":"accept","content":{"choice":"trust"}}`
	// sayNo closes the prompt, so the same call asks again. A decline that is slow enough to be a person's would be kept.
	sayNo = `{"action":"cancel"}`
)

// gateSetup is the parts of a config, each the inside of a YAML flow mapping.
type gateSetup struct {
	// server defaults to trust, and approval to elicitation alone.
	server, gate, approval string
	era                    mcptest.Era
	options                proxy.Options
}

// gated is a proxy in front of one server, whose tools keep their names.
type gated struct {
	*mcptest.Rig
	t      *testing.T
	server *mcptest.Server
	// store and approvals stand for another process.
	store     *store.Store
	approvals *approval.Service
}

func newGated(t *testing.T, setup gateSetup) *gated {
	t.Helper()
	if setup.era == "" {
		setup.era = mcptest.Legacy
	}
	g := &gated{t: t, server: mcptest.NewServer(t, setup.era, mcptest.Stdio)}
	for _, definition := range gatedTools {
		g.server.Tool(definition, mcptest.Echo)
	}
	g.Rig = mcptest.StartWith(t, g.yaml(setup), setup.options)
	g.store = storetest.Database{StateDir: g.StateDir}.Open(t)
	g.approvals = approval.New(g.store, slog.New(slog.DiscardHandler))
	return g
}

func (g *gated) yaml(setup gateSetup) string {
	if !strings.Contains(setup.server, "trust:") {
		setup.server = "trust: true, " + setup.server
	}
	if setup.approval == "" {
		setup.approval = "via: [elicitation]"
	}
	return fmt.Sprintf("mcpServers: {app: {%s, prefix: '', %s}}\ngate: {%s}\napproval: {%s}", g.server, setup.server, setup.gate, setup.approval)
}

// beside starts another proxy on the same server and state.
func (g *gated) beside(setup gateSetup) *gated {
	other := *g
	other.Rig = g.Beside(g.yaml(setup))
	return &other
}

func (g *gated) reload(setup gateSetup) {
	g.t.Helper()
	g.must(g.Proxy.Reload(g.Config(g.yaml(setup))))
}

func inEachEra(t *testing.T, test func(*testing.T, mcptest.Era)) {
	t.Parallel()
	for _, era := range []mcptest.Era{mcptest.Legacy, mcptest.Modern} {
		t.Run(string(era), func(t *testing.T) { test(t, era) })
	}
}

func (g *gated) must(err error) {
	g.t.Helper()
	if err != nil {
		g.t.Fatal(err)
	}
}

func (g *gated) mentions(text string, parts ...string) {
	g.t.Helper()
	for _, part := range parts {
		if !strings.Contains(text, part) {
			g.t.Errorf("no %q in:\n%s", part, text)
		}
	}
}

func (g *gated) omits(text, part string) {
	g.t.Helper()
	if strings.Contains(text, part) {
		g.t.Errorf("%q is in:\n%.3000s", part, text)
	}
}

// statusOfCall is a refusal's status, "ran", or else the whole reply.
func statusOfCall(reply mcptest.Message) string {
	switch {
	case reply.Decision() != nil:
		return reply.Decision().Get("status").Text()
	case reply.Result.Get("content") != nil && !reply.Result.Get("isError").IsTrue():
		return "ran"
	}
	return reply.Line
}

func (g *gated) is(reply mcptest.Message, status string) mcptest.Message {
	g.t.Helper()
	if statusOfCall(reply) != status {
		g.t.Fatalf("want %s, got %.2000s", status, reply.Line)
	}
	if reply.Decision() != nil {
		g.t.Log(reply.Text())
	}
	return reply
}

// ran checks how many calls have reached the server.
func (g *gated) ran(want int) {
	g.t.Helper()
	if got := len(g.server.Got("tools/call")); got != want {
		g.t.Fatalf("the server got %d calls, want %d", got, want)
	}
}

// questions waits until exactly so many are open.
func (g *gated) questions(want int) (open []approval.Question) {
	g.t.Helper()
	mcptest.Eventually(g.t, fmt.Sprint(want, " questions are open"), func() bool {
		var err error
		open, err = g.approvals.Questions(g.t.Context(), approval.Owner())
		return err == nil && len(open) == want
	})
	return open
}

// answerElsewhere answers the one open question, as from a terminal.
func (g *gated) answerElsewhere(choice approval.Choice) {
	g.t.Helper()
	g.must(g.approvals.Answer(g.t.Context(), g.questions(1)[0].ID, approval.Answer{Choice: choice, By: approval.Owner(), Via: "terminal"}))
}

// records closes the proxy and returns its audit record, oldest first.
func (g *gated) records() (all []store.Entry) {
	g.t.Helper()
	g.Close()
	g.must(g.store.Each(g.t.Context(), store.Filter{}, func(e store.Entry) error {
		all = append(all, e)
		return nil
	}))
	return all
}

func (g *gated) recorded(outcomes ...string) {
	g.t.Helper()
	var got []string
	for _, r := range g.records() {
		got = append(got, r.Outcome)
	}
	if !slices.Equal(got, outcomes) {
		g.t.Errorf("the record has %q, want %q", got, outcomes)
	}
}

// stored closes the proxy and returns every byte of its state.
func (g *gated) stored() (all string) {
	g.t.Helper()
	g.Close()
	files, err := filepath.Glob(filepath.Join(g.StateDir, "mcpgate.db*"))
	g.must(err)
	for _, file := range files {
		data, err := os.ReadFile(file)
		g.must(err)
		all += string(data)
	}
	return all
}

// editStore brings about what no API can.
func (g *gated) editStore(statement string) {
	g.t.Helper()
	db, err := sql.Open("sqlite3", "file:"+filepath.ToSlash(filepath.Join(g.StateDir, "mcpgate.db"))+"?_pragma=busy_timeout(10000)")
	g.must(err)
	_, err = db.ExecContext(g.t.Context(), statement)
	g.must(errors.Join(err, db.Close()))
}

// file makes a file in a folder of its own.
func (g *gated) file(name, content string) string {
	g.t.Helper()
	dir, err := filepath.EvalSymlinks(g.t.TempDir())
	g.must(err)
	path := filepath.Join(dir, name)
	g.must(os.WriteFile(path, []byte(content), 0o600))
	return path
}

// gateUser is a person at a client that can elicit.
type gateUser struct {
	*mcptest.Client
	g *gated

	mu      sync.Mutex
	reply   func() string
	prompts []wire.JSON
}

func (g *gated) user(era mcptest.Era) *gateUser {
	u := &gateUser{g: g}
	u.Client = g.Connect(mcptest.Stdio, mcptest.ClientOptions{Era: era, Answer: func(_ string, params wire.JSON) string {
		u.mu.Lock()
		u.prompts = append(u.prompts, params)
		reply := u.reply
		u.mu.Unlock()
		if reply == nil {
			return ""
		}
		return reply()
	}})
	u.Tools()
	return u
}

// mute is a client that cannot elicit.
func (g *gated) mute(era mcptest.Era) *mcptest.Client {
	c := g.Connect(mcptest.Stdio, mcptest.ClientOptions{Era: era})
	c.Tools()
	return c
}

// replying makes a call, and returns its reply and the prompts that it caused.
func (u *gateUser) replying(reply func() string, tool, arguments string) (mcptest.Message, []wire.JSON) {
	u.g.t.Helper()
	u.mu.Lock()
	u.reply, u.prompts = reply, nil
	u.mu.Unlock()
	result := u.CallTool(tool, arguments)
	u.mu.Lock()
	defer u.mu.Unlock()
	u.reply = nil
	return result, u.prompts
}

// unasked makes a call that must end with this status and no prompt.
func (u *gateUser) unasked(tool, arguments, status string) mcptest.Message {
	u.g.t.Helper()
	reply, prompts := u.replying(func() string { return sayNo }, tool, arguments)
	if len(prompts) > 0 {
		u.g.t.Fatalf("%s %s prompted:\n%s", tool, arguments, prompts[0].Get("message").Text())
	}
	return u.g.is(reply, status)
}

// asked makes a call that must prompt once and end with this status, and returns the prompt.
func (u *gateUser) asked(tool, arguments, say, status string) string {
	u.g.t.Helper()
	reply, prompts := u.replying(func() string { return say }, tool, arguments)
	if len(prompts) != 1 {
		u.g.t.Fatalf("%s %s prompted %d times, and gave %s", tool, arguments, len(prompts), reply.Line)
	}
	u.g.t.Log(prompts[0].Get("message").Text())
	u.g.is(reply, status)
	return prompts[0].Get("message").Text()
}

// answerPrompt replies to the nth prompt of the handshake era, which was left open.
func (u *gateUser) answerPrompt(nth int, say string) {
	u.g.t.Helper()
	u.Send(fmt.Sprintf(`{"jsonrpc":"2.0","id":%s,"result":%s}`, u.Await("elicitation/create", nth).ID, say))
}

func beginCall(c *mcptest.Client, tool, arguments string) *mcptest.Pending {
	return c.Start("tools/call", mcptest.ToolParams(tool, arguments))
}

func argumentsOf(pairs ...string) string {
	var arguments wire.JSON
	for pair := range slices.Chunk(pairs, 2) {
		arguments = arguments.With(pair[0], wire.Quote(pair[1]))
	}
	return string(arguments)
}
