package config

import (
	"errors"
	"math"
	"path/filepath"
	"strings"
	"time"

	"github.com/mcpgate/mcpgate/annotations"
	"github.com/mcpgate/mcpgate/config/internal/shape"
	"github.com/mcpgate/mcpgate/gate"
	"github.com/mcpgate/mcpgate/internal/document"
)

func policyKeys() []shape.Key[loader] {
	return []shape.Key[loader]{
		shape.Field("matrix", "The decision for a class, in place of its default.", shape.Map(classType(), decisionType()),
			func(l *loader) *map[annotations.Class]gate.Decision { return &l.Gate.Matrix }),
		shape.Field("rules", "Decisions for the calls that match. The strictest stands, whatever the order.", shape.List(ruleType()),
			func(l *loader) *[]gate.Rule { return &l.Gate.Rules }),
		shape.Field("budgets", "Limits on the use of tools.", shape.List(budgetType()),
			func(l *loader) *[]gate.Budget { return &l.Gate.Budgets }),
	}
}

func ruleType() shape.Type[gate.Rule] {
	type rule = gate.Rule
	words := matcher(shape.Word())
	keys := notNull(
		shape.Field("name", "Names the rule in decisions and the audit log.", shape.Word(), func(r *rule) *string { return &r.Name }),
		shape.Field("tool", "Globs on the listed name.", words, func(r *rule) *[]string { return &r.Tool }),
		shape.Field("class", "Classes of the call.", matcher(classType()), func(r *rule) *[]annotations.Class { return &r.Class }),
		shape.Field("path", "Globs on the paths in the arguments.", matcher(pathGlobType()), func(r *rule) *[]string { return &r.Path }),
		shape.Field("command", "The first words of a shell command.", words, func(r *rule) *[]string { return &r.Command }),
		shape.Field("host", "Globs on the hosts in the arguments.", words, func(r *rule) *[]string { return &r.Host }),
		shape.Field("principal", "Globs on who makes the call.", words, func(r *rule) *[]string { return &r.Principal }),
		shape.Field("group", "Globs on the caller's groups.", words, func(r *rule) *[]string { return &r.Group }),
		shape.Field("when", "A CEL condition.", shape.Word(), func(r *rule) *string { return &r.When }),
		shape.Field("decision", "What happens to a call that matches.", decisionType(), func(r *rule) *gate.Decision { return &r.Decision }),
		shape.Field("reason", "Told to the model and the person asked.", shape.Text(), func(r *rule) *string { return &r.Reason }),
		shape.Field("approvers", "The groups that may approve.", words, func(r *rule) *[]string { return &r.Approvers }),
		shape.Field("self_approval", "Whether callers may approve their own calls.", shape.Pointer(shape.Bool()), func(r *rule) **bool { return &r.SelfApproval }),
	)
	return shape.Named("rule", shape.Check(shape.Object(keys), func(r rule) error {
		if r.Decision == "" {
			return errors.New("the rule has no decision; add one, such as decision: deny")
		}
		return nil
	}))
}

func budgetType() shape.Type[gate.Budget] {
	type budget = gate.Budget
	count := shape.Int(1, math.MaxInt32)
	window := shape.Scalar("session, or "+shape.WantDuration, shape.OfType("string"), func(text string) (time.Duration, bool) {
		duration, ok := shape.ParseDuration(text)
		return duration, ok || text == "session"
	})
	keys := notNull(
		shape.Field("tool", "A glob on the listed name. Without it, every tool.", shape.Word(), func(b *budget) *string { return &b.Tool }),
		shape.Field("calls", "The most calls in a window.", count, func(b *budget) *int { return &b.Calls }),
		shape.Field("parallel", "The most calls at once.", count, func(b *budget) *int { return &b.Parallel }),
		shape.Field("time", "The most running time in a window.", shape.Duration(), func(b *budget) *time.Duration { return &b.Time }),
		shape.Field("per", "The window: session, or a duration.", window, func(b *budget) *time.Duration { return &b.Per }),
	)
	return shape.Named("budget", shape.Check(shape.Object(keys), func(b budget) error {
		if b.Calls == 0 && b.Parallel == 0 && b.Time == 0 {
			return errors.New("the budget limits nothing; add calls, parallel or time")
		}
		return nil
	}))
}

// notNull is for policy keys: skipping an empty one would widen a rule.
func notNull[T any](keys ...shape.Key[T]) []shape.Key[T] {
	for i := range keys {
		keys[i].NotNull = true
	}
	return keys
}

func matcher[T any](item shape.Type[T]) shape.Type[[]T] {
	return shape.Check(shape.List(item), func(items []T) error {
		if len(items) == 0 {
			return errors.New("the list is empty; add an entry, or remove the key to leave it open")
		}
		return nil
	})
}

// pathGlobType anchors only globs that start with ./ or ../, so that one like
// **/.env matches anywhere.
func pathGlobType() shape.Type[string] {
	word := shape.Word()
	return shape.Type[string]{Schema: word.Schema, Read: func(r *shape.Reader, node *document.Node, glob *string) error {
		err := word.Read(r, node, glob)
		if first, _, _ := strings.Cut(filepath.ToSlash(*glob), "/"); first == "." || first == ".." {
			*glob = filepath.ToSlash(filepath.Join(r.Base, *glob))
		}
		return err
	}}
}

func classType() shape.Type[annotations.Class] {
	return shape.Named("class", shape.Enum(annotations.Classes()...))
}

func decisionType() shape.Type[gate.Decision] {
	return shape.Named("decision", shape.Enum(gate.Allow, gate.RunInSandbox, gate.AskUser, gate.ApprovalRequired,
		gate.RunAsDraftOnly, gate.RequireStrongerAuth, gate.Deny))
}

func levelType() shape.Type[annotations.Level] {
	return shape.Named("level", shape.Then(shape.Enum("low", "medium", "high", "critical"), func(level *annotations.Level, name string) (err error) {
		*level, err = annotations.ParseLevel(name)
		return err
	}))
}
