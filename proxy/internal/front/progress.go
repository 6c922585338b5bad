package front

import (
	"strconv"

	"github.com/mcpgate/mcpgate/internal/wire"
)

// tick is how far one notification of our own moves progress. It is tiny so that the
// server's own count, which follows, can nearly always pass unchanged.
const tick = 1e-6

// progressCounter keeps a request's progress rising, as the protocol requires, although
// both we and the server count.
type progressCounter struct {
	// floor is the least that may be sent next.
	floor  float64
	ticked bool
}

func (g *progressCounter) tick() (progress float64) {
	progress, g.floor, g.ticked = g.floor, g.floor+tick, true
	return progress
}

// pass returns the params of a server's progress, raised if our ticks have overtaken it.
func (g *progressCounter) pass(params wire.JSON) wire.JSON {
	progress, err := strconv.ParseFloat(string(params.Get("progress")), 64)
	switch {
	case err != nil:
	case g.ticked && progress < g.floor-tick/2:
		return params.With("progress", decimal(g.tick()))
	default:
		g.floor, g.ticked = progress+tick, false
	}
	return params
}

// ReportWaiting tells the client that its request is still waiting, if it takes progress.
func (r *Request) ReportWaiting(message string) {
	r.mu.Lock()
	out, token := r.out, r.token
	if token == nil || out == nil || r.status != running {
		r.mu.Unlock()
		return
	}
	progress := r.progress.tick()
	r.mu.Unlock()
	params := wire.Object("progressToken", token).With("progress", decimal(progress)).With("message", wire.Quote(message))
	_ = out.send(wire.Notification("notifications/progress", params)) // a client that does not read loses it
}

func decimal(x float64) wire.JSON { return strconv.AppendFloat(nil, x, 'f', 6, 64) }
