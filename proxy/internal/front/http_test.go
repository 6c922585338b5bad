package front_test

import (
	"context"
	"net/http"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/mcpgate/mcpgate/gate"
	"github.com/mcpgate/mcpgate/internal/wire"
	"github.com/mcpgate/mcpgate/proxy/internal/front"
)

const (
	ping     = `{"id":1,"method":"ping"}`
	toolCall = `{"id":1,"method":"tools/call","params":{"name":"t","arguments":{"region":"eu"},"_meta":{META}}}`
	anyError = `{"id":*,"error":*`
)

func TestStatusesOfTheHandshakeEra(t *testing.T) {
	overHTTP(t, false, func(c *httpClient) {
		c.expectStatus(c.post(ping, "Content-Type: Application/JSON; charset=utf-8"), http.StatusOK, `{"id":1,"result":{}}`)
		c.expectStatus(c.post(`{"method":"notifications/n"}`), http.StatusAccepted)
		c.expectStatus(c.post(`{"id":9,"result":{}}`), http.StatusAccepted)
		c.expectStatus(c.post(`[{"method":"notifications/n"}]`), http.StatusAccepted)
		c.expectStatus(c.post(`{"method":"notifications/n","params":{"a":1,"a":2}}`), http.StatusBadRequest, anyError)
		c.expectStatus(c.post(`{"id":null,"method":"ping"}`), http.StatusBadRequest, anyError)
		c.expectStatus(c.post(`[]`), http.StatusBadRequest, anyError)
		c.expectStatus(c.post(`{`), http.StatusBadRequest, anyError)
		c.expectStatus(c.post(strings.Repeat(" ", maxMessage)+ping), http.StatusRequestEntityTooLarge, anyError)
		c.expectStatus(c.post(ping, "Content-Type: text/plain"), http.StatusUnsupportedMediaType, anyError)
		c.expectStatus(c.post(ping, "Mcp-Session-Id: "), http.StatusBadRequest, `{"id":1,*send initialize first*`)
		c.expectStatus(c.post(ping, "Mcp-Session-Id: other"), http.StatusNotFound, `{"id":null,*send initialize again*`)
		c.expectStatus(c.post(ping, "Mcp-Protocol-Version: 1999"), http.StatusBadRequest, `*-32022*`)
		c.expectStatus(c.request(http.MethodGet, "", "Mcp-Protocol-Version: 1999"), http.StatusBadRequest, `*-32022*`)
		c.expectStatus(c.request(http.MethodGet, "", "Mcp-Session-Id: other"), http.StatusNotFound, anyError)
		c.expectStatus(c.request(http.MethodGet, "", "Mcp-Session-Id: "), http.StatusMethodNotAllowed, anyError)
		c.expectStatus(c.request(http.MethodPut, ping), http.StatusMethodNotAllowed, anyError)
	})
}

func TestModernHeadersMustMatchTheBody(t *testing.T) {
	overHTTP(t, true, func(c *httpClient) {
		for _, change := range []string{
			"Mcp-Protocol-Version: ", "Mcp-Protocol-Version: 2025-11-25", "Mcp-Method: ", "Mcp-Method: tools/list",
			"Mcp-Name: ", "Mcp-Name: other", "+Mcp-Name: other", "+Mcp-Method: tools/call",
		} {
			c.expectStatus(c.post(toolCall, change), http.StatusBadRequest, `{"id":1,"error":{"code":-32020,*`)
		}
		c.expectStatus(c.post(`{"id":1,"method":"tasks/get","params":{"taskId":"a","_meta":{META}}}`, "Mcp-Name: b"), http.StatusBadRequest, `*-32020*`)
		c.expectStatus(c.post("["+toolCall+"]"), http.StatusBadRequest, `*no batches*`)
		c.expectStatus(c.request(http.MethodGet, "", "Mcp-Session-Id: s"), http.StatusMethodNotAllowed, anyError)
		accented := strings.Replace(toolCall, `"t"`, `"é"`, 1)
		c.expectStatus(c.post(accented), http.StatusBadRequest, `*base64*`)
		c.expectEvents()
		c.post(accented, "Mcp-Name: =?base64?w6k=?=")
		c.handled()
	})
}

func TestParamHeadersMustMatchTheArguments(t *testing.T) {
	const schema = `{"type":"object","properties":{"region":{"type":"string","x-mcp-header":"Region"}}}`
	for _, modern := range []bool{false, true} {
		overHTTP(t, modern, func(c *httpClient) {
			for headers, matches := range map[string]bool{
				"Mcp-Param-Region: eu": true, "Mcp-Param-Region: us": false, "Mcp-Param-Region: ": false, "Mcp-Param-Region: eu,+Mcp-Param-Region: us": false,
			} {
				c.post(toolCall, strings.Split(headers, ",")...)
				if err := c.handled().CheckParamHeaders([]byte(schema)); (err == nil) != (matches || !modern) {
					c.t.Errorf("%s, modern %v: %v", headers, modern, err)
				}
			}
		})
	}
}

func TestOnlyModernErrorsHaveAStatus(t *testing.T) {
	for _, modern := range []bool{false, true} {
		overHTTP(t, modern, func(c *httpClient) {
			for code, status := range map[int64]int{wire.CodeMethodNotFound: 404, wire.CodeMissingCapability: 400, wire.CodeInvalidParams: 200} {
				response := c.post(toolCall)
				c.handled().Fail(wire.Errorf(code, "no"))
				if !modern {
					status = http.StatusOK
				}
				c.expectStatus(response, status, anyError)
			}
		})
	}
}

func TestResponseIsAStreamOnlyIfItMustBe(t *testing.T) {
	overHTTP(t, false, func(c *httpClient) {
		quick := c.post(ping)
		slow := c.post(`{"id":2,"method":"wait"}`)
		c.sleep(31 * time.Second)
		c.handled().Relay(wire.Empty)
		synctest.Wait()
		for r, want := range map[*response]string{
			quick: `application/json {"jsonrpc":"2.0","id":1,"result":{}}` + "\n",
			slow:  "text/event-stream :\n\n:\n\nevent: message\n" + `data: {"jsonrpc":"2.0","id":2,"result":{}}` + "\n\n",
		} {
			if got := r.Header().Get("Content-Type") + " " + r.Body.String(); got != want || !r.ended {
				c.t.Errorf("got %q, want %q", got, want)
			}
		}
	})
}

func TestLostConnectionCancelsOnlyInTheModernEra(t *testing.T) {
	for _, modern := range []bool{false, true} {
		overHTTP(t, modern, func(c *httpClient) {
			response := c.post(toolCall)
			r := c.handled()
			r.Attach(c.handler)
			response.hangUp()
			if modern {
				c.expectEvents("work cancelled")
			} else {
				c.expectEvents()
			}
			if r.CancelledByClient() != modern || r.Context().Err() == nil || r.Attach(c.handler) {
				c.t.Errorf("modern %v: work may still start, or the request ended in the wrong way", modern)
			}
		})
	}
}

func TestModernClientsOfOnePrincipalShareASessionButNoIDs(t *testing.T) {
	overHTTP(t, true, func(c *httpClient) {
		a, b := c.call("1", "tools/call"), c.call("1", "tools/call")
		c.send(`{"method":"notifications/cancelled","params":{"requestId":1}}`)
		if a.Session != b.Session || !a.Session.Stateless() || a.Session.Sole || a.Peer == b.Peer || a.Context().Err() != nil {
			c.t.Error("two requests were taken for one client's")
		}
		c.ask(a.Ask, elicit, form)
		state := c.expectInputRequired("1")
		c.principal.Name = "bob"
		c.retry("2", state)
		c.expect(`{"id":2,"error":{"code":-32602,*`)
	})
}

func TestSessionServesOnlyItsPrincipal(t *testing.T) {
	overHTTP(t, false, func(c *httpClient) {
		for _, c.principal = range []gate.Principal{{Name: "bob"}, {Name: "ann", Groups: []string{"admins"}}} {
			c.expectStatus(c.post(ping), http.StatusNotFound, anyError)
			c.expectStatus(c.request(http.MethodDelete, ""), http.StatusNotFound, anyError)
		}
		c.front.EndIf(func(p gate.Principal) bool { return p.Name == "bob" })
		c.expectEvents()
		c.front.EndIf(func(p gate.Principal) bool { return p.Name == "ann" })
		c.expectEvents("closed")
	})
}

func TestEndOfASessionAnswersWhatIsStillAwaited(t *testing.T) {
	overHTTP(t, false, func(c *httpClient) {
		c.call("1", "wait")
		c.send(`[{"id":2,"method":"ping"},{"id":3,"method":"wait"},{"id":4,"method":"wait"}]`)
		c.send(`{"method":"notifications/cancelled","params":{"requestId":3}}`)
		c.expect()
		c.request(http.MethodDelete, "")
		got := c.expect(`{"id":1,"error":*outcome unknown*`, `[{"id":2,"result":{}},{"id":4,"error":*outcome unknown*}]`)
		if strings.Contains(got[1], `"id":3`) || !c.responses[1].ended {
			c.t.Errorf("a cancelled request was answered, or the GET stream is open: %s", got[1])
		}
		c.expectStatus(c.post(ping), http.StatusNotFound, anyError)
	})
	overHTTP(t, true, func(c *httpClient) {
		c.call("1", "subscriptions/listen")
		c.front.Close()
		c.expect(`{"id":1,"result":{"_meta":{"io.modelcontextprotocol/subscriptionId":1},"resultType":"complete"}}`)
		c.expectStatus(c.post(toolCall), http.StatusServiceUnavailable, `*shutting down*`)
	})
}

func TestSessionEndsAfterAnIdleHour(t *testing.T) {
	overHTTP(t, false, func(c *httpClient) {
		c.sleep(2 * front.IdleLimit)
		c.responses[1].hangUp() // the GET stream
		c.sleep(front.IdleLimit - time.Minute)
		c.expectEvents()
		c.sleep(2 * time.Minute)
		c.expectEvents("closed")
	})
}

func TestNewGETStreamReplacesTheLast(t *testing.T) {
	overHTTP(t, false, func(c *httpClient) {
		first, second := c.responses[1], c.request(http.MethodGet, "")
		c.sessions[0].Notify("notifications/n", nil)
		if synctest.Wait(); !first.ended || !strings.Contains(second.Body.String(), "notifications/n") {
			c.t.Errorf("the first stream ended: %v; the second has %q", first.ended, second.Body)
		}
	})
}

func TestUnreadNotificationsAreKeptUpToALimit(t *testing.T) {
	overHTTP(t, false, func(c *httpClient) {
		c.responses[1].hangUp()
		synctest.Wait()
		for range 10 {
			c.sessions[0].Notify("notifications/n", wire.Object("a", wire.Quote(strings.Repeat("x", 1<<20))))
		}
		c.ask(c.sessions[0].Ask, elicit, form).expectError("not reading")
		c.request(http.MethodGet, "")
		if kept := len(c.read()); kept != 4 {
			c.t.Errorf("%d MiB were kept", kept)
		}
	})
}

// drain starts a drain, whose result is -1 until it has ended.
func (c *httpClient) drain() (left *int) {
	left = new(-1)
	go func() {
		ctx, cancel := context.WithTimeout(c.t.Context(), time.Minute)
		defer cancel()
		*left = c.front.Drain(ctx)
	}()
	synctest.Wait()
	return left
}

func TestDrainLetsOnlyAnswersIn(t *testing.T) {
	for _, modern := range []bool{false, true} {
		overHTTP(t, modern, func(c *httpClient) {
			r := c.call("1", "tools/call")
			q := c.ask(r.Ask, elicit, form)
			state := wire.JSON(c.expect(`*elicitation*`)[0]).Get("result").Get("requestState").Text()
			left := c.drain()
			for _, line := range []string{toolCall, "[" + ping + "]"} {
				refused := c.post(line)
				if c.expectStatus(refused, http.StatusServiceUnavailable, `*nothing was run*`); refused.Header().Get("Retry-After") == "" {
					c.t.Error("there is no Retry-After")
				}
			}
			c.sleep(time.Second)
			if modern {
				c.retry("1", state)
			} else {
				c.send(`{"id":1,"result":{"action":"accept"}}`)
			}
			q.expectAccepted()
			r.Relay(wire.Empty)
			c.sleep(time.Second)
			c.expect(`{"id":1,"result":*`)
			if c.expectEvents("closed"); *left != 0 {
				c.t.Errorf("%d requests were left", *left)
			}
		})
	}
}

func TestDrainCutsShortWhatOutlastsIt(t *testing.T) {
	overHTTP(t, true, func(c *httpClient) {
		c.call("1", "wait")
		c.call("2", "subscriptions/listen")
		left := c.drain()
		c.sleep(time.Minute + time.Second)
		if c.expect(`{"id":1,"error":*outcome unknown*`, `{"id":2,"result":*`); *left != 1 {
			c.t.Errorf("%d requests were left", *left)
		}
	})
}
