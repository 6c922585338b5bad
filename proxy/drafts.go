package proxy

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"sync/atomic"

	"github.com/mcpgate/mcpgate/gate"
	"github.com/mcpgate/mcpgate/internal/approval"
	"github.com/mcpgate/mcpgate/internal/approval/place"
	"github.com/mcpgate/mcpgate/internal/store"
	"github.com/mcpgate/mcpgate/internal/webhook"
	"github.com/mcpgate/mcpgate/internal/wire"
	"github.com/mcpgate/mcpgate/proxy/internal/front"
)

func (c *call) saveDraft() error {
	if c.session.proxy.masker.HasSecret(c.arguments) {
		return &refusal{
			status: gate.Denied, reason: c.verdict.Reason + " It would be saved as a draft, but its arguments hold a secret, and those are never stored.",
			next: "Make the call again without the secret.",
		}
	}
	question := c.question(c.tool, c.verdict)
	question.Groups = c.session.front.Principal.Groups
	draft, err := c.session.proxy.desk.SaveDraft(c.request.Detach(), question, callParams(c.name, json.RawMessage(c.arguments)))
	if errors.Is(err, approval.ErrTooManyDrafts) {
		reason := c.catalogue.settings.advise(err.Error()+".", "Too many drafts are already waiting.")
		return &refusal{status: gate.Denied, reason: reason, next: "Tell the user."}
	} else if err != nil {
		return err
	}
	c.session.proxy.tellWebhook(draft.Question, webhook.AnnounceDraft)
	return &refusal{
		status: gate.Drafted, reason: fmt.Sprintf("%s It was saved as draft %s.", c.verdict.Reason, draft.ID),
		next: "Do not make the call again. The user can release or discard it with `mcpgate drafts` or in `mcpgate console`.",
	}
}

// ErrDraftChanged means that a draft would no longer do what the person was
// shown. It stays waiting: show them [Proxy.ReviewDraft], and ask again.
var ErrDraftChanged = approval.ErrDraftChanged

// ReviewDraft brings a waiting draft up to date with the files and the policy,
// and returns what a person must see before it is released.
func (p *Proxy) ReviewDraft(ctx context.Context, id string) (Question, error) {
	var draft approval.Draft
	_, _, err := p.withDraft(ctx, approval.Owner(), id, func(_ *call, now approval.Question) (run bool, err error) {
		draft, _, err = p.desk.ReviseDraft(ctx, approval.Owner(), id, now)
		return false, err
	})
	if err != nil {
		return Question{}, err
	}
	return publicQuestion(draft.Question), nil
}

// ReleaseDraft runs a saved draft on a person's yes, in the place where it was
// made, and returns the tool's result. A draft runs at most once. The yes needs
// all that it would need at a prompt; see [Proxy.ReviewDraft].
func (p *Proxy) ReleaseDraft(ctx context.Context, id string, yes Answer) (json.RawMessage, error) {
	answer, err := p.answerOf(ctx, yes, approval.Owner())
	if err != nil {
		return nil, err
	}
	result, _, err := p.releaseDraft(ctx, id, approval.AnswerIn(ctx, answer))
	return json.RawMessage(result), err
}

func (p *Proxy) releaseDraft(ctx context.Context, id string, answer approval.Answer) (result wire.JSON, outcome string, err error) {
	result, outcome, err = p.withDraft(ctx, answer.By, id, func(c *call, now approval.Question) (run bool, err error) {
		return true, c.claim(id, answer, now)
	})
	if outcome == "" {
		return nil, "", fmt.Errorf("the draft was not released: %w", err)
	}
	if unsaved := p.desk.FinishDraft(context.Background(), id, outcome); unsaved != nil {
		p.log.Warn("a draft's outcome was not saved; it is in the audit record", "draft", id, "error", unsaved)
	}
	return result, outcome, err
}

// draftStep stands in for the approval of a draft's call, given the question that
// the call would raise now.
type draftStep func(c *call, now approval.Question) (run bool, err error)

// withDraft takes a draft along the one path of a call, so a policy that has come
// to deny it still does. The outcome is "" unless step let it run.
func (p *Proxy) withDraft(ctx context.Context, by approval.Person, id string, step draftStep) (result wire.JSON, outcome string, err error) {
	draft, err := p.desk.Draft(ctx, by, id)
	if err != nil {
		return nil, "", err
	}
	settings := p.settings.Load()
	who, known := settings.checker.Current(gate.Principal{Name: draft.Principal, Groups: draft.Groups})
	if !known {
		return nil, "", fmt.Errorf("the draft is of %s, which is no longer in the config; discard it", draft.Principal)
	}
	there, err := p.proxyFor(ctx, draft)
	if err != nil {
		return nil, "", err
	}
	if there != p {
		defer func() { err = errors.Join(err, there.Close()) }()
	}
	var ended atomic.Pointer[string]
	run, stopped := false, errors.New("its server or its tool is not there now; "+settings.advise("run `mcpgate check`", "tell whoever runs mcpgate"))
	result, err = there.directAs(ctx, who, "tools/call", callParams(draft.Tool, draft.Arguments), func(s *session, r *front.Request) {
		c := s.newCall(r)
		c.ended = func(outcome string) { ended.Store(&outcome) }
		c.run(func() error {
			now := c.questionNow()
			if stopped = c.canRun(draft, now); stopped == nil {
				run, stopped = step(c, now)
			}
			if stopped != nil {
				return &refusal{status: gate.Denied, reason: fmt.Sprintf("Draft %s was not released: %v", id, stopped)}
			} else if !run {
				r.Reply(wire.Empty)
				return errSuspended
			}
			return nil
		})
	})
	if stopped != nil || !run {
		return nil, "", stopped
	}
	if seen := ended.Load(); seen != nil {
		return result, *seen, err
	}
	return result, store.OutcomeUnknown, err
}

// proxyFor returns a proxy whose server runs where draft was made: p itself or,
// if the place can be restored, a new one for the caller to close.
func (p *Proxy) proxyFor(ctx context.Context, draft approval.Draft) (*Proxy, error) {
	settings := p.settings.Load()
	advice := "run `mcpgate drafts release -c FILE " + draft.ID + "` " + wire.Visible(draft.Place.Advice())
	advice = settings.advise(advice, "discard it, and have the call made again")
	b := settings.backend(draft.Server)
	if b == nil || b.digest != draft.ServerDigest {
		return nil, fmt.Errorf("the server %q of this draft is not in this config; %s", draft.Server, advice)
	}
	if draft.Unconfirmed || place.Of(b.Server, b.pool.origin).Digest == draft.Place.Digest {
		return p, nil
	}
	moved := draft.Place.Restore(b.Server)
	if place.Of(moved, place.Origin(settings.Config)).Digest != draft.Place.Digest {
		return nil, fmt.Errorf("the server %q now has another folder, env, sandbox, headers or config file than when this draft was made; %s", draft.Server, advice)
	}
	if b.Sandbox != nil { // a sandbox treats a cwd differently from our own folder
		return nil, fmt.Errorf("this draft was made in another folder; %s", advice)
	}
	cfg, options := *settings.Config, p.options
	cfg.Servers, options.folder = slices.Clone(cfg.Servers), moved.Cwd
	for i := range cfg.Servers {
		if server := &cfg.Servers[i]; server.Name == draft.Server {
			server.Env = moved.Env
		} else {
			server.Disabled = true
		}
	}
	return New(ctx, &cfg, options)
}

// canRun says why no yes could release the draft here and now.
func (c *call) canRun(draft approval.Draft, now approval.Question) error {
	switch v := &c.verdict; {
	case now.Server != draft.Server || now.Definition != draft.Definition || c.tool.def.changed:
		return errors.New("its tool has changed since it was saved")
	case v.Decision == gate.Deny && !v.Runs():
		return errors.New(v.Reason)
	case draft.Unconfirmed:
	case now.Place.Digest != draft.Place.Digest:
		return errors.New("its server does not run where the draft was made; restart mcpgate, or discard the draft")
	case now.Paths != draft.Paths && !slices.Equal(now.Roots, draft.Roots):
		return errors.New("its paths depend on the folders that its client gave to the server; release it while that client is connected, or have the call made again with absolute paths")
	}
	return nil
}

// claim takes the draft. A budget that stops the call leaves it waiting.
func (c *call) claim(id string, answer approval.Answer, now approval.Question) error {
	if err := c.checkBudgets(); err != nil {
		return err
	}
	params, err := c.session.proxy.desk.ClaimDraft(c.request.Detach(), id, answer, now)
	if err != nil {
		return err
	}
	exact := wire.JSON(params).Get("arguments")
	if wire.Digest(exact) != wire.Digest(c.arguments) {
		return errors.New("its arguments are not those that were shown")
	}
	c.request.Params, c.arguments = params, exact
	c.approved, c.approver = &now, fmt.Sprintf("%s (%s, draft %s)", answer.By.Name, answer.Via, id)
	return nil
}
