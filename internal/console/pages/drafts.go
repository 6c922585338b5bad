package pages

import (
	"context"
	"slices"

	"github.com/mcpgate/mcpgate/internal/approval"
)

type draftCard struct {
	card
	State   approval.DraftState `json:"state"`
	By      string              `json:"by"`
	Outcome string              `json:"outcome"`
}

func (s *site) drafts(v userRequest, _ none) ([]draftCard, error) {
	drafts, err := s.Approvals.Drafts(v.Context(), v.person)
	cards := []draftCard{}
	for _, d := range slices.Backward(drafts) {
		if d.State != approval.DraftWaiting {
			d.Arguments, d.Preview.Diff = nil, "" // listed on one line
		}
		cards = append(cards, draftCard{cardOf(d.Question, v.person), d.State, d.By, d.Outcome})
	}
	return cards, err
}

type outcomeBody struct {
	Outcome string `json:"outcome"`
}

func (s *site) settleDraft(v userRequest, in answerBody) (outcomeBody, error) {
	id := v.PathValue("id")
	if in.Choice == approval.No {
		return outcomeBody{}, s.Approvals.DiscardDraft(v.Context(), v.person, id)
	}
	draft, err := s.Approvals.Draft(v.Context(), v.person, id)
	if err != nil {
		return outcomeBody{}, err
	}
	if err := v.person.MayApprove(draft.Question); err != nil {
		return outcomeBody{}, err
	}
	a, err := s.answerOf(v, in)
	if err != nil {
		return outcomeBody{}, err
	}
	// Closing the tab must not cut the call short.
	outcome, err := s.Release(context.WithoutCancel(v.Context()), id, a)
	return outcomeBody{outcome}, err
}
