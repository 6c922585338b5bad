package dispatch

import (
	"context"
	"errors"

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

// approvalForm is the question as an elicitation. Its fields are required and have no
// defaults, because some clients accept an empty form unseen.
func approvalForm(q approval.Question) wire.JSON {
	var choices []wire.JSON
	for _, choice := range q.Choices {
		choices = append(choices, wire.Quote(string(choice)))
	}
	text := func(title string) wire.JSON {
		return wire.Object("type", wire.Quote("string")).With("title", wire.Quote(title))
	}
	fields := wire.Object("choice", text("Allow it").With("description", wire.Quote(cutShortHint)).With("enum", wire.Array(choices...)))
	required := []wire.JSON{wire.Quote("choice")}
	if q.Typed {
		fields = fields.With("confirm", text("Type "+wire.Visible(q.Tool)+" to confirm"))
		required = append(required, wire.Quote("confirm"))
	}
	schema := wire.Object("type", wire.Quote("object")).With("properties", fields).With("required", wire.Array(required...))
	params := wire.Object("message", wire.Quote("mcpgate: "+q.Text(approval.Layout{Limit: formLimit}))).With("requestedSchema", schema)
	return wire.InputRequired(approvalKey, methodElicit, params)
}

func answerIn(responses wire.JSON) approval.Answer {
	response := responses.Get(approvalKey)
	content := response.Get("content")
	if !response.Get("action").Is("accept") || content.Get("choice").Text() == "" {
		return approval.Answer{Choice: approval.No, Via: admit.ViaClient}
	}
	return approval.Answer{Choice: approval.Choice(content.Get("choice").Text()), Confirm: content.Get("confirm").Text(), Via: admit.ViaClient}
}
