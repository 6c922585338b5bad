package identity

import (
	"crypto/ed25519"
	"encoding/base64"
	"errors"
	"fmt"
	"net/http"
	"net/http/httptest"
	"testing"
	"time"

	"github.com/golang-jwt/jwt/v5"

	"github.com/mcpgate/mcpgate/config"
)

// unusualProvider signs access tokens with another algorithm than ID tokens, promises iss, and has a public client.
// It answers with keys, if that is set, in place of its own.
func unusualProvider(t *testing.T, keys string) (p *Provider, sign func(audience, nonce string) string) {
	key := ed25519.NewKeyFromSeed(make([]byte, ed25519.SeedSize))
	if keys == "" {
		keys = fmt.Sprintf(`{"keys":[{"kty":"OKP","crv":"Ed25519","x":%q}]}`, base64.RawURLEncoding.EncodeToString(key[ed25519.SeedSize:]))
	}
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		w.Header().Set("Content-Type", "application/json")
		switch r.URL.Path {
		case "/keys":
			_, _ = fmt.Fprint(w, keys)
		case "/token":
			if r.Header.Get("Authorization") != "" || r.FormValue("client_id") != "console" {
				t.Errorf("a public client sent %v", r.Header)
			}
			_, _ = fmt.Fprintf(w, `{"access_token":"a","id_token":%q}`, r.FormValue("code")) // the code is the ID token
		default:
			_, _ = fmt.Fprintf(w, `{"issuer":"http://%s","jwks_uri":"http://%[1]s/keys","token_endpoint":"http://%[1]s/token",
				"id_token_signing_alg_values_supported":["RS256"],"authorization_response_iss_parameter_supported":true}`, r.Host)
		}
	}))
	t.Cleanup(server.Close)
	p = newProvider(config.OIDC{Issuer: server.URL, Audience: audience, NameClaim: "sub", GroupsClaim: "groups", ClientID: "console"})
	return p, func(audience, nonce string) string {
		token, err := jwt.NewWithClaims(jwt.SigningMethodEdDSA, jwt.MapClaims{
			"iss": server.URL, "aud": audience, "sub": "u1", "nonce": nonce, "exp": time.Now().Add(time.Hour).Unix(),
		}).SignedString(key)
		if err != nil {
			t.Fatal(err)
		}
		return token
	}
}

func TestAccessTokenMayUseAnotherAlgorithmThanIDTokens(t *testing.T) {
	p, sign := unusualProvider(t, "")
	if caller, err := (&Checker{Provider: p}).Check(t.Context(), "Bearer "+sign(audience, "")); err != nil || caller.Name != "user:u1" {
		t.Errorf("got %v, %v", caller, err)
	}
}

func TestPageInPlaceOfKeysIsAnOutage(t *testing.T) {
	p, _ := unusualProvider(t, "<h1>Back soon</h1>")
	found, err := p.discover()
	if err != nil {
		t.Fatal(err)
	}
	request, err := http.NewRequestWithContext(t.Context(), http.MethodGet, p.config.Issuer+"/keys", nil)
	if err != nil {
		t.Fatal(err)
	}
	if body, err := found.keys.download(request); err == nil {
		t.Errorf("took %s for keys", body)
	}
}

func TestSecureProviderIsNeverAskedWithoutTLS(t *testing.T) {
	plain := httptest.NewServer(http.HandlerFunc(func(http.ResponseWriter, *http.Request) { t.Error("it was asked") }))
	defer plain.Close()
	request, err := http.NewRequestWithContext(t.Context(), http.MethodGet, plain.URL, nil)
	if err != nil {
		t.Fatal(err)
	}
	keys := throttledKeyFetch{client: newProvider(config.OIDC{Issuer: "https://id.example"}).client}
	if _, err := keys.download(request); !errors.Is(err, errNoTLS) {
		t.Errorf("got %v", err)
	}
}

func TestSignInNeedsAPromisedIssuer(t *testing.T) {
	p, sign := unusualProvider(t, "")
	const a attempt = "secret"
	for iss, want := range map[string]bool{"": false, "&iss=" + p.config.Issuer: true} {
		back := httptest.NewRequest(http.MethodGet, callback+"?state="+a.derive("state")+"&code="+sign("console", a.derive("nonce"))+iss, nil)
		back.AddCookie(a.cookie(callback, 1))
		if _, err := p.FinishSignIn(httptest.NewRecorder(), back, callback); (err == nil) != want {
			t.Errorf("with %q: %v", iss, err)
		}
	}
}
