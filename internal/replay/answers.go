package replay

import (
	"context"
	"slices"
	"strings"

	"github.com/mcpgate/mcpgate/gate"
	"github.com/mcpgate/mcpgate/internal/catalog"
	"github.com/mcpgate/mcpgate/internal/store"
	"github.com/mcpgate/mcpgate/internal/wire"
)

// answers are the recorded calls that were approved or refused, and that would not run unasked now.
type answers struct {
	approved, refused []Change
	// unread holds the tools with a refusal that cannot be replayed, so that any rule might allow it.
	unread map[string]bool
}

func (r *replayer) answers(ctx context.Context) (answers, error) {
	found, lastYes := answers{unread: map[string]bool{}}, map[string]int64{}
	visit := func(e store.Entry) error {
		call := e.Principal + " " + e.Tool + " " + wire.Digest(e.Arguments)
		yes := isYes(e)
		if !yes && !isNo(e, lastYes[call] > e.ID) || !r.serves(e.Tool) {
			return nil
		}
		if yes {
			lastYes[call] = e.ID
		}
		change, gap, err := r.replay(ctx, e)
		switch {
		case gap == NotJudged && e.Handling == store.Denied: // as when its server was down
		case gap != "":
			found.unread[e.Tool] = found.unread[e.Tool] || !yes
		case change.Now.Decision == gate.Allow:
		case yes:
			found.approved = append(found.approved, change)
		default:
			found.refused = append(found.refused, change)
		}
		return err
	}
	for _, handling := range []store.Handling{store.Asked, store.Drafted, store.Denied} { // a draft after its release
		if err := r.store.Each(ctx, store.Filter{Handling: handling}, visit); err != nil {
			return found, err
		}
	}
	return found, nil
}

// serves reports whether a tool's calls are this config's to decide, as each installed client has its own.
func (r *replayer) serves(tool string) bool {
	return !catalog.IsBuiltIn(tool) || r.cfg.Client == "" || strings.HasPrefix(tool, r.cfg.Client+":")
}

// isYes counts a client's own prompt only if the call is known to have run.
func isYes(e store.Entry) bool {
	ran := []string{store.OutcomeOK, store.OutcomeToolError, store.OutcomeTask}
	return e.Handling == store.Asked && e.Approver != "" && slices.Contains(ran, e.Outcome)
}

// isNo errs towards a refusal: a closed prompt is one, and so is a draft that nobody has released.
func isNo(e store.Entry, approvedSince bool) bool {
	switch gate.Status(e.Outcome) {
	case gate.Declined:
		return true
	case gate.Drafted:
		return !approvedSince
	case gate.Denied:
		return e.Decision == string(gate.Deny)
	}
	return e.Approver == store.ByClientPrompt && !e.Open
}
