package clients

import (
	"bytes"
	"cmp"
	"os"
	"regexp"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/mcpgate/mcpgate/internal/wire"
)

var (
	// reference matches ${source:NAME…, or the escape $${.
	reference        = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`\$\$\{|\$\{(?:(\w+):\b)?([^}:]*)`) })
	bareReference    = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`\$([A-Za-z_]\w*)`) })
	percentReference = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`%([A-Za-z_]\w*)%`) })
)

// carry returns a client's server as mcpgate's config spells it.
func (d dialect) carry(server wire.JSON) wire.JSON {
	carried, _ := splitSettings(server)
	if d.callLimit.unit == time.Second { // mcpgate reads a large timeout as milliseconds
		carried = renamed(carried, d.callLimit.key, secondsKey)
	}
	if d.literal {
		return mapStrings(carried, strings.NewReplacer("${", "$${").Replace)
	}
	if d.bareVariables {
		carried = mapStrings(carried, braces(bareReference()))
	}
	if env := carried.Get("env"); d.percentVariables && env != nil {
		carried = carried.With("env", mapStrings(env, braces(percentReference())))
	}
	return carried
}

func braces(variable *regexp.Regexp) func(string) string {
	return func(text string) string { return variable.ReplaceAllString(text, "$${$1}") }
}

// carryBack undoes carry.
func (d dialect) carryBack(server wire.JSON) wire.JSON {
	carried, _ := splitSettings(server)
	if d.callLimit.unit == time.Second {
		carried = renamed(carried, secondsKey, d.callLimit.key)
	}
	return mapStrings(carried, strings.NewReplacer("$${", "${").Replace)
}

func renamed(object wire.JSON, from, to string) wire.JSON {
	if value := object.Get(from); value != nil && from != to {
		return object.Without(from).With(to, value)
	}
	return object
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
		case source == "" && staysInArgs(server, name):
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

// staysInArgs is true for a variable that the server's own env gives to its arguments.
// The client must not be asked for it: one that lacks it passes on the reference as text.
func staysInArgs(server wire.JSON, name string) bool {
	_, isSet := os.LookupEnv(name)
	return !isSet && server.Get("env").Get(name) != nil && !bytes.Contains(server.Without("args"), []byte("${"+name))
}
