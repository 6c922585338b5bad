package main

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/spf13/cobra"

	"github.com/mcpgate/mcpgate/internal/approval"
)

func approvalsCommand(a *app) *cobra.Command {
	cmd := &cobra.Command{
		Use:   "approvals",
		Short: "List the calls that wait for a person",
		Args:  cobra.NoArgs,
		RunE:  a.withApprovals(listQuestions),
	}
	addJSONFlag(cmd)
	cmd.AddCommand(approvalsWatchCommand(a), &cobra.Command{
		Use:   "show ID",
		Short: "Show all of a waiting call",
		Args:  cobra.ExactArgs(1),
		RunE:  a.withApprovals(showQuestion),
	})
	return cmd
}

func listQuestions(cmd *cobra.Command, _ []string, approvals *approval.Service) error {
	questions, err := approvals.Questions(cmd.Context(), approval.Owner())
	if err != nil {
		return err
	}
	out := newPrinter(cmd, "ID", "ASKED", "PRINCIPAL", "FOLDER", "TOOL", "LEVEL", "WHAT")
	for _, q := range questions {
		level := ""
		if q.Level != 0 {
			level = q.Level.String()
		}
		out.row(q, q.ID, out.table.time(q.Created), q.Principal, cmp.Or(q.Place.Folder, q.ClientFolder), q.Tool, level, q.Headline(whatWidth))
	}
	return out.flushOr("Nothing is waiting.")
}

func showQuestion(cmd *cobra.Command, args []string, approvals *approval.Service) error {
	questions, err := approvals.Questions(cmd.Context(), approval.Owner())
	if err != nil {
		return err
	}
	i := slices.IndexFunc(questions, func(q approval.Question) bool { return q.ID == args[0] })
	if i < 0 {
		return fmt.Errorf("nothing is waiting with the id %q: `mcpgate approvals` lists what is", args[0])
	}
	_, err = fmt.Fprint(cmd.OutOrStdout(), questions[i].Text(terminalLayout(0)))
	return err
}
