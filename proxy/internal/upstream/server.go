package upstream

import (
	"context"
	"errors"
	"log/slog"
	"net/http"
	"sync"
	"sync/atomic"

	"github.com/mcpgate/mcpgate/config"
	"github.com/mcpgate/mcpgate/internal/wire"
	"github.com/mcpgate/mcpgate/proxy/internal/launch"
)

var errNotRunning = errors.New("the server is not running")

// Events takes what a server does apart from answering calls. As a [Listener] it
// gets the messages that belong to no one call.
type Events interface {
	Listener
	// Listed hands over the tools after each start and each change. No call is
	// sent until it has returned.
	Listed(negotiated Negotiated, tools []wire.JSON)
	// Failed says that the server is down, or its tools cannot be listed.
	Failed(err error)
}

// Options says how to run a server.
type Options struct {
	Config config.Server
	Events Events
	Log    *slog.Logger
	// MaxMessage is the size limit of one message, in bytes.
	MaxMessage int
	// Launch starts a stdio server, and HTTP reaches a remote one.
	Launch func() (*launch.Process, error)
	HTTP   http.RoundTripper
}

// Server is one supervised upstream. Its methods are safe for concurrent use.
type Server struct {
	cfg        config.Server
	events     Events
	log        *slog.Logger
	maxMessage int
	launch     func() (*launch.Process, error)
	http       *http.Client

	ctx     context.Context
	stop    context.CancelFunc
	drain   context.Context // says how long calls may finish once ctx has ended
	cleanup sync.WaitGroup

	client    atomic.Pointer[wire.Client]
	hasClient chan struct{}
	skipProbe bool // the supervisor's own

	// ready is the connection while it is up and its tools are current.
	ready atomic.Pointer[conn]
	// wanted brings a restart forward; stale asks for the tools to be listed again.
	wanted, stale chan struct{}

	mu   sync.Mutex
	conn *conn
	// lastConn is the latest to have been in use, even if it no longer is.
	lastConn *conn
	changed  chan struct{} // closed and replaced when anything below changes
	// announced counts the server's list changes; listed, those that the tools reflect.
	announced, listed uint64
	failures          uint64
	err               error
	// logLevel and subscriptions, by URI, are asked of each new connection.
	logLevel      string
	subscriptions map[string]*subscription
}

// Start runs the server in the background until [Server.Close]. A process is
// started at once; the handshake waits for [Server.Negotiate].
func Start(o Options) *Server {
	s := &Server{
		cfg: o.Config, events: o.Events, log: o.Log, maxMessage: o.MaxMessage, launch: o.Launch,
		http:      &http.Client{Transport: o.HTTP, CheckRedirect: sameOriginOnly},
		hasClient: make(chan struct{}), changed: make(chan struct{}),
		wanted: make(chan struct{}, 1), stale: make(chan struct{}, 1), subscriptions: map[string]*subscription{},
	}
	s.ctx, s.stop = context.WithCancel(context.Background())
	s.cleanup.Go(s.supervise)
	return s
}

// Negotiate lets handshakes begin, on behalf of client. Only the first call counts.
func (s *Server) Negotiate(client *wire.Client) {
	if s.client.CompareAndSwap(nil, client) {
		close(s.hasClient)
	}
}

// Close gives calls until ctx ends to finish, then stops the server. It must be
// called once.
func (s *Server) Close(ctx context.Context) {
	s.drain = ctx
	s.stop()
	s.cleanup.Wait()
}

// Ready reports whether the server is up and its tools are current.
func (s *Server) Ready() bool { return s.ready.Load() != nil }

// Running reports whether the server is up, even if its tools are being listed again.
func (s *Server) Running() bool { return s.current() != nil }

// Busy reports whether a client is waiting for the server.
func (s *Server) Busy() bool {
	c := s.current()
	return c != nil && c.busy()
}

func (s *Server) current() *conn {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.conn
}

// Await waits until the server is up and its tools reflect every change announced
// so far. If it is down, Await brings its restart forward and reports how that went.
func (s *Server) Await(ctx context.Context) error {
	s.mu.Lock()
	announced, failures := s.announced, s.failures
	for {
		up, err, changed := s.conn != nil && s.listed >= announced, s.err, s.changed
		failed := s.failures > failures
		s.mu.Unlock()
		if up {
			return nil
		} else if failed {
			return err
		}
		offer(s.wanted, struct{}{})
		select {
		case <-changed:
		case <-ctx.Done():
			return context.Cause(ctx)
		case <-s.ctx.Done():
			return errClosed
		}
		s.mu.Lock()
	}
}

// Send starts a call and returns at once. The call's Owner hears how it ends.
func (s *Server) Send(call *Call) {
	var last *conn
	c := s.ready.Load()
	if c == nil {
		s.mu.Lock()
		c, last = s.conn, s.lastConn
		s.mu.Unlock()
	}
	if c != nil {
		c.send(call, call.Params)
	} else { // it went down just after the caller found it ready
		go s.sendAfter(last, call)
	}
}

// Do sends a request of the proxy's own and waits for its result. A server's
// refusal is a [*wire.Error].
func (s *Server) Do(ctx context.Context, method string, params wire.JSON) (wire.JSON, error) {
	c := s.current()
	if c == nil {
		return nil, errNotRunning
	}
	return c.do(ctx, method, params)
}

// Notify sends a notification to a server of the handshake era, if it is up.
func (s *Server) Notify(method string, params wire.JSON) {
	if c := s.current(); c != nil && !c.modern.Load() {
		c.post(wire.Notification(method, params))
	}
}

// Relist has the tools listed again. Until then the server is not ready.
func (s *Server) Relist() {
	s.update(func() { s.announced++ })
	offer(s.stale, struct{}{})
}

// resend repeats, once, a call that was refused because its session had expired.
func (s *Server) resend(old *conn, call *Call, why error) {
	old.retire(why)
	if call.Client == nil || call.resent {
		call.finish(nil, &NotSentError{why})
		return
	}
	call.resent = true
	s.sendAfter(old, call)
}

// sendAfter sends a call that was meant for old on the connection that follows
// it. The gate judged the call by old's tools, so those must not have changed.
func (s *Server) sendAfter(old *conn, call *Call) {
	var next *conn
	up := call.await(s.ctx, func(ctx context.Context) error {
		if err := s.Await(ctx); err != nil {
			return &NotSentError{err}
		}
		s.mu.Lock()
		defer s.mu.Unlock()
		switch next = s.conn; {
		case next == nil:
			return &NotSentError{errors.New("the server is restarting")}
		case call.Method == "tools/call" && (old == nil || next.toolsDigest != old.toolsDigest):
			return &NotSentError{errors.New("it has reconnected, and its tools have changed since")}
		}
		return nil
	})
	if up {
		next.send(call, call.Params)
	}
}

// drop takes a connection out of use, before any caller hears that it failed.
func (s *Server) drop(c *conn) {
	s.update(func() {
		if s.conn == c {
			s.conn = nil
		}
	})
}

// update changes the server's state and wakes those who wait on it.
func (s *Server) update(change func()) {
	s.mu.Lock()
	defer s.mu.Unlock()
	change()
	if s.listed == s.announced {
		s.ready.Store(s.conn)
	} else {
		s.ready.Store(nil)
	}
	close(s.changed)
	s.changed = make(chan struct{})
}

// offer sends value if c has room.
func offer[T any](c chan T, value T) {
	select {
	case c <- value:
	default:
	}
}
