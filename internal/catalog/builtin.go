package catalog

import (
	"strings"

	"github.com/mcpgate/mcpgate/annotations"
	"github.com/mcpgate/mcpgate/internal/names"
)

// builtIn is the registry's static table: the clients' own tools, as "client:tool",
// at their level before any arguments are read.
var builtIn = map[string]annotations.Level{
	"claude-code:Read":       annotations.Low,
	"claude-code:Glob":       annotations.Low,
	"claude-code:Grep":       annotations.Low,
	"claude-code:Write":      annotations.WriteLocal.Level(),
	"claude-code:Edit":       annotations.WriteLocal.Level(),
	"claude-code:WebFetch":   annotations.NetworkOpenWorld.Level(),
	"claude-code:WebSearch":  annotations.NetworkOpenWorld.Level(),
	"claude-code:Bash":       annotations.ProcessExecution.Level(),
	"claude-code:PowerShell": annotations.ProcessExecution.Level(),

	"codex:apply_patch": annotations.WriteLocal.Level(),
	"codex:Bash":        annotations.ProcessExecution.Level(),

	"gemini:read_file":         annotations.Low,
	"gemini:read_many_files":   annotations.Low,
	"gemini:grep_search":       annotations.Low,
	"gemini:write_file":        annotations.WriteLocal.Level(),
	"gemini:replace":           annotations.WriteLocal.Level(),
	"gemini:web_fetch":         annotations.NetworkOpenWorld.Level(),
	"gemini:run_shell_command": annotations.ProcessExecution.Level(),
}

// notBuiltIn keeps a server's tool from a built-in one's name and so from its level,
// even where names are left as they are spelled.
func notBuiltIn(item names.Item) names.Item {
	if _, taken := builtIn[item.Full()]; taken {
		item.Name, item.Alias = strings.ReplaceAll(item.Name, ":", "_"), strings.ReplaceAll(item.Alias, ":", "_")
	}
	return item
}
