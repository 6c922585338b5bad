package approval

import (
	"slices"

	"github.com/mcpgate/mcpgate/gate"
)

// StaleReason says why an approval of q does not hold for the call as it would be asked about now, or "" if it holds: the
// person saw the same call, with the same effect, on terms at least as strict. It is the one test for a call that
// has waited, for an answer that is collected later and for the release of a draft.
func (q Question) StaleReason(now Question) string {
	switch {
	case q.Place.Digest == "" && now.Place.Digest != "":
		return "where it was made is not on record"
	case q.identity() != now.identity() || q.ArgumentsDigest != now.ArgumentsDigest:
		return "it would not be the same call in the same place"
	case !now.unasked && (now.Level > q.Level || now.Level == q.Level && now.Class != q.Class):
		return "its risk has changed"
	case !now.unasked && now.asksMoreThan(q):
		return "the policy now asks for more than it did"
	case q.Undoable && !now.Undoable:
		return "it can no longer be undone"
	case now.Paths != q.Paths:
		return "its paths now lead elsewhere"
	case now.Page != q.Page && now.Page != "" && q.Page != "":
		return "the browser is now on another page"
	case now.Preview.Fingerprint != q.Preview.Fingerprint:
		return "a file that it writes has changed"
	}
	return ""
}

// Satisfies reports whether a yes on the terms of one verdict meets those of another.
func Satisfies(given, wanted gate.Verdict) bool {
	given.Rule = wanted.Rule
	return wanted.Level <= given.Level && !NewQuestion(Subject{}, wanted, nil, nil).asksMoreThan(NewQuestion(Subject{}, given, nil, nil))
}

func (q Question) asksMoreThan(earlier Question) bool {
	milder := q.Decision == gate.AskUser || q.Decision == gate.ApprovalRequired && earlier.Decision != gate.AskUser
	return q.Decision != earlier.Decision && !milder ||
		q.Rule != "" && q.Rule != earlier.Rule ||
		q.Typed && !earlier.Typed ||
		q.StrongerAuth && !earlier.StrongerAuth ||
		q.NoSelfApproval && !earlier.NoSelfApproval ||
		len(q.Approvers) > 0 && !slices.Equal(q.Approvers, earlier.Approvers)
}
