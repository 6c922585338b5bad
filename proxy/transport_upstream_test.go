package proxy_test

import (
	"bytes"
	"fmt"
	"io"
	"net/http"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/mcpgate/mcpgate/internal/testing/mcptest"
	"github.com/mcpgate/mcpgate/internal/wire"
)

// mirroring is a tool whose argument zone goes in a header.
func mirroring(name, header string) string {
	return fmt.Sprintf(`{"name":%q,"annotations":{"readOnlyHint":true},`+
		`"inputSchema":{"type":"object","properties":{"zone":{"type":"string","x-mcp-header":%q}}}}`, name, header)
}

// refuseWith400 answers an HTTP server's requests with the error that failure gives, if any.
func refuseWith400(server *mcptest.Server, failure func(*http.Request, *wire.Message) string) {
	server.Wrap = func(next http.Handler) http.Handler {
		return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
			body, _ := io.ReadAll(r.Body)
			m, _ := wire.Parse(body)
			if text := failure(r, &m); text != "" {
				w.WriteHeader(http.StatusBadRequest)
				_, _ = w.Write(wire.Reply{ID: m.ID, Error: wire.JSON(text)}.Append(nil))
				return
			}
			r.Body = io.NopCloser(bytes.NewReader(body))
			next.ServeHTTP(w, r)
		})
	}
}

// mustStart has a start time-out that brings the late probe forward. A start that
// misses it is made again.
func mustStart(t *testing.T, front side, server *mcptest.Server) {
	t.Helper()
	client := front.client(mcptest.Start(t, trusting(server.String()+", start_timeout: 8s")))
	server.Await("tools/list", 1)
	awaitEcho(t, client, "a__get_note")
}

func TestModernServerThatIgnoresInitializeStarts(t *testing.T) {
	t.Parallel()
	onSides(t, []side{legacyStdio, modernStdio}, func(t *testing.T, front side) {
		server, greeted := modernStdio.server(t), make(chan struct{})
		noteGreeting := sync.OnceFunc(func() { close(greeted) })
		server.Handle("initialize", func(*mcptest.Call) { noteGreeting() })
		server.Handle("server/discover", func(c *mcptest.Call) {
			select {
			case <-greeted: // so slow that it is sent both, whatever the client's era
				c.Reply(`{"supportedVersions":["2026-07-28"],"capabilities":{"tools":{}}}`)
			case <-c.Done():
			}
		})
		mustStart(t, front, server)
	})
}

func TestSlowLegacyServerStartsWhateverItMakesOfALateProbe(t *testing.T) {
	t.Parallel()
	for name, probed := range map[string]mcptest.Handler{
		"refuses it": func(c *mcptest.Call) { c.Fail(`{"code":-32601,"message":"?"}`) },
		"dies":       func(c *mcptest.Call) { c.Drop() },
		"is wedged":  nil,
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			server, late := legacyStdio.server(t), make(chan struct{})
			noteProbe := sync.OnceFunc(func() { close(late) })
			server.Handle("server/discover", func(c *mcptest.Call) {
				if probed != nil {
					probed(c)
				}
				noteProbe()
			}).Handle("initialize", func(c *mcptest.Call) {
				select {
				case <-late:
					server.Initialize(c)
				case <-c.Done():
				}
			}).Handle("tools/list", func(c *mcptest.Call) {
				if probed != nil || len(server.Processes()) > 1 {
					c.Reply(`{"tools":[` + mcptest.ReadOnly("get_note") + `]}`)
				}
			})
			mustStart(t, legacyStdio, server)
		})
	}
}

func TestProbeIsRepeatedWithTheRevisionThatTheServerOffers(t *testing.T) {
	t.Parallel()
	var refused atomic.Bool
	server := modernHTTP.server(t)
	refuseWith400(server, func(*http.Request, *wire.Message) string {
		if refused.Swap(true) {
			return ""
		}
		return `{"code":-32022,"message":"Unsupported protocol version","data":{"supported":["2026-07-28"]}}`
	})
	mustEcho(t, modernStdio.client(mcptest.Start(t, trusting(server))), "a__get_note")
}

func TestFallingBackToSSEKeepsTheFirstRefusal(t *testing.T) {
	t.Parallel()
	server := legacyHTTP.server(t)
	refuseWith400(server, func(r *http.Request, m *wire.Message) string {
		if m.ID = nil; r.Method == http.MethodPost {
			return `{"code":-32000,"message":"name a workspace"}`
		}
		return ""
	})
	mustHold(t, legacyStdio.client(mcptest.Start(t, trusting("url: "+server.URL))).CallTool("a__get_note", `{}`).Line, "name a workspace")
}

func TestStatus400EndsASessionOnlyIfAPingGetsItToo(t *testing.T) {
	t.Parallel()
	var forgotten sync.Map
	server := legacyHTTP.server(t)
	refuseWith400(server, func(r *http.Request, m *wire.Message) string {
		if _, gone := forgotten.Load(r.Header.Get("Mcp-Session-Id")); gone && m.IsRequest() {
			return `{"code":-32000,"message":"no valid session"}`
		}
		if m.Params.Get("name").Is("get_slow") {
			return `{"code":-32000,"message":"not that one"}`
		}
		return ""
	})
	client := legacyStdio.client(mcptest.Start(t, trusting(server)))
	mustHold(t, client.CallTool("a__get_slow", `{}`).Error, "not that one")
	mustEcho(t, client, "a__get_note")
	mustHaveGot(t, server.Log, "initialize", 1)

	forgotten.Store(server.Await("tools/call", 1).Header.Get("Mcp-Session-Id"), true)
	mustHold(t, client.CallTool("a__get_note", `{}`).Error, "no valid session")
	mustEcho(t, client, "a__get_note")
}

func TestErrorWithoutAnIDBelongsToItsStream(t *testing.T) {
	t.Parallel()
	const failure = `{"code":-32700,"message":"too deep"}`
	server := modernHTTP.server(t).Tool(mcptest.ReadOnly("get_note"), func(c *mcptest.Call) {
		c.Send(`{"jsonrpc":"2.0","id":null,"error":` + failure + `}`)
	})
	mustBe(t, legacyStdio.client(mcptest.Start(t, trusting(server))).CallTool("a__get_note", `{}`).Error, failure)
}

func TestToolWithABadHeaderIsLeftOutOverHTTP(t *testing.T) {
	t.Parallel()
	for back, want := range map[side]string{
		modernHTTP:  "[a__get_good]",
		modernStdio: "[a__get_good a__get_bad]",
	} {
		server := mcptest.NewServer(t, back.era, back.transport).
			Tool(mirroring("get_good", "Zone"), mcptest.Echo).Tool(mirroring("get_bad", "My Zone"), mcptest.Echo)
		client := modernStdio.client(mcptest.Start(t, trusting(server)))
		mustBe(t, client.CallTool("a__get_good", `{}`).Text(), `{}`)
		mustBe(t, fmt.Sprint(client.Tools()), want)
	}
}

func TestHeaderMismatchHasTheToolsListedAgain(t *testing.T) {
	t.Parallel()
	var changed atomic.Bool
	server := modernHTTP.server(t).Tool(mirroring("get_zone", "Zone"), mcptest.Echo)
	refuseWith400(server, func(r *http.Request, m *wire.Message) string {
		if m.Method == "tools/call" && changed.Load() && r.Header.Get("Mcp-Param-Region") == "" {
			return `{"code":-32020,"message":"Mcp-Param-Region is missing"}`
		}
		return ""
	})
	client := legacyStdio.client(mcptest.Start(t, trusting(server.String()+", pin: false")))
	mustBe(t, client.CallTool("a__get_zone", `{}`).Text(), `{}`)
	server.Tool(mirroring("get_zone", "Region"), mcptest.Echo)
	changed.Store(true)
	mcptest.Eventually(t, "the new header is sent", func() bool { return client.CallTool("a__get_zone", `{"zone":"west"}`).Text() == `{"zone":"west"}` })
}

func TestSubscriptionThatTheServerEndsIsOpenedAgain(t *testing.T) {
	t.Parallel()
	for name, end := range map[string]func(id wire.JSON) string{
		"cancelled": func(id wire.JSON) string {
			return `{"jsonrpc":"2.0","method":"notifications/cancelled","params":{"requestId":` + string(id) + `}}`
		},
		"error": func(id wire.JSON) string {
			return `{"jsonrpc":"2.0","id":` + string(id) + `,"error":{"code":-32603,"message":"restarting"}}`
		},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			server := modernStdio.server(t).Handle("subscriptions/listen", func(c *mcptest.Call) {
				agree(c, c.Params.Get("notifications"))
				c.Send(end(c.ID))
			})
			legacyStdio.client(mcptest.Start(t, trusting(server)))
			server.Await("subscriptions/listen", 2)
		})
	}
}

func agree(c *mcptest.Call, filter wire.JSON) {
	c.Notify("notifications/subscriptions/acknowledged", string(wire.Object("notifications", filter).WithMeta(wire.MetaSubscription, c.ID)))
}

func TestSubscriptionThatTheServerLeavesOutFails(t *testing.T) {
	t.Parallel()
	server := modernStdio.server(t).Handle("resources/list", mcptest.Result(`{"resources":[{"uri":"note://1","name":"one"}]}`))
	server.Handle("subscriptions/listen", func(c *mcptest.Call) { agree(c, c.Params.Get("notifications").Without("resourceSubscriptions")) })
	client := legacyStdio.client(mcptest.Start(t, trusting(server)))
	mustEcho(t, client, "a__get_note")
	mustHold(t, client.Call("resources/subscribe", `{"uri":"note://1"}`).Error, "does not report changes")
}
