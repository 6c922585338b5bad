package proxy

import (
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"slices"
	"strings"
	"time"

	"github.com/mcpgate/mcpgate/config"
	"github.com/mcpgate/mcpgate/gate"
	"github.com/mcpgate/mcpgate/internal/identity"
	"github.com/mcpgate/mcpgate/internal/peer"
	"github.com/mcpgate/mcpgate/proxy/internal/front"
)

// metadataPath is where RFC 9728 has a client look for our provider.
const metadataPath = "/.well-known/oauth-protected-resource"

// callers says who may use the HTTP front. A reload never clears guarded or team,
// so removing the last key revokes it and does not let everybody in.
type callers struct {
	checker *identity.Checker
	peers   *peer.Cache
	// guarded means that requests need a token, and team that tokens tell callers apart.
	guarded, team bool
}

func newCallers(cfg *config.Config, old *settings) callers {
	var was callers
	if old != nil {
		was = old.callers
	}
	c := callers{guarded: was.guarded || identity.Configured(cfg) || cfg.PublicURL != "", team: was.team || identity.Team(cfg)}
	c.checker = identity.New(cfg, c.team, was.checker)
	c.peers = new(peer.Cache)
	return c
}

// checkUser says why a request cannot be taken for the owner's without a token, or returns "".
func (c *callers) checkUser(r *http.Request) string {
	if peer.Loopback(r) == nil {
		return "without authentication mcpgate serves only TCP connections on loopback"
	}
	switch c.peers.Of(r) {
	case peer.Self:
		return ""
	case peer.Unknown:
		return "the system does not tell which user made this connection"
	}
	return "without authentication mcpgate serves only the user who runs it"
}

// revoke ends the sessions, and so the streams and calls, of callers whom a reload has removed or changed.
func (p *Proxy) revoke(old, next *settings) {
	if !next.guarded {
		return
	}
	if p.metrics.Load() != nil && !identity.Configured(next.Config) {
		p.log.Error("the config has no token, api_keys or oidc now, so the HTTP front refuses everybody; to serve this machine without them, restart mcpgate")
	}
	revoked := func(principal gate.Principal) bool { return !next.checker.StillAccepts(old.checker, principal) }
	p.revokeSharedGrants(revoked)
	p.http.EndIf(revoked)
}

// admit returns who made a request, or else answers it.
func (p *Proxy) admit(w http.ResponseWriter, r *http.Request, s *settings) (identity.Caller, bool) {
	if reason := s.checkSource(r); reason != "" {
		front.Refuse(w, http.StatusForbidden, reason)
		return identity.Caller{}, false
	}
	if !s.guarded { // checkUser has passed it
		return identity.Caller{Principal: local}, true
	}
	caller, err := s.checker.Check(r.Context(), r.Header.Get("Authorization"))
	switch {
	case err == nil:
		return caller, true
	case errors.Is(err, identity.ErrUnavailable):
		if now := time.Now().Unix() / 60; p.providerWarned.Swap(now) != now {
			p.log.Warn("tokens cannot be checked; check oidc.issuer", "error", err)
		}
		w.Header().Set("Retry-After", "2")
		front.Refuse(w, http.StatusServiceUnavailable, identity.ErrUnavailable.Error())
	default:
		p.refusedTokens.Add(1)
		w.Header().Set("WWW-Authenticate", s.challenge(err))
		front.Refuse(w, http.StatusUnauthorized, p.masker.Text(err.Error()))
	}
	return identity.Caller{}, false
}

func (s *settings) challenge(err error) string {
	challenge := `Bearer realm="mcpgate"`
	if errors.Is(err, identity.ErrInvalid) {
		challenge += `, error="invalid_token"`
	}
	if s.OIDC == nil {
		return challenge
	}
	challenge += fmt.Sprintf(", resource_metadata=%q", s.PublicURL+metadataPath+"/mcp")
	if scopes := s.neededScopes(); len(scopes) > 0 {
		challenge += fmt.Sprintf(", scope=%q", strings.Join(scopes, " "))
	}
	return challenge
}

// neededScopes leaves out offline_access, which is the client's concern and not a resource's.
func (s *settings) neededScopes() []string {
	return slices.DeleteFunc(slices.Clone(s.OIDC.Scopes), func(scope string) bool { return scope == "offline_access" })
}

func (s *settings) serveMetadata(w http.ResponseWriter) {
	w.Header().Set("Content-Type", "application/json")
	_ = json.NewEncoder(w).Encode(struct { // the client has gone
		Resource string   `json:"resource"`
		Name     string   `json:"resource_name"`
		Servers  []string `json:"authorization_servers"`
		Methods  []string `json:"bearer_methods_supported"`
		Scopes   []string `json:"scopes_supported,omitempty"`
	}{s.PublicURL + "/mcp", "mcpgate", []string{s.OIDC.Issuer}, []string{"header"}, s.neededScopes()})
}
