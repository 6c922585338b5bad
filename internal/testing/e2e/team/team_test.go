// Package team_test tests the proxy as a team runs it: behind an OIDC provider, and as replicas on one store.
package team_test

import (
	"crypto/sha256"
	"fmt"
	"io"
	"log/slog"
	"maps"
	"net/http"
	"strings"
	"testing"

	"github.com/oauth2-proxy/mockoidc"

	"github.com/mcpgate/mcpgate/internal/approval"
	"github.com/mcpgate/mcpgate/internal/identity/identitytest"
	"github.com/mcpgate/mcpgate/internal/store"
	"github.com/mcpgate/mcpgate/internal/store/storetest"
	"github.com/mcpgate/mcpgate/internal/testing/mcptest"
	"github.com/mcpgate/mcpgate/internal/wire"
)

func TestMain(m *testing.M) { mcptest.Main(m) }

// publicURL is only ever a name: every request goes to a replica on loopback.
const publicURL = "https://gate.example"

var eras = []mcptest.Era{mcptest.Legacy, mcptest.Modern}

// team is a provider, a store and a server, notes, whose tool write asks and whose tool read does not.
type team struct {
	t        *testing.T
	provider *identitytest.Provider
	notes    *mcptest.Server
	db       storetest.Database
	first    *mcptest.Rig
}

func newTeam(t *testing.T, db storetest.Database) *team {
	notes := mcptest.NewServer(t, mcptest.Legacy, mcptest.HTTP).
		Tool(mcptest.ReadOnly("read"), mcptest.Echo).Tool(`{"name":"write","inputSchema":{"type":"object"}}`, mcptest.Echo)
	return &team{t: t, provider: identitytest.Start(t), notes: notes, db: db}
}

// patient is for a replica at which a call waits for its answer. By default it is soon pending.
const patient = "approval: {wait: 1h}"

// config takes more servers, as members of a flow mapping, and more keys.
func (tm *team) config(servers, keys string) string {
	if !strings.Contains(keys, "wait:") {
		keys += "\napproval: {wait: 50ms}"
	}
	return fmt.Sprintf("mcpServers: {notes: {%s, trust: true, pin: true, tools: {write: {class: write_internal}}}, %s}\nstore: %q\npublic_url: %s\n"+
		"oidc: {issuer: %q, scopes: [groups, offline_access], client_id: %q, client_secret: %q}\n%s",
		tm.notes, servers, tm.db.URL, publicURL, tm.provider.Issuer(), tm.provider.ClientID, tm.provider.ClientSecret, keys)
}

// replica shares the store with the others, and on Postgres nothing else.
func (tm *team) replica(servers, keys string) *mcptest.Rig {
	tm.t.Helper()
	if tm.first != nil && tm.db.URL == "" {
		return tm.first.Beside(tm.config(servers, keys))
	}
	tm.first = mcptest.Start(tm.t, tm.config(servers, keys))
	return tm.first
}

func (tm *team) store() *store.Store {
	return storetest.Database{StateDir: tm.first.StateDir, URL: tm.db.URL}.Open(tm.t)
}

func (tm *team) approvals() *approval.Service {
	return approval.New(tm.store(), slog.New(slog.DiscardHandler))
}

func (tm *team) token(subject string, groups ...string) string {
	return tm.provider.AccessToken(publicURL+"/mcp", subject, map[string]any{"groups": groups})
}

func (tm *team) ran() int { return len(tm.notes.Got("tools/call")) }

func person(subject string, groups ...string) approval.Person {
	return approval.Person{Name: "user:" + subject, Groups: groups}
}

func bearer(token string) http.Header { return http.Header{"Authorization": {"Bearer " + token}} }

func connect(r *mcptest.Rig, era mcptest.Era, token string) *mcptest.Client {
	return r.Connect(mcptest.HTTP, mcptest.ClientOptions{Era: era, Header: bearer(token)})
}

// choosing connects a client that answers every prompt with choice.
func choosing(r *mcptest.Rig, era mcptest.Era, token, choice string) *mcptest.Client {
	return r.Connect(mcptest.HTTP, mcptest.ClientOptions{Era: era, Header: bearer(token), Answer: func(string, wire.JSON) string { return accept(choice) }})
}

func accept(choice string) string { return `{"action":"accept","content":{"choice":"` + choice + `"}}` }

func keyEntry(name, key string) string {
	return fmt.Sprintf("%s: {sha256: %x}", name, sha256.Sum256([]byte(key)))
}

// status is "ran", or else the gate's status or the HTTP status.
func status(m mcptest.Message) string {
	switch {
	case m.Decision() != nil:
		return m.Decision().Get("status").Text()
	case m.Error != nil:
		return fmt.Sprint(m.Status)
	case m.IsError:
		return m.Text()
	}
	return "ran"
}

func wantStatus(t *testing.T, what string, m mcptest.Message, want string) {
	t.Helper()
	if got := status(m); got != want {
		t.Fatalf("%s: got %s, want %s: %s", what, got, want, m.Line)
	}
}

func onlyQuestion(t *testing.T, approvals *approval.Service, viewer approval.Person) approval.Question {
	t.Helper()
	open, err := approvals.Questions(t.Context(), viewer)
	if err != nil || len(open) != 1 {
		t.Fatalf("%s sees %d questions, %v", viewer.Name, len(open), err)
	}
	return open[0]
}

type reply struct {
	status int
	header http.Header
	body   string
}

// fetch makes one request, a POST if it has a body, and follows no redirect.
func fetch(t *testing.T, r *mcptest.Rig, path string, header http.Header, body string) reply {
	t.Helper()
	method := http.MethodGet
	if body != "" {
		method = http.MethodPost
	}
	return send(t, method, strings.TrimSuffix(r.URL(), "/mcp")+path, header, body)
}

func send(t *testing.T, method, address string, header http.Header, body string) reply {
	t.Helper()
	request, err := http.NewRequestWithContext(t.Context(), method, address, strings.NewReader(body))
	if err != nil {
		t.Fatal(err)
	}
	request.Header.Set("Content-Type", "application/json")
	maps.Copy(request.Header, header)
	request.Host = header.Get("Host")
	response, err := (&http.Transport{DisableKeepAlives: true}).RoundTrip(request)
	if err != nil {
		t.Fatal(err)
	}
	defer func() { _ = response.Body.Close() }()
	text, err := io.ReadAll(response.Body)
	if err != nil {
		t.Fatal(err)
	}
	return reply{response.StatusCode, response.Header, string(text)}
}

func init() { mockoidc.ScopesSupported = append(mockoidc.ScopesSupported, "offline_access") }
