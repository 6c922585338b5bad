package front

import (
	"strconv"

	"github.com/mcpgate/mcpgate/internal/wire"
)

// tick is how far one notice of our own moves progress. It is tiny so that the
// server's own count, which follows, can nearly always pass unchanged.
const tick = 1e-6

// Tick tells the client that its request is still waiting, if it takes progress.
func (r *Request) Tick(message string) {
	r.mu.Lock()
	out, token, open := r.out, r.token, !r.ended
	progress := float64(r.ticks) * tick
	if token != nil {
		r.ticks++
	}
	r.mu.Unlock()
	if token != nil && out != nil && open {
		params := wire.Object("progressToken", token).With("progress", decimal(progress)).With("message", wire.Quote(message))
		_ = out.send(wire.Notification("notifications/progress", params)) // a client that does not read loses it
	}
}

// afterTicks keeps progress rising, as the protocol requires, where a server
// starts from zero after we have ticked.
func afterTicks(params wire.JSON, ticks int64) wire.JSON {
	if ticks == 0 {
		return params
	}
	floor := float64(ticks) * tick
	if progress, err := strconv.ParseFloat(string(params.Get("progress")), 64); err == nil && progress < floor {
		return params.With("progress", decimal(floor))
	}
	return params
}

func decimal(x float64) wire.JSON { return strconv.AppendFloat(nil, x, 'f', 6, 64) }
