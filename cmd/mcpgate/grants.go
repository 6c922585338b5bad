package main

import (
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
		RunE: func(cmd *cobra.Command, _ []string) error {
			return a.withApprovals(cmd.Context(), func(approvals *approval.Service) error { return listGrants(cmd, approvals) })
		},
	}
	addJSONFlag(cmd)
	cmd.AddCommand(&cobra.Command{
		Use:   "revoke ID...",
		Short: "Take back grants or trust, at once and in every process",
		Args:  cobra.MinimumNArgs(1),
		RunE: func(cmd *cobra.Command, ids []string) error {
			return a.withApprovals(cmd.Context(), func(approvals *approval.Service) error {
				return forEachID(cmd, ids, "Revoked", func(id string) error { return approvals.Revoke(cmd.Context(), approval.Owner(), id) })
			})
		},
	})
	return cmd
}

func listGrants(cmd *cobra.Command, approvals *approval.Service) error {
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
	if len(grants) == 0 && !out.json {
		cmd.PrintErrln("There are no grants.")
	}
	return out.flush()
}

// forEachID carries on past a failure, so that one mistyped id does not leave the others standing.
func forEachID(cmd *cobra.Command, ids []string, done string, do func(id string) error) error {
	var failures []error
	for _, id := range ids {
		if err := do(id); err != nil {
			failures = append(failures, fmt.Errorf("%s: %w; see `%s`", id, err, cmd.Parent().CommandPath()))
		} else {
			cmd.PrintErrf("%s %s.\n", done, id)
		}
	}
	return errors.Join(failures...)
}
