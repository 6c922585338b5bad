package gate

import (
	"errors"
	"fmt"
	"slices"

	"github.com/mcpgate/mcpgate/annotations"
	"github.com/mcpgate/mcpgate/gate/internal/group"
	"github.com/mcpgate/mcpgate/gate/internal/inspect"
	"github.com/mcpgate/mcpgate/internal/schema"
	"github.com/mcpgate/mcpgate/internal/work"
)

// judging is the state of one decision.
type judging struct {
	tool  *Tool
	call  Call
	rules []*rule
	risk  *toolRisk
	// noArguments leaves out the rules that depend on arguments.
	noArguments bool
	conditions  *conditions
	groups      []group.Name // the caller's, once a rule needs them
	// unread and mentioned are what inspection left over.
	unread    string
	mentioned []string
	reached   map[*inspect.File]reach
	steps     []string
}

// outcome is the decision on one part.
type outcome struct {
	decision Decision
	part     inspect.Part
	// risk is what was decided: the part's own, or the floor.
	inspect.Risk
	// rule decided, if it is set; note is a sentence on any other cause.
	rule *rule
	note string
	// contained is what the rule names, if it matched only by being below the part's path.
	contained string
	// chosen means that the operator picked the decision, by rule or matrix.
	chosen bool
	// once means that no grant applies, and none is offered.
	once bool
	// limits holds the matching rules that say who may approve.
	limits []*rule
}

// Decide judges one call.
func (t *Tool) Decide(c Call) Verdict {
	t.ready(c.Slow)
	j := t.judging(c)
	var few [2]inspect.Part
	parts, found := t.inspectorAt(j.risk).Call(few[:0], c.Arguments, j.disk())
	if c.CarriesSecret {
		parts = withSecret(parts)
	}
	j.unread, j.mentioned = found.Unread, found.Mentioned
	v := j.decide(parts)
	if found.Stop != nil {
		j.halt(&v, found.Stop)
	} else {
		j.checkAdmissible(&v)
		v.observed = t.gate.mode == Observe
	}
	return j.finish(v)
}

// withSecret adds a part for each one that would take a secret in the arguments out.
func withSecret(parts []inspect.Part) []inspect.Part {
	for _, p := range parts {
		// A program that is not known to stay local may send it anywhere.
		if p.Outbound() || len(p.Targets) > 0 && p.Level > annotations.Medium {
			p.Risk = inspect.ClassRisk(annotations.SecuritySensitive, "The call would send out a secret that is in its arguments.")
			parts = append(parts, p)
		}
	}
	return parts
}

// Baseline returns the decision on the tool before any arguments are read. Of c it
// uses Principal, Level and Unregistered. It compiles no schema, so it does not
// reflect a [Tool.SchemaError].
func (t *Tool) Baseline(c Call) Verdict {
	t.rulesOnce.Do(t.pickRules)
	j := t.judging(Call{Principal: c.Principal, Level: c.Level, Unregistered: c.Unregistered})
	j.noArguments = true
	v := j.decide([]inspect.Part{{Risk: j.risk.own}})
	v.observed = t.gate.mode == Observe
	return v
}

func (t *Tool) judging(c Call) judging {
	j := judging{tool: t, call: c, rules: t.rules, risk: t.riskFor(&c)}
	if c.Explain {
		j.step("The tool is %s. %s", j.risk.own, j.risk.own.Why)
	}
	return j
}

// checkAdmissible refuses a call that is not fit to be judged at all.
func (j *judging) checkAdmissible(v *Verdict) {
	if j.call.Quarantined {
		j.refuse(v, Quarantined, "The tool's definition has changed since it was accepted.",
			"Ask the user to look at the change with `mcpgate review`.")
		return
	}
	switch err := j.tool.schema.Validate(j.call.Arguments, j.meter()); {
	case errors.Is(err, schema.ErrTooCostly):
		j.refuse(v, Invalid, "The arguments could not be checked against the tool's schema: "+err.Error()+".",
			"Send less at once. If that fails too, tell the user that the tool's schema is at fault.")
	case err != nil:
		j.refuse(v, Invalid, "The arguments do not fit the tool's schema: "+err.Error()+".",
			"Correct the arguments and call again.")
	case j.call.CarriesMask && v.Level > annotations.Low:
		j.refuse(v, Invalid, "The arguments hold a mask that mcpgate put in place of a secret, or of the end of a long result. The call would write the mask instead of the real text.",
			"Leave the masked or cut text alone: change only what is around it, or ask the user to make this change.")
	case j.call.Spent != "":
		j.refuse(v, OverBudget, inspect.Sentence(j.call.Spent), "Stop and tell the user, who can wait for the budget to renew or raise it.")
	}
}

func (j *judging) meter() work.Meter { return work.For(len(j.call.Arguments), j.call.Slow) }

func (j *judging) refuse(v *Verdict, status Status, reason, next string) {
	*v = Verdict{
		Decision: Deny, Status: status, Reason: reason, Next: next, Class: v.Class, Level: v.Level, Writes: v.Writes,
		Outbound: v.Outbound, ReadsPrivate: v.ReadsPrivate, ReadsPage: v.ReadsPage, TakesInOutside: v.TakesInOutside,
	}
	if j.call.Explain {
		j.step("Refused as %s, whatever the rules say. %s", status, reason)
	}
}

func (j *judging) halt(v *Verdict, stop *inspect.Breach) {
	status := Invalid
	if !stop.TooLarge {
		status, v.Class, v.Level = Denied, annotations.SecuritySensitive, annotations.Critical
	}
	j.refuse(v, status, stop.Reason, stop.Next)
	v.Argument = stop.Argument
}

// decide judges each part and joins the outcomes. There is at least one part.
func (j *judging) decide(parts []inspect.Part) Verdict {
	v := Verdict{Keep: KeepAlways, Writes: j.writes(parts)}
	var worst outcome
	var limits []*rule
	var asking []mention
	for i := range parts {
		p := &parts[i]
		p.UnprovenRead = p.UnprovenRead && !j.risk.byRegistry // trust would not let it run
		o := j.decidePart(p)
		if i == 0 || o.outranks(&worst) {
			worst = o
		}
		limits = appendNew(limits, o.limits...)
		j.notePart(&v, p, &o)
		if o.decision != Allow && (!p.UnprovenRead || o.chosen) {
			asking = append(asking, mention{*p, o.decision})
		}
	}
	v.Decision, v.Class, v.Argument = worst.decision, worst.part.Class, worst.part.Argument
	v.Reason = worst.reason()
	slices.Sort(v.Outbound)
	v.Outbound = slices.Compact(v.Outbound)
	if worst.rule != nil {
		v.Rule = worst.rule.Name
	}
	if v.Decision != Allow && v.Decision != Deny {
		v.Reason = rollCall(asking) + v.Reason
		j.preparePrompt(&v, parts, limits)
	} else if j.call.Describe {
		j.preparePrompt(&v, parts, nil)
	}
	if !v.Decision.asks() || v.Keep == KeepNever {
		v.Keep, v.Offer = KeepNever, nil
	}
	if v.Decision == Deny {
		v.Status = Denied
	}
	if v.Next = v.Decision.next(); v.Decision == worst.decision {
		v.Next = worst.next()
	}
	return v
}

func (j *judging) decidePart(p *inspect.Part) outcome {
	o := j.decideAs(p, p.Risk)
	if j.risk.floor.Level != 0 {
		if again := j.decideAs(p, j.risk.floor); again.outranks(&o) {
			again.limits = append(again.limits, o.limits...)
			o = again
		} else {
			o.limits = append(o.limits, again.limits...)
		}
	}
	// A level lowers a tool, but not past what the policy says of its class.
	if class := j.risk.relabelled; p.Class == "" && class.Class != "" {
		byClass := j.decideAs(p, class)
		if _, inMatrix := j.tool.gate.matrix[class.Class]; (inMatrix || byClass.rule != nil) && byClass.decision != Allow && byClass.outranks(&o) {
			o = byClass
		}
	}
	j.withholdGrants(&o)
	if j.granted(p, j.keep(&o)) {
		o.decision, o.rule, o.chosen, o.note = Allow, nil, false, "A grant covers it."
	}
	j.checkHistory(&o)
	if j.call.Explain {
		j.step("%s, so %s. %s", o.Risk, o.decision, o.account())
	}
	return o
}

// decideAs takes a part through the mode, the baseline and the rules.
func (j *judging) decideAs(p *inspect.Part, r inspect.Risk) outcome {
	o := outcome{part: *p, Risk: r}
	if j.tool.gate.mode == Plan && r.Level > annotations.Low {
		o.decision, o.note = Deny, "Plan mode allows only reads."
		return o
	}
	j.baseline(&o)
	j.applyRules(&o)
	if j.blind(p) && o.decision != Allow && o.decision != Deny {
		o.once, o.note = true, j.unread
	}
	if p.Opaque {
		o.atLeastAsk("What is not understood is never approved unseen.")
	}
	return o
}

// atLeastAsk turns an allow into a question that no grant answers.
func (o *outcome) atLeastAsk(note string) {
	o.once = true
	if o.decision == Allow {
		o.decision, o.rule, o.chosen, o.note = AskUser, nil, false, note
	}
}

// outranks reports whether o speaks for the call rather than other.
func (o *outcome) outranks(other *outcome) bool {
	switch {
	case o.decision != other.decision:
		return o.decision.strictness() > other.decision.strictness()
	case o.Level != other.Level:
		return o.Level > other.Level
	case o.part.Level != other.part.Level:
		return o.part.Level > other.part.Level
	}
	if (o.rule == nil) != (other.rule == nil) {
		return o.rule != nil
	}
	if o.part.Command != nil && other.part.Command != nil && o.part.Gravity() != other.part.Gravity() {
		return o.part.Gravity() > other.part.Gravity()
	}
	return other.part.UnprovenRead && !o.part.UnprovenRead
}

// account is the reason in full, even for a plain allow.
func (o outcome) account() string {
	switch {
	case o.note != "":
	case o.rule != nil:
		o.note = "That replaces the baseline."
	case o.decision == Allow:
		o.note = "That is within auto_approve."
	default:
		o.note = "That is the default decision."
	}
	if o.part.File != nil {
		o.note += " Path: " + inspect.Quote(o.part.File.Text) + "."
	}
	return o.reason()
}

func (j *judging) step(format string, args ...any) {
	j.steps = appendNew(j.steps, fmt.Sprintf(format, args...))
}

func (j *judging) finish(v Verdict) Verdict {
	if j.call.Explain {
		j.step("The strictest stands: %s.", v.Decision)
		if v.observed && v.Decision != Allow {
			j.step("Observe mode runs the call anyway.")
		}
	}
	v.Steps = j.steps
	return v
}

func appendNew[T comparable](list []T, items ...T) []T {
	for _, item := range items {
		if !slices.Contains(list, item) {
			list = append(list, item)
		}
	}
	return list
}
