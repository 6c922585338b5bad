package front

import (
	"bytes"
	"context"
	"net/http"
	"strings"
	"sync"

	"github.com/mark3labs/mcp-go/mcp"

	"github.com/mcpgate/mcpgate/internal/wire"
)

// Request is one request of a client. It gets at most one reply: any after the
// first, or after it was cancelled, is dropped.
type Request struct {
	Session *Session
	Method  string
	Params  wire.JSON
	Client  *wire.Client
	// Peer is the same for two requests only if they are surely one client's.
	Peer uint64
	// Header is nil on stdio.
	Header http.Header
	// RequestState and InputResponses are set on a retry after [Request.Suspend].
	// The client may have made them up.
	RequestState   string
	InputResponses wire.JSON

	mu        sync.Mutex
	handOff   func() // set until Handle returns or detaches
	id, token wire.JSON
	out       stream      // nil during a round
	round     *round      // nil outside one
	held      *wire.Reply // a reply that waits for the client's retry
	status    status
	// disconnected keeps work from starting, and lets work that has started finish.
	disconnected bool
	ctx          context.Context // made on first use, as most requests never wait
	endCtx       context.CancelFunc
	work         interface{ Cancel() }
	progress     progressCounter
}

type status int8

const (
	running status = iota
	replied
	cancelled // by the client
	cutOff    // by the end of its session or round
)

// Detach must be called before a handler waits. The first call leaves the client's
// next messages to another goroutine. It returns [Request.Context], to wait with.
func (r *Request) Detach() context.Context {
	if handOff := r.swapHandOff(nil); handOff != nil {
		handOff()
	}
	return r.Context()
}

// serve runs the session's handler, and reports whether the request detached.
// If it does, handOff is called, from any goroutine; after that it never is.
func (r *Request) serve(handOff func()) (detached bool) {
	r.swapHandOff(handOff)
	r.Session.handler.Handle(r)
	return r.swapHandOff(nil) == nil
}

func (r *Request) swapHandOff(next func()) (handOff func()) {
	r.mu.Lock()
	defer r.mu.Unlock()
	handOff, r.handOff = r.handOff, next
	return handOff
}

// Context ends when the request has been answered or nobody waits for the answer
// any more. To wait with it, get it from [Request.Detach].
func (r *Request) Context() context.Context {
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.ctx == nil {
		r.ctx, r.endCtx = context.WithCancel(context.Background())
		if r.status != running || r.disconnected {
			r.endCtx()
		}
	}
	return r.ctx
}

// Attach has work cancelled with the request. It reports false, and the work
// must not start, if nobody waits for the answer any more.
func (r *Request) Attach(work interface{ Cancel() }) bool {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.work = work
	return r.status <= replied && !r.disconnected
}

// ID is the id of the request's latest round.
func (r *Request) ID() wire.JSON {
	r.mu.Lock()
	defer r.mu.Unlock()
	return r.id
}

// CancelledByClient reports whether the client cancelled the request. It is false
// for one that ended with its session.
func (r *Request) CancelledByClient() bool { return r.is(cancelled) }

func (r *Request) is(s status) bool {
	r.mu.Lock()
	defer r.mu.Unlock()
	return r.status == s
}

func (r *Request) hasID(key string) bool {
	r.mu.Lock()
	defer r.mu.Unlock()
	return r.out != nil && wire.IDKey(r.id) == key
}

// Relay replies with a server's result, adding only what the client's era requires.
func (r *Request) Relay(result wire.JSON) {
	if r.Client.Modern && result.Kind() == '{' {
		result = modernResult(r.Method, result)
	}
	r.finish(wire.Reply{Result: result})
}

// Reply replies with a result of our own.
func (r *Request) Reply(result wire.JSON) {
	if r.Client.Modern {
		result = result.WithMeta(wire.MetaServerInfo, r.Session.options.Info)
	}
	r.Relay(result)
}

// retiredCodes has a replacement for each error code that the modern era forbids.
var retiredCodes = map[int64]int64{
	wire.CodeResourceNotFound:       wire.CodeInvalidParams,
	wire.CodeURLElicitationRequired: wire.CodeInternal,
}

// Fail replies with an error.
func (r *Request) Fail(err *wire.Error) {
	if code, retired := retiredCodes[err.Code()]; retired && r.Client.Modern {
		err = &wire.Error{Raw: err.Raw.With("code", wire.Number(code))}
	}
	r.finish(wire.Reply{Error: err.Raw})
}

// ReplyCapabilities answers initialize or server/discover. Instructions may be absent.
func (r *Request) ReplyCapabilities(capabilities, instructions wire.JSON) {
	result := wire.Object("supportedVersions", supportedVersions).With("capabilities", capabilities)
	if !r.Client.Modern {
		result = wire.Object("protocolVersion", wire.Quote(r.Client.Version)).
			With("capabilities", capabilities).With("serverInfo", r.Session.options.Info)
	}
	if instructions != nil {
		result = result.With("instructions", instructions)
	}
	r.Reply(result)
}

var supportedVersions = wire.JSON(`["` + strings.Join(mcp.ValidProtocolVersions, `","`) + `"]`)

func modernResult(method string, result wire.JSON) wire.JSON {
	if result.Get("resultType") != nil {
		return result
	}
	result = result.With("resultType", wire.Quote("complete"))
	switch method {
	case "server/discover", "tools/list", "prompts/list", "resources/list", "resources/templates/list", "resources/read":
		if result.Get("ttlMs") == nil {
			// What we serve depends on who asks, and a reload can change it at any time.
			result = result.With("ttlMs", wire.Number(0)).With("cacheScope", wire.Quote("private"))
		}
	}
	return result
}

func (r *Request) finish(reply wire.Reply) {
	r.mu.Lock()
	wasRunning, out := r.end(replied), r.out
	reply.ID = r.id
	if wasRunning && out == nil {
		r.held = new(cloneReply(reply))
	}
	r.mu.Unlock()
	if wasRunning && out != nil {
		out.reply(reply)
		r.Session.untrack(r)
	}
}

func cloneReply(reply wire.Reply) wire.Reply {
	return wire.Reply{Result: bytes.Clone(reply.Result), Error: bytes.Clone(reply.Error)}
}

// end sets the status of a running request, and reports whether it was one. It needs r.mu.
func (r *Request) end(s status) bool {
	if r.status != running {
		return false
	}
	if r.status = s; r.endCtx != nil {
		r.endCtx()
	}
	return true
}

func (r *Request) cutOff() { r.stop(cutOff) }

// stop ends the request without a reply, and cancels the work on it.
func (r *Request) stop(why status) {
	if r.Session.ctx.Err() != nil {
		why = cutOff // a client may hang up because its session ends
	}
	r.mu.Lock()
	wasRunning, out, work := r.end(why), r.out, r.work
	if r.round != nil {
		r.endRound(nil, errGone)
	}
	r.mu.Unlock()
	r.Session.untrack(r)
	if wasRunning && work != nil {
		work.Cancel()
	}
	if wasRunning && out != nil {
		out.drop()
	}
}

// disconnect deals with a lost HTTP connection. Only in the modern era is that a cancellation.
func (r *Request) disconnect() {
	if r.Session.Stateless() {
		r.stop(cancelled)
		return
	}
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.disconnected = true; r.endCtx != nil {
		r.endCtx()
	}
}

// Notify sends a notification that belongs to the request, with the client's own
// progress token. Once the request has ended only its task can still report.
func (r *Request) Notify(method string, params wire.JSON) {
	r.mu.Lock()
	out, token, now := r.out, r.token, r.status
	isProgress := method == "notifications/progress"
	if isProgress && token != nil {
		params = r.progress.pass(params).With("progressToken", token)
	}
	r.mu.Unlock()
	if isProgress && token == nil {
		return
	}
	client := r.Client
	if !client.Modern {
		client = r.Session.Client() // its log level may have changed
	}
	switch {
	case now > replied || out == nil || !wantsNotification(client, method, params):
	case now == replied:
		r.Session.Notify(method, params)
	default:
		_ = out.send(wire.Notification(method, params)) // a client that does not read loses it
	}
}
