// Package approval keeps the calls that wait for a person, and that person's answers: questions, grants,
// trust, pinned tool definitions and drafts. All of its state is in the store, so a question can be asked in one
// process, answered in a second and collected in a third.
package approval

import (
	"context"
	"errors"
	"iter"
	"log/slog"
	"slices"
	"sync/atomic"
	"time"

	"github.com/mcpgate/mcpgate/internal/store"
)

const (
	// lifetime is how long a question stays open after the last wait for it, and how long a yes can be collected.
	lifetime = 15 * time.Minute
	// RenewEvery is how often a process must call [Service.Renew], or after attendance count as ended.
	RenewEvery = 5 * time.Second
	attendance = 3 * RenewEvery
	// maxOpen bounds one principal's open questions.
	maxOpen = 100
)

// Service stores questions and their answers. It is safe for concurrent use, does nothing in the background unless something
// waits, and needs no closing. Use one for each process.
type Service struct {
	store    *store.Store
	log      *slog.Logger
	now      func() time.Time
	poller   poller
	revision atomic.Pointer[revisionRead]
	// trustEnds is the first expiry, in Unix microseconds, of any trust that was found to hold, or 0.
	// trustEnded counts those that have passed.
	trustEnds, trustEnded atomic.Int64
}

// New returns a Service on db.
func New(db *store.Store, log *slog.Logger) *Service {
	s := &Service{store: db, log: log, now: time.Now}
	s.poller = poller{log: log, read: func(ctx context.Context) ([]string, error) { return db.OpenQuestionIDs(ctx, s.now()) }}
	return s
}

// Ask joins the open question or the uncollected answer for an identical call, or else opens a question.
// A question whose approval would not hold for q is not joined.
// The caller must end the ticket: with an outcome, [Ticket.Leave] or [Ticket.Withdraw].
func (s *Service) Ask(ctx context.Context, q Question) (*Ticket, error) {
	ticket, err := s.join(ctx, q, maxOpen)
	if errors.Is(err, store.ErrOverLimit) {
		return nil, ErrTooManyQuestions
	}
	return ticket, err
}

// Join is [Service.Ask] that opens no question. With nothing to join it returns ErrNotFound.
func (s *Service) Join(ctx context.Context, q Question) (*Ticket, error) {
	ticket, err := s.join(ctx, q, 0)
	if errors.Is(err, store.ErrOverLimit) {
		return nil, ErrNotFound
	}
	return ticket, err
}

// Renew shows that the process which asked still runs. With awaited, the question's time also starts anew.
func (s *Service) Renew(ctx context.Context, id string, awaited bool) error {
	var expires time.Time
	if awaited {
		expires = s.now().Add(lifetime)
	}
	return s.store.RenewQuestion(ctx, id, s.now().Add(attendance), expires)
}

func (s *Service) join(ctx context.Context, q Question, room int) (*Ticket, error) {
	q.ID, q.Created = newID(), s.now()
	q.Expires = q.Created.Add(lifetime)
	body, err := encode(q)
	if err != nil {
		return nil, err
	}
	fresh := store.Question{
		ID: q.ID, Subject: q.identity(), Principal: q.Principal, Session: q.Session,
		State: store.QuestionOpen, Created: q.Created, Expires: q.Expires, Attended: q.Created.Add(attendance), Body: body,
	}
	if q.Change != nil {
		fresh.Pins = q.Change.ServerDigest
	}
	row, err := s.store.JoinQuestion(ctx, fresh, room, func(row store.Question) string {
		given, _ := answered(Approved, row)
		switch earlier, err := s.questionFrom(row); {
		case given.Choice == Session && row.Session != q.Session: // in its own, the repeated call runs by the grant and leaves this behind
			return "it was made again in another session"
		case err != nil || earlier.ArgumentsDigest != q.ArgumentsDigest:
			return "it has changed"
		case row.State == store.QuestionDeclined:
			return ""
		default:
			return earlier.StaleReason(q)
		}
	})
	if err != nil {
		return nil, err
	}
	joined, err := s.questionFrom(row)
	if err != nil {
		return nil, err
	}
	s.poller.wake(q.ID)
	return &Ticket{service: s, question: joined, opened: row.ID == q.ID}, nil
}

// Questions lists the open questions that viewer may see, oldest first.
func (s *Service) Questions(ctx context.Context, viewer Person) ([]Question, error) {
	rows, err := s.store.OpenQuestions(ctx, s.now())
	questions, err := decodeAll(rows, err, s.questionFrom)
	return slices.DeleteFunc(questions, func(q Question) bool { return !viewer.sees(q) }), err
}

// Watch yields [Service.Questions] at once, and again whenever that list changes, until ctx ends or after an error.
func (s *Service) Watch(ctx context.Context, viewer Person) iter.Seq2[[]Question, error] {
	return func(yield func([]Question, error) bool) {
		changed, stop := s.poller.listen(anyQuestion)
		defer stop()
		var last []Question
		for first := true; ; first = false {
			questions, err := s.Questions(ctx, viewer)
			if ctx.Err() != nil {
				return
			}
			if err != nil {
				yield(nil, err)
				return
			}
			if first || !slices.EqualFunc(questions, last, func(a, b Question) bool { return a.ID == b.ID }) {
				if last = slices.Clone(questions); !yield(questions, nil) {
					return
				}
			}
			select {
			case <-changed:
			case <-ctx.Done():
				return
			}
		}
	}
}
