package admit

import (
	"cmp"
	"context"
	"errors"
	"strings"
	"time"

	"github.com/mcpgate/mcpgate/annotations"
	"github.com/mcpgate/mcpgate/gate"
	"github.com/mcpgate/mcpgate/internal/approval"
	"github.com/mcpgate/mcpgate/internal/budget"
	"github.com/mcpgate/mcpgate/internal/catalog"
	"github.com/mcpgate/mcpgate/internal/checkpoint"
	"github.com/mcpgate/mcpgate/internal/machine"
	"github.com/mcpgate/mcpgate/internal/masking"
	"github.com/mcpgate/mcpgate/internal/wire"
)

// A Waiter is a request that must be told before it is kept waiting.
type Waiter interface {
	// Detach lets the caller's other requests pass. Its context ends when nobody waits for this one.
	Detach() context.Context
}

// A Caller is the side of a call that knows how it came and where it goes.
type Caller interface {
	Waiter
	// Route finds the tool as it is now. It is called again after each wait for a
	// person. With an error it may return the tool too, for the record.
	Route() (*catalog.Tool, error)
	// Client says who is at the other end.
	Client() Client
	// Ended is told the outcome, whether or not the call ran.
	Ended(outcome string)
}

// Call is one call of a tool. Its methods must not be called concurrently,
// except where they say so.
type Call struct {
	// Name is the listed name.
	Name      string
	Arguments wire.JSON
	// Token is set if the call comes back after a [*Suspension]. The client may have made it up.
	Token string
	Began time.Time

	// Tool is as it was last routed, and Verdict the decision that was acted on. Verdict.Writes is
	// set at any level. It has the files that the call names; a program that it runs may write more.
	Tool    *catalog.Tool
	Verdict gate.Verdict
	// Runner may be set when the call is routed, and EndWork once it is admitted. That is called,
	// and may block, when it has ended; answered is false if the server may still be working on it.
	Runner  Runner
	EndWork func(answered bool)
	// TakenBack says, after [Call.Finish], which changes the runner's sandbox has not let stand.
	TakenBack string
	// Note is what the person who said yes has added for the model, if anything.
	Note string

	session *Session
	caller  Caller
	// grants, history and disk are what the verdict was reached with.
	grants  []gate.Grant
	history *gate.History
	disk    machine.Disk
	// policy is the decision before grants, judged the tool as it was then, and approver who said yes.
	policy   gate.Decision
	judged   *catalog.Tool
	approver string
	// approved is the question to which a person said yes, if one did.
	approved *approval.Question
	resumed  *resumedAnswer
	reserved *budget.Reservation
	record   recordRef
	failure  string
	// newRemote means that it pushes to a remote that is not known to be the user's.
	newRemote bool
	// contacts holds the facts that a parked call adds to the history only if it runs.
	contacts []string
	// pending is the checkpoint before the call, and noCheckpoint why there is none.
	pending      *checkpoint.Pending
	noCheckpoint string
	undo         undoOutlook
}

// NewCall begins a call.
func (s *Session) NewCall(caller Caller, name string, arguments wire.JSON) Call {
	return Call{Name: name, Arguments: arguments, Began: time.Now(), session: s, caller: caller}
}

// Admit returns nil if the call may run now, once. The caller must then end it with
// [Call.Finish], or with [Call.Refuse] if it could not be started. Any error is a
// [*Refusal], which is on record, or a [*Suspension]. An allowed read does not block.
func (c *Call) Admit() error { return c.admit(c.approve) }

func (c *Call) admit(approve func() error) error {
	for _, step := range [...]func() error{
		c.decide,      // find the tool, and ask the gate
		approve,       // ask a person, if the gate says so
		c.checkpoint,  // keep the files that it may change
		c.spend,       // count it against budgets
		c.begin,       // above low, be on record before it runs
		c.label,       // tie the checkpoint to that record
		c.remember,    // add it to the session's history
		c.keepRemotes, // note where a person has let it push
	} {
		if err := step(); err != nil {
			if _, suspended := errors.AsType[*Suspension](err); suspended {
				return err
			}
			return c.Refuse(err)
		}
	}
	return nil
}

// Timeout is how long an admitted call may run.
func (c *Call) Timeout() time.Duration {
	if c.reserved != nil && c.reserved.TimeLeft > 0 && c.Tool.Catalog.Config.Gate.Mode != gate.Observe {
		return min(c.Tool.Settings.Timeout, c.reserved.TimeLeft)
	}
	return c.Tool.Settings.Timeout
}

// Masking says how to mask an admitted call's result. A call that reads secrets is
// denied unless the operator says otherwise, so observe mode does not reveal them.
func (c *Call) Masking() masking.Request {
	reveals := c.Verdict.Class == annotations.SecuritySensitive && (c.Verdict.Decision == gate.Allow || c.approver != "") &&
		!c.session.options.Masker.HasSecret(c.Arguments)
	return masking.Request{Arguments: c.Arguments, Dirs: c.Tool.Source.Facts.Dirs, Reveals: reveals}
}

// Finish is the step after a call that ran, given one of the store's outcomes.
// Only a Recorder or a checkpoint can make it block.
func (c *Call) Finish(outcome string) { c.Fail(outcome, nil) }

// Fail is Finish with what a call that failed said: a result, an error object or a string, unmasked.
func (c *Call) Fail(outcome string, said wire.JSON) {
	c.reserved.Release()
	c.reserved = nil
	c.scan(outcome)
	if said != nil {
		c.failure = c.session.failureText(said, c.Masking())
	}
	c.end(outcome)
}

// Refuse ends a call that did not run because of err, and words that for its caller.
func (c *Call) Refuse(err error) *Refusal {
	c.reserved.Refund()
	c.reserved = nil
	if c.EndWork != nil {
		c.EndWork(true)
	}
	if c.pending != nil {
		c.pending.Cancel()
		c.pending = nil
	}
	no := c.session.refusalFor(err)
	c.voidApproval(strings.TrimSuffix(no.Reason, "."))
	switch v := &c.Verdict; {
	case no.Malformed != nil:
		*v = gate.Verdict{Decision: gate.Deny, Reason: no.Reason}
	case v.Runs() || strings.HasPrefix(no.Reason, v.Reason):
		v.Reason = no.Reason
	default:
		v.Reason += " " + no.Reason // the record keeps why it was asked about
	}
	c.end(cmp.Or(no.Outcome, string(no.Status)))
	no.Verdict = c.Verdict
	return no
}
