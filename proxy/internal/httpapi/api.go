// Package httpapi is all that the HTTP front serves around MCP itself: who may call,
// health, metrics and a team's console.
package httpapi

import (
	"context"
	"io"
	"net/http"
	"strings"
	"sync/atomic"

	"github.com/mcpgate/mcpgate/internal/approval"
	"github.com/mcpgate/mcpgate/internal/compiled"
	"github.com/mcpgate/mcpgate/internal/console"
	"github.com/mcpgate/mcpgate/internal/identity"
	"github.com/mcpgate/mcpgate/internal/peer"
	"github.com/mcpgate/mcpgate/internal/running"
	"github.com/mcpgate/mcpgate/internal/store"
	"github.com/mcpgate/mcpgate/proxy/internal/dispatch"
	"github.com/mcpgate/mcpgate/proxy/internal/front"
)

// Options are what an API needs. All are required.
type Options struct {
	*dispatch.Dispatcher
	Store   *store.Store
	Console *console.Console
	// Tools lists the servers and tools that a person's own client would get.
	Tools func(context.Context, approval.Person) ([]running.Server, error)
}

// API is the HTTP front's handler. It is safe for concurrent use.
type API struct {
	Options
	front *front.HTTP
	// draining ends when Drain begins.
	draining context.Context
	drain    context.CancelFunc

	metrics       http.Handler
	peers         peer.Cache
	refusedTokens atomic.Uint64
	// providerWarned is the minute in which the provider's failure was last logged.
	providerWarned atomic.Int64
	site           atomic.Pointer[site]
	ping           ping
}

// New returns an API, and prepares the servers for its clients.
func New(o Options) *API {
	a := &API{Options: o, front: front.NewHTTP(o.Front())}
	o.Share()
	a.metrics = o.Telemetry.MetricsHandler(a.status)
	a.draining, a.drain = context.WithCancel(o.Tasks.Context())
	return a
}

// Drain turns new requests away, and waits for those that run until ctx ends.
func (a *API) Drain(ctx context.Context) {
	a.drain()
	if left := a.front.Drain(ctx); left > 0 {
		a.Masker.Log.Warn("requests were still running when the time to drain ran out; they are cancelled", "requests", left)
	}
}

// Close ends every session.
func (a *API) Close() { a.front.Close() }

func (a *API) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	cfg := a.Servers.Config()
	if !cfg.Guarded && (r.URL.Path != "/metrics" || cfg.MetricsToken == "") {
		if reason := a.checkUser(r); reason != "" {
			front.Refuse(w, http.StatusForbidden, reason+"; "+identity.HowToConfigure)
			return
		}
	}
	switch path := r.URL.Path; {
	case path == "/mcp" || path == "/mcp/":
		a.serveMCP(w, r, cfg)
	case path == "/healthz":
		writeStatus(w, http.StatusOK, "ok")
	case path == "/readyz":
		a.serveReadiness(w)
	case path == "/metrics":
		if a.mayReadMetrics(w, r, cfg) {
			a.metrics.ServeHTTP(w, r)
		}
	case cfg.OIDC != nil && (path == metadataPath || path == metadataPath+"/mcp"):
		serveMetadata(w, cfg)
	case cfg.ConsoleURL() != "" && (path == "/" || path == compiled.ConsolePath):
		http.Redirect(w, r, cfg.ConsoleURL(), http.StatusSeeOther)
	case cfg.ConsoleURL() != "" && strings.HasPrefix(path, compiled.ConsolePath+"/"):
		a.serveConsole(w, r, cfg)
	default:
		front.Refuse(w, http.StatusNotFound, "the MCP endpoint is /mcp")
	}
}

func writeStatus(w http.ResponseWriter, status int, text string) {
	w.Header().Set("Content-Type", "text/plain; charset=utf-8")
	w.Header().Set("Cache-Control", "no-store")
	w.WriteHeader(status)
	_, _ = io.WriteString(w, text+"\n") // the client has gone
}

func (a *API) serveMCP(w http.ResponseWriter, r *http.Request, cfg *compiled.Config) {
	caller, ok := a.authenticate(w, r, cfg)
	if !ok {
		return
	}
	if !caller.Expires.IsZero() && (r.Method == http.MethodGet || r.Header.Get("Mcp-Method") == "subscriptions/listen") {
		ctx, cancel := context.WithDeadline(r.Context(), caller.Expires) // a stream does not outlive its token
		defer cancel()
		r = r.WithContext(ctx)
	}
	a.front.Serve(w, r, caller.Principal)
}

// site is a team's console under one config, made at the first visit.
type site struct {
	cfg *compiled.Config
	http.Handler
}

func (a *API) serveConsole(w http.ResponseWriter, r *http.Request, cfg *compiled.Config) {
	pages := a.site.Load()
	if pages == nil || pages.cfg != cfg {
		made, err := a.Console.Handler(r.Context(), console.Team{URL: cfg.ConsoleURL(), Provider: cfg.Callers.Provider, Config: cfg.Config, Tools: a.Tools})
		if err != nil {
			console.SignInFailed(w, err)
			return
		}
		pages = &site{cfg, http.StripPrefix(compiled.ConsolePath, made)}
		a.site.Store(pages)
	}
	pages.ServeHTTP(w, r)
}
