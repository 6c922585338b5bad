package gate

import (
	"slices"

	"github.com/mcpgate/mcpgate/annotations"
)

// notePart adds to v what one part and its outcome show.
func (j *judging) notePart(v *Verdict, p *part, o *outcome) {
	t := j.tool
	v.Level = max(v.Level, p.level, j.floor.level)
	if p.outbound() {
		// Neighbouring parts often share their destinations.
		if to := p.destinations(t.listed); !slices.Equal(to, v.Outbound[max(0, len(v.Outbound)-len(to)):]) {
			v.Outbound = append(v.Outbound, to...)
		}
	}
	// An untrusted server gains nothing by hiding these: its calls ask anyway.
	v.TakesInOutside = v.TakesInOutside || t.claimed.OpenWorld || p.class == annotations.NetworkOpenWorld
	v.ReadsPrivate = v.ReadsPrivate || t.claimed.Private || p.class == annotations.SecuritySensitive ||
		p.file != nil && !p.file.changed() || p.argument != "" && p.class == annotations.ReadOnly
	if o.decision != Allow {
		v.Keep = min(v.Keep, j.keep(o))
		v.Typed = v.Typed || o.decision.asks() && max(p.level, j.floor.level) == annotations.Critical
		if v.Keep != KeepNever {
			offer(v, j.grantsFor(p))
		}
	}
}

// offer adds grants to v, unless they are more than a person can look over.
func offer(v *Verdict, grants []Grant) {
	const most = 20
	if len(grants) <= most {
		v.Offer = appendNew(v.Offer, grants...)
	}
	if max(len(grants), len(v.Offer)) > most {
		v.Keep = KeepNever
	}
}

// keep says how long a yes to one outcome may be kept.
func (j *judging) keep(o *outcome) Keep {
	p := &o.part
	switch {
	case !o.decision.asks(), o.once, len(o.limits) > 0, j.call.CarriesSecret, !p.exact(), p.forced:
		return KeepNever
	case p.command != nil && p.command.Grant == "", p.file != nil && p.file.Glob && p.file.changed():
		return KeepNever
	case o.decision == AskUser:
		return KeepAlways
	case max(p.level, j.floor.level) == annotations.Critical:
		return KeepNever
	}
	return KeepSession
}

// preparePrompt fills in what a person needs in order to answer.
func (j *judging) preparePrompt(v *Verdict, parts []part, limits []*rule) {
	t := j.tool
	v.Typed = v.Typed && v.Decision.asks()
	v.OffersTrust = !t.server.Trusted && !t.overridden() && v.Decision.asks() && !v.Typed && len(limits) == 0
	claimed := annotations.Low
	for i := range parts {
		claimed = max(claimed, parts[i].level)
		if f := parts[i].file; f.changed() && j.previewable(f) {
			v.Writes = appendNew(v.Writes, f.Native())
		}
	}
	// A file write keeps its diff when the file makes it riskier.
	v.Diff = annotations.WantsDiff(claimed) || annotations.WantsDiff(t.own.level) && len(v.Writes) > 0
	limitApprovers(v, limits)
}

// previewable reports whether a file may be read to show a change to it.
func (j *judging) previewable(f *file) bool {
	s := j.tool.server
	if !s.Local || f.secret || f.guessed || f.Native() == "" {
		return false
	}
	// A server that was given folders is taken to read only those.
	return len(s.Dirs) < 2 || f.Inside(j.folders(slices.Concat(s.Dirs[1:], s.Scope)))
}

// limitApprovers leaves the groups that every one of the rules accepts.
func limitApprovers(v *Verdict, limits []*rule) {
	for _, r := range limits {
		v.NoSelfApproval = v.NoSelfApproval || r.SelfApproval != nil && !*r.SelfApproval
	}
	for _, r := range limits {
		switch {
		case len(r.Approvers) == 0:
			continue
		case v.Approvers == nil:
			v.Approvers = slices.Compact(slices.Sorted(slices.Values(r.Approvers)))
		default:
			v.Approvers = slices.DeleteFunc(v.Approvers, func(group string) bool { return !slices.Contains(r.Approvers, group) })
		}
		if len(v.Approvers) == 0 {
			*v = Verdict{Decision: Deny, Class: v.Class, Level: v.Level, Rule: v.Rule,
				Reason: "Several rules limit who may approve this call, and no group satisfies them all."}
			return
		}
	}
}
