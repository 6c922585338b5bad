package main

import (
	"context"
	"encoding/json"
	"fmt"
	"os"

	"github.com/spf13/cobra"

	"github.com/mcpgate/mcpgate/internal/approval"
	"github.com/mcpgate/mcpgate/internal/console"
	"github.com/mcpgate/mcpgate/internal/machine"
	"github.com/mcpgate/mcpgate/internal/store"
	"github.com/mcpgate/mcpgate/proxy"
)

func consoleCommand(a *app) *cobra.Command {
	var printOnly bool
	cmd := &cobra.Command{
		Use:   "console",
		Short: "Open the web console: waiting calls, sessions, activity, tools, grants and drafts",
		Long: "Console opens the web console in your browser, signed in. If no other mcpgate\n" +
			"process serves it, this one does until you press Ctrl-C.",
		Args: cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			return a.showConsole(cmd, "", printOnly)
		},
	}
	cmd.Flags().BoolVar(&printOnly, "print", false, "print a sign-in link instead of opening the browser; needs a terminal")
	return cmd
}

// showConsole opens a page of the console, and serves it if no other process does.
func (a *app) showConsole(cmd *cobra.Command, page string, printOnly bool) error {
	if printOnly && !isTerminal(os.Stdout) {
		return usagef("a sign-in link is printed only to a real terminal: run this command yourself, without pipes or redirection")
	}
	ctx := cmd.Context()
	cfg, err := a.config()
	if err != nil {
		return err
	}
	files := []string{cfg.Path}
	for _, in := range a.installed {
		files = append(files, in.Config)
	}
	return withStoreOf(ctx, cfg, func(s *store.Store) error {
		approvals := approval.New(s, a.log)
		c := console.New(console.Options{
			StateDir: cfg.StateDir, Store: s, Approvals: approvals, Log: a.log,
			Secrets:     func() []string { return machine.Secrets(cfg) },
			ConfigFiles: files,
			Release: func(ctx context.Context, id string, yes approval.Answer) (json.RawMessage, error) {
				return a.releaseFromConsole(ctx, approvals, id, yes)
			},
		})
		defer c.Close()
		if err := signIn(ctx, c, page, printOnly); err != nil {
			return err
		}
		if c.Serving() {
			cmd.PrintErrln("Serving the console. Press Ctrl-C to stop.")
			<-ctx.Done()
		}
		return nil
	})
}

// signIn gives a terminal a link of its own, as a browser that was started may never appear.
func signIn(ctx context.Context, c *console.Console, page string, printOnly bool) error {
	if !isTerminal(os.Stdout) {
		return c.Open(ctx, page)
	}
	link, err := c.Link(ctx, page)
	if err != nil {
		return err
	}
	if !printOnly {
		if err := c.Open(ctx, page); err != nil {
			fmt.Printf("No browser opened: %v.\n", err)
		}
	}
	_, err = fmt.Printf("This link signs you in, once and within two minutes:\n\n%s\n\n", link)
	return err
}

// releaseFromConsole reads the config again, as the console may have run for long.
func (a *app) releaseFromConsole(ctx context.Context, approvals *approval.Service, id string, yes approval.Answer) (result json.RawMessage, err error) {
	cfg, err := a.draftConfig(ctx, approvals, id)
	if err != nil {
		return nil, err
	}
	err = withProxy(ctx, cfg, proxy.Options{Logger: a.debugLog(ctx)}, func(p *proxy.Proxy) (err error) {
		result, err = p.ReleaseDraft(approval.WithAnswer(ctx, yes), id, proxy.Answer{})
		return err
	})
	return result, err
}
