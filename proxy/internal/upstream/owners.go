package upstream

import (
	"cmp"
	"context"
	"errors"
	"time"

	"github.com/mcpgate/mcpgate/internal/wire"
)

const (
	// hauntTime is how long a server may go on speaking for an abandoned call.
	hauntTime = 5 * time.Second
	// maxLingering bounds the calls remembered for their tasks' progress.
	maxLingering = 256
)

// owners is what a conn needs to tell whose a server's message is. conn.mu guards it.
type owners struct {
	// ghosts holds, by peer, until when an abandoned call may still speak.
	ghosts map[uint64]time.Time
	// tenant is the principal of the latest call. Once another has called, what the
	// server says unasked may be about anyone's, however long ago.
	tenant string
	mixed  bool
	// lingering holds calls that became tasks, whose progress tokens live on.
	lingering map[int64]*Call
	// asks cancels the server's open requests, by id.
	asks map[string]context.CancelFunc
}

// ownerOf finds a request of the client that a message is for. On a shared channel
// that is the one client with calls in flight; with none, or several, it is nil.
// A question counts against the request until [conn.ask] is done with it.
func (c *conn) ownerOf(m *wire.Message, via *pending) (owner *pending) {
	if owner = via; owner == nil {
		owner = c.soleCaller(m)
	}
	if owner != nil && m.IsRequest() {
		owner.asking.Add(1)
	}
	return owner
}

// soleCaller prefers the newest request with room for a question.
func (c *conn) soleCaller(m *wire.Message) (best *pending) {
	c.mu.Lock()
	defer c.mu.Unlock()
	for _, p := range c.pending {
		switch {
		case p.call.Client == nil || !servesTask(p.call, m):
		case best != nil && best.call.Peer != p.call.Peer:
			return nil
		case best == nil || cmp.Or(cmp.Compare(best.load(), p.load()), cmp.Compare(p.id, best.id)) > 0:
			best = p
		}
	}
	if best != nil && (c.mixed || c.hauntedByOther(best.call.Peer)) {
		return nil
	}
	return best
}

// load says how full a request is of questions. A modern client takes one at a
// time on each, and none on most methods.
func (p *pending) load() int32 {
	if p.call.Client.Modern && !wire.TakesInput(p.call.Method) {
		return maxAsks
	}
	return p.asking.Load()
}

// listenerOf gives what has no owner to the server's own listener, which must not guess.
func (c *conn) listenerOf(owner *pending) Listener {
	if owner == nil {
		return c.server.events
	}
	return owner.call.Owner
}

// ask puts the question that m stands for. The request that carries it may not be
// the one it is about, so if that ends first, another of the same client's takes over.
func (c *conn) ask(ctx context.Context, owner *pending, m *wire.Message, question wire.JSON) (wire.JSON, error) {
	for {
		responses, err := c.listenerOf(owner).Ask(ctx, question)
		if owner == nil {
			return responses, err
		}
		owner.asking.Add(-1)
		_, refused := errors.AsType[*wire.Error](err)
		if err == nil || refused || ctx.Err() != nil || c.streams || c.isPending(owner) {
			return responses, err
		}
		next := c.soleCaller(m)
		if next == nil || next.call.Peer != owner.call.Peer {
			return nil, err
		}
		owner = c.ownerOf(m, next)
	}
}

// servesTask is false if m belongs to a task and call is not about that task.
func servesTask(call *Call, m *wire.Message) bool {
	task := m.Params.Get("_meta").Get(wire.MetaRelatedTask).Get("taskId")
	return task == nil || call.Method == "tasks/result" && call.Params.Get("taskId").Is(task.Text())
}

func (c *conn) haunt(call *Call) {
	if call.Client == nil || c.streams {
		return
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	c.hauntedByOther(call.Peer) // drops the old entries
	if c.ghosts == nil {
		c.ghosts = map[uint64]time.Time{}
	}
	c.ghosts[call.Peer] = time.Now().Add(hauntTime)
}

// hauntedByOther needs c.mu.
func (c *conn) hauntedByOther(peer uint64) bool {
	for ghost, until := range c.ghosts {
		if time.Now().After(until) {
			delete(c.ghosts, ghost)
		} else if ghost != peer {
			return true
		}
	}
	return false
}

func (c *conn) linger(p *pending) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.lingering == nil {
		c.lingering = map[int64]*Call{}
	}
	c.lingering[p.id] = p.call
	if len(c.lingering) > maxLingering {
		oldest := p.id
		for id := range c.lingering {
			oldest = min(oldest, id)
		}
		delete(c.lingering, oldest)
	}
}

// callOf returns the call that has this id and may still hear of progress.
func (c *conn) callOf(id int64) *Call {
	c.mu.Lock()
	defer c.mu.Unlock()
	if p := c.pending[id]; p != nil {
		return p.call
	}
	return c.lingering[id]
}

// openAsk returns the context of a server's request, unless too many are open.
func (c *conn) openAsk(id wire.JSON) (ctx context.Context, done func(), ok bool) {
	key := wire.IDKey(id)
	c.mu.Lock()
	defer c.mu.Unlock()
	if len(c.asks) >= maxAsks || c.asks[key] != nil {
		return nil, nil, false
	}
	if c.asks == nil {
		c.asks = map[string]context.CancelFunc{}
	}
	ctx, c.asks[key] = context.WithCancel(c.ctx)
	return ctx, func() { c.cancelAsk(id) }, true
}

func (c *conn) cancelAsk(id wire.JSON) {
	key := wire.IDKey(id)
	c.mu.Lock()
	defer c.mu.Unlock()
	if cancel := c.asks[key]; cancel != nil {
		cancel()
		delete(c.asks, key)
	}
}
