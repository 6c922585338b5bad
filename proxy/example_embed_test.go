package proxy_test

import (
	"context"
	"fmt"
	"log"
	"net/http/httptest"
	"os"

	"github.com/mark3labs/mcp-go/mcp"
	"github.com/mark3labs/mcp-go/server"

	"github.com/mcpgate/mcpgate/config"
	"github.com/mcpgate/mcpgate/proxy"
)

// agreeable says yes. A real Approver shows q.Text to a person.
type agreeable struct{}

func (agreeable) Approve(_ context.Context, q proxy.Question) (proxy.Answer, error) {
	fmt.Printf("asked about %s (%s)\n", q.Tool, q.Level)
	return proxy.Answer{Choice: "once"}, nil
}

// printedRecord prints each call as it ends.
type printedRecord struct{}

func (printedRecord) Record(_ context.Context, r proxy.Record) error {
	if r.Outcome != "" {
		fmt.Printf("%s: %s, %s\n", r.Tool, r.Decision, r.Outcome)
	}
	return nil
}

// A program that embeds the proxy can ask and record in its own way.
func ExampleOptions() {
	tools := []string{"list_notes", "create_note", "get_password"}
	notes := server.NewMCPServer("notes", "1")
	for _, name := range tools {
		notes.AddTool(mcp.NewToolWithRawSchema(name, "", []byte(`{"type":"object"}`)),
			func(context.Context, mcp.CallToolRequest) (*mcp.CallToolResult, error) {
				return mcp.NewToolResultText("done"), nil
			})
	}
	upstream := httptest.NewServer(server.NewStreamableHTTPServer(notes))
	defer upstream.Close()

	cfg, err := config.Parse("mcpgate.yaml", fmt.Appendf(nil, "mcpServers: {notes: {url: %q, trust: true}}", upstream.URL))
	if err != nil {
		log.Panic(err)
	}
	if cfg.StateDir, err = os.MkdirTemp("", "example"); err != nil {
		log.Panic(err)
	}
	defer func() { _ = os.RemoveAll(cfg.StateDir) }()

	ctx := context.Background()
	p, err := proxy.New(ctx, cfg, proxy.Options{Approver: agreeable{}, Recorder: printedRecord{}})
	if err != nil {
		log.Panic(err)
	}
	defer func() { _ = p.Close() }()
	for _, name := range tools {
		if _, err := p.Call(ctx, "notes__"+name, nil); err != nil {
			log.Panic(err)
		}
	}
	// Output:
	// notes__list_notes: allow, ok
	// asked about notes__create_note (medium)
	// notes__create_note: ask_user, ok
	// notes__get_password: deny, denied
}
