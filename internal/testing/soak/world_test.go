//go:build linux

package soak

import (
	"context"
	"crypto/sha256"
	"fmt"
	"log/slog"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/mark3labs/mcp-go/mcp"
	"github.com/mark3labs/mcp-go/server"

	"github.com/mcpgate/mcpgate/internal/approval"
	"github.com/mcpgate/mcpgate/internal/store"
	"github.com/mcpgate/mcpgate/internal/store/storetest"
	"github.com/mcpgate/mcpgate/internal/wire"
)

const (
	// Reads are low. Writes are above low and allowed, and deploys need an approver's yes.
	toolRead, toolWrite, toolDeploy = "read", "write", "deploy"
	// ran and lost are statuses beside the gate's: a result, and no reply.
	ran, lost = "ran", "lost"

	metricsToken = "dummy-metrics-token"
	configText   = `
store: %q
metrics_token: ` + metricsToken + `
approval: {via: console, wait: 200ms}
mcpServers:
  work:
    url: %q
    prefix: ""
    trust: true
    tools: {read: {class: read_only}, write: {class: write_internal}, deploy: {class: write_internal}}
gate:
  rules:
    - {tool: write, decision: allow}
    - {tool: deploy, decision: approval_required, approvers: [leads], self_approval: false}
api_keys:
`
)

// attempt is one tools/call as its client saw it.
type attempt struct {
	tool, id, status string
	sent, ended      time.Time
}

// world is all that runs, and what has happened in it.
type world struct {
	t        *testing.T
	pg       *postgres
	store    *store.Store
	replicas []*replica
	web      *http.Client

	mu       sync.Mutex
	attempts []attempt
	// runs holds when the server got each call above low, by the call's id.
	runs map[string][]time.Time
	// approved holds the ids that may have had a yes.
	approved map[string]bool
}

func newWorld(t *testing.T, names []string) *world {
	w := &world{t: t, pg: startPostgres(t), runs: map[string][]time.Time{}, approved: map[string]bool{}}
	w.web = &http.Client{Timeout: time.Minute, Transport: &http.Transport{MaxIdleConnsPerHost: len(names), IdleConnTimeout: 10 * time.Second}}
	w.store = storetest.Database{StateDir: t.TempDir(), URL: w.pg.url()}.Open(t)
	program, config := filepath.Join(t.TempDir(), "mcpgate"), filepath.Join(t.TempDir(), "team.yaml")
	run(t, exec.Command("go", "build", "-ldflags=-s -w", "-o", program, "../../../cmd/mcpgate"))
	text := fmt.Appendf(nil, configText, w.pg.url(), w.serve())
	for _, name := range names {
		text = fmt.Appendf(text, "  %s: {sha256: %x}\n", name, sha256.Sum256([]byte(keyOf(name))))
	}
	must(t, os.WriteFile(config, text, 0o600))
	for range 3 {
		w.replicas = append(w.replicas, startReplica(t, program, config))
	}
	return w
}

// serve starts the upstream server. Calls above low take a while, so that kills find some running.
func (w *world) serve() string {
	s := server.NewMCPServer("work", "1")
	for _, tool := range []string{toolRead, toolWrite, toolDeploy} {
		s.AddTool(mcp.NewTool(tool, mcp.WithString("id")), func(_ context.Context, call mcp.CallToolRequest) (*mcp.CallToolResult, error) {
			id := call.GetString("id", "")
			if tool != toolRead {
				w.mu.Lock()
				w.runs[id] = append(w.runs[id], time.Now())
				w.mu.Unlock()
				time.Sleep(100 * time.Millisecond)
			}
			return mcp.NewToolResultText(id), nil
		})
	}
	upstream := httptest.NewServer(server.NewStreamableHTTPServer(s, server.WithStateLess(true)))
	w.t.Cleanup(upstream.Close)
	return upstream.URL
}

func (w *world) note(a attempt) {
	w.mu.Lock()
	defer w.mu.Unlock()
	w.attempts = append(w.attempts, a)
}

// approve says yes to each call once, and no if it is asked about again. It also looks at the questions as a
// principal who waits. Errors are those of a store that is down.
func (w *world) approve(ctx context.Context) {
	approvals, lead := approval.New(w.store, slog.New(slog.DiscardHandler)), approval.Person{Name: "user:lead", Groups: []string{"leads"}}
	for pause(ctx, 250*time.Millisecond) {
		open, _ := approvals.Questions(ctx, lead)
		if len(open) > 0 {
			w.checkSeesOnlyOwn(ctx, approvals, open)
		}
		for _, q := range open {
			id, answer := wire.JSON(q.Arguments).Get("id").Text(), approval.Answer{Choice: approval.No, By: lead, Via: "console"}
			if !w.approved[id] {
				w.approved[id], answer.Choice = true, approval.Once
			}
			_ = approvals.Answer(ctx, q.ID, answer)
		}
	}
}

func (w *world) checkSeesOnlyOwn(ctx context.Context, approvals *approval.Service, open []approval.Question) {
	viewer := approval.Person{Name: open[0].Principal}
	seen, _ := approvals.Questions(ctx, viewer)
	for _, q := range seen {
		if id := wire.JSON(q.Arguments).Get("id").Text(); principalOf(id) != viewer.Name {
			w.t.Errorf("%s sees the call %s", viewer.Name, id)
		}
	}
	if last := open[len(open)-1]; last.Principal != viewer.Name && approvals.Answer(ctx, last.ID, approval.Answer{Choice: approval.No, By: viewer}) == nil {
		w.t.Errorf("%s answered a call of %s", viewer.Name, last.Principal)
	}
}

func principalOf(id string) string {
	name, _, _ := strings.Cut(id, "/")
	return "key:" + name
}
