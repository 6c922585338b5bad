package front

import (
	"context"
	"crypto/rand"
	"errors"
	"maps"
	"slices"
	"sync"
	"sync/atomic"

	"github.com/mcpgate/mcpgate/gate"
	"github.com/mcpgate/mcpgate/internal/wire"
)

// A Handler serves one session.
type Handler interface {
	// Handle must see to it that r gets a reply, now or later. It may be running
	// on the client's reader, so it calls [Request.Detach] before it blocks.
	Handle(r *Request)
	// Notified takes a notification. It must not block.
	Notified(method string, params wire.JSON)
	// Refused tells of a request that was answered with err and never handled.
	Refused(m *wire.Message, err error)
	// Close ends the session, whose requests have been cancelled.
	Close()
}

// Options is what every front needs.
type Options struct {
	// Open starts a session.
	Open func(*Session) Handler
	// Info is our serverInfo.
	Info wire.JSON
	// MaxMessage is the size limit of one message, in bytes.
	MaxMessage int
}

// A stream carries messages to a client.
type stream interface {
	// send passes on a notification or a request, and keeps line.
	send(line []byte) error
	// reply passes on a reply, whose bytes are valid only until it returns.
	reply(wire.Reply)
	// drop says that a request will get no reply.
	drop()
}

var (
	errGone  = errors.New("the client has gone")
	lastPeer atomic.Uint64
)

// Session is the process on stdio. Over HTTP it is the protocol's session or, in
// the modern era, the principal until it is idle.
type Session struct {
	// ID is unique across processes. It is not the protocol's session id, which is secret.
	ID        string
	Principal gate.Principal
	// Sole means that no other client shares the proxy.
	Sole bool

	options Options
	handler Handler
	peer    uint64
	out     stream // for messages outside any request; nil if it is stateless

	client      atomic.Pointer[wire.Client] // of the handshake era
	initialized context.Context             // ends when the handshake does
	initialize  context.CancelFunc
	ctx         context.Context
	end         context.CancelFunc

	mu       sync.Mutex
	requests map[*Request]struct{}
	rounds   map[string]*Request // by requestState
	asks     map[int64]chan wire.Reply
	lastAsk  int64
}

func newSession(o Options, principal gate.Principal, out stream, sole bool) *Session {
	s := &Session{
		ID: rand.Text()[:16], Principal: principal, Sole: sole, options: o, out: out, peer: lastPeer.Add(1),
		requests: map[*Request]struct{}{}, rounds: map[string]*Request{}, asks: map[int64]chan wire.Reply{},
	}
	s.initialized, s.initialize = context.WithCancel(context.Background())
	s.client.Store(&wire.Client{})
	s.ctx, s.end = context.WithCancel(context.Background())
	s.handler = o.Open(s)
	return s
}

// Stateless reports whether the session stands for all of a principal's modern
// HTTP clients. Their requests may reach any replica.
func (s *Session) Stateless() bool { return s.out == nil }

// Busy reports whether a request or a subscription is open.
func (s *Session) Busy() bool { return len(s.open()) > 0 }

// Client describes a client of the handshake era. Its Version is empty until
// there has been a handshake.
func (s *Session) Client() *wire.Client { return s.client.Load() }

// SetLogLevel records a client's logging/setLevel.
func (s *Session) SetLogLevel(level string) {
	client := *s.Client()
	client.LogLevel = level
	s.client.Store(&client)
}

// Notify sends a notification that belongs to no request. Only a client that has
// finished its handshake can take one.
func (s *Session) Notify(method string, params wire.JSON) {
	if s.initialized.Err() != nil && wantsNotification(s.Client(), method, params) {
		_ = s.out.send(wire.Notification(method, params)) // a client that does not read loses it
	}
}

// Ask is [Request.Ask] for a question that belongs to no request.
func (s *Session) Ask(ctx context.Context, question wire.JSON) (wire.JSON, error) {
	if s.Client().Version == "" {
		return nil, errors.New("this client can be asked only during one of its requests")
	}
	select {
	case <-s.initialized.Done():
		return s.askEach(ctx, s.out, question)
	case <-ctx.Done():
		return nil, context.Cause(ctx)
	case <-s.ctx.Done():
		return nil, errGone
	}
}

func wantsNotification(client *wire.Client, method string, params wire.JSON) bool {
	switch {
	case method != "notifications/message":
		return true
	case client.LogLevel == "":
		return !client.Modern
	}
	return wire.Severity(params.Get("level").Text()) >= wire.Severity(client.LogLevel)
}

func (s *Session) markInitialized() {
	if s.Client().Version != "" {
		s.initialize()
	}
}

// track reports false if the session has ended.
func (s *Session) track(r *Request) bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.requests != nil {
		s.requests[r] = struct{}{}
	}
	return s.requests != nil
}

func (s *Session) untrack(r *Request) {
	s.mu.Lock()
	defer s.mu.Unlock()
	delete(s.requests, r)
}

func (s *Session) open() []*Request {
	s.mu.Lock()
	defer s.mu.Unlock()
	return slices.Collect(maps.Keys(s.requests))
}

// running counts the requests that have no reply yet, other than subscriptions.
func (s *Session) running() int {
	return len(slices.DeleteFunc(s.open(), func(r *Request) bool { return r.Method == "subscriptions/listen" }))
}

// cancel ends the requests with this id. In a stateless session it does nothing,
// since the id may be another client's.
func (s *Session) cancel(id wire.JSON) {
	if s.Stateless() || id == nil {
		return
	}
	key := wire.IDKey(id)
	for _, r := range s.open() {
		if r.hasID(key) {
			r.stop(cancelled)
		}
	}
}

func (s *Session) close() {
	s.mu.Lock()
	open := s.requests
	s.requests = nil
	s.mu.Unlock()
	if open == nil {
		return
	}
	s.end()
	for r := range open {
		r.cutOff()
	}
	s.handler.Close()
}
