// Package gate decides what a tool call may do.
//
// [New] compiles a [Policy], [Gate.Bind] ties it to one tool of one server, and
// [Tool.Decide] turns the facts of a [Call] into a [Verdict] with its reasons.
// The package does no I/O: grants, counts, the session's history and a view of the
// [Disk] are handed in. Everything in it is safe for concurrent use.
package gate

import (
	"errors"
	"fmt"
	"maps"
	"slices"

	"github.com/mcpgate/mcpgate/annotations"
	"github.com/mcpgate/mcpgate/gate/internal/inspect"
)

// Gate is a compiled policy.
type Gate struct {
	mode Mode
	// threshold is zero when nothing is approved automatically.
	threshold annotations.Level
	matrix    map[annotations.Class]Decision
	rules     []*rule
	budgets   []Budget
	guard     *inspect.Guard
}

// New checks and compiles a policy. Its error is a [*PolicyError].
func New(p Policy, h Host) (*Gate, error) {
	g := &Gate{mode: p.Mode, matrix: maps.Clone(p.Matrix), budgets: appendNew(nil, p.Budgets...), guard: inspect.NewGuard(h.Home, h.Protected, h.Keys, h.Console)}
	if !slices.Contains([]Mode{"", Enforce, Plan, Observe}, p.Mode) {
		return nil, &PolicyError{Section: "mode", Err: fmt.Errorf("unknown mode %q: use enforce, plan or observe", p.Mode)}
	}
	var err error
	if g.threshold, err = p.AutoApprove.level(); err != nil {
		return nil, &PolicyError{Section: "auto_approve", Err: err}
	}
	if err := checkMatrix(p.Matrix); err != nil {
		return nil, err
	}
	if g.rules, err = compileRules(p.Rules, h.Home); err != nil {
		return nil, err
	}
	for i, b := range p.Budgets {
		if key, err := b.check(); err != nil {
			return nil, &PolicyError{Section: "budgets", Index: i, Key: key, Err: err}
		}
	}
	return g, nil
}

func (t Threshold) level() (annotations.Level, error) {
	switch t {
	case "":
		return annotations.Low, nil
	case "none":
		return 0, nil
	}
	level, err := annotations.ParseLevel(string(t))
	if err != nil {
		return 0, fmt.Errorf("unknown threshold %q: use none, low, medium, high or critical", t)
	}
	return level, nil
}

func checkMatrix(matrix map[annotations.Class]Decision) error {
	for _, class := range slices.Sorted(maps.Keys(matrix)) {
		_, err := annotations.ParseClass(string(class))
		if err == nil {
			err = matrix[class].check()
		}
		if err != nil {
			return &PolicyError{Section: "matrix", Key: string(class), Err: err}
		}
	}
	return nil
}

func (b Budget) check() (key string, err error) {
	negative := errors.New("must not be negative")
	switch {
	case b.Calls < 0:
		return "calls", negative
	case b.Parallel < 0:
		return "parallel", negative
	case b.Time < 0:
		return "time", negative
	case b.Per < 0:
		return "per", negative
	case b.Calls == 0 && b.Parallel == 0 && b.Time == 0:
		return "", errors.New("limits nothing: set calls, parallel or time above zero")
	case b.Tool != "":
		return "tool", checkGlobs([]string{b.Tool})
	}
	return "", nil
}
