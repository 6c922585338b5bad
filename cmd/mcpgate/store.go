package main

import (
	"context"
	"errors"

	"github.com/mcpgate/mcpgate/config"
	"github.com/mcpgate/mcpgate/internal/store"
)

// withStore runs use on the store of the user's config, and closes it.
func (a *app) withStore(ctx context.Context, use func(*store.Store) error) error {
	cfg, err := a.config()
	if err != nil {
		return err
	}
	return withStoreOf(ctx, cfg, use)
}

func withStoreOf(ctx context.Context, cfg *config.Config, use func(*store.Store) error) (err error) {
	s, err := store.Open(ctx, cfg.StateDir, cfg.Store)
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, s.Close()) }()
	return use(s)
}
