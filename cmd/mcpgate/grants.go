package main

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/spf13/cobra"

	"github.com/mcpgate/mcpgate/internal/approval"
)

func grantsCommand(a *app) *cobra.Command {
	cmd := &cobra.Command{
		Use:   "grants",
		Short: "List kept answers and trusted servers",
		Args:  cobra.NoArgs,
		RunE:  a.withApprovals(listGrants),
	}
	addJSONFlag(cmd)
	cmd.AddCommand(&cobra.Command{
		Use:   "revoke ID...",
		Short: "Take back grants or trust, at once and in every process",
		Args:  cobra.MinimumNArgs(1),
		RunE:  a.forEachID("Revoked", (*approval.Service).Revoke),
	})
	return cmd
}

func listGrants(cmd *cobra.Command, _ []string, approvals *approval.Service) error {
	grants, err := approvals.Grants(cmd.Context(), approval.Owner())
	if err != nil {
		return err
	}
	out := newPrinter(cmd, "ID", "CHOICE", "PRINCIPAL", "SERVER", "TOOL", "EXPIRES", "COVERS")
	for _, g := range grants {
		expires := ""
		if !g.Expires.IsZero() {
			expires = g.Expires.Format(time.DateTime)
		}
		out.row(g, g.ID, string(g.Choice), g.Principal, g.Server, g.Tool, expires, g.Covers())
	}
	return out.flushOr("There are no grants.")
}

// forEachID makes a RunE that carries on past a failure, so that one mistyped id does not stop the others.
func (a *app) forEachID(done string, do func(*approval.Service, context.Context, approval.Person, string) error) func(*cobra.Command, []string) error {
	return a.withApprovals(func(cmd *cobra.Command, ids []string, approvals *approval.Service) (failures error) {
		for _, id := range ids {
			if err := do(approvals, cmd.Context(), approval.Owner(), id); err != nil {
				failures = errors.Join(failures, fmt.Errorf("%s: %w; see `%s`", id, err, cmd.Parent().CommandPath()))
			} else {
				cmd.PrintErrf("%s %s.\n", done, id)
			}
		}
		return failures
	})
}
