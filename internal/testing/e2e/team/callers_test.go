package team_test

import (
	"errors"
	"fmt"
	"net/http"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/mcpgate/mcpgate/internal/approval"
	"github.com/mcpgate/mcpgate/internal/identity"
	"github.com/mcpgate/mcpgate/internal/store"
	"github.com/mcpgate/mcpgate/internal/store/storetest"
	"github.com/mcpgate/mcpgate/internal/testing/mcptest"
	"github.com/mcpgate/mcpgate/internal/wire"
	"github.com/mcpgate/mcpgate/proxy"
)

const (
	initialize = `{"jsonrpc":"2.0","id":1,"method":"initialize","params":{"protocolVersion":"2025-11-25","capabilities":{},"clientInfo":{"name":"t","version":"1"}}}`
	ping       = `{"jsonrpc":"2.0","id":2,"method":"ping"}`
)

func TestAClientIsLedToTheProvider(t *testing.T) {
	tm := newTeam(t, storetest.Database{})
	r := tm.replica("", "")
	const path = "/.well-known/oauth-protected-resource/mcp"
	for token, problem := range map[string]string{"": "", "wrong": `error="invalid_token", `, tm.provider.AccessToken("other", "u1", nil): `error="invalid_token", `} {
		got := fetch(t, r, "/mcp", bearer(token), initialize)
		want := `Bearer realm="mcpgate", ` + problem + `resource_metadata="` + publicURL + path + `", scope="groups"`
		if got.status != http.StatusUnauthorized || got.header.Get("WWW-Authenticate") != want {
			t.Errorf("%.10q: got %v", token, got)
		}
	}
	metadata := wire.JSON(fetch(t, r, path, nil, "").body)
	if !metadata.Get("resource").Is(publicURL+"/mcp") || string(metadata.Get("authorization_servers")) != fmt.Sprintf("[%q]", tm.provider.Issuer()) {
		t.Errorf("the metadata is %s", metadata)
	}
	if got := fetch(t, r, "/mcp?access_token="+tm.token("u1"), nil, initialize); got.status != http.StatusUnauthorized {
		t.Errorf("a token in the query got %d", got.status)
	}
}

func TestKeysWorkWhileTheProviderIsDown(t *testing.T) {
	tm := newTeam(t, storetest.Database{})
	tm.provider.Down.Store(true)
	r := tm.replica("", "api_keys: {"+keyEntry("ci", "dummy-key")+"}")
	if got := fetch(t, r, "/mcp", bearer(tm.token("u1")), initialize); got.status != http.StatusServiceUnavailable {
		t.Errorf("a token got %v", got)
	}
	wantStatus(t, "a key", connect(r, mcptest.Modern, "dummy-key").CallTool("notes__read", "{}"), "ran")
}

func TestHostAndOrigin(t *testing.T) {
	tm := newTeam(t, storetest.Database{})
	r := tm.replica("", "")
	for _, test := range []struct {
		host, origin string
		want         int
	}{
		{"gate.example", "", 200}, {"Gate.Example:443", publicURL, 200}, {"localhost", "", 200},
		{"other.example", "", 403}, {"gate.example:8443", "", 403},
		{"gate.example", "http://gate.example", 403}, {"gate.example", "http://localhost:3000", 403}, {"gate.example", "null", 403},
	} {
		header := bearer(tm.token("u1"))
		header["Host"], header["Origin"] = []string{test.host}, []string{test.origin}
		if got := fetch(t, r, "/mcp", header, initialize); got.status != test.want {
			t.Errorf("%v: got %v", test, got)
		}
	}
}

func TestAccessFollowsNamesAndCurrentGroups(t *testing.T) {
	tm := newTeam(t, storetest.Database{})
	vault := mcptest.NewServer(t, mcptest.Legacy, mcptest.HTTP).Tool(mcptest.ReadOnly("read"), mcptest.Echo)
	r := tm.replica(fmt.Sprintf("vault: {%s, trust: true, access: [leads, 'user:u2', 'key:ci', local]}", vault),
		"token: dummy-token\napi_keys: {"+keyEntry("ci", "dummy-ci")+", "+keyEntry("leads", "dummy-leads")+"}")
	for _, era := range eras {
		for i, test := range []struct {
			token string
			sees  bool
		}{
			{tm.token("u1", "leads"), true}, {tm.token("u1"), false}, {tm.token("u2"), true}, {"dummy-ci", true},
			{tm.token("leads"), false}, {tm.token("local"), false}, {tm.token("key:ci"), false}, {tm.token("ci"), false},
			{tm.token("u3", "user:u2", "key:ci", "local"), false}, {"dummy-leads", false}, {"dummy-token", false},
		} {
			c := connect(r, era, test.token)
			if listed, ran := slices.Contains(c.Tools(), "vault__read"), status(c.CallTool("vault__read", "{}")) == "ran"; listed != test.sees || ran != test.sees {
				t.Errorf("%s, caller %d: listed %t, ran %t", era, i, listed, ran)
			}
		}
	}
}

func TestASessionIsItsPrincipalsWithTheirGroups(t *testing.T) {
	tm := newTeam(t, storetest.Database{})
	r := tm.replica("", "")
	id := fetch(t, r, "/mcp", bearer(tm.token("u1", "a", "b")), initialize).header.Get("Mcp-Session-Id")
	for token, want := range map[string]int{tm.token("u1", "b", "a"): 200, tm.token("u1", "a"): 404, tm.token("u2", "a", "b"): 404} {
		header := bearer(token)
		header.Set("Mcp-Session-Id", id)
		if got := fetch(t, r, "/mcp", header, ping); got.status != want {
			t.Errorf("got %v, want %d", got, want)
		}
	}
}

func TestAStreamEndsWithItsToken(t *testing.T) {
	tm := newTeam(t, storetest.Database{})
	r := tm.replica("", "")
	header := bearer(tm.token("u1"))
	header.Set("Mcp-Session-Id", fetch(t, r, "/mcp", header, initialize).header.Get("Mcp-Session-Id"))
	mcptest.WithEnoughTime(t, 1500*time.Millisecond, func(limit time.Duration) bool {
		expiry := time.Now().Add(limit).Truncate(time.Second)
		header.Set("Authorization", "Bearer "+tm.provider.AccessToken(publicURL+"/mcp", "u1", map[string]any{"exp": expiry.Unix()}))
		got := fetch(t, r, "/mcp", header, "")
		if time.Now().Before(expiry) {
			t.Fatalf("before the token's expiry: %v", got)
		}
		return got.status == http.StatusOK
	})
}

func TestAReloadRevokesKeysAndNeverOpensTheFront(t *testing.T) {
	notes := mcptest.NewServer(t, mcptest.Legacy, mcptest.HTTP).Tool(mcptest.ReadOnly("read"), mcptest.Echo).Tool(mcptest.ReadOnly("slow"), mcptest.Hang)
	with := func(keys ...string) string {
		return fmt.Sprintf("mcpServers: {notes: {%s, trust: true}}\napi_keys: {%s}", notes, strings.Join(keys, ", "))
	}
	r := mcptest.Start(t, with(keyEntry("a", "dummy-a"), keyEntry("b", "dummy-b")))
	reload := func(yaml string) {
		if err := r.Proxy.Reload(r.Config(yaml)); err != nil {
			t.Fatal(err)
		}
	}
	a, b := connect(r, mcptest.Legacy, "dummy-a"), connect(r, mcptest.Legacy, "dummy-b")
	a.Start("tools/call", mcptest.ToolParams("notes__slow", "{}"))
	notes.Await("tools/call", 1)

	reload(with(keyEntry("b", "dummy-b")))
	notes.Await("notifications/cancelled", 1)
	wantStatus(t, "the revoked key", a.CallTool("notes__read", "{}"), "401")
	wantStatus(t, "the other key", b.CallTool("notes__read", "{}"), "ran")

	reload(with())
	wantStatus(t, "the last key", b.CallTool("notes__read", "{}"), "401")
	if got := fetch(t, r, "/mcp", nil, initialize); got.status != http.StatusUnauthorized || !strings.Contains(r.Log(), "refuses everybody") {
		t.Errorf("without any key: got %v", got)
	}
}

func TestSecretsGoNowhere(t *testing.T) {
	tm := newTeam(t, storetest.Database{})
	key, _ := identity.NewKey()
	secrets := []string{key, "dummy-metrics-token", "dummy-signing-secret", tm.notes.URL + "/dummy-hook", tm.provider.ClientSecret}
	tm.notes.Tool(mcptest.ReadOnly("leak"), func(c *mcptest.Call) { c.ReplyText(strings.Join(secrets, " ")) })
	r := tm.replica("", fmt.Sprintf("api_keys: {%s}\nmetrics_token: %s\nwebhook: {secret: %s, url: %q}", keyEntry("ci", key), secrets[1], secrets[2], secrets[3]))
	token := tm.token("u1")
	seen := connect(r, mcptest.Modern, token).CallTool("notes__leak", "{}").Line + connect(r, mcptest.Legacy, key).CallTool("notes__leak", "{}").Line
	r.Close()
	records, err := tm.store().Query(t.Context(), store.Filter{})
	if err != nil || len(records) != 2 || records[0].Principal != "key:ci" || records[1].Principal != "user:u1" {
		t.Fatalf("the records are %v, %v", records, err)
	}
	for _, m := range tm.notes.All() {
		seen += fmt.Sprint(m.Header, m.Line)
	}
	for _, secret := range append(secrets, token) {
		if strings.Contains(seen+r.Log()+fmt.Sprint(records), secret) {
			t.Errorf("%.12s… got out", secret)
		}
	}
}

func TestNoCallReachesThePublicURL(t *testing.T) {
	tm := newTeam(t, storetest.Database{})
	tm.notes.Tool(`{"name":"fetch","inputSchema":{"type":"object","properties":{"url":{"type":"string"}}}}`, mcptest.Echo)
	c := connect(tm.replica("", "gate: {rules: [{tool: notes__fetch, decision: allow}]}"), mcptest.Modern, tm.token("u1"))
	for address, want := range map[string]string{publicURL + "/console/": "denied", "https://GATE.example:443/console/login": "denied", "https://other.example/": "ran"} {
		wantStatus(t, address, c.CallTool("notes__fetch", fmt.Sprintf(`{"url":%q}`, address)), want)
	}
}

func TestTokenCannotEscapeAGroupsRuleByNamingNoGroups(t *testing.T) {
	tm := newTeam(t, storetest.Database{})
	r := mcptest.Start(t, fmt.Sprintf("public_url: %s\noidc: {issuer: %q}\ngate: {rules: [{group: contractors, decision: deny}]}", publicURL, tm.provider.Issuer()))
	for want, claims := range map[int]map[string]any{http.StatusUnauthorized: nil, http.StatusOK: {"groups": []string{}}} {
		if got := fetch(t, r, "/mcp", bearer(tm.provider.AccessToken(publicURL+"/mcp", "u1", claims)), initialize); got.status != want {
			t.Errorf("with the claims %v: %v, want %d", claims, got, want)
		}
	}
}

func TestDraftOfARemovedKeyIsNotReleased(t *testing.T) {
	tm := newTeam(t, storetest.Database{})
	with := func(key string) string {
		return fmt.Sprintf("mcpServers: {notes: {%s, trust: true}}\napi_keys: {%s}\ngate: {rules: [{tool: notes__write, decision: run_as_draft_only}]}", tm.notes, keyEntry(key, key))
	}
	tm.first = mcptest.Start(t, with("old"))
	wantStatus(t, "the call", connect(tm.first, mcptest.Modern, "old").CallTool("notes__write", "{}"), "drafted")
	drafts, err := tm.approvals().Drafts(t.Context(), approval.Owner())
	if err = errors.Join(err, tm.first.Proxy.Reload(tm.first.Config(with("new")))); err != nil {
		t.Fatal(err)
	}
	_, err = tm.first.Proxy.ReleaseDraft(t.Context(), drafts[0].ID, proxy.Answer{Choice: "once"})
	if err == nil || !strings.Contains(err.Error(), "no longer in the config") || tm.ran() != 0 {
		t.Errorf("got %v, and %d calls ran", err, tm.ran())
	}
}
