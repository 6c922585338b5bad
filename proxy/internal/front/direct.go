package front

import (
	"context"

	"github.com/mcpgate/mcpgate/gate"
	"github.com/mcpgate/mcpgate/internal/wire"
)

// Direct is a session for calls made from inside the process. Its client can
// answer no questions and hears no notifications.
type Direct struct{ session *Session }

// NewDirect opens a Direct session.
func NewDirect(principal gate.Principal, o Options) *Direct {
	nowhere := newOutbox()
	nowhere.abandon()
	return &Direct{newSession(o, principal, nowhere, false)}
}

// Do makes a request, which handle serves in place of the session's handler, and
// waits for its result. A protocol error is a [*wire.Error].
func (d *Direct) Do(ctx context.Context, method string, params wire.JSON, handle func(*Request)) (wire.JSON, error) {
	m, err := wire.Parse(wire.Request(1, method, params))
	if err != nil {
		return nil, unreadable(err)
	}
	out := newOutbox()
	if r, isNew := d.session.receive(&m, out); isNew {
		defer context.AfterFunc(ctx, r.cancel)()
		handle(r)
	}
	for {
		<-out.wake
		if _, last, ended := out.take(); ended && last == nil {
			return nil, context.Canceled
		} else if ended {
			if m, err = wire.Parse(last); err == nil && m.Error != nil {
				err = &wire.Error{Raw: m.Error}
			}
			return m.Result, err
		}
	}
}

// Close ends the session.
func (d *Direct) Close() { d.session.close() }
