package upstream

import (
	"bytes"
	"context"
	"errors"
	"maps"
	"slices"
	"time"

	"github.com/mcpgate/mcpgate/internal/wire"
)

// wishes is what clients have asked a server to report. Each new connection is
// asked for the same. Server.mu guards it.
type wishes struct {
	logLevel string
	// watched holds, by URI, the subscribers' count and what ends the watch.
	watched map[string]*watch
}

type watch struct {
	subscribers int
	end         context.CancelFunc // of a modern server's stream
}

// WantsLogs reports whether [Server.SetLogLevel] has anything to do.
func (s *Server) WantsLogs(level string) bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.wishes.logLevel == "" || wire.Severity(level) < wire.Severity(s.wishes.logLevel)
}

// SetLogLevel makes the server log at least as much as level asks for. Clients
// share it, so each one's own level is applied on the way out.
func (s *Server) SetLogLevel(ctx context.Context, level string) {
	if !s.WantsLogs(level) {
		return
	}
	s.mu.Lock()
	s.wishes.logLevel = level
	c := s.conn
	s.mu.Unlock()
	if c != nil {
		c.setLogLevel(ctx, level)
	}
}

func (c *conn) setLogLevel(ctx context.Context, level string) {
	if level != "" && !c.modern.Load() && c.hello.Has("logging") {
		if _, err := c.do(ctx, "logging/setLevel", wire.Object("level", wire.Quote(level))); err != nil {
			c.server.log.Debug("log level not set", "error", err)
		}
	}
}

// Subscribe has updates of a resource sent to [Events]. Each success needs an
// [Server.Unsubscribe].
func (s *Server) Subscribe(ctx context.Context, uri string) error {
	s.mu.Lock()
	w := s.wishes.watched[uri]
	if w == nil {
		w = &watch{end: func() {}}
		if s.wishes.watched == nil {
			s.wishes.watched = map[string]*watch{}
		}
		s.wishes.watched[uri] = w
	}
	w.subscribers++
	first, c := w.subscribers == 1, s.conn
	s.mu.Unlock()
	if !first || c == nil {
		return nil
	}
	err := c.subscribe(ctx, uri)
	if err != nil {
		s.forget(uri)
	}
	return err
}

// HasSubscribers reports whether any resource has a subscriber.
func (s *Server) HasSubscribers() bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	return len(s.wishes.watched) > 0
}

// Unsubscribe undoes one [Server.Subscribe].
func (s *Server) Unsubscribe(ctx context.Context, uri string) {
	if c := s.current(); s.forget(uri) && c != nil && !c.modern.Load() {
		if _, err := c.do(ctx, "resources/unsubscribe", wire.Object("uri", wire.Quote(uri))); err != nil {
			s.log.Debug("not unsubscribed", "error", err)
		}
	}
}

// forget reports whether the last subscriber has gone.
func (s *Server) forget(uri string) bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	w := s.wishes.watched[uri]
	if w == nil {
		return false
	}
	if w.subscribers--; w.subscribers > 0 {
		return false
	}
	w.end()
	delete(s.wishes.watched, uri)
	return true
}

func (c *conn) subscribe(ctx context.Context, uri string) error {
	if !c.modern.Load() {
		_, err := c.do(ctx, "resources/subscribe", wire.Object("uri", wire.Quote(uri)))
		return err
	}
	life, end := context.WithCancel(c.ctx)
	s := c.server
	s.mu.Lock()
	if w := s.wishes.watched[uri]; w != nil {
		w.end = end
	} else {
		end()
	}
	s.mu.Unlock()
	return c.listen(ctx, life, wire.Object("resourceSubscriptions", wire.Array(wire.Quote(uri))), func() {})
}

// restoreWishes opens the streams that changes come on, before the tools are
// listed so that none is missed. The rest can follow in the background.
func (s *Server) restoreWishes(c *conn) {
	ctx, cancel := context.WithTimeout(c.ctx, time.Second)
	defer cancel()
	if remote, ok := c.transport.(*streamable); ok && !c.modern.Load() {
		remote.listen(ctx)
	} else if filter := listFilter(c.hello); filter != nil {
		if err := c.listen(ctx, c.ctx, filter, s.Relist); err != nil {
			s.log.Debug("not listening for list changes", "error", err)
		}
	}
	s.mu.Lock()
	level, uris := s.wishes.logLevel, slices.Collect(maps.Keys(s.wishes.watched))
	s.mu.Unlock()
	c.setLogLevel(ctx, level)
	for _, uri := range uris {
		go func() {
			if err := c.subscribe(c.ctx, uri); err != nil {
				s.log.Debug("subscription not restored", "error", err)
			}
		}()
	}
}

func listFilter(hello Negotiated) (filter wire.JSON) {
	for _, kind := range []string{"tools", "prompts", "resources"} {
		if hello.Modern && hello.Capabilities.Get(kind).Get("listChanged").IsTrue() {
			filter = filter.With(kind+"ListChanged", wire.True)
		}
	}
	return filter
}

// stream is the Owner of a subscriptions/listen request.
type stream struct {
	waiter
	// acknowledged gets the part of the filter that the server agreed to.
	acknowledged chan wire.JSON
}

func (s *stream) Notify(method string, params wire.JSON) {
	if method == "notifications/subscriptions/acknowledged" {
		select {
		case s.acknowledged <- bytes.Clone(params.Get("notifications")):
		default:
		}
	} else {
		s.Listener.Notify(method, params)
	}
}

// listen keeps a modern server's stream open until life ends, and calls missed
// after each gap. It returns once the first stream is acknowledged or has ended.
func (c *conn) listen(ctx, life context.Context, filter wire.JSON, missed func()) error {
	opened := make(chan error, 1)
	go func() {
		worked := false
		for backoff, first := firstBackoff, true; ; backoff, first = min(2*backoff, maxBackoff), false {
			began := time.Now()
			err := c.listenOnce(life, filter, func() {
				worked = true
				late := !first || ctx.Err() != nil // the caller has gone on without the stream
				if report(opened, nil); late {
					missed()
				}
			})
			report(opened, err)
			if time.Since(began) > steadyAfter {
				backoff = firstBackoff
			}
			if _, refused := errors.AsType[*wire.Error](err); refused && !worked || !sleep(life, backoff) {
				return
			}
		}
	}()
	select {
	case err := <-opened:
		return err
	case <-ctx.Done():
		return context.Cause(ctx)
	}
}

func (c *conn) listenOnce(life context.Context, filter wire.JSON, acknowledged func()) error {
	s := &stream{waiter{Listener: c.server.events, done: make(chan struct{})}, make(chan wire.JSON, 1)}
	call := &Call{Method: "subscriptions/listen", Params: wire.Object("notifications", filter), Owner: s}
	c.send(call, call.Params)
	defer call.Cancel()
	var agreed wire.JSON
	select {
	case agreed = <-s.acknowledged:
	case <-s.done:
		if len(s.acknowledged) == 0 {
			return s.err
		}
		agreed = <-s.acknowledged
	case <-life.Done():
		return context.Cause(life)
	}
	const resources = "resourceSubscriptions"
	if filter.Get(resources) != nil && agreed != nil && len(slices.Collect(agreed.Get(resources).Elements())) == 0 {
		return wire.Errorf(wire.CodeInvalidParams, "the server does not report changes of this resource")
	}
	acknowledged()
	_, err := s.wait(life, call)
	return err
}

// report passes err on if c has room.
func report(c chan error, err error) {
	select {
	case c <- err:
	default:
	}
}
