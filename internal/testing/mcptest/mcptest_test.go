package mcptest_test

import (
	"fmt"
	"testing"

	"github.com/mcpgate/mcpgate/internal/testing/mcptest"
	"github.com/mcpgate/mcpgate/internal/wire"
)

func TestMain(m *testing.M) { mcptest.Main(m) }

func TestAQuestionCrossesTheRig(t *testing.T) {
	for _, era := range []mcptest.Era{mcptest.Legacy, mcptest.Modern} {
		for _, transport := range []mcptest.Transport{mcptest.Stdio, mcptest.HTTP} {
			t.Run(fmt.Sprint(era, " ", transport), func(t *testing.T) {
				server := mcptest.NewServer(t, era, transport).Tool(mcptest.ReadOnly("get_note"), func(c *mcptest.Call) {
					if answer, ok := c.Ask("roots/list", `{}`); ok {
						c.ReplyText(string(answer.Result))
					}
				})
				rig := mcptest.Start(t, fmt.Sprintf("mcpServers: {notes: {%s, trust: true}}", server))
				answer := func(string, wire.JSON) string { return `{"roots":[]}` }
				client := rig.Connect(transport, mcptest.ClientOptions{Era: era, Answer: answer})
				if reply := client.CallTool("notes__get_note", `{}`); reply.Text() != `{"roots":[]}` {
					t.Errorf("got %s", reply.Line)
				}
			})
		}
	}
}
