package main

import (
	"context"
	"errors"
	"fmt"
	"math"
	"time"

	"github.com/spf13/cobra"

	"github.com/mcpgate/mcpgate/config"
	"github.com/mcpgate/mcpgate/internal/desktop"
	"github.com/mcpgate/mcpgate/internal/oauth"
	"github.com/mcpgate/mcpgate/internal/redact"
	"github.com/mcpgate/mcpgate/internal/wire"
)

// loginLimit is how long a person has to finish in the browser.
const loginLimit = 10 * time.Minute

func loginCommand(a *app) *cobra.Command {
	var options oauth.LoginOptions
	cmd := &cobra.Command{
		Use:   "login SERVER",
		Short: "Log in to a remote server with OAuth",
		Long: "Login opens a browser in which you authorize mcpgate with a remote server, and\n" +
			"stores the tokens. A running mcpgate picks them up without a restart.",
		Args: cobra.ExactArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error { return a.login(cmd, args[0], options) },
	}
	cmd.Flags().IntVar(&options.Port, "port", 0, "the `port` of the redirect address http://127.0.0.1:PORT/callback (default: any free one)")
	cmd.Flags().BoolVar(&options.NoKeyring, "no-keyring", false, "store the tokens in an owner-only file without using the keyring")
	return cmd
}

func (a *app) login(cmd *cobra.Command, name string, options oauth.LoginOptions) error {
	if options.Port < 0 || options.Port > math.MaxUint16 {
		return usagef("--port must be from 0 to %d", math.MaxUint16)
	}
	cfg, err := a.config()
	if err != nil {
		return err
	}
	server, err := serverToLogInTo(cfg, name)
	if err != nil {
		return err
	}
	options.Visit = func(address string) {
		cmd.PrintErrf("Log in at this address, in a browser on this computer:\n\n  %s\n\n", wire.Visible(address))
		if err := desktop.Open(address); err != nil {
			a.log.Warn("open the address yourself", "error", err)
		}
	}
	ctx, cancel := context.WithTimeoutCause(cmd.Context(), loginLimit, errors.New("the browser did not come back in time; try again"))
	defer cancel()
	stored, err := oauth.Login(ctx, server, cfg.StateDir, options)
	if err != nil {
		return fmt.Errorf("cannot log in to %s: %s", name, redact.New(server.Secrets...).Text(err.Error()))
	}
	protection := "which only you can read"
	if stored.Encrypted {
		protection = "encrypted with a key in your keyring"
	}
	_, err = fmt.Fprintf(cmd.OutOrStdout(), "Logged in to %s. The tokens are in %s, %s.\n", wire.Visible(name), wire.Visible(stored.Path), protection)
	return err
}

func serverToLogInTo(cfg *config.Config, name string) (config.Server, error) {
	var remote []string
	for _, s := range cfg.Servers {
		switch {
		case s.Name == name && s.Problem != nil:
			return s, usagef("server %s cannot be used: %w", name, s.Problem)
		case s.Name == name && s.URL == "":
			return s, usagef("server %s runs locally and has no login; give it credentials in its env", name)
		case s.Name == name:
			return s, nil
		case s.URL != "":
			remote = append(remote, s.Name)
		}
	}
	if len(remote) == 0 {
		return config.Server{}, usagef("no server is called %q, and the config has none with a url; add one, or name the config with -c", name)
	}
	return config.Server{}, usagef("no server is called %q; those with a url are %q", name, remote)
}
