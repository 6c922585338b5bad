package admit

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/mcpgate/mcpgate/gate"
	"github.com/mcpgate/mcpgate/internal/approval"
	"github.com/mcpgate/mcpgate/internal/store"
	"github.com/mcpgate/mcpgate/internal/webhook"
	"github.com/mcpgate/mcpgate/internal/wire"
)

// saveDraft gives why in its refusal, and next unless that is "".
func (c *Call) saveDraft(why, next string) error {
	s := c.session
	if s.about.Parks {
		return &Refusal{
			Status: gate.Denied, Reason: why + " mcpgate cannot run a client's own tool later, so it keeps no draft of one.",
			Next: cmp.Or(next, "Do not try this another way. Tell the user what you would have done."),
		}
	}
	if s.options.Masker.HasSecret(c.Arguments) {
		return &Refusal{
			Status: gate.Denied, Reason: why + " It would be saved as a draft, but its arguments hold a secret, and those are never stored.",
			Next: "Make the call again without the secret.",
		}
	}
	c.foreseeUndo()
	question := c.question(c.Tool, c.Verdict)
	question.Groups = s.about.Principal.Groups
	exact := wire.Object("name", wire.Quote(c.Name)).With("arguments", c.Arguments)
	if len(c.Arguments) == 0 {
		exact = exact.With("arguments", wire.Empty)
	}
	draft, err := s.options.Approvals.SaveDraft(c.caller.Detach(), question, exact)
	if errors.Is(err, approval.ErrTooManyDrafts) {
		reason := s.options.Config().Advise(err.Error()+".", "Too many drafts are already waiting.")
		return &Refusal{Status: gate.Denied, Reason: reason, Next: "Tell the user."}
	} else if err != nil {
		return err
	}
	s.announce(draft.Question, webhook.AnnounceDraft)
	cfg, where := s.options.Config(), "The user can release or discard it with `mcpgate drafts` or in `mcpgate console`."
	return &Refusal{
		Status: gate.Drafted, Draft: draft.ID, Reason: fmt.Sprintf("%s It was saved as draft %s.", why, draft.ID),
		Next: strings.TrimSpace("Do not make the call again. " + cfg.Advise(where, "It is released or discarded "+byWhom(cfg)+".") + " " + next),
	}
}

// ReviseDraft brings the draft of this call up to date with the files and the policy. It runs nothing.
func (c *Call) ReviseDraft(draft approval.Draft) (approval.Draft, error) {
	if err := c.decide(); err != nil {
		return draft, c.draftUnreachable()
	}
	c.foreseeUndo()
	now := c.questionNow()
	if err := c.checkDraft(draft, now); err != nil {
		return draft, err
	}
	draft, _, err := c.session.options.Approvals.ReviseDraft(c.caller.Detach(), approval.Owner(), draft.ID, now)
	return draft, err
}

// AdmitDraft is [Call.Admit] with a person's yes to the draft of this call in place of a question,
// so a policy that has come to deny the call still does. Unless claimed, the draft is still
// waiting and the error says why. Otherwise c.Arguments are now the exact ones that were saved.
func (c *Call) AdmitDraft(draft approval.Draft, yes approval.Answer) (claimed bool, err error) {
	c.session.releases.Store(true)
	// The record names the client and the folder that the call came from, not the process that releases it.
	c.session.origin.Store(&origin{Origin: store.Origin{Client: cmp.Or(draft.Client, "draft"), Folder: cmp.Or(draft.ClientFolder, draft.Place.Folder)}, settled: true})
	unclaimed := c.draftUnreachable()
	err = c.admit(func() error {
		if unclaimed = c.claimDraft(draft, yes); unclaimed != nil {
			return &Refusal{Status: gate.Denied, Reason: fmt.Sprintf("Draft %s was not released: %v", draft.ID, unclaimed)}
		}
		return nil
	})
	return unclaimed == nil, cmp.Or(unclaimed, err)
}

func (c *Call) draftUnreachable() error {
	return errors.New("its server or its tool is not there now; " + c.session.options.Config().Advise("run `mcpgate check`", "tell whoever runs mcpgate"))
}

// checkDraft says why no yes could release the draft here and now.
func (c *Call) checkDraft(draft approval.Draft, now approval.Question) error {
	switch v := &c.Verdict; {
	case now.Server != draft.Server || now.Definition != draft.Definition || c.Tool.Definition.Changed:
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

// claimDraft takes the draft. A budget that stops the call leaves it waiting.
func (c *Call) claimDraft(draft approval.Draft, yes approval.Answer) error {
	c.foreseeUndo()
	now := c.questionNow()
	if err := c.checkDraft(draft, now); err != nil {
		return err
	}
	if err := c.checkBudgets(); err != nil {
		return err
	}
	saved, err := c.session.options.Approvals.ClaimDraft(c.caller.Detach(), draft.ID, yes, now)
	if err != nil {
		return err
	}
	exact := wire.JSON(saved).Get("arguments")
	if wire.Digest(exact) != wire.Digest(c.Arguments) {
		return errors.New("its arguments are not those that were shown")
	}
	c.Arguments, c.approved, c.approver = exact, &now, fmt.Sprintf("%s (%s, draft %s)", yes.By.Name, yes.Via, draft.ID)
	return nil
}
