package main

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"slices"

	"github.com/mark3labs/mcp-go/mcp"
	"github.com/spf13/cobra"

	"github.com/mcpgate/mcpgate/annotations"
	"github.com/mcpgate/mcpgate/config"
	"github.com/mcpgate/mcpgate/internal/dryrun"
	"github.com/mcpgate/mcpgate/internal/wire"
	"github.com/mcpgate/mcpgate/proxy"
)

// liveSources starts servers to get their tools. One that fails has none.
func (a *app) liveSources(cmd *cobra.Command, cfg config.Config, servers []config.Server) (sources []dryrun.Source, err error) {
	ctx := cmd.Context()
	cfg.Servers, cfg.Store = slices.Clone(servers), ""
	for i := range cfg.Servers {
		cfg.Servers[i].Access = nil // a test may be for any principal
	}
	// The user's state holds logins, and a sandbox has to know where it is to hide it.
	if !slices.ContainsFunc(servers, func(s config.Server) bool { return s.URL != "" || s.Sandbox != nil }) {
		if cfg.StateDir, err = os.MkdirTemp("", "mcpgate-test-"); err != nil {
			return nil, err
		}
		defer func() { err = errors.Join(err, os.RemoveAll(cfg.StateDir)) }()
	}
	err = withProxy(ctx, &cfg, proxy.Options{Logger: a.debugLog(ctx)}, func(p *proxy.Proxy) error {
		running, err := p.Servers(ctx)
		if err != nil {
			return err
		}
		warnOfServers(cmd, &cfg, running)
		listed, err := listedTools(ctx, p)
		for _, server := range servers {
			sources = append(sources, dryrun.Source{Server: server, Tools: ownTools(server.Name, running, listed)})
		}
		return err
	})
	return sources, err
}

// ownTools gives one server's definitions their own names back.
func ownTools(server string, running []proxy.Server, listed map[string]annotations.Tool) (tools []annotations.Tool) {
	i := slices.IndexFunc(running, func(s proxy.Server) bool { return s.Name == server })
	if i < 0 {
		return nil
	}
	for _, tool := range running[i].Tools {
		if def, ok := listed[tool.Name]; ok {
			def.Name = tool.OwnName
			tools = append(tools, def)
		}
	}
	for _, name := range running[i].Hidden {
		tools = append(tools, annotations.Tool{Name: name})
	}
	return tools
}

// listedTools asks the proxy for its tools as a client does.
func listedTools(ctx context.Context, p *proxy.Proxy) (map[string]annotations.Tool, error) {
	requests, send := io.Pipe()
	replies, reply := io.Pipe()
	defer func() { _, _ = send.Close(), replies.Close() }()
	go func() { reply.CloseWithError(p.ServeStdio(ctx, requests, reply)) }()
	go func() {
		_, _ = fmt.Fprintf(send, `{"jsonrpc":"2.0","id":1,"method":"initialize","params":{"protocolVersion":%q,"capabilities":{},"clientInfo":{"name":"mcpgate","version":"0"}}}
{"jsonrpc":"2.0","method":"notifications/initialized"}
{"jsonrpc":"2.0","id":2,"method":"tools/list"}
`, mcp.LATEST_LEGACY_PROTOCOL_VERSION) // without them, reading fails
	}()
	var message json.RawMessage
	for decoder := json.NewDecoder(replies); string(wire.JSON(message).Get("id")) != "2"; {
		if err := decoder.Decode(&message); err != nil {
			return nil, fmt.Errorf("listing the tools: %w", err)
		}
	}
	tools, err := dryrun.ParseList(wire.JSON(message))
	byName := make(map[string]annotations.Tool, len(tools))
	for _, tool := range tools {
		byName[tool.Name] = tool
	}
	return byName, err
}
