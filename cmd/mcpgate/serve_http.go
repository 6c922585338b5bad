package main

import (
	"context"
	"fmt"
	"log/slog"
	"net"
	"net/http"
	"time"

	"github.com/mcpgate/mcpgate/config"
	"github.com/mcpgate/mcpgate/internal/pipe"
	"github.com/mcpgate/mcpgate/proxy"
)

// listen refuses to let other machines in without authentication.
func listen(ctx context.Context, address string, cfg *config.Config) (net.Listener, error) {
	resolved, err := net.ResolveTCPAddr("tcp", address)
	if err != nil {
		return nil, usagef("--http %s: %v; write HOST:PORT, such as 127.0.0.1:8080", address, err)
	}
	if !resolved.IP.IsLoopback() && cfg.Token == "" {
		return nil, usagef("--http %s can be reached from other machines and has no authentication; "+
			"listen on 127.0.0.1, or set token in the config or MCPGATE_TOKEN", address)
	}
	listener, err := new(net.ListenConfig).Listen(ctx, "tcp", resolved.String())
	if err != nil {
		return nil, fmt.Errorf("%w; choose another --http address", err)
	}
	return pipe.Listener(listener), nil
}

func (a *app) serveHTTP(ctx context.Context, listener net.Listener, p *proxy.Proxy) error {
	server := &http.Server{
		Handler: p.Handler(), ReadHeaderTimeout: 30 * time.Second,
		ErrorLog: slog.NewLogLogger(a.log.Handler(), slog.LevelDebug),
	}
	a.log.Info("serving MCP", "url", "http://"+listener.Addr().String()+"/mcp")
	failed := make(chan error, 1)
	go func() { failed <- server.Serve(listener) }()
	select {
	case err := <-failed:
		return err
	case <-ctx.Done():
		return server.Close()
	}
}
