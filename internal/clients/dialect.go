package clients

import "time"

// A dialect is what sets one client's config apart from the others'.
type dialect struct {
	// key holds the servers.
	key string
	// projectFile is how the path of a project's own config ends.
	projectFile string
	// literal clients expand no variables. The others expand ${NAME}, and perhaps
	// also $NAME, or %NAME% in env.
	literal, bareVariables, percentVariables bool
	// passVariable is the env value, around a name, that hands a variable on to a
	// server, and passList the key that lists such names. With neither, the
	// client hands on all that it has.
	passVariable, passList string
	// entry holds the members that mcpgate's entry starts with.
	entry string
	// callLimit is how the client times a call, if it gives up within the hour.
	callLimit callLimit
	// dropped adds to droppedKeys.
	dropped []string
}

// A callLimit is the key of a server's time-out, its unit and its default.
type callLimit struct {
	key         string
	unit, usual time.Duration
}

const (
	stdioEntry = `{"type":"stdio"}`
	// Unless a server is required, Codex starts a turn without it, so one slow
	// server would cost the tools of all. It passes on hardly any variables, and
	// mcpgate needs these to find the files to protect, the keyring and a browser.
	codexEntry = `{"required":true,"startup_timeout_sec":30,"env_vars":["CODEX_HOME","XDG_CONFIG_HOME","XDG_RUNTIME_DIR",` +
		`"DBUS_SESSION_BUS_ADDRESS","DISPLAY","WAYLAND_DISPLAY","XAUTHORITY"]}`
	// secondsKey is a time-out that mcpgate always reads as seconds.
	secondsKey = "tool_timeout_sec"
)

var (
	claudeDesktop = dialect{key: "mcpServers", literal: true}
	claudeCode    = dialect{key: "mcpServers", projectFile: "/.mcp.json", entry: stdioEntry, dropped: []string{"alwaysLoad"}}
	cursor        = dialect{key: "mcpServers", projectFile: "/.cursor/mcp.json", passVariable: "${env:%s}", entry: stdioEntry}
	vsCode        = dialect{key: "servers", projectFile: "/.vscode/mcp.json", passVariable: "${env:%s}", entry: stdioEntry}
	codex         = dialect{
		key: "mcp_servers", projectFile: ".toml", literal: true, passList: "env_vars", entry: codexEntry,
		callLimit: callLimit{secondsKey, time.Second, time.Minute},
		dropped:   []string{"name", "tools", "default_tools_approval_mode", "supports_parallel_tool_calls", "startup_readiness"},
	}
	gemini = dialect{
		key: "mcpServers", projectFile: "/.gemini/settings.json", bareVariables: true, passVariable: "${%s}",
		callLimit: callLimit{"timeout", time.Millisecond, 10 * time.Minute},
	}
	zed = dialect{
		key: "context_servers", projectFile: "/.zed/settings.json", literal: true,
		callLimit: callLimit{"timeout", time.Second, time.Minute},
	}
	windsurf = dialect{key: "mcpServers", passVariable: "${env:%s}"}
	devin    = dialect{key: "mcpServers", projectFile: "/.devin/mcp_config.json", passVariable: "${env:%s}"}
	generic  = dialect{key: "mcpServers"}
)

// sharedKeys of a client's server mean the same to mcpgate.
var sharedKeys = []string{
	"type", "command", "args", "env", "envFile", "cwd", "url", "headers", "timeout",
	"serverUrl", "disabledTools", "transport", // Windsurf, Devin
	"httpUrl", "includeTools", "excludeTools", // Gemini CLI
	"env_vars", "bearer_token_env_var", "http_headers", "env_http_headers", "scopes", // Codex
	"enabled_tools", "disabled_tools", "startup_timeout_sec", "startup_timeout_ms", secondsKey,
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
