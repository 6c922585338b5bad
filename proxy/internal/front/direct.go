package front

import (
	"context"
	"sync/atomic"

	"github.com/mcpgate/mcpgate/gate"
	"github.com/mcpgate/mcpgate/internal/wire"
)

// Direct is a session for calls made from inside the process. Its client can
// answer no questions and hears no notifications. It is safe for concurrent use.
type Direct struct {
	session *Session
	lastID  atomic.Int64
}

// NewDirect opens a Direct session.
func NewDirect(principal gate.Principal, o Options) *Direct {
	return &Direct{session: newSession(o, principal, directStream(nil), false)}
}

// Do makes a request, which handle serves in place of the session's handler, and
// waits for its result. A protocol error is a [*wire.Error].
func (d *Direct) Do(ctx context.Context, method string, params wire.JSON, handle func(*Request)) (wire.JSON, error) {
	m, err := wire.Parse(wire.Request(d.lastID.Add(1), method, params))
	if err != nil {
		return nil, unreadable(err)
	}
	out := make(directStream, 1)
	if r, isNew := d.session.receive(&m, out); isNew {
		defer context.AfterFunc(ctx, r.cutOff)()
		handle(r)
	}
	if reply, ok := <-out; ok {
		return resultOf(reply)
	}
	return nil, context.Canceled
}

// Close ends the session.
func (d *Direct) Close() { d.session.close() }

// directStream carries one reply and nothing else.
type directStream chan wire.Reply

func (directStream) send([]byte) error        { return errGone }
func (d directStream) reply(reply wire.Reply) { d <- cloneReply(reply) }
func (d directStream) drop()                  { close(d) }
