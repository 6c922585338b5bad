package main

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"

	"github.com/spf13/cobra"

	"github.com/mcpgate/mcpgate/config"
	"github.com/mcpgate/mcpgate/internal/approval"
	"github.com/mcpgate/mcpgate/internal/approval/factor"
	"github.com/mcpgate/mcpgate/internal/store"
	"github.com/mcpgate/mcpgate/internal/wire"
	"github.com/mcpgate/mcpgate/proxy"
)

// errRefused reports a draft to which the person said no.
var errRefused = errors.New("refused")

// releaser shows drafts in a terminal, and runs them on a yes.
type releaser struct {
	*terminal
	app       *app
	cmd       *cobra.Command
	args      []string
	approvals *approval.Service
	factors   *factor.Service
}

func (a *app) withReleaser(cmd *cobra.Command, args []string, use func(context.Context, *releaser) error) error {
	t, err := openTerminal("releasing a draft")
	if err != nil {
		return err
	}
	return a.withStore(func(cmd *cobra.Command, args []string, s *store.Store) error {
		return use(cmd.Context(), &releaser{t, a, cmd, args, approval.New(s, a.log), factor.New(s)})
	})(cmd, args)
}

func (a *app) releaseDraft(cmd *cobra.Command, args []string) error {
	return a.withReleaser(cmd, args, func(ctx context.Context, r *releaser) error {
		err := r.release(ctx, args[0])
		if errors.Is(err, errRefused) || errors.Is(err, errPostponed) || errors.Is(err, errInputEnded) {
			r.printf("Not released. The draft is kept; `mcpgate drafts discard %s` drops it.", args[0])
			return errReported
		}
		return err
	})
}

// reviewDrafts goes oldest first, since a later call may build on an earlier one.
func (a *app) reviewDrafts(cmd *cobra.Command, args []string) error {
	return a.withReleaser(cmd, args, func(ctx context.Context, r *releaser) error {
		drafts, err := waitingDrafts(ctx, r.approvals)
		if err != nil {
			return err
		}
		for i, draft := range drafts {
			r.printf(`Draft %d of %d, %s: "once" runs, "no" discards, "later" keeps.`, i+1, len(drafts), draft.ID)
			switch err := r.release(ctx, draft.ID); {
			case errors.Is(err, errInputEnded), ctx.Err() != nil:
				return nil
			case errors.Is(err, errRefused):
				if err := r.approvals.DiscardDraft(ctx, approval.Owner(), draft.ID); err != nil {
					r.printf("Not discarded: %v.", err)
				} else {
					r.printf("Discarded.")
				}
			case errors.Is(err, errPostponed):
				r.printf("Kept.")
			case errors.Is(err, errReported):
				r.printf("It ran, and the tool reported an error.")
			case err != nil:
				r.printf("%v", err)
			default:
				r.printf("Released.")
			}
			fmt.Println()
		}
		if drafts, err = waitingDrafts(ctx, r.approvals); err == nil {
			r.printf("Drafts waiting: %d.", len(drafts))
		}
		return err
	})
}

// release starts a draft's server, asks until the draft holds still, and prints the result.
func (r *releaser) release(ctx context.Context, id string) error {
	if _, err := waitingDraft(ctx, r.approvals, id); err != nil {
		return fmt.Errorf("%s: %w; see `mcpgate drafts`", id, err)
	}
	cfg, err := r.config(ctx, id)
	if err != nil {
		return err
	}
	var result json.RawMessage
	err = withProxy(ctx, cfg, proxy.Options{Logger: r.app.debugLog(ctx)}, func(p *proxy.Proxy) (err error) {
		for {
			if result, err = r.askAndRun(ctx, p, id); !errors.Is(err, proxy.ErrDraftChanged) {
				return err
			}
			r.printf("Not yet: %v.", errors.Unwrap(err))
		}
	})
	if err != nil {
		return err
	}
	return printResult(r.cmd, wire.JSON(result))
}

func (r *releaser) config(ctx context.Context, id string) (*config.Config, error) {
	if flags := r.cmd.Flags(); r.cmd.ArgsLenAtDash() >= 0 || flags.Changed("trust") || flags.Changed("workspace") {
		return (&app{configPath: r.app.configPath, flags: r.app.flags}).serversConfig(r.cmd, r.args)
	}
	return r.app.draftConfig(ctx, r.approvals, id)
}

// askAndRun shows a draft as it would run now, and runs it on an approval.
func (r *releaser) askAndRun(ctx context.Context, p *proxy.Proxy, id string) (json.RawMessage, error) {
	if _, err := p.ReviewDraft(ctx, id); err != nil {
		return nil, fmt.Errorf("the draft cannot be released: %w", err)
	}
	draft, err := waitingDraft(ctx, r.approvals, id)
	if err != nil {
		return nil, err
	}
	answer, err := r.answerTo(ctx, r.factors, draft.Question)
	if err != nil {
		return nil, err
	}
	if answer.Choice == approval.No {
		if answer.Note != "" {
			r.printf("Your reason is not kept: no agent waits for a draft.")
		}
		return nil, errRefused
	}
	return p.ReleaseDraft(approval.WithAnswer(ctx, answer), id, proxy.Answer{})
}

func waitingDrafts(ctx context.Context, approvals *approval.Service) ([]approval.Draft, error) {
	drafts, err := approvals.Drafts(ctx, approval.Owner())
	return slices.DeleteFunc(drafts, func(d approval.Draft) bool { return d.State != approval.DraftWaiting }), err
}

// waitingDraft returns a draft that the user can release.
func waitingDraft(ctx context.Context, approvals *approval.Service, id string) (approval.Draft, error) {
	draft, err := approvals.Draft(ctx, approval.Owner(), id)
	switch {
	case err != nil:
		return draft, err
	case draft.State != approval.DraftWaiting:
		return draft, fmt.Errorf("it has been %s already", draft.State)
	}
	return draft, approval.Owner().MayApprove(draft.Question)
}
