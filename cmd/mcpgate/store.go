package main

import (
	"context"
	"errors"

	"github.com/mcpgate/mcpgate/config"
	"github.com/mcpgate/mcpgate/internal/store"
)

// openStore opens the store that cfg names. The caller closes it.
func openStore(ctx context.Context, cfg *config.Config) (*store.Store, error) {
	s, err := store.Open(ctx, cfg.StateDir, cfg.Store)
	if errors.Is(err, store.ErrBadURL) {
		return nil, usageError{err}
	}
	return s, err
}

// withStore runs use on the store of the user's config, and closes it.
func (a *app) withStore(ctx context.Context, use func(*store.Store) error) (err error) {
	cfg, err := a.config()
	if err != nil {
		return err
	}
	s, err := openStore(ctx, cfg)
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, s.Close()) }()
	return use(s)
}
