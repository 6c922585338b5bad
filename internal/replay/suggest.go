package replay

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/mcpgate/mcpgate/config"
	"github.com/mcpgate/mcpgate/gate"
	"github.com/mcpgate/mcpgate/internal/store"
	"github.com/mcpgate/mcpgate/internal/wire"
)

const (
	// minYeses is how often a person must have said yes to the same thing.
	minYeses = 2
	// maxSuggestions is as many as a person will read. Once they are in the config, the next ones come up.
	maxSuggestions = 50
)

// Suggestion is a rule that stands for repeated yeses.
type Suggestion struct {
	Rule gate.Rule
	// Saved counts the prompts on the record that the rule would have spared. A script may need several rules for that.
	Saved int

	need need
}

// need is a grant that a call would need, with whose call of which listed tool that is.
type need struct {
	gate.Grant
	tool, principal string
}

func (n need) covers(other need) bool {
	return n.tool == other.tool && n.principal == other.principal && n.Covers(other.Grant)
}

// Suggest turns repeated yeses into narrow rules for cfg, those that save most first. Together they allow no call that was
// ever refused. A team's rules are each for one principal.
func Suggest(ctx context.Context, s *store.Store, cfg *config.Config) ([]Suggestion, error) {
	r, err := newReplayer(s, cfg)
	if err != nil {
		return nil, err
	}
	past, err := r.answers(ctx)
	if err != nil {
		return nil, err
	}
	for all := r.candidates(past); ; {
		kept, err := r.check(ctx, all, past)
		if err != nil || len(kept) == len(all) {
			slices.SortStableFunc(kept, func(a, b Suggestion) int { return b.Saved - a.Saved })
			return kept, err
		}
		all = kept // the others' counts may have rested on those that went
	}
}

// needs lists what would cover a call, or nothing if no yes to it could be kept.
func (r *replayer) needs(c Change) (needs []need) {
	n := need{tool: c.Tool}
	if c.Tool == gate.ConnectionTool {
		n.tool = wire.JSON(c.Arguments).Get("tool").Text()
	}
	if r.cfg.Team {
		n.principal = c.Principal
	}
	if c.Now.Keep != gate.KeepNever {
		for _, n.Grant = range c.Now.Offer {
			needs = append(needs, n)
		}
	}
	return needs
}

// candidates are the narrow rules for what was approved often and never refused, less those that a wider one covers.
func (r *replayer) candidates(past answers) (found []Suggestion) {
	yeses, refused := map[need]int{}, map[need]bool{}
	for _, c := range past.approved {
		needs := r.needs(c)
		// Of a push's remote and its host, say, the host alone would allow too much.
		if !slices.ContainsFunc(needs, func(n need) bool { _, narrow := n.Rule(n.tool); return !narrow }) {
			for _, n := range needs {
				yeses[n]++
			}
		}
	}
	for _, c := range past.refused {
		for _, n := range r.needs(c) {
			refused[n] = true
		}
	}
	noes := slices.Collect(maps.Keys(refused))
	maps.DeleteFunc(yeses, func(n need, count int) bool {
		return count < minYeses || past.unread[n.tool] || slices.ContainsFunc(noes, n.overlaps)
	})
	often := slices.SortedFunc(maps.Keys(yeses), func(a, b need) int {
		return cmp.Or(yeses[b]-yeses[a], cmp.Compare(fmt.Sprint(a.tool, a.principal, a.Grant, a.Class), fmt.Sprint(b.tool, b.principal, b.Grant, b.Class)))
	})
	often = often[:min(len(often), maxSuggestions)]
	for _, n := range often {
		if slices.ContainsFunc(often, func(wider need) bool { return wider != n && wider.Class == n.Class && wider.covers(n) }) {
			continue
		}
		rule, _ := n.Rule(n.tool)
		if n.principal != "" {
			rule.Principal = []string{n.principal}
		}
		if !strings.ContainsAny(n.principal, `*?[]{}\`) { // or else it would be a glob
			found = append(found, Suggestion{Rule: rule, need: n})
		}
	}
	return found
}

// overlaps reports whether n covers what anybody was refused, also through another tool.
func (n need) overlaps(refused need) bool {
	if n.Command+n.Folder+n.Host != "" {
		refused.Tool, refused.tool = n.Tool, n.tool
	}
	refused.principal = n.principal
	return n.covers(refused)
}

// check replays the answered calls with the rules added. It returns those that save enough, and that no refused call would run by.
func (r *replayer) check(ctx context.Context, all []Suggestion, past answers) (kept []Suggestion, err error) {
	if len(all) == 0 {
		return nil, nil
	}
	let, err := r.allowedWith(ctx, all, past.refused)
	if err != nil {
		return nil, err
	}
	if len(let) > 0 {
		return r.withoutCulprits(ctx, all, let)
	}
	spared, err := r.allowedWith(ctx, all, past.approved)
	needs := make([][]need, len(spared))
	for i, c := range spared {
		needs[i] = r.needs(c)
	}
	for _, s := range all {
		s.Saved = 0
		for _, ofCall := range needs {
			if slices.ContainsFunc(ofCall, s.need.covers) {
				s.Saved++
			}
		}
		if s.Saved >= minYeses {
			kept = append(kept, s)
		}
	}
	return kept, err
}

// withoutCulprits keeps each rule that, with those kept before it, allows none of the refused calls. A rule can reach
// further than its grant, as `make test` does to `make test deploy`.
func (r *replayer) withoutCulprits(ctx context.Context, all []Suggestion, refused []Change) (kept []Suggestion, err error) {
	for _, s := range all {
		let, err := r.allowedWith(ctx, append(kept, s), refused)
		if err != nil {
			return nil, err
		}
		if len(let) == 0 {
			kept = append(kept, s)
		}
	}
	return kept, nil
}

// allowedWith returns those of calls that would run unasked if the config had the rules too.
func (r *replayer) allowedWith(ctx context.Context, rules []Suggestion, calls []Change) (allowed []Change, err error) {
	cfg := *r.cfg.Config
	cfg.Gate.Rules = slices.Clone(cfg.Gate.Rules)
	for _, s := range rules {
		cfg.Gate.Rules = append(cfg.Gate.Rules, s.Rule)
	}
	with, err := newReplayer(r.store, &cfg)
	if err != nil {
		return nil, err
	}
	for _, c := range calls {
		again, _, err := with.replay(ctx, c.Entry)
		if err != nil {
			return nil, err
		}
		if again.Now.Decision == gate.Allow {
			allowed = append(allowed, c)
		}
	}
	return allowed, nil
}
