package gate

import (
	"errors"
	"fmt"
	"slices"

	"github.com/mcpgate/mcpgate/annotations"
	"github.com/mcpgate/mcpgate/gate/internal/condition"
	"github.com/mcpgate/mcpgate/gate/internal/group"
	"github.com/mcpgate/mcpgate/gate/internal/inspect"
	"github.com/mcpgate/mcpgate/internal/schema"
	"github.com/mcpgate/mcpgate/internal/work"
)

// evaluation is the state of one decision.
type evaluation struct {
	tool  *Tool
	call  Call
	rules []*rule
	risk  *toolRisk
	// noArguments leaves out the rules that depend on arguments.
	noArguments bool
	// enforced means that a floor denies the call, whatever the mode.
	enforced bool
	// input and results are made for the first condition. Many parts share each result.
	input   *condition.Input
	results map[conditionKey]conditionResult
	groups  []group.Name // the caller's, once a rule needs them
	// readings and invalid are what validation has shown.
	readings schema.Readings
	invalid  error
	// found is what inspection shows besides the parts.
	found   inspect.Result
	pushes  []Push
	reached map[*inspect.File]reach
	steps   []string
}

// outcome is the decision on one part.
type outcome struct {
	decision Decision
	part     inspect.Part
	// Risk is what was decided: the part's own, or the floor.
	inspect.Risk
	// rule decided, if it is set; note is a sentence on any other cause.
	rule *rule
	note string
	// contained is what the rule names, if it matched only by being below the part's path.
	contained string
	// chosen means that the operator picked the decision, by rule or matrix.
	chosen bool
	// granted means that a grant allows the part.
	granted bool
	// held means that the part stays in the server's workspace, and program that it would if that had a sandbox.
	held, program bool
	// once means that no grant applies, and none is offered.
	once bool
	// limits holds the matching rules that say who may approve.
	limits []*rule
}

// Decide judges one call.
func (t *Tool) Decide(c Call) Verdict {
	t.ready(c.Slow)
	e := t.newEvaluation(c)
	var few [2]inspect.Part
	parts := e.inspectReadings(few[:0])
	if c.CarriesSecret {
		parts = e.withSecret(parts)
	}
	v := e.decide(parts)
	if e.found.Stop == nil {
		e.notePushes(&v, parts)
		e.checkAdmissible(&v)
	}
	return e.finish(v, e.found.Stop)
}

// withSecret adds a part for each one that would take a secret in the arguments out.
func (e *evaluation) withSecret(parts []inspect.Part) []inspect.Part {
	for _, p := range parts {
		// A level does not change what a tool does, and a program that is not known to stay local may send it anywhere.
		if p.Outbound() || p.Class == "" && e.risk.relabelled.Outbound() || len(p.Targets) > 0 && p.Level > annotations.Medium ||
			e.tool.server.OwnPermissions && e.tool.claimed.OpenWorld {
			p.Risk, p.Effect = inspect.ClassRisk(annotations.SecuritySensitive, "The call would send out a secret that is in its arguments."), inspect.Beyond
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
	e := t.newEvaluation(Call{Principal: c.Principal, Level: c.Level, Unregistered: c.Unregistered})
	e.noArguments = true
	return e.finish(e.decide([]inspect.Part{{Risk: e.risk.own, Effect: t.usualEffect(e.risk.own.Class)}}), nil)
}

func (t *Tool) newEvaluation(c Call) evaluation {
	e := evaluation{tool: t, call: c, rules: t.rules, risk: t.riskFor(&c)}
	if c.Explain {
		e.step("The tool is %s. %s", e.risk.own, e.risk.own.Why)
	}
	return e
}

// checkAdmissible refuses a call that is not fit to be judged at all.
func (e *evaluation) checkAdmissible(v *Verdict) {
	if e.call.Quarantined {
		e.refuse(v, Quarantined, "The tool's definition has changed since it was accepted.",
			"Ask the user to look at the change with `mcpgate review`.")
		return
	}
	switch err := e.invalid; {
	case errors.Is(err, schema.ErrTooCostly):
		e.refuse(v, Invalid, "The arguments could not be checked against the tool's schema: "+err.Error()+".",
			"Send less at once. If that fails too, tell the user that the tool's schema is at fault.")
	case err != nil:
		e.refuse(v, Invalid, "The arguments do not fit the tool's schema: "+err.Error()+".",
			"Correct the arguments and call again.")
	case e.call.CarriesMask && v.Level > annotations.Low:
		e.refuse(v, Invalid, "The arguments hold a mask that mcpgate put in place of a secret, or of the end of a long result. The call would write the mask instead of the real text.",
			"Leave the masked or cut text alone: change only what is around it, or ask the user to make this change.")
	case e.call.Spent != "":
		e.refuse(v, OverBudget, inspect.Sentence(e.call.Spent), "Stop and tell the user, who can wait for the budget to renew or raise it.")
	}
}

func (e *evaluation) meter() work.Meter { return work.For(len(e.call.Arguments), e.call.Slow) }

func (e *evaluation) refuse(v *Verdict, status Status, reason, next string) {
	v.deny(status, reason, next)
	v.Rule, v.Argument = "", ""
	e.step("Refused as %s, whatever the rules say. %s", status, reason)
}

// decide judges each part and joins the outcomes. There is at least one part.
func (e *evaluation) decide(parts []inspect.Part) Verdict {
	v := Verdict{Prompt: Prompt{Keep: KeepAlways}, Writes: e.writes(parts)}
	v.OnlyWrites = e.found.OnlyFiles && len(v.Writes) > 0 && e.tool.server.Local
	v.StaysInWorkspace = len(e.tool.server.Workspace) > 0 && len(e.tool.server.Writable) == 0
	var worst outcome
	var limits []*rule
	var asking []outcome
	for i := range parts {
		p := &parts[i]
		p.UnprovenRead = p.UnprovenRead && !e.risk.byRegistry // trust would not let it run
		o := e.decidePart(p)
		if i == 0 || o.outranks(&worst) {
			worst = o
		}
		limits = appendNew(limits, o.limits...)
		v.Level = max(v.Level, e.level(p))
		v.StaysInWorkspace = v.StaysInWorkspace && (o.held || o.Level == annotations.Low) && !p.Outbound()
		v.Deferred = v.Deferred || e.tool.server.OwnPermissions && !e.vouchesFor(&o)
		v.ReadsByDefault = v.ReadsByDefault || e.tool.server.OwnPermissions && p.File != nil && o.Level == annotations.Low && !o.chosen && !o.granted
		e.addToHistory(&v, p)
		if o.decision != Allow {
			e.addToPrompt(&v.Prompt, &o)
			if !p.UnprovenRead || o.chosen {
				asking = append(asking, o)
			}
		}
	}
	v.Decision, v.Class, v.Argument = worst.decision, worst.part.Class, worst.part.Argument
	v.Reason, v.Next = worst.reason(), worst.next()
	slices.Sort(v.Outbound)
	v.Outbound = slices.Compact(v.Outbound)
	if worst.rule != nil {
		v.Rule = worst.rule.Name
	}
	if v.Decision != Allow && v.Decision != Deny {
		v.Reason = listCommands(asking) + v.Reason
		e.preparePrompt(&v, parts, limits)
	} else if e.call.Describe {
		e.preparePrompt(&v, parts, nil)
	}
	if !v.Decision.asks() || v.Keep == KeepNever {
		v.Keep, v.Offer = KeepNever, nil
	}
	if v.Decision == Deny {
		v.Status = Denied
	}
	return v
}

// level is a part's own, or the floor's.
func (e *evaluation) level(p *inspect.Part) annotations.Level {
	return max(p.Level, e.risk.floor.Level)
}

func (e *evaluation) decidePart(p *inspect.Part) outcome {
	o := e.decideAs(p, p.Risk)
	if e.risk.floor.Level != 0 {
		again := e.decideAs(p, e.risk.floor)
		if again.outranks(&o) {
			o, again = again, o
		}
		o.limits = append(o.limits, again.limits...)
	}
	// A level lowers a tool, but not past what the policy says of its class.
	if class := e.risk.relabelled; p.Class == "" && class.Class != "" {
		byClass := e.decideAs(p, class)
		if _, inMatrix := e.tool.gate.matrix[class.Class]; (inMatrix || byClass.rule != nil) && byClass.decision != Allow && byClass.outranks(&o) {
			o = byClass
		}
	}
	// Outside the workspace, a shell's write is still a program to the operator's policy.
	if edits, git := p.Edits(); edits && !git && p.Class == annotations.WriteLocal && !e.within(p.File, e.tool.server.Workspace) {
		if run := e.decideAs(p, inspect.ClassRisk(annotations.ProcessExecution, p.Why)); run.chosen && run.decision != Allow && run.outranks(&o) {
			o = run
		}
	}
	if e.call.NewRemote && o.decision == Allow && e.isRelayed(p) {
		o.atLeastAsk("No rule allows the first push to a new remote.")
	}
	e.withholdGrants(&o)
	if e.granted(&o) {
		o.decision, o.rule, o.chosen, o.granted, o.note = Allow, nil, false, true, "A grant covers it."
	}
	e.checkHistory(&o)
	if e.call.Explain {
		e.step("%s, so %s. %s", o.Risk, o.decision, o.fullReason())
	}
	return o
}

// decideAs takes a part through the mode, the baseline and the rules.
func (e *evaluation) decideAs(p *inspect.Part, r inspect.Risk) outcome {
	o := outcome{part: *p, Risk: r}
	if e.tool.gate.mode == Plan && r.Level > annotations.Low {
		o.decision, o.note = Deny, "Plan mode allows only reads."
		return o
	}
	e.baseline(&o)
	e.applyRules(&o)
	if e.hasUnreadTarget(p) && o.decision != Allow && o.decision != Deny {
		o.once, o.note = true, e.found.Unread
	}
	if p.Opaque && !e.mayRunUnread(&o) {
		o.program = o.program && !e.mayHideFromPolicy()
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

// outranks reports whether o rather than other gives the call its decision and reason.
func (o *outcome) outranks(other *outcome) bool {
	switch {
	case o.decision != other.decision:
		return o.decision.strictness() > other.decision.strictness()
	case o.Level != other.Level:
		return o.Level > other.Level
	case o.part.Level != other.part.Level:
		return o.part.Level > other.part.Level
	case (o.rule == nil) != (other.rule == nil):
		return o.rule != nil
	case o.part.Command != nil && other.part.Command != nil && o.part.Severity() != other.part.Severity():
		return o.part.Severity() > other.part.Severity()
	}
	return other.part.UnprovenRead && !o.part.UnprovenRead
}

// step notes one for [Call.Explain]. What every call passes checks that first, as args cost allocations.
func (e *evaluation) step(format string, args ...any) {
	if e.call.Explain {
		e.steps = appendNew(e.steps, fmt.Sprintf(format, args...))
	}
}

// finish applies the mode, or a refusal that holds in every mode.
func (e *evaluation) finish(v Verdict, stop *inspect.Refusal) Verdict {
	if stop == nil {
		v.observed = e.tool.gate.mode == Observe && !e.enforced
	} else {
		status := Invalid
		if !stop.TooLarge {
			status, v.Class, v.Level = Denied, annotations.SecuritySensitive, annotations.Critical
		}
		e.refuse(&v, status, stop.Reason, stop.Next)
		v.Argument = stop.Argument
	}
	if e.call.Explain {
		e.step("The strictest stands: %s.", v.Decision)
		if v.observed && v.Decision != Allow {
			e.step("Observe mode runs the call anyway.")
		}
	}
	v.Steps = e.steps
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
