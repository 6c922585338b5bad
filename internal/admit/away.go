package admit

import (
	"context"

	"github.com/mcpgate/mcpgate/gate"
	"github.com/mcpgate/mcpgate/internal/approval"
)

const goOnWithout = "Go on with whatever does not depend on it, and say at the end what is left. Do not try it another way."

// errAway ends a request whose question nobody is there to answer. A call is saved as a draft instead.
var errAway error = &Refusal{Status: gate.Denied, Reason: "It needs the approval of the user, who is away.", Next: goOnWithout}

// checkPresent returns errAway if the person whom q is for has said that they are away.
// A question that a rule leaves to others is still put to them.
func (s *Session) checkPresent(ctx context.Context, q approval.Question) error {
	who := approval.Owner()
	if s.options.Config().Team {
		who = s.person()
	}
	if who.MayApprove(q) != nil || s.releases.Load() {
		return nil
	}
	until, err := s.options.Approvals.Away(ctx, who)
	if err == nil && !until.IsZero() {
		return errAway
	}
	return err
}
