package config

import (
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/mcpgate/mcpgate/config/internal/shape"
	"github.com/mcpgate/mcpgate/internal/document"
)

// The keys of clients that mcpgate honours, because they launch a server or
// restrict it. They have no Doc, so errors never suggest them.

var clientFileKeys = sync.OnceValue(func() []shape.Key[loader] {
	allowed := shape.At(shape.List(shape.Trimmed()), func(l *loader) *[]string { return &l.allowedServers })
	keys := []shape.Key[loader]{
		{Name: "allowMCPServers", Type: allowed},
		{Name: "excludeMCPServers", Type: excludedServersType()},
		{Name: "mcp", Type: shape.Object([]shape.Key[loader]{
			{Name: "servers", Doc: "The servers, by name.", Type: serversType()},
			{Name: "allowed", Doc: "The only servers to start.", Type: allowed},
			{Name: "excluded", Doc: "Servers to leave off.", Type: excludedServersType()},
		}, shape.Ignored[loader](ignoredMCPKeys...))},
	}
	for _, name := range serverSections {
		keys = append(keys, shape.Key[loader]{Name: name, Type: serversType()})
	}
	return append(keys, shape.Ignored[loader](ignoredFileKeys...)...)
})

func excludedServersType() shape.Type[loader] {
	return shape.Then(shape.List(shape.Trimmed()), func(l *loader, names []string) error {
		l.excludedServers = append(l.excludedServers, names...)
		return nil
	})
}

const noHeaderHelper = "mcpgate runs no header helper; use headers with ${NAME} or ${keyring:NAME}"

func clientLaunchKeys() []serverKey {
	return launch(
		shape.Field("serverUrl", "", shape.Trimmed(), func(e *entry) *string { return &e.URL }),
		serverKey{Name: "httpUrl", Type: shape.Then(shape.Trimmed(), func(e *entry, address string) error {
			e.URL, e.Transport = address, HTTP
			return nil
		})},
		serverKey{Name: "transportType", Type: transportType()},
		serverKey{Name: "transport", Type: shape.When(document.Map, shape.Object(launchKeys()), transportType())},
		shape.Field("auth", "", shape.When(document.Map, oauthType(), shape.Then(shape.Text(), func(*OAuth, string) error { return nil })),
			func(e *entry) *OAuth { return &e.OAuth }),
		shape.Field("scopes", "", scopesType(), func(e *entry) *[]string { return &e.OAuth.Scopes }),
		shape.Field("http_headers", "", headersType(), func(e *entry) *map[string]string { return &e.Headers }),
		serverKey{Name: "env_http_headers", Type: shape.Then(headersType(), (*entry).addHeadersFromEnv)},
		serverKey{Name: "bearer_token_env_var", Type: shape.Then(shape.Word(), (*entry).addBearerFromEnv)},
		serverKey{Name: "env_vars", Type: shape.Then(shape.List(envVarType()), (*entry).passEnv)},
		unsupported("tcp", "mcpgate has no WebSocket transport; use the server's http or stdio form"),
		unsupported("headersHelper", noHeaderHelper),
		unsupported("http_headers_helper", noHeaderHelper),
		unsupported("bearer_token", "Codex refuses this key too; use bearer_token_env_var"),
		unsupported("experimental_environment", "mcpgate starts servers only on this computer; remove the key"),
		unsupported("environment_id", "mcpgate starts servers only on this computer; remove the key"),
	)
}

func clientServerKeys() []serverKey {
	hide := shape.Then(shape.List(shape.Trimmed()), func(e *entry, names []string) error {
		e.hiddenTools = append(e.hiddenTools, names...)
		return nil
	})
	return append([]serverKey{
		{Name: "enabled", Type: shape.Then(shape.Bool(), func(e *entry, enabled bool) error {
			e.switchedOff = !enabled
			return nil
		})},
		shape.Field("sandboxEnabled", "", shape.Bool(), func(e *entry) *bool { return &e.wantsSandbox }),
		{Name: "enabled_tools", Type: onlyToolsType()},
		{Name: "includeTools", Type: onlyToolsType()},
		{Name: "disabled_tools", Type: hide},
		{Name: "disabledTools", Type: hide},
		{Name: "excludeTools", Type: hide},
		shape.Field("startup_timeout_sec", "", countType(time.Second), func(e *entry) *time.Duration { return &e.StartTimeout }),
		shape.Field("startup_timeout_ms", "", countType(time.Millisecond), func(e *entry) *time.Duration { return &e.StartTimeout }),
		shape.Field("tool_timeout_sec", "", countType(time.Second), func(e *entry) *time.Duration { return &e.Timeout }),
	}, shape.Ignored[entry](ignoredServerKeys...)...)
}

// unsupported is a key that keeps its server off, unless it says "local".
func unsupported(name, why string) serverKey {
	return serverKey{Name: name, Type: shape.Then(shape.Text(), func(e *entry, value string) error {
		if value != "local" {
			e.cannotStart(fmt.Errorf("%s: %s", name, why))
		}
		return nil
	})}
}

func transportType() shape.Type[entry] {
	var names []string
	for _, known := range transportNames {
		names = append(names, known.name)
	}
	return shape.Named("transport", shape.Then(shape.Enum(names...), func(e *entry, name string) error {
		if e.Transport = transportNames[slices.Index(names, name)].transport; e.Transport == "" {
			e.cannotStart(errors.New("mcpgate has no " + name + " transport; use the server's stdio, http or sse form"))
		}
		return nil
	}))
}

// onlyToolsType narrows the tools on offer; with two lists, to those in both.
func onlyToolsType() shape.Type[entry] {
	return shape.Then(shape.List(shape.Trimmed()), func(e *entry, names []string) error {
		switch {
		case slices.Contains(names, "*"):
		case e.OnlyTools == nil:
			e.OnlyTools = names
		default:
			e.OnlyTools = slices.DeleteFunc(e.OnlyTools, func(name string) bool { return !slices.Contains(names, name) })
		}
		return nil
	})
}

func countType(unit time.Duration) shape.Type[time.Duration] {
	return shape.Scalar("a number above 0", shape.OfType("number"), func(text string) (time.Duration, bool) {
		return shape.CountOf(unit, text)
	})
}

func timeoutType() shape.Type[entry] {
	schema := shape.OfType("string", "number")
	return shape.Type[entry]{
		Schema: func(shape.Schema) shape.Schema { return schema() },
		Read: func(r *shape.Reader, node *document.Node, e *entry) error {
			return shape.Scalar(shape.WantDuration, schema, e.client.parseTimeout).Read(r, node, &e.Timeout)
		},
	}
}

func (c client) parseTimeout(text string) (time.Duration, bool) {
	switch count, isNumber := shape.ParseNumber(text); {
	case !isNumber || !c.bareTimeouts:
		return shape.ParseDuration(text)
	case count > c.maxSeconds:
		return shape.CountOf(time.Millisecond, text)
	}
	return shape.CountOf(time.Second, text)
}

// envVarType is an item of Codex's env_vars: a name, or a map that has one.
func envVarType() shape.Type[string] {
	named := []shape.Key[string]{{Name: "name", Doc: "The variable to pass on.", Type: shape.Word()}}
	return shape.When(document.Map, shape.Object(named, shape.Ignored[string]("source")), shape.Word())
}

// passEnv, like Codex, skips a variable that is not set.
func (e *entry) passEnv(names []string) error {
	for _, name := range names {
		_, given := e.Env[name]
		if value, set := os.LookupEnv(name); set && !given {
			e.Env = put(e.Env, name, value)
		}
	}
	return nil
}

// addHeadersFromEnv, like Codex, skips a header whose variable is empty.
func (e *entry) addHeadersFromEnv(variables map[string]string) error {
	for header, name := range variables {
		if value := os.Getenv(name); value != "" {
			e.Headers = put(e.Headers, header, value)
			e.secrets.Named(name, value)
		}
	}
	return nil
}

func (e *entry) addBearerFromEnv(name string) error {
	token, err := getenv(name)
	if err == nil {
		e.Headers = put(e.Headers, "Authorization", "Bearer "+token)
	} else if name != strings.ToUpper(name) { // people paste the token itself here
		err = errors.New("no such variable is set; give the name of one that holds the token")
	}
	e.cannotStart(shape.Within("bearer_token_env_var", err))
	return nil
}
