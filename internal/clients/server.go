package clients

import (
	"cmp"
	"errors"
	"fmt"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/mcpgate/mcpgate/config"
	"github.com/mcpgate/mcpgate/internal/wire"
)

var (
	// reference matches ${source:NAME…, or the escape $${.
	reference     = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`\$\$\{|\$\{(?:(\w+):\b)?([^}:]*)`) })
	bareReference = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`\$([A-Za-z_]\w*)`) })
)

// carry returns a client's server as mcpgate's config spells it.
func (d dialect) carry(server wire.JSON) wire.JSON {
	carried, _ := splitSettings(server)
	return mapStrings(carried, func(text string) string {
		switch {
		case d.literal:
			return strings.ReplaceAll(text, "${", "$${")
		case d.bareVariables:
			return bareReference().ReplaceAllString(text, "$${$1}")
		}
		return text
	})
}

// carryBack undoes carry.
func (d dialect) carryBack(server wire.JSON) wire.JSON {
	carried, _ := splitSettings(server)
	if !d.literal {
		return carried
	}
	return mapStrings(carried, func(text string) string { return strings.ReplaceAll(text, "$${", "${") })
}

// splitSettings separates the settings that client and mcpgate share from the
// ones that only the file's reader has.
func splitSettings(server wire.JSON) (carried, own wire.JSON) {
	carried, own = wire.JSON("{}"), wire.JSON("{}")
	for key, value := range server.Members() {
		// Clients give a time-out as a number, and mcpgate as a duration.
		if slices.Contains(carriedKeys, key) && (key != "timeout" || value.Kind() == '0') {
			carried = carried.With(key, value)
		} else {
			own = own.With(key, value)
		}
	}
	return carried, own
}

func overlay(base, top wire.JSON) wire.JSON {
	for key, value := range top.Members() {
		base = base.With(key, value)
	}
	return base
}

func mapStrings(value wire.JSON, change func(string) string) wire.JSON {
	switch value.Kind() {
	case '"':
		if text := change(value.Text()); text != value.Text() {
			return wire.Quote(text)
		}
	case '[':
		var elements []wire.JSON
		for element := range value.Elements() {
			elements = append(elements, mapStrings(element, change))
		}
		return wire.Array(elements...)
	case '{':
		for key, inner := range value.Members() {
			value = value.With(key, mapStrings(inner, change))
		}
	}
	return value
}

// variables returns the environment variables that a carried server reads, and
// the first reference that only its client can fill in.
func variables(server wire.JSON) (names []string, clientOnly string) {
	for _, match := range reference().FindAllStringSubmatch(string(server), -1) {
		switch whole, source, name := match[0], match[1], match[2]; {
		case whole == "$${" || source == "keyring" || source == "" && slices.Contains([]string{"userHome", "pathSeparator", "/"}, name):
		case source == "env" || source == "" && !slices.Contains(editorVariables, name):
			names = append(names, name)
		default:
			clientOnly = cmp.Or(clientOnly, whole+"}")
		}
	}
	for name := range server.Get("env_vars").Elements() {
		names = append(names, name.Text())
	}
	for _, name := range server.Get("env_http_headers").Members() {
		names = append(names, name.Text())
	}
	names = append(names, server.Get("bearer_token_env_var").Text())
	return slices.DeleteFunc(names, func(name string) bool { return name == "" }), clientOnly
}

func command(server wire.JSON) string {
	return cmp.Or(server.Get("command").Text(), server.Get("command").Get("path").Text()) // older Zed nests it
}

func address(server wire.JSON) string {
	return cmp.Or(server.Get("url").Text(), server.Get("httpUrl").Text(), server.Get("serverUrl").Text())
}

func isOff(server wire.JSON) bool {
	return server.Get("disabled").IsTrue() || server.Get("enabled").Kind() == 'f'
}

// obstacle says why a client's server would not work the same behind mcpgate,
// or returns nil.
func (d dialect) obstacle(name string, server wire.JSON) error {
	switch {
	case isOff(server):
		return errors.New("it is turned off")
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
	for key, value := range own.Without(droppedKeys...).Members() {
		if !slices.Contains([]string{"{}", "[]", "null"}, string(value)) {
			return fmt.Errorf("mcpgate cannot take over its setting %q", key)
		}
	}
	names, clientOnly := variables(d.carry(server))
	if clientOnly != "" {
		return fmt.Errorf("only the client can fill in %s", clientOnly)
	}
	loaded, err := d.load(name, server)
	if err == nil && len(names) == 0 {
		return loaded.Problem
	}
	return err // a variable that is unset here may be set in the client
}

// load reads a client's server as mcpgate would.
func (d dialect) load(name string, server wire.JSON) (config.Server, error) {
	loaded, err := config.Parse("entry.json", wire.Object(generic.key, wire.Object(name, d.carry(server))))
	if err != nil || len(loaded.Servers) == 0 {
		return config.Server{}, err
	}
	return loaded.Servers[0], nil
}

func isRelative(path string) bool {
	return path != "" && !filepath.IsAbs(path) && !strings.ContainsAny(path[:1], "~$/")
}

// switchedOff says why the client's other settings keep a server from running,
// or would keep mcpgate's entry from running in its place.
func switchedOff(name string, settings wire.JSON) error {
	if settings.Get("mcp").Get("allowed") != nil || settings.Get("allowMCPServers") != nil {
		return errors.New("the client allows only the servers that it lists by name")
	}
	for _, list := range []wire.JSON{settings.Get("mcp").Get("excluded"), settings.Get("excludeMCPServers"), settings.Get("disabledMcpServers")} {
		for excluded := range list.Elements() {
			if excluded.Is(name) {
				return errors.New("it is turned off")
			}
		}
	}
	for _, project := range settings.Get("projects").Members() {
		if switchedOff(name, project.Without("projects")) != nil {
			return errors.New("it is turned off in some project")
		}
	}
	return nil
}
