package approval

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"sync"
	"time"

	"github.com/mcpgate/mcpgate/internal/store"
)

// writeTimeout bounds the writes that must finish although their call has been cancelled.
const writeTimeout = 10 * time.Second

// Status is what became of a question, for one call.
type Status string

// Only Approved lets a call run.
const (
	// Pending means that there is no answer yet.
	Pending Status = "pending"
	// Approved means that this call, and no other, has the approval. For changed tools it means that they are accepted,
	// and every waiter gets it. Time has passed, so a call must still check [Question.StaleReason].
	Approved Status = "approved"
	Declined Status = "declined"
	// Superseded means that the call must be decided and asked about again: an identical call took the approval, or the
	// question became void.
	Superseded Status = "superseded"
	Expired    Status = "expired"
	Withdrawn  Status = "withdrawn"
)

// Outcome is a Status and, with Approved or Declined, the answer behind it.
type Outcome struct {
	Status Status `json:"-"`
	// Question is the id of what was answered.
	Question string `json:"-"`
	Choice   Choice `json:"choice"`
	// By is the person's name, and Via the channel that they used.
	By    string    `json:"by"`
	Via   string    `json:"via"`
	Note  string    `json:"note,omitempty"`
	Lapse Lapse     `json:"lapse,omitempty"`
	At    time.Time `json:"at,omitzero"`
}

// A Ticket is one call's handle on a question, which identical calls share. It is safe for concurrent use.
type Ticket struct {
	service  *Service
	question Question
	opened   bool

	mu    sync.Mutex
	ended Outcome // its Status is empty until the ticket ends
}

// ID is the question's id.
func (t *Ticket) ID() string { return t.question.ID }

// Question is the question to show, which may have been opened by an earlier call.
func (t *Ticket) Question() Question { return t.question }

// Opened reports whether this call opened the question, and so should announce it.
func (t *Ticket) Opened() bool { return t.opened }

// Answer is [Service.Answer] for an answer from this call's own client: a "session" grant goes to this call's session.
func (t *Ticket) Answer(ctx context.Context, a Answer) error {
	return t.service.settle(ctx, t.question, a)
}

// Wait returns once the question is answered or withdrawn. If ctx ends first it returns ctx's error, and
// has taken no answer.
func (t *Ticket) Wait(ctx context.Context) (Outcome, error) {
	changed, stop := t.service.poller.listen(t.ID())
	defer stop()
	for {
		if outcome, err := t.Collect(ctx); err != nil || outcome.Status != Pending {
			return outcome, err
		}
		select {
		case <-changed:
		case <-ctx.Done():
			return Outcome{Status: Pending}, ctx.Err()
		}
	}
}

// Collect is Wait without the waiting: with no answer yet, it returns Pending. A ticket gives Approved once, and
// Superseded from then on.
func (t *Ticket) Collect(ctx context.Context) (Outcome, error) {
	t.mu.Lock()
	defer t.mu.Unlock()
	if t.ended.Status != "" {
		return t.ended, nil
	}
	if err := ctx.Err(); err != nil {
		return Outcome{Status: Pending}, err
	}
	// A cancellation after the store has marked the approval as used would lose it.
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), writeTimeout)
	defer cancel()
	outcome, err := t.take(ctx)
	if err != nil || outcome.Status == Pending {
		return Outcome{Status: Pending}, err
	}
	t.service.revision.Store(nil) // the answer may have changed trust or pins
	if t.ended = outcome; outcome.Status == Approved {
		t.ended = Outcome{Status: Superseded}
	}
	return outcome, nil
}

func (t *Ticket) take(ctx context.Context) (Outcome, error) {
	row, err := t.service.store.Question(ctx, t.ID())
	switch {
	case errors.Is(err, store.ErrNoSuchRow):
		return Outcome{Status: Expired}, nil
	case err != nil:
		return Outcome{}, err
	case row.State == store.QuestionDeclined:
		if err := t.service.store.CloseQuestion(ctx, row.ID); err != nil {
			return Outcome{}, err
		}
		no, err := answered(Declined, row)
		return no, cmp.Or(err, t.service.keepNo(ctx, t.question, no)) // in this call's session too
	case row.State == store.QuestionOpen: // past its time too, as after a sleep of the machine: the next renewal opens it again
		return Outcome{Status: Pending}, nil
	case !t.service.now().Before(row.Expires):
		return Outcome{Status: Expired}, nil
	case row.State != store.QuestionApproved:
		return Outcome{Status: Superseded}, nil
	case t.question.Kind == KindChangedTools:
		return answered(Approved, row)
	}
	err = t.service.store.UseQuestion(ctx, row.ID)
	if errors.Is(err, store.ErrNoSuchRow) {
		return Outcome{Status: Superseded}, nil
	}
	if err != nil {
		return Outcome{}, err
	}
	return answered(Approved, row)
}

func answered(status Status, row store.Question) (Outcome, error) {
	outcome := Outcome{Status: status, Question: row.ID}
	err := json.Unmarshal(row.Answer, &outcome)
	return outcome, err
}

// Leave ends the ticket of a call that returns "pending". The question stays open, and the same call made again
// collects the answer. Leave does nothing to a ticket that has ended, so it can be deferred.
func (t *Ticket) Leave() { t.leave(false) }

// Withdraw ends the ticket of a cancelled call. Unless other calls wait on it, the question goes, with any approval.
// Withdraw does nothing to a ticket that has ended.
func (t *Ticket) Withdraw() { t.leave(true) }

func (t *Ticket) leave(withdraw bool) {
	t.mu.Lock()
	defer t.mu.Unlock()
	if t.ended.Status != "" {
		return
	}
	t.ended = Outcome{Status: Withdrawn}
	ctx, cancel := context.WithTimeout(context.Background(), writeTimeout)
	defer cancel()
	if err := t.service.store.LeaveQuestion(ctx, t.ID(), withdraw); err != nil {
		t.service.log.Warn("cannot leave a question; it stays until it expires", "question", t.ID(), "error", err)
	}
	t.service.poller.wake(t.ID())
}
