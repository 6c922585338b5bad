package reload

import (
	"cmp"
	"encoding/json"
	"reflect"
	"slices"

	"github.com/mcpgate/mcpgate/annotations"
	"github.com/mcpgate/mcpgate/config"
	"github.com/mcpgate/mcpgate/gate"
)

// These run from loosest to strictest.
var (
	modes      = []gate.Mode{gate.Observe, gate.Enforce, gate.Plan}
	thresholds = []gate.Threshold{"critical", "high", "medium", "low", "none"}
)

// onlyTightens reports whether next is sure to allow nothing that old does not.
// It knows a few changes that cannot; any other may. Even a new rule that asks
// can replace a stricter default.
func onlyTightens(old, next *config.Config) bool {
	a, b := old.Gate, next.Gate
	if slices.Index(modes, cmp.Or(b.Mode, gate.Enforce)) < slices.Index(modes, cmp.Or(a.Mode, gate.Enforce)) ||
		slices.Index(thresholds, cmp.Or(b.AutoApprove, "low")) < slices.Index(thresholds, cmp.Or(a.AutoApprove, "low")) ||
		!allIn(a.Rules, b.Rules, func(removed gate.Rule) bool { return removed.Decision == gate.Allow }) ||
		!allIn(b.Rules, a.Rules, func(added gate.Rule) bool { return added.Decision == gate.Deny }) ||
		!allIn(a.Budgets, b.Budgets, func(gate.Budget) bool { return false }) ||
		slices.ContainsFunc(annotations.Classes(), func(c annotations.Class) bool { return b.Matrix[c] != a.Matrix[c] && b.Matrix[c] != gate.Deny }) {
		return false
	}
	rest := *next
	rest.Gate.Mode, rest.Gate.AutoApprove, rest.Gate.Matrix, rest.Gate.Rules, rest.Gate.Budgets = a.Mode, a.AutoApprove, a.Matrix, a.Rules, a.Budgets
	return reflect.DeepEqual(*old, rest)
}

// allIn reports whether each entry is also in others, or is excused.
func allIn[T any](entries, others []T, excused func(T) bool) bool {
	key := func(entry T) string {
		encoded, _ := json.Marshal(entry) // rules and budgets are plain data
		return string(encoded)
	}
	known := map[string]bool{}
	for _, other := range others {
		known[key(other)] = true
	}
	return !slices.ContainsFunc(entries, func(entry T) bool { return !known[key(entry)] && !excused(entry) })
}
