package oauth

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/mcpgate/mcpgate/config"
	"github.com/mcpgate/mcpgate/internal/oauth/oauthtest"
)

// TestMain lets the test binary stand in for another mcpgate, which makes ten calls.
func TestMain(m *testing.M) {
	address := os.Getenv("OAUTH_TEST_CALL")
	if address == "" {
		os.Exit(m.Run())
	}
	f := fixture{server: config.Server{URL: address}, state: os.Args[1]}
	fmt.Println("ready")
	_, _ = io.Copy(io.Discard, os.Stdin)
	if err := callTenTimes(f.client(), address); err != nil {
		fmt.Fprintln(os.Stderr, err)
		os.Exit(1)
	}
}

func (f *fixture) client() *http.Client { return f.maskingClient(ignore) }

func ignore(...string) {}

func (f *fixture) maskingClient(onSecret func(...string)) *http.Client {
	return &http.Client{Transport: Transport(f.server, f.state, http.DefaultTransport, onSecret)}
}

func (f *fixture) mustCall(client *http.Client) {
	f.t.Helper()
	if err := call(f.t.Context(), client, f.URL); err != nil {
		f.t.Fatal(err)
	}
}

func call(ctx context.Context, client *http.Client, address string) error {
	req, err := http.NewRequestWithContext(ctx, http.MethodPost, address, strings.NewReader("hello"))
	if err != nil {
		return err
	}
	resp, err := client.Do(req)
	if err != nil {
		return err
	}
	defer func() { _ = resp.Body.Close() }()
	if body, _ := io.ReadAll(resp.Body); string(body) != "hello" {
		return fmt.Errorf("%s: %q", resp.Status, body)
	}
	return nil
}

func callTenTimes(client *http.Client, address string) error {
	var wg sync.WaitGroup
	errs := make([]error, 10)
	for i := range errs {
		wg.Go(func() { errs[i] = call(context.Background(), client, address) })
	}
	wg.Wait()
	return errors.Join(errs...)
}

func isA[E error](err error) bool {
	_, ok := errors.AsType[E](err)
	return ok
}

func (f *fixture) wantRefreshes(n int) {
	f.t.Helper()
	if s := f.Update(nil); s.Refreshes != n || s.Replays != 0 {
		f.t.Errorf("%d refreshes and %d replays, want %d and 0", s.Refreshes, s.Replays, n)
	}
}

func TestOneRefreshAcrossProcesses(t *testing.T) {
	f := newFixture(t)
	f.login(0)
	f.Update(func(s *oauthtest.State) {
		s.Override = func(_ http.ResponseWriter, r *http.Request) bool {
			if r.URL.Path == "/oauth/token" {
				time.Sleep(200 * time.Millisecond) // so that without a lock they would overlap
			}
			return false
		}
	})
	var gates []io.Closer
	var others []*exec.Cmd
	for range 4 {
		cmd := exec.CommandContext(t.Context(), os.Args[0], f.state)
		cmd.Env, cmd.Stderr = append(os.Environ(), "OAUTH_TEST_CALL="+f.URL), os.Stderr
		gate, inErr := cmd.StdinPipe()
		ready, outErr := cmd.StdoutPipe()
		if err := errors.Join(inErr, outErr, cmd.Start()); err != nil {
			t.Fatal(err)
		}
		_, _ = ready.Read(make([]byte, 16))
		gates, others = append(gates, gate), append(others, cmd)
	}
	for _, gate := range gates {
		_ = gate.Close()
	}
	for _, cmd := range others {
		if err := cmd.Wait(); err != nil {
			t.Error(err)
		}
	}
	f.wantRefreshes(1)
}

func TestTemporaryErrorKeepsTheLogin(t *testing.T) {
	for _, c := range []struct {
		path    string
		handler http.HandlerFunc
	}{
		{"/oauth/token", answer(503, `{"error":"invalid_grant"}`)},
		{"/oauth/token", answer(429, "")},
		{"/oauth/token", answer(200, "{}")},
		{"/oauth/token", answer(400, `{"error":"temporarily_unavailable"}`)},
		{"/.well-known/oauth-authorization-server", answer(503, "")},
		{wellKnown + "/mcp", answer(502, "")},
	} {
		f := newFixture(t)
		path, client := f.login(0).Path, f.client()
		before := readFile(t, path)
		f.override(c.path, c.handler)
		if err := call(t.Context(), client, f.URL); !isA[*RefreshError](err) || !bytes.Equal(before, readFile(t, path)) {
			t.Errorf("%s: got %v", c.path, err)
		}
		f.override("", nil)
		if err := callTenTimes(client, f.URL); err != nil {
			t.Error(err)
		}
		f.wantRefreshes(1)
	}
}

func TestRefreshesBeforeExpiry(t *testing.T) {
	f := newFixture(t)
	f.login(3600)
	v := newTokenFile(f.server, f.state)
	l, err := v.decode(readFile(t, v.path))
	if err != nil {
		t.Fatal(err)
	}
	l.Token.ExpiresAt = time.Now().Add(50 * time.Second)
	if _, err := v.write(l); err != nil {
		t.Fatal(err)
	}
	f.override("/oauth/token", answer(503, ""))
	f.mustCall(f.client()) // the old token still works
	f.override("", nil)
	f.mustCall(f.client())
	f.wantRefreshes(1)
}

func TestRefusedTokenIsRenewedOnceAndReported(t *testing.T) {
	f := newFixture(t)
	f.login(3600)
	var masked []string
	client := f.maskingClient(func(secrets ...string) { masked = append(masked, secrets...) })
	old := f.Update(nil)
	f.Update(func(s *oauthtest.State) { s.Access = "revoked" })
	if err := callTenTimes(client, f.URL); err != nil {
		t.Fatal(err)
	}
	f.wantRefreshes(1)
	for _, secret := range []string{old.Access, old.Refresh, f.Update(nil).Access, f.Update(nil).Refresh} {
		if !slices.Contains(masked, secret) {
			t.Errorf("%s was not reported", secret)
		}
	}

	f.override("/mcp", answer(401, ""))
	if err := call(t.Context(), client, f.URL); !isA[*LoginRequiredError](err) {
		t.Errorf("got %v", err)
	}
	f.wantRefreshes(2)
}

func TestCancelledCallDoesNotLoseTheRefresh(t *testing.T) {
	f := newFixture(t)
	f.login(0)
	ctx, cancel := context.WithCancel(t.Context())
	returned := make(chan struct{})
	f.Update(func(s *oauthtest.State) {
		s.Override = func(_ http.ResponseWriter, r *http.Request) bool {
			if r.URL.Path == "/oauth/token" {
				cancel()
				<-returned
			}
			return false
		}
	})
	if err := call(ctx, f.client(), f.URL); !errors.Is(err, context.Canceled) {
		t.Errorf("got %v", err)
	}
	close(returned)
	f.mustCall(f.client())
	f.wantRefreshes(1)
}

func TestLaterLoginIsPickedUp(t *testing.T) {
	f := newFixture(t)
	client, path := f.client(), newTokenFile(f.server, f.state).path
	for _, spoil := range []func() error{
		func() error { return nil },
		func() error { return os.Remove(path) },
		func() error { return os.WriteFile(path, []byte("{"), 0o600) },
		func() error { f.Update(func(s *oauthtest.State) { s.Access, s.Refresh = "", "" }); return nil },
	} {
		if err := spoil(); err != nil {
			t.Fatal(err)
		}
		if err := call(t.Context(), client, f.URL); !isA[*LoginRequiredError](err) || !strings.Contains(err.Error(), "mcpgate login tracker") {
			t.Errorf("got %v", err)
		}
		f.login(3600)
		f.mustCall(client)
	}
}

func TestTokensStayWithTheirOrigin(t *testing.T) {
	other := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body)
		if r.Header.Get("Authorization") != "" || bytes.Contains(body, []byte("token")) {
			t.Errorf("another origin was sent %v %q", r.Header, body)
		}
		_, _ = w.Write(body)
	}))
	defer other.Close()
	redirect := http.RedirectHandler(other.URL, http.StatusTemporaryRedirect).ServeHTTP
	f := newFixture(t)
	f.login(0)
	f.override("/oauth/token", redirect)
	if err := call(t.Context(), f.client(), f.URL); !isA[*RefreshError](err) {
		t.Errorf("redirected refresh: %v", err)
	}
	f.override(wellKnown+"/mcp", answer(200, `{"resource":%q,"authorization_servers":[%q]}`, f.URL, other.URL))
	if err := call(t.Context(), f.client(), f.URL); !isA[*LoginRequiredError](err) {
		t.Errorf("changed authorization server: %v", err)
	}
	f.override("/mcp", redirect)
	f.mustCall(f.client())
}

func TestMissingScopesAreNamedWithTheEarlierOnes(t *testing.T) {
	f := newFixture(t)
	f.login(3600)
	f.override("/mcp", func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("WWW-Authenticate", `Bearer error="insufficient_scope", scope="read admin"`)
		w.WriteHeader(http.StatusForbidden)
	})
	if err := call(t.Context(), f.client(), f.URL); !isA[*LoginRequiredError](err) || !strings.Contains(err.Error(), `oauth.scopes to ["admin","read","write"]`) {
		t.Errorf("got %v", err)
	}
}

func TestConfiguredHeaderWins(t *testing.T) {
	s := config.Server{URL: "https://tracker.example/mcp", Headers: map[string]string{"authorization": "Bearer mine"}}
	if Transport(s, t.TempDir(), http.DefaultTransport, ignore) != http.DefaultTransport {
		t.Error("a server with its own header was given OAuth")
	}
}
