package approval

import (
	"context"
	"slices"
	"strings"
	"time"

	"github.com/mcpgate/mcpgate/internal/approval/factor"
	"github.com/mcpgate/mcpgate/internal/store"
)

// MaxNote is the most characters of a note that are passed on.
const MaxNote = 2000

// A Lapse says why an answer counts as a no, although no person has said no.
type Lapse string

// The lapses.
const (
	// Unseen came too soon to be a person's, or is no answer to the form.
	Unseen Lapse = "unseen"
	// Dismissed is a prompt that was closed without a choice.
	Dismissed Lapse = "dismissed"
	// Unanswered is a program's zero answer.
	Unanswered Lapse = "unanswered"
	// Mistyped is a yes without the tool's name, and Unproven one without its second factor.
	Mistyped Lapse = "mistyped"
	Unproven Lapse = "unproven"
)

// Answer is what a person says to a question or a draft.
type Answer struct {
	Choice Choice
	// Note is for the model, in the person's own words.
	Note  string
	Lapse Lapse
	// Confirm is the tool's listed name as the person typed it.
	Confirm string
	// For makes a grant or trust expire. Zero means that it does not.
	For time.Duration
	// Revision is that of the draft as the person saw it.
	Revision int
	By       Person
	// Via names the channel: "elicitation", "console" or "terminal".
	Via string
	// Proof is By's second factor. It is spent only if all else is in order.
	Proof *factor.Proof
}

// Answer settles the question with this id. The first answer wins, and later ones get ErrSettled. Grants, trust and
// accepted tools take effect with it; an approval runs nothing until a call collects it.
func (s *Service) Answer(ctx context.Context, id string, a Answer) error {
	row, err := s.store.Question(ctx, id)
	if err != nil {
		return ifMissing(err, ErrNotFound)
	}
	q, err := s.questionFrom(row)
	if err != nil {
		return err
	}
	if a.By.sees(q) && (row.State != store.QuestionOpen || !s.now().Before(row.Expires)) {
		return ErrSettled
	}
	return s.settle(ctx, q, a)
}

func (s *Service) settle(ctx context.Context, q Question, a Answer) error {
	if err := a.check(q); err != nil {
		return err
	}
	outcome := a.Outcome(s.now())
	settlement, err := settlementOf(q, a, outcome)
	if err != nil {
		return err
	}
	if err := s.store.SettleQuestion(ctx, settlement); err != nil {
		return ifMissing(err, ErrSettled)
	}
	s.poller.wake(q.ID)
	if a.Choice == Trust || settlement.Pins != "" {
		s.publishRevision()
	}
	return s.keepNo(ctx, q, outcome)
}

// Outcome is what is kept of an answer that was given at a time.
func (a Answer) Outcome(at time.Time) Outcome {
	note := strings.TrimSpace(strings.ToValidUTF8(a.Note, "\uFFFD"))
	if characters := []rune(note); len(characters) > MaxNote {
		note = string(characters[:MaxNote]) + "…"
	}
	return Outcome{Choice: a.Choice, By: a.By.Name, Via: a.Via, Note: note, Lapse: a.Lapse, At: at}
}

func settlementOf(q Question, a Answer, outcome Outcome) (store.Settlement, error) {
	settled := store.Settlement{Question: q.ID, State: store.QuestionApproved, Time: outcome.At, Expires: outcome.At.Add(lifetime)}
	var err error
	if settled.Answer, err = encode(outcome); err != nil {
		return settled, err
	}
	switch {
	case a.Choice == No:
		settled.State, settled.Expires = store.QuestionDeclined, outcome.At.Add(NoLasts)
	case q.Change != nil:
		settled.Pins, settled.EditPins = q.Change.ServerDigest, q.Change.accept
	default:
		settled.Grants, err = newGrants(q, a, settled.Time)
	}
	return settled, err
}

// check returns an error unless the answer meets the question's requirements.
func (a Answer) check(q Question) error {
	if a.Choice == No && a.By.sees(q) {
		return nil
	}
	if err := a.By.MayApprove(q); err != nil {
		return err
	}
	switch {
	case a.Choice == Session && q.SessionEnded:
		return ErrSessionEnded
	case !slices.Contains(q.Choices, a.Choice), a.Choice == Session && q.Session == "":
		return ErrNotOffered
	case a.For < 0, a.For > 0 && a.Choice == Once:
		return ErrBadExpiry
	case q.Typed && (a.Confirm == "" || a.Confirm != q.Tool):
		return ErrNotConfirmed
	case q.StrongerAuth && !a.Proof.Spend(a.By.Name):
		return ErrStrongerAuth
	}
	return nil
}
