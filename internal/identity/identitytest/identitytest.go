// Package identitytest runs an OIDC provider on loopback for tests.
package identitytest

import (
	"maps"
	"net"
	"net/http"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/golang-jwt/jwt/v5"
	"github.com/oauth2-proxy/mockoidc"
)

// Provider lasts as long as its test.
type Provider struct {
	*mockoidc.MockOIDC
	// Down makes every request fail, and Requests counts them.
	Down     atomic.Bool
	Requests atomic.Int64

	t  testing.TB
	mu sync.Mutex // mockoidc's sessions have no lock
}

// Start returns a running provider.
func Start(t testing.TB) *Provider {
	t.Helper()
	p := &Provider{t: t}
	var err error
	p.MockOIDC, err = mockoidc.NewServer(nil)
	p.must(err)
	p.must(p.AddMiddleware(func(next http.Handler) http.Handler {
		return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
			p.mu.Lock()
			defer p.mu.Unlock()
			if p.Requests.Add(1); p.Down.Load() {
				w.WriteHeader(http.StatusBadGateway)
				return
			}
			next.ServeHTTP(w, r)
		})
	}))
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	p.must(err)
	p.must(p.Start(listener, nil))
	t.Cleanup(func() { _ = p.Server.Close() })
	return p
}

// AccessToken signs a token that lasts an hour. changes replace its claims.
func (p *Provider) AccessToken(audience, subject string, changes map[string]any) string {
	p.t.Helper()
	p.mu.Lock()
	defer p.mu.Unlock()
	claims := jwt.MapClaims{"iss": p.Issuer(), "aud": audience, "sub": subject, "exp": time.Now().Add(time.Hour).Unix()}
	maps.Copy(claims, changes)
	token, err := p.Keypair.SignJWT(claims)
	p.must(err)
	return token
}

func (p *Provider) must(err error) {
	p.t.Helper()
	if err != nil {
		p.t.Fatal(err)
	}
}
