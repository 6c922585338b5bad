package admit_test

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"path/filepath"
	"slices"
	"testing"

	"github.com/mcpgate/mcpgate/config"
	"github.com/mcpgate/mcpgate/gate"
	"github.com/mcpgate/mcpgate/internal/admit"
	"github.com/mcpgate/mcpgate/internal/approval"
	"github.com/mcpgate/mcpgate/internal/background"
	"github.com/mcpgate/mcpgate/internal/catalog"
	"github.com/mcpgate/mcpgate/internal/checkpoint"
	"github.com/mcpgate/mcpgate/internal/compiled"
	"github.com/mcpgate/mcpgate/internal/masking"
	"github.com/mcpgate/mcpgate/internal/store"
	"github.com/mcpgate/mcpgate/internal/store/storetest"
	"github.com/mcpgate/mcpgate/internal/wire"
)

const tools = `[
	{"name":"get_note","description":"Get a note."},
	{"name":"create_note","description":"Create a note."},
	{"name":"get_secret","description":"Get a secret."},
	{"name":"fetch","description":"Fetch a URL.","inputSchema":{"type":"object","properties":{"url":{"type":"string"}}}},
	{"name":"write_file","description":"Write a file to disk.","inputSchema":{"type":"object","properties":{"path":{"type":"string"},"content":{"type":"string"}}}}]`

// rig is a front that speaks no protocol and runs no server.
type rig struct {
	*testing.T
	work    string
	tools   *catalog.Catalog
	store   *store.Store
	session *admit.Session
	// admitter and masker are for tests that need more sessions, or a secret.
	admitter *admit.Admitter
	masker   *masking.Masker
}

func (r *rig) must(err error) {
	r.Helper()
	if err != nil {
		r.Fatal(err)
	}
}

func newRig(t *testing.T, cfg config.Config) *rig {
	t.Setenv("HOME", t.TempDir())
	r := &rig{T: t, store: storetest.SQLite(t).Open(t)}
	var err error
	r.work, err = filepath.EvalSymlinks(t.TempDir())
	r.must(err)
	cfg.StateDir, cfg.Approval.Via = t.TempDir(), []config.Channel{config.Elicitation}
	cfg.Servers = []config.Server{{Name: "app", NoPrefix: true, Command: "never-started", Cwd: r.work, Scope: []string{r.work}, Trust: true}}
	resolved, err := cfg.Resolve()
	r.must(err)
	under, err := compiled.New(resolved, nil)
	r.must(err)
	definitions, err := catalog.ParseList(wire.JSON(tools))
	r.must(err)
	r.tools = catalog.Standalone(under, catalog.NewSource(resolved.Servers[0], definitions))

	masker, tasks := masking.New(slog.New(slog.DiscardHandler)), background.NewGroup()
	masker.AddConfig(under)
	checkpoints := checkpoint.New(cfg.StateDir, masker.Log)
	admitter := admit.New(admit.Options{
		Checkpoints: checkpoints,
		Config:      func() *compiled.Config { return under }, Store: r.store, Approvals: approval.New(r.store, masker.Log), Masker: masker, Tasks: tasks,
	})
	r.admitter, r.masker = admitter, masker
	r.session = admitter.NewSession(admit.SessionOptions{ID: "one", Principal: admit.Local})
	t.Cleanup(func() {
		r.session.Close()
		tasks.Stop()
		tasks.Wait()
		masker.Close()
		admitter.Close()
		r.must(checkpoints.Close())
	})
	return r
}

type caller struct {
	tool     *catalog.Tool
	client   admit.Client
	detached bool
	ended    []string
}

func (c *caller) Route() (*catalog.Tool, error) { return c.tool, nil }
func (c *caller) Client() admit.Client          { return c.client }
func (c *caller) Ended(outcome string)          { c.ended = append(c.ended, outcome) }
func (c *caller) Detach() context.Context {
	c.detached = true
	return context.Background()
}

func saying(choice approval.Choice) admit.Client {
	return admit.Client{Prompt: func(context.Context, approval.Question) (approval.Answer, error) {
		return approval.Answer{Choice: choice, Via: admit.ViaClient}, nil
	}}
}

func (r *rig) call(client admit.Client, tool, arguments string) (*admit.Call, *caller) {
	from := &caller{tool: r.tools.Tool(tool), client: client}
	return new(r.session.NewCall(from, tool, wire.JSON(arguments))), from
}

func (r *rig) recorded(want ...string) {
	r.Helper()
	var got []string
	r.must(r.store.Flush(r.Context()))
	r.must(r.store.Each(r.Context(), store.Filter{}, func(e store.Entry) error {
		got = append(got, e.Tool+" "+e.Outcome)
		return nil
	}))
	if !slices.Equal(got, want) {
		r.Errorf("the record has %q, want %q", got, want)
	}
}

func statusOf(err error) gate.Status {
	if no, refused := errors.AsType[*admit.Refusal](err); refused {
		return no.Status
	}
	return gate.Status(fmt.Sprint(err))
}

func TestAWriteIsOnRecordWithItsFilesKnownBeforeItRuns(t *testing.T) {
	r := newRig(t, config.Config{})
	c, from := r.call(admit.Client{}, "write_file", `{"path":"a.txt","content":"x"}`)
	r.must(c.Admit())
	if writes := c.Verdict.Writes; len(writes) != 1 || !slices.Contains(writes[0].Paths, filepath.Join(r.work, "a.txt")) {
		t.Errorf("it writes %+v", writes)
	}
	r.recorded("write_file unknown")
	c.Finish(store.OutcomeOK)
	if r.recorded("write_file ok"); !slices.Equal(from.ended, []string{"ok"}) {
		t.Errorf("its caller heard %q", from.ended)
	}
}

func TestAnAllowedReadNeverWaits(t *testing.T) {
	r := newRig(t, config.Config{})
	for i := range 2 { // the first has the secret files read
		c, from := r.call(admit.Client{}, "get_note", `{}`)
		r.must(c.Admit())
		if c.Finish(store.OutcomeOK); i > 0 && from.detached {
			t.Error("it detached")
		}
	}
}

func TestOnlyAYesAdmits(t *testing.T) {
	r := newRig(t, config.Config{})
	failing := admit.Client{Prompt: func(context.Context, approval.Question) (approval.Answer, error) {
		return approval.Answer{Choice: approval.Once}, errors.New("no screen")
	}}
	for i, want := range []struct {
		client admit.Client
		status gate.Status
	}{{admit.Client{}, gate.Denied}, {saying(approval.No), gate.Declined}, {saying("maybe"), gate.Declined}, {failing, gate.Declined}, {saying(approval.Once), "<nil>"}} {
		c, _ := r.call(want.client, "create_note", fmt.Sprintf(`{"n":%d}`, i))
		if got := statusOf(c.Admit()); got != want.status {
			t.Errorf("client %d: %s, want %s", i, got, want.status)
		}
	}
}

func TestACallThatCouldNotStartGetsItsBudgetBack(t *testing.T) {
	r := newRig(t, config.Config{Gate: gate.Policy{AutoApprove: "medium", Budgets: []gate.Budget{{Calls: 1}}}})
	c, _ := r.call(admit.Client{}, "create_note", `{}`)
	r.must(c.Admit())
	if no := c.Refuse(errors.New("no way to run it")); no.Status != gate.Denied {
		t.Errorf("refused as %s", no.Status)
	}
	c, _ = r.call(admit.Client{}, "create_note", `{}`)
	r.must(c.Admit())
	c.Finish(store.OutcomeOK)
	c, _ = r.call(admit.Client{}, "create_note", `{}`)
	if got := statusOf(c.Admit()); got != gate.OverBudget {
		t.Errorf("the third call is %s", got)
	}
	r.recorded("create_note denied", "create_note ok", "create_note over_budget")
}

func TestASuspendedCallsTokenServesThatCallOnce(t *testing.T) {
	r := newRig(t, config.Config{})
	client := saying(approval.No)
	client.Resumes = true
	c, _ := r.call(client, "create_note", `{"n":1}`)
	suspension, ok := errors.AsType[*admit.Suspension](c.Admit())
	if !ok {
		t.Fatal("it was not suspended")
	}
	client.Answer = &approval.Answer{Choice: approval.Once, Via: admit.ViaClient}
	for _, want := range []struct {
		arguments string
		status    gate.Status
	}{{`{"n":2}`, gate.Declined}, {`{"n":1}`, "<nil>"}, {`{"n":1}`, gate.Declined}} {
		c, _ = r.call(client, "create_note", want.arguments)
		if c.Token = suspension.Token; statusOf(c.Admit()) != want.status {
			t.Errorf("%+v: %s", want, c.Verdict.Reason)
		}
	}
}

func TestADryRunDecidesAsASessionDoes(t *testing.T) {
	r := newRig(t, config.Config{
		Token: "front-value", MetricsToken: "metrics-value",
		Gate: gate.Policy{AutoApprove: "high", Budgets: []gate.Budget{{Tool: "create_note", Calls: 1}}},
	})
	dry := admit.NewDryRun(r.tools.Config).NewSession(admit.Local)
	for _, want := range []struct {
		tool, arguments string
		decision        gate.Decision
	}{
		{"get_secret", `{}`, gate.Deny},
		{"create_note", `{}`, gate.Allow},
		{"create_note", `{}`, gate.Deny},
		{"fetch", `{"url":"https://a.example/front-value"}`, gate.Deny},
		{"fetch", `{"url":"https://a.example/metrics-value"}`, gate.Deny},
		{"fetch", `{"url":"https://a.example/plain-value"}`, gate.Allow},
		{"get_note", `{}`, gate.Allow},
		{"fetch", `{"url":"https://a.example"}`, gate.Allow},
		{"fetch", `{"url":"https://b.example"}`, gate.AskUser},
	} {
		c, _ := r.call(saying(approval.Once), want.tool, want.arguments)
		if c.Admit() == nil {
			c.Finish(store.OutcomeOK)
		}
		if rehearsed := dry.Call(c.Tool, c.Arguments); c.Verdict.Decision != want.decision || rehearsed.Decision != want.decision {
			t.Errorf("%+v: %s, and rehearsed %s", want, c.Verdict.Decision, rehearsed.Decision)
		}
	}
}
