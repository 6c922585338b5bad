package clients

// A dialect is what sets one client's config apart from the others'.
type dialect struct {
	// key holds the servers.
	key string
	// projectFile is how the path of a project's own config ends.
	projectFile string
	// literal clients expand no variables; bareVariables ones expand $NAME too.
	literal, bareVariables bool
	// passVariable is the env value, around a name, that hands a variable on to a
	// server. Without one the client hands on everything, or has env_vars.
	passVariable string
	// entry holds the members that the client wants in a stdio server's entry.
	entry string
}

var (
	claudeDesktop = dialect{key: "mcpServers", literal: true}
	claudeCode    = dialect{key: "mcpServers", projectFile: "/.mcp.json", entry: `{"type":"stdio"}`}
	cursor        = dialect{key: "mcpServers", projectFile: "/.cursor/mcp.json", passVariable: "${env:%s}"}
	vsCode        = dialect{key: "servers", projectFile: "/.vscode/mcp.json", passVariable: "${env:%s}", entry: `{"type":"stdio"}`}
	codex         = dialect{key: "mcp_servers", projectFile: ".toml", literal: true}
	gemini        = dialect{key: "mcpServers", projectFile: "/.gemini/settings.json", bareVariables: true, passVariable: "${%s}"}
	zed           = dialect{key: "context_servers", projectFile: "/.zed/settings.json", literal: true}
	windsurf      = dialect{key: "mcpServers", passVariable: "${env:%s}"}
	generic       = dialect{key: "mcpServers"}
)

// carriedKeys of a client's server mean the same to mcpgate.
var carriedKeys = []string{
	"type", "command", "args", "env", "envFile", "cwd", "url", "headers", "timeout",
	"serverUrl", "disabledTools", // Windsurf
	"httpUrl", "includeTools", "excludeTools", // Gemini CLI
	"env_vars", "bearer_token_env_var", "http_headers", "env_http_headers", // Codex
	"enabled_tools", "disabled_tools", "startup_timeout_sec", "startup_timeout_ms", "tool_timeout_sec",
}

// droppedKeys are labels, or waive the client's own prompts. They come back at
// uninstall. A server with a key on neither list stays with its client.
var droppedKeys = []string{
	"trust", "autoApprove", "alwaysAllow", "disabled", "enabled", "required",
	"description", "source", "gallery", "version",
}

// editorVariables look like environment variables, but only an editor has them.
var editorVariables = []string{
	"workspaceFolder", "workspaceFolderBasename", "workspaceRoot", "fileWorkspaceFolder", "file", "fileDirname",
	"relativeFile", "cwd", "execPath", "extensionPath", "workspacePath", "CLAUDE_PLUGIN_ROOT",
}
