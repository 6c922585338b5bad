package pages

import (
	"cmp"
	"context"
	"fmt"
	"time"

	"github.com/mcpgate/mcpgate/annotations"
	"github.com/mcpgate/mcpgate/internal/approval"
)

// gistWidth is the columns that a row has for what is asked.
const gistWidth = 64

type questionSummary struct {
	ID     string            `json:"id"`
	Server string            `json:"server"`
	Folder string            `json:"folder"`
	Level  annotations.Level `json:"level,omitzero"`
	Gist   string            `json:"gist"`
	// Terms changes when the question's card does.
	Terms string `json:"terms"`
}

// answeredRow is an answer, and what came of it.
type answeredRow struct {
	ID     string        `json:"id"`
	Gist   string        `json:"gist"`
	Fate   approval.Fate `json:"fate"`
	Result string        `json:"result"`
	// By is empty for the viewer's own answer.
	By   string    `json:"by"`
	Time time.Time `json:"time"`
}

func answeredRowOf(a approval.Answered, viewer approval.Person) answeredRow {
	row := answeredRow{ID: a.ID, Gist: a.Headline(gistWidth), Fate: a.Fate, Result: a.Result(), Time: a.Answer.At}
	if a.Answer.By != viewer.Name {
		row.By = a.Answer.By
	}
	return row
}

type questionsPage struct {
	Waiting  []questionSummary `json:"waiting"`
	Answered []answeredRow     `json:"answered"`
}

func (s *site) questions(r userRequest, _ none) (questionsPage, error) {
	const mostAnswered = 20
	page := questionsPage{[]questionSummary{}, []answeredRow{}}
	questions, err := s.Approvals.Questions(r.Context(), r.person)
	if err != nil {
		return page, err
	}
	for _, q := range questions {
		page.Waiting = append(page.Waiting, questionSummary{q.ID, q.Server, cmp.Or(q.Place.Folder, q.ClientFolder), q.Level, q.Headline(gistWidth), fmt.Sprint(q.Waiting, q.SessionEnded)})
	}
	answered, err := s.Approvals.Answered(r.Context(), r.person)
	for _, a := range answered[:min(len(answered), mostAnswered)] {
		page.Answered = append(page.Answered, answeredRowOf(a, r.person))
	}
	return page, err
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
	Note    string          `json:"note"`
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
		Choice: in.Choice, Note: in.Note, Confirm: in.Confirm, For: time.Duration(in.Minutes) * time.Minute,
		By: r.person, Via: "console", Proof: proof, Revision: in.Revision,
	}, err
}

func (s *site) answer(r userRequest, in answerBody) (answeredRow, error) {
	a, err := s.answerOf(r, in)
	if err != nil {
		return answeredRow{}, err
	}
	// The answer may end the process that serves us, which must not undo it.
	id := r.PathValue("id")
	if err := s.Approvals.Answer(context.WithoutCancel(r.Context()), id, a); err != nil {
		return answeredRow{}, err
	}
	answered, err := s.Approvals.AwaitFate(r.Context(), id)
	if err != nil { // it has been answered all the same
		return answeredRow{ID: id, Result: "Your answer is saved. What came of it is not known yet."}, nil
	}
	return answeredRowOf(answered, r.person), nil
}

type awayBody struct {
	// Minutes is 0 to end it.
	Minutes int16 `json:"minutes"`
}

func (s *site) setAway(r userRequest, in awayBody) (none, error) {
	return none{}, s.Approvals.SetAway(r.Context(), r.person, time.Duration(in.Minutes)*time.Minute)
}
