package upstream_test

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"log/slog"
	"net/http"
	"net/http/httptest"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"github.com/mcpgate/mcpgate/config"
	"github.com/mcpgate/mcpgate/internal/wire"
	"github.com/mcpgate/mcpgate/proxy/internal/upstream"
)

// remote is an HTTP server in memory, so that it can run on the test's clock.
type remote struct {
	*upstream.Server
	mu     sync.Mutex
	silent map[string]bool // by method
	down   bool
	got    map[string]int // a GET counts as the method "GET"
	// answer, if set, may serve a request in the usual answer's place.
	answer func(w http.ResponseWriter, req *http.Request, m *wire.Message) bool
}

func startRemote(t *testing.T, prepare func(*remote)) *remote {
	r := &remote{silent: map[string]bool{}, got: map[string]int{}}
	prepare(r)
	r.Server = upstream.Start(upstream.Options{
		Config: config.Server{Transport: config.HTTP, URL: "http://remote.test/mcp", StartTimeout: 30 * time.Second},
		Events: r, Log: slog.New(slog.DiscardHandler), MaxMessage: 1 << 20, HTTP: r,
	})
	r.Negotiate(&wire.Client{Info: wire.Empty})
	t.Cleanup(func() { r.Close(t.Context()) })
	synctest.Wait()
	return r
}

func (r *remote) RoundTrip(req *http.Request) (*http.Response, error) {
	body, _ := io.ReadAll(req.Body)
	m, _ := wire.Parse(body)
	r.mu.Lock()
	r.got[cmp.Or(m.Method, req.Method)]++
	silent, down := r.silent[m.Method], r.down
	r.mu.Unlock()
	w := httptest.NewRecorder()
	switch {
	case down:
		return nil, errors.New("connection refused")
	case silent:
		<-req.Context().Done()
		return nil, req.Context().Err()
	case r.answer != nil && r.answer(w, req, &m):
	case req.Method == http.MethodGet:
		w.WriteHeader(http.StatusMethodNotAllowed)
	case m.IsRequest():
		w.Header().Set("Mcp-Session-Id", "s")
		_, _ = w.Write(wire.Reply{ID: m.ID, Result: wire.Empty}.Append(nil))
	}
	return w.Result(), nil
}

func (*remote) Listed(upstream.Negotiated, []wire.JSON) {}
func (*remote) Failed(error)                            {}
func (*remote) Notify(string, wire.JSON)                {}
func (*remote) Finish(*wire.Message, error)             {}

func (*remote) Ask(context.Context, wire.JSON) (wire.JSON, error) { return nil, errors.ErrUnsupported }

func (r *remote) set(change func()) {
	r.mu.Lock()
	defer r.mu.Unlock()
	change()
}

// after lets time pass, and checks how often a method has been sent in all.
func (r *remote) after(t *testing.T, d time.Duration, method string, want int) {
	t.Helper()
	time.Sleep(d)
	synctest.Wait()
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.got[method] != want {
		t.Fatalf("want %s %d times, got %s", method, want, fmt.Sprint(r.got))
	}
}

func TestServerThatFailsTwoHealthChecksIsRestarted(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		r := startRemote(t, func(*remote) {})
		r.after(t, 5*time.Minute, "initialize", 1)
		r.set(func() { r.silent["ping"] = true })
		r.after(t, 45*time.Second, "initialize", 1)
		r.after(t, 45*time.Second, "initialize", 2)
	})
}

func TestServerThatNeverAnswersPingsIsLeftAlone(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		startRemote(t, func(r *remote) { r.silent["ping"] = true }).after(t, time.Hour, "initialize", 1)
	})
}

func TestBusyServerIsNotCheckedUntilItsCallTimesOut(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		r := startRemote(t, func(r *remote) { r.silent["tools/call"] = true })
		r.Send(&upstream.Call{Method: "tools/call", Timeout: 5 * time.Minute, Client: &wire.Client{}, Owner: r})
		r.after(t, 5*time.Minute-time.Second/2, "ping", 0)
		r.after(t, 0, "notifications/cancelled", 0)
		r.after(t, time.Second, "notifications/cancelled", 1)
		r.after(t, time.Second, "ping", 1)
	})
}

func TestRestartsBackOffUnlessACallWaits(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		r := startRemote(t, func(r *remote) { r.down = true })
		r.after(t, time.Second, "initialize", 4)
		r.after(t, 102*time.Second, "initialize", 11)
		r.after(t, 10*time.Minute, "initialize", 21)
		r.set(func() { r.down = false })
		began := time.Now()
		if err := r.Await(t.Context()); err != nil || time.Since(began) > time.Second {
			t.Errorf("after %v: %v", time.Since(began), err)
		}
	})
}
