package main

import (
	"errors"
	"fmt"
	"time"

	"github.com/spf13/cobra"

	"github.com/mcpgate/mcpgate/internal/store"
)

func auditVerifyCommand(a *app) *cobra.Command {
	var kept store.Head
	cmd := &cobra.Command{
		Use:   "verify",
		Short: "Check that no record was edited or removed",
		Long: "Check the hash chain, and name the first record that was edited or is missing.\n" +
			"Keep the head that this prints somewhere else, and give it as --head later:\n" +
			"only that shows a chain that was cut short or written anew.",
		Args: cobra.NoArgs,
		RunE: a.withStore(func(cmd *cobra.Command, _ []string, s *store.Store) error {
			verified, err := s.Verify(cmd.Context(), kept)
			if broken, ok := errors.AsType[*store.BreakError](err); ok {
				return printBreak(newPrinter(cmd), broken)
			}
			if err != nil {
				return err
			}
			return printVerified(newPrinter(cmd), verified)
		}),
	}
	cmd.Flags().Func("head", "a `head` printed earlier, which the chain must still contain", func(text string) (err error) {
		kept, err = store.ParseHead(text)
		return err
	})
	addJSONFlag(cmd)
	return cmd
}

func printBreak(out *printer, broken *store.BreakError) error {
	out.row(struct {
		OK      bool   `json:"ok"`
		ID      int64  `json:"id"`
		Problem string `json:"problem"`
	}{false, broken.ID, broken.Error()}, "Verification failed: "+broken.Error()+".")
	return out.verdict(false)
}

func printVerified(out *printer, verified store.Verified) error {
	out.row(struct {
		OK            bool      `json:"ok"`
		Records       int64     `json:"records"`
		Head          string    `json:"head"`
		PrunedThrough int64     `json:"pruned_through,omitzero"`
		PrunedAt      time.Time `json:"pruned_at,omitzero"`
	}{true, verified.Records, verified.Head.String(), verified.PrunedThrough, verified.PrunedAt.UTC()})
	out.linef("The chain is whole: %s.", countRecords(verified.Records))
	if verified.PrunedThrough > 0 {
		out.linef("Records up to %d were pruned at %s.", verified.PrunedThrough, verified.PrunedAt.Format(time.DateTime))
	}
	out.linef("Head: %s", verified.Head)
	return out.flush()
}

func auditPruneCommand(a *app) *cobra.Command {
	var age time.Duration
	cmd := &cobra.Command{
		Use:     "prune --older-than AGE",
		Short:   "Remove old records, keeping the chain valid",
		Example: "  mcpgate audit prune --older-than 90d",
		Args:    cobra.NoArgs,
		RunE: a.withStore(func(cmd *cobra.Command, _ []string, s *store.Store) error {
			removed, err := s.Prune(cmd.Context(), time.Now().Add(-age))
			if err != nil {
				return fmt.Errorf("prune stopped after %s: %w", countRecords(removed), err)
			}
			out := newPrinter(cmd)
			out.row(struct {
				Removed int64 `json:"removed"`
			}{removed}, fmt.Sprintf("Removed %s.", countRecords(removed)))
			return out.flush()
		}),
	}
	cmd.Flags().Func("older-than", "remove records of more than this `age`, such as 12h or 90d", func(text string) (err error) {
		age, err = parseAge(text)
		return err
	})
	_ = cmd.MarkFlagRequired("older-than") // it fails only for a flag that is absent
	addJSONFlag(cmd)
	return cmd
}

func countRecords(n int64) string {
	if n == 1 {
		return "1 record"
	}
	return fmt.Sprintf("%d records", n)
}
