package main

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/mcpgate/mcpgate/internal/approval"
	"github.com/mcpgate/mcpgate/internal/approval/factor"
)

// promptLimit is the bytes of arguments, and of diff, that a prompt shows until the person asks for all.
const promptLimit = 3000

// errPutOff reports a question that the person left for later.
var errPutOff = errors.New("left unanswered")

// answerTo shows q and takes the owner's answer, with the typed name and one-time code that a yes needs.
func (t *terminal) answerTo(ctx context.Context, factors *factor.Keeper, q approval.Question) (approval.Answer, error) {
	t.show(q, promptLimit)
	if err := approval.Owner().MayApprove(q); err != nil {
		t.sayf("You can only refuse this: %v.", err)
		q.Choices = nil
	}
	for {
		a, err := t.choose(ctx, q)
		if err != nil || a.Choice == approval.No {
			return a, err
		}
		if err = t.confirm(ctx, factors, q, &a); !canRetry(err) {
			return a, err
		}
		t.sayf("Not approved: %v.", err)
	}
}

func (t *terminal) choose(ctx context.Context, q approval.Question) (approval.Answer, error) {
	var words []string
	for _, choice := range q.Choices {
		words = append(words, string(choice))
	}
	words = append(words, string(approval.No), "later", "view")
	for {
		line, err := t.ask(ctx, fmt.Sprintf("%s [%s]", q.Title(), strings.Join(words, "/")))
		if err != nil {
			return approval.Answer{}, err
		}
		switch word, lasts := parseReply(line, words); word {
		case "":
			t.sayf("Type a choice or its first letter; view shows everything. A grant can expire: \"session 30m\", \"always 8h\".")
		case "later":
			return approval.Answer{}, errPutOff
		case "view":
			t.show(q, 0)
		default:
			return approval.Answer{Choice: approval.Choice(word), For: lasts, By: approval.Owner(), Via: "terminal"}, nil
		}
	}
}

// parseReply reads one of words, or its first letter, and after a grant an optional duration. It gives "" otherwise.
func parseReply(line string, words []string) (word string, lasts time.Duration) {
	typed, rest, _ := strings.Cut(strings.ToLower(line), " ")
	i := slices.IndexFunc(words, func(word string) bool { return typed == word || typed == word[:1] })
	if i < 0 {
		return "", 0
	}
	if rest == "" {
		return words[i], 0
	}
	lasts, err := time.ParseDuration(strings.TrimSpace(rest))
	if choice := approval.Choice(words[i]); err != nil || lasts <= 0 || choice != approval.Session && choice != approval.Always {
		return "", 0
	}
	return words[i], lasts
}

func (t *terminal) confirm(ctx context.Context, factors *factor.Keeper, q approval.Question, a *approval.Answer) (err error) {
	if q.Typed {
		if a.Confirm, err = t.ask(ctx, fmt.Sprintf("Type %s to confirm:", q.Tool)); err != nil {
			return err
		}
		if a.Confirm != q.Tool {
			return approval.ErrNotConfirmed
		}
	}
	if q.StrongerAuth {
		a.Proof, err = t.prove(ctx, factors, "One-time code:")
	}
	return err
}

// errPasskeyOnly reports an owner whose factors cannot be used in a terminal.
var errPasskeyOnly = errors.New("you have only a passkey, which needs a browser: use `mcpgate console`")

// prove asks for the owner's one-time code. With no factor enrolled it returns factor.ErrNotEnrolled.
func (t *terminal) prove(ctx context.Context, factors *factor.Keeper, prompt string) (*factor.Proof, error) {
	enrolled, err := factors.List(ctx, approval.LocalPrincipal)
	switch {
	case err != nil:
		return nil, err
	case len(enrolled) == 0:
		return nil, factor.ErrNotEnrolled
	case !slices.ContainsFunc(enrolled, func(f factor.Factor) bool { return f.Kind == factor.TOTP }):
		return nil, errPasskeyOnly
	}
	code, err := t.ask(ctx, prompt)
	if err != nil {
		return nil, err
	}
	return factors.CheckCode(ctx, approval.LocalPrincipal, code)
}

// canRetry reports whether err leaves the person free to choose again.
func canRetry(err error) bool {
	_, locked := errors.AsType[*factor.LockedError](err)
	refusals := []error{approval.ErrNotConfirmed, factor.ErrWrongCode, factor.ErrUsedCode, factor.ErrNotEnrolled, errPasskeyOnly}
	return locked || slices.ContainsFunc(refusals, func(refusal error) bool { return errors.Is(err, refusal) })
}
