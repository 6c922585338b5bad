package clients

import (
	"cmp"
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/mcpgate/mcpgate/config"
	"github.com/mcpgate/mcpgate/internal/wire"
)

func command(server wire.JSON) string {
	return cmp.Or(server.Get("command").Text(), server.Get("command").Get("path").Text()) // older Zed nests it
}

func address(server wire.JSON) string {
	return cmp.Or(server.Get("url").Text(), server.Get("httpUrl").Text(), server.Get("serverUrl").Text())
}

func isOff(server wire.JSON) bool {
	return server.Get("disabled").IsTrue() || server.Get("enabled").Kind() == 'f'
}

// checkMovable says why a client's server would not work the same behind mcpgate,
// or returns nil.
func (d dialect) checkMovable(name string, server wire.JSON) error {
	switch {
	case isOff(server):
		return errTurnedOff
	case command(server) == "" && address(server) == "":
		return errors.New("it has neither a command nor a URL")
	case slices.Contains([]string{"ws", "websocket", "sdk"}, server.Get("type").Text()):
		return fmt.Errorf("mcpgate has no %s transport", server.Get("type").Text())
	case strings.TrimSuffix(filepath.Base(command(server)), ".exe") == entryName:
		return errors.New("it runs mcpgate already")
	case isRelative(server.Get("cwd").Text()), isRelative(server.Get("envFile").Text()),
		strings.ContainsAny(command(server), `/\`) && isRelative(command(server)):
		return errors.New("its command, cwd or envFile is a relative path; make it absolute")
	}
	_, own := splitSettings(server)
	for key, value := range own.Without(droppedKeys...).Without(d.dropped...).Members() {
		if !slices.Contains([]string{"{}", "[]", "null", "false"}, string(value)) {
			return fmt.Errorf("mcpgate cannot take over its setting %q", key)
		}
	}
	names, err := variables(d.translate(server))
	if err != nil {
		return err
	}
	loaded, err := d.load(name, server)
	if err == nil && len(names) == 0 {
		return loaded.Problem
	}
	return err // a variable that is unset here may be set in the client
}

// load reads a client's server as mcpgate would.
func (d dialect) load(name string, server wire.JSON) (config.Server, error) {
	loaded, err := config.Parse("entry.json", wire.Object(generic.key, wire.Object(name, d.translate(server))))
	if err != nil || len(loaded.Servers) == 0 {
		return config.Server{}, err
	}
	return loaded.Servers[0], nil
}

func isRelative(path string) bool {
	return path != "" && !filepath.IsAbs(path) && !strings.ContainsAny(path[:1], "~$/")
}
