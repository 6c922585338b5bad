package launch

import (
	"slices"
	"strings"

	"github.com/mcpgate/mcpgate/config"
)

// environment is a server's variables.
type environment struct {
	values   map[string]string
	foldCase bool // as on Windows, where Path and PATH are one variable
}

// newEnvironment lays the server's env over the part of ours that it inherits.
func newEnvironment(ours []string, s config.Server, foldCase bool) environment {
	env := environment{values: map[string]string{}, foldCase: foldCase}
	for _, entry := range ours {
		if name, value, _ := strings.Cut(entry, "="); inherited(name, s.Sandbox) {
			env.values[name] = value
		}
	}
	for name, value := range s.Env {
		delete(env.values, env.spelling(name))
		env.values[name] = value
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

// spelling returns the name under which the variable is stored.
func (e environment) spelling(name string) string {
	if e.foldCase {
		for stored := range e.values {
			if strings.EqualFold(stored, name) {
				return stored
			}
		}
	}
	return name
}

func (e environment) get(name string) string { return e.values[e.spelling(name)] }

// list is never nil, which os/exec would take to mean all of our variables.
func (e environment) list() []string {
	entries := make([]string, 0, len(e.values))
	for name, value := range e.values {
		entries = append(entries, name+"="+value)
	}
	slices.Sort(entries)
	return entries
}
