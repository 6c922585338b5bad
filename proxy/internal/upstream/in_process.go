package upstream

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"runtime/debug"

	"github.com/mark3labs/mcp-go/mcp"
	"github.com/mark3labs/mcp-go/server"

	"github.com/mcpgate/mcpgate/internal/wire"
)

// inProcess is the transport to an mcp-go server in this process. Each connection
// has a session of its own; mcp-go's stdio server has one for the whole process.
//
// It speaks only the handshake era, since a session holds just one
// subscriptions/listen filter. mcp-go turns input_required into requests there.
type inProcess struct {
	conn    *conn
	mcp     *server.MCPServer
	session *server.InProcessSession
	replies chan []byte
}

// pendingKey is the context key of the request that a handler is serving.
type pendingKey struct{}

func openInProcess(c *conn) (transport, error) {
	t := &inProcess{conn: c, mcp: c.server.cfg.InProcess, replies: make(chan []byte)}
	t.session = server.NewInProcessSessionWithHandlers(server.GenerateInProcessSessionID(), t, t, t)
	if err := t.mcp.RegisterSession(c.ctx, t.session); err != nil {
		return nil, err
	}
	go t.read()
	return t, nil
}

// read delivers each reply after the notifications that were sent before it.
func (t *inProcess) read() {
	notifications := t.session.ClientNotifications()
	notify := func(n mcp.JSONRPCNotification) {
		if line, err := t.encode(n); err != nil {
			t.conn.server.log.Warn("dropped a notification", "method", n.Method, "error", err)
		} else {
			t.conn.receive(line, nil)
		}
	}
	for {
		select {
		case n := <-notifications:
			notify(n)
		case line := <-t.replies:
			for range len(notifications) {
				notify(<-notifications)
			}
			t.conn.receive(line, nil)
		case <-t.conn.ctx.Done():
			return
		}
	}
}

func (t *inProcess) encode(message any) ([]byte, error) {
	line, err := json.Marshal(message)
	if limit := t.conn.server.maxMessage; len(line) > limit {
		return nil, &wire.TooLargeError{Limit: limit}
	}
	return line, err
}

func (t *inProcess) request(p *pending, line []byte) error {
	go func() {
		defer p.cancel()
		defer t.catchPanic(p)
		reply, err := t.encode(t.mcp.HandleMessage(t.mcp.WithContext(context.WithValue(p.ctx, pendingKey{}, p), t.session), line))
		if err != nil {
			t.conn.failRequest(p.id, fmt.Errorf("its reply could not be read: %w", err))
			return
		}
		select {
		case t.replies <- reply:
		case <-p.ctx.Done():
		}
	}()
	return nil
}

// post does not wait for the notification's handler, which may ask the client something.
func (t *inProcess) post(_ context.Context, line []byte) error {
	go func() {
		defer t.catchPanic(nil)
		t.mcp.HandleMessage(t.mcp.WithContext(t.conn.ctx, t.session), line)
	}()
	return nil
}

// catchPanic keeps a handler's panic from ending the program. It fails p, if there is one.
func (t *inProcess) catchPanic(p *pending) {
	if value := recover(); value != nil {
		t.conn.server.log.Error("a handler panicked", "panic", fmt.Sprint(value), "stack", string(debug.Stack()))
		if p != nil {
			t.conn.failRequest(p.id, errors.New("its handler panicked; mcpgate's log has the stack"))
		}
	}
}

func (t *inProcess) close() {
	t.mcp.UnregisterSession(context.WithoutCancel(t.conn.ctx), t.session.SessionID())
}

// Elicit implements [server.ElicitationHandler].
func (t *inProcess) Elicit(ctx context.Context, r mcp.ElicitationRequest) (*mcp.ElicitationResult, error) {
	return askInProcess[mcp.ElicitationResult](ctx, t, mcp.MethodElicitationCreate, r.Params)
}

// ListRoots implements [server.RootsHandler].
func (t *inProcess) ListRoots(ctx context.Context, _ mcp.ListRootsRequest) (*mcp.ListRootsResult, error) {
	return askInProcess[mcp.ListRootsResult](ctx, t, mcp.MethodListRoots, struct{}{})
}

// CreateMessage implements [server.SamplingHandler].
func (t *inProcess) CreateMessage(ctx context.Context, r mcp.CreateMessageRequest) (*mcp.CreateMessageResult, error) {
	result, err := askInProcess[mcp.CreateMessageResult](ctx, t, mcp.MethodSamplingCreateMessage, r.CreateMessageParams)
	if err != nil {
		return nil, err
	}
	result.Content, err = mcp.ParseSamplingContent(result.Content)
	return result, err
}

// askInProcess puts a handler's request to the client whose call ctx belongs to.
func askInProcess[Result any](ctx context.Context, t *inProcess, method mcp.MCPMethod, params any) (*Result, error) {
	encoded, err := t.encode(params)
	if err != nil {
		return nil, err
	}
	p, _ := ctx.Value(pendingKey{}).(*pending)
	response, err := soleResponse(t.conn.listenerOf(p).Ask(ctx, wire.InputRequired(inputKey, string(method), encoded)))
	if err != nil {
		return nil, err
	}
	result := new(Result)
	return result, json.Unmarshal(response, result)
}
