package identity

import (
	"net/http"
	"net/http/httptest"
	"net/url"
	"slices"
	"testing"

	"github.com/oauth2-proxy/mockoidc"

	"github.com/mcpgate/mcpgate/config"
	"github.com/mcpgate/mcpgate/internal/identity/identitytest"
)

const callback = "https://gate.example/console/callback"

// comeBack plays a browser up to its request for the callback. edit changes what it takes to the provider.
func comeBack(t *testing.T, begin *Provider, edit func(url.Values)) *http.Request {
	t.Helper()
	w := httptest.NewRecorder()
	if err := begin.BeginSignIn(w, httptest.NewRequest(http.MethodGet, "/", nil), callback, false); err != nil {
		t.Fatal(err)
	}
	cookie, err := http.ParseSetCookie(w.Header().Get("Set-Cookie"))
	if err != nil || !cookie.Secure || !cookie.HttpOnly || cookie.Name != "__Host-mcpgate-sign-in" {
		t.Fatalf("the cookie is %v, %v", cookie, err)
	}
	there := httptest.NewRequest(http.MethodGet, w.Header().Get("Location"), nil)
	query := there.URL.Query()
	edit(query)
	there.URL.RawQuery = query.Encode()
	response, err := http.DefaultTransport.RoundTrip(there)
	if err != nil {
		t.Fatal(err)
	}
	defer func() { _ = response.Body.Close() }()
	back := httptest.NewRequest(http.MethodGet, response.Header.Get("Location"), nil)
	back.AddCookie(cookie)
	return back
}

func TestSignIn(t *testing.T) {
	p := identitytest.Start(t)
	cfg := config.OIDC{Issuer: p.Issuer(), NameClaim: "sub", GroupsClaim: "groups", Scopes: []string{"groups"}, ClientID: p.ClientID, ClientSecret: p.ClientSecret}
	begin, finish := newProvider(cfg), newProvider(cfg)
	signsIn := func(r *http.Request) bool {
		_, err := finish.FinishSignIn(httptest.NewRecorder(), r, callback)
		return err == nil
	}

	p.QueueUser(&mockoidc.MockUser{Subject: "u1", Groups: []string{"leads"}})
	back := comeBack(t, begin, func(query url.Values) {
		if query.Get("code_challenge_method") != "S256" {
			t.Error("there is no PKCE")
		}
	})
	who, err := finish.FinishSignIn(httptest.NewRecorder(), back, callback)
	if err != nil || who.Name != "user:u1" || !slices.Equal(who.Groups, []string{"leads"}) {
		t.Fatalf("got %v, %v", who, err)
	}
	if signsIn(back) {
		t.Error("a code worked twice")
	}
	for _, parameter := range []string{"state", "nonce", "code_challenge"} {
		if signsIn(comeBack(t, begin, func(query url.Values) { query.Set(parameter, "another") })) {
			t.Errorf("signed in with another %s", parameter)
		}
	}
	for name, spoil := range map[string]func(*http.Request){
		"another browser":  func(r *http.Request) { r.Header.Del("Cookie") },
		"another provider": func(r *http.Request) { r.URL.RawQuery += "&iss=https://other.example" },
		"a refusal":        func(r *http.Request) { r.URL.RawQuery += "&error=access_denied" },
	} {
		back := comeBack(t, begin, func(url.Values) {})
		if spoil(back); signsIn(back) {
			t.Errorf("signed in after %s", name)
		}
	}
}
