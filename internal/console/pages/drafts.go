package pages

import (
	"context"

	"github.com/mcpgate/mcpgate/internal/approval"
)

type draftCard struct {
	card
	State   approval.DraftState `json:"state"`
	By      string              `json:"by"`
	Outcome string              `json:"outcome"`
}

func (s *site) drafts(r userRequest, _ none) ([]draftCard, error) {
	drafts, err := s.Approvals.Drafts(r.Context(), r.person)
	cards := []draftCard{}
	for _, d := range drafts {
		cards = append(cards, draftCard{cardOf(d.Question, r.person), d.State, d.By, d.Outcome})
	}
	return cards, err
}

type outcomeBody struct {
	Outcome string `json:"outcome"`
}

func (s *site) settleDraft(r userRequest, in answerBody) (outcomeBody, error) {
	id := r.PathValue("id")
	if in.Choice == approval.No {
		return outcomeBody{}, s.Approvals.DiscardDraft(r.Context(), r.person, id)
	}
	draft, err := s.Approvals.Draft(r.Context(), r.person, id)
	if err != nil {
		return outcomeBody{}, err
	}
	if err := r.person.MayApprove(draft.Question); err != nil {
		return outcomeBody{}, err
	}
	a, err := s.answerOf(r, in)
	if err != nil {
		return outcomeBody{}, err
	}
	// Closing the tab must not cut the call short.
	outcome, err := s.Release(context.WithoutCancel(r.Context()), id, a)
	return outcomeBody{outcome}, err
}
