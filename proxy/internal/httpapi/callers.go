package httpapi

import (
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"time"

	"github.com/mcpgate/mcpgate/gate"
	"github.com/mcpgate/mcpgate/internal/admit"
	"github.com/mcpgate/mcpgate/internal/compiled"
	"github.com/mcpgate/mcpgate/internal/identity"
	"github.com/mcpgate/mcpgate/internal/peer"
	"github.com/mcpgate/mcpgate/internal/web"
	"github.com/mcpgate/mcpgate/proxy/internal/front"
)

// metadataPath is where RFC 9728 has a client look for our provider.
const metadataPath = "/.well-known/oauth-protected-resource"

// checkUser says why a request cannot be taken for the owner's without a token, or returns "".
func (a *API) checkUser(r *http.Request) string {
	if peer.Loopback(r) == nil {
		return "without authentication mcpgate serves only TCP connections on loopback"
	}
	switch a.peers.Of(r) {
	case peer.Self:
		return ""
	case peer.Unknown:
		return "the system does not tell which user made this connection"
	}
	return "without authentication mcpgate serves only the user who runs it"
}

// Revoke ends the sessions, and so the streams and calls, of callers whom a reload has removed or changed.
func (a *API) Revoke(old, next *compiled.Config) {
	if !next.Guarded {
		return
	}
	if !identity.Configured(next.Config) {
		a.Masker.Log.Error("the config has no token, api_keys or oidc now, so the HTTP front refuses everybody; to serve this machine without them, restart mcpgate")
	}
	revoked := func(who gate.Principal) bool { return !next.Callers.StillAccepts(old.Callers, who) }
	a.Admitter.RevokeShared(revoked)
	a.front.EndIf(revoked)
}

// authenticate returns who made a request, or else answers it.
func (a *API) authenticate(w http.ResponseWriter, r *http.Request, cfg *compiled.Config) (identity.Caller, bool) {
	if reason := checkSource(r, cfg.PublicURL); reason != "" {
		front.Refuse(w, http.StatusForbidden, reason)
		return identity.Caller{}, false
	}
	if !cfg.Guarded { // checkUser has passed it
		return identity.Caller{Principal: admit.Local}, true
	}
	caller, err := cfg.Callers.Check(r.Context(), r.Header.Get("Authorization"))
	switch {
	case err == nil:
		return caller, true
	case errors.Is(err, identity.ErrUnavailable):
		if now := time.Now().Unix() / 60; a.providerWarned.Swap(now) != now {
			a.Masker.Log.Warn("tokens cannot be checked; check oidc.issuer", "error", err)
		}
		w.Header().Set("Retry-After", "2")
		front.Refuse(w, http.StatusServiceUnavailable, identity.ErrUnavailable.Error())
	default:
		a.refusedTokens.Add(1)
		w.Header().Set("WWW-Authenticate", challenge(cfg, err))
		front.Refuse(w, http.StatusUnauthorized, a.Masker.Text(err.Error()))
	}
	return identity.Caller{}, false
}

// checkSource says why a request may come from a web page, or returns "".
func checkSource(r *http.Request, publicURL string) string {
	onLoopback := peer.Loopback(r) != nil
	switch {
	case isHostOf(publicURL, r.Host) || onLoopback && web.IsLoopback(r.Host):
	case publicURL != "":
		return "the Host header does not name " + publicURL
	case onLoopback:
		return "the Host header does not name this machine; behind a reverse proxy, set public_url"
	}
	origin := r.Header.Get("Origin")
	if origin == "" || strings.EqualFold(origin, publicURL) {
		return ""
	}
	page, err := url.Parse(origin)
	if err == nil && publicURL == "" && (strings.EqualFold(page.Host, r.Host) || onLoopback && web.IsLoopback(page.Host)) {
		return ""
	}
	return "requests from other web origins are not allowed"
}

func isHostOf(origin, host string) bool {
	scheme, public, found := strings.Cut(origin, "://")
	if scheme == "https" {
		host = strings.TrimSuffix(host, ":443")
	}
	return found && strings.EqualFold(host, public)
}

func challenge(cfg *compiled.Config, err error) string {
	challenge := `Bearer realm="mcpgate"`
	if errors.Is(err, identity.ErrInvalid) {
		challenge += `, error="invalid_token"`
	}
	if cfg.OIDC == nil {
		return challenge
	}
	challenge += fmt.Sprintf(", resource_metadata=%q", cfg.PublicURL+metadataPath+"/mcp")
	if scopes := neededScopes(cfg); len(scopes) > 0 {
		challenge += fmt.Sprintf(", scope=%q", strings.Join(scopes, " "))
	}
	return challenge
}

// neededScopes leaves out offline_access, which is the client's concern and not a resource's.
func neededScopes(cfg *compiled.Config) []string {
	return slices.DeleteFunc(slices.Clone(cfg.OIDC.Scopes), func(scope string) bool { return scope == "offline_access" })
}

func serveMetadata(w http.ResponseWriter, cfg *compiled.Config) {
	w.Header().Set("Content-Type", "application/json")
	_ = json.NewEncoder(w).Encode(struct { // the client has gone
		Resource string   `json:"resource"`
		Name     string   `json:"resource_name"`
		Servers  []string `json:"authorization_servers"`
		Methods  []string `json:"bearer_methods_supported"`
		Scopes   []string `json:"scopes_supported,omitempty"`
	}{cfg.PublicURL + "/mcp", "mcpgate", []string{cfg.OIDC.Issuer}, []string{"header"}, neededScopes(cfg)})
}
