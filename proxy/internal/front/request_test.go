package front_test

import (
	"context"
	"errors"
	"strings"
	"testing"
	"testing/synctest"

	"github.com/mcpgate/mcpgate/gate"
	"github.com/mcpgate/mcpgate/internal/wire"
	"github.com/mcpgate/mcpgate/proxy/internal/front"
)

func TestHandshakeAgreesOnARevision(t *testing.T) {
	onSides(t, "legacy", func(t *testing.T, c *client) {
		for asked, agreed := range map[string]string{"2024-11-05": "2024-11-05", "2025-06-18": "2025-06-18", "2099-01-01": "2025-11-25"} {
			c.send(strings.Replace(initialize, "2025-11-25", asked, 1))
			c.expect(`{"id":0,"result":{"protocolVersion":"` + agreed + `","capabilities":{"tools":{}},"serverInfo":{"name":"gate"},"instructions":"Be brief."}}`)
			if r := c.call("1", "tools/call"); r.Client.Version != agreed || r.Client.Modern || r.Session.Principal.Name != "ann" {
				t.Errorf("the request is by %+v, %+v", r.Client, r.Session.Principal)
			}
		}
	})
}

func TestDiscoverNeedsNoHandshake(t *testing.T) {
	onSides(t, "modern", func(_ *testing.T, c *client) {
		c.send(`{"id":1,"method":"server/discover","params":{"_meta":{META}}}`)
		c.expect(`{"id":1,"result":{"supportedVersions":["2026-07-28",*"2024-11-05"],"capabilities":{"tools":{}},"instructions":"Be brief.",` +
			`"_meta":{"io.modelcontextprotocol/serverInfo":{"name":"gate"}},"resultType":"complete","ttlMs":0,"cacheScope":"private"}}`)
	})
}

func TestRepliesKeepTheirBytesAndComeOnce(t *testing.T) {
	onSides(t, "", func(t *testing.T, c *client) {
		members, code := `"n":1.50,"z":"`+strings.Repeat("é", 20<<10)+`"`, "-32002"
		first, second := c.call(`"a"`, "tools/call"), c.call("12345678901234567890", "prompts/get")
		second.Fail(wire.Errorf(wire.CodeResourceNotFound, "gone"))
		if c.modern {
			code = "-32602"
		}
		c.expect(`{"id":12345678901234567890,"error":{"code":` + code + `,"message":"gone"}}`)
		first.Relay(wire.JSON("{" + members + "}"))
		first.Relay(wire.Empty)
		if c.modern {
			members += `,"resultType":"complete"`
		}
		if got := c.expect(`{"id":"a","result":*`)[0]; !strings.HasSuffix(got, `"result":{`+members+`}}`) {
			t.Errorf("the result was changed: %.100s", got)
		}
		if first.Context().Err() == nil || first.Session.Busy() {
			t.Error("an answered request is still open")
		}
	})
}

func TestMalformedRequestsAreRefusedUnhandled(t *testing.T) {
	onSides(t, "legacy", func(_ *testing.T, c *client) {
		for line, want := range map[string]string{
			`{"id":1,"method":"m","params":{"a":1,"a":2}}`:           `{"id":1,"error":{"code":-32600,*`,
			`{"id":1,"method":"m","Params":{}}`:                      `{"id":1,"error":{"code":-32600,*`,
			`{"method":"m","id":1}`:                                  `{"id":1,"error":{"code":-32600,*jsonrpc*`,
			`{"id":{},"method":"m"}`:                                 `{"id":null,"error":{"code":-32600,*`,
			`{"id":1,"method":"m","params":[]}`:                      `{"id":1,"error":{"code":-32602,*`,
			`{"id":1,"method":"m","params":{"requestState":"made"}}`: `{"id":1,"error":{"code":-32602,*requestState*`,
		} {
			c.send(line)
			c.expect(want)
			c.expectEvents("refused m")
		}
	})
}

func TestUnreadableMessagesCostOnlyThemselves(t *testing.T) {
	onSides(t, "", func(t *testing.T, c *client) {
		for line, want := range map[string]string{
			`{"id":1,"method":"m","params":{`: `{"id":1,"error":{"code":-32700,*`,
			`hello`:                           `{"id":null,"error":{"code":-32700,*`,
			`{"a":1}`:                         `{"id":null,"error":{"code":-32600,*`,
			`{"id":2,"method":"m","params":{"a":"` + strings.Repeat("x", maxMessage) + `"}}`: `{"id":2,"error":{"code":-32600,*max_message*`,
		} {
			c.send(line)
			c.expect(want)
		}
		if r := c.call("3", "tools/call"); string(r.ID()) != "3" {
			t.Errorf("request %s was handled", r.ID())
		}
	})
}

func TestModernRequestsAreChecked(t *testing.T) {
	onSides(t, "modern", func(_ *testing.T, c *client) {
		for _, step := range [][3]string{
			{"ping", `META`, `-32601`},
			{"tools/list", `META,"io.modelcontextprotocol/logLevel":"loud"`, `-32602`},
			{"tools/list", `"io.modelcontextprotocol/protocolVersion":"2026-07-28"`, `-32602`},
			{"tools/list", `"io.modelcontextprotocol/clientCapabilities":{}`, `-32602`},
		} {
			c.send(`{"id":1,"method":"` + step[0] + `","params":{"_meta":{` + step[1] + `}}}`)
			c.expect(`{"id":1,"error":{"code":` + step[2] + `,*`)
		}
	})
	onSides(t, "modern stdio", func(_ *testing.T, c *client) {
		c.send(`{"id":1,"method":"m","params":{"_meta":{` + strings.Replace(modernKeys, "2026", "2099", 1) + `}}}`)
		c.expect(`{"id":1,"error":{"code":-32022,*"data":{"supported":["2026-07-28",*],"requested":"2099-07-28"}}}`)
	})
}

func TestCancellationEndsOnlyItsRequest(t *testing.T) {
	test := func(t *testing.T, c *client) {
		number, text := c.call("7", "wait"), c.call(`"7"`, "wait")
		number.Attach(c.handler)
		c.send(`{"method":"notifications/cancelled","params":{"requestId":7}}`)
		c.expectEvents("work cancelled")
		if number.Context().Err() == nil || !number.CancelledByClient() || number.Attach(c.handler) || text.Context().Err() != nil {
			t.Error("the wrong request was cancelled")
		}
		number.Notify("notifications/late", wire.Empty)
		number.Reply(wire.Empty)
		text.Reply(wire.Empty)
		c.expect(`{"id":"7","result":*`)
	}
	onSides(t, "legacy", test)
	onSides(t, "modern stdio", test)
}

func TestProgressCarriesTheClientsToken(t *testing.T) {
	onSides(t, "", func(_ *testing.T, c *client) {
		with, without := c.call("1", "tools/call", `"progressToken":"p"`), c.call("2", "tools/call")
		for _, r := range []*front.Request{with, without} {
			r.ReportWaiting("Waiting")
			r.Notify("notifications/progress", wire.JSON(`{"progressToken":99,"progress":5}`))
		}
		with.Relay(wire.Empty)
		with.ReportWaiting("Late")
		c.expect(
			`{"method":"notifications/progress","params":{"progressToken":"p","progress":0.000000,"message":"Waiting"}}`,
			`{"method":"notifications/progress","params":{"progressToken":"p","progress":5}}`,
			`{"id":1,"result":*`)
	})
}

func TestLogsFollowTheClientsLevel(t *testing.T) {
	log := func(r *front.Request) {
		for _, level := range []string{"debug", "error"} {
			r.Notify("notifications/message", wire.Object("level", wire.Quote(level)))
		}
	}
	onSides(t, "legacy", func(_ *testing.T, c *client) {
		r := c.call("1", "tools/call")
		log(r)
		c.expect(`*"debug"*`, `*"error"*`)
		r.Session.SetLogLevel("warning")
		log(r)
		c.expect(`*"error"*`)
	})
	onSides(t, "modern", func(_ *testing.T, c *client) {
		log(c.call("1", "tools/call"))
		c.expect()
		log(c.call("2", "tools/call", `"io.modelcontextprotocol/logLevel":"warning"`))
		c.expect(`*"error"*`)
	})
}

func TestOnlyALegacyClientHearsAfterItsRequest(t *testing.T) {
	onSides(t, "", func(_ *testing.T, c *client) {
		r := c.call("1", "tools/call", `"progressToken":1`)
		r.Reply(wire.Empty)
		c.expect(`{"id":1,*`)
		r.Notify("notifications/progress", wire.JSON(`{"progress":1}`))
		r.Session.Notify("notifications/tools/list_changed", nil)
		if c.modern {
			c.expect()
		} else {
			c.expect(`*"progress":1,"progressToken":1*`, `{"method":"notifications/tools/list_changed"}`)
		}
	})
}

func TestNotificationsReachTheHandlerUnlessAmbiguous(t *testing.T) {
	onSides(t, "", func(_ *testing.T, c *client) {
		c.send(`{"method":"notifications/roots/list_changed"}`)
		c.expect()
		c.send(`{"method":"notifications/other","params":{"a":1,"a":2}}`)
		c.expectEvents("notifications/roots/list_changed")
	})
}

func TestBatchHasOneReply(t *testing.T) {
	onSides(t, "legacy", func(_ *testing.T, c *client) {
		c.send(`[{"id":1,"method":"wait"},{"method":"notifications/n"},5]`)
		r := c.handled()
		c.expect()
		r.Relay(wire.Empty)
		c.expect(`[{"id":null,"error":{"code":-32600,*}},{"id":1,"result":{}}]`)
		c.expectEvents("notifications/n", "refused ")

		c.send(`[{"method":"notifications/n"}]`)
		c.send(`[{"id":2,"method":"wait"}]`)
		c.send(`{"method":"notifications/cancelled","params":{"requestId":2}}`)
		c.expect()
	})
}

func TestBatchHoldsFromOneToAThousandMessages(t *testing.T) {
	onSides(t, "legacy", func(t *testing.T, c *client) {
		batch := func(size int) string {
			return "[" + strings.TrimSuffix(strings.Repeat(`{"id":1,"method":"ping"},`, size), ",") + "]"
		}
		for _, size := range []int{0, 1001} {
			c.send(batch(size))
			c.expect(`{"id":null,"error":{"code":-32600,*1000*`)
		}
		c.send(batch(1000))
		if replies := strings.Count(c.expect(`[*]`)[0], `"result"`); replies != 1000 {
			t.Errorf("got %d replies", replies)
		}
	})
}

func TestDirectSession(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		c := &client{handler: &handler{}, t: t}
		d := front.NewDirect(gate.Principal{}, c.options())
		result, err := d.Do(t.Context(), "tools/call", wire.JSON(`{"n":1}`), func(r *front.Request) {
			r.Notify("notifications/message", wire.Empty)
			if _, err := r.Ask(r.Detach(), wire.InputRequired("q", "roots/list", nil)); err == nil {
				t.Error("a question was answered")
			}
			go r.Relay(r.Params)
		})
		if string(result) != `{"n":1}` || err != nil {
			t.Errorf("got %s, %v", result, err)
		}
		_, err = d.Do(t.Context(), "m", nil, func(r *front.Request) { r.Fail(wire.Errorf(7, "no")) })
		if failure, ok := errors.AsType[*wire.Error](err); !ok || failure.Code() != 7 {
			t.Errorf("a refusal is %v", err)
		}
		for _, params := range []string{`{`, `{"a":1,"a":2}`} {
			if _, err = d.Do(t.Context(), "m", wire.JSON(params), c.Handle); err == nil {
				t.Errorf("%s was taken", params)
			}
		}
		ctx, cancel := context.WithCancel(t.Context())
		if _, err = d.Do(ctx, "m", nil, func(*front.Request) { cancel() }); !errors.Is(err, context.Canceled) {
			t.Errorf("a cancelled request ended with %v", err)
		}
		d.Close()
		c.expectEvents("refused m", "closed")
	})
}
