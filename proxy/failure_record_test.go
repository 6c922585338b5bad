package proxy_test

import (
	"strings"
	"testing"

	"github.com/mcpgate/mcpgate/internal/testing/mcptest"
	"github.com/mcpgate/mcpgate/internal/wire"
)

func TestAFailedCallKeepsItsErrorMaskedAndBounded(t *testing.T) {
	token := "ghp_" + strings.Repeat("aB3dE5gH7", 4)
	// The token lies across the place where the text is cut.
	said := "first words " + strings.Repeat(". ", 585) + token + strings.Repeat(" .", 5000) + " last words"
	g := newGated(t, gateSetup{gate: "rules: [{tool: create_note, decision: allow}]"})
	g.server.Tool(gatedTools[0], func(c *mcptest.Call) { c.Reply(string(wire.Text(said).With("isError", wire.JSON("true")))) })
	g.server.Tool(gatedTools[1], func(c *mcptest.Call) { c.Fail(`{"code":-32000,"message":"no such note for ` + token + `"}`) })
	client := g.mute(mcptest.Legacy)
	for _, tool := range []string{"get_note", "create_note", "read_file"} {
		client.CallTool(tool, `{"path":"a"}`)
	}
	records := g.records()
	g.mentions(records[0].Error, "first words", "…", "last words")
	g.mentions(records[1].Error, "no such note for")
	if len(records[0].Error) > 2100 || records[2].Error != "" {
		t.Errorf("kept %d bytes of the long error, and %q of a result", len(records[0].Error), records[2].Error)
	}
	g.omits(g.stored(), token[4:12])
}
