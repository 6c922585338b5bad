package main

import (
	"context"
	"os"
	"os/signal"
	"syscall"
	"time"

	"github.com/spf13/cobra"

	"github.com/mcpgate/mcpgate/config"
	"github.com/mcpgate/mcpgate/internal/background"
	"github.com/mcpgate/mcpgate/internal/identity"
	"github.com/mcpgate/mcpgate/proxy"
)

func serveCommand(a *app) *cobra.Command {
	var address string
	cmd := &cobra.Command{
		Use:   "serve [-c FILE] [--http ADDR] [--trust] [-- CMD...]",
		Short: "Run the proxy, on stdio or over HTTP",
		Example: "  mcpgate serve -c mcpgate.yaml\n" +
			"  mcpgate serve --trust -- npx -y @modelcontextprotocol/server-memory",
		DisableFlagsInUseLine: true,
		Args: argsBeforeDash(func(_ *cobra.Command, args []string) error {
			if len(args) > 0 {
				return usagef("put -- before a server's command, and -c before a config file")
			}
			return nil
		}),
		RunE: func(cmd *cobra.Command, args []string) error {
			return a.serve(cmd.Context(), address, func() (*config.Config, error) { return a.serversConfig(cmd, args) })
		},
	}
	cmd.Flags().StringVar(&address, "http", "", "serve Streamable HTTP at /mcp on this `address`, such as 127.0.0.1:8080")
	addWrapFlags(cmd)
	return cmd
}

func (a *app) serve(ctx context.Context, address string, load func() (*config.Config, error)) error {
	go trimWhenIdle(ctx)
	watcher := newConfigWatcher(a.configPath)
	cfg, err := load()
	if err != nil {
		return err
	}
	ctx, stop := context.WithCancel(ctx)
	defer stop()
	// A client that has gone must not end us before the record is written out.
	signal.Notify(make(chan os.Signal, 1), syscall.SIGPIPE)
	if !signal.Ignored(syscall.SIGHUP) { // as it is under nohup
		var release context.CancelFunc
		ctx, release = signal.NotifyContext(ctx, syscall.SIGHUP)
		defer release()
	}

	run := func(p *proxy.Proxy) error {
		go stopWithParent(ctx, stop)
		if isTerminal(os.Stdin) {
			a.log.Info("waiting for an MCP client on stdin; to try a tool from here, use `mcpgate tools` and `mcpgate call`")
		}
		return p.ServeStdio(ctx, os.Stdin, os.Stdout)
	}
	if address != "" {
		listener, err := a.listen(ctx, address, cfg)
		if err != nil {
			return err
		}
		defer func() { _ = listener.Close() }() // the server has usually closed it
		run = func(p *proxy.Proxy) error { return a.serveHTTP(ctx, listener, cfg.TLS.Cert != "", p) }
	}
	return withProxy(ctx, cfg, proxy.Options{Logger: a.log}, func(p *proxy.Proxy) error {
		alone := !identity.Team(cfg)
		if alone {
			useOneCore()
		}
		go watcher.Watch(ctx, cfg, load, a.reloader(p, alone))
		return run(p)
	})
}

// stopWithParent notices a client that died while something else holds our stdin open.
func stopWithParent(ctx context.Context, stop func()) {
	for parent := os.Getppid(); background.Sleep(ctx, time.Second); {
		if os.Getppid() != parent {
			stop()
		}
	}
}
