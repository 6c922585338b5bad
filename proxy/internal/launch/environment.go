package launch

import (
	"maps"
	"slices"
	"strings"

	"github.com/mcpgate/mcpgate/config"
)

// environment lists the part of ours that a server inherits, and then its own env.
// Of two entries with one name, os/exec takes the last. The list is never nil,
// which os/exec would take to mean all of our variables.
func environment(ours []string, s config.Server) []string {
	env := []string{}
	for _, entry := range ours {
		if name, _, _ := strings.Cut(entry, "="); inherited(name, s.Sandbox) {
			env = append(env, entry)
		}
	}
	for _, name := range slices.Sorted(maps.Keys(s.Env)) {
		env = append(env, name+"="+s.Env[name])
	}
	return env
}

func inherited(name string, box *config.Sandbox) bool {
	name = strings.ToUpper(name)
	in := func(patterns []string) bool {
		return slices.ContainsFunc(patterns, func(pattern string) bool {
			prefix, open := strings.CutSuffix(pattern, "*")
			return name == pattern || open && strings.HasPrefix(name, prefix)
		})
	}
	switch {
	case box == nil:
		return in(portableVariables) || in(systemVariables) || in(sessionVariables)
	case box.Image == "":
		return in(portableVariables) || in(systemVariables)
	default:
		return in(portableVariables)
	}
}

// getenv reads a variable as the server will. On Windows, Path and PATH are one.
func getenv(env []string, name string) string {
	for _, entry := range slices.Backward(env) {
		if key, value, _ := strings.Cut(entry, "="); key == name || onWindows && strings.EqualFold(key, name) {
			return value
		}
	}
	return ""
}
