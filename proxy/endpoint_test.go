package proxy_test

import (
	"maps"
	"net/http"
	"strings"
	"testing"

	"github.com/mcpgate/mcpgate/internal/testing/mcptest"
)

const (
	initializeLine = `{"jsonrpc":"2.0","id":1,"method":"initialize","params":{"protocolVersion":"2025-11-25","capabilities":{}}}`
	pingLine       = `{"jsonrpc":"2.0","id":1,"method":"ping"}`
)

func mustGetStatus(t *testing.T, want int, method, url, body string, header http.Header) {
	t.Helper()
	req, err := http.NewRequestWithContext(t.Context(), method, url, strings.NewReader(body))
	if err != nil {
		t.Fatal(err)
	}
	req.Header.Set("Content-Type", "application/json")
	maps.Copy(req.Header, header)
	req.Host, req.Close = header.Get("Host"), true
	resp, err := http.DefaultClient.Do(req)
	if err != nil {
		t.Fatal(err)
	}
	if _ = resp.Body.Close(); resp.StatusCode != want {
		t.Errorf("%s with %v: got %s, want %d", method, header, resp.Status, want)
	}
}

func TestEndpointChecksOriginAndHost(t *testing.T) {
	t.Parallel()
	url := mcptest.Start(t, "{}").URL()
	for _, c := range []struct {
		name, value string
		status      int
	}{
		{"Origin", "http://localhost:6274", http.StatusOK},
		{"Origin", "https://page.example", http.StatusForbidden},
		{"Origin", "http://localhost.page.example", http.StatusForbidden},
		{"Origin", "null", http.StatusForbidden},
		{"Host", "localhost:1", http.StatusOK},
		{"Host", "[::1]:1", http.StatusOK},
		{"Host", "page.example", http.StatusForbidden},
		{"Content-Type", "application/json; charset=utf-8", http.StatusOK},
		{"Content-Type", "text/plain", http.StatusUnsupportedMediaType},
	} {
		mustGetStatus(t, c.status, http.MethodPost, url, initializeLine, http.Header{c.name: {c.value}})
	}
}

func TestEndpointChecksTheBearerToken(t *testing.T) {
	t.Parallel()
	const token = "dummy-token-0123456789abcdef"
	url := mcptest.Start(t, "token: "+token).URL()
	for sent, status := range map[string]int{
		"Bearer " + token: http.StatusOK, "bearer " + token: http.StatusOK,
		"": http.StatusUnauthorized, "Bearer": http.StatusUnauthorized, token: http.StatusUnauthorized, "Bearer " + token[1:]: http.StatusUnauthorized,
	} {
		mustGetStatus(t, status, http.MethodPost, url, initializeLine, http.Header{"Authorization": {sent}})
	}
}

func TestEndpointSessions(t *testing.T) {
	t.Parallel()
	server := legacyStdio.server(t)
	rig := mcptest.Start(t, trusting(server))
	client, url := legacyHTTP.client(rig), rig.URL()
	session := http.Header{"Mcp-Session-Id": client.Hello.Header["Mcp-Session-Id"]}
	mustGetStatus(t, http.StatusOK, http.MethodPost, url, pingLine, session)
	mustGetStatus(t, http.StatusAccepted, http.MethodPost, url, `{"jsonrpc":"2.0","method":"notifications/initialized"}`, session)
	mustGetStatus(t, http.StatusBadRequest, http.MethodPost, url, pingLine, nil)
	mustGetStatus(t, http.StatusNotFound, http.MethodPost, url, pingLine, http.Header{"Mcp-Session-Id": {"unknown"}})
	mustGetStatus(t, http.StatusMethodNotAllowed, http.MethodGet, url, "", nil)

	startCall(client, "a__get_slow")
	server.Await("tools/call", 1)
	mustGetStatus(t, http.StatusOK, http.MethodDelete, url, "", session)
	server.Await("notifications/cancelled", 1)
	mustGetStatus(t, http.StatusNotFound, http.MethodPost, url, pingLine, session)

	modern := modernHTTP.client(rig)
	mustBe(t, modern.Hello.Header.Get("Mcp-Session-Id"), "")
	mustBe(t, http.StatusText(modern.Call("made/up", `{}`).Status), "Not Found")
}
