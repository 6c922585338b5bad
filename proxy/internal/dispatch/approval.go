package dispatch

import (
	"context"
	"errors"
	"slices"
	"strconv"

	"github.com/mcpgate/mcpgate/internal/admit"
	"github.com/mcpgate/mcpgate/internal/approval"
	"github.com/mcpgate/mcpgate/internal/wire"
	"github.com/mcpgate/mcpgate/proxy/internal/front"
)

const (
	// approvalKey names our own prompt among a result's inputRequests.
	approvalKey = "mcpgate_approval"
	// formLimit is about the most that a client's dialog can show of arguments, and of a diff.
	formLimit = 16 << 10
	// cutShortHint stands by the field, which a client shows even if it cuts the message.
	cutShortHint = "If the text above is cut short, mcpgate's console has all of it"
)

// asker returns the client of r, or without one that of the session, and how to put questions to it.
func (s *session) asker(r *front.Request) (*wire.Client, func(context.Context, wire.JSON) (wire.JSON, error)) {
	if r != nil {
		return r.Client, r.Ask
	}
	return s.front.Client(), s.front.Ask
}

// client describes the client of r, which may be nil, to [admit].
func (s *session) client(r *front.Request) admit.Client {
	about, ask := s.asker(r)
	client := admit.Client{Name: about.Info.Get("name").Text()}
	if r != nil {
		client.Progress = r.ReportWaiting
	}
	if _, can := about.Can(methodElicit, nil); can {
		client.Prompt = func(ctx context.Context, q approval.Question) (approval.Answer, error) {
			responses, err := ask(ctx, approvalForm(q))
			if _, refused := errors.AsType[*wire.Error](err); err != nil && !refused && s.front.Sole {
				err = admit.ErrClientLeft
			}
			return answerIn(responses), err
		}
	}
	return client
}

// Client implements [admit.Caller].
func (c *call) Client() admit.Client {
	r := c.request
	client := c.client(r)
	client.Resumes, client.Unanswerable = r.Client.Modern, c.refusalOf(declinedURL(r))
	if r.RequestState != "" || r.Params.Get("inputResponses").Get(approvalKey) != nil {
		client.Answer = new(answerIn(r.InputResponses))
	}
	return client
}

// Detach implements [admit.Caller].
func (c *call) Detach() context.Context { return c.request.Detach() }

// approvalForm is the question as an elicitation. Its choice is required and has no default,
// because some clients accept an empty form unseen. A no needs no other field.
func approvalForm(q approval.Question) wire.JSON {
	var choices []wire.JSON
	for _, choice := range append(slices.Clip(q.Choices), approval.No) {
		choices = append(choices, wire.Quote(string(choice)))
	}
	text := func(title string) wire.JSON {
		return wire.Object("type", wire.Quote("string")).With("title", wire.Quote(title))
	}
	fields := wire.Object("choice", text("Allow it?").With("description", wire.Quote(cutShortHint)).With("enum", wire.Array(choices...)))
	if q.Typed {
		fields = fields.With("confirm", text("To allow it, type "+wire.Visible(q.Tool)))
	}
	fields = fields.With("note", text("A note for the agent, such as why not").With("maxLength", wire.JSON(strconv.Itoa(approval.MaxNote))))
	schema := wire.Object("type", wire.Quote("object")).With("properties", fields).With("required", wire.Array(wire.Quote("choice")))
	params := wire.Object("message", wire.Quote("mcpgate: "+q.Text(approval.Layout{Limit: formLimit}))).With("requestedSchema", schema)
	return wire.InputRequired(approvalKey, methodElicit, params)
}

// answerIn gives no choice for the client's own buttons, as they may have been pressed by nobody.
func answerIn(responses wire.JSON) approval.Answer {
	response := responses.Get(approvalKey)
	content := response.Get("content")
	answer := approval.Answer{Confirm: content.Get("confirm").Text(), Note: content.Get("note").Text(), Via: admit.ViaClient}
	switch action, choice := response.Get("action"), content.Get("choice").Text(); {
	case action.Is("accept") && choice != "":
		answer.Choice = approval.Choice(choice)
	case action.Is("cancel"):
		answer.Lapse = approval.Dismissed
	case !action.Is("decline"):
		answer.Lapse = approval.Unseen
	}
	return answer
}
