package main

import (
	"cmp"
	"fmt"
	"strings"

	"github.com/spf13/cobra"

	"github.com/mcpgate/mcpgate/internal/approval"
)

func draftsCommand(a *app) *cobra.Command {
	cmd := &cobra.Command{
		Use:   "drafts",
		Short: "List the calls that were saved instead of run",
		Args:  cobra.NoArgs,
		RunE:  a.withApprovals(listDrafts),
	}
	addJSONFlag(cmd)
	cmd.Flags().Bool("all", false, "also list released and discarded drafts")
	release := &cobra.Command{
		Use:   "release ID [-- CMD...]",
		Short: "Show a draft and, on your yes, run it",
		Long: "Show a draft and, on your yes, run it once and print its result. It needs a real\n" +
			"terminal, and the config or the command of the server that the draft is for.",
		Args: argsBeforeDash(cobra.ExactArgs(1)),
		RunE: a.releaseDraft,
	}
	addWrapFlags(release)
	review := &cobra.Command{
		Use:   "review [-- CMD...]",
		Short: "Go through the waiting drafts, and release or discard each",
		Args:  argsBeforeDash(cobra.NoArgs),
		RunE:  a.reviewDrafts,
	}
	addWrapFlags(review)
	cmd.AddCommand(review, release, &cobra.Command{
		Use:   "show ID",
		Short: "Show all of a draft",
		Args:  cobra.ExactArgs(1),
		RunE:  a.withApprovals(showDraft),
	}, &cobra.Command{
		Use:   "discard ID...",
		Short: "Drop drafts without running them",
		Args:  cobra.MinimumNArgs(1),
		RunE:  a.forEachID("Discarded", (*approval.Service).DiscardDraft),
	})
	return cmd
}

func listDrafts(cmd *cobra.Command, _ []string, approvals *approval.Service) error {
	all, _ := cmd.Flags().GetBool("all") // the command has the flag
	drafts, err := approvals.Drafts(cmd.Context(), approval.Owner())
	if err != nil {
		return err
	}
	out := newPrinter(cmd, "ID", "SAVED", "PRINCIPAL", "CLIENT", "FOLDER", "TOOL", "STATE", "WHAT")
	out.table.leaveOutIfNarrow("CLIENT", "TOOL")
	for _, d := range drafts {
		if all || d.State == approval.DraftWaiting {
			out.row(d, d.ID, out.table.time(d.Created), d.Principal, d.Client, cmp.Or(d.Place.Folder, d.ClientFolder), d.Tool,
				strings.TrimSuffix(string(d.State)+": "+d.Outcome, ": "), d.Headline(whatWidth))
		}
	}
	return out.flushOr("No draft is waiting.")
}

func showDraft(cmd *cobra.Command, args []string, approvals *approval.Service) error {
	draft, err := approvals.Draft(cmd.Context(), approval.Owner(), args[0])
	if err != nil {
		return fmt.Errorf("%s: %w; see `mcpgate drafts`", args[0], err)
	}
	_, err = fmt.Fprintf(cmd.OutOrStdout(), "This draft is %s.\n%s", draft.State, draft.Text(terminalLayout(0)))
	return err
}
