package proxy_test

import (
	"crypto/sha256"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"github.com/mcpgate/mcpgate/internal/testing/mcptest"
	"github.com/mcpgate/mcpgate/internal/wire"
)

func TestTeamIsNotToldToRunCommands(t *testing.T) {
	t.Parallel()
	down := legacyStdio.server(t)
	sampler := legacyStdio.server(t).Tool(mcptest.ReadOnly("get_note"), relayAnswer("sampling/createMessage", sampleWanted))
	config := trusting(down) + fmt.Sprintf("  b: {%s}\napproval: {via: [console], wait: 10ms}\ngate: {rules: [{tool: '*', decision: allow}]}\n"+
		"api_keys: {ci: {sha256: '%x'}}", sampler, sha256.Sum256([]byte("dummy-key")))
	client := mcptest.Start(t, config).Connect(mcptest.HTTP,
		mcptest.ClientOptions{Answer: stockAnswer, Header: http.Header{"Authorization": {"Bearer dummy-key"}}})
	mustEcho(t, client, "a__get_note")
	down.Handle("initialize", func(c *mcptest.Call) { c.Drop() }).Kill()
	for tool, want := range map[string]string{"a__get_note": "cannot take calls", "b__get_note": "sampling was not approved"} {
		var text string
		mcptest.Eventually(t, tool+" says "+want, func() bool {
			text = client.CallTool(tool, `{}`).Text()
			return strings.Contains(text, want)
		})
		if strings.Contains(text, "`mcpgate ") || !strings.Contains(text, "whoever runs mcpgate") {
			t.Error(text)
		}
	}
}

func TestDraftIsAnnouncedOnce(t *testing.T) {
	t.Parallel()
	posts := make(chan wire.JSON, 2)
	receiver := httptest.NewServer(http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body)
		posts <- body
	}))
	defer receiver.Close()
	rig := mcptest.Start(t, trusting(legacyStdio.server(t))+
		"gate: {rules: [{tool: '*', decision: run_as_draft_only}]}\nwebhook: {url: '"+receiver.URL+"', secret: dummy-secret}")
	client := legacyStdio.client(rig)
	client.CallTool("a__get_note", `{"text":"private"}`)
	post := mcptest.Receive(t, posts)
	mustHold(t, client.CallTool("a__get_note", `{"text":"private"}`).Text(), "draft "+post.Get("mcpgate").Get("id").Text())
	mustBe(t, post.Get("text").Text(), "mcpgate: a call of `local` to `a__get_note` (low) was saved as a draft. Release or discard it with `mcpgate drafts`.")
	mustBe(t, post.Get("mcpgate").Without("id"), `{"principal":"local","server":"a","tool":"a__get_note","level":"low","draft":true}`)
	if rig.Close(); len(posts) > 0 {
		t.Error("it was announced again")
	}
}

var twoKeys = fmt.Sprintf("api_keys: {ann: {sha256: '%x'}, bob: {sha256: '%x'}}\n", sha256.Sum256([]byte("dummy-ann")), sha256.Sum256([]byte("dummy-bob")))

func member(rig *mcptest.Rig, name string, era mcptest.Era) *mcptest.Client {
	return rig.Connect(mcptest.HTTP, mcptest.ClientOptions{Era: era, Header: http.Header{"Authorization": {"Bearer dummy-" + name}}})
}

func TestSharedServersLastOutputIsKeptFromMembers(t *testing.T) {
	t.Parallel()
	server := legacyStdio.server(t).
		Tool(mcptest.ReadOnly("get_logged"), func(c *mcptest.Call) {
			c.Send(mcptest.ToStderr + "query: " + string(c.Params.Get("arguments")))
			mcptest.Echo(c)
		}).Tool(mcptest.ReadOnly("get_crash"), func(c *mcptest.Call) { c.Drop() })
	rig := mcptest.Start(t, trusting(server)+twoKeys)
	member(rig, "ann", mcptest.Legacy).CallTool("a__get_logged", `{"q":"salary of ann"}`)
	if text := member(rig, "bob", mcptest.Legacy).CallTool("a__get_crash", `{}`).Text(); strings.Contains(text, "salary") || !strings.Contains(text, "outcome unknown") {
		t.Error(text)
	}
}
