// Package oauthtest runs a strict authorization server, and a resource that it
// protects, on loopback for tests.
package oauthtest

import (
	"crypto/rand"
	"crypto/sha256"
	"encoding/base64"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"net/url"
	"strings"
	"sync"
	"testing"
	"time"
)

// The client that is registered beforehand.
const (
	ClientID     = "configured-client"
	ClientSecret = "configured-client-secret"
)

// State is what a test can set and observe.
type State struct {
	// Lifetime of new access tokens, in seconds. Zero makes them expired at birth.
	Lifetime int
	// Access and Refresh are the only valid tokens. A refresh token works once.
	Access, Refresh string
	// Refreshes counts the refreshes granted, and Replays those with a bad token.
	Refreshes, Replays int
	// Scope is what the last authorization asked for.
	Scope string
	// Override, if it returns true, has answered a request to either server.
	Override func(http.ResponseWriter, *http.Request) bool
}

// Provider is the pair of servers.
type Provider struct {
	// URL is the resource, which echoes the body of an authorized request.
	URL    string
	Issuer string

	mu      sync.Mutex
	state   State
	clients map[string]string     // id to secret
	codes   map[string]url.Values // code to the request that it answers
}

// New starts a provider that stops when the test ends.
func New(t *testing.T) *Provider {
	p := &Provider{state: State{Lifetime: 3600}, clients: map[string]string{ClientID: ClientSecret}, codes: map[string]url.Values{}}
	p.URL = p.serve(t, map[string]http.HandlerFunc{
		"/mcp": p.resource,
		"GET /.well-known/oauth-protected-resource/mcp": p.resourceMetadata,
	}) + "/mcp"
	p.Issuer = p.serve(t, map[string]http.HandlerFunc{
		"GET /.well-known/oauth-authorization-server": p.metadata,
		"POST /oauth/register":                        p.register,
		"GET /oauth/authorize":                        p.authorize,
		"POST /oauth/token":                           p.token,
	})
	return p
}

// Update changes the state, and returns a copy of it. change may be nil.
func (p *Provider) Update(change func(*State)) State {
	p.mu.Lock()
	defer p.mu.Unlock()
	if change != nil {
		change(&p.state)
	}
	return p.state
}

func (p *Provider) serve(t *testing.T, routes map[string]http.HandlerFunc) string {
	mux := http.NewServeMux()
	for pattern, handler := range routes {
		mux.Handle(pattern, handler)
	}
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if override := p.Update(nil).Override; override == nil || !override(w, r) {
			p.Update(func(*State) { mux.ServeHTTP(w, r) })
		}
	}))
	t.Cleanup(server.Close)
	return server.URL
}

func (p *Provider) resource(w http.ResponseWriter, r *http.Request) {
	if p.state.Access == "" || r.Header.Get("Authorization") != "Bearer "+p.state.Access {
		w.Header().Set("WWW-Authenticate", fmt.Sprintf(`Bearer resource_metadata="http://%s/.well-known/oauth-protected-resource/mcp"`, r.Host))
		w.WriteHeader(http.StatusUnauthorized)
		return
	}
	body, _ := io.ReadAll(r.Body)
	_, _ = w.Write(body)
}

func (p *Provider) resourceMetadata(w http.ResponseWriter, _ *http.Request) {
	reply(w, http.StatusOK, map[string]any{"resource": p.URL, "authorization_servers": []string{p.Issuer}, "scopes_supported": []string{"read", "write"}})
}

func (p *Provider) metadata(w http.ResponseWriter, _ *http.Request) {
	reply(w, http.StatusOK, map[string]any{
		"issuer":                           p.Issuer,
		"authorization_endpoint":           p.Issuer + "/oauth/authorize?tenant=one",
		"token_endpoint":                   p.Issuer + "/oauth/token",
		"registration_endpoint":            p.Issuer + "/oauth/register",
		"code_challenge_methods_supported": []string{"S256"},

		"authorization_response_iss_parameter_supported": true,
	})
}

func (p *Provider) register(w http.ResponseWriter, _ *http.Request) {
	id := rand.Text()
	p.clients[id] = rand.Text()
	reply(w, http.StatusCreated, map[string]any{"client_id": id, "client_secret": p.clients[id], "token_endpoint_auth_method": "client_secret_basic"})
}

func (p *Provider) authorize(w http.ResponseWriter, r *http.Request) {
	q := r.URL.Query()
	if q.Get("tenant") != "one" || q.Get("response_type") != "code" || q.Get("code_challenge_method") != "S256" ||
		!p.isResource(q.Get("resource")) || p.clients[q.Get("client_id")] == "" {
		http.Error(w, "bad authorization request", http.StatusBadRequest)
		return
	}
	code := rand.Text()
	p.codes[code], p.state.Scope = q, q.Get("scope")
	answer := url.Values{"code": {code}, "state": {q.Get("state")}, "iss": {p.Issuer}}
	http.Redirect(w, r, q.Get("redirect_uri")+"?"+answer.Encode(), http.StatusFound)
}

func (p *Provider) isResource(id string) bool {
	return id == p.URL || id == strings.TrimSuffix(p.URL, "/mcp")
}

func (p *Provider) token(w http.ResponseWriter, r *http.Request) {
	if problem := p.checkGrant(r); problem != "" {
		reply(w, http.StatusBadRequest, map[string]any{"error": problem})
		return
	}
	p.state.Access, p.state.Refresh = rand.Text(), rand.Text()
	reply(w, http.StatusOK, map[string]any{
		"token_type": "bearer", "access_token": p.state.Access, "refresh_token": p.state.Refresh,
		"expires_in": p.state.Lifetime, "expires_at": time.Now().Unix() - 1,
	})
}

func (p *Provider) checkGrant(r *http.Request) (problem string) {
	id, secret, basic := r.BasicAuth()
	if !basic && r.FormValue("client_id") == ClientID { // the others registered for Basic
		id, secret = ClientID, r.FormValue("client_secret")
	}
	switch {
	case secret == "" || p.clients[id] != secret:
		return "invalid_client"
	case !p.isResource(r.FormValue("resource")):
		return "invalid_target"
	case r.FormValue("grant_type") != "refresh_token":
		asked := p.codes[r.FormValue("code")]
		delete(p.codes, r.FormValue("code"))
		sum := sha256.Sum256([]byte(r.FormValue("code_verifier")))
		if asked.Get("code_challenge") != base64.RawURLEncoding.EncodeToString(sum[:]) || asked.Get("redirect_uri") != r.FormValue("redirect_uri") {
			return "invalid_grant"
		}
	case r.FormValue("refresh_token") != p.state.Refresh:
		p.state.Replays++
		return "invalid_grant"
	default:
		p.state.Refreshes++
	}
	return ""
}

func reply(w http.ResponseWriter, status int, body map[string]any) {
	w.Header().Set("Content-Type", "application/json")
	w.WriteHeader(status)
	_ = json.NewEncoder(w).Encode(body)
}
