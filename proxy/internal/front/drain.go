package front

import (
	"context"
	"maps"
	"net/http"
	"slices"
	"time"

	"github.com/mcpgate/mcpgate/gate"
	"github.com/mcpgate/mcpgate/internal/wire"
)

// drainPoll is how often a drain counts requests, so that a request need not.
const drainPoll = 50 * time.Millisecond

// Drain turns new requests away, waits until none runs or ctx ends, and then ends
// every session. It returns how many requests that cut short.
func (h *HTTP) Drain(ctx context.Context) (left int) {
	h.draining.Store(true)
	defer h.Close()
	for {
		time.Sleep(drainPoll) // first, for a request that has only just been let in
		if left = h.Running(); left == 0 || ctx.Err() != nil {
			return left
		}
	}
}

// turnsAway answers new work during a drain. Answers and cancellations get
// through, since running calls may wait for them.
func (h *HTTP) turnsAway(w http.ResponseWriter, m *wire.Message, batch bool) bool {
	if !h.draining.Load() || !batch && (!m.IsRequest() || h.isParked(m.Params.Get("requestState").Text())) {
		return false
	}
	w.Header().Set("Retry-After", "1")
	w.Header().Set("Connection", "close")
	writeError(w, http.StatusServiceUnavailable, m.ID, wire.Errorf(wire.CodeInternal, "%v; nothing was run, so send the request again", errStopping))
	return true
}

func (t *sessions) isParked(handle string) bool {
	return handle != "" && slices.ContainsFunc(t.all(), func(s *httpSession) bool {
		s.mu.Lock()
		defer s.mu.Unlock()
		return s.parked[handle] != nil
	})
}

// Running counts the requests that have no reply yet, other than subscriptions.
func (t *sessions) Running() (count int) {
	for _, s := range t.all() {
		for _, r := range s.open() {
			if r.Method != "subscriptions/listen" {
				count++
			}
		}
	}
	return count
}

// EndIf ends the sessions of the principals for which ends is true.
func (t *sessions) EndIf(ends func(gate.Principal) bool) {
	for _, s := range t.all() {
		if ends(s.Principal) {
			t.remove(s)
		}
	}
}

func (t *sessions) all() []*httpSession {
	t.mu.Lock()
	defer t.mu.Unlock()
	return slices.Collect(maps.Values(t.byKey))
}
