package main

import (
	"context"
	"errors"

	"github.com/spf13/cobra"

	"github.com/mcpgate/mcpgate/config"
	"github.com/mcpgate/mcpgate/internal/approval"
	"github.com/mcpgate/mcpgate/internal/store"
)

// withStore makes a command's RunE of run, which gets the store of the user's config.
func (a *app) withStore(run func(*cobra.Command, []string, *store.Store) error) func(*cobra.Command, []string) error {
	return func(cmd *cobra.Command, args []string) error {
		cfg, err := a.config()
		if err != nil {
			return err
		}
		return withStoreOf(cmd.Context(), cfg, func(s *store.Store) error { return run(cmd, args, s) })
	}
}

// withApprovals is withStore for a command that needs only the approval service.
func (a *app) withApprovals(run func(*cobra.Command, []string, *approval.Service) error) func(*cobra.Command, []string) error {
	return a.withStore(func(cmd *cobra.Command, args []string, s *store.Store) error {
		return run(cmd, args, approval.New(s, a.log))
	})
}

func withStoreOf(ctx context.Context, cfg *config.Config, use func(*store.Store) error) (err error) {
	s, err := store.Open(ctx, cfg.StateDir, cfg.Store)
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, s.Close()) }()
	return use(s)
}
