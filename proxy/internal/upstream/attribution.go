package upstream

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"time"

	"github.com/mcpgate/mcpgate/internal/wire"
)

const (
	// abandonedTime is how long a server may go on sending messages about an abandoned call.
	abandonedTime = 5 * time.Second
	// maxTasks bounds the calls that are remembered for their tasks' progress.
	maxTasks = 256
)

// attribution is what a conn needs to tell which client a server's message is for.
// conn.mu guards it.
type attribution struct {
	// abandonedBy is the peer of the latest abandoned call, abandonedAt its time, and
	// otherAbandonedAt the time of the latest one of any other peer.
	abandonedBy                   uint64
	abandonedAt, otherAbandonedAt time.Time
	// tenant is the principal of the latest call. Once another has called, what the
	// server says unasked may be about anyone's, however long ago.
	tenant string
	mixed  bool
	// tasks holds the latest calls that became tasks, whose progress tokens stay valid.
	tasks []*pending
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
	if best != nil && (c.mixed || c.abandonedByOther(best.call.Peer)) {
		return nil
	}
	return best
}

// load counts the questions that a request carries. A modern client takes one at a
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

func (c *conn) noteAbandoned(call *Call) {
	if call.Client == nil || c.streams {
		return
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	if call.Peer != c.abandonedBy {
		c.otherAbandonedAt = c.abandonedAt
	}
	c.abandonedBy, c.abandonedAt = call.Peer, time.Now()
}

// abandonedByOther reports whether a message may be about another peer's abandoned call. It needs c.mu.
func (c *conn) abandonedByOther(peer uint64) bool {
	return time.Since(c.otherAbandonedAt) <= abandonedTime && peer == c.abandonedBy ||
		time.Since(c.abandonedAt) <= abandonedTime && peer != c.abandonedBy
}

func (c *conn) rememberTask(p *pending) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.tasks = append(c.tasks[max(0, len(c.tasks)+1-maxTasks):], p)
}

// callOf returns the call that has this id and may still hear of progress.
func (c *conn) callOf(id int64) *Call {
	c.mu.Lock()
	defer c.mu.Unlock()
	if p := c.pending[id]; p != nil {
		return p.call
	}
	if i := slices.IndexFunc(c.tasks, func(p *pending) bool { return p.id == id }); i >= 0 {
		return c.tasks[i].call
	}
	return nil
}

// openAsk returns the context of a server's request, unless too many are open.
func (c *conn) openAsk(id wire.JSON) (ctx context.Context, done func(), ok bool) {
	key := wire.IDKey(id)
	c.mu.Lock()
	defer c.mu.Unlock()
	if len(c.asks) >= maxAsks || c.asks[key] != nil {
		return nil, nil, false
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
