package main

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"time"

	"github.com/spf13/cobra"

	"github.com/mcpgate/mcpgate/config"
	"github.com/mcpgate/mcpgate/internal/approval"
	"github.com/mcpgate/mcpgate/internal/approval/factor"
	"github.com/mcpgate/mcpgate/internal/store"
	"github.com/mcpgate/mcpgate/internal/wire"
	"github.com/mcpgate/mcpgate/proxy"
)

func draftsCommand(a *app) *cobra.Command {
	var all bool
	cmd := &cobra.Command{
		Use:   "drafts",
		Short: "List the calls that were saved instead of run",
		Args:  cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			return a.withApprovals(cmd.Context(), func(approvals *approval.Service) error { return listDrafts(cmd, approvals, all) })
		},
	}
	addJSONFlag(cmd)
	cmd.Flags().BoolVar(&all, "all", false, "also list released and discarded drafts")
	cmd.AddCommand(draftsShowCommand(a), draftsReleaseCommand(a), draftsDiscardCommand(a))
	return cmd
}

func listDrafts(cmd *cobra.Command, approvals *approval.Service, all bool) error {
	drafts, err := approvals.Drafts(cmd.Context(), approval.Owner())
	if err != nil {
		return err
	}
	out, listed := newPrinter(cmd, "ID", "SAVED", "PRINCIPAL", "CLIENT", "FOLDER", "TOOL", "STATE", "OUTCOME", "WHY"), false
	for _, d := range drafts {
		if all || d.State == approval.DraftWaiting {
			out.row(d, d.ID, d.Created.Local().Format(time.DateTime), d.Principal, d.Client, cmp.Or(d.Place.Folder, d.ClientFolder), d.Tool, string(d.State), d.Outcome, d.Reason)
			listed = true
		}
	}
	if !listed && !out.json {
		cmd.PrintErrln("No draft is waiting.")
	}
	return out.flush()
}

func draftsShowCommand(a *app) *cobra.Command {
	return &cobra.Command{
		Use:   "show ID",
		Short: "Show all of a draft",
		Args:  cobra.ExactArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			return a.withApprovals(cmd.Context(), func(approvals *approval.Service) error {
				draft, err := approvals.Draft(cmd.Context(), approval.Owner(), args[0])
				if err != nil {
					return fmt.Errorf("%s: %w; see `mcpgate drafts`", args[0], err)
				}
				_, err = fmt.Fprintf(cmd.OutOrStdout(), "This draft is %s.\n%s", draft.State, draft.Text(terminalLayout(0)))
				return err
			})
		},
	}
}

func draftsReleaseCommand(a *app) *cobra.Command {
	cmd := &cobra.Command{
		Use:   "release ID [-- CMD...]",
		Short: "Show a draft and, on your yes, run it",
		Long: "Show a draft and, on your yes, run it once and print its result. It needs a real\n" +
			"terminal, and the config or the command of the server that the draft is for.",
		Args: argsBeforeDash(cobra.ExactArgs(1)),
		RunE: a.releaseDraft,
	}
	addWrapFlags(cmd)
	return cmd
}

func (a *app) releaseDraft(cmd *cobra.Command, args []string) error {
	ctx, id := cmd.Context(), args[0]
	t, err := openTerminal("releasing a draft")
	if err != nil {
		return err
	}
	cfg, err := a.serversConfig(cmd, args)
	if err != nil {
		return err
	}
	var result json.RawMessage
	err = withStoreOf(ctx, cfg, func(s *store.Store) error {
		approvals := approval.New(s, a.log)
		if _, err := waitingDraft(ctx, approvals, id); err != nil {
			return fmt.Errorf("%s: %w; see `mcpgate drafts`", id, err)
		}
		return withProxy(ctx, cfg, proxy.Options{Logger: a.debugLog(ctx)}, func(p *proxy.Proxy) (err error) {
			for {
				if result, err = t.release(ctx, p, approvals, factor.New(s), id); !errors.Is(err, proxy.ErrDraftChanged) {
					return err
				}
				t.sayf("Not yet: %v.", errors.Unwrap(err))
			}
		})
	})
	if errors.Is(err, errPutOff) || errors.Is(err, errInputEnded) {
		t.sayf("Not released. The draft is kept; `mcpgate drafts discard %s` drops it.", id)
		return errReported
	}
	if err != nil {
		return err
	}
	return printResult(cmd, wire.JSON(result))
}

// release shows a draft as it would run now, and runs it on a yes.
func (t *terminal) release(ctx context.Context, p *proxy.Proxy, approvals *approval.Service, factors *factor.Service, id string) (json.RawMessage, error) {
	if _, err := p.ReviewDraft(ctx, id); err != nil {
		return nil, fmt.Errorf("the draft cannot be released: %w", err)
	}
	draft, err := waitingDraft(ctx, approvals, id)
	if err != nil {
		return nil, err
	}
	answer, err := t.answerTo(ctx, factors, draft.Question)
	if err != nil {
		return nil, err
	}
	if answer.Choice == approval.No {
		return nil, errPutOff
	}
	return p.ReleaseDraft(approval.WithAnswer(ctx, answer), id, proxy.Answer{})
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

// runDraft runs cfg's servers for as long as one draft takes.
func (a *app) runDraft(ctx context.Context, cfg *config.Config, id string, yes approval.Answer) (result json.RawMessage, err error) {
	err = withProxy(ctx, cfg, proxy.Options{Logger: a.debugLog(ctx)}, func(p *proxy.Proxy) (err error) {
		result, err = p.ReleaseDraft(approval.WithAnswer(ctx, yes), id, proxy.Answer{})
		return err
	})
	return result, err
}

func draftsDiscardCommand(a *app) *cobra.Command {
	return &cobra.Command{
		Use:   "discard ID...",
		Short: "Drop drafts without running them",
		Args:  cobra.MinimumNArgs(1),
		RunE: func(cmd *cobra.Command, ids []string) error {
			return a.withApprovals(cmd.Context(), func(approvals *approval.Service) error {
				return forEachID(cmd, ids, "Discarded", func(id string) error { return approvals.DiscardDraft(cmd.Context(), approval.Owner(), id) })
			})
		},
	}
}
