package proxy

import (
	"context"
	"net/http"
	"net/url"
	"strings"

	"github.com/mcpgate/mcpgate/internal/identity"
	"github.com/mcpgate/mcpgate/internal/peer"
	"github.com/mcpgate/mcpgate/internal/web"
	"github.com/mcpgate/mcpgate/proxy/internal/front"
)

// Handler returns the Streamable HTTP front, which answers at /mcp, with /healthz,
// /readyz, /metrics and a team's /console/ beside it. Without authentication in
// the config it serves only this process's user, over TCP on loopback. Only Linux
// can tell who that is, so other systems, and other kinds of listener, need a token.
func (p *Proxy) Handler() http.Handler {
	p.share()
	p.metrics.CompareAndSwap(nil, new(p.telemetry.MetricsHandler(p.status)))
	return http.HandlerFunc(p.serveHTTP)
}

func (p *Proxy) serveHTTP(w http.ResponseWriter, r *http.Request) {
	settings := p.settings.Load()
	if !settings.guarded && (r.URL.Path != "/metrics" || settings.MetricsToken == "") {
		if reason := settings.checkUser(r); reason != "" {
			front.Refuse(w, http.StatusForbidden, reason+"; "+identity.HowToConfigure)
			return
		}
	}
	switch path := r.URL.Path; {
	case path == "/mcp" || path == "/mcp/":
		p.serveMCP(w, r, settings)
	case path == "/healthz":
		writeStatus(w, http.StatusOK, "ok")
	case path == "/readyz":
		p.serveReadiness(w)
	case path == "/metrics":
		p.serveMetrics(w, r, settings)
	case settings.OIDC != nil && (path == metadataPath || path == metadataPath+"/mcp"):
		settings.serveMetadata(w)
	case settings.consoleURL() != "" && (path == "/" || path == consolePath || strings.HasPrefix(path, consolePath+"/")):
		p.serveConsole(w, r, settings)
	default:
		front.Refuse(w, http.StatusNotFound, "the MCP endpoint is /mcp")
	}
}

func (p *Proxy) serveMCP(w http.ResponseWriter, r *http.Request, settings *settings) {
	caller, ok := p.admit(w, r, settings)
	if !ok {
		return
	}
	if !caller.Expires.IsZero() && (r.Method == http.MethodGet || r.Header.Get("Mcp-Method") == "subscriptions/listen") {
		ctx, cancel := context.WithDeadline(r.Context(), caller.Expires) // a stream does not outlive its token
		defer cancel()
		r = r.WithContext(ctx)
	}
	p.http.Serve(w, r, caller.Principal)
}

// checkSource says why a request may come from a web page, or returns "".
func (s *settings) checkSource(r *http.Request) string {
	onLoopback := peer.Loopback(r) != nil
	switch {
	case s.isPublicHost(r.Host) || onLoopback && web.IsLoopback(r.Host):
	case s.PublicURL != "":
		return "the Host header does not name " + s.PublicURL
	case onLoopback:
		return "the Host header does not name this machine; behind a reverse proxy, set public_url"
	}
	origin := r.Header.Get("Origin")
	if origin == "" || strings.EqualFold(origin, s.PublicURL) {
		return ""
	}
	page, err := url.Parse(origin)
	if err == nil && s.PublicURL == "" && (strings.EqualFold(page.Host, r.Host) || onLoopback && web.IsLoopback(page.Host)) {
		return ""
	}
	return "requests from other web origins are not allowed"
}

func (s *settings) isPublicHost(host string) bool {
	scheme, public, found := strings.Cut(s.PublicURL, "://")
	if scheme == "https" {
		host = strings.TrimSuffix(host, ":443")
	}
	return found && strings.EqualFold(host, public)
}
