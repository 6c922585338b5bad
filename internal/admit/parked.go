package admit

import (
	"context"
	"errors"
	"slices"
	"strings"
	"time"

	"github.com/mcpgate/mcpgate/annotations"
	"github.com/mcpgate/mcpgate/config"
	"github.com/mcpgate/mcpgate/gate"
	"github.com/mcpgate/mcpgate/internal/checkpoint"
	"github.com/mcpgate/mcpgate/internal/history"
	"github.com/mcpgate/mcpgate/internal/masking"
	"github.com/mcpgate/mcpgate/internal/store"
	"github.com/mcpgate/mcpgate/internal/wire"
)

// A Standing says what an admitted call still needs from its client.
type Standing string

// The standings.
const (
	// Approved needs nothing: a person has said yes to this very call.
	Approved Standing = "approved"
	// Cleared has the yes of a rule or a grant.
	Cleared Standing = "cleared"
	// Harmless only reads the project, by all that the gate was told of it, apart from what a rule or grant allows.
	Harmless Standing = "harmless"
	// Deferred is left to the client's own permissions.
	Deferred Standing = "deferred"
	// Unconfirmed may run only after a person's yes in the client.
	Unconfirmed Standing = "unconfirmed"
)

// Parked is an admitted call that its client runs, and that another process finishes. It holds no arguments.
type Parked struct {
	Standing Standing `json:"standing"`
	// Reason is for a person who is asked.
	Reason string `json:"-"`
	// Reveals means that the policy lets the call read secrets.
	Reveals bool `json:"reveals,omitempty"`

	Began      time.Time     `json:"began"`
	Record     int64         `json:"record"`
	Checkpoint string        `json:"checkpoint,omitempty"`
	Budgets    []gate.Budget `json:"budgets,omitempty"`
	// Contacts are for the histories of HistoryKeys.
	Contacts    []string `json:"contacts,omitempty"`
	HistoryKeys []string `json:"history_keys,omitempty"`
}

// clientConfirms reports whether the client's own prompt will do for the call's question.
func (c *Call) clientConfirms() bool {
	v := &c.Verdict
	return c.caller.Client().Confirms && slices.Contains(c.Tool.Catalog.Config.Approval.Via, config.Elicitation) &&
		v.Decision != gate.RequireStrongerAuth && len(v.Approvers) == 0 && !v.NoSelfApproval
}

// StandingOf is the standing that a verdict gives a call by itself.
func StandingOf(v gate.Verdict) Standing {
	switch {
	case !v.Runs():
		return Unconfirmed
	case v.Decision != gate.Allow || v.Deferred:
		return Deferred
	case v.Level == annotations.Low && v.Rule == "", v.ReadsByDefault:
		return Harmless
	}
	return Cleared
}

// rememberParked stores what the call reads before it can run. Whom it contacts waits until it has.
func (c *Call) rememberParked(facts []string) error {
	for _, fact := range facts {
		if history.IsContact(fact) {
			c.contacts = append(c.contacts, fact)
		}
	}
	return c.session.histories.Store(c.caller.Detach(), c.historyKeys(), slices.DeleteFunc(facts, history.IsContact))
}

// Park comes after [Call.Admit], in place of Finish. It gives the call to keep, which hands it on to
// [Session.FinishParked]. Any error is a [*Refusal], and the call must not run.
func (c *Call) Park(keep func(Parked) error) (p Parked, err error) {
	p = Parked{Standing: StandingOf(c.Verdict), Reveals: c.Masking().Reveals, Began: time.Now(), Record: c.record.stored.ID(), Budgets: c.Tool.Budgets}
	if c.approved != nil {
		p.Standing = Approved
	} else if p.Standing == Unconfirmed {
		if p.Reason = c.session.options.Masker.Text(c.Verdict.Reason); c.noCheckpoint == "" || !strings.Contains(p.Reason, c.noCheckpoint[1:]) { // else it says so already
			c.foreseeUndo()
			p.Reason += " " + c.undo.sentence
		}
	}
	if len(c.contacts) > 0 {
		p.Contacts, p.HistoryKeys = c.contacts, c.historyKeys()
	}
	if c.pending != nil {
		p.Checkpoint, err = c.pending.Park()
	}
	if err == nil {
		err = keep(p)
	}
	if err != nil {
		return p, c.Refuse(err)
	}
	c.reserved.Release()
	return p, nil
}

// An Ending is how a parked call went.
type Ending struct {
	// Outcome is one of the store's.
	Outcome string
	// At is when the client reported it, and Took how long it ran, or 0 if the client does not say.
	At   time.Time
	Took time.Duration
	// Lingers means that it goes on in the background, so later changes may be its own.
	Lingers bool
	// Said is what a call that failed said, as for [Call.Fail], and Masking how to mask that.
	Said    wire.JSON
	Masking masking.Request
}

// FinishParked is the step after a parked call that ran.
func (s *Session) FinishParked(ctx context.Context, p Parked, end Ending) error {
	run := checkpoint.Run{Lingers: end.Lingers}
	if end.Took > 0 {
		run.Started = end.At.Add(-end.Took)
	} else {
		end.Took = end.At.Sub(p.Began)
	}
	var scanErr error
	if p.Checkpoint != "" {
		scanErr = s.options.Checkpoints.Finish(ctx, p.Checkpoint, run)
	}
	s.ledger.AddTime(ctx, s.spender(), p.Budgets, end.Took)
	return errors.Join(scanErr, s.histories.Store(ctx, p.HistoryKeys, p.Contacts), s.finishRecord(ctx, p, end))
}

func (s *Session) finishRecord(ctx context.Context, p Parked, end Ending) error {
	ref, err := s.options.Store.Reopen(ctx, s.id(), p.Record)
	s.options.Store.Fail(ref, end.Outcome, end.Took, s.failureText(end.Said, end.Masking))
	return err
}

// AbandonParked ends a call that its client has not reported on, and will not. It may have run or not.
func (s *Session) AbandonParked(ctx context.Context, p Parked) error {
	err := s.finishRecord(ctx, p, Ending{Outcome: store.OutcomeUnknown})
	if p.Checkpoint == "" {
		return err
	}
	return errors.Join(err, s.options.Checkpoints.Abandon(ctx, p.Checkpoint))
}

// EndParked ends a session that parks, with its grants and what still runs in the background.
func (s *Session) EndParked(ctx context.Context) error {
	return errors.Join(s.options.Approvals.EndSession(ctx, s.id()), s.options.Checkpoints.EndParked(ctx, s.id()))
}

// Leave ends this process's part in a session that parks.
func (s *Session) Leave() {
	s.end()
	s.unscanned.Remove(s)
}
