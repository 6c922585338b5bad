package proxy_test

import (
	"context"
	"fmt"
	"log"
	"os"

	"github.com/mark3labs/mcp-go/mcp"
	"github.com/mark3labs/mcp-go/server"

	"github.com/mcpgate/mcpgate/annotations"
	"github.com/mcpgate/mcpgate/config"
	"github.com/mcpgate/mcpgate/gate"
	"github.com/mcpgate/mcpgate/proxy"
)

// startNotes puts a server of this program's own behind a gate, with scratch state.
func startNotes(policy gate.Policy, options proxy.Options) (p *proxy.Proxy, stop func()) {
	notes := server.NewMCPServer("notes", "1")
	for _, name := range []string{"list_notes", "create_note", "get_password", "frobnicate"} {
		notes.AddTool(mcp.NewToolWithRawSchema(name, "", []byte(`{"type":"object"}`)),
			func(context.Context, mcp.CallToolRequest) (*mcp.CallToolResult, error) {
				return mcp.NewToolResultText("done"), nil
			})
	}
	state, err := os.MkdirTemp("", "example")
	if err != nil {
		log.Panic(err)
	}
	p, err = proxy.New(context.Background(), &config.Config{
		StateDir: state,
		Servers:  []config.Server{{Name: "notes", InProcess: notes, Trust: true}},
		Gate:     policy,
	}, options)
	if err != nil {
		log.Panic(err)
	}
	return p, func() { _, _ = p.Close(), os.RemoveAll(state) }
}

// agreeable says yes. A real Approver shows q.Text to a person.
type agreeable struct{ choice string }

func (a agreeable) Approve(_ context.Context, q proxy.Question) (proxy.Answer, error) {
	fmt.Printf("asked about %s (%s)\n", q.Tool, q.Level)
	return proxy.Answer{Choice: a.choice}, nil
}

// printedRecord prints each call as it ends.
type printedRecord struct{}

func (printedRecord) Record(_ context.Context, r proxy.Record) error {
	if r.Outcome != "" {
		fmt.Printf("%s called %s: %s, %s\n", r.Principal, r.Tool, r.Decision, r.Outcome)
	}
	return nil
}

// A program that embeds the proxy can ask and record in its own way.
func ExampleOptions() {
	p, stop := startNotes(gate.Policy{}, proxy.Options{Approver: agreeable{"once"}, Recorder: printedRecord{}})
	defer stop()
	for _, tool := range []string{"notes__list_notes", "notes__create_note", "notes__get_password"} {
		if _, err := p.Call(context.Background(), tool, nil); err != nil {
			log.Panic(err)
		}
	}
	// Output:
	// local called notes__list_notes: allow, ok
	// asked about notes__create_note (medium)
	// local called notes__create_note: ask_user, ok
	// local called notes__get_password: deny, denied
}

// A "session" answer lasts for the session, and a rule can name its principal.
func ExampleProxy_NewSession() {
	policy := gate.Policy{Rules: []gate.Rule{{Tool: []string{"notes__create_*"}, Group: []string{"interns"}, Decision: gate.Deny}}}
	p, stop := startNotes(policy, proxy.Options{Approver: agreeable{"session"}, Recorder: printedRecord{}})
	defer stop()
	for _, who := range []gate.Principal{{Name: "editor"}, {Name: "intern", Groups: []string{"interns"}}} {
		session := p.NewSession(who)
		for range 2 {
			if _, err := session.Call(context.Background(), "notes__create_note", nil); err != nil {
				log.Panic(err)
			}
		}
		session.Close()
	}
	// Output:
	// asked about notes__create_note (medium)
	// editor called notes__create_note: ask_user, ok
	// editor called notes__create_note: allow, ok
	// intern called notes__create_note: deny, denied
	// intern called notes__create_note: deny, denied
}

// The registry is where each call's level comes from.
func ExampleProxy_Registry() {
	p, stop := startNotes(gate.Policy{}, proxy.Options{})
	defer stop()
	registry := p.Registry()
	show := func(tool string) {
		v, err := p.Explain(context.Background(), tool, nil, gate.Principal{})
		if err != nil {
			log.Panic(err)
		}
		level := registry.Classify(tool)
		fmt.Printf("%s: %s, %s; auto %t, diff %t\n", tool, level, v.Decision, annotations.AutoApprove(annotations.Low, level), annotations.WantsDiff(level))
	}

	show("notes__frobnicate") // nothing says what it does
	if err := registry.Register("notes__frobnicate", annotations.Low); err != nil {
		log.Panic(err)
	}
	show("notes__frobnicate")

	show("notes__create_note")
	registry.Unregister("notes__create_note")
	show("notes__create_note")
	// Output:
	// notes__frobnicate: high, approval_required; auto false, diff false
	// notes__frobnicate: low, allow; auto true, diff false
	// notes__create_note: medium, ask_user; auto false, diff true
	// notes__create_note: high, approval_required; auto false, diff false
}
