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

// Drain refuses new requests, waits until none runs or ctx ends, and then ends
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

// refuseIfDraining refuses new work during a drain. Answers and cancellations get
// through, since running calls may wait for them.
func (h *HTTP) refuseIfDraining(w http.ResponseWriter, m *wire.Message, batch bool) bool {
	if !h.draining.Load() || !batch && (!m.IsRequest() || h.awaitsRetry(m.Params.Get("requestState").Text())) {
		return false
	}
	w.Header().Set("Retry-After", "1")
	w.Header().Set("Connection", "close")
	writeError(w, http.StatusServiceUnavailable, m.ID, wire.Errorf(wire.CodeInternal, "%v; nothing was run, so send the request again", errStopping))
	return true
}

func (h *HTTP) awaitsRetry(state string) bool {
	return state != "" && slices.ContainsFunc(h.all(), func(s *httpSession) bool { return s.awaitingRetry(state) != nil })
}

// Running counts the requests that have no reply yet, other than subscriptions.
func (h *HTTP) Running() (count int) {
	for _, s := range h.all() {
		count += s.running()
	}
	return count
}

// EndIf ends the sessions of the principals for which ends is true.
func (h *HTTP) EndIf(ends func(gate.Principal) bool) {
	for _, s := range h.all() {
		if ends(s.Principal) {
			h.remove(s)
		}
	}
}

func (h *HTTP) all() []*httpSession {
	h.mu.Lock()
	defer h.mu.Unlock()
	return slices.Collect(maps.Values(h.sessions))
}
