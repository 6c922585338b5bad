package main

import (
	"fmt"
	"time"

	"github.com/spf13/cobra"

	"github.com/mcpgate/mcpgate/internal/approval"
)

func draftsCommand(a *app) *cobra.Command {
	cmd := &cobra.Command{
		Use:   "drafts",
		Short: "List the calls that were saved instead of run",
		Args:  cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			return a.withDesk(cmd.Context(), func(desk *approval.Desk) error { return listDrafts(cmd, desk) })
		},
	}
	addJSONFlag(cmd)
	cmd.Flags().Bool("all", false, "also list released and discarded drafts")
	cmd.AddCommand(draftsShowCommand(a), draftsDiscardCommand(a))
	return cmd
}

func listDrafts(cmd *cobra.Command, desk *approval.Desk) error {
	all, err := cmd.Flags().GetBool("all")
	if err != nil {
		return err
	}
	drafts, err := desk.Drafts(cmd.Context(), approval.Owner())
	if err != nil {
		return err
	}
	out, listed := newPrinter(cmd, "ID", "SAVED", "PRINCIPAL", "TOOL", "STATE", "OUTCOME", "WHY"), false
	for _, d := range drafts {
		if all || d.State == approval.DraftWaiting {
			out.row(d, d.ID, d.Created.Local().Format(time.DateTime), d.Principal, d.Tool, string(d.State), d.Outcome, d.Reason)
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
			return a.withDesk(cmd.Context(), func(desk *approval.Desk) error {
				draft, err := desk.Draft(cmd.Context(), approval.Owner(), args[0])
				if err != nil {
					return fmt.Errorf("%s: %w; see `mcpgate drafts`", args[0], err)
				}
				_, err = fmt.Fprintf(cmd.OutOrStdout(), "This draft is %s.\n%s", draft.State, draft.Text(terminalLayout(0)))
				return err
			})
		},
	}
}

func draftsDiscardCommand(a *app) *cobra.Command {
	return &cobra.Command{
		Use:   "discard ID...",
		Short: "Drop drafts without running them",
		Args:  cobra.MinimumNArgs(1),
		RunE: func(cmd *cobra.Command, ids []string) error {
			return a.withDesk(cmd.Context(), func(desk *approval.Desk) error {
				return forEachID(cmd, ids, "Discarded", func(id string) error { return desk.DiscardDraft(cmd.Context(), approval.Owner(), id) })
			})
		},
	}
}
