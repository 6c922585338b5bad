package inspect

import (
	"slices"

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

func (in *inspection) raiseBySQL(text string, counts func(annotations.Class) bool) {
	for _, statement := range sqltext.Inspect(text).Statements {
		if counts(statement.Class) {
			in.raise(statement.Class, finding(statement.Reason))
		}
	}
}
