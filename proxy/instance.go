package proxy

import (
	"context"
	"errors"
	"log/slog"
	"sync"
	"sync/atomic"
	"time"
	"weak"

	"github.com/mcpgate/mcpgate/internal/approval/place"
	"github.com/mcpgate/mcpgate/internal/oauth"
	"github.com/mcpgate/mcpgate/internal/wire"
	"github.com/mcpgate/mcpgate/proxy/internal/launch"
	"github.com/mcpgate/mcpgate/proxy/internal/upstream"
)

// idleInstance is how long a principal's own instance runs without a request.
const idleInstance = 10 * time.Minute

var errStopped = errors.New("it has been stopped")

// instance is one running copy of a server, with what it last listed. It can
// sleep, and then starts again when it is needed.
type instance struct {
	proxy *Proxy
	pool  *pool
	lane  lane
	log   *slog.Logger

	server   atomic.Pointer[upstream.Server] // nil while asleep
	listing  atomic.Pointer[listing]         // never nil
	rootDirs atomic.Pointer[[]string]        // the folders among the roots it was given
	place    atomic.Pointer[place.Place]     // where it last started; never nil
	born     time.Time
	// tried is closed once the first start has succeeded or failed.
	tried     chan struct{}
	triedOnce sync.Once
	lastUsed  atomic.Int64 // Unix nanoseconds; 0 if it has served no request
	listedAt  atomic.Int64 // likewise, of the last listing
	missed    atomic.Bool  // a client has listed prompts or resources without it
	pinning   sync.Mutex   // held while a listing is made

	mu      sync.Mutex
	stopped chan struct{} // closed when the last run has ended
	closed  bool
	failure error
	others  otherLists
	// taskOwners has the latest owner of each task id, as a server that restarts may use one again.
	taskOwners recent[weak.Pointer[session]]
	// visitors has the session that each URL elicitation went to.
	visitors recent[weak.Pointer[session]]
	roots    lateRoots
}

// newInstance needs pl.mu.
func newInstance(pl *pool, l lane) *instance {
	in := &instance{
		proxy: pl.proxy, pool: pl, lane: l, log: pl.proxy.log.With("server", pl.server.Name),
		born: time.Now(), tried: make(chan struct{}),
	}
	in.listing.Store(&listing{})
	in.place.Store(new(place.Of(pl.server, pl.origin)))
	switch {
	case pl.server.PerPrincipal: // one principal's list is not another's
	case pl.lastSeen != nil:
		in.listing.Store(pl.lastSeen.stale())
	default:
		time.AfterFunc(savedListDelay, func() { pl.proxy.spawn(in.loadSaved) })
	}
	return in
}

// start returns the running server. A new one waits for after, if that is set.
func (in *instance) start(after <-chan struct{}) *upstream.Server {
	in.mu.Lock()
	defer in.mu.Unlock()
	if server := in.server.Load(); server != nil || in.closed {
		return server
	}
	p, cfg, previous := in.proxy, in.pool.server, in.stopped
	settings := p.settings.Load()
	server := upstream.Start(upstream.Options{
		Config: cfg, Events: in, Log: in.log, MaxMessage: settings.MaxMessage,
		HTTP: oauth.Transport(cfg, settings.StateDir, p.remote, p.masker.AddProtected),
		Launch: func() (*launch.Process, error) {
			for _, gone := range []<-chan struct{}{after, previous} {
				if gone != nil {
					<-gone
				}
			}
			in.place.Store(new(place.Of(cfg, in.pool.origin))) // its folder may be a link that has moved
			return launch.Start(cfg, settings.StateDir, in.log, settings.Path)
		},
	})
	in.server.Store(server)
	in.greet()
	if cfg.PerPrincipal {
		time.AfterFunc(idleInstance, func() { in.sleepIfIdle(server) })
	}
	return server
}

func (in *instance) greet() {
	server, first := in.server.Load(), in.proxy.greeting.Load()
	if server != nil && first != nil {
		greeting := *first
		greeting.Modern = first.Modern && in.lane.modern
		server.Negotiate(&greeting)
	}
}

// ready returns the server if a request can go to it now.
func (in *instance) ready() *upstream.Server {
	if server := in.server.Load(); server != nil && server.Ready() {
		return server
	}
	return nil
}

// await wakes the server and waits until it is ready.
func (in *instance) await(ctx context.Context) (*upstream.Server, error) {
	server := in.start(nil)
	if server == nil {
		return nil, errStopped
	}
	return server, server.Await(ctx)
}

func (in *instance) sleepIfIdle(server *upstream.Server) {
	switch idle := time.Since(time.Unix(0, in.lastUsed.Load())); {
	case in.server.Load() != server:
	case idle < idleInstance || server.HasSubscribers() || server.Busy():
		time.AfterFunc(max(idleInstance-idle, time.Minute), func() { in.sleepIfIdle(server) })
	default:
		in.sleep(in.proxy.ctx)
	}
}

// sleep stops the server, giving calls until ctx ends to finish. It returns a
// channel that is closed when the server is gone.
func (in *instance) sleep(ctx context.Context) <-chan struct{} {
	in.mu.Lock()
	defer in.mu.Unlock()
	server, previous, stopped := in.server.Swap(nil), in.stopped, make(chan struct{})
	in.stopped = stopped
	go func() {
		defer close(stopped)
		if server != nil {
			server.Close(ctx)
		}
		if previous != nil {
			<-previous
		}
	}()
	return stopped
}

func (in *instance) close(ctx context.Context) <-chan struct{} {
	in.mu.Lock()
	in.closed = true
	in.mu.Unlock()
	in.markTried()
	return in.sleep(ctx)
}

func (in *instance) markTried() { in.triedOnce.Do(func() { close(in.tried) }) }

// Failed implements [upstream.Events]. A failure that repeats is logged once.
func (in *instance) Failed(err error) {
	level := slog.LevelWarn
	if last := in.setFailure(err); last != nil && last.Error() == err.Error() {
		level = slog.LevelDebug
	}
	in.log.Log(in.proxy.ctx, level, "server failed; it will be tried again", "error", err)
	in.markTried()
}

func (in *instance) setFailure(err error) (last error) {
	in.mu.Lock()
	defer in.mu.Unlock()
	last, in.failure = in.failure, err
	return last
}

func (in *instance) lastFailure() error {
	in.mu.Lock()
	defer in.mu.Unlock()
	return in.failure
}

// Notify implements [upstream.Events], for notifications that belong to no call.
func (in *instance) Notify(method string, params wire.JSON) {
	p := in.proxy
	params = p.masker.Result(params)
	switch method {
	case "notifications/prompts/list_changed":
		in.otherListChanged(prompts)
	case "notifications/resources/list_changed":
		in.otherListChanged(resources)
	case "notifications/resources/updated":
		for _, s := range p.openSessions() {
			s.resourceUpdated(in, params)
		}
	case methodVisited:
		in.visited(params)
	case "notifications/tasks/status", "notifications/tasks":
		for _, s := range p.openSessions() {
			s.taskUpdated(in, method, params)
		}
	default:
		if s := in.addressee(params); s != nil {
			s.front.Notify(method, params)
		} else {
			in.log.Debug("dropped a notification that has no clear owner", "method", method)
		}
	}
}

// Ask implements [upstream.Events], for questions that belong to no call.
func (in *instance) Ask(ctx context.Context, question wire.JSON) (wire.JSON, error) {
	params := question.Get("inputRequests").Get("request").Get("params")
	s := in.addressee(params)
	if s == nil {
		return nil, wire.Errorf(wire.CodeInternal, "several clients share this server, and it is unclear which one to ask; per_principal gives each principal their own")
	}
	if responses, ok := in.answerRootsLate(s, question); ok {
		return responses, nil
	}
	return s.passQuestion(ctx, nil, in, question)
}

// addressee is the session that owns the task which params names, or else the
// only one there can be.
func (in *instance) addressee(params wire.JSON) *session {
	if task := params.Get("_meta").Get(wire.MetaRelatedTask).Get("taskId"); task != nil {
		for _, s := range in.proxy.openSessions() {
			if s.taskName(in, task.Text()) != "" {
				return s
			}
		}
	}
	return in.proxy.sole.Load()
}
