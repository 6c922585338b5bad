package front_test

import (
	"errors"
	"io"
	"testing"
	"testing/synctest"
	"time"

	"github.com/mcpgate/mcpgate/gate"
	"github.com/mcpgate/mcpgate/internal/wire"
	"github.com/mcpgate/mcpgate/proxy/internal/front"
)

func overStdio(t *testing.T, test func(*stdioClient)) {
	synctest.Test(t, func(t *testing.T) { test(newStdioClient(t)) })
}

func TestOnlyDetachLetsTheNextMessageBeRead(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		requests := make(chan *front.Request, 3)
		in, client := io.Pipe()
		defer func() { _ = client.Close() }()
		o := front.Options{MaxMessage: maxMessage, Open: func(*front.Session) front.Handler { return blocking{&handler{}, requests} }}
		go func() { _ = front.ServeStdio(t.Context(), in, io.Discard, gate.Principal{}, o) }()
		_, _ = client.Write(append(append(wire.Request(1, "m", nil), wire.Request(2, "m", nil)...), wire.Request(3, "m", nil)...))
		first := <-requests
		if synctest.Wait(); len(requests) != 0 {
			t.Fatal("Context let the reading go on")
		}
		if first.Detach() != first.Context() {
			t.Error("Detach returns another context")
		}
		first.Detach()
		first.Reply(wire.Empty)
		if synctest.Wait(); len(requests) != 1 {
			t.Errorf("there are %d readers", len(requests))
		}
	})
}

// blocking waits in Handle without detaching.
type blocking struct {
	front.Handler
	requests chan *front.Request
}

func (b blocking) Handle(r *front.Request) {
	b.requests <- r
	<-r.Context().Done()
}

func TestLinesAsWindowsWritesThem(t *testing.T) {
	overStdio(t, func(c *stdioClient) {
		c.send("\ufeff\r\n \r")
		c.send("\ufeff" + `{"id":1,"method":"ping"}` + "\r")
		c.expect(`{"id":1,"result":{}}`)
	})
}

func TestNothingIsSentUnaskedBeforeTheHandshakeEnds(t *testing.T) {
	for _, last := range []string{`{"method":"notifications/initialized"}`, `{"id":1,"method":"tools/list"}`} {
		overStdio(t, func(c *stdioClient) {
			c.send(initialize)
			c.send(`{"id":1,"method":"ping"}`)
			c.sessions[0].Notify("notifications/early", nil)
			c.ask(c.sessions[0].Ask, elicit, form)
			c.expect(`{"id":0,*`, `{"id":1,"result":{}}`)
			c.send(last)
			c.expect(`{"id":1,"method":"elicitation/create",*`)
		})
	}
}

func TestRequestsMayFinishAfterTheInputEnds(t *testing.T) {
	overStdio(t, func(c *stdioClient) {
		c.handshake()
		quick, slow := c.call("1", "wait"), c.call("2", "wait")
		q := c.ask(slow.Ask, elicit, form)
		c.expect(`*elicitation*`)
		_ = c.in.Close()
		q.expectError("gone")
		c.sleep(time.Second)
		quick.Relay(wire.Empty)
		c.expect(`{"id":1,"result":{}}`)
		c.expectEvents()
		c.sleep(600 * time.Millisecond)
		if c.expectEvents("closed"); !c.ended || c.err != nil || slow.Context().Err() == nil || slow.CancelledByClient() {
			c.t.Errorf("ended: %v, with %v; the slow request: %v", c.ended, c.err, slow.Context().Err())
		}
	})
}

func TestSubscriptionDoesNotDelayTheEnd(t *testing.T) {
	overStdio(t, func(c *stdioClient) {
		c.modern = true
		c.call("1", "subscriptions/listen")
		_ = c.in.Close()
		c.expectEvents("closed")
	})
}

func TestBrokenOutputEndsTheSession(t *testing.T) {
	overStdio(t, func(c *stdioClient) {
		c.broken = errors.New("broken pipe")
		c.send(`{"id":1,"method":"ping"}`)
		if c.expectEvents("closed"); !errors.Is(c.err, c.broken) {
			c.t.Errorf("it ended with %v", c.err)
		}
	})
}
