package proxy

import (
	"crypto/sha256"
	"crypto/subtle"
	"net"
	"net/http"
	"net/netip"
	"net/url"
	"strings"

	"github.com/mcpgate/mcpgate/gate"
	"github.com/mcpgate/mcpgate/internal/front"
)

// Handler returns the Streamable HTTP front, which answers at /mcp. Without
// authentication in the config it serves only requests to a loopback address.
func (p *Proxy) Handler() http.Handler {
	p.share()
	return http.HandlerFunc(p.serveHTTP)
}

func (p *Proxy) serveHTTP(w http.ResponseWriter, r *http.Request) {
	if r.URL.Path != "/mcp" && r.URL.Path != "/mcp/" {
		front.Refuse(w, http.StatusNotFound, "the MCP endpoint is /mcp")
		return
	}
	settings := p.settings.Load()
	if reason := checkSource(r, settings.Token != ""); reason != "" {
		front.Refuse(w, http.StatusForbidden, reason)
		return
	}
	principal, ok := settings.authenticate(r)
	if !ok {
		w.Header().Set("WWW-Authenticate", `Bearer realm="mcpgate"`)
		front.Refuse(w, http.StatusUnauthorized, "send the token as Authorization: Bearer TOKEN")
		return
	}
	p.http.Serve(w, r, principal)
}

// checkSource says why a request may come from a web page or from another
// machine, or returns "".
func checkSource(r *http.Request, authenticated bool) string {
	local, _ := r.Context().Value(http.LocalAddrContextKey).(*net.TCPAddr)
	onLoopback := local == nil || local.IP.IsLoopback()
	switch {
	case !onLoopback && !authenticated:
		return "without authentication mcpgate serves only this machine; set a token"
	case onLoopback && !isLoopback(r.Host):
		return "the Host header does not name this machine"
	}
	origin := r.Header.Get("Origin")
	if origin == "" {
		return ""
	}
	if page, err := url.Parse(origin); err == nil && (strings.EqualFold(page.Host, r.Host) || onLoopback && isLoopback(page.Host)) {
		return ""
	}
	return "requests from other web origins are not allowed"
}

func isLoopback(hostPort string) bool {
	host := (&url.URL{Host: hostPort}).Hostname()
	if address, err := netip.ParseAddr(host); err == nil {
		return address.IsLoopback()
	}
	return strings.EqualFold(host, "localhost")
}

func (s *settings) authenticate(r *http.Request) (gate.Principal, bool) {
	if s.Token == "" {
		return local, true
	}
	scheme, token, _ := strings.Cut(r.Header.Get("Authorization"), " ")
	given, want := sha256.Sum256([]byte(token)), sha256.Sum256([]byte(s.Token))
	return local, strings.EqualFold(scheme, "Bearer") && subtle.ConstantTimeCompare(given[:], want[:]) == 1
}
