package main

import (
	"cmp"
	"fmt"

	"github.com/spf13/cobra"

	"github.com/mcpgate/mcpgate/internal/replay"
	"github.com/mcpgate/mcpgate/internal/store"
	"github.com/mcpgate/mcpgate/internal/wire"
)

func suggestCommand(a *app) *cobra.Command {
	cmd := &cobra.Command{
		Use:   "suggest [-c FILE] [-- CMD...]",
		Short: "Print rules for what you keep saying yes to",
		Long: "Print narrow rules for the calls that you have approved more than once, each with\n" +
			"the prompts that it would have saved. None is for a critical class, an interpreter\n" +
			"or anything that was once refused. Nothing is changed: put those you want in the config.",
		Args: argsBeforeDash(cobra.NoArgs),
		RunE: func(cmd *cobra.Command, args []string) error {
			printed := 0
			err := a.forEachConfig(func(one *app) error { return one.suggest(cmd, args, &printed) })
			if err == nil && printed == 0 {
				cmd.PrintErrln("No rule to suggest: nothing that a narrow rule could allow has been approved twice and never refused.")
			}
			return err
		},
	}
	addWrapFlags(cmd)
	return cmd
}

// suggest prints one YAML document, if there is anything to suggest for the config, and counts it.
func (a *app) suggest(cmd *cobra.Command, args []string, printed *int) error {
	cfg, err := a.serversConfig(cmd, args)
	if err != nil {
		return err
	}
	return withStoreOf(cmd.Context(), cfg, func(s *store.Store) error {
		suggestions, err := replay.Suggest(cmd.Context(), s, cfg)
		if err != nil || len(suggestions) == 0 {
			return err
		}
		out := cmd.OutOrStdout()
		if *printed++; *printed > 1 {
			fmt.Fprintln(out, "---")
		}
		fmt.Fprintf(out, "# Read each rule, and add those you want to %s.\ngate:\n  rules:\n", wire.Visible(cmp.Or(cfg.Path, "your config")))
		for _, s := range suggestions {
			fmt.Fprintf(out, "    # %s\n    %s # would have saved %d prompts\n", s.Meaning(), s.YAML(), s.Saved)
		}
		return nil
	})
}
