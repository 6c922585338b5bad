package front_test

import (
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/mcpgate/mcpgate/internal/wire"
)

const (
	elicit   = "elicitation/create"
	accepted = `{"q":{"action":"accept"}}`
)

func TestLegacyClientGetsARequest(t *testing.T) {
	onSides(t, "legacy", func(_ *testing.T, c *client) {
		r := c.call("1", "wait")
		q := c.ask(r.Ask, elicit, form)
		c.expect(`{"id":1,"method":"elicitation/create","params":{"message":"Name?"}}`)
		c.send(`{"id":2,"result":{"action":"decline"}}`) // of no request
		c.send(`{"id":1,"result":{"action":"accept"}}`)
		q.expectAccepted()

		q = c.ask(r.Session.Ask, elicit, `{"mode":"url"}`)
		c.expect(`{"id":2,"method":"elicitation/create","params":{"mode":"url","elicitationId":"` + r.Session.ID + `-2"}}`)
		c.send(`{"id":2,"error":{"code":1,"message":"not now"}}`)
		q.expectError("not now")

		q = c.ask(r.Ask, elicit, form)
		c.expect(`{"id":3,*`)
		r.Reply(wire.Empty)
		c.expect(`{"id":1,"result":{}}`)
		q.cancel()
		c.expect(`{"method":"notifications/cancelled","params":{"requestId":3}}`)
		q.expectError("canceled")
	})
}

func TestUnreadableAnswerFailsItsQuestion(t *testing.T) {
	onSides(t, "legacy", func(_ *testing.T, c *client) {
		r := c.call("0", "wait")
		for i, step := range [][2]string{
			{`{"action":"decline","action":"accept"}`, "duplicate key"},
			{`{"action":`, "JSON"},
			{`{"a":"` + strings.Repeat("x", maxMessage) + `"}`, "max_message"},
		} {
			q := c.ask(r.Ask, elicit, form)
			c.send(`{"id":` + strconv.Itoa(i+1) + `,"result":` + step[0] + `}`)
			q.expectError(step[1])
		}
	})
}

func TestClientIsAskedOnlyWhatItDeclared(t *testing.T) {
	onSides(t, "", func(t *testing.T, c *client) {
		r := c.call("1", "tools/call")
		c.ask(r.Ask, "roots/list", `{}`).expectError("does not support roots")
		if c.modern {
			q := c.ask(r.Ask, elicit, `{"mode":"url"}`)
			if data := wire.AsError(q.err).Raw.Get("data"); string(data) != `{"requiredCapabilities":{"elicitation":{"url":{}}}}` {
				t.Errorf("the error's data is %s", data)
			}
			c.ask(r.Session.Ask, elicit, form).expectError("only during one of its requests")
			c.ask(c.call("2", "tools/list").Ask, elicit, form).expectError("cannot be asked during tools/list")
		}
		c.expect()
	})
}

// expectInputRequired returns the requestState of the round that has just ended.
func (c *client) expectInputRequired(id string) (state string) {
	c.t.Helper()
	got := c.expect(`{"id":` + id + `,"result":{"resultType":"input_required",` +
		`"inputRequests":{"q":{"method":"elicitation/create","params":{"message":"Name?"}}},"requestState":"*"}}`)
	return wire.JSON(got[0]).Get("result").Get("requestState").Text()
}

func (c *client) retry(id, state string, members ...string) {
	c.send(`{"id":` + id + `,"method":"tools/call","params":{"name":"t","requestState":"` + state + `","inputResponses":` + accepted + `,` +
		strings.Join(append(members, `"_meta":{"progressToken":"again",META}`), ",") + `}}`)
}

func TestRoundTripStaysOneRequest(t *testing.T) {
	onSides(t, "modern", func(_ *testing.T, c *client) {
		r := c.call("1", "tools/call")
		first, second := c.ask(r.Ask, elicit, form), c.ask(r.Ask, elicit, form)
		state := c.expectInputRequired("1")
		r.Notify("notifications/between", wire.Empty)

		c.retry("2", state, `"arguments":{"other":1}`)
		c.expect(`{"id":2,"error":{"code":-32602,*`)
		c.retry("3", state)
		first.expectAccepted()
		next := c.expectInputRequired("3")
		c.retry("4", state)
		c.expect(`{"id":4,"error":{"code":-32602,*`)
		c.retry("5", next)
		second.expectAccepted()

		r.Notify("notifications/progress", wire.JSON(`{"progress":1}`))
		r.Relay(wire.Empty)
		c.expect(`*"progressToken":"again"*`, `{"id":5,"result":{"resultType":"complete"}}`)
		c.expectEvents("refused tools/call", "refused tools/call")
	})
}

func TestReplyBetweenRoundsWaitsForTheClient(t *testing.T) {
	onSides(t, "modern", func(t *testing.T, c *client) {
		r := c.call("1", "tools/call")
		c.ask(r.Ask, elicit, form)
		state := c.expectInputRequired("1")
		result := wire.JSON(`{"resultType":"complete"}`)
		r.Relay(result)
		clear(result) // a server's reader uses its buffer again
		c.ask(r.Ask, elicit, form).expectError("gone")
		c.retry("2", state)
		c.expect(`{"id":2,"result":{"resultType":"complete"}}`)
		if r.Session.Busy() {
			t.Error("the request is still open")
		}
	})
}

func TestClientHasFifteenMinutesToRetry(t *testing.T) {
	onSides(t, "modern", func(t *testing.T, c *client) {
		r := c.call("1", "tools/call")
		r.Attach(c.handler)
		q := c.ask(r.Ask, elicit, form)
		state := c.expectInputRequired("1")
		c.sleep(15*time.Minute - time.Second)
		c.expectEvents()
		c.sleep(time.Second)
		c.expectEvents("work cancelled")
		q.expectError("gone")
		c.retry("2", state)
		if c.expect(`{"id":2,"error":*expired*`); r.CancelledByClient() {
			t.Error("an expiry counts as the client's cancellation")
		}
	})
}

func TestSessionHoldsAThousandOpenRounds(t *testing.T) {
	onSides(t, "modern stdio", func(t *testing.T, c *client) {
		for i := range 1000 {
			if q := c.ask(c.call(strconv.Itoa(i), "tools/call").Ask, elicit, form); q.done {
				t.Fatalf("round %d: %v", i, q.err)
			}
		}
		c.read()
		r := c.call("1000", "tools/call")
		c.ask(r.Ask, elicit, form).expectError("too many")
		r.Relay(wire.Empty)
		c.expect(`{"id":1000,"result":*`)
	})
}

func TestSuspendedRequestComesBackAsANewOne(t *testing.T) {
	onSides(t, "modern", func(t *testing.T, c *client) {
		r := c.call("1", "tools/call")
		r.Suspend("signed", wire.InputRequired("q", elicit, wire.JSON(form)))
		got := c.expect(`{"id":1,"result":{"resultType":"input_required",*`)
		if r.Session.Busy() {
			t.Error("the request is still open")
		}
		c.retry("2", wire.JSON(got[0]).Get("result").Get("requestState").Text())
		next := c.handled()
		if next.RequestState != "signed" || string(next.InputResponses) != accepted || string(next.Params.Without("_meta")) != `{"name":"t"}` {
			t.Errorf("it came back with %q, %s and %s", next.RequestState, next.InputResponses, next.Params)
		}
	})
}
