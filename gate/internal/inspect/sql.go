package inspect

import (
	"slices"
	"strings"

	"github.com/mcpgate/mcpgate/annotations"
	"github.com/mcpgate/mcpgate/gate/internal/argument"
	"github.com/mcpgate/mcpgate/gate/internal/sqltext"
)

func (in *inspection) sql(text string, role argument.Role) {
	report := sqltext.InspectBatch(text)
	if role.Kind == argument.MaybeSQL && !report.Understood {
		// It may be another language, but a plain DROP in it still counts.
		in.unexplained = true
		report.Statements = slices.DeleteFunc(report.Statements, func(s sqltext.Statement) bool { return s.Class.Level() < annotations.Critical })
	} else if !report.Understood {
		in.notUnderstood("It is not SQL that mcpgate can read.")
	}
	in.unexplained = in.unexplained || !in.tool.Traits.Runs && !role.Configured
	for _, statement := range report.Statements {
		p := Part{Risk: ClassRisk(statement.Class, finding(statement.Reason)), Statement: statement.Grant}
		p.Forced = p.Level > annotations.Low && p.Statement == "" // no grant could say what it covers
		if p.Statement == "" || in.countPlace() {
			in.addExact(p)
		}
	}
}

// judgeConditions finds what is critical in the statements that a server would
// build around WHERE clauses. It never lowers, as the rest of them is not known.
func (in *inspection) judgeConditions() {
	head := "SELECT 1 FROM t WHERE "
	if in.rewrites || in.tool.Traits.Rewrites {
		head = "UPDATE t SET c = 1 WHERE "
	}
	for _, condition := range in.conditions {
		in.argument = condition.argument
		in.raiseBySQL(head+condition.value.Text(), func(c annotations.Class) bool { return c.Level() == annotations.Critical })
	}
}

// table judges a table or collection that the call reads, as SQL would be judged.
func (in *inspection) table(name string) {
	const longest = 256
	if in.tool.Traits.ReadsRows && len(name) <= longest {
		in.raiseBySQL("SELECT * FROM "+name, func(c annotations.Class) bool { return c == annotations.SecuritySensitive })
	}
}

func (in *inspection) raiseBySQL(text string, counts func(annotations.Class) bool) {
	for _, statement := range sqltext.Inspect(text).Statements {
		if counts(statement.Class) {
			in.raise(statement.Class, finding(statement.Reason))
		}
	}
}

// stage raises a call whose query, which may pass for a read, writes its result.
func (in *inspection) stage(name string) {
	if class := argument.WritingStages.Find(name); class != "" {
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
