package main

import (
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"log/slog"
	"net"
	"net/http"
	"time"

	"github.com/mcpgate/mcpgate/config"
	"github.com/mcpgate/mcpgate/internal/certfiles"
	"github.com/mcpgate/mcpgate/internal/identity"
	"github.com/mcpgate/mcpgate/internal/peer"
	"github.com/mcpgate/mcpgate/internal/pipe"
	"github.com/mcpgate/mcpgate/proxy"
)

// lastWrites is how long replies get to reach their clients after a drain.
const lastWrites = time.Second

// listen refuses to let other machines or users in without authentication.
func (a *app) listen(ctx context.Context, address string, cfg *config.Config) (net.Listener, error) {
	resolved, err := net.ResolveTCPAddr("tcp", address)
	const fix = identity.HowToConfigure
	switch {
	case err != nil:
		return nil, usagef("--http %s: %v; write HOST:PORT, such as 127.0.0.1:8080", address, err)
	case identity.Configured(cfg):
	case !resolved.IP.IsLoopback():
		return nil, usagef("--http %s can be reached from other machines and has no authentication; listen on 127.0.0.1, or %s", address, fix)
	case cfg.PublicURL != "":
		return nil, usagef("public_url lets other machines in, and there is no authentication; remove it, or %s", fix)
	case peer.Supported() != nil:
		return nil, usagef("--http %s is open to every user of this machine, and %v; %s", address, peer.Supported(), fix)
	}
	var secure *tls.Config
	if cfg.TLS.Cert != "" {
		if secure, err = certfiles.Config(cfg.TLS.Cert, cfg.TLS.Key, a.log); err != nil {
			return nil, usageError{err}
		}
	}
	listener, err := new(net.ListenConfig).Listen(ctx, "tcp", resolved.String())
	if err != nil {
		return nil, fmt.Errorf("%w; choose another --http address", err)
	}
	if listener = pipe.Listener(listener); secure != nil {
		listener = tls.NewListener(listener, secure)
	}
	return listener, nil
}

// serveHTTP drains when ctx ends. It listens meanwhile, for /readyz and for the
// answers that running calls wait for.
func (a *app) serveHTTP(ctx context.Context, listener net.Listener, secure bool, p *proxy.Proxy) error {
	server := &http.Server{
		Handler: p.Handler(), ReadHeaderTimeout: 30 * time.Second, IdleTimeout: 10 * time.Minute,
		ErrorLog: slog.NewLogLogger(a.log.Handler(), slog.LevelDebug),
	}
	scheme := "http://"
	if secure {
		scheme = "https://"
	}
	a.log.Info("serving MCP", "url", scheme+listener.Addr().String()+"/mcp")
	failed := make(chan error, 1)
	go func() { failed <- server.Serve(listener) }()
	select {
	case err := <-failed:
		return err
	case <-ctx.Done():
	}
	a.log.Info("letting running calls finish; a second signal stops at once")
	p.Drain(context.WithoutCancel(ctx))
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), lastWrites)
	defer cancel()
	if err := server.Shutdown(ctx); !errors.Is(err, context.DeadlineExceeded) {
		return err
	}
	return server.Close()
}
