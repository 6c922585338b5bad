package gate

import (
	"slices"

	"github.com/mcpgate/mcpgate/annotations"
	"github.com/mcpgate/mcpgate/gate/internal/inspect"
)

// notePart adds to v what one part and its outcome show.
func (j *judging) notePart(v *Verdict, p *inspect.Part, o *outcome) {
	t := j.tool
	v.Level = max(v.Level, p.Level, j.risk.floor.Level)
	if p.Outbound() || j.hostUnknown(p) {
		// Neighbouring parts often share their destinations.
		if to := p.Destinations(t.listed); !slices.Equal(to, v.Outbound[max(0, len(v.Outbound)-len(to)):]) {
			v.Outbound = append(v.Outbound, to...)
		}
	}
	// An untrusted server gains nothing by hiding these: its calls ask anyway.
	v.TakesInOutside = v.TakesInOutside || t.claimed.OpenWorld || p.Class == annotations.NetworkOpenWorld
	v.ReadsPage = t.claimed.Private && t.claimed.Browser
	v.ReadsPrivate = v.ReadsPrivate || t.claimed.Private && !v.ReadsPage || p.Class == annotations.SecuritySensitive ||
		p.File != nil && !p.File.Changed() || p.Argument != "" && p.Class == annotations.ReadOnly
	if o.decision != Allow {
		v.Keep = min(v.Keep, j.keep(o))
		v.Typed = v.Typed || o.decision.takesName() && max(p.Level, j.risk.floor.Level) == annotations.Critical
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
	case !o.decision.asks(), o.once, len(o.limits) > 0, j.call.CarriesSecret, !p.Exact(), p.Forced:
		return KeepNever
	case p.Command != nil && p.Command.Grant == "", p.File != nil && p.File.Glob && p.File.Changed():
		return KeepNever
	case o.decision == AskUser:
		return KeepAlways
	case max(p.Level, j.risk.floor.Level) == annotations.Critical:
		return KeepNever
	}
	return KeepSession
}

// preparePrompt fills in what a person needs in order to answer.
func (j *judging) preparePrompt(v *Verdict, parts []inspect.Part, limits []*rule) {
	t := j.tool
	v.Typed = v.Typed && v.Decision.takesName()
	v.OffersTrust = !t.server.Trusted && !j.risk.overridden && !j.risk.byRegistry && v.Decision.asks() && !v.Typed && len(limits) == 0
	claimed := annotations.Low
	for i := range parts {
		claimed = max(claimed, parts[i].Level)
		if f := parts[i].File; f != nil {
			v.Paths = append(v.Paths, f.Forms...)
		}
	}
	slices.Sort(v.Paths)
	v.Paths = slices.Compact(v.Paths)
	// A file write keeps its diff when the file makes it riskier.
	v.Diff = annotations.WantsDiff(claimed) || annotations.WantsDiff(j.risk.own.Level) && len(v.Writes) > 0
	limitApprovers(v, limits)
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
			*v = Verdict{Decision: Deny, Class: v.Class, Level: v.Level, Rule: v.Rule, Writes: v.Writes,
				Reason: "Several rules limit who may approve this call, and no group satisfies them all."}
			return
		}
	}
}
