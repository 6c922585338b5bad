package upstream_test

import (
	"fmt"
	"io"
	"net/http"
	"testing"
	"testing/synctest"
	"time"

	"github.com/mcpgate/mcpgate/internal/wire"
)

// answering starts a remote whose requests go to answer first.
func answering(t *testing.T, answer func(http.ResponseWriter, *http.Request, *wire.Message) bool) *remote {
	return startRemote(t, func(r *remote) { r.answer = answer })
}

func sendEvents(w http.ResponseWriter, stream string) bool {
	w.Header().Set("Content-Type", "Text/Event-Stream; charset=utf-8")
	_, _ = io.WriteString(w, stream)
	return true
}

func sendStatus(w http.ResponseWriter, status int) bool {
	w.WriteHeader(status)
	return true
}

func TestListeningStreamIsPolledAsTheServerAsks(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		r := answering(t, func(w http.ResponseWriter, req *http.Request, _ *wire.Message) bool {
			return req.Method == http.MethodGet && sendEvents(w, "retry: 2000\n\n")
		})
		r.after(t, time.Second, "GET", 1)
		r.after(t, 2*time.Minute, "GET", 61)
	})
}

func TestListeningStreamOutlastsARateLimit(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		r := answering(t, func(w http.ResponseWriter, req *http.Request, _ *wire.Message) bool {
			return req.Method == http.MethodGet && sendStatus(w, http.StatusTooManyRequests)
		})
		r.after(t, time.Second, "GET", 4)
	})
}

// Each server breaks off its first stream, and then has the reply after event 1.
func TestReplyStreamIsResumed(t *testing.T) {
	for name, c := range map[string]struct {
		first, meanwhile string
		polls            int
	}{
		"from before an event that was cut off": {first: "id: 1\ndata:\n\nid: 2\ndata: {\"jsonrpc\""},
		"for as long as it asks to be polled":   {first: "id: 1\ndata:\n\n", meanwhile: "retry: 1000\n\n", polls: 20},
	} {
		t.Run(name, func(t *testing.T) {
			synctest.Test(t, func(t *testing.T) {
				var id wire.JSON
				r := answering(t, func(w http.ResponseWriter, req *http.Request, m *wire.Message) bool {
					if m.Method == "resources/read" {
						id = m.ID
						return sendEvents(w, c.first)
					}
					if req.Header.Get("Last-Event-ID") != "1" {
						return false
					}
					if c.polls--; c.polls >= 0 {
						return sendEvents(w, c.meanwhile)
					}
					return sendEvents(w, fmt.Sprintf("id: 2\ndata: %s\n", wire.Reply{ID: id, Result: wire.Text("late")}.Append(nil)))
				})
				if result, err := r.Do(t.Context(), "resources/read", nil); string(result) != string(wire.Text("late")) {
					t.Errorf("got %s, %v", result, err)
				}
			})
		})
	}
}

func TestNotificationToAnExpiredSessionStartsANewOne(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		const method = "notifications/roots/list_changed"
		r := answering(t, func(w http.ResponseWriter, _ *http.Request, m *wire.Message) bool {
			return m.Method == method && sendStatus(w, http.StatusNotFound)
		})
		r.Server.Notify(method, nil)
		r.after(t, time.Second/2, "initialize", 2)
	})
}
