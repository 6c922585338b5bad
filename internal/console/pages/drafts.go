package pages

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"strings"

	"github.com/mcpgate/mcpgate/internal/approval"
	"github.com/mcpgate/mcpgate/internal/wire"
)

// maxResult is how much of a released call's result a page gets.
const maxResult = 64 << 10

// Release claims and runs a draft, and returns the tool's result, masked.
type Release func(ctx context.Context, draftID string, a approval.Answer) (result json.RawMessage, err error)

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
	Result  string `json:"result,omitempty"`
	// Problem is the error of a draft that was released, and so cannot be tried again.
	Problem string `json:"problem,omitempty"`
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
	ctx := context.WithoutCancel(r.Context()) // closing the tab must not cut the call short
	result, failure := s.Release(ctx, id, a)
	after, err := s.Approvals.Draft(ctx, r.person, id)
	if failure != nil && (err != nil || draft.State != approval.DraftWaiting || after.Outcome == "" || errors.Is(failure, approval.ErrSettled)) {
		return outcomeBody{}, failure
	}
	body := outcomeBody{Outcome: after.Outcome, Result: resultText(wire.JSON(result))}
	if failure != nil {
		body.Problem = s.errorToShow(failure).Error()
	}
	return body, nil
}

// resultText is what a tool said, with a word in place of each part that is not text.
func resultText(result wire.JSON) string {
	var parts []string
	for part := range result.Get("content").Elements() {
		if text := part.Get("text"); text != nil {
			parts = append(parts, text.Text())
		} else {
			parts = append(parts, "["+part.Get("type").Text()+"]")
		}
	}
	text := cmp.Or(strings.Join(parts, "\n"), string(result.Get("structuredContent")))
	if len(text) > maxResult {
		return strings.ToValidUTF8(text[:maxResult], "") + "\n[the rest is not shown]"
	}
	return text
}
