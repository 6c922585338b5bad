package gate

import (
	"cmp"
	"slices"
	"strings"

	"github.com/mcpgate/mcpgate/gate/internal/argument"
	"github.com/mcpgate/mcpgate/internal/wire"
)

// Exception is a kind of call that gets another decision than its tool's [Tool.Baseline].
type Exception struct {
	Decision Decision `json:"decision"`
	// When says which calls, as in "inside /srv/shop".
	When string `json:"when"`
}

// sample is the arguments of a call that stands for its kind.
type sample struct {
	when      string
	arguments wire.JSON
}

// Exceptions lists what the server's scope, the tool's kind of arguments and the rules on arguments make of its
// baseline. It does not cover grants, nor what makes one call riskier, such as a path that holds secrets.
// Of c it uses Disk, and what Baseline does.
func (t *Tool) Exceptions(c Call) (found []Exception) {
	t.once.Do(t.prepare)
	c = Call{Principal: c.Principal, Level: c.Level, Unregistered: c.Unregistered, Disk: c.Disk}
	usual, kinds := t.Baseline(c), t.argumentsByKind()
	add := func(d Decision, when string) {
		if d != usual.Decision && !slices.Contains(found, Exception{d, when}) {
			found = append(found, Exception{d, when})
		}
	}
	for _, s := range t.samples(kinds) {
		c.Arguments = s.arguments
		e := t.newEvaluation(c)
		e.noArguments = true // its conditions are listed below
		parts, _ := t.inspectorAt(e.risk).Call(nil, c.Arguments, e.disk())
		if d := e.decide(parts).Decision; d.strictness() < usual.Decision.strictness() {
			add(d, s.when)
		}
	}
	e, runs := t.newEvaluation(c), len(kinds[argument.Shell]) > 0
	for _, r := range t.rules {
		reaches := len(r.Tool) > 0 || runs || len(r.commands) == 0 && (len(r.paths) == 0 || len(kinds[argument.Path]) > 0) &&
			(len(r.hosts) == 0 || e.risk.own.Outbound() || len(kinds[argument.URL]) > 0)
		ofClass := len(r.Class) == 0 || slices.Contains(r.Class, usual.Class) || runs || len(kinds[argument.SQL]) > 0
		d := e.resolveSandbox(r.Decision)
		mayLoosen := !r.onlyTightens && t.gate.mode != Plan && usual.Rule == "" && (len(r.Class) > 0 || usual.Decision.strictness() < RequireStrongerAuth.strictness())
		if when := r.onArguments(); when != "" && reaches && ofClass && e.fitCaller(r) != misses && (mayLoosen || d.strictness() > usual.Decision.strictness()) {
			add(d, when)
		}
	}
	return found
}

// argumentsByKind names the top-level arguments of each kind.
func (t *Tool) argumentsByKind() map[argument.Kind][]string {
	kinds := map[argument.Kind][]string{}
	for key := range wire.JSON(t.def.InputSchema).Get("properties").Members() {
		kind := cmp.Or(t.inspector.Kinds[key], t.inspector.Traits.Role(key, true).Kind)
		if kind == argument.MaybeSQL {
			kind = argument.SQL
		}
		kinds[kind] = append(kinds[kind], key)
	}
	return kinds
}

func (t *Tool) samples(kinds map[argument.Kind][]string) (samples []sample) {
	add := func(when, value string, keys ...string) {
		arguments := wire.Empty
		for _, key := range keys {
			arguments = arguments.WithText(key, value)
		}
		if len(keys) > 0 {
			samples = append(samples, sample{when, arguments})
		}
	}
	add("for a command that only reads", "pwd", kinds[argument.Shell]...)
	add("for a query that only reads", "SELECT 1", kinds[argument.SQL]...)
	add("for a query that only reads", "{ id }", kinds[argument.GraphQL]...)
	add("for a command that only reads", "GET id", kinds[argument.Redis]...)
	for _, folder := range t.server.Scope {
		file := strings.TrimSuffix(folder, "/") + "/example.txt"
		add("inside "+folder, file, kinds[argument.Path]...)
		add("for a plain edit inside "+folder, "touch '"+strings.ReplaceAll(file, "'", `'\''`)+"'", kinds[argument.Shell]...)
	}
	for _, key := range kinds[argument.Action] {
		for _, choice := range t.inspector.Traits.Role(key, true).Choices {
			add("if "+key+" is "+choice, choice, key)
		}
	}
	return samples
}

// onArguments says in words which arguments the rule is about, or returns "" if it is about none.
func (r *rule) onArguments() string {
	var words []string
	for _, m := range []struct {
		lead  string
		items []string
	}{{"for the command ", r.Command}, {"for the path ", r.Path}, {"for the host ", r.Host}} {
		if len(m.items) > 0 {
			words = append(words, m.lead+strings.Join(m.items, " or "))
		}
	}
	if r.when != nil && (r.when.UsesArguments || len(words) > 0) {
		words = append(words, "if "+r.When)
	}
	if len(words) == 0 {
		return ""
	}
	return strings.Join(words, ", ") + " (" + r.Name + ")"
}
