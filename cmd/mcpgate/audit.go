package main

import (
	"github.com/spf13/cobra"

	"github.com/mcpgate/mcpgate/internal/store"
)

// auditTableRows is the default limit, except for an export.
const auditTableRows = 50

func auditCommand(a *app) *cobra.Command {
	var (
		filter store.Filter
		follow bool
	)
	cmd := &cobra.Command{
		Use:   "audit",
		Short: "Show the record of calls",
		Long: "Show the record of calls, the latest last. The table shows the last 50;\n" +
			"--json and --csv export all that match, unless --limit is given.",
		Example: "  mcpgate audit --search pricing.py\n  mcpgate audit show 42\n  mcpgate audit --decision deny --since 24h\n  mcpgate audit --follow\n  mcpgate audit --csv > calls.csv",
		Args:    cobra.NoArgs,
		RunE: a.withStore(func(cmd *cobra.Command, _ []string, s *store.Store) error {
			out := newAuditPrinter(cmd)
			if filter.Limit < 0 {
				return usagef("--limit is %d; give a number of records, or 0 for all", filter.Limit)
			}
			if !cmd.Flags().Changed("limit") && (follow || !out.exports()) {
				filter.Limit = auditTableRows
			}
			if err := completeSession(cmd.Context(), s, &filter); err != nil {
				return err
			}
			if follow {
				return followAudit(cmd.Context(), s, filter, out)
			}
			return listAudit(cmd, s, filter, out)
		}),
	}
	addAuditFilterFlags(cmd, &filter)
	addJSONFlag(cmd)
	cmd.Flags().Bool("csv", false, "print CSV that is safe to open in a spreadsheet")
	cmd.Flags().IntVarP(&filter.Limit, "limit", "n", 0, "show the last `n` records; 0 for all")
	cmd.Flags().BoolVarP(&follow, "follow", "f", false, "keep printing calls as they end")
	cmd.MarkFlagsMutuallyExclusive("json", "csv")
	cmd.AddCommand(auditShowCommand(a), auditVerifyCommand(a), auditReplayCommand(a), auditPruneCommand(a))
	return cmd
}

func listAudit(cmd *cobra.Command, s *store.Store, filter store.Filter, out *auditPrinter) error {
	if err := s.Each(cmd.Context(), filter, out.print); err != nil {
		return err
	}
	if err := out.flush(); err != nil || out.exports() {
		return err
	}
	switch {
	case out.printed == 0:
		cmd.PrintErrln("No records match.")
	case out.printed == filter.Limit && !cmd.Flags().Changed("limit"):
		cmd.PrintErrf("These are the last %d; --limit 0 shows all.\n", out.printed)
	}
	return nil
}
