package proxy_test

import (
	"strings"
	"testing"

	"github.com/mcpgate/mcpgate/internal/testing/mcptest"
	"github.com/mcpgate/mcpgate/internal/wire"
)

// Matching slowText against slowSchema would take minutes.
var (
	slowSchema = `{"type":"object","properties":{"v":{"pattern":"` + strings.Repeat("[ab]{1000}", 50) + `c"}}}`
	slowText   = strings.Repeat("a", 1<<20)
)

func mustComeFirst(t *testing.T, client *mcptest.Client, first, second mcptest.Message) {
	t.Helper()
	for _, m := range client.All() {
		switch m.Line {
		case second.Line:
			t.Fatalf("%s waited for %.200s", first.Line, second.Line)
		case first.Line:
			return
		}
	}
}

func TestSlowValidationIsRefusedAndHoldsUpNoCall(t *testing.T) {
	t.Parallel()
	server := legacyStdio.server(t).Tool(string(wire.JSON(mcptest.ReadOnly("get_match")).With("inputSchema", wire.JSON(slowSchema))), mcptest.Echo)
	client := legacyStdio.client(mcptest.Start(t, trusting(server)))
	mustEcho(t, client, "a__get_note")
	slow := client.Start("tools/call", mcptest.ToolParams("a__get_match", `{"v":"`+slowText+`"}`))
	quick, refused := client.CallTool("a__get_note", `{}`), slow.Wait()
	mustComeFirst(t, client, quick, refused)
	mustHold(t, refused.Decision(), `"status":"invalid"`)
	mustHold(t, refused.Decision(), "takes too long")
}

func TestSlowOutputSchemaHoldsUpNoReply(t *testing.T) {
	t.Parallel()
	const secret = "dummy-value-of-a-setting"
	server := legacyStdio.server(t).Tool(withOutput("get_match", slowSchema), mcptest.Result(`{"content":[],"structuredContent":{"v":"`+slowText+" "+secret+`"}}`))
	client := legacyStdio.client(mcptest.Start(t, trusting(server)+"token: "+secret))
	slow := client.Start("tools/call", mcptest.ToolParams("a__get_match", `{}`))
	server.Await("tools/call", 1)
	quick, masked := client.CallTool("a__get_note", `{}`), slow.Wait()
	mustComeFirst(t, client, quick, masked)
	if masked.IsError || strings.Contains(masked.Line, secret) {
		t.Errorf("got %.200s", masked.Line)
	}
}
