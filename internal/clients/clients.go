// Package clients knows where MCP clients keep their servers, and moves those
// servers behind mcpgate and back.
package clients

import (
	"cmp"
	"crypto/sha256"
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"strings"
)

// A Client is a program that starts MCP servers from a config file.
type Client struct {
	// ID names the client on the command line, and Name in a sentence.
	ID, Name string
	// Path is the user's own config file, which need not exist.
	Path string

	dialect
	project bool // whether Path is a project's file, read beside the user's own
}

// Known returns the supported clients, with their files under home.
func Known(home string) []Client {
	return known(runtime.GOOS, home)
}

func known(goos, home string) []Client {
	join := filepath.Join
	apps := cmp.Or(os.Getenv("XDG_CONFIG_HOME"), join(home, ".config"))
	zedDir := join(apps, "zed")
	switch goos {
	case "darwin":
		apps, zedDir = join(home, "Library", "Application Support"), join(home, ".config", "zed")
	case "windows":
		apps = cmp.Or(os.Getenv("APPDATA"), join(home, "AppData", "Roaming"))
		zedDir = join(apps, "Zed")
	}
	return []Client{
		{ID: "claude-desktop", Name: "Claude Desktop", dialect: claudeDesktop, Path: join(apps, "Claude", "claude_desktop_config.json")},
		{ID: "claude-code", Name: "Claude Code", dialect: claudeCode, Path: join(cmp.Or(os.Getenv("CLAUDE_CONFIG_DIR"), home), ".claude.json")},
		{ID: "cursor", Name: "Cursor", dialect: cursor, Path: join(home, ".cursor", "mcp.json")},
		{ID: "vscode", Name: "VS Code", dialect: vsCode, Path: join(apps, "Code", "User", "mcp.json")},
		{ID: "codex", Name: "Codex", dialect: codex, Path: join(cmp.Or(os.Getenv("CODEX_HOME"), join(home, ".codex")), "config.toml")},
		{ID: "gemini", Name: "Gemini CLI", dialect: gemini, Path: join(cmp.Or(os.Getenv("GEMINI_CLI_HOME"), home), ".gemini", "settings.json")},
		{ID: "zed", Name: "Zed", dialect: zed, Path: join(zedDir, "settings.json")},
		{ID: "windsurf", Name: "Windsurf", dialect: windsurf, Path: join(home, ".codeium", "windsurf", "mcp_config.json")},
	}
}

// ConfigPaths returns every known client's own config file.
func ConfigPaths(home string) []string {
	var paths []string
	for _, c := range Known(home) {
		paths = append(paths, c.Path)
	}
	return paths
}

// At returns the client with its config at path, which must be absolute.
func (c Client) At(path string) Client {
	if !sameFile(path, c.Path) {
		// Each file gets a gate config of its own.
		sum := sha256.Sum256([]byte(path))
		c.ID, c.Path = fmt.Sprintf("%s-%x", c.ID, sum[:4]), path
		c.project = c.projectFile != "" && strings.HasSuffix(filepath.ToSlash(path), c.projectFile) &&
			strings.Contains(filepath.ToSlash(path), "/.")
	}
	return c
}

// Recognize returns the client that the file at path belongs to, going by its
// place, its name and the key that holds its servers.
func Recognize(home, path string) Client {
	all := Known(home)
	file, _ := read(path) // a plan reports a file that cannot be read
	content, _ := file.decode()
	for _, matches := range []func(Client) bool{
		func(c Client) bool { return sameFile(path, c.Path) },
		func(c Client) bool {
			return c.projectFile != "" && strings.HasSuffix(filepath.ToSlash(path), c.projectFile)
		},
		func(c Client) bool {
			return c.key != generic.key && content.Get(c.key) != nil && content.Get(generic.key) == nil
		},
	} {
		for _, c := range all {
			if matches(c) {
				return c.At(path)
			}
		}
	}
	return Client{ID: "file", Name: "MCP config", dialect: generic}.At(path)
}

func sameFile(a, b string) bool {
	infoA, errA := os.Stat(a)
	infoB, errB := os.Stat(b)
	return a == b || errA == nil && errB == nil && os.SameFile(infoA, infoB)
}
