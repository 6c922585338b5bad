package clients

import (
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/mcpgate/mcpgate/internal/wire"
)

// geminiEnablement is the file in which Gemini CLI keeps what "/mcp disable" did.
const geminiEnablement = "mcp-server-enablement.json"

var errTurnedOff = errors.New("it is turned off")

// checkEnabledElsewhere is [checkEnabled] for the client's other files.
func (c Client) checkEnabledElsewhere(name string) error {
	for _, path := range c.otherSettings {
		if !filepath.IsAbs(path) {
			path = filepath.Join(filepath.Dir(c.Path), path)
		}
		file, readErr := read(path)
		settings, err := file.decode()
		switch {
		case readErr != nil || err != nil:
			return fmt.Errorf("%s may turn it off, and cannot be read", path)
		case filepath.Base(path) == geminiEnablement && isOff(settings.Get(strings.ToLower(strings.TrimSpace(name)))):
			err = errTurnedOff
		default:
			err = checkEnabled(name, settings)
		}
		if err != nil {
			return fmt.Errorf("%w, in %s", err, path)
		}
	}
	return nil
}

// checkEnabled says why the client's settings keep a server from running, or would
// keep mcpgate's entry from running in its place.
func checkEnabled(name string, settings wire.JSON) error {
	if settings.Get("mcp").Get("allowed") != nil || settings.Get("allowMCPServers") != nil || settings.Get("allowedMcpServers") != nil {
		return errors.New("the client allows only the servers that it lists by name")
	}
	names := func(item wire.JSON) bool { return item.Is(name) || item.Get("serverName").Is(name) }
	for _, list := range []wire.JSON{
		settings.Get("mcp").Get("excluded"), settings.Get("excludeMCPServers"), // Gemini CLI
		settings.Get("disabledMcpServers"), settings.Get("disabledMcpjsonServers"), settings.Get("deniedMcpServers"), // Claude Code
	} {
		if slices.ContainsFunc(slices.Collect(list.Elements()), names) {
			return errTurnedOff
		}
	}
	for _, project := range settings.Get("projects").Members() {
		if checkEnabled(name, project.Without("projects", "disabledMcpjsonServers")) != nil {
			return errors.New("it is turned off in some project")
		}
	}
	return nil
}
