// Command typed is a minimal proxy on mcp-go's typed server and client API. It
// has no gate and no audit, and shows what decoding every message costs.
//
//	typed [-http ADDR] COMMAND [ARG...]
package main

import (
	"context"
	"flag"
	"log"

	"github.com/mark3labs/mcp-go/client"
	"github.com/mark3labs/mcp-go/mcp"
	"github.com/mark3labs/mcp-go/server"
)

func main() {
	addr := flag.String("http", "", "serve Streamable HTTP on this `address` instead of stdio")
	flag.Parse()
	if flag.NArg() == 0 {
		log.Fatal("usage: typed [-http ADDR] COMMAND [ARG...]")
	}
	if err := serve(context.Background(), *addr, flag.Args()); err != nil {
		log.Fatal(err)
	}
}

func serve(ctx context.Context, addr string, command []string) error {
	upstream, err := client.NewStdioMCPClient(command[0], nil, command[1:]...)
	if err != nil {
		return err
	}
	defer func() { _ = upstream.Close() }()
	var hello mcp.InitializeRequest
	hello.Params.ProtocolVersion = "2025-11-25"
	hello.Params.ClientInfo = mcp.Implementation{Name: "typed", Version: "1"}
	if _, err := upstream.Initialize(ctx, hello); err != nil {
		return err
	}
	list, err := upstream.ListTools(ctx, mcp.ListToolsRequest{})
	if err != nil {
		return err
	}
	tools := make([]server.ServerTool, len(list.Tools))
	for i, tool := range list.Tools {
		tools[i] = server.ServerTool{Tool: tool, Handler: upstream.CallTool}
	}
	front := server.NewMCPServer("typed", "1")
	front.AddTools(tools...)
	if addr != "" {
		return server.NewStreamableHTTPServer(front, server.WithStateLess(true)).Start(addr)
	}
	return server.ServeStdio(front)
}
