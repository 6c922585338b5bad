package main

import (
	"context"
	"encoding/json"
	"fmt"
	"log"
	"os"

	"github.com/mark3labs/mcp-go/mcp"
	"github.com/mark3labs/mcp-go/server"
)

func init() { scriptPrograms["listserver"] = listServer }

// listServer is the program "listserver TOOLS [LOG]": an MCP server with the tools
// of a JSON file, which echoes each call. It adds its start and its calls to LOG.
func listServer() {
	note := func(line string) {
		if len(os.Args) > 2 {
			old, _ := os.ReadFile(os.Args[2])
			if err := os.WriteFile(os.Args[2], fmt.Appendln(old, line), 0o600); err != nil {
				log.Fatal(err)
			}
		}
	}
	var tools []struct {
		Name, Description string
		InputSchema       json.RawMessage
	}
	data, err := os.ReadFile(os.Args[1])
	if err == nil {
		err = json.Unmarshal(data, &tools)
	}
	if err != nil {
		log.Fatal(err)
	}
	s := server.NewMCPServer("listserver", "1")
	for _, tool := range tools {
		if tool.InputSchema == nil {
			tool.InputSchema = json.RawMessage(`{"type":"object"}`)
		}
		s.AddTool(mcp.NewToolWithRawSchema(tool.Name, tool.Description, tool.InputSchema), func(_ context.Context, r mcp.CallToolRequest) (*mcp.CallToolResult, error) {
			arguments, err := json.Marshal(r.GetRawArguments())
			line := fmt.Sprintf("ran %s %s", tool.Name, arguments)
			note(line)
			return mcp.NewToolResultText(line), err
		})
	}
	note("started")
	if err := server.ServeStdio(s); err != nil {
		log.Fatal(err)
	}
}
