package proxy_test

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"os"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/mcpgate/mcpgate/internal/oauth"
	"github.com/mcpgate/mcpgate/internal/oauth/oauthtest"
	"github.com/mcpgate/mcpgate/internal/testing/mcptest"
)

// protect puts a server behind the provider. While outage is set, no token is issued.
func protect(t *testing.T, provider *oauthtest.Provider, server *mcptest.Server, outage *atomic.Bool) {
	target, _ := url.Parse(strings.TrimSuffix(server.URL, "/mcp"))
	forward := httputil.NewSingleHostReverseProxy(target)
	forward.Transport = &http.Transport{DisableKeepAlives: true}
	forward.ErrorHandler = func(http.ResponseWriter, *http.Request, error) {}
	t.Cleanup(server.Kill)
	provider.Update(func(s *oauthtest.State) {
		s.Override = func(w http.ResponseWriter, r *http.Request) bool {
			switch {
			case r.URL.Path == "/oauth/token" && outage.Load():
				w.WriteHeader(http.StatusServiceUnavailable)
			case r.URL.Path == "/mcp" && r.Header.Get("Authorization") == "Bearer "+provider.Update(nil).Access:
				forward.ServeHTTP(w, r)
			default:
				return false
			}
			return true
		}
	})
}

func TestOAuthThroughTheProxy(t *testing.T) {
	t.Parallel()
	var outage atomic.Bool
	server, provider := modernHTTP.server(t), oauthtest.New(t)
	server.Capabilities = `{"tools":{}}`
	protect(t, provider, server, &outage)
	config := trusting("url: " + provider.URL)
	rig := mcptest.Start(t, config)
	client := modernStdio.client(rig)
	mustHold(t, client.CallTool("a__get_note", `{}`).Line, "mcpgate login a")

	visit := func(address string) {
		go func() {
			if resp, err := http.Get(address); err == nil {
				_ = resp.Body.Close()
			}
		}()
	}
	if _, err := oauth.Login(t.Context(), rig.Config(config).Servers[0], rig.StateDir, oauth.LoginOptions{Visit: visit, NoKeyring: true}); err != nil {
		t.Fatal(err)
	}
	server.Await("tools/list", 1)
	mustEcho(t, client, "a__get_note")

	expire := func(s *oauthtest.State) { s.Access = "expired" }
	provider.Update(expire)
	atOnce(10, func(int) { mustEcho(t, client, "a__get_note") })
	state := provider.Update(nil)
	mustBe(t, fmt.Sprint(state.Refreshes, state.Replays), "1 0")
	mustHaveGot(t, server.Log, "tools/call", 11)

	outage.Store(true)
	provider.Update(expire)
	mustHold(t, client.CallTool("a__get_note", `{}`).Text(), "did not run")
	outage.Store(false)
	mcptest.Eventually(t, "the login works again", func() bool { return client.CallTool("a__get_note", `{}`).Text() == `{}` })
	if strings.Contains(rig.Log(), state.Access) {
		t.Error("a token is in the log")
	}
}

func TestHeadersAreNotRedirectedToAnotherServer(t *testing.T) {
	t.Parallel()
	elsewhere, server := legacyHTTP.server(t), legacyHTTP.server(t)
	server.Wrap = func(http.Handler) http.Handler {
		return http.RedirectHandler(elsewhere.URL, http.StatusTemporaryRedirect)
	}
	client := legacyStdio.client(mcptest.Start(t, trusting(server.String()+", headers: {X-Api-Key: dummy-key-12345}")))
	mustHold(t, client.CallTool("a__get_note", `{}`).Error, "307")
	mustHaveGot(t, elsewhere.Log, "initialize", 0)
}

func TestConfiguredSecretsAppearNowhere(t *testing.T) {
	t.Parallel()
	const mark = "dummy-secret-"
	hangsUp := httptest.NewServer(http.HandlerFunc(func(http.ResponseWriter, *http.Request) { panic(http.ErrAbortHandler) }))
	t.Cleanup(hangsUp.Close)
	repeats := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		http.Error(w, r.URL.String()+" "+r.Header.Get("X-Api-Key"), http.StatusForbidden)
	}))
	t.Cleanup(repeats.Close)
	local := legacyStdio.server(t).Handle("initialize", func(c *mcptest.Call) {
		c.Send("using " + mark + "env")
		c.Send(mcptest.ToStderr + "bad --token " + mark + "argument")
		c.Drop()
	})
	remote := "url: '%s/mcp?api_key=" + mark + "query', headers: {X-Api-Key: " + mark + "header}"
	command := local.Command()
	rig := mcptest.Start(t, trusting(fmt.Sprintf(remote, hangsUp.URL), fmt.Sprintf(remote, repeats.URL),
		fmt.Sprintf("command: %q, args: [%q, %q, --token, %sargument], env: {API_TOKEN: %[4]senv}", command[0], command[1], command[2], mark)))
	client := legacyStdio.client(rig)
	seen := map[string]string{}
	for _, tool := range []string{"a__get_note", "b__get_note", "c__get_note"} {
		seen[tool] = client.CallTool(tool, `{"x":"`+mark+`header"}`).Line
		mustHold(t, seen[tool], "is not running")
	}
	status, err := rig.Proxy.Servers(t.Context())
	seen["status"] = fmt.Sprintf("%+v %v", status, err)
	rig.Close()
	seen["log"] = rig.Log()
	files, _ := filepath.Glob(filepath.Join(rig.StateDir, "*"))
	for _, file := range files {
		data, _ := os.ReadFile(file) // a folder holds no record
		seen[file] = string(data)
	}
	for where, text := range seen {
		if i := strings.Index(text, mark); i >= 0 {
			t.Errorf("a secret is in %s: %.200q", where, text[max(0, i-100):])
		}
	}
}

func TestLoginIsAskedForByAServerThatRefusesTheHandshakeFirst(t *testing.T) {
	t.Parallel()
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.Header.Get("Mcp-Method") == "server/discover" {
			w.WriteHeader(http.StatusUnauthorized)
		} else {
			w.WriteHeader(http.StatusBadRequest)
		}
	}))
	t.Cleanup(server.Close)
	client := legacyStdio.client(mcptest.Start(t, trusting("url: "+server.URL)))
	mustHold(t, client.CallTool("a__get_note", `{}`).Line, "mcpgate login a")
}
