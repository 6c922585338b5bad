package proxy_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/mcpgate/mcpgate/internal/testing/mcptest"
	"github.com/mcpgate/mcpgate/internal/wire"
)

// side is how one end of the proxy is spoken to.
type side struct {
	era       mcptest.Era
	transport mcptest.Transport
}

var (
	legacyStdio = side{mcptest.Legacy, mcptest.Stdio}
	modernStdio = side{mcptest.Modern, mcptest.Stdio}
	legacyHTTP  = side{mcptest.Legacy, mcptest.HTTP}
	modernHTTP  = side{mcptest.Modern, mcptest.HTTP}
	legacySSE   = side{mcptest.Legacy, mcptest.SSE}

	clientSides = []side{legacyStdio, modernStdio, legacyHTTP, modernHTTP}
	serverSides = []side{legacyStdio, modernStdio, legacyHTTP, modernHTTP, legacySSE}
)

func (s side) String() string { return fmt.Sprint(s.era, "-", s.transport) }

func (s side) modern() bool { return s.era == mcptest.Modern }

// server has get_note, which echoes, and get_slow, which never answers.
func (s side) server(t *testing.T) *mcptest.Server {
	return mcptest.NewServer(t, s.era, s.transport).
		Tool(mcptest.ReadOnly("get_note"), mcptest.Echo).Tool(mcptest.ReadOnly("get_slow"), mcptest.Hang)
}

func (s side) client(rig *mcptest.Rig) *mcptest.Client { return s.answering(rig, nil) }

func (s side) answering(rig *mcptest.Rig, answer func(string, wire.JSON) string) *mcptest.Client {
	return rig.Connect(s.transport, mcptest.ClientOptions{Era: s.era, Answer: answer})
}

func onSides(t *testing.T, sides []side, test func(*testing.T, side)) {
	for _, s := range sides {
		t.Run(s.String(), func(t *testing.T) {
			t.Parallel()
			test(t, s)
		})
	}
}

func onPairings(t *testing.T, test func(t *testing.T, front, back side)) {
	t.Parallel()
	for _, front := range clientSides {
		t.Run(front.String(), func(t *testing.T) {
			t.Parallel()
			onSides(t, serverSides, func(t *testing.T, back side) { test(t, front, back) })
		})
	}
}

// trusting is a config of trusted servers named a, b and so on. Each is a server,
// or the text of its settings.
func trusting(servers ...any) string {
	config := "mcpServers:\n"
	for i, server := range servers {
		config += fmt.Sprintf("  %c: {%s, trust: true}\n", 'a'+i, server)
	}
	return config
}

func startCall(client *mcptest.Client, tool string) *mcptest.Pending {
	return client.Start("tools/call", mcptest.ToolParams(tool, `{}`))
}

// mustEcho shows that a tool works, and that all its server sent before has been dealt with.
func mustEcho(t *testing.T, client *mcptest.Client, tool string) {
	t.Helper()
	if reply := client.CallTool(tool, `{"still":"here"}`); reply.Text() != `{"still":"here"}` {
		t.Fatalf("%s answered %.500s", tool, reply.Line)
	}
}

// awaitEcho is mustEcho for a server whose short start_timeout may cost it a few starts.
func awaitEcho(t *testing.T, client *mcptest.Client, tool string) {
	t.Helper()
	mcptest.Eventually(t, tool+" works", func() bool { return client.CallTool(tool, `{}`).Text() == `{}` })
}

func mustHold[T string | wire.JSON](t *testing.T, got T, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if !strings.Contains(string(got), part) {
			t.Errorf("%.300s\nis not in %.1000s", part, got)
		}
	}
}

func mustBe[T string | wire.JSON](t *testing.T, got T, want string) {
	t.Helper()
	if string(got) != want {
		t.Errorf("got  %.1000s\nwant %.1000s", got, want)
	}
}

func mustFail(t *testing.T, reply mcptest.Message, code int64) {
	t.Helper()
	if reply.Code() != code {
		t.Errorf("want error %d, got %.500s", code, reply.Line)
	}
}

func mustHaveGot(t *testing.T, log *mcptest.Log, method string, times int) {
	t.Helper()
	if got := log.Got(method); len(got) != times {
		t.Errorf("got %q %d times, want %d", method, len(got), times)
	}
}

// members returns one member of each element of an array, as text.
func members(array wire.JSON, key string) string {
	var texts []string
	for element := range array.Elements() {
		texts = append(texts, element.Get(key).Text())
	}
	return strings.Join(texts, " ")
}
