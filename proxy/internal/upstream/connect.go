package upstream

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"slices"

	"github.com/mcpgate/mcpgate/config"
	"github.com/mcpgate/mcpgate/internal/wire"
)

// Negotiated is what a server said of itself in initialize or server/discover.
type Negotiated struct {
	Modern bool
	// BothEras means that a modern server also offers a handshake.
	BothEras bool
	// Capabilities and Instructions are raw JSON; Instructions may be absent.
	Capabilities, Instructions wire.JSON
}

// Has reports whether the server claims a capability, such as "prompts".
func (n Negotiated) Has(capability string) bool { return n.Capabilities.Get(capability).Kind() == '{' }

// Equal reports whether the two say the same.
func (n Negotiated) Equal(other Negotiated) bool {
	return n.Modern == other.Modern && n.BothEras == other.BothEras &&
		string(n.Capabilities) == string(other.Capabilities) && string(n.Instructions) == string(other.Instructions)
}

// connect opens a connection and completes its handshake.
func (s *Server) connect() (*conn, error) {
	kind, mayProbe := s.cfg.Transport, !s.skipProbe
	var refused error // by Streamable HTTP, which is the likelier to say what is wrong
	for {
		c := newConn(s, kind)
		if err := c.dial(); err != nil {
			if c.end(err); refused != nil {
				err = fmt.Errorf("%w; tried as HTTP+SSE: %w", refused, err)
			}
			return nil, err
		}
		probed, err := s.negotiate(c, mayProbe)
		if err == nil {
			s.skipProbe = !mayProbe
			return c, nil
		}
		if errors.Is(err, errInputClosed) {
			<-c.ctx.Done() // soon, and mostly with the server's last output
			err = context.Cause(c.ctx)
		}
		died := c.ctx.Err() != nil
		c.fail(err)
		s.cleanup.Go(c.transport.close)
		switch {
		case s.ctx.Err() != nil:
			return nil, err
		case probed && (died || errors.Is(err, errProbeIgnored)):
			mayProbe = false
		case kind == config.Auto && suggestsSSE(err):
			kind, refused = config.SSE, err
		default:
			s.skipProbe = probed && kind == config.Stdio && errors.Is(err, ErrTimedOut) // it may have wedged the server
			return nil, err
		}
	}
}

func (c *conn) dial() (err error) {
	switch c.kind {
	case config.Stdio:
		c.transport, err = startStdio(c)
	case config.InProcess:
		c.transport, err = openInProcess(c)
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

func (s *Server) startContext() (context.Context, context.CancelFunc) {
	return context.WithTimeoutCause(s.ctx, s.cfg.StartTimeout, fmt.Errorf("%w after %v", ErrTimedOut, s.cfg.StartTimeout))
}
