package proxy

import (
	"context"
	"encoding/json"

	"github.com/mcpgate/mcpgate/annotations"
	"github.com/mcpgate/mcpgate/internal/admit"
	"github.com/mcpgate/mcpgate/internal/approval"
	"github.com/mcpgate/mcpgate/internal/approval/factor"
)

// An Approver puts the gate's questions to a person.
type Approver interface {
	// Approve returns the person's answer. It is called concurrently, and should
	// return when ctx ends: the question has then been answered elsewhere, been
	// withdrawn or expired. An error leaves the question to the console.
	Approve(ctx context.Context, q Question) (Answer, error)
}

// Question asks whether a call may run, or a server's changed tools be accepted.
type Question struct {
	// Text is all that a person needs to see, any diff included. It is safe to print.
	Text string
	// Tool is the listed name, or "" if the question is about a whole server.
	Principal, Server, Tool string
	// Arguments has its secrets masked.
	Arguments json.RawMessage
	Class     annotations.Class
	Level     annotations.Level `json:",omitzero"`
	// Choices are the ways to say yes: "once", and perhaps "session", "always" and "trust".
	Choices []string
	// NeedsConfirm and NeedsCode say which fields of the [Answer] a yes needs.
	NeedsConfirm, NeedsCode bool
	// Revision counts the times that a draft has been brought up to date.
	Revision int
}

// Answer is a person's reply to a [Question]. The zero value refuses this one call.
type Answer struct {
	// Choice is one of the question's, for a yes. "no" also refuses the same call in that session for ten minutes.
	Choice string
	// Confirm is the tool's name as the person typed it, and Code their one-time code.
	Confirm, Code string
	// Note is passed to the caller as the person's words, such as the reason for a no.
	Note string
	// Revision is that of the draft that the person was shown.
	Revision int
}

func publicQuestion(q approval.Question) Question {
	question := Question{
		Text: q.Text(approval.Layout{}), Principal: q.Principal, Server: q.Server, Tool: q.Tool, Arguments: q.Arguments,
		Class: q.Class, Level: q.Level, NeedsConfirm: q.Typed, NeedsCode: q.StrongerAuth, Revision: q.Revision,
	}
	for _, choice := range q.Choices {
		question.Choices = append(question.Choices, string(choice))
	}
	return question
}

// approver adapts the program's Approver, if it has one.
func (p *Proxy) approver() func(context.Context, approval.Question, approval.Person) (approval.Answer, error) {
	if p.options.Approver == nil {
		return nil
	}
	return func(ctx context.Context, q approval.Question, by approval.Person) (approval.Answer, error) {
		given, err := p.options.Approver.Approve(ctx, publicQuestion(q))
		if err != nil {
			return approval.Answer{Via: admit.ViaApprover}, err
		}
		answer, err := p.answerOf(ctx, given, by)
		if err != nil {
			p.masker.Log.Warn("a one-time code was not accepted", "error", err)
			answer.Choice, answer.Lapse = approval.No, approval.Unproven
		}
		return answer, nil
	}
}

// answerOf checks the one-time code, if the answer has one.
func (p *Proxy) answerOf(ctx context.Context, a Answer, by approval.Person) (answer approval.Answer, err error) {
	answer = approval.Answer{Choice: approval.Choice(a.Choice), Confirm: a.Confirm, Note: a.Note, Revision: a.Revision, By: by, Via: admit.ViaApprover}
	if a.Choice == "" {
		answer.Choice, answer.Lapse = approval.No, approval.Unanswered
	}
	if a.Code != "" {
		answer.Proof, err = factor.New(p.store).CheckCode(ctx, by.Name, a.Code)
	}
	return answer, err
}
