package gate

import (
	"cmp"
	"slices"

	"github.com/mcpgate/mcpgate/gate/internal/inspect"
	"github.com/mcpgate/mcpgate/internal/files"
)

func (e *evaluation) fitPath(r *rule, p *inspect.Part) fit {
	best := misses
	for _, pattern := range r.paths {
		if !pattern.Touches(&p.File.Place, p.File.Whole(), e.disk()) {
			continue
		}
		if pattern.Covers(&p.File.Place, e.tool.server.Dirs, e.disk()) {
			return fully
		}
		best = partly
	}
	if best != misses || r.Decision == Allow {
		return best
	}
	switch reached := e.reach(p.File); {
	case reached.first[r] != "":
		return partly
	case reached.incomplete, e.hasUnreadTarget(p) && p.File.Changed():
		return possibly
	}
	return misses
}

// reach holds, for each rule that tightens, the first file of its own that a use takes in.
type reach struct {
	first      map[*rule]string
	incomplete bool
}

// reach looks into a folder or pattern once, and only if a rule could match there.
func (e *evaluation) reach(f *inspect.File) reach {
	found, known := e.reached[f]
	if known || !f.Reaches() {
		return found
	}
	type candidate struct {
		rule    *rule
		pattern *files.Pattern
	}
	var candidates []candidate
	below := false
	for _, r := range e.rules {
		if r.Decision == Allow {
			continue
		}
		for _, pattern := range r.paths {
			if may := pattern.MayLieBelow(&f.Place, e.disk()); may || f.FollowsLinks {
				candidates, below = append(candidates, candidate{r, pattern}), below || may
			}
		}
	}
	if len(candidates) > 0 {
		found.first = map[*rule]string{}
		found.incomplete = !f.Reach(func(p *files.Place) {
			for _, c := range candidates {
				if found.first[c.rule] == "" && c.pattern.Touches(p, p.Linked(), e.disk()) {
					found.first[c.rule] = p.Forms[0]
				}
			}
		}, func(p *files.Place) bool {
			return slices.ContainsFunc(candidates, func(c candidate) bool { return c.pattern.Touches(p, true, e.disk()) })
		}) && below // a link that is too far to find is no reason to ask
	}
	if e.reached == nil {
		e.reached = map[*inspect.File]reach{}
	}
	e.reached[f] = found
	return found
}

// contained returns the path of a rule that lies below a file's, unless the rule
// matches the file itself.
func (e *evaluation) contained(r *rule, f *inspect.File) (below string) {
	for _, pattern := range r.paths {
		if pattern.Touches(&f.Place, false, e.disk()) {
			return ""
		}
		if below == "" && pattern.Touches(&f.Place, f.Whole(), e.disk()) {
			below = pattern.String()
		}
	}
	return cmp.Or(below, e.reached[f].first[r])
}
