package replay

import (
	"fmt"
	"strconv"
	"strings"

	"github.com/mcpgate/mcpgate/annotations"
	"github.com/mcpgate/mcpgate/internal/expand"
	"github.com/mcpgate/mcpgate/internal/wire"
)

// Meaning says on one line what the rule allows.
func (s Suggestion) Meaning() string {
	text := "Lets the agent " + wire.Visible(s.need.String()) + "."
	if s.need.Class == annotations.ProcessExecution {
		text += " If that runs code which the agent can edit, it can run anything; a workspace contains that."
	}
	return text
}

// YAML is the rule as one item of gate.rules, on one line.
func (s Suggestion) YAML() string {
	var fields []string
	add := func(key string, values []string) {
		for _, value := range values { // it has at most one
			fields = append(fields, key+": "+strconv.Quote(expand.Escape(value))) // YAML has all of Go's escapes
		}
	}
	r := s.Rule
	add("principal", r.Principal)
	add("tool", r.Tool)
	add("command", r.Command)
	add("path", r.Path)
	add("host", r.Host)
	for _, class := range r.Class {
		fields = append(fields, "class: "+string(class))
	}
	return fmt.Sprintf("- {%s, decision: %s}", strings.Join(fields, ", "), r.Decision)
}
