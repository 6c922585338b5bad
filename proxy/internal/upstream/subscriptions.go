package upstream

import (
	"context"
	"errors"
	"maps"
	"slices"
	"time"

	"github.com/mcpgate/mcpgate/internal/background"
	"github.com/mcpgate/mcpgate/internal/wire"
)

// subscription is one resource that clients want updates of. Server.mu guards it.
type subscription struct {
	subscribers int
	end         context.CancelFunc // of a modern server's stream
}

// WantsLogs reports whether [Server.SetLogLevel] has anything to do.
func (s *Server) WantsLogs(level string) bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.logLevel == "" || wire.Severity(level) < wire.Severity(s.logLevel)
}

// SetLogLevel makes the server log at least as much as level asks for. Clients
// share it, so each one's own level is applied on the way out.
func (s *Server) SetLogLevel(ctx context.Context, level string) {
	if !s.WantsLogs(level) {
		return
	}
	s.mu.Lock()
	s.logLevel = level
	c := s.conn
	s.mu.Unlock()
	if c != nil {
		c.setLogLevel(ctx, level)
	}
}

func (c *conn) setLogLevel(ctx context.Context, level string) {
	if level != "" && !c.modern.Load() && c.negotiated.Has("logging") {
		if _, err := c.do(ctx, "logging/setLevel", wire.Object("level", wire.Quote(level))); err != nil {
			c.server.log.Debug("log level not set", "error", err)
		}
	}
}

// Subscribe has updates of a resource sent to [Events]. Each success needs an
// [Server.Unsubscribe].
func (s *Server) Subscribe(ctx context.Context, uri string) error {
	s.mu.Lock()
	sub := s.subscriptions[uri]
	if sub == nil {
		sub = &subscription{end: func() {}}
		s.subscriptions[uri] = sub
	}
	sub.subscribers++
	first, c := sub.subscribers == 1, s.conn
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
	return len(s.subscriptions) > 0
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
	sub := s.subscriptions[uri]
	if sub == nil {
		return false
	}
	if sub.subscribers--; sub.subscribers > 0 {
		return false
	}
	sub.end()
	delete(s.subscriptions, uri)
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
	if sub := s.subscriptions[uri]; sub != nil {
		sub.end = end
	} else {
		end()
	}
	s.mu.Unlock()
	return c.listen(ctx, life, wire.Object("resourceSubscriptions", wire.Array(wire.Quote(uri))), func() {})
}

// resubscribe opens the streams that changes come on, before the tools are
// listed so that none is missed. The rest can follow in the background.
func (s *Server) resubscribe(c *conn) {
	ctx, cancel := context.WithTimeout(c.ctx, time.Second)
	defer cancel()
	if remote, ok := c.transport.(*streamable); ok && !c.modern.Load() {
		remote.listen(ctx)
	} else if filter := listFilter(c.negotiated); filter != nil {
		if err := c.listen(ctx, c.ctx, filter, s.Relist); err != nil {
			s.log.Debug("not listening for list changes", "error", err)
		}
	}
	s.mu.Lock()
	level, uris := s.logLevel, slices.Collect(maps.Keys(s.subscriptions))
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

func listFilter(server Negotiated) (filter wire.JSON) {
	for _, kind := range []string{"tools", "prompts", "resources"} {
		if server.Modern && server.Capabilities.Get(kind).Get("listChanged").IsTrue() {
			filter = filter.With(kind+"ListChanged", wire.True)
		}
	}
	return filter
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
				if offer(opened, nil); late {
					missed()
				}
			})
			offer(opened, err)
			if time.Since(began) > steadyAfter {
				backoff = firstBackoff
			}
			if _, refused := errors.AsType[*wire.Error](err); refused && !worked || !background.Sleep(life, backoff) {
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
	call := c.begin("subscriptions/listen", wire.Object("notifications", filter))
	defer call.Cancel()
	defer context.AfterFunc(life, call.Cancel)()
	if params := <-call.acknowledged; params != nil {
		const resources = "resourceSubscriptions"
		agreed := params.Get("notifications")
		if filter.Get(resources) != nil && agreed != nil && len(slices.Collect(agreed.Get(resources).Elements())) == 0 {
			return wire.Errorf(wire.CodeInvalidParams, "the server does not report changes of this resource")
		}
		acknowledged()
	}
	<-call.done
	return call.err
}
