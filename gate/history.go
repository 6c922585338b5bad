package gate

import (
	"slices"

	"github.com/mcpgate/mcpgate/annotations"
	"github.com/mcpgate/mcpgate/gate/internal/inspect"
)

// Read adds to h what a call that runs has read, and reports whether any of it is news.
func (h *History) Read(v *Verdict) bool {
	news := v.ReadsPrivate && !h.ReadPrivate || v.ReadsPage && !h.ReadPage || v.TakesInOutside && !h.SawOutside
	h.ReadPrivate = h.ReadPrivate || v.ReadsPrivate
	h.ReadPage = h.ReadPage || v.ReadsPage
	h.SawOutside = h.SawOutside || v.TakesInOutside
	return news
}

// CouldLeak reports whether private data has met outside content, which may give orders.
func (h *History) CouldLeak() bool { return (h.ReadPrivate || h.ReadPage) && h.SawOutside }

// hostUnknown reports whether a part can reach any host, and its arguments do not say which: a click, or a script in a page.
func (j *judging) hostUnknown(p *inspect.Part) bool {
	return p.Class == annotations.NetworkOpenWorld && len(p.Targets) == 0 && p.Command == nil ||
		p.Class == annotations.ProcessExecution && j.tool.claimed.Browser
}

// withholdGrants keeps a grant from covering a part that could carry private data to any host.
func (j *judging) withholdGrants(o *outcome) {
	if !j.call.History.ReadPrivate || !o.decision.asks() || !j.hostUnknown(&o.part) {
		return
	}
	if o.once = true; o.note == "" {
		o.note = "This session has read private data, and nothing says which host the call reaches."
	}
}

// checkHistory asks before a session that could leak goes somewhere new.
func (j *judging) checkHistory(o *outcome) {
	h := &j.call.History
	if !h.CouldLeak() || o.decision != Allow || o.chosen || !o.part.Outbound() && !j.hostUnknown(&o.part) {
		return
	}
	fresh := func(place string) bool { return !h.Contacted[place] }
	if h.ReadPrivate && j.hostUnknown(&o.part) {
		o.atLeastAsk("This session has read private data and outside content, and nothing says which host the call reaches.")
	} else if !o.part.Exact() || slices.ContainsFunc(o.part.Destinations(j.tool.listed), fresh) {
		o.atLeastAsk("This session has read private data and outside content, and the call goes somewhere new.")
	}
}
