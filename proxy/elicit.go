package proxy

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/mcpgate/mcpgate/config"
	"github.com/mcpgate/mcpgate/internal/approval"
	"github.com/mcpgate/mcpgate/internal/wire"
)

const (
	viaElicitation = "elicitation"
	viaApprover    = "prompt"
	// promptKey names our own prompt among a result's inputRequests.
	promptKey = "mcpgate_approval"
	// promptLimit is about the most that a client's dialog can show of arguments, and of a diff.
	promptLimit = 16 << 10
	// cutShortHint stands by the field, which a client shows even if it cuts the message.
	cutShortHint = "If the text above is cut short, mcpgate's console has all of it"
)

// errClientLeft means that the only client has hung up on an open prompt.
var errClientLeft = fmt.Errorf("the client has left: %w", context.Canceled)

// prompterFor returns how to put a question before the console is needed, or nil.
func (s *session) prompterFor(a asking, via []config.Channel) prompter {
	client, ask := s.front.Client(), s.front.Ask
	if a.request != nil {
		client, ask = a.request.Client, a.request.Ask
	}
	_, canElicit := client.Can("elicitation/create", nil)
	switch {
	case s.person().MayApprove(a.question) != nil:
		return nil
	case s.proxy.options.Approver != nil:
		return s.askApprover
	case !canElicit || a.question.StrongerAuth || !slices.Contains(via, config.Elicitation):
		return nil
	}
	return func(ctx context.Context, q approval.Question) (approval.Answer, error) {
		responses, err := ask(ctx, prompt(q))
		if _, refused := errors.AsType[*wire.Error](err); err != nil && !refused && s.front.Sole {
			err = errClientLeft
		}
		return answerIn(responses), err
	}
}

// prompt is the question as an elicitation. Its fields are required and have no
// defaults, because some clients accept an empty form unseen.
func prompt(q approval.Question) wire.JSON {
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
	params := wire.Object("message", wire.Quote("mcpgate: "+q.Text(approval.Layout{Limit: promptLimit}))).With("requestedSchema", schema)
	return wire.InputRequired(promptKey, "elicitation/create", params)
}

func answerIn(responses wire.JSON) approval.Answer {
	response := responses.Get(promptKey)
	content := response.Get("content")
	if !response.Get("action").Is("accept") || content.Get("choice").Text() == "" {
		return approval.Answer{Choice: approval.No, Via: viaElicitation}
	}
	return approval.Answer{Choice: approval.Choice(content.Get("choice").Text()), Confirm: content.Get("confirm").Text(), Via: viaElicitation}
}
