package main

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/mcpgate/mcpgate/internal/approval"
	"github.com/mcpgate/mcpgate/internal/approval/factor"
	"github.com/mcpgate/mcpgate/proxy"
)

// promptLimit is the bytes of arguments, and of diff, that a prompt shows until the person asks for all.
const promptLimit = 3000

const codePrompt = "One-time code:"

// errPostponed reports a question that the person left for later.
var errPostponed = errors.New("left unanswered")

// A prompt is a question that has been shown, and waits for its answer.
type prompt struct {
	title, tool string
	// choices are the ways to approve.
	choices []string
	// timed is whether a grant can be given a duration.
	timed bool
	// typed is whether an approval needs the tool's name, and takeCode, if set, asks for the one-time code that it needs.
	typed    bool
	takeCode func() error
	// view, if set, shows all of a question that was cut, and that can be left for later.
	view func()
}

// answerTo shows a stored question and takes the owner's answer.
func (t *terminal) answerTo(ctx context.Context, factors *factor.Service, q approval.Question) (approval.Answer, error) {
	t.show(q, promptLimit)
	if err := approval.Owner().MayApprove(q); err != nil {
		t.printf("You can only refuse this: %v.", err)
		q.Choices = nil
	}
	p := prompt{title: q.Title(), tool: q.Tool, typed: q.Typed, timed: true, view: func() { t.show(q, 0) }}
	for _, choice := range q.Choices {
		p.choices = append(p.choices, string(choice))
	}
	var proof *factor.Proof
	if q.StrongerAuth {
		p.takeCode = func() (err error) {
			proof, err = t.prove(ctx, factors, codePrompt)
			return err
		}
	}
	a, err := t.decide(ctx, p)
	a.Proof, a.By, a.Via, a.Revision = proof, approval.Owner(), "terminal", q.Revision
	return a, err
}

// terminalApprover asks the person who ran the command, one question at a time.
type terminalApprover struct{ mu sync.Mutex }

// Approve shows a question of this process's own proxy, which checks the one-time code itself.
func (ta *terminalApprover) Approve(ctx context.Context, q proxy.Question) (proxy.Answer, error) {
	ta.mu.Lock()
	defer ta.mu.Unlock()
	t, err := openTerminal("approving a call")
	if err != nil {
		return proxy.Answer{}, err
	}
	t.showText(q.Text)
	p := prompt{title: "Allow it?", tool: q.Tool, choices: q.Choices, typed: q.NeedsConfirm}
	var code string
	if q.NeedsCode {
		p.takeCode = func() (err error) {
			code, err = t.ask(ctx, codePrompt)
			return err
		}
	}
	a, err := t.decide(ctx, p)
	if errors.Is(err, errInputEnded) {
		return proxy.Answer{}, nil
	}
	return proxy.Answer{Choice: string(a.Choice), Confirm: a.Confirm, Code: code, Note: a.Note}, err
}

// decide asks until it has a refusal, or an approval with any confirmation that it needs.
func (t *terminal) decide(ctx context.Context, p prompt) (approval.Answer, error) {
	words := slices.Concat(p.choices, []string{string(approval.No)})
	if p.view != nil {
		words = append(words, "later", "view")
	}
	for {
		line, err := t.ask(ctx, fmt.Sprintf("%s [%s]", p.title, strings.Join(words, "/")))
		if err != nil {
			return approval.Answer{}, err
		}
		if word, note, _ := strings.Cut(line, " "); slices.Contains([]string{"n", "no"}, strings.TrimRight(strings.ToLower(word), ",.:;")) {
			return approval.Answer{Choice: approval.No, Note: note}, nil
		}
		switch word, lasts := p.parseReply(line, words); word {
		case "":
			fmt.Println(strings.Join(hanging("", p.help(), terminalLayout(0).Width), "\n"))
		case "later":
			return approval.Answer{}, errPostponed
		case "view":
			p.view()
		default:
			name, err := t.confirm(ctx, p)
			if err == nil {
				return approval.Answer{Choice: approval.Choice(word), For: lasts, Confirm: name}, nil
			}
			if !canRetry(err) {
				return approval.Answer{}, err
			}
			t.printf("Not approved: %v.", err)
		}
	}
}

func (p prompt) help() string {
	help := "Type one of those words, or its first letter."
	if slices.Contains(p.choices, string(approval.Once)) {
		help += ` To allow it one time, type "once".`
	}
	help += ` To refuse with a reason for the agent: "no, use the staging database".`
	if p.timed && slices.Contains(p.choices, string(approval.Session)) {
		help += ` A grant can expire: "session 30m".`
	}
	if p.timed && slices.Contains(p.choices, string(approval.Trust)) {
		help += ` Trust can expire: "trust 8h".`
	}
	return help
}

// parseReply reads one of words, or its first letter, and after a grant or trust an optional duration. It gives "" otherwise.
func (p prompt) parseReply(line string, words []string) (word string, lasts time.Duration) {
	typed, rest, _ := strings.Cut(strings.ToLower(line), " ")
	i := slices.IndexFunc(words, func(word string) bool { return typed == word || typed == word[:1] })
	if i < 0 {
		return "", 0
	}
	if rest == "" {
		return words[i], 0
	}
	lasts, err := time.ParseDuration(strings.TrimSpace(rest))
	if choice := approval.Choice(words[i]); err != nil || !p.timed || lasts <= 0 || choice != approval.Session && choice != approval.Always && choice != approval.Trust {
		return "", 0
	}
	return words[i], lasts
}

// confirm takes what an approval needs, and returns the tool's name if that had to be typed.
func (t *terminal) confirm(ctx context.Context, p prompt) (name string, err error) {
	if p.typed {
		if name, err = t.ask(ctx, fmt.Sprintf("Type %s to confirm:", p.tool)); err != nil {
			return "", err
		}
		if name != p.tool {
			return "", approval.ErrNotConfirmed
		}
	}
	if p.takeCode != nil {
		err = p.takeCode()
	}
	return name, err
}

// errPasskeyOnly reports an owner whose factors cannot be used in a terminal.
var errPasskeyOnly = errors.New("you have only a passkey, which needs a browser: use `mcpgate console`")

// prove asks for the owner's one-time code. With no factor enrolled it returns factor.ErrNotEnrolled.
func (t *terminal) prove(ctx context.Context, factors *factor.Service, request string) (*factor.Proof, error) {
	enrolled, err := factors.List(ctx, approval.LocalPrincipal)
	switch {
	case err != nil:
		return nil, err
	case len(enrolled) == 0:
		return nil, factor.ErrNotEnrolled
	case !slices.ContainsFunc(enrolled, func(f factor.Factor) bool { return f.Kind == factor.TOTP }):
		return nil, errPasskeyOnly
	}
	code, err := t.ask(ctx, request)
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
