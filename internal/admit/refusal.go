package admit

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/mcpgate/mcpgate/gate"
	"github.com/mcpgate/mcpgate/internal/approval"
	"github.com/mcpgate/mcpgate/internal/compiled"
	"github.com/mcpgate/mcpgate/internal/store"
)

const otherWays = "The user can approve it in `mcpgate console` or `mcpgate approvals watch`"

// Refusal says why a call did not run, and what its caller can do next.
type Refusal struct {
	Status       gate.Status
	Reason, Next string
	// Outcome is what the record says, if that is not the status.
	Outcome string
	// Draft is the id that the call was saved under, if it was.
	Draft string
	// Malformed is set if the request itself was at fault: see [Malformed].
	Malformed error
	// Verdict is the gate's, once the refusal is on record.
	Verdict gate.Verdict

	// Note is what the person who refused has said, if anything.
	Note string

	// byClient means that the client said no to a prompt, and stillOpen that a person can yet say yes.
	byClient, stillOpen bool
}

func (r *Refusal) Error() string { return strings.TrimSpace(r.Reason + " " + r.Next) }

func (r *Refusal) Unwrap() error { return r.Malformed }

// Malformed is the refusal of a request that is no proper call, such as one of an unknown tool.
func Malformed(err error) *Refusal {
	return &Refusal{Status: gate.Invalid, Reason: err.Error(), Malformed: err}
}

func refusalOf(v *gate.Verdict) *Refusal {
	return &Refusal{Status: cmp.Or(v.Status, gate.Denied), Reason: v.Reason, Next: v.Next, Verdict: *v}
}

// refusalFor words any error for the caller.
func (a *common) refusalFor(err error) *Refusal {
	cfg := a.options.Config()
	if no, refused := errors.AsType[*Refusal](err); refused {
		return no.forTeam(cfg)
	}
	if errors.Is(err, context.Canceled) {
		return &Refusal{Status: gate.Denied, Outcome: store.OutcomeCancelled, Reason: "The call was cancelled before it was sent."}
	}
	if cfg.Team && errors.Is(err, store.ErrUnavailable) {
		a.options.Masker.Log.Debug("a call was refused", "error", err)
		err = store.ErrUnavailable // where the store is, is not for members to know
	}
	return &Refusal{
		Status: gate.Denied, Reason: fmt.Sprintf("The call could not be checked and recorded: %v.", err),
		Next: "Tell the user. Once that is fixed, it is safe to try again.",
	}
}

// forTeam returns a copy of r without advice that names commands, if its reader cannot run them.
func (r Refusal) forTeam(cfg *compiled.Config) *Refusal {
	switch where := byWhom(cfg); {
	case !cfg.Team:
	case r.stillOpen:
		r.Next = "Do not work around it. It can still be approved " + where + "; exactly the same call will then run."
	case r.byClient:
		r.Next = "Do not work around it; ask the user how to go on. If no prompt was shown, whoever runs mcpgate can set approval.via to [console]."
	case r.Status == gate.Pending:
		r.Next = "Unless the client shows a prompt, it is answered " + where + "; tell the user. Then make exactly the same call again to collect the answer."
	case r.Status == gate.Quarantined:
		r.Next = "Tell the user that whoever runs mcpgate has to review the change."
	}
	return &r
}

// byWhom says who answers a team's questions.
func byWhom(cfg *compiled.Config) string {
	if cfg.ConsoleURL() != "" {
		return "by a person at " + cfg.ConsoleURL()
	}
	return "by whoever runs mcpgate"
}

func howToEnrol(cfg *compiled.Config) string {
	if cfg.ConsoleURL() != "" {
		return "Ask the user to add one under Security at " + cfg.ConsoleURL() + ", then make the call again."
	}
	return cfg.Advise("Ask the user to run `mcpgate enroll`, then make the call again.",
		"Tell the user that this needs the console, for which the config must have oidc.client_id.")
}

// errorOf is nil for a yes alone.
func (d *dialog) errorOf(outcome approval.Outcome) error {
	switch outcome.Status {
	case approval.Approved:
		return nil
	case approval.Superseded:
		return errAgain
	case approval.Pending:
		next := "Ask the user to answer the prompt."
		if d.prompter == nil {
			next = otherWays + "."
		} else if d.inConsole {
			next = "Ask the user to answer the prompt, or in `mcpgate console` or `mcpgate approvals watch`."
		}
		next += " Then make exactly the same call again to collect the answer."
		return &Refusal{Status: gate.Pending, Reason: "The call is waiting for a person's approval; there is no answer yet.", Next: next}
	case approval.Declined:
		return d.session.declined(outcome, false)
	}
	return &Refusal{Status: gate.Declined, Reason: "The question got no answer in time.", Next: "Make the call again to ask again."}
}

// declined words a no, which may be an earlier one. It says that a person refused
// only if one did: some clients answer a prompt without showing it.
func (s *Session) declined(no approval.Outcome, earlier bool) *Refusal {
	const askHow = "Do not work around it; ask the user how to go on."
	r := &Refusal{Status: gate.Declined, Next: askHow}
	switch no.Lapse {
	case approval.Unseen:
		r.byClient, r.Reason = true, "The client answered the approval prompt with something other than a yes."
		r.Next += " If no prompt was shown, they can set approval.via to [console] and answer in `mcpgate console` or `mcpgate approvals watch`."
	case approval.Dismissed:
		r.Reason = "The approval prompt was closed without an answer."
	case approval.Unanswered:
		r.Reason = "It was not approved."
	case approval.Mistyped:
		r.Reason, r.Next = "The user chose to allow it, but the name that they typed to confirm was not the tool's.", "Tell them, and make the same call again so that they can type it again."
	case approval.Unproven:
		r.Reason, r.Next = "The user chose to allow it, but gave no valid one-time code.", "Tell them, and make the same call again so that they can give one."
	default:
		who := "The user"
		if no.By != s.about.Principal.Name && no.By != approval.LocalPrincipal {
			who = "The approver " + no.By
		}
		if r.Reason = who + " said no."; earlier {
			r.Reason = fmt.Sprintf("%s has already said no to this, and is not asked again for %d minutes after a no.", who, approval.NoLasts/time.Minute)
		}
		r.Next = "Do not repeat it or work around it; ask the user how to go on."
	}
	if r.Note = s.options.Masker.Text(no.Note); r.Note != "" {
		r.Reason += " In their words: “" + r.Note + "”"
		if no.Lapse == "" {
			r.Next = "Go by what they say. Do not repeat the call or work around the no."
		}
	}
	return r
}

// leftOpenByClient is for an answer that came too soon to be a person's.
func leftOpenByClient() *Refusal {
	return &Refusal{
		Status: gate.Declined, byClient: true, stillOpen: true,
		Reason: "The client answered the approval prompt at once, with something other than a yes, and may not have shown it.",
		Next:   "Do not work around it. " + otherWays + "; exactly the same call will then run.",
	}
}
