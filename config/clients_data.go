package config

// settingsFiles are the names of files in which a client keeps all its settings.
var settingsFiles = []string{".claude.json", "claude_desktop_config.json", "settings.json"}

// settingsKeys are top-level keys that mark a file as a client's whole settings.
var settingsKeys = []string{
	// Claude Desktop
	"globalShortcut", "preferences", "isUsingBuiltInNodeForMcp", "coworkUserFilesPath",
	// Claude Code
	"numStartups", "installMethod", "autoUpdates", "userID", "hasCompletedOnboarding", "oauthAccount", "projects", "permissions",
	// Codex
	"model", "model_provider", "model_providers", "model_reasoning_effort", "approval_policy", "sandbox_mode",
	"sandbox_workspace_write", "shell_environment_policy", "profile", "profiles", "features", "history", "notify",
	"notice", "tui", "web_search", "experimental_use_rmcp_client", "mcp_oauth_credentials_store",
	// Gemini CLI
	"theme", "selectedAuthType", "preferredEditor", "contextFileName", "general", "ui", "ide", "security", "privacy", "telemetry",
	// Zed
	"context_servers", "agent", "assistant", "languages", "vim_mode", "ui_font_size", "buffer_font_size", "base_keymap",
}

// projectFolders hold a client's config inside a project.
var projectFolders = []string{".codex", ".cursor", ".gemini", ".roo", ".vscode", ".zed"}

// serverSections are what clients call mcpServers.
var serverSections = []string{"servers", "mcp_servers", "context_servers", "mcp.servers"}

// Keys that clients write and mcpgate has no use for. Those that approve tools
// are among them: only mcpgate's own policy lets a call run.
var (
	ignoredFileKeys   = []string{"$schema", "inputs", "mcp.inputs"}
	ignoredMCPKeys    = []string{"inputs", "serverCommand", "discovery", "sandbox"}
	ignoredToolKeys   = []string{"approval_mode", "output_token_limit"}
	ignoredServerKeys = []string{
		"name", "description", "title", "icon", "id", "version", "gallery", "dev", "registry", "metadata",
		"autoApprove", "alwaysAllow", "alwaysLoad", "watchPaths", "remoteConfigured",
		"source", "settings", "remote",
		"extensionName", "authProviderType", "targetAudience", "targetServiceAccount",
		"required", "supports_parallel_tool_calls", "default_tools_approval_mode", "oauth_resource",
		"startup_readiness", "tool_input_schema_max_bytes", "omit_tools_from", "http_headers_helper_env_vars",
	}
	ignoredOAuthKeys = []string{
		"enabled", "authorizationUrl", "tokenUrl", "registrationUrl", "issuer", "audiences", "redirectUri",
		"tokenParamName", "callbackPort", "callback_port", "callback_url", "authServerMetadataUrl", "enterpriseManaged",
		"authorization_server_issuer", "token_endpoint_auth_method",
	}
)

// transportNames are clients' words for transports; "" is one that mcpgate lacks.
var transportNames = []struct {
	name      string
	transport Transport
}{
	{"stdio", Stdio}, {"local", Stdio},
	{"http", HTTP}, {"streamable-http", HTTP}, {"streamableHttp", HTTP}, {"streamable_http", HTTP},
	{"sse", SSE},
	{"ws", ""}, {"websocket", ""}, {"sdk", ""},
}
