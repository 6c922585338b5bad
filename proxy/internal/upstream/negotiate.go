package upstream

import (
	"context"
	"errors"
	"time"

	"github.com/mark3labs/mcp-go/mcp"

	"github.com/mcpgate/mcpgate/config"
	"github.com/mcpgate/mcpgate/internal/oauth"
	"github.com/mcpgate/mcpgate/internal/wire"
)

const (
	// probeWait is how long a process that has read the server/discover probe may
	// stay silent before it is also sent initialize.
	probeWait = 300 * time.Millisecond
	// silenceWait is the same for a server that has no reason to ignore the probe.
	silenceWait = 3 * time.Second
	// orderWait is how long after its answer to the probe a server may still accept
	// the initialize that it was sent too.
	orderWait = time.Second
)

var errProbeIgnored = errors.New("it was slow to start, and did not answer the server/discover probe")

// negotiate speaks the client's era if the server can, because a server of both eras
// behaves differently in each. It reports whether a probe may be the cause of an error.
func (s *Server) negotiate(c *conn, mayProbe bool) (probed bool, err error) {
	select {
	case <-s.hasClient:
	case <-c.ctx.Done():
		return false, context.Cause(c.ctx)
	case <-s.ctx.Done():
		return false, errClosed
	}
	ctx, cancel := s.startContext()
	defer cancel()
	legacyOnly := c.kind == config.SSE || c.kind == config.InProcess
	if probed = s.client.Load().Modern && mayProbe && !legacyOnly; probed {
		err = c.probeFirst(ctx)
	} else {
		probed, err = c.initializeFirst(ctx, mayProbe)
	}
	if err == nil && !c.negotiated.Modern {
		err = c.transport.post(ctx, wire.Notification("notifications/initialized", nil))
	}
	return probed, err
}

func (c *conn) initialize() *ownCall {
	client := c.server.client.Load()
	return c.begin("initialize", wire.Object("protocolVersion", wire.Quote(mcp.NegotiateLegacyVersion(client.Version))).
		With("capabilities", orEmpty(client.Capabilities)).With("clientInfo", client.Info))
}

func (c *conn) initializeFirst(ctx context.Context, mayProbe bool) (probed bool, err error) {
	handshake := c.initialize()
	// The wait is long, as a slow start is far more common than a server that ignores initialize.
	if c.kind == config.Stdio && mayProbe && !c.answers(ctx, handshake, c.server.cfg.StartTimeout/10) && ctx.Err() == nil {
		return true, c.probeLate(ctx, handshake)
	}
	err = c.initialized(ctx, handshake)
	_, refused := errors.AsType[*wire.Error](err)
	// Without a session a server cannot put questions to us in the handshake
	// era. If it speaks the modern one, it can there.
	remote, isHTTP := c.transport.(*streamable)
	if refused || suggestsSSE(err) || err == nil && isHTTP && remote.session.Load() == nil {
		probe := c.begin("server/discover", nil)
		defer probe.Cancel()
		if !c.answers(ctx, probe, silenceWait) {
			return false, err
		}
		if c.discovered(probe) {
			return false, nil
		}
		if _, needsLogin := errors.AsType[*oauth.LoginRequiredError](probe.err); needsLogin {
			return false, probe.err
		}
	}
	return false, err
}

func (c *conn) probeFirst(ctx context.Context) error {
	wait := probeWait
	if c.streams {
		wait = silenceWait
	}
	probe := c.begin("server/discover", nil)
	answered := c.answers(ctx, probe, wait)
	if answered && offersModern(probe.err) {
		probe = c.begin("server/discover", nil)
		answered = c.answers(ctx, probe, wait)
	}
	defer probe.Cancel()
	if answered && c.discovered(probe) {
		return nil
	}
	return c.chooseEra(ctx, c.initialize(), probe)
}

// offersModern reports a refusal that names our revision as one to try again with.
func offersModern(err error) bool {
	refusal, ok := errors.AsType[*wire.Error](err)
	return ok && refusal.Code() == wire.CodeUnsupportedVersion && hasModern(refusal.Raw.Get("data").Get("supported"))
}

func hasModern(versions wire.JSON) bool {
	for version := range versions.Elements() {
		if version.Is(mcp.ProtocolVersion20260728) {
			return true
		}
	}
	return false
}

// probeLate finds out whether a silent process is modern or only slow. A slow one
// that then ignores the probe may have been wedged by it.
func (c *conn) probeLate(ctx context.Context, handshake *ownCall) error {
	probe := c.begin("server/discover", nil)
	defer probe.Cancel()
	if err := c.chooseEra(ctx, handshake, probe); err != nil || c.negotiated.Modern {
		return err
	}
	if !c.answers(ctx, probe, orderWait) {
		return errProbeIgnored
	}
	return context.Cause(c.ctx)
}

// chooseEra decides the era once both requests are out. The handshake wins if it is
// accepted, since the server then takes the connection for one of that era.
func (c *conn) chooseEra(ctx context.Context, handshake, probe *ownCall) error {
	select {
	case <-probe.done:
		if probe.err == nil && !c.answers(ctx, handshake, orderWait) && c.discovered(probe) {
			handshake.Cancel()
			return nil
		}
	case <-handshake.done:
	case <-ctx.Done():
	}
	err := c.initialized(ctx, handshake)
	if err != nil && c.answers(ctx, probe, silenceWait) && c.discovered(probe) {
		return nil
	}
	return err
}

// answers reports whether o has ended within wait. That counts from when a
// process has read it, since one may take seconds to start.
func (c *conn) answers(ctx context.Context, o *ownCall, wait time.Duration) bool {
	process, isProcess := c.transport.(*stdio)
	const steps = 4
	for quiet := 0; quiet < steps; quiet++ {
		if isProcess && process.stdin.Unread() {
			quiet = 0
		}
		select {
		case <-o.done:
			return true
		case <-ctx.Done():
			return false
		case <-time.After(wait / steps):
		}
	}
	return false
}

// discovered makes the connection modern, if the answer to the probe allows that.
func (c *conn) discovered(probe *ownCall) bool {
	versions := probe.result.Get("supportedVersions")
	if !hasModern(versions) {
		return false
	}
	c.negotiated = negotiatedFrom(probe.result)
	c.negotiated.Modern = true
	for version := range versions.Elements() {
		c.negotiated.BothEras = c.negotiated.BothEras || !mcp.IsModernProtocol(version.Text())
	}
	c.modern.Store(true)
	return true
}

// initialized waits for the answer to the handshake. Any revision is taken, since
// messages are passed on as they are.
func (c *conn) initialized(ctx context.Context, handshake *ownCall) error {
	result, err := handshake.wait(ctx)
	if err != nil {
		return err
	}
	if agreed := result.Get("protocolVersion").Text(); agreed != "" {
		c.version.Store(&agreed)
	}
	c.negotiated = negotiatedFrom(result)
	if result.Get("protocolVersion").Is(mcp.ProtocolVersion20241105) && (c.negotiated.Has("prompts") || c.negotiated.Has("resources")) {
		c.negotiated.Capabilities = c.negotiated.Capabilities.With("completions", wire.Empty) // which it had no way to declare
	}
	if c.kind == config.InProcess && !c.negotiated.Has("tools") {
		c.negotiated.Capabilities = c.negotiated.Capabilities.With("tools", wire.Empty) // mcp-go declares them only after the first AddTool
	}
	return nil
}

func negotiatedFrom(result wire.JSON) Negotiated {
	return Negotiated{Capabilities: orEmpty(result.Get("capabilities")), Instructions: result.Get("instructions")}
}
