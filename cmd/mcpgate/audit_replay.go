package main

import (
	"encoding/json"
	"errors"
	"maps"
	"slices"
	"strconv"
	"time"

	"github.com/spf13/cobra"

	"github.com/mcpgate/mcpgate/annotations"
	"github.com/mcpgate/mcpgate/config"
	"github.com/mcpgate/mcpgate/gate"
	"github.com/mcpgate/mcpgate/internal/replay"
	"github.com/mcpgate/mcpgate/internal/store"
)

// replayRow is one line of "audit replay --json".
type replayRow struct {
	ID        int64             `json:"id"`
	Time      time.Time         `json:"time"`
	Principal string            `json:"principal"`
	Server    string            `json:"server"`
	Tool      string            `json:"tool"`
	Was       gate.Decision     `json:"was"`
	Decision  gate.Decision     `json:"decision"`
	Class     annotations.Class `json:"class"`
	Level     annotations.Level `json:"level,omitzero"`
	Rule      string            `json:"rule"`
	Reason    string            `json:"reason"`
	Arguments json.RawMessage   `json:"arguments,omitempty"`
}

func auditReplayCommand(a *app) *cobra.Command {
	var filter store.Filter
	cmd := &cobra.Command{
		Use:   "replay [-c FILE] [-- CMD...]",
		Short: "Show the past calls that a config would decide differently",
		Long: "Decide the recorded calls again under a config, and show those that come out\n" +
			"differently. No server is started. Grants and budgets are left out on both sides.",
		Example: "  mcpgate audit replay -c new.yaml --since 7d",
		Args:    argsBeforeDash(cobra.NoArgs),
		RunE: func(cmd *cobra.Command, args []string) error {
			cfg, err := a.serversConfig(cmd, args)
			if err != nil {
				return err
			}
			return withStoreOf(cmd.Context(), cfg, func(s *store.Store) error { return replayAudit(cmd, s, cfg, filter) })
		},
	}
	addAuditFilterFlags(cmd, &filter)
	addJSONFlag(cmd)
	addWrapFlags(cmd)
	return cmd
}

func replayAudit(cmd *cobra.Command, s *store.Store, cfg *config.Config, filter store.Filter) error {
	if err := completeSession(cmd.Context(), s, &filter); err != nil {
		return err
	}
	out := newPrinter(cmd, "ID", "TIME", "TOOL", "WAS", "NOW", "WHY")
	summary, err := replay.Run(cmd.Context(), s, cfg, filter, func(c replay.Change) {
		v := c.Now
		out.row(replayRow{c.ID, c.Time.UTC(), c.Principal, c.Server, c.Tool, c.Was, v.Decision, v.Class, v.Level, v.Rule, v.Reason, c.Arguments},
			strconv.FormatInt(c.ID, 10), out.table.time(c.Time), c.Tool, string(c.Was), string(v.Decision), v.Reason)
	})
	if err = errors.Join(err, out.flush()); err != nil {
		return err
	}
	cmd.PrintErrf("%d of %d replayed calls would be decided differently.\n", summary.Changed, summary.Replayed)
	for _, gap := range slices.Sorted(maps.Keys(summary.Skipped)) {
		cmd.PrintErrf("%d could not be replayed: %s.\n", summary.Skipped[gap], gap)
	}
	return nil
}
