package gate

import (
	"fmt"
	"slices"
	"strings"

	"github.com/mcpgate/mcpgate/annotations"
)

// Decision says what happens to a call.
type Decision string

// The decisions, from loosest to strictest.
const (
	Allow               Decision = "allow"                 // run it
	RunInSandbox        Decision = "run_in_sandbox"        // Allow on a sandboxed server, else ApprovalRequired
	AskUser             Decision = "ask_user"              // ask; the answer may be kept always
	ApprovalRequired    Decision = "approval_required"     // ask; the answer may be kept for the session at most
	RunAsDraftOnly      Decision = "run_as_draft_only"     // save it for a person to release
	RequireStrongerAuth Decision = "require_stronger_auth" // ask, with a passkey or one-time code
	Deny                Decision = "deny"                  // refuse it
)

var decisions = []Decision{Allow, RunInSandbox, AskUser, ApprovalRequired, RunAsDraftOnly, RequireStrongerAuth, Deny}

func (d Decision) check() error {
	if slices.Contains(decisions, d) {
		return nil
	}
	return fmt.Errorf("unknown decision %q: use one of %s", d, joined(decisions))
}

// strictness orders decisions, with Allow at 0.
func (d Decision) strictness() int {
	if d == Allow {
		return 0
	}
	return slices.Index(decisions, d)
}

// asks reports whether d is a plain question, which a grant can answer.
func (d Decision) asks() bool { return d == AskUser || d == ApprovalRequired }

// takesName reports whether a yes to a critical call needs the tool's name, typed.
func (d Decision) takesName() bool { return d.asks() || d == RunAsDraftOnly }

func joined(names []Decision) string {
	parts := make([]string, len(names))
	for i, name := range names {
		parts[i] = string(name)
	}
	return strings.Join(parts, ", ")
}

// Status says why a call did not run.
type Status string

// The statuses. The gate gives Denied, Invalid, Quarantined and OverBudget;
// the others come from asking a person.
const (
	Denied      Status = "denied"
	Declined    Status = "declined"
	Pending     Status = "pending"
	Drafted     Status = "drafted"
	Invalid     Status = "invalid"
	Quarantined Status = "quarantined"
	OverBudget  Status = "over_budget"
)

// Keep is the longest that a person's yes may be kept.
type Keep uint8

// How long an answer may be kept, from shortest to longest.
const (
	KeepNever Keep = iota
	KeepSession
	KeepAlways
)

// Verdict is a decision with its reasons.
type Verdict struct {
	// Decision is never RunInSandbox: that is settled by the server's sandbox.
	Decision Decision
	// Status is set when Decision is Deny.
	Status Status
	// Class is that of the part of the call that decided; it may be empty.
	Class annotations.Class
	// Level is the highest of any part of the call.
	Level annotations.Level
	// Rule names the rule that decided, if one did.
	Rule string
	// Reason says why, and Next what the caller can do about it.
	Reason, Next string
	// Steps tells how the decision was reached. It needs [Call.Explain].
	Steps []string

	// Typed means that the person must type the tool's name to approve.
	Typed bool
	// Keep is the longest that a yes may be kept, and Offer the grants to
	// store if the person chooses to keep it.
	Keep  Keep
	Offer []Grant
	// OffersTrust means that the prompt may offer to trust the server.
	OffersTrust bool
	// Diff means that the prompt should show what would change.
	Diff bool
	// Argument is the top-level argument that raised the risk, if one did.
	Argument string
	// Writes holds the paths that the call is known to change, whatever the decision.
	Writes []Write
	// Paths holds every reading of the call's paths, sorted. A yes is for these alone.
	Paths []string
	// Approvers holds the groups that may approve; empty means no such limit.
	Approvers []string
	// NoSelfApproval means that the caller may not approve their own call.
	NoSelfApproval bool

	// Outbound holds the hosts and recipients that the call contacts. Once it
	// has run they belong in [History.Contacted].
	Outbound []string
	// ReadsPrivate, ReadsPage and TakesInOutside say what running the call adds
	// to the session's [History].
	ReadsPrivate, ReadsPage, TakesInOutside bool

	observed bool
}

// Runs reports whether the call goes ahead without a person: it is allowed,
// or the gate only observes.
func (v Verdict) Runs() bool { return v.Decision == Allow || v.observed }
