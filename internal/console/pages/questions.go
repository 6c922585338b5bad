package pages

import (
	"cmp"
	"context"
	"fmt"
	"time"

	"github.com/mcpgate/mcpgate/annotations"
	"github.com/mcpgate/mcpgate/internal/account"
	"github.com/mcpgate/mcpgate/internal/approval"
)

type questionSummary struct {
	ID     string            `json:"id"`
	Server string            `json:"server"`
	Folder string            `json:"folder"`
	Level  annotations.Level `json:"level,omitzero"`
	Gist   string            `json:"gist"`
}

// gistOf says in a few words what q is about.
func gistOf(q approval.Question) string {
	const columns = 90
	switch q.Kind {
	case approval.KindChangedTools:
		return fmt.Sprintf("accept the tools of %s (%s)", q.Server, q.Change.Summary())
	case approval.KindCall:
		return account.Call{Tool: q.Tool, Class: q.Class, Arguments: []byte(q.Arguments), Folder: cmp.Or(q.Place.Folder, q.ClientFolder)}.Plain().Fit(columns)
	}
	return account.KeepStart(q.Title(), columns)
}

func (s *site) questions(r userRequest, _ none) ([]questionSummary, error) {
	questions, err := s.Approvals.Questions(r.Context(), r.person)
	waiting := make([]questionSummary, len(questions))
	for i, q := range questions {
		waiting[i] = questionSummary{q.ID, q.Server, q.Place.Folder, q.Level, gistOf(q)}
	}
	return waiting, err
}

func (s *site) question(r userRequest, _ none) (card, error) {
	questions, err := s.Approvals.Questions(r.Context(), r.person)
	if err != nil {
		return card{}, err
	}
	for _, q := range questions {
		if q.ID == r.PathValue("id") {
			return cardOf(q, r.person), nil
		}
	}
	return card{}, approval.ErrNotFound
}

type answerBody struct {
	Choice  approval.Choice `json:"choice"`
	Confirm string          `json:"confirm"`
	// Minutes is how long a grant lasts; 0 for no limit.
	Minutes int16     `json:"minutes"`
	Proof   proofBody `json:"proof"`
	// Revision is that of the card.
	Revision int `json:"revision"`
}

// answerOf checks any second factor, which must have been given for this very choice on this very thing.
func (s *site) answerOf(r userRequest, in answerBody) (approval.Answer, error) {
	proof, err := s.prove(r, r.PathValue("id")+" "+string(in.Choice), in.Proof)
	return approval.Answer{
		Choice: in.Choice, Confirm: in.Confirm, For: time.Duration(in.Minutes) * time.Minute,
		By: r.person, Via: "console", Proof: proof, Revision: in.Revision,
	}, err
}

func (s *site) answer(r userRequest, in answerBody) (none, error) {
	a, err := s.answerOf(r, in)
	if err != nil {
		return none{}, err
	}
	// The answer may end the process that serves us, which must not undo it.
	return none{}, s.Approvals.Answer(context.WithoutCancel(r.Context()), r.PathValue("id"), a)
}
