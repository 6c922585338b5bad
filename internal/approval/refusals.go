package approval

import (
	"context"
	"encoding/json"
	"errors"
	"time"

	"github.com/mcpgate/mcpgate/internal/store"
)

// NoLasts is how long a person's no also answers the same call in the same session.
const NoLasts = 10 * time.Minute

// keepNo makes a person's no to q's call hold in q's session. It ignores any other outcome.
func (s *Service) keepNo(ctx context.Context, q Question, no Outcome) error {
	if q.Kind != KindCall || no.Choice != No || no.Lapse != "" {
		return nil
	}
	answer, err := encode(no)
	if err != nil {
		return err
	}
	return s.store.PutRefusal(ctx, digestOf(q.identity(), q.Session), answer, s.now(), no.At.Add(NoLasts))
}

// Decline takes a person's no to a call that holds no ticket for the question with this id. The no is kept even
// if that question has gone, and overrules a yes that no call has collected.
func (s *Service) Decline(ctx context.Context, id string, subject Subject, arguments string, no Answer) (Outcome, error) {
	outcome := no.Outcome(s.now())
	outcome.Status = Declined
	if err := s.keepNo(ctx, Question{Kind: KindCall, Subject: subject, ArgumentsDigest: arguments}, outcome); err != nil {
		return outcome, err
	}
	if err := s.Renew(ctx, id, true); err != nil {
		return outcome, err
	}
	switch err := s.Answer(ctx, id, no); {
	case errors.Is(err, ErrSettled):
		if s.store.UseQuestion(ctx, id) == nil {
			s.Conclude(id, "it was then refused in the client")
		}
	case err != nil && !errors.Is(err, ErrNotFound):
		return outcome, err
	}
	return outcome, s.store.CloseQuestion(ctx, id)
}

// RecentNo returns the no that holds for a call, given the [wire.Digest] of its arguments. If none does, its Status is empty.
func (s *Service) RecentNo(ctx context.Context, subject Subject, arguments string) (Outcome, error) {
	q := Question{Kind: KindCall, Subject: subject, ArgumentsDigest: arguments}
	answer, err := s.store.Refusal(ctx, digestOf(q.identity(), q.Session), s.now())
	if errors.Is(err, store.ErrNoSuchRow) {
		return Outcome{}, nil
	} else if err != nil {
		return Outcome{}, err
	}
	no := Outcome{Status: Declined}
	err = json.Unmarshal(answer, &no)
	return no, err
}
