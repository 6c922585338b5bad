package oauth

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"maps"
	"net/http"
	"net/http/httptest"
	"net/url"
	"os"
	"runtime"
	"strconv"
	"strings"
	"testing"

	"github.com/mark3labs/mcp-go/client/transport"
	"github.com/zalando/go-keyring"

	"github.com/mcpgate/mcpgate/config"
	"github.com/mcpgate/mcpgate/internal/oauth/oauthtest"
)

type fixture struct {
	*oauthtest.Provider
	t      *testing.T
	server config.Server
	state  string
}

func newFixture(t *testing.T) *fixture {
	keyring.MockInitWithError(errors.New("no keyring here"))
	p := oauthtest.New(t)
	return &fixture{p, t, config.Server{Name: "tracker", URL: p.URL}, t.TempDir()}
}

// tryLogin plays the browser, and lets edit change the answer on its way back.
func (f *fixture) tryLogin(edit func(*url.URL)) (Stored, error) {
	ctx, cancel := context.WithCancel(f.t.Context())
	defer cancel()
	browser := &http.Client{CheckRedirect: func(req *http.Request, _ []*http.Request) error {
		edit(req.URL)
		return nil
	}}
	return Login(ctx, f.server, f.state, LoginOptions{Visit: func(address string) {
		go func() {
			defer cancel()
			if resp, err := browser.Get(address); err == nil {
				_ = resp.Body.Close()
			}
		}()
	}})
}

// login stores a token with that lifetime. Later ones last an hour.
func (f *fixture) login(lifetime int) Stored {
	f.t.Helper()
	f.Update(func(s *oauthtest.State) { s.Lifetime = lifetime })
	stored, err := f.tryLogin(func(*url.URL) {})
	if err != nil {
		f.t.Fatal(err)
	}
	f.Update(func(s *oauthtest.State) { s.Lifetime = 3600 })
	return stored
}

// override answers requests to a path with handler, or as usual again if it is nil.
func (f *fixture) override(path string, handler http.HandlerFunc) {
	f.Update(func(s *oauthtest.State) {
		s.Override = func(w http.ResponseWriter, r *http.Request) bool {
			if handler == nil || r.URL.Path != path {
				return false
			}
			handler(w, r)
			return true
		}
	})
}

func answer(status int, format string, args ...any) http.HandlerFunc {
	return func(w http.ResponseWriter, _ *http.Request) {
		w.WriteHeader(status)
		_, _ = fmt.Fprintf(w, format, args...)
	}
}

func readFile(t *testing.T, path string) []byte {
	t.Helper()
	content, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	return content
}

func TestLoginRegistersAndStoresPrivately(t *testing.T) {
	f := newFixture(t)
	stored := f.login(3600)
	info, err := os.Stat(stored.Path)
	if err != nil || stored.Encrypted || runtime.GOOS != "windows" && info.Mode().Perm() != 0o600 {
		t.Fatalf("stored %+v as %v, %v", stored, info, err)
	}
	if scope := f.Update(nil).Scope; scope != "read write" {
		t.Errorf("asked for %q, want the server's own scopes", scope)
	}
	f.mustCall(f.client())

	f.server.URL += "/other"
	if err := call(t.Context(), f.client(), f.URL); !isA[*LoginRequiredError](err) {
		t.Errorf("a server of the same name at another URL got %v", err)
	}
}

func TestLoginWithConfiguredClient(t *testing.T) {
	f := newFixture(t)
	f.server.OAuth = config.OAuth{ClientID: oauthtest.ClientID, ClientSecret: oauthtest.ClientSecret, Scopes: []string{"read"}}
	f.override("/oauth/register", answer(http.StatusForbidden, ""))
	stored := f.login(0)
	f.mustCall(f.client())
	if s := f.Update(nil); s.Scope != "read" || s.Refreshes != 1 {
		t.Errorf("scope %q, %d refreshes", s.Scope, s.Refreshes)
	}
	if bytes.Contains(readFile(t, stored.Path), []byte(oauthtest.ClientSecret)) {
		t.Error("the configured secret was copied to the file")
	}
}

func TestLoginFindsMetadataAtTheRoot(t *testing.T) {
	f := newFixture(t)
	f.server.URL += "?team=7"
	atRoot := answer(http.StatusOK, `{"resource":%q,"authorization_servers":[%q]}`, strings.TrimSuffix(f.URL, "/mcp"), f.Issuer)
	f.Update(func(s *oauthtest.State) {
		s.Override = func(w http.ResponseWriter, r *http.Request) bool {
			if r.URL.Path == wellKnown {
				atRoot(w, r)
			}
			return strings.HasPrefix(r.URL.Path, wellKnown)
		}
	})
	f.login(0)
	f.mustCall(f.client())
}

func TestKeyringEncryptsTheFile(t *testing.T) {
	f := newFixture(t)
	keyring.MockInit()
	stored := f.login(0)
	f.mustCall(f.client()) // refreshes, and so writes the file again
	if s := f.Update(nil); !stored.Encrypted || bytes.Contains(readFile(t, stored.Path), []byte(s.Refresh)) {
		t.Errorf("not encrypted: %s", readFile(t, stored.Path))
	}
	f.mustCall(f.client())

	keyring.MockInitWithError(errors.New("locked"))
	if err := call(t.Context(), f.client(), f.URL); !isA[*LoginRequiredError](err) || !strings.Contains(err.Error(), "--no-keyring") {
		t.Errorf("with a locked keyring: %v", err)
	}
}

func TestLoginChecksTheAnswer(t *testing.T) {
	for _, c := range []struct {
		key, value string
		want       error
	}{
		{"state", "other", context.Canceled}, // turned away, so the login goes on waiting
		{"iss", "https://other.example", transport.ErrIssuerMismatch},
		{"iss", "", transport.ErrIssuerMismatch},
		{"error", "access_denied", transport.OAuthError{ErrorCode: "access_denied"}},
		{"code", "other", transport.OAuthError{ErrorCode: "invalid_grant"}},
	} {
		f := newFixture(t)
		f.login(3600)
		_, err := f.tryLogin(func(u *url.URL) {
			query := u.Query()
			query.Set(c.key, c.value)
			u.RawQuery = query.Encode()
		})
		if !errors.Is(err, c.want) {
			t.Errorf("%s=%s: got %v, want %v", c.key, c.value, err, c.want)
		}
		f.mustCall(f.client()) // the earlier login stays
	}
}

func TestIssuerIsCheckedWithoutMetadata(t *testing.T) {
	f := newFixture(t)
	f.server.OAuth.ClientID = oauthtest.ClientID
	bare := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		switch r.URL.Path {
		case "/authorize":
			http.Redirect(w, r, f.Issuer+"/oauth/authorize?tenant=one&"+r.URL.RawQuery, http.StatusFound)
		case "/token":
			t.Error("it was sent another's code")
		default:
			http.NotFound(w, r)
		}
	}))
	defer bare.Close()
	f.override(wellKnown+"/mcp", answer(200, `{"resource":%q,"authorization_servers":[%q]}`, f.URL, bare.URL))
	if _, err := f.tryLogin(func(*url.URL) {}); !errors.Is(err, transport.ErrIssuerMismatch) {
		t.Errorf("got %v", err)
	}
}

func TestConfiguredClientStaysWithItsAuthorizationServer(t *testing.T) {
	f, other := newFixture(t), oauthtest.New(t)
	keyring.MockInit()
	other.URL = f.URL
	f.server.OAuth = config.OAuth{ClientID: oauthtest.ClientID, ClientSecret: oauthtest.ClientSecret}
	f.login(3600)
	path := f.login(3600).Path
	f.override(wellKnown+"/mcp", answer(200, `{"resource":%q,"authorization_servers":[%q]}`, f.URL, other.Issuer))
	if _, err := f.tryLogin(func(*url.URL) {}); err == nil || !strings.Contains(err.Error(), path) || other.Update(nil).Access != "" {
		t.Errorf("got %v", err)
	}
	if err := os.Remove(path); err != nil {
		t.Fatal(err)
	}
	f.login(3600)
}

func TestLoginSendsTheConfigsHeadersToTheServerAlone(t *testing.T) {
	f := newFixture(t)
	f.server.Headers = map[string]string{"X-Tenant": "one"}
	f.Update(func(s *oauthtest.State) {
		s.Override = func(_ http.ResponseWriter, r *http.Request) bool {
			if (r.Header.Get("X-Tenant") == "one") != (f.URL == "http://"+r.Host+"/mcp") {
				t.Errorf("%s%s got %v", r.Host, r.URL.Path, r.Header)
			}
			return false
		}
	})
	f.login(0)
	if _, err := newTokenSource(f.server, f.state, http.DefaultTransport, ignore).current(t.Context()); err != nil {
		t.Error(err)
	}
	f.wantRefreshes(1)
}

func TestLoginRefusesBadMetadata(t *testing.T) {
	const described = "/.well-known/oauth-authorization-server"
	f := newFixture(t)
	for _, c := range []struct {
		path    string
		handler http.HandlerFunc
		want    string
	}{
		{wellKnown + "/mcp", answer(200, `{"resource":%q}`, f.Issuer+"/mcp"), "describes another server"},
		{wellKnown + "/mcp", answer(200, `{"resource":%q}`, strings.TrimSuffix(f.URL, "cp")), "describes another server"},
		{described, answer(200, `{"issuer":"https://other.example"}`), "declares issuer"},
		{described, answer(200, `{"issuer":%q,"code_challenge_methods_supported":["plain"]}`, f.Issuer), "PKCE"},
		{described, answer(200, `{"issuer":%q,"authorization_endpoint":"http://other.example/"}`, f.Issuer), "needs https"},
		{described, answer(503, ""), "status 503"},
		{"/oauth/register", answer(403, ""), "oauth.client_id"},
		{"/oauth/token", answer(200, "{}"), "no usable access token"},
	} {
		f.override(c.path, c.handler)
		if _, err := f.tryLogin(func(*url.URL) {}); err == nil || !strings.Contains(err.Error(), c.want) {
			t.Errorf("got %v, want %q", err, c.want)
		}
	}
}

func TestParseChallenge(t *testing.T) {
	header := http.Header{"Www-Authenticate": {`Basic realm="a, scope=no"`, `bearer Error = bad,scope="a \"b\"", DPoP scope=no`}}
	if got, want := parseChallenge(header), map[string]string{"error": "bad", "scope": `a "b"`}; !maps.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}

func FuzzParseChallenge(f *testing.F) {
	f.Add(`a="b\", c==, "`)
	f.Fuzz(func(t *testing.T, text string) {
		parseChallenge(http.Header{"Www-Authenticate": {text}})
		quoted := strings.NewReplacer(`\`, `\\`, `"`, `\"`).Replace(text)
		if got := parseChallenge(http.Header{"Www-Authenticate": {`Bearer scope="` + quoted + `"`}}); got["scope"] != text {
			t.Errorf("%s came back as %q", strconv.Quote(text), got)
		}
	})
}
