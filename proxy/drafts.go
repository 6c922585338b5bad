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
	"github.com/mcpgate/mcpgate/internal/front"
	"github.com/mcpgate/mcpgate/internal/store"
	"github.com/mcpgate/mcpgate/internal/webhook"
	"github.com/mcpgate/mcpgate/internal/wire"
)

func (c *call) saveDraft() error {
	if c.session.proxy.masker.HasSecret(c.arguments) {
		return &refusal{
			status: gate.Denied, reason: c.verdict.Reason + " It would be saved as a draft, but its arguments hold a secret, and those are never stored.",
			next: "Make the call again without the secret.",
		}
	}
	question := c.question()
	question.Groups = c.session.front.Principal.Groups
	draft, err := c.session.proxy.desk.SaveDraft(c.request.Context(), question, callParams(c.name, json.RawMessage(c.arguments)))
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

// ReleaseDraft runs a saved draft on a person's yes, and returns the tool's
// result. A draft runs at most once.
func (p *Proxy) ReleaseDraft(ctx context.Context, id string, yes Answer) (json.RawMessage, error) {
	answer, err := p.answerOf(ctx, yes, approval.Owner())
	if err != nil {
		return nil, err
	}
	result, _, err := p.releaseDraft(ctx, id, approval.AnswerIn(ctx, answer))
	return json.RawMessage(result), err
}

// releaseDraft takes the one path of a call. The release stands in for its
// approval, and a policy that has come to deny the call still does.
func (p *Proxy) releaseDraft(ctx context.Context, id string, answer approval.Answer) (result wire.JSON, outcome string, err error) {
	draft, err := p.desk.Draft(ctx, answer.By, id)
	if err != nil {
		return nil, "", err
	}
	settings := p.settings.Load()
	if b := settings.backend(draft.Server); b == nil || b.digest != draft.ServerDigest {
		return nil, "", fmt.Errorf("the server %q of this draft is not in this config; %s", draft.Server,
			settings.advise("run `mcpgate drafts release -c FILE "+id+"` with the one that has it", "discard it, and have the call made again"))
	}
	var ended atomic.Pointer[string]
	stopped := errors.New("its server or its tool is not there now; " + settings.advise("run `mcpgate check`", "tell whoever runs mcpgate"))
	who, known := settings.checker.Now(gate.Principal{Name: draft.Principal, Groups: draft.Groups})
	if !known {
		return nil, "", fmt.Errorf("the draft is of %s, which is no longer in the config; discard it", draft.Principal)
	}
	result, err = p.directAs(ctx, who, "tools/call", callParams(draft.Tool, draft.Arguments), func(s *session, r *front.Request) {
		c := s.newCall(r)
		c.ended = func(outcome string) { ended.Store(&outcome) }
		c.run(func() error {
			if stopped = c.claim(draft, answer); stopped != nil {
				return &refusal{status: gate.Denied, reason: fmt.Sprintf("Draft %s was not released: %v", id, stopped)}
			}
			return nil
		})
	})
	if stopped != nil {
		return nil, "", fmt.Errorf("the draft was not released: %w", stopped)
	}
	outcome = store.OutcomeUnknown
	if seen := ended.Load(); seen != nil {
		outcome = *seen
	}
	ctx, cancel := storeContext()
	defer cancel()
	if unsaved := p.desk.FinishDraft(ctx, id, outcome); unsaved != nil {
		p.log.Warn("a draft's outcome was not saved; it is in the audit record", "draft", id, "error", unsaved)
	}
	return result, outcome, err
}

// claim takes the draft. A policy or a budget that stops the call leaves it waiting.
func (c *call) claim(draft approval.Draft, answer approval.Answer) error {
	switch v := &c.verdict; {
	case c.tool.subject(c.session).Definition != draft.Definition || c.tool.def.changed:
		return errors.New("its tool has changed since it was saved")
	case v.Runs():
	case v.Decision == gate.Deny:
		return errors.New(v.Reason)
	case v.Decision == gate.RequireStrongerAuth, v.Typed, v.NoSelfApproval && !draft.NoSelfApproval,
		len(v.Approvers) > 0 && !slices.Equal(v.Approvers, draft.Approvers):
		return errors.New("the policy now asks for more than it did; discard the draft, and have the call made again")
	}
	if err := c.checkBudgets(); err != nil {
		return err
	}
	params, err := c.session.proxy.desk.ClaimDraft(c.request.Context(), draft.ID, answer)
	if err != nil {
		return err
	}
	exact := wire.JSON(params).Get("arguments")
	if wire.Digest(exact) != wire.Digest(c.arguments) {
		return errors.New("its arguments are not those that were shown")
	}
	c.request.Params, c.arguments = params, exact
	c.approver = fmt.Sprintf("%s (%s, draft %s)", answer.By.Name, answer.Via, draft.ID)
	return nil
}
