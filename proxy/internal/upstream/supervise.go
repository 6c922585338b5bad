package upstream

import (
	"bytes"
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/mark3labs/mcp-go/mcp"

	"github.com/mcpgate/mcpgate/internal/background"
	"github.com/mcpgate/mcpgate/internal/wire"
)

const (
	firstBackoff = 100 * time.Millisecond
	maxBackoff   = time.Minute
	// shortBackoff is the longest pause while a call waits for the server.
	shortBackoff = time.Second
	// steadyAfter is how long a server must run for its backoff to start over.
	steadyAfter = 10 * time.Second
	// relistInterval is the least time between two listings of the tools.
	relistInterval = 20 * time.Millisecond

	healthEvery, healthWait = 30 * time.Second, 15 * time.Second
	maxPages                = 10_000
)

var errExpired = errors.New("its session expired")

// supervise keeps a connection up until the server is closed.
func (s *Server) supervise() {
	for backoff := firstBackoff; s.ctx.Err() == nil; backoff = min(2*backoff, maxBackoff) {
		began := time.Now()
		c, err := s.connect()
		served := false
		if err == nil {
			served, err = s.serve(c)
			s.release(c)
		}
		if s.ctx.Err() != nil {
			return
		}
		if !served {
			s.countFailure(err)
		}
		if time.Since(began) > steadyAfter {
			backoff = firstBackoff
		}
		if served && errors.Is(err, errExpired) {
			backoff = firstBackoff
		} else {
			s.events.Failed(err)
		}
		background.Sleep(s.ctx, min(backoff, shortBackoff))
		select {
		case <-time.After(backoff - shortBackoff):
		case <-s.wanted:
		case <-s.ctx.Done():
		}
	}
}

// release closes a connection that is out of use. A process must be gone before
// the next one starts, while an HTTP session's calls may finish beside it.
func (s *Server) release(c *conn) {
	s.drop(c)
	switch {
	case s.ctx.Err() != nil:
		c.close(s.drain)
	case c.streams:
		s.cleanup.Go(func() { c.close(s.ctx) })
	default:
		c.fail(errClosed)
		c.transport.close()
	}
}

func (s *Server) countFailure(err error) {
	s.update(func() { s.failures, s.err = s.failures+1, err })
}

// serve puts a connection to use until it ends, and reports whether it got that far.
func (s *Server) serve(c *conn) (served bool, err error) {
	s.resubscribe(c)
	if err := s.listTools(c); err != nil {
		return false, err
	}
	go c.watchHealth()
	var again <-chan time.Time
	for {
		select {
		case <-s.ctx.Done():
			return true, errClosed
		case <-c.ctx.Done():
			return true, context.Cause(c.ctx)
		case err := <-c.retired:
			return true, err
		case <-s.stale:
		case <-again:
		}
		again = nil
		if err := s.listTools(c); err != nil && s.current() == c {
			s.countFailure(err)
			s.events.Failed(err)
			again = time.After(shortBackoff)
		}
		background.Sleep(s.ctx, relistInterval)
	}
}

func (s *Server) listTools(c *conn) error {
	s.mu.Lock()
	announced := s.announced
	s.mu.Unlock()
	ctx, cancel := s.startContext()
	defer cancel()
	tools, err := c.list(ctx, "tools", "tools/list", "tools")
	if err != nil {
		return fmt.Errorf("listing its tools: %w", err)
	}
	if c.streams && c.modern.Load() {
		tools = slices.DeleteFunc(tools, s.hasBadHeaders)
	}
	s.events.Listed(c.negotiated, tools)
	digest := sha256.Sum256(wire.Array(tools...))
	s.update(func() {
		if s.listed, c.toolsDigest = announced, digest; c.ctx.Err() == nil && len(c.retired) == 0 {
			s.conn, s.lastConn = c, c
		}
	})
	return nil
}

// hasBadHeaders reports a tool whose x-mcp-header breaks the rules, so that no
// valid HTTP request can call it.
func (s *Server) hasBadHeaders(tool wire.JSON) bool {
	mirrored := wire.Mirrored(tool.Get("inputSchema"))
	if mirrored == nil {
		return false
	}
	err := mcp.ValidateParamHeaderAnnotations(&mcp.Tool{RawInputSchema: []byte(mirrored)})
	if err != nil {
		s.log.Warn("left out a malformed tool", "tool", tool.Get("name").Text(), "error", err)
	}
	return err != nil
}

// List returns every page of a list whose items are under key. It is empty if
// the server does not claim the capability or does not know the method.
func (s *Server) List(ctx context.Context, capability, method, key string) ([]wire.JSON, error) {
	c := s.current()
	if c == nil {
		return nil, errNotRunning
	}
	return c.list(ctx, capability, method, key)
}

func (c *conn) list(ctx context.Context, capability, method, key string) (items []wire.JSON, err error) {
	if !c.negotiated.Has(capability) {
		return nil, nil
	}
	seen, size := map[string]bool{}, 0
	for params, first := wire.Empty, wire.JSON(nil); ; {
		page, err := c.do(ctx, method, params)
		refusal, refused := errors.AsType[*wire.Error](err)
		switch {
		case refused && refusal.Code() == wire.CodeMethodNotFound:
			return items, nil
		case params.Get("cursor").Is("") && (refused || err == nil && bytes.Equal(page.Get(key), first.Get(key))):
			return items, nil // it meant the empty cursor as the end, as older servers do
		case err != nil:
			return nil, err
		case first == nil:
			first = page
		}
		items = slices.AppendSeq(items, page.Get(key).Elements())
		cursor := page.Get("nextCursor")
		if cursor.Kind() != '"' || cursor.Is("") && !c.modern.Load() || seen[cursor.Text()] {
			return items, nil
		}
		seen[cursor.Text()], size = true, size+len(page)
		if len(seen) >= maxPages || size > c.server.maxMessage {
			return nil, fmt.Errorf("the list goes on past %d pages and %d bytes", len(seen), size)
		}
		params = wire.Object("cursor", cursor)
	}
}

// watchHealth retires a connection whose idle server stops answering. A server
// that has never answered a ping is exempt.
func (c *conn) watchHealth() {
	method := "ping"
	if c.modern.Load() {
		method = "server/discover"
	}
	answers, missed := false, 0
	for wait := time.Second; background.Sleep(c.ctx, wait); wait = healthEvery {
		if c.busy() {
			continue
		}
		ctx, cancel := context.WithTimeout(c.ctx, healthWait)
		_, err := c.do(ctx, method, nil)
		cancel()
		if _, refused := errors.AsType[*wire.Error](err); err == nil || refused {
			answers, missed = true, 0
		} else if missed++; answers && missed > 1 && !c.busy() {
			c.retire(fmt.Errorf("it failed two health checks: %w", err))
			return
		}
	}
}
