package proxy_test

import (
	"errors"
	"net/http"
	"strings"
	"testing"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/mcpgate/mcpgate/internal/testing/mcptest"
	"github.com/mcpgate/mcpgate/internal/wire"
)

func sessionHeaderOf(client *mcptest.Client) http.Header {
	return http.Header{"Mcp-Session-Id": client.Hello.Header["Mcp-Session-Id"]}
}

func TestWhatTheEndpointDoesNotTakeGetsAnErrorStatus(t *testing.T) {
	t.Parallel()
	rig := mcptest.Start(t, "{}")
	session := sessionHeaderOf(legacyHTTP.client(rig))
	for _, body := range []string{
		`{"jsonrpc":"2.0","method":"notifications/cancelled","params":{"requestId":1,"requestId":2}}`,
		`{"jsonrpc":"2.0","id":1,"result":{},"Result":{}}`,
		`{"jsonrpc":"2.0","id":null,"method":"ping"}`,
		`[]`,
	} {
		mustGetStatus(t, http.StatusBadRequest, http.MethodPost, rig.URL(), body, session)
	}
	mustGetStatus(t, http.StatusAccepted, http.MethodPost, rig.URL(), `[{"jsonrpc":"2.0","method":"notifications/initialized"}]`, session)
	for _, version := range []string{"1999-01-01", "latest"} {
		session.Set("Mcp-Protocol-Version", version)
		for _, method := range []string{http.MethodPost, http.MethodGet, http.MethodDelete} {
			mustGetStatus(t, http.StatusBadRequest, method, rig.URL(), pingLine, session)
		}
	}
}

func TestCancelledRequestEndsAsAnEmptyStream(t *testing.T) {
	t.Parallel()
	server := legacyStdio.server(t)
	rig := mcptest.Start(t, trusting(server))
	client := legacyHTTP.client(rig)
	call := client.Line("7", "tools/call", mcptest.ToolParams("a__get_slow", `{}`))
	req, err := http.NewRequestWithContext(t.Context(), http.MethodPost, rig.URL(), strings.NewReader(call))
	if err != nil {
		t.Fatal(err)
	}
	req.Header, req.Close = sessionHeaderOf(client), true
	req.Header.Set("Content-Type", "application/json")
	got := make(chan string, 1)
	go func() {
		defer close(got)
		if resp, err := http.DefaultClient.Do(req); err == nil {
			_ = resp.Body.Close()
			got <- resp.Status + " " + resp.Header.Get("Content-Type")
		}
	}()
	server.Await("tools/call", 1)
	client.Notify("notifications/cancelled", `{"requestId":7}`)
	mustBe(t, mcptest.Receive(t, got), "200 OK text/event-stream")
}

func TestEndOfASessionAnswersItsRequests(t *testing.T) {
	t.Parallel()
	server := legacyStdio.server(t)
	rig := mcptest.Start(t, trusting(server))
	legacy, modern := legacyHTTP.client(rig), modernHTTP.client(rig)
	call := startCall(legacy, "a__get_slow")
	server.Await("tools/call", 1)
	mustGetStatus(t, http.StatusOK, http.MethodDelete, rig.URL(), "", sessionHeaderOf(legacy))
	mustHold(t, call.Wait().Error, "outcome unknown")

	listen := modern.Start("subscriptions/listen", `{"notifications":{"toolsListChanged":true}}`)
	modern.Await("notifications/subscriptions/acknowledged", 1)
	rig.Close()
	mustHold(t, listen.Wait().Result, `"resultType":"complete"`, `/subscriptionId":`+listen.ID)
}

func TestGoSDKLearnsThatItsSessionHasEnded(t *testing.T) {
	t.Parallel()
	url, transport := mcptest.Start(t, "{}").URL(), &http.Transport{DisableKeepAlives: true}
	session, err := sdk.NewClient(&sdk.Implementation{Name: "sdk", Version: "1"}, nil).Connect(t.Context(),
		&sdk.StreamableClientTransport{Endpoint: url, HTTPClient: &http.Client{Transport: transport}, DisableStandaloneSSE: true},
		&sdk.ClientSessionOptions{ProtocolVersion: mcptest.LegacyVersion})
	if err != nil {
		t.Fatal(err)
	}
	defer func() { _ = session.Close() }()
	mustGetStatus(t, http.StatusOK, http.MethodDelete, url, "", http.Header{"Mcp-Session-Id": {session.ID()}})
	if err := session.Ping(t.Context(), nil); !errors.Is(err, sdk.ErrSessionMissing) {
		t.Errorf("got %v", err)
	}
}

func TestMirroredHeadersHaveOneReading(t *testing.T) {
	t.Parallel()
	rig := mcptest.Start(t, trusting(modernHTTP.server(t).Tool(mirroring("get_zone", "Zone"), mcptest.Echo)))
	call := func(header http.Header) mcptest.Message {
		return rig.Connect(mcptest.HTTP, mcptest.ClientOptions{Era: mcptest.Modern, Header: header}).CallTool("a__get_zone", `{"zone":"é"}`)
	}
	const encoded = "=?base64?w6k=?="
	for _, header := range []http.Header{
		{"Mcp-Param-Zone": {"é"}},
		{"Mcp-Param-Zone": {encoded, "east"}},
		{"Mcp-Param-Zone": {encoded}, "Mcp-Name": {"a__get_zone", "a__get_note"}},
		{"Mcp-Param-Zone": {encoded}, "Mcp-Method": {"tools/call", "tools/list"}},
	} {
		mustFail(t, call(header), wire.CodeHeaderMismatch)
	}
	mustBe(t, call(http.Header{"Mcp-Param-Zone": {encoded}, "Mcp-Param-Unknown": {"é"}}).Text(), `{"zone":"é"}`)
}

func TestMissingCapabilityIsNamedExactly(t *testing.T) {
	t.Parallel()
	for _, c := range []struct{ declared, method, params, required string }{
		{`{}`, "elicitation/create", nameForm, `{"elicitation":{}}`},
		{`{"elicitation":{"url":{}}}`, "elicitation/create", nameForm, `{"elicitation":{"form":{}}}`},
		{`{"elicitation":{}}`, "elicitation/create", `{"mode":"url","message":"Go","url":"https://a.example"}`, `{"elicitation":{"url":{}}}`},
		{`{"sampling":{}}`, "sampling/createMessage", `{"messages":[],"maxTokens":1,"tools":[]}`, `{"sampling":{"tools":{}}}`},
	} {
		server := modernHTTP.server(t).Tool(mcptest.ReadOnly("get_name"), relayAnswer(c.method, c.params))
		client := mcptest.Start(t, trusting(server)).Connect(mcptest.Stdio, mcptest.ClientOptions{Era: mcptest.Modern, Capabilities: c.declared})
		mustBe(t, client.CallTool("a__get_name", `{}`).Error.Get("data").Get("requiredCapabilities"), c.required)
	}
}

const completeParams = `{"ref":{"type":"ref/prompt","name":"a__greet"},"argument":{"name":"x","value":""}}`

func TestInputRequiredAnswersOnlyTheMethodsThatTakeIt(t *testing.T) {
	t.Parallel()
	server := legacyStdio.server(t).Handle("prompts/list", mcptest.Result(`{"prompts":[{"name":"greet"}]}`))
	server.Handle("completion/complete", relayAnswer("elicitation/create", nameForm))
	client := mcptest.Start(t, trusting(server)).Connect(mcptest.Stdio, mcptest.ClientOptions{Era: mcptest.Modern, Capabilities: `{"elicitation":{}}`})
	mustHold(t, client.Call("completion/complete", completeParams).Line, "cannot be asked during completion/complete")

	call := startCall(client, "a__get_slow")
	server.Await("tools/call", 1)
	client.Start("completion/complete", completeParams)
	mustBe(t, call.Wait().ResultType, `"input_required"`)
}
