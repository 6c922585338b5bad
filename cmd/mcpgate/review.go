package main

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/mcpgate/mcpgate/internal/approval"
)

func reviewCommand(a *app) *cobra.Command {
	cmd := &cobra.Command{
		Use:   "review [SERVER...]",
		Short: "See how servers' tools have changed, and accept the changes",
		Long: "Review shows one diff for each server whose tools differ from those pinned, and\n" +
			"asks whether to accept it. Without a terminal it only shows, and exits 1 if\n" +
			"any change is waiting.",
		RunE: a.withApprovals(reviewChanges),
	}
	addJSONFlag(cmd)
	return cmd
}

func reviewChanges(cmd *cobra.Command, servers []string, approvals *approval.Service) error {
	changes, err := approvals.Changes(cmd.Context())
	if err != nil {
		return err
	}
	if len(servers) > 0 {
		changes = slices.DeleteFunc(changes, func(c *approval.Change) bool { return !slices.Contains(servers, c.Server) })
	}
	switch out := newPrinter(cmd); {
	case out.json:
		for _, change := range changes {
			out.row(change)
		}
		return out.flush()
	case len(changes) == 0:
		if len(servers) > 0 {
			cmd.PrintErrln("No change is waiting for a server of that name; `mcpgate review` alone shows all.")
		} else {
			cmd.PrintErrln("No change is waiting.")
		}
		return nil
	case !atTerminal():
		for _, change := range changes {
			if _, err := fmt.Fprintln(cmd.OutOrStdout(), change.Question(approval.LocalPrincipal, "").Text(approval.Layout{})); err != nil {
				return err
			}
		}
		return errors.New("accepting changed tools needs a real terminal: run `mcpgate review` in one, or use `mcpgate console`")
	}
	return offerChanges(cmd.Context(), approvals, changes)
}

func offerChanges(ctx context.Context, approvals *approval.Service, changes []*approval.Change) error {
	t, err := openTerminal("accepting changed tools")
	if err != nil {
		return err
	}
	for _, change := range changes {
		q := change.Question(approval.LocalPrincipal, "")
		t.show(q, 0)
		reply, err := t.ask(ctx, q.Title()+" [once/no]")
		if err != nil {
			return err
		}
		if !slices.Contains([]string{"y", "yes", "o", string(approval.Once)}, strings.ToLower(reply)) {
			t.printf("Not accepted. Changed tools stay quarantined, and new ones untrusted.")
			continue
		}
		if err := approvals.Accept(ctx, change); err != nil {
			return err
		}
		t.printf("Accepted.")
	}
	return nil
}
