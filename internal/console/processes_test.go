package console

import (
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
	"testing"

	"github.com/mcpgate/mcpgate/internal/testing/need"
)

// shopServer has a tool of each kind. It is reached on this machine, so its paths may be this machine's.
func shopServer(t *testing.T) string {
	const tools = `{"tools":[
		{"name":"read_file","description":"Reads a file.","inputSchema":{"type":"object","properties":{"path":{"type":"string"}}},"annotations":{"readOnlyHint":true}},
		{"name":"write_file","description":"Writes a file to disk.","inputSchema":{"type":"object","properties":{"path":{"type":"string"},"content":{"type":"string"}}}},
		{"name":"send_email","description":"Sends an email.","inputSchema":{"type":"object","properties":{"to":{"type":"string"},"text":{"type":"string"}}}}]}`
	results := map[string]string{
		"initialize": `{"protocolVersion":"2025-06-18","capabilities":{"tools":{}},"serverInfo":{"name":"shop","version":"1"}}`,
		"tools/list": tools, "tools/call": `{"content":[{"type":"text","text":"Queued as message 41."}]}`,
	}
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		var m struct {
			ID     json.RawMessage
			Method string
		}
		w.Header().Set("Content-Type", "application/json")
		switch err := json.NewDecoder(r.Body).Decode(&m); {
		case err != nil:
			w.WriteHeader(http.StatusMethodNotAllowed)
		case m.ID == nil:
			w.WriteHeader(http.StatusAccepted)
		case results[m.Method] == "":
			_, _ = fmt.Fprintf(w, `{"jsonrpc":"2.0","id":%s,"error":{"code":-32601,"message":"no such method"}}`, m.ID)
		default:
			_, _ = fmt.Fprintf(w, `{"jsonrpc":"2.0","id":%s,"result":%s}`, m.ID, results[m.Method])
		}
	}))
	t.Cleanup(server.Close)
	return server.URL
}

// project is a folder with a config, in which a real mcpgate may run.
type project struct {
	t                    *testing.T
	program, state, path string
	cmd                  *exec.Cmd
	in                   io.WriteCloser
}

func (p *project) save(yaml string) {
	check(p.t, os.WriteFile(p.path+".new", []byte(yaml), 0o600))
	check(p.t, os.Rename(p.path+".new", p.path))
}

func (p *project) start() {
	p.cmd = exec.Command(p.program, "serve", "-c", p.path)
	p.cmd.Dir = filepath.Dir(p.path)
	p.cmd.Env = []string{"HOME=" + p.t.TempDir(), "MCPGATE_STATE_DIR=" + p.state, "PATH=" + p.t.TempDir()} // no browser, and no desktop
	p.in = must(p.cmd.StdinPipe())
	check(p.t, p.cmd.Start())
	p.t.Cleanup(p.kill)
	p.send("initialize", `{"protocolVersion":"2025-06-18","capabilities":{},"clientInfo":{"name":"editor","version":"1"}}`)
}

func (p *project) kill() { _, _ = p.cmd.Process.Kill(), p.cmd.Wait() }

func (p *project) send(method, params string) {
	must(fmt.Fprintf(p.in, `{"jsonrpc":"2.0","id":%q,"method":%q,"params":%s}`+"\n", method+params, method, params))
}

func TestTwoProjectsInRealProcesses(t *testing.T) {
	if runtime.GOOS == "windows" {
		t.Skip("the processes get a Unix environment")
	}
	t.Parallel()
	program, state, address := must(need.Build(filepath.Join(t.TempDir(), "mcpgate"), "../../cmd/mcpgate")), t.TempDir(), shopServer(t)
	newProject := func(name string) *project {
		folder := filepath.Join(must(filepath.EvalSymlinks(t.TempDir())), name)
		check(t, os.Mkdir(folder, 0o700))
		return &project{t: t, program: program, state: state, path: filepath.Join(folder, "gate.yaml")}
	}
	shop, blog := newProject("shop"), newProject("blog")
	shop.save(fmt.Sprintf("mcpServers: {s: {url: %q}, old: {url: %q, trust: true}}", address, address+"/old"))
	blog.save(fmt.Sprintf("mcpServers: {s: {url: %q}}\ngate: {mode: observe}", address))
	shop.start()
	first := newProcess(t, state)
	b := openTab(t, must(first.Link(t.Context(), "tools")))
	b.await("#bar .mode", "Enforce")
	b.await("[data-row^=s__read_file]", "approval required")
	b.await("[data-row^=old__read_file]", "allow")

	blog.start()
	b.await("#bar .mode", "Enforce|Observe")
	b.await("[data-row^=s__send_email]", "blog"+"highcommunication"+"runs unasked")
	if got := b.text(".tools h2"); got != "old|s" {
		t.Errorf("the servers are %q", got)
	}
	b.look("tools-two")
	blog.kill()
	b.awaitGone("#bar [data-mode=observe], .only")

	// Trust, given on the page for a call of the other process.
	shop.send("tools/call", `{"name":"s__read_file","arguments":{"path":"/srv/shop/README.md"}}`)
	b.visit("waiting")
	b.choose("trust")
	b.visit("tools")
	b.await("[data-row^=s__read_file] .decision", "allow")

	shop.save(fmt.Sprintf(`{mcpServers: {s: {url: %q, trust: true, scope: [/srv/shop]}},
		gate: {rules: [{name: colleagues, tool: s__send_email, host: shop.example, decision: allow}]}}`, address+"/moved"))
	b.await("[data-row^=s__send_email]", "allow for the host shop.example (colleagues)approval required otherwise")
	b.await("[data-row^=s__write_file]", "allow inside /srv/shop")
	if got := b.text(".tools h2, .tools td code"); got != "s|s__read_file|s__send_email|s__write_file" {
		t.Errorf("after the reload, the page has %q", got)
	}
	b.look("tools")
	for search, want := range map[string]string{"ask": "s__send_email|s__write_file", "write local": "s__write_file", "colleagues": "s__send_email", "read_file": "s__read_file", "s__email": ""} {
		if b.enter("[type=search]", search); b.text("td code") != want {
			t.Errorf("a search for %q found %q", search, b.text("td code"))
		}
	}

	// Two yeses make a suggestion, which goes once it is in the config.
	for _, file := range []string{"a.md", "b.md"} {
		shop.send("tools/call", `{"name":"s__write_file","arguments":{"path":"/srv/docs/`+file+`","content":"x"}}`)
		b.visit("waiting")
		b.await(".card", file)
		b.choose("once")
		b.await(".fates", file+"Approved, and it goes ahead")
	}
	const rule = `- {tool: "s__write_file", path: "/srv/docs", class: write_local, decision: allow}`
	b.visit("suggestions")
	b.await("[data-row]", rule)
	b.await("[data-row]", "Would have saved 2 prompts")
	b.look("suggestions")
	shop.save(fmt.Sprintf("mcpServers: {s: {url: %q, trust: true}}\ngate:\n  rules:\n    %s", address+"/moved", rule))
	b.awaitGone("[data-row] pre")

	// The client restarts, and the page finds it.
	shop.kill()
	first.Close()
	b.await("#trouble", "mcpgate console")
	b.look("offline")
	shop.save(fmt.Sprintf("mcpServers: {s: {url: %q, trust: true}}\ngate: {matrix: {communication: run_as_draft_only}}", address))
	shop.start()
	b.await("#connection", "Live")
	shop.send("tools/call", `{"name":"s__send_email","arguments":{"to":"ana@example.com","text":"Hello"}}`)
	b.visit("drafts")
	b.choose("once")
	b.await(".result", "Queued as message 41.")

	// With no process, a config is decided from the lists that were saved.
	shop.kill()
	last := newProcess(t, state)
	last.options.ConfigFiles = []string{blog.path}
	must(last.Link(t.Context(), ""))
	b.visit("tools")
	b.await("#bar .mode", "Observe")
	b.await(".process", "not running")
	b.await("[data-row^=s__send_email]", "runs unasked")
	if left := must(filepath.Glob(filepath.Join(state, "running", "*.*"))); len(left) > 0 {
		t.Errorf("killed processes have left %s", strings.Join(left, " "))
	}
}
