package upstream

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"slices"
	"time"

	"github.com/mark3labs/mcp-go/mcp"

	"github.com/mcpgate/mcpgate/config"
	"github.com/mcpgate/mcpgate/internal/wire"
)

// probeWait is how long a server that has read the server/discover probe may
// stay silent before it is also sent initialize.
const probeWait = 300 * time.Millisecond

// Hello is what a server said of itself.
type Hello struct {
	Modern bool
	// BothEras means that a modern server also offers a handshake.
	BothEras bool
	// Capabilities and Instructions are raw JSON; Instructions may be absent.
	Capabilities, Instructions wire.JSON
}

// Has reports whether the server claims a capability, such as "prompts".
func (h Hello) Has(capability string) bool { return h.Capabilities.Get(capability).Kind() == '{' }

// connect opens a connection and completes its handshake.
func (s *Server) connect() (*conn, error) {
	kind, mayProbe := s.cfg.Transport, !s.diesOnProbe
	for {
		c := newConn(s)
		if err := c.dial(kind); err != nil {
			c.end(err)
			return nil, err
		}
		probed, err := s.greet(c, mayProbe)
		if err == nil {
			s.diesOnProbe = !mayProbe
			return c, nil
		}
		died := c.ctx.Err() != nil
		c.fail(err)
		s.cleanup.Go(c.transport.close)
		switch {
		case s.ctx.Err() != nil:
			return nil, err
		case probed && died:
			mayProbe = false
		case kind == config.Auto && suggestsSSE(err):
			kind = config.SSE
		default:
			s.diesOnProbe = probed && kind == config.Stdio && errors.Is(err, ErrTimedOut) // it may have wedged the server
			return nil, err
		}
	}
}

func (c *conn) dial(kind config.Transport) (err error) {
	switch kind {
	case config.Stdio:
		c.transport, err = startPipes(c)
	case config.SSE:
		c.transport, err = openSSE(c)
	default:
		c.transport, c.streams = &streamable{conn: c}, true
	}
	return err
}

func suggestsSSE(err error) bool {
	refusal, ok := errors.AsType[*statusError](err)
	return ok && slices.Contains([]int{http.StatusBadRequest, http.StatusNotFound, http.StatusMethodNotAllowed}, refusal.code)
}

// greet speaks the client's era if the server can, because a server of both eras
// behaves differently in each. It reports whether it opened with the probe.
func (s *Server) greet(c *conn, mayProbe bool) (probed bool, err error) {
	select {
	case <-s.greeted:
	case <-c.ctx.Done():
		return false, context.Cause(c.ctx)
	case <-s.ctx.Done():
		return false, errClosed
	}
	ctx, cancel := s.startContext()
	defer cancel()
	_, isSSE := c.transport.(*legacySSE)
	if probed = s.greeting.Load().Modern && mayProbe && !isSSE; probed {
		err = c.probeFirst(ctx)
	} else {
		err = c.initializeFirst(ctx)
	}
	if err == nil && !c.hello.Modern {
		err = c.transport.post(ctx, wire.Notification("notifications/initialized", nil))
	}
	return probed, err
}

func (s *Server) startContext() (context.Context, context.CancelFunc) {
	return context.WithTimeoutCause(s.ctx, s.cfg.StartTimeout, fmt.Errorf("%w after %v", ErrTimedOut, s.cfg.StartTimeout))
}

func (c *conn) initializeFirst(ctx context.Context) error {
	err := c.initialize(ctx)
	_, refused := errors.AsType[*wire.Error](err)
	// Without a session a server cannot put questions to us in the handshake
	// era. If it speaks the modern one, it can there.
	remote, isHTTP := c.transport.(*streamable)
	if refused || suggestsSSE(err) || err == nil && isHTTP && remote.session.Load() == nil {
		call, probe := c.begin("server/discover", nil)
		defer call.Cancel()
		if c.awaitProbe(ctx, probe) && c.discovered(probe.result, probe.err) {
			return nil
		}
	}
	return err
}

func (c *conn) probeFirst(ctx context.Context) error {
	call, probe := c.begin("server/discover", nil)
	defer call.Cancel()
	if c.awaitProbe(ctx, probe) && c.discovered(probe.result, probe.err) {
		return nil
	}
	err := c.initialize(ctx)
	if err != nil && c.awaitProbe(ctx, probe) && c.discovered(probe.result, probe.err) {
		return nil // it was only slow
	}
	return err
}

// awaitProbe reports whether the probe was answered. The wait counts from when
// the server has read it, since a server may take seconds to start.
func (c *conn) awaitProbe(ctx context.Context, probe *waiter) bool {
	wait := probeWait
	pipes, isPipe := c.transport.(*pipes)
	if !isPipe {
		wait *= 10
	}
	const steps = 4
	for quiet := 0; quiet < steps; quiet++ {
		if isPipe && pipes.unread() {
			quiet = 0
		}
		select {
		case <-probe.done:
			return true
		case <-ctx.Done():
			return false
		case <-time.After(wait / steps):
		}
	}
	return false
}

func (c *conn) discovered(result wire.JSON, err error) bool {
	hello := Hello{Capabilities: orEmpty(result.Get("capabilities")), Instructions: result.Get("instructions")}
	for version := range result.Get("supportedVersions").Elements() {
		hello.Modern = hello.Modern || version.Is(mcp.ProtocolVersion20260728)
		hello.BothEras = hello.BothEras || !mcp.IsModernProtocol(version.Text())
	}
	if err != nil || !hello.Modern {
		return false
	}
	c.hello = hello
	c.modern.Store(true)
	return true
}

func (c *conn) initialize(ctx context.Context) error {
	client := c.server.greeting.Load()
	version := mcp.NegotiateLegacyVersion(client.Version)
	result, err := c.do(ctx, "initialize", wire.Object("protocolVersion", wire.Quote(version)).
		With("capabilities", orEmpty(client.Capabilities)).With("clientInfo", client.Info))
	if err != nil {
		return err
	}
	if agreed := result.Get("protocolVersion").Text(); agreed != "" {
		c.version.Store(&agreed)
	}
	c.hello = Hello{Capabilities: orEmpty(result.Get("capabilities")), Instructions: result.Get("instructions")}
	return nil
}

// Equal reports whether the two say the same.
func (h Hello) Equal(other Hello) bool {
	return h.Modern == other.Modern && h.BothEras == other.BothEras &&
		string(h.Capabilities) == string(other.Capabilities) && string(h.Instructions) == string(other.Instructions)
}
