package proxy

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"

	"github.com/mcpgate/mcpgate/gate"
	"github.com/mcpgate/mcpgate/internal/admit"
	"github.com/mcpgate/mcpgate/internal/approval"
	"github.com/mcpgate/mcpgate/internal/approval/place"
	"github.com/mcpgate/mcpgate/internal/compiled"
	"github.com/mcpgate/mcpgate/internal/wire"
)

// ErrDraftChanged means that a draft would no longer do what the person was
// shown. It stays waiting: show them [Proxy.ReviewDraft], and ask again.
var ErrDraftChanged = approval.ErrDraftChanged

// ReviewDraft brings a waiting draft up to date with the files and the policy,
// and returns what a person must see before it is released.
func (p *Proxy) ReviewDraft(ctx context.Context, id string) (q Question, err error) {
	err = p.withDraft(ctx, approval.Owner(), id, func(s *Session, draft approval.Draft) (err error) {
		if draft, err = s.revise(ctx, draft); err == nil {
			q = publicQuestion(draft.Question)
		}
		return err
	})
	return q, err
}

// ReleaseDraft runs a saved draft on a person's yes, in the place where it was
// made, and returns the tool's result. A draft runs at most once. The yes needs
// all that it would need at a prompt; see [Proxy.ReviewDraft].
func (p *Proxy) ReleaseDraft(ctx context.Context, id string, yes Answer) (json.RawMessage, error) {
	answer, err := p.answerOf(ctx, yes, approval.Owner())
	if err != nil {
		return nil, err
	}
	return p.releaseDraft(ctx, id, approval.AnswerIn(ctx, answer))
}

func (p *Proxy) releaseDraft(ctx context.Context, id string, yes approval.Answer) (json.RawMessage, error) {
	var result wire.JSON
	var outcome string
	err := p.withDraft(ctx, yes.By, id, func(s *Session, draft approval.Draft) (err error) {
		if result, outcome, err = s.direct.Release(ctx, draft, yes); outcome != "" {
			p.reviseNext(ctx, s, draft)
		}
		return err
	})
	if outcome == "" {
		return nil, fmt.Errorf("the draft was not released: %w", err)
	}
	if unsaved := p.approvals.FinishDraft(context.Background(), id, outcome); unsaved != nil {
		p.masker.Log.Warn("a draft's outcome was not saved; it is in the audit record", "draft", id, "error", unsaved)
	}
	return json.RawMessage(result), err
}

// reviseNext brings up to date the next draft on the same files as one that has run, while its server is up.
// If that fails, its release does it.
func (p *Proxy) reviseNext(ctx context.Context, s *Session, released approval.Draft) {
	drafts, _ := p.approvals.Drafts(ctx, approval.Owner())
	i := slices.IndexFunc(drafts, func(d approval.Draft) bool {
		return d.State == approval.DraftWaiting && d.Paths != "" && d.Paths == released.Paths &&
			d.Principal == released.Principal && d.Server == released.Server && d.Place.Digest == released.Place.Digest
	})
	if i >= 0 {
		_, _ = s.revise(ctx, drafts[i])
	}
}

func (s *Session) revise(ctx context.Context, draft approval.Draft) (approval.Draft, error) {
	err := s.direct.Examine(ctx, draft.Tool, draft.Arguments, func(c *admit.Call) (err error) {
		draft, err = c.ReviseDraft(draft)
		return err
	})
	return draft, err
}

// withDraft gives use a draft, and a session of its principal in the place where it was made.
func (p *Proxy) withDraft(ctx context.Context, by approval.Person, id string, use func(*Session, approval.Draft) error) (err error) {
	draft, err := p.approvals.Draft(ctx, by, id)
	if err != nil {
		return err
	}
	who, known := p.servers.Config().Callers.Current(gate.Principal{Name: draft.Principal, Groups: draft.Groups})
	if !known {
		return fmt.Errorf("the draft is of %s, which is no longer in the config; discard it", draft.Principal)
	}
	there, err := p.proxyFor(ctx, draft)
	if err != nil {
		return err
	}
	if there != p {
		defer func() { err = errors.Join(err, there.Close()) }()
	}
	s := there.NewSession(who)
	defer s.Close()
	return use(s, draft)
}

// proxyFor returns a proxy whose server runs where draft was made: p itself or,
// if the place can be restored, a new one for the caller to close.
func (p *Proxy) proxyFor(ctx context.Context, draft approval.Draft) (*Proxy, error) {
	running := p.servers.Running()
	advice := running.Config.Advise("run `mcpgate drafts release -c FILE "+draft.ID+"` "+wire.Visible(draft.Place.Advice()), "discard it, and have the call made again")
	i := slices.IndexFunc(running.Config.Enabled, func(s *compiled.Server) bool { return s.Name == draft.Server && s.Program == draft.ServerDigest })
	if i < 0 {
		return nil, fmt.Errorf("the server %q of this draft is not in this config; %s", draft.Server, advice)
	}
	server, cfg := running.Config.Enabled[i].Server, *running.Config.Config
	if draft.Unconfirmed || place.Of(server, running.Pools[i].Origin()).Digest == draft.Place.Digest {
		return p, nil
	}
	moved := draft.Place.Restore(server)
	if place.Of(moved, place.Origin(&cfg)).Digest != draft.Place.Digest {
		return nil, fmt.Errorf("the server %q now has another folder, env, sandbox, headers or config file than when this draft was made; %s", draft.Server, advice)
	}
	if server.Sandbox != nil || server.InProcess != nil { // neither takes a cwd as it takes our own folder
		return nil, fmt.Errorf("this draft was made in another folder; %s", advice)
	}
	options := p.options
	cfg.Servers, options.folder, options.registry = slices.Clone(cfg.Servers), moved.Cwd, p.views
	for i := range cfg.Servers {
		if server := &cfg.Servers[i]; server.Name == draft.Server {
			server.Env, server.Inherited = moved.Env, moved.Inherited
		} else {
			server.Disabled = true
		}
	}
	return New(ctx, &cfg, options)
}
