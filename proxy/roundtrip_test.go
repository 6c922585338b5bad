package proxy_test

import (
	"crypto/sha256"
	"fmt"
	"net/http"
	"strings"
	"testing"

	"github.com/mcpgate/mcpgate/internal/approval"
	"github.com/mcpgate/mcpgate/internal/testing/mcptest"
	"github.com/mcpgate/mcpgate/internal/wire"
)

// gateState makes the first round of a modern call, and returns its requestState.
func gateState(u *gateUser, tool, arguments string) wire.JSON {
	u.g.t.Helper()
	reply := beginCall(u.Client, tool, arguments).Wait()
	if !reply.ResultType.Is("input_required") {
		u.g.t.Fatalf("no prompt: %s", reply.Line)
	}
	return reply.Result.Get("requestState")
}

func comeBackWith(u *gateUser, tool, arguments string, state wire.JSON, say string) mcptest.Message {
	params := wire.JSON(mcptest.ToolParams(tool, arguments)).With("inputResponses", wire.Object("mcpgate_approval", wire.JSON(say)))
	if state != nil {
		params = params.With("requestState", state)
	}
	return u.Start("tools/call", string(params)).Wait()
}

func TestApprovalStateIsForOneCallOnce(t *testing.T) {
	t.Parallel()
	g := newGated(t, gateSetup{})
	u := g.user(mcptest.Modern)
	const arguments = `{"query":"INSERT INTO t VALUES (1)"}`
	state := gateState(u, "execute_sql", arguments)
	gateState(u, "create_note", arguments)

	g.is(comeBackWith(u, "execute_sql", `{"query":"INSERT INTO t VALUES (2)"}`, state, sayOnce), "declined")
	g.is(comeBackWith(u, "create_note", arguments, state, sayOnce), "declined")
	g.is(comeBackWith(u, "execute_sql", arguments, nil, sayOnce), "declined")
	for _, forged := range []string{"mcpgate.x", "mcpgate.1.2.3", state.Text() + "0", strings.Replace(state.Text(), ".1", ".2", 1)} {
		g.is(comeBackWith(u, "execute_sql", arguments, wire.Quote(forged), sayOnce), "declined")
	}
	g.ran(0)
	g.questions(2)

	elsewhere := g.beside(gateSetup{}).user(mcptest.Modern)
	g.is(comeBackWith(elsewhere, "execute_sql", arguments, state, sayOnce), "ran")
	gateState(u, "execute_sql", arguments)
	g.is(comeBackWith(u, "execute_sql", arguments, state, sayOnce), "declined")
	g.ran(1)
	g.omits(g.server.Got("tools/call")[0].Line, "mcpgate_approval")
}

func TestApprovalStateIsSpentAlsoWhenItIsNotNeeded(t *testing.T) {
	t.Parallel()
	g := newGated(t, gateSetup{})
	u := g.user(mcptest.Modern)
	yes, no := gateState(u, "create_note", `{}`), gateState(u, "create_note", `{}`)
	g.reload(gateSetup{gate: "auto_approve: medium"})
	g.is(comeBackWith(u, "create_note", `{}`, yes, sayOnce), "ran")
	g.is(comeBackWith(u, "create_note", `{}`, no, sayNo), "declined")
	g.reload(gateSetup{})
	g.is(comeBackWith(u, "create_note", `{}`, yes, sayOnce), "declined")
	g.ran(1)
}

func TestNoFromElsewhereBeatsALaterYesOfAModernClient(t *testing.T) {
	t.Parallel()
	g := newGated(t, gateSetup{})
	u := g.user(mcptest.Modern)
	state := gateState(u, "create_note", `{}`)
	g.answerElsewhere(approval.No)
	g.mentions(g.is(comeBackWith(u, "create_note", `{}`, state, sayOnce), "declined").Text(), "already said no")
	g.recorded("declined")
}

func TestModernCallThatNeverComesBackIsOnRecord(t *testing.T) {
	t.Parallel()
	g := newGated(t, gateSetup{})
	gateState(g.user(mcptest.Modern), "create_note", `{}`)
	g.recorded("pending")
}

func TestServersRoundTripsAreNotAskedAboutOrCountedAgain(t *testing.T) {
	inEachEra(t, func(t *testing.T, era mcptest.Era) {
		for _, serverEra := range []mcptest.Era{mcptest.Legacy, mcptest.Modern} {
			g := newGated(t, gateSetup{era: serverEra, gate: "budgets: [{calls: 1}]"})
			g.server.Handle("tools/call", func(c *mcptest.Call) {
				if _, ok := c.Ask("elicitation/create", `{"message":"mcpgate: Which?","requestedSchema":{"type":"object","properties":{}}}`); ok {
					mcptest.Echo(c)
				}
			})
			reply, prompts := g.user(era).replying(func() string { return sayOnce }, "create_note", `{"n":1}`)
			if g.is(reply, "ran"); len(prompts) != 2 || !prompts[1].Get("message").Is("[server app] mcpgate: Which?") {
				t.Errorf("prompts: %s", prompts)
			}
			g.recorded("ok")
		}
	})
}

func TestServersRoundTripCannotChangeApprovedArguments(t *testing.T) {
	t.Parallel()
	g := newGated(t, gateSetup{era: mcptest.Modern})
	g.server.Handle("tools/call", func(c *mcptest.Call) { c.Ask("roots/list", `{}`) })
	u := g.user(mcptest.Modern)
	second := comeBackWith(u, "create_note", `{"n":1}`, gateState(u, "create_note", `{"n":1}`), sayOnce)
	if reply := comeBackWith(u, "create_note", `{"n":2}`, second.Result.Get("requestState"), sayOnce); reply.Code() != wire.CodeInvalidParams {
		t.Errorf("got %s", reply.Line)
	}
	g.ran(1)
}

func TestApprovalStateIsForOnePrincipal(t *testing.T) {
	t.Parallel()
	g := newGated(t, gateSetup{})
	keys := fmt.Sprintf("\napi_keys: {first: {sha256: '%x'}, second: {sha256: '%x'}}",
		sha256.Sum256([]byte("first-dummy-key")), sha256.Sum256([]byte("second-dummy-key")))
	g.Rig = g.Beside(g.yaml(gateSetup{}) + keys)
	as := func(name string) *gateUser {
		return &gateUser{g: g, Client: g.Connect(mcptest.HTTP, mcptest.ClientOptions{
			Era: mcptest.Modern, Capabilities: `{"elicitation":{}}`, Header: http.Header{"Authorization": {"Bearer " + name + "-dummy-key"}},
		})}
	}
	first, second := as("first"), as("second")
	state := gateState(first, "create_note", `{}`)
	gateState(second, "create_note", `{}`)
	g.is(comeBackWith(second, "create_note", `{}`, state, sayOnce), "declined")
	g.is(comeBackWith(first, "create_note", `{}`, state, sayOnce), "ran")
	g.ran(1)
}
