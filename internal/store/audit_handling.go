package store

import (
	"slices"
	"strings"

	"github.com/mcpgate/mcpgate/gate"
)

// Handling is how a call was in fact dealt with, which its decision alone does not say. It is empty if none was made.
type Handling string

// The handlings.
const (
	// Allowed needed no person: the policy or a grant let it through.
	Allowed Handling = "allowed"
	// Asked was put to a person, whatever the answer.
	Asked Handling = "asked"
	// Drafted was saved for a person to release.
	Drafted Handling = "drafted"
	// Denied was refused by the gate itself.
	Denied Handling = "denied"
	// Observed ran only because of observe mode.
	Observed Handling = "observed"
)

// Handlings lists them.
func Handlings() []Handling { return []Handling{Allowed, Asked, Drafted, Denied, Observed} }

// The approvers that are no person.
const (
	// ByGrant is that of a call that a kept answer let through.
	ByGrant = "grant"
	// ByClientPrompt is that of a call that its client was told to ask about. Only its outcome says whether the answer was a yes.
	ByClientPrompt = "left to the client's prompt"
	// ByEarlierNo is that of a call that was refused without asking again.
	ByEarlierNo = "an earlier no"
)

// The words of a record that say what became of its call.
var (
	askingDecisions = []gate.Decision{gate.AskUser, gate.ApprovalRequired, gate.RequireStrongerAuth}
	deniedOutcomes  = []gate.Status{gate.Denied, gate.Invalid, gate.Quarantined, gate.OverBudget}
)

const (
	notAllowed = ` AND k.decision NOT IN ('allow', 'run_in_sandbox')`
	refusals   = `('denied', 'invalid', 'quarantined', 'over_budget', 'pending', 'declined')`
)

// kindsHandled has conditions on audit_kinds that all calls of a handling meet, and few others.
var kindsHandled = map[Handling]string{
	Asked:    notAllowed,
	Drafted:  ` AND k.outcome = 'drafted'`,
	Denied:   ` AND k.outcome IN ` + refusals,
	Observed: notAllowed + ` AND k.outcome NOT IN ` + refusals,
}

func handlingOf(decision, outcome, approver string, link int64) Handling {
	allowed := decision == string(gate.Allow) || decision == string(gate.RunInSandbox)
	noYes := outcome == string(gate.Pending) || outcome == string(gate.Declined)
	switch {
	case decision == "":
		return ""
	case approver == ByEarlierNo:
		return Denied
	case !allowed && approver != "" && approver != ByGrant,
		(noYes || outcome == OutcomeCancelled && link == 0) && slices.Contains(askingDecisions, gate.Decision(decision)): // it never began
		return Asked
	case outcome == string(gate.Drafted):
		return Drafted
	case noYes || slices.Contains(deniedOutcomes, gate.Status(outcome)):
		return Denied
	case !allowed && approver == "":
		return Observed
	}
	return Allowed
}

// AnsweredBy reports whether the person of this name said yes or no to the call.
func (e Entry) AnsweredBy(name string) bool { return answeredBy(name, e.Handling, e.Approver) }

func answeredBy(name string, handling Handling, approver string) bool {
	by, _, _ := SplitApprover(approver)
	return handling == Asked && by == name
}

// SplitApprover takes "NAME (VIA, CHOICE)" apart. Text of another form is all name.
func SplitApprover(approver string) (name, via, choice string) {
	i := strings.LastIndex(approver, " (")
	if i < 0 {
		return approver, "", ""
	}
	via, choice, ok := strings.Cut(approver[i+2:], ", ")
	if !ok || !strings.HasSuffix(choice, ")") {
		return approver, "", ""
	}
	return approver[:i], via, strings.TrimSuffix(choice, ")")
}
