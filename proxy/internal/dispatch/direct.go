package dispatch

import (
	"cmp"
	"context"
	"errors"
	"sync/atomic"

	"github.com/mcpgate/mcpgate/gate"
	"github.com/mcpgate/mcpgate/internal/admit"
	"github.com/mcpgate/mcpgate/internal/approval"
	"github.com/mcpgate/mcpgate/internal/store"
	"github.com/mcpgate/mcpgate/internal/wire"
	"github.com/mcpgate/mcpgate/proxy/internal/front"
	"github.com/mcpgate/mcpgate/proxy/internal/servers"
	"github.com/mcpgate/mcpgate/proxy/internal/views"
)

// ErrClosed means that a request came after its session or the proxy had ended.
var ErrClosed = errors.New("the proxy or the session is closed")

// Direct is a session for requests from inside the process. It is safe for concurrent use.
type Direct struct {
	session *session
	front   *front.Direct
}

// OpenDirect opens a session, which must be closed.
func (d *Dispatcher) OpenDirect(who gate.Principal) *Direct {
	d.negotiateShared(false)
	direct, options := &Direct{}, d.Front()
	options.Open = func(f *front.Session) front.Handler {
		direct.session = d.newSession(f, true)
		return direct.session
	}
	direct.front = front.NewDirect(who, options)
	return direct
}

// Close ends the session and its requests.
func (d *Direct) Close() { d.front.Close() }

// do has handle serve one request, and waits for the reply.
func (d *Direct) do(ctx context.Context, method string, params wire.JSON, handle func(*front.Request)) (wire.JSON, error) {
	s := d.session
	if s.admission.Context().Err() != nil || !s.Tasks.Enter() {
		return nil, ErrClosed
	}
	defer s.Tasks.Leave()
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	defer context.AfterFunc(s.admission.Context(), cancel)()
	return d.front.Do(ctx, method, params, handle)
}

func (d *Direct) withCall(ctx context.Context, tool string, arguments []byte, handle func(*call)) (wire.JSON, error) {
	if len(arguments) == 0 {
		arguments = wire.Empty
	} else if err := wire.Valid(arguments); err != nil { // they could add members to the request
		return nil, wire.Errorf(wire.CodeInvalidParams, "the arguments are %v; give one JSON object", err)
	}
	params := wire.Object("name", wire.Quote(tool)).With("arguments", arguments)
	return d.do(ctx, "tools/call", params, func(r *front.Request) { handle(d.session.newCall(r)) })
}

// View returns what the principal sees, once each server has started or failed. With hurry it
// waits only as long as a client's listing would.
func (d *Direct) View(ctx context.Context, hurry bool) (v *views.View, err error) {
	_, err = d.do(ctx, "tools/list", nil, func(r *front.Request) {
		if viewer := d.session.viewers[true]; hurry {
			v = viewer.Settled(r, servers.ListWait)
		} else {
			v = viewer.Started(r.Detach())
		}
		r.Reply(wire.Empty)
	})
	return v, err
}

// Call makes a call as any client would.
func (d *Direct) Call(ctx context.Context, tool string, arguments []byte) (wire.JSON, error) {
	return d.withCall(ctx, tool, arguments, func(c *call) { c.proceed(c.admission.Admit()) })
}

// Examine hands use a call that will not be forwarded, and returns its error.
func (d *Direct) Examine(ctx context.Context, tool string, arguments []byte, use func(*admit.Call) error) error {
	var used error
	_, err := d.withCall(ctx, tool, arguments, func(c *call) {
		used = use(&c.admission)
		c.request.Reply(wire.Empty)
	})
	return cmp.Or(err, used)
}

// Release runs a draft on a person's yes. The outcome is "" if the draft was not claimed.
func (d *Direct) Release(ctx context.Context, draft approval.Draft, yes approval.Answer) (result wire.JSON, outcome string, err error) {
	var ended atomic.Pointer[string]
	claimed, unclaimed := false, error(nil)
	result, err = d.withCall(ctx, draft.Tool, draft.Arguments, func(c *call) {
		c.outcome = &ended
		var refused error
		if claimed, refused = c.admission.AdmitDraft(draft, yes); !claimed {
			unclaimed = refused
			c.request.Reply(wire.Empty)
			return
		}
		c.request.Params = c.request.Params.With("arguments", c.admission.Arguments)
		c.proceed(refused)
	})
	if !claimed {
		return nil, "", cmp.Or(unclaimed, err)
	}
	return result, *cmp.Or(ended.Load(), new(store.OutcomeUnknown)), err
}
