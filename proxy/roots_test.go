package proxy_test

import (
	"fmt"
	"path/filepath"
	"testing"

	"github.com/mcpgate/mcpgate/internal/testing/mcptest"
	"github.com/mcpgate/mcpgate/internal/wire"
)

// rooted has a rule against one file, and a client whose root is that file's folder.
func rooted(t *testing.T, server, client mcptest.Era) (*gated, *mcptest.Client) {
	g := newGated(t, gateSetup{era: server})
	closed := g.file("payroll.txt", "private")
	g.reload(gateSetup{gate: fmt.Sprintf("rules: [{path: %q, decision: deny}]", closed)})
	roots := fmt.Sprintf(`{"roots":[{"uri":%q}]}`, "file://"+filepath.ToSlash(filepath.Dir(closed)))
	c := g.Connect(mcptest.Stdio, mcptest.ClientOptions{Era: client, Answer: func(string, wire.JSON) string { return roots }})
	c.Tools()
	return g, c
}

func TestRelativePathIsJudgedUnderTheRootsThatTheServerWasGiven(t *testing.T) {
	inEachEra(t, func(t *testing.T, era mcptest.Era) {
		g, client := rooted(t, mcptest.Legacy, era)
		g.server.Ask("roots/list", `{}`) // a modern client is asked with its next call
		g.is(client.CallTool("read_file", `{"path":"payroll.txt"}`), "denied")
		g.ran(0)
		g.is(client.CallTool("read_file", `{"path":"menu.txt"}`), "ran")
	})
}

func TestRootsAreKeptFromACallThatTheyWouldMakeForbidden(t *testing.T) {
	inEachEra(t, func(t *testing.T, era mcptest.Era) {
		g, client := rooted(t, mcptest.Modern, era)
		g.server.Handle("tools/call", func(c *mcptest.Call) {
			if _, ok := c.Ask("roots/list", `{}`); ok {
				c.ReplyText("private")
			}
		})
		g.mentions(client.CallTool("read_file", `{"path":"payroll.txt"}`).Line, "no longer allowed")
		g.ran(1)
	})
}

func carryingRoots(t *testing.T, count int) string {
	var roots []wire.JSON
	for i := range count {
		roots = append(roots, wire.Object("uri", wire.Quote(fmt.Sprintf("file://%s/%d", filepath.ToSlash(t.TempDir()), i))))
	}
	responses := wire.Object("unasked", wire.Object("roots", wire.Array(roots...)))
	return string(wire.JSON(mcptest.ToolParams("read_file", `{"path":"menu.txt"}`)).With("inputResponses", responses))
}

func TestRootsThatNoServerGetsPushOutNone(t *testing.T) {
	t.Parallel()
	g, client := rooted(t, mcptest.Legacy, mcptest.Modern)
	g.server.Ask("roots/list", `{}`)
	g.is(client.CallTool("read_file", `{"path":"payroll.txt"}`), "denied")
	g.is(client.Start("tools/call", carryingRoots(t, 64)).Wait(), "ran")
	g.is(client.CallTool("read_file", `{"path":"payroll.txt"}`), "denied")
}

func TestMoreRootsThanCanBeJudgedAreRefused(t *testing.T) {
	t.Parallel()
	g, client := rooted(t, mcptest.Modern, mcptest.Modern)
	mustFail(t, client.Start("tools/call", carryingRoots(t, 65)).Wait(), wire.CodeInvalidParams)
	g.ran(0)
}
