package clients

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/mcpgate/mcpgate/internal/expand"
	"github.com/mcpgate/mcpgate/internal/wire"
)

// translate returns a client's server as mcpgate's config spells it.
func (d dialect) translate(server wire.JSON) wire.JSON {
	shared, _ := splitSettings(server)
	if d.callLimit.unit == time.Second { // mcpgate reads a large timeout as milliseconds
		shared = renamed(shared, d.callLimit.key, secondsKey)
	}
	if d.literal {
		return mapStrings(shared, strings.NewReplacer("${", "$${").Replace)
	}
	if d.bareVariables {
		shared = mapStrings(shared, braces(`\$([A-Za-z_]\w*)`))
	}
	if env := shared.Get("env"); d.percentVariables && env != nil {
		shared = shared.With("env", mapStrings(env, braces(`%([A-Za-z_]\w*)%`)))
	}
	return shared
}

// braces rewrites as ${NAME} the references that match a pattern.
func braces(pattern string) func(string) string {
	variable := regexp.MustCompile(pattern)
	return func(text string) string { return variable.ReplaceAllString(text, "$${$1}") }
}

// translateBack undoes translate.
func (d dialect) translateBack(server wire.JSON) wire.JSON {
	shared, _ := splitSettings(server)
	if d.callLimit.unit == time.Second {
		shared = renamed(shared, secondsKey, d.callLimit.key)
	}
	return mapStrings(shared, strings.NewReplacer("$${", "${").Replace)
}

func renamed(object wire.JSON, from, to string) wire.JSON {
	if value := object.Get(from); value != nil && from != to {
		return object.Without(from).With(to, value)
	}
	return object
}

// splitSettings separates the settings that client and mcpgate share from the
// ones that only the file's reader has.
func splitSettings(server wire.JSON) (shared, own wire.JSON) {
	shared, own = wire.JSON("{}"), wire.JSON("{}")
	for key, value := range server.Members() {
		// Clients give a time-out as a number, and mcpgate as a duration.
		if slices.Contains(sharedKeys, key) && (key != "timeout" || value.Kind() == '0') {
			shared = shared.With(key, value)
		} else {
			own = own.With(key, value)
		}
	}
	return shared, own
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

// variables returns the environment variables that a translated server reads. Its
// error is the first reference that mcpgate cannot fill in.
func variables(server wire.JSON) (names []string, err error) {
	var own []string
	for name := range server.Get("env").Members() {
		own = append(own, name)
	}
	// The client must not be asked for these: one that lacks a variable passes on the reference as text.
	if args := server.Get("args"); args != nil {
		server = server.With("args", mapStrings(args, expand.KeepOwn(own)))
	}
	lookup := expand.Lookup(func(source, name string) (string, error) {
		switch {
		case source == "keyring" || source == "" && slices.Contains([]string{"userHome", "pathSeparator", "/"}, name):
		case source == "env" || source == "" && !slices.Contains(editorVariables, name):
			names = append(names, name)
		default:
			err = cmp.Or(err, fmt.Errorf("only the client can fill in ${%s}", strings.TrimPrefix(source+":"+name, ":")))
		}
		return "", nil
	})
	mapStrings(server, func(text string) string {
		_, expandErr := expand.Text(text, lookup)
		err = cmp.Or(err, expandErr)
		return text
	})
	for name := range server.Get("env_vars").Elements() {
		names = append(names, name.Text())
	}
	for _, name := range server.Get("env_http_headers").Members() {
		names = append(names, name.Text())
	}
	names = append(names, server.Get("bearer_token_env_var").Text())
	return slices.DeleteFunc(names, func(name string) bool { return name == "" }), err
}
