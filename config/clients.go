package config

import (
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/mcpgate/mcpgate/config/internal/shape"
	"github.com/mcpgate/mcpgate/internal/document"
	"github.com/mcpgate/mcpgate/internal/spelling"
)

// client is how the program that wrote a file means it.
type client struct {
	// wholeSettings files hold top-level keys that have nothing to do with MCP.
	wholeSettings bool
	// project is the folder that holds the file's .vscode or the like.
	project       string
	runsInProject bool
	// bareVariables files expand $NAME too.
	bareVariables bool
	// bareTimeouts files may give a timeout as a number: up to maxSeconds it
	// counts seconds, and above that milliseconds.
	bareTimeouts bool
	maxSeconds   float64
}

func recognise(path string, root *document.Node) client {
	name, folder := filepath.Base(path), filepath.Base(filepath.Dir(path))
	format := document.FormatOf(path)
	c := client{bareTimeouts: format == document.JSON, maxSeconds: 999}
	c.wholeSettings = format != document.YAML && (slices.Contains(settingsFiles, name) || folder == ".codex" ||
		slices.ContainsFunc(root.Members, func(m document.Member) bool {
			isVSCodeSetting := format == document.JSON && strings.Contains(m.Key, ".")
			return isVSCodeSetting || slices.Contains(settingsKeys, m.Key)
		}))
	if parent := filepath.Dir(filepath.Dir(path)); slices.Contains(projectFolders, folder) && !isHome(parent) {
		c.project, c.runsInProject = parent, folder == ".vscode"
	}
	switch {
	case name == "settings.json" && root.Get("mcpServers") != nil: // Gemini CLI
		c.bareVariables, c.maxSeconds = true, 0
	case strings.HasSuffix(name, "mcp_settings.json") || root.Get("context_servers") != nil: // Cline, Zed
		c.maxSeconds = 3600
	}
	return c
}

func isHome(dir string) bool {
	home, err := os.UserHomeDir()
	return err == nil && sameFile(home, dir)
}

// withoutForeignKeys drops the top-level keys that are not meant for mcpgate.
func (c client) withoutForeignKeys(root *document.Node) *document.Node {
	ours := *root
	ours.Members = slices.DeleteFunc(slices.Clone(root.Members), func(m document.Member) bool {
		switch {
		case strings.HasPrefix(m.Key, "x-"): // a place for YAML anchors
			return true
		case m.Key == "sandbox": // VS Code's, for the servers that ask for it
			return c.wholeSettings || isVSCodeSandbox(m.Value)
		}
		return c.wholeSettings && !meantForUs(m)
	})
	return &ours
}

// meantForUs is true for our keys, and for those that look like a slip for one:
// ignoring a misspelled or misplaced policy would leave it unenforced.
func meantForUs(m document.Member) bool {
	if slices.ContainsFunc(clientFileKeys(), func(key shape.Key[loader]) bool { return key.Name == m.Key }) {
		return true
	}
	if slices.Contains(settingsKeys, m.Key) {
		return false
	}
	first, _, _ := strings.Cut(m.Key, ".")
	own := shape.Documented(fileKeys())
	if slices.Contains(own, first) || slices.Contains([]string{"mode", "auto_approve", "matrix", "rules", "budgets"}, m.Key) {
		return true
	}
	if rules := m.Value.Get("rules"); rules != nil && slices.ContainsFunc(rules.Items, func(rule *document.Node) bool { return rule.Get("decision") != nil }) {
		return true
	}
	return slices.ContainsFunc(append(own, serverSections...), func(key string) bool { return spelling.IsTypo(m.Key, key) })
}

// readClaudeProject adds what ~/.claude.json keeps for the working folder, in
// which Claude Code starts its servers. These win over the user's own.
func (l *loader) readClaudeProject(r *shape.Reader, root *document.Node) error {
	projects := root.Get("projects")
	if projects == nil {
		return nil
	}
	folder, err := os.Getwd()
	if err != nil {
		return err
	}
	project := projects.Get(filepath.ToSlash(folder))
	if off := project.Get("disabledMcpServers"); off != nil {
		if err := excludedServersType().Read(r, off, l); err != nil {
			return err
		}
	}
	servers := project.Get("mcpServers")
	if servers == nil {
		return nil
	}
	l.Servers = slices.DeleteFunc(l.Servers, func(s Server) bool { return servers.Get(s.Name) != nil })
	clear(l.serverLines)
	return serversType().Read(r, servers, l)
}

func isVSCodeSandbox(node *document.Node) bool {
	network := node.Get("network")
	return node.Get("filesystem") != nil || network != nil && network.Kind == document.Map
}

func isZedExtension(server *document.Node) bool {
	return server.Get("settings") != nil || server.Get("source") != nil
}
