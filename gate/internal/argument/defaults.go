package argument

import (
	"slices"

	"github.com/mcpgate/mcpgate/annotations"
	"github.com/mcpgate/mcpgate/internal/lexicon"
	"github.com/mcpgate/mcpgate/internal/wire"
)

// A fallback is the value that the schema gives a top-level argument where a call gives none.
type fallback struct {
	key   string
	value wire.JSON
	// inspected means that it says what the call does, or to what, and place that it is a path.
	inspected, place bool
}

// noteDefault leaves out a default that says no more than the argument's absence.
func (t *Traits) noteDefault(key string, role Role, value wire.JSON) {
	if value != nil && !emptyValues.Has(string(value)) {
		t.defaults = append(t.defaults, fallback{key, value, t.decidesByDefault(key, role, value), role.Kind == Path || role.Kind == Workdir})
	}
}

func (t *Traits) decidesByDefault(key string, role Role, value wire.JSON) bool {
	switch {
	case value.IsTrue():
		return t.ClassOfFlag(key) != "" || RecursiveFlags.Has(key) || !t.low && OverridingFlags.Has(lexicon.Normalize(key))
	case role.Kind != Action:
		return slices.Contains(defaultedKinds, role.Kind)
	}
	switch class := ClassOfAction(role.Default); {
	case class == annotations.ReadOnly:
		return !t.Runs
	case class.Level() == annotations.Critical, t.KeepsFiles(role.Default, role):
		return true
	default:
		return class != "" && !t.Git // git stash's "push" publishes nothing
	}
}

// WithDefaults adds the defaults that say what a call does, or to what.
func (t *Traits) WithDefaults(arguments wire.JSON) wire.JSON { return t.withDefaults(arguments, false) }

// WithAllDefaults adds every default that is not empty, false or zero.
func (t *Traits) WithAllDefaults(arguments wire.JSON) wire.JSON {
	return t.withDefaults(arguments, true)
}

func (t *Traits) withDefaults(arguments wire.JSON, all bool) wire.JSON {
	for _, d := range t.defaults {
		if !d.inspected && !all {
			continue
		}
		if sent := arguments.Get(d.key); sent == nil || d.place && (sent.Kind() == 'n' || sent.Is("")) {
			arguments = arguments.With(d.key, d.value)
		}
	}
	return arguments
}
