package config

import (
	"encoding/json"
	"path/filepath"
	"testing"
	"time"
)

func TestClientsOwnFiles(t *testing.T) {
	home := tempHome(t)
	project := filepath.Join(home, "project")
	write(t, filepath.Join(project, ".env"), "# keys\r\nexport A=file\r\nB=\"two words\"\r\n")
	t.Chdir(project)
	t.Setenv("V", "v")
	t.Setenv("MCPGATE_INPUT_MY_KEY", "k")
	projectKey, _ := json.Marshal(filepath.ToSlash(project))
	const address = "https://a.example/mcp"
	type env = map[string]string

	for _, test := range []struct {
		file, text string
		transport  Transport
		want       func(*Server)
	}{
		{"claude_desktop_config.json", `{"anything": 1, "mcpServers": {"a": {"command": "npx", "args": ["-y"]}}}`,
			Stdio, func(s *Server) { s.Command, s.Args = "npx", []string{"-y"} }},
		{"project/.mcp.json", `{"mcpServers": {"a": {"type": "http", "url": "${BASE:-https://a.example}/mcp", "oauth": {"clientId": "id", "callbackPort": 1}}}}`,
			HTTP, func(s *Server) { s.URL, s.OAuth.ClientID = address, "id" }},
		{".claude.json", `{"numStartups": 3, "tips": "${", "mcpServers": {"a": {"command": "user"}}, "projects": {
			"/other": {"mcpServers": {"b": {"command": "other"}}},
			` + string(projectKey) + `: {"mcpServers": {"a": {"type": "stdio", "command": "local", "env": {}}}, "disabledMcpServers": ["a"]}}}`,
			Stdio, func(s *Server) { s.Command, s.Disabled = "local", true }},
		{"project/.cursor/mcp.json", `{"mcpServers": {"a": {"command": "npx -y srv", "env": {"P": "${workspaceFolder}"}}}}`,
			Stdio, func(s *Server) { s.Command, s.Args, s.Env = "npx", []string{"-y", "srv"}, env{"P": project} }},
		{"project/.vscode/mcp.json", `{"inputs": [{"id": "my-key"}], "sandbox": {"filesystem": {}}, "servers": {"a": {"command": "x", "gallery": true,
			"envFile": "${workspaceFolder}/.env", "env": {"A": "${input:my-key}"}, "dev": {"watch": "*"}}}}`,
			Stdio, func(s *Server) { s.Command, s.Cwd, s.Env = "x", project, env{"A": "k", "B": "two words"} }},
		{"vscode.json", `{"editor.tabSize": 2, "editor.tabSize": 4, "[go]": {}, "mcp": {"inputs": [], "servers": {"a": {"type": "sse", "url": "` + address + `"}}}}`,
			SSE, func(s *Server) { s.URL = address }},
		{"flat.json", `{"mcp.servers": {"a": {"url": "` + address + `"}}}`, Auto, func(s *Server) { s.URL = address }},
		{"codex.toml", `model = "m"
			hide_agent_reasoning = true
			[projects."/p"]
			trust_level = "trusted"
			[mcp_servers.a]
			command = "x"
			env_vars = ["V", "NOPE", {name = "V", source = "local"}]
			enabled = false
			startup_timeout_sec = 1.5
			tool_timeout_sec = 60
			enabled_tools = ["r", "w"]
			disabled_tools = ["w"]
			tools.w.approval_mode = "approve"`,
			Stdio, func(s *Server) {
				s.Command, s.Env, s.Disabled = "x", env{"V": "v"}, true
				s.StartTimeout, s.Timeout = 1500*time.Millisecond, time.Minute
				s.OnlyTools, s.Tools = []string{"r", "w"}, map[string]Tool{"w": {Hidden: true}}
			}},
		{".codex/config.toml", `[mcp_servers.a]
			url = "` + address + `"
			bearer_token_env_var = "V"
			http_headers = {A = "a"}
			env_http_headers = {B = "V", C = "NOPE"}
			scopes = ["read write"]`,
			Auto, func(s *Server) {
				s.URL, s.Headers, s.OAuth.Scopes = address, env{"Authorization": "Bearer v", "A": "a", "B": "v"}, []string{"read", "write"}
			}},
		{".gemini/settings.json", `{"tools": {}, "sandbox": true, "mcp": {"allowed": ["b"]}, "mcpServers": {"a": {"httpUrl": "` + address + `",
			"headers": {"A": "$V $NOPE"}, "timeout": 500, "trust": true, "includeTools": [], "excludeTools": ["w"]}}}`,
			HTTP, func(s *Server) {
				s.URL, s.Headers, s.Timeout, s.Trust, s.Disabled = address, env{"A": "v $NOPE"}, 500*time.Millisecond, true, true
				s.OnlyTools, s.Tools = []string{}, map[string]Tool{"w": {Hidden: true}}
			}},
		{"zed.json", `{"tab_size": 2, "context_servers": {"a": {"source": "custom", "command": "x", "env": null, "timeout": 1800}}}`,
			Stdio, func(s *Server) { s.Command, s.Timeout = "x", 30*time.Minute }},
		{"zed.json", `{"context_servers": {"a": {"command": {"path": "x", "args": ["y"], "env": {"A": "a"}}, "settings": {}}}}`,
			Stdio, func(s *Server) { s.Command, s.Args, s.Env = "x", []string{"y"}, env{"A": "a"} }},
		{"mcp_config.json", `{"mcpServers": {"a": {"serverUrl": "` + address + `", "disabledTools": ["w"], "timeout": 30000}}}`,
			Auto, func(s *Server) {
				s.URL, s.Tools, s.Timeout = address, map[string]Tool{"w": {Hidden: true}}, 30*time.Second
			}},
		{"cline_mcp_settings.json", `{"mcpServers": {"a": {"type": "streamableHttp", "url": "` + address + `", "autoApprove": ["w"], "timeout": 3600}}}`,
			HTTP, func(s *Server) { s.URL, s.Timeout = address, time.Hour }},
		{"cline_mcp_settings.json", `{"mcpServers": {"a": {"transport": {"type": "stdio", "command": "x"}, "disabled": false}}}`,
			Stdio, func(s *Server) { s.Command = "x" }},
	} {
		t.Run(test.file, func(t *testing.T) {
			config := mustParse(t, filepath.Join(home, test.file), test.text)
			equal(t, "servers", config.Servers, []Server{serverWith("a", test.transport, test.want)})
		})
	}
}

func TestWorkspaceIsNeverHome(t *testing.T) {
	path := filepath.Join(tempHome(t), ".cursor", "mcp.json")
	config := mustParse(t, path, `{"mcpServers": {"a": {"command": "x", "args": ["${workspaceFolder}"]}}}`)
	contains(t, config.Servers[0].Problem, "workspaceFolder is not set")
}

func TestToolAppliesAllowListAndLimits(t *testing.T) {
	s := mustParse(t, "c.yaml", "servers: {a: {command: x, timeout: 1m, includeTools: [r, w], enabled_tools: r, tools: {r: {max_result: 9}}}}").Servers[0]
	equal(t, "allowed", s.Tool("r"), Tool{Timeout: time.Minute, MaxResult: 9})
	equal(t, "not in both lists", s.Tool("w"), Tool{Hidden: true, Timeout: time.Minute, MaxResult: 16 << 20})
}
