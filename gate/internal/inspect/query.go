package inspect

import (
	"strings"

	"github.com/mcpgate/mcpgate/annotations"
	"github.com/mcpgate/mcpgate/gate/internal/argument"
	"github.com/mcpgate/mcpgate/gate/internal/sqltext"
)

// stage raises a call whose query, which may pass for a read, writes its result.
func (in *inspection) stage(name string) {
	if class, writes := argument.Stage(name); writes {
		in.unexplained = true
		in.raise(class, "It has the stage "+name+", which writes a collection.")
	}
}

// queryText finds writing stages in a query that is sent as code.
func (in *inspection) queryText(text string) {
	for rest, found := text, true; found; {
		if _, rest, found = strings.Cut(rest, "$"); found {
			end := strings.IndexFunc(rest, func(r rune) bool { return r < 'a' || r > 'z' })
			if end > 0 && strings.HasPrefix(strings.TrimLeft(rest[end:], "\"'`\\] \t\r\n"), ":") {
				in.stage("$" + rest[:end])
			}
		}
	}
}

// table judges a table or collection that the call reads, as SQL would be judged.
func (in *inspection) table(name string) {
	const longest = 256
	if !in.tool.Traits.ReadsRows || len(name) > longest {
		return
	}
	for _, statement := range sqltext.Inspect("SELECT * FROM " + name).Statements {
		if statement.Class == annotations.SecuritySensitive {
			in.raise(statement.Class, finding(statement.Reason))
		}
	}
}
