package gate

import (
	"cmp"
	"slices"
	"strings"

	"github.com/mcpgate/mcpgate/annotations"
	"github.com/mcpgate/mcpgate/gate/internal/inspect"
	"github.com/mcpgate/mcpgate/gate/internal/shell"
)

// fit is how well a rule matches a part. A rule fits as well as its worst matcher.
type fit uint8

const (
	misses   fit = iota
	possibly     // it depends on something known only at run time: ask
	partly       // enough to tighten a decision
	fully        // enough to loosen one too
)

// applyRules lets the strictest matching rule replace the baseline.
func (e *evaluation) applyRules(o *outcome) {
	var strictest, possible *rule
	loosens := false
	for _, r := range e.rules {
		f := e.fit(r, o)
		if f == possibly && r.Decision != Allow && possible == nil {
			possible = r
		}
		if f < partly {
			continue
		}
		e.enforced = e.enforced || r.Floor && r.Decision == Deny
		if r.limitsApprovers() {
			o.limits = append(o.limits, r)
		}
		if f == partly && e.resolveSandbox(r.Decision) == Allow {
			continue
		}
		if strictest == nil {
			strictest = r
		}
		guarded := o.Level == annotations.Critical || o.decision == Deny
		if !loosens && r.Decision == strictest.Decision && f == fully && (!guarded || len(r.Class) > 0) {
			strictest, loosens = r, true
		}
	}
	if strictest != nil {
		if d := e.resolveSandbox(strictest.Decision); loosens || d.strictness() >= o.decision.strictness() {
			o.decision, o.rule, o.chosen, o.note = d, strictest, true, cmp.Or(e.conditionNote(strictest, o.Risk), e.groupsNote(strictest))
			if d != Allow {
				o.contained = e.contained(strictest, o.part.File)
			}
		} else {
			e.step("%s cannot loosen %s: it must match exactly, and name the class if that is critical or denied.", strictest.title, o.Risk)
		}
	}
	if possible != nil {
		o.program = false
		o.atLeastAsk(possible.title + " may apply, which is only known at run time.")
	}
}

func (e *evaluation) fit(r *rule, o *outcome) fit {
	p := &o.part
	if len(r.paths) > 0 && p.File == nil || len(r.commands) > 0 && p.Command == nil ||
		len(r.Class) > 0 && !slices.Contains(r.Class, o.Class) {
		return misses
	}
	f := e.fitCaller(r)
	if len(r.commands) > 0 && f != misses {
		f = min(f, fitCommand(r.commands, p))
	}
	if len(r.hosts) > 0 && f != misses {
		f = min(f, e.fitHosts(r, p))
	}
	if len(r.paths) > 0 && f != misses {
		f = min(f, e.fitPath(r, p))
	}
	if f == fully && (r.onlyTightens || !r.mayAllow(p) || e.hasUnreadTarget(p) && len(r.paths)+len(r.hosts)+len(r.commands) > 0) {
		f = partly
	}
	if r.when != nil && f != misses {
		f = min(f, e.fitCondition(r, o.Risk))
	}
	return f
}

// mayAllow keeps a rule on paths or hosts alone from allowing whatever
// program happens to name one. A redirection runs no program.
func (r *rule) mayAllow(p *inspect.Part) bool {
	switch {
	case p.Command == nil || len(r.paths)+len(r.hosts) == 0:
		return true
	case !p.Exact():
		return false
	case len(r.commands) > 0 || len(r.Class) > 0 || p.Level == annotations.Low:
		return true
	}
	return len(r.hosts) > 0 && p.Outbound() || len(r.paths) > 0 && len(p.Command.Words) == 0
}

func fitCommand(prefixes [][]string, p *inspect.Part) fit {
	best, spellings := misses, p.Command.Spellings
	if spellings == nil {
		spellings = []shell.Spelling{{Words: p.Command.Words}}
	}
	for _, prefix := range prefixes {
		for _, s := range spellings {
			f := fitPrefix(prefix, s.Words, p.Exact())
			if s.Partial {
				f = min(f, partly)
			}
			best = max(best, f)
		}
		for _, wrapper := range p.Command.Wrappers {
			best = max(best, fitWrapper(prefix, wrapper, spellings[0].Words, p.Exact()))
		}
	}
	return best
}

// fitWrapper matches a command as it was written behind a wrapper. That loosens
// only if the prefix goes on to the program: allowing "env" allows nothing.
func fitWrapper(prefix, wrapper, written []string, exact bool) fit {
	f := fitPrefix(prefix, wrapper, exact)
	own := len(wrapper) - len(written)
	if f == fully && (own < 0 || len(prefix) <= own || !slices.Equal(wrapper[own:], written)) {
		return partly
	}
	return f
}

func fitPrefix(prefix, words []string, exact bool) fit {
	f := fully
	if !exact {
		f = partly
	}
	for i, want := range prefix {
		switch {
		case i == len(words):
			return misses
		case words[i] == want:
		case i == 0 && strings.EqualFold(words[i], want):
			f = partly // the same program where file names ignore case
		case !exact && strings.ContainsAny(words[i], "$`*?[{"):
			return possibly
		default:
			return misses
		}
	}
	return f
}

func (e *evaluation) fitHosts(r *rule, p *inspect.Part) fit {
	globs, matched := r.hosts, 0
	targets := p.Targets
	if e.judgedAtConnection(p) { // where localhost is the sandbox's own, not the one that a rule is about
		targets = slices.DeleteFunc(slices.Clone(targets), func(host string) bool { return slices.Contains(loopbacks, host) })
	}
	for _, target := range targets {
		// A recipient is matched whole, or by its domain.
		domain := target[strings.LastIndexByte(target, '@')+1:]
		if matchAny(globs, target) || domain != target && matchAny(globs, domain) {
			matched++
		}
	}
	switch {
	case matched == 0 && slices.ContainsFunc(e.found.Mentioned, r.namesHost):
		return partly
	case matched == 0 && p.Outbound() && (!p.Exact() || e.hasUnreadTarget(p)):
		return possibly
	case matched == 0:
		return misses
	case matched < len(targets):
		return partly
	}
	return fully
}
