package main

import (
	"context"
	"fmt"
	"slices"
	"time"

	"github.com/spf13/cobra"

	"github.com/mcpgate/mcpgate/internal/approval"
	"github.com/mcpgate/mcpgate/internal/store"
)

// withApprovals runs use on the approval service of the user's config.
func (a *app) withApprovals(ctx context.Context, use func(*approval.Service) error) error {
	return a.withStore(ctx, func(s *store.Store) error { return use(approval.New(s, a.log)) })
}

func approvalsCommand(a *app) *cobra.Command {
	cmd := &cobra.Command{
		Use:   "approvals",
		Short: "List the calls that wait for a person",
		Args:  cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			return a.withApprovals(cmd.Context(), func(approvals *approval.Service) error { return listQuestions(cmd, approvals) })
		},
	}
	addJSONFlag(cmd)
	cmd.AddCommand(approvalsWatchCommand(a), &cobra.Command{
		Use:   "show ID",
		Short: "Show all of a waiting call",
		Args:  cobra.ExactArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			return a.withApprovals(cmd.Context(), func(approvals *approval.Service) error { return showQuestion(cmd, approvals, args[0]) })
		},
	})
	return cmd
}

func listQuestions(cmd *cobra.Command, approvals *approval.Service) error {
	questions, err := approvals.Questions(cmd.Context(), approval.Owner())
	if err != nil {
		return err
	}
	out := newPrinter(cmd, "ID", "PRINCIPAL", "SERVER", "TOOL", "LEVEL", "EXPIRES IN", "WHY")
	for _, q := range questions {
		level := ""
		if q.Level != 0 {
			level = q.Level.String()
		}
		out.row(q, q.ID, q.Principal, q.Server, q.Tool, level, time.Until(q.Expires).Round(time.Second).String(), q.Reason)
	}
	if len(questions) == 0 && !out.json {
		cmd.PrintErrln("Nothing is waiting.")
	}
	return out.flush()
}

func showQuestion(cmd *cobra.Command, approvals *approval.Service, id string) error {
	questions, err := approvals.Questions(cmd.Context(), approval.Owner())
	if err != nil {
		return err
	}
	i := slices.IndexFunc(questions, func(q approval.Question) bool { return q.ID == id })
	if i < 0 {
		return fmt.Errorf("nothing is waiting with the id %q: `mcpgate approvals` lists what is", id)
	}
	_, err = fmt.Fprint(cmd.OutOrStdout(), questions[i].Text(terminalLayout(0)))
	return err
}
