package config

import (
	"strings"
	"time"

	"github.com/mcpgate/mcpgate/annotations"
	"github.com/mcpgate/mcpgate/config/internal/shape"
	"github.com/mcpgate/mcpgate/gate"
	"github.com/mcpgate/mcpgate/internal/document"
)

type serverKey = shape.Key[entry]

// launchKeys say how to start or reach a server.
func launchKeys() []serverKey {
	return launch(
		serverKey{Name: "command", Doc: "The program to run.", Type: commandType()},
		shape.Field("args", "Its arguments.", shape.List(shape.Text()), func(e *entry) *[]string { return &e.Args }),
		serverKey{Name: "env", Doc: "Variables to set over the base environment.", Type: envType()},
		shape.Field("envFile", "A .env file of more variables; env wins over it.", shape.Path(), func(e *entry) *string { return &e.envFile }),
		shape.Field("cwd", "The folder to run in.", shape.Text(), func(e *entry) *string { return &e.Cwd }),
		shape.Field("url", "The address of a remote server.", shape.Trimmed(), func(e *entry) *string { return &e.URL }),
		serverKey{Name: "type", Doc: "The transport: stdio, http or sse. Without it, a URL is tried as http, then as sse.", Type: transportType()},
		shape.Field("headers", "HTTP headers to send.", headersType(), func(e *entry) *map[string]string { return &e.Headers }),
		shape.Field("oauth", "A client registered with the server's authorization server.", oauthType(), func(e *entry) *OAuth { return &e.OAuth }),
		serverKey{Name: "sandbox", Doc: "Confines a stdio server.", Type: sandboxType(), NotNull: true},
	)
}

func serverKeys() []serverKey {
	return []serverKey{
		shape.Field("disabled", "Leaves the server off.", shape.Bool(), func(e *entry) *bool { return &e.Disabled }),
		shape.Field("trust", "Believes what the server says of its tools.", shape.Bool(), func(e *entry) *bool { return &e.Trust }),
		shape.Field("risk_default", "The least level of an untrusted server's tools.", levelType(), func(e *entry) *annotations.Level { return &e.RiskDefault }),
		shape.Field("scope", "Folders in which local writes need no prompt.", shape.List(shape.Path()), func(e *entry) *[]string { return &e.Scope }),
		{Name: "prefix", Doc: `Goes before its tools' names. Default: the server's name; "" for none.`, Type: shape.Then(shape.Text(), func(e *entry, p string) error {
			e.Prefix, e.NoPrefix = p, p == ""
			return nil
		})},
		{Name: "pin", Doc: "Quarantines a tool whose definition changes.", Type: shape.Then(shape.Bool(), func(e *entry, pin bool) error {
			e.NoPin = !pin
			return nil
		})},
		{Name: "access", Doc: "The principals and groups that see the server. Default: everyone.", NotNull: true,
			Type: shape.At(shape.List(shape.Word()), func(e *entry) *[]string { return &e.Access })},
		shape.Field("per_principal", "Runs it once for each principal, and stops it when idle.", shape.Bool(), func(e *entry) *bool { return &e.PerPrincipal }),
		{Name: "timeout", Doc: "How long a call may take.", Type: timeoutType()},
		shape.Field("start_timeout", "How long the server may take to start.", shape.Duration(), func(e *entry) *time.Duration { return &e.StartTimeout }),
		shape.Field("max_result", "The size at which a result is cut.", shape.Size(), func(e *entry) *int { return &e.MaxResult }),
		{Name: "tools", Doc: "Settings for single tools, by the server's own names.", Type: shape.When(document.List, onlyToolsType(),
			shape.At(shape.Map(shape.Word(), toolType()), func(e *entry) *map[string]Tool { return &e.Tools }))},
	}
}

func toolType() shape.Type[Tool] {
	kind := shape.Enum(gate.ArgumentSQL, gate.ArgumentShell, gate.ArgumentPath, gate.ArgumentURL, gate.ArgumentMethod, gate.ArgumentAction, gate.ArgumentText)
	retry := shape.Then(shape.Enum("safe", "never"), func(safe *bool, word string) error {
		*safe = word == "safe"
		return nil
	})
	return shape.Object(notNull(
		shape.Field("class", "Its class, whatever the server claims.", classType(), func(t *Tool) *annotations.Class { return &t.Class }),
		shape.Field("level", "Its level, where no class is given.", levelType(), func(t *Tool) *annotations.Level { return &t.Level }),
		shape.Field("arguments", "How to read each argument.", shape.Map(shape.Word(), kind), func(t *Tool) *map[string]gate.ArgumentKind { return &t.Arguments }),
		shape.Field("alias", "The whole name under which it is listed.", shape.Word(), func(t *Tool) *string { return &t.Alias }),
		shape.Field("hidden", "Neither lists it nor lets it be called.", shape.Bool(), func(t *Tool) *bool { return &t.Hidden }),
		shape.Field("retry", "safe lets a low call be sent again when its outcome is unknown.", retry, func(t *Tool) *bool { return &t.RetrySafe }),
		shape.Field("timeout", "How long a call may take.", shape.Duration(), func(t *Tool) *time.Duration { return &t.Timeout }),
		shape.Field("max_result", "The size at which a result is cut.", shape.Size(), func(t *Tool) *int { return &t.MaxResult }),
	), shape.Ignored[Tool](ignoredToolKeys...))
}

func sandboxType() shape.Type[entry] {
	paths := shape.List(shape.Path())
	settings := shape.At(shape.Pointer(shape.Object([]shape.Key[Sandbox]{
		shape.Field("read", "Folders and files that it may read.", paths, func(s *Sandbox) *[]string { return &s.Read }),
		shape.Field("write", "Folders and files that it may write.", paths, func(s *Sandbox) *[]string { return &s.Write }),
		shape.Field("network", "Whether it may use the network.", shape.Bool(), func(s *Sandbox) *bool { return &s.Network }),
		shape.Field("image", "A container image to run it in.", shape.Word(), func(s *Sandbox) *string { return &s.Image }),
	})), func(e *entry) **Sandbox { return &e.Sandbox })
	return shape.Type[entry]{Schema: settings.Schema, Read: func(r *shape.Reader, node *document.Node, e *entry) error {
		if isVSCodeSandbox(node) {
			e.wantsSandbox = true
			return nil
		}
		return settings.Read(r, node, e)
	}}
}

func oauthType() shape.Type[OAuth] {
	id := shape.At(shape.Text(), func(o *OAuth) *string { return &o.ClientID })
	secret := shape.At(shape.Text(), func(o *OAuth) *string { return &o.ClientSecret })
	return shape.Named("oauth", shape.Object([]shape.Key[OAuth]{
		{Name: "client_id", Doc: "The client's identifier.", Type: id},
		{Name: "clientId", Type: id},
		{Name: "CLIENT_ID", Type: id},
		{Name: "client_secret", Doc: "The client's secret.", Type: secret},
		{Name: "clientSecret", Type: secret},
		{Name: "CLIENT_SECRET", Type: secret},
		shape.Field("scopes", "The scopes to ask for.", scopesType(), func(o *OAuth) *[]string { return &o.Scopes }),
	}, shape.Ignored[OAuth](ignoredOAuthKeys...)))
}

func scopesType() shape.Type[[]string] {
	return shape.Then(shape.List(shape.Text()), func(scopes *[]string, written []string) error {
		*scopes = strings.Fields(strings.Join(written, " "))
		return nil
	})
}

// commandType takes a name, a whole command line as a list, or Zed's older map.
func commandType() shape.Type[entry] {
	words := shape.At(shape.List(shape.Trimmed()), func(e *entry) *[]string { return &e.commandLine })
	return shape.When(document.Map, shape.Object([]serverKey{
		{Name: "path", Doc: "The program to run.", Type: words},
		shape.Field("args", "Its arguments.", shape.List(shape.Text()), func(e *entry) *[]string { return &e.Args }),
		{Name: "env", Doc: "Variables to set.", Type: envType()},
		{Name: "timeout", Type: timeoutType()},
	}), words)
}

func envType() shape.Type[entry] {
	text := shape.Text()
	return shape.Entries(func(shape.Schema) shape.Schema { return shape.OfType("string", "number", "boolean", "null")() },
		func(r *shape.Reader, member document.Member, e *entry) error {
			if member.Key == "" || strings.ContainsAny(member.Key, "=: ") {
				return member.Errorf("this is not a variable's name; write NAME: value, with a space after the colon")
			}
			if member.Value.Kind == document.Null && member.Value.Text != "~" {
				return nil
			}
			var value string
			err := text.Read(r, member.Value, &value)
			e.Env = put(e.Env, member.Key, value)
			return shape.Within(member.Key, err)
		})
}

func headersType() shape.Type[map[string]string] {
	return shape.Map(headerNameType(), shape.Text())
}

func headerNameType() shape.Type[string] { return shape.Check(shape.Word(), checkHeaderName) }
