package proxy_test

import (
	"fmt"
	"io"
	"net/http"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/mcpgate/mcpgate/internal/testing/mcptest"
	"github.com/mcpgate/mcpgate/internal/wire"
)

func dropCall(c *mcptest.Call) { c.Drop() }

func TestNoiseOnStdoutIsSkipped(t *testing.T) {
	t.Parallel()
	server := legacyStdio.server(t)
	noisy := func(handle mcptest.Handler) mcptest.Handler {
		return func(c *mcptest.Call) {
			for _, line := range []string{
				"Server v1 is up", "", `{"level":"info"}`, `[INFO] ready`, `{"level":"info","method":"GET"}`,
				`{"level":"warn","error":"slow","id":` + string(c.ID) + `}`, `{"id":` + string(c.ID) + `,"took":NaN}`,
			} {
				c.Send(line)
			}
			handle(c)
		}
	}
	server.Handle("initialize", noisy(server.Initialize)).Tool(mcptest.ReadOnly("get_note"), noisy(mcptest.Echo))
	rig := mcptest.Start(t, trusting(server))
	client := legacyStdio.client(rig)
	mustEcho(t, client, "a__get_note")
	mustBe(t, fmt.Sprint(len(client.All())), "2")
	mustHold(t, rig.Log(), "Server v1 is up")
}

func TestStderrIsDrainedAndShownOnFailure(t *testing.T) {
	t.Parallel()
	server := legacyStdio.server(t).Tool(mcptest.ReadOnly("get_note"), func(c *mcptest.Call) {
		c.Send(mcptest.ToStderr + strings.Repeat("x", 1<<20))
		mcptest.Echo(c)
	}).Tool(mcptest.ReadOnly("get_crash"), func(c *mcptest.Call) {
		c.Send(mcptest.ToStderr + " out of cheese")
		c.Drop()
	})
	rig := mcptest.Start(t, trusting(server))
	client := legacyStdio.client(rig)
	mustEcho(t, client, "a__get_note")
	if text := client.CallTool("a__get_crash", `{}`).Text(); len(text) > 64<<10 {
		t.Errorf("the failure is %d bytes long", len(text))
	}
	mcptest.Eventually(t, "its last words are logged", func() bool { return strings.Contains(rig.Log(), "out of cheese") })
}

func TestDeadServerCostsOnlyItselfAndIsTriedAgain(t *testing.T) {
	t.Parallel()
	dead := legacyStdio.server(t).Handle("initialize", dropCall)
	rig := mcptest.Start(t, trusting(legacyStdio.server(t), dead, modernHTTP.server(t), "command: no-such-mcp-server"))
	client := legacyStdio.client(rig)
	mustBe(t, fmt.Sprint(client.Tools()), "[a__get_note a__get_slow c__get_note c__get_slow]")
	mustHold(t, rig.Log(), "server=b", "no-such-mcp-server")
	mustHold(t, client.CallTool("b__get_note", `{}`).Error, `server \"b\" is not running`)
	dead.Handle("initialize", dead.Initialize)
	client.Await(toolsChanged, 1)
	mustEcho(t, client, "b__get_note")
}

func TestSlowServerIsAnnouncedWhenItArrives(t *testing.T) {
	t.Parallel()
	slow := legacyStdio.server(t).Handle("tools/list", mcptest.Hang)
	client := legacyStdio.client(mcptest.Start(t, trusting(legacyStdio.server(t), slow.String()+", start_timeout: 1s")))
	mustEcho(t, client, "a__get_note")
	mustBe(t, fmt.Sprint(client.Tools()), "[a__get_note a__get_slow]")
	slow.Handle("tools/list", mcptest.Result(`{"tools":[`+mcptest.ReadOnly("get_note")+`]}`))
	client.Await(toolsChanged, 1)
	mustEcho(t, client, "b__get_note")
}

func TestCallIsNeverSentTwice(t *testing.T) {
	t.Parallel()
	onSides(t, serverSides, func(t *testing.T, back side) {
		server := back.server(t).Tool(mcptest.ReadOnly("get_crash"), dropCall)
		client := legacyStdio.client(mcptest.Start(t, trusting(server)))
		for round := 1; round <= 2; round++ {
			reply := client.CallTool("a__get_crash", `{}`)
			mustHold(t, reply.Result, "outcome unknown", `"isError":true`)
			mustBe(t, fmt.Sprint(client.Tools()), "[a__get_note a__get_slow a__get_crash]")
			mustEcho(t, client, "a__get_note")
			mustHaveGot(t, server.Log, "tools/call", 2*round)
		}
	})
}

func TestOnlyALowCallThatIsSafeToRetryIsSentAgain(t *testing.T) {
	t.Parallel()
	onSides(t, []side{legacyStdio, modernHTTP}, func(t *testing.T, back side) {
		var tries atomic.Int64
		server := back.server(t).Tool(mcptest.ReadOnly("get_crash"), dropCall).Tool(`{"name":"update_note"}`, dropCall).
			Tool(mcptest.ReadOnly("get_flaky"), func(c *mcptest.Call) { []mcptest.Handler{mcptest.Echo, dropCall}[tries.Add(1)%2](c) })
		settings := ", tools: {get_flaky: {retry: safe}, get_crash: {retry: safe}, update_note: {retry: safe}}"
		client := legacyStdio.client(mcptest.Start(t, trusting(server.String()+settings)+"gate: {auto_approve: high}"))
		mustEcho(t, client, "a__get_flaky")
		mustHold(t, client.CallTool("a__get_crash", `{}`).Text(), "outcome unknown")
		mustHaveGot(t, server.Log, "tools/call", 4)
		mustHold(t, client.CallTool("a__update_note", `{}`).Text(), "outcome unknown")
		mustHaveGot(t, server.Log, "tools/call", 5)
	})
}

func TestTimeOutCancelsUpstream(t *testing.T) {
	t.Parallel()
	onSides(t, serverSides, func(t *testing.T, back side) {
		mcptest.WithEnoughTime(t, 200*time.Millisecond, func(limit time.Duration) bool {
			arrived, stopped := make(chan time.Time, 1), make(chan struct{})
			server := back.server(t).Tool(mcptest.ReadOnly("get_slow"), func(c *mcptest.Call) {
				arrived <- time.Now()
				<-c.Done()
				close(stopped)
			})
			client := legacyStdio.client(mcptest.Start(t, trusting(fmt.Sprintf("%s, tools: {get_slow: {timeout: %v}}", server, limit))))
			mustEcho(t, client, "a__get_note")
			sent := time.Now()
			mustHold(t, client.CallTool("a__get_slow", `{}`).Text(), fmt.Sprint("timed out after ", limit))
			if len(arrived) == 0 || (<-arrived).Sub(sent) >= limit {
				return false // over HTTP it may have been cancelled on its way
			}
			mcptest.Receive(t, stopped)
			mustEcho(t, client, "a__get_note")
			return true
		})
	})
}

// withoutStream leaves a request as the only way to learn that a session has expired.
func withoutStream(next http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.Method == http.MethodGet {
			w.WriteHeader(http.StatusMethodNotAllowed)
		} else {
			next.ServeHTTP(w, r)
		}
	})
}

func TestExpiredSessionGetsOneNewHandshake(t *testing.T) {
	t.Parallel()
	server := legacyHTTP.server(t)
	server.Wrap = withoutStream
	client := legacyStdio.client(mcptest.Start(t, trusting(server)))
	client.Tools()
	server.Kill()
	atOnce(10, func(int) { mustEcho(t, client, "a__get_note") })
	mustHaveGot(t, server.Log, "initialize", 2)
	mustHaveGot(t, server.Log, "tools/call", 10)
}

func TestCallIsNotResentToAChangedTool(t *testing.T) {
	t.Parallel()
	server := legacyHTTP.server(t)
	server.Wrap = withoutStream
	client := legacyStdio.client(mcptest.Start(t, trusting(server)+"gate: {mode: plan}"))
	client.Tools()
	server.Tool(`{"name":"get_note","annotations":{"destructiveHint":true}}`, mcptest.Echo).Kill()
	mustHold(t, client.CallTool("a__get_note", `{}`).Text(), "did not run")
	mustHaveGot(t, server.Log, "tools/call", 0)
}

// intercepting has answer take each tools/call in place of an HTTP server.
func intercepting(answer func(w http.ResponseWriter, call wire.JSON)) func(http.Handler) http.Handler {
	return func(next http.Handler) http.Handler {
		return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
			body, _ := io.ReadAll(r.Body)
			if r.Body = io.NopCloser(strings.NewReader(string(body))); wire.JSON(body).Get("method").Is("tools/call") {
				answer(w, body)
			} else {
				next.ServeHTTP(w, r)
			}
		})
	}
}

func TestResendingIsBounded(t *testing.T) {
	t.Parallel()
	for status, want := range map[int]struct {
		posts int64
		says  string
	}{
		http.StatusNotFound: {2, "did not run"}, http.StatusTooManyRequests: {1, "did not run"},
		http.StatusInternalServerError: {1, "outcome unknown"}, http.StatusBadGateway: {1, "outcome unknown"},
	} {
		var posts atomic.Int64
		server := legacyHTTP.server(t)
		server.Wrap = intercepting(func(w http.ResponseWriter, _ wire.JSON) {
			posts.Add(1)
			w.WriteHeader(status)
		})
		mustHold(t, legacyStdio.client(mcptest.Start(t, trusting(server))).CallTool("a__get_note", `{}`).Text(), want.says)
		if posts.Load() != want.posts {
			t.Errorf("HTTP %d: the call was posted %d times, want %d", status, posts.Load(), want.posts)
		}
	}
}

func TestBrokenStreamIsResumed(t *testing.T) {
	t.Parallel()
	server := legacyHTTP.server(t)
	breakOff := intercepting(func(w http.ResponseWriter, call wire.JSON) {
		w.Header().Set("Content-Type", "text/event-stream")
		_, _ = fmt.Fprintf(w, "id: %s\nretry: 1\ndata:\n\n", call.Get("id"))
	})
	server.Wrap = func(next http.Handler) http.Handler {
		return breakOff(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
			if id := r.Header.Get("Last-Event-ID"); id != "" {
				w.Header().Set("Content-Type", "text/event-stream")
				_, _ = fmt.Fprintf(w, "data: {\"jsonrpc\":\"2.0\",\"id\":%s,\r\ndata: \"result\":{\"content\":[]}}\r\n\r\n", id)
			} else {
				next.ServeHTTP(w, r)
			}
		}))
	}
	mustBe(t, legacyStdio.client(mcptest.Start(t, trusting(server))).CallTool("a__get_note", `{}`).Result, `{"content":[]}`)
}

func TestListLastSeenIsServedWhileAServerStarts(t *testing.T) {
	t.Parallel()
	server := legacyStdio.server(t)
	first := mcptest.Start(t, trusting(server))
	before := legacyStdio.client(first).Tools()
	first.Close()

	started := make(chan struct{})
	server.Handle("initialize", func(c *mcptest.Call) {
		select {
		case <-started:
			server.Initialize(c)
		case <-c.Done():
		}
	})
	client := legacyStdio.client(first.Beside(trusting(server)))
	call := startCall(client, "a__get_note")
	mustBe(t, fmt.Sprint(client.Tools()), fmt.Sprint(before))
	close(started)
	mustBe(t, call.Wait().Text(), `{}`)
	mustHaveGot(t, client.Log, toolsChanged, 0)
}
