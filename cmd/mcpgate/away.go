package main

import (
	"fmt"
	"time"

	"github.com/spf13/cobra"

	"github.com/mcpgate/mcpgate/internal/approval"
	"github.com/mcpgate/mcpgate/internal/document/shape"
)

func awayCommand(a *app) *cobra.Command {
	return &cobra.Command{
		Use:   "away [DURATION | off]",
		Short: "Save the calls that would ask as drafts, while you are away",
		Long: "While you are away, a call that would ask is saved as a draft at once, and the\n" +
			"agent is told to go on without it. With no argument, say whether you are away.",
		Example: "  mcpgate away 2h\n  mcpgate away off\n  mcpgate drafts review",
		Args:    cobra.MaximumNArgs(1),
		RunE:    a.withApprovals(away),
	}
}

func away(cmd *cobra.Command, args []string, approvals *approval.Service) error {
	ctx, out := cmd.Context(), cmd.OutOrStdout()
	if len(args) == 1 {
		lasts, ok := shape.ParseDuration(args[0])
		if args[0] != "off" && (!ok || lasts > approval.MaxAway) {
			return usagef("%q: %v, or \"off\"", args[0], approval.ErrBadAway)
		}
		if err := approvals.SetAway(ctx, approval.Owner(), lasts); err != nil {
			return err
		}
	}
	until, err := approvals.Away(ctx, approval.Owner())
	if err != nil {
		return err
	}
	if until.IsZero() {
		fmt.Fprintln(out, "You are not away: calls ask as usual.")
	} else {
		fmt.Fprintf(out, "You are away until %s. Calls that would ask are saved as drafts; `mcpgate away off` ends that.\n", until.Local().Format(time.DateTime))
	}
	drafts, err := waitingDrafts(ctx, approvals)
	if len(drafts) > 0 {
		fmt.Fprintf(out, "Drafts waiting: %d. Go through them with `mcpgate drafts review`, or in `mcpgate console`.\n", len(drafts))
	}
	return err
}
