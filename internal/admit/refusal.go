package admit

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"strings"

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
	where := "by whoever runs mcpgate"
	if cfg.ConsoleURL() != "" {
		where = "by a person at " + cfg.ConsoleURL()
	}
	switch {
	case !cfg.Team:
	case r.stillOpen:
		r.Next = "Do not work around it. It can still be approved " + where + "; exactly the same call will then run."
	case r.byClient:
		r.Next = "Do not work around it; ask the user how to go on. If no prompt was shown, whoever runs mcpgate can set approval.via to [console]."
	case r.Status == gate.Pending:
		r.Next = "Unless the client shows a prompt, it is answered " + where + "; tell the user. Then make exactly the same call again to collect the answer."
	case r.Status == gate.Drafted:
		r.Next = "Do not make the call again. It is released or discarded " + where + "."
	case r.Status == gate.Quarantined:
		r.Next = "Tell the user that whoever runs mcpgate has to review the change."
	}
	return &r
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
		if outcome.Via == ViaClient {
			return declinedByClient(false)
		}
		return &Refusal{
			Status: gate.Declined, Reason: fmt.Sprintf("The call was declined through the %s.", outcome.Via),
			Next: "Do not repeat it or work around it; ask the user how to go on.",
		}
	}
	return &Refusal{Status: gate.Declined, Reason: "The question got no answer in time.", Next: "Make the call again to ask again."}
}

// declinedByClient does not say that a person refused: some clients answer a
// prompt without showing it.
func declinedByClient(stillOpen bool) *Refusal {
	no := &Refusal{
		Status: gate.Declined, byClient: true, stillOpen: stillOpen,
		Reason: "The client answered the approval prompt with something other than a yes.",
		Next: "Do not work around it; ask the user how to go on. If no prompt was shown, they can set approval.via to [console] " +
			"and answer in `mcpgate console` or `mcpgate approvals watch`.",
	}
	if stillOpen {
		no.Reason = "The client answered the approval prompt at once, with something other than a yes, and may not have shown it."
		no.Next = "Do not work around it. " + otherWays + "; exactly the same call will then run."
	}
	return no
}
