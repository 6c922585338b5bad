package mcptest

import (
	"context"
	"sync"
	"sync/atomic"

	"github.com/mcpgate/mcpgate/internal/wire"
)

const unknownMethod = `{"code":-32601,"message":"no such method"}`

// connection is a Server's process, or an HTTP session.
type connection struct {
	session     string
	ctx         context.Context
	end         context.CancelFunc
	initialized atomic.Bool
	probed      atomic.Bool
	// send writes a line outside any request's own stream.
	send func(line string)
	// events is where send leaves the lines of an HTTP session.
	events chan string
	// calls and asks hold a context.CancelFunc and a chan Message, by id.
	calls, asks sync.Map
}

// newConnection returns a connection whose lines go to send, or if that is nil to its events.
func (s *Server) newConnection(session string, send func(string)) *connection {
	l := &connection{session: session, send: send}
	l.ctx, l.end = context.WithCancel(s.ctx)
	if send == nil {
		l.events = make(chan string, 1024)
		l.send = func(line string) { offer(l.ctx, l.events, line) }
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	s.connections = append(s.connections, l)
	return l
}

func offer(ctx context.Context, c chan<- string, line string) {
	select {
	case c <- line:
	case <-ctx.Done():
	}
}

func (l *connection) ask(ctx context.Context, send func(string), id, method, params string) Message {
	answer := make(chan Message, 1)
	l.asks.Store(id, answer)
	send(encode(id, method, params))
	select {
	case m := <-answer:
		return m
	case <-ctx.Done():
		return Message{}
	}
}

// Call is a request that a [Server] got.
type Call struct {
	Message
	// Modern says which era the request is in.
	Modern bool
	// Send writes any line where the reply will go.
	Send func(line string)
	// Drop ends the process, or breaks the HTTP connection.
	Drop func()

	server     *Server
	connection *connection
	ctx        context.Context
}

// receive takes one message. c says where to answer it and how long that lasts.
func (s *Server) receive(c *Call) {
	l := c.connection
	if c.IsRequest() {
		ctx, cancel := context.WithCancel(c.ctx)
		l.calls.Store(string(c.ID), cancel)
		c.server, c.ctx, c.Modern = s, ctx, c.Params.Get("_meta").Get(wire.MetaVersion) != nil
	}
	s.add(c.Message)
	switch {
	case c.IsRequest():
		handle := s.handler(c)
		s.running.Go(func() { handle(c) })
	case c.Method == "notifications/initialized":
		l.initialized.Store(true)
	case c.Method == "notifications/cancelled":
		if cancel, ok := l.calls.Load(string(c.Params.Get("requestId"))); ok {
			cancel.(context.CancelFunc)()
		}
	case c.Method == "":
		if answer, ok := l.asks.LoadAndDelete(string(c.ID)); ok {
			answer.(chan Message) <- c.Message
		}
	}
}

func (s *Server) handler(c *Call) Handler {
	s.mu.Lock()
	defer s.mu.Unlock()
	opening := c.Method == "initialize" || c.Method == "server/discover"
	if c.Method == "server/discover" {
		c.connection.probed.Store(true)
	}
	switch {
	case s.era == Both && c.Method == "initialize" && c.connection.probed.Load():
		// The first opening decides the era, however long its answer takes.
		return func(c *Call) { c.Fail(`{"code":-32600,"message":"the connection is modern"}`) }
	case !opening && (c.Modern && s.era == Legacy || !c.Modern && s.era == Modern):
		return func(c *Call) { c.Fail(`{"code":-32600,"message":"the request is of the wrong era"}`) }
	case s.handlers[c.Method] == nil:
		return func(c *Call) { c.Fail(unknownMethod) }
	}
	return s.handlers[c.Method]
}

// Done is closed when the request is cancelled or its connection ends.
func (c *Call) Done() <-chan struct{} { return c.ctx.Done() }

// Reply sends a result as it is, apart from a resultType if the era needs one.
func (c *Call) Reply(result string) {
	if c.Modern && wire.JSON(result).Get("resultType") == nil {
		result = string(wire.JSON(result).With("resultType", wire.Quote("complete")))
	}
	c.Send(encodeReply(c.ID, "result", result))
}

// ReplyText sends a tool result that holds one text.
func (c *Call) ReplyText(text string) { c.Reply(string(wire.Text(text))) }

// Fail sends an error object as it is.
func (c *Call) Fail(failure string) { c.Send(encodeReply(c.ID, "error", failure)) }

// Notify sends a notification that belongs to the request.
func (c *Call) Notify(method, params string) { c.Send(encode("", method, params)) }

// Ask puts a request to the client in the way of the call's era, and returns the
// reply. In the modern era the first round ends here with input_required and
// false; the handler then runs again for the second, and gets the answer.
func (c *Call) Ask(method, params string) (answer Message, ok bool) {
	if !c.Modern {
		answer = c.AskWithID(c.server.newID(), method, params)
		return answer, answer.Line != ""
	}
	if answer.Result = c.Params.Get("inputResponses").Get("question"); answer.Result != nil {
		return answer, true
	}
	c.Reply(string(wire.InputRequired("question", method, wire.JSON(params)).With("requestState", wire.Quote("mock-state"))))
	return answer, false
}

// AskWithID makes a request of the handshake era. The reply is empty if the call
// ended first.
func (c *Call) AskWithID(id, method, params string) Message {
	return c.connection.ask(c.ctx, c.Send, id, method, params)
}
