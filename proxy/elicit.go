package proxy

import (
	"context"
	"crypto/hmac"
	"crypto/sha256"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/mcpgate/mcpgate/config"
	"github.com/mcpgate/mcpgate/internal/approval"
	"github.com/mcpgate/mcpgate/internal/wire"
)

const (
	viaElicitation = "elicitation"
	// promptKey names our own prompt among a result's inputRequests.
	promptKey = "mcpgate_approval"
	// promptLimit is about the most that a client's dialog can show of arguments, and of a diff.
	promptLimit = 16 << 10
)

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
	case !canElicit || a.question.StrongerAuth || slices.Index(via, config.Elicitation) != 0: // the console never fails over
		return nil
	}
	return func(ctx context.Context, q approval.Question) (approval.Answer, error) {
		responses, err := ask(ctx, prompt(q))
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
	fields := wire.Object("choice", text("Allow it").With("enum", wire.Array(choices...)))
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
	if !saidYes(response) {
		return approval.Answer{Choice: approval.No, Via: viaElicitation}
	}
	content := response.Get("content")
	return approval.Answer{Choice: approval.Choice(content.Get("choice").Text()), Confirm: content.Get("confirm").Text(), Via: viaElicitation}
}

// suspends reports whether the prompt goes out as the request's input_required result.
func (d *dialog) suspends() bool {
	return d.repeatable && d.request.Client.Modern && d.session.proxy.options.Approver == nil
}

// suspend sends a modern client away with the prompt. Its requestState is signed
// and names the question, which the desk has bound to the principal and the exact
// call, lets expire, and lets be answered once. So any replica can take the answer.
func (d *dialog) suspend(ctx context.Context) error {
	note, err := d.note(ctx, time.Now().UnixMilli())
	if err != nil {
		return err
	}
	d.request.Suspend(note, prompt(d.ticket.Question()))
	d.ticket.Leave()
	return errSuspended
}

func (d *dialog) note(ctx context.Context, issued int64) (string, error) {
	key, err := d.session.proxy.store.Key(ctx, "request state")
	if err != nil {
		return "", err
	}
	mac := hmac.New(sha256.New, key)
	mac.Write(fmt.Appendf(nil, "%d %q %q", issued, d.ticket.ID(), d.question.Principal))
	return fmt.Sprintf("%d.%x", issued, mac.Sum(nil)), nil
}

// takeCarriedAnswer settles the question by the answer that the request came
// with, if it has one. An answer that we did not ask for is a no.
func (d *dialog) takeCarriedAnswer(ctx context.Context) error {
	r := d.request
	if !d.repeatable || r.Note == "" && r.Params.Get("inputResponses").Get(promptKey) == nil {
		return nil
	}
	carried, responses := r.Note, r.Responses
	r.Note, r.Responses = "", nil // it answers one question
	stamp, _, _ := strings.Cut(carried, ".")
	issued, _ := strconv.ParseInt(stamp, 10, 64) // a bad one fails the comparison
	want, err := d.note(ctx, issued)
	if err != nil {
		return err
	}
	first := hmac.Equal([]byte(carried), []byte(want))
	if first {
		if first, err = d.session.proxy.store.Claim(ctx, want, d.ticket.Question().Expires); err != nil {
			return err
		}
	}
	if !first {
		if d.ticket.Opened() {
			d.ticket.Withdraw()
		}
		no := declinedByClient(false)
		no.reason = "The answer that came with the call is not for its open question: it was not asked for, has been used, or is out of date."
		no.next = "Make the call again without it, to ask again."
		return no
	}
	return d.settle(ctx, answerIn(responses), time.Since(time.UnixMilli(issued)))
}
