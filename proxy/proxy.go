package proxy

import (
	"cmp"
	"context"
	"errors"
	"io"
	"log/slog"
	"net/http"
	"sync"
	"sync/atomic"

	"github.com/mcpgate/mcpgate/annotations"
	"github.com/mcpgate/mcpgate/config"
	"github.com/mcpgate/mcpgate/internal/admit"
	"github.com/mcpgate/mcpgate/internal/approval"
	"github.com/mcpgate/mcpgate/internal/background"
	"github.com/mcpgate/mcpgate/internal/checkpoint"
	"github.com/mcpgate/mcpgate/internal/console"
	"github.com/mcpgate/mcpgate/internal/masking"
	"github.com/mcpgate/mcpgate/internal/store"
	"github.com/mcpgate/mcpgate/internal/wire"
	"github.com/mcpgate/mcpgate/proxy/internal/dispatch"
	"github.com/mcpgate/mcpgate/proxy/internal/front"
	"github.com/mcpgate/mcpgate/proxy/internal/httpapi"
	"github.com/mcpgate/mcpgate/proxy/internal/servers"
	"github.com/mcpgate/mcpgate/proxy/internal/telemetry"
	"github.com/mcpgate/mcpgate/proxy/internal/views"
)

// Options adapts a Proxy to the program that runs it. The zero value works.
type Options struct {
	// Logger gets the log, with secrets masked. Nil discards it.
	Logger *slog.Logger
	// Version is what clients are told that mcpgate's version is.
	Version string
	// Approver, if set, is asked in place of the client.
	Approver Approver
	// Recorder, if set, gets the audit records too, beside the store.
	Recorder Recorder

	// folder, if set, is where servers without a cwd run, in place of ours.
	folder string
	// registry, if set, is another proxy's, which this one reads and does not feed.
	registry *views.Cache
}

// Proxy is a set of running servers behind one gate. It is safe for concurrent use.
type Proxy struct {
	options     Options
	tasks       *background.Group
	masker      *masking.Masker
	servers     *servers.Set
	store       *store.Store
	approvals   *approval.Service
	checkpoints *checkpoint.Store
	admitter    *admit.Admitter
	views       *views.Cache
	dispatcher  *dispatch.Dispatcher
	console     *console.Console

	// serving is set once there is a front, and api once that is HTTP.
	serving atomic.Bool
	api     atomic.Pointer[httpapi.API]
	// lifecycle orders Handler, Reload and Close.
	lifecycle sync.Mutex
}

// New opens the store and starts cfg's servers in the background. It does not
// wait for them, and a server that fails costs only its own tools. The caller
// must not change cfg afterwards, and must call [Proxy.Close].
func New(ctx context.Context, cfg *config.Config, o Options) (*Proxy, error) {
	p := &Proxy{options: o, tasks: background.NewGroup(), masker: masking.New(cmp.Or(o.Logger, slog.New(slog.DiscardHandler)))}
	sessions, log := new(dispatch.Sessions), p.masker.Log
	p.servers = servers.NewSet(sessions, p.masker, p.tasks)
	first, err := p.compile(cfg)
	if err != nil {
		return nil, err
	}
	p.servers.Apply(first) // they start while the store opens
	if p.store, err = store.Open(ctx, first.StateDir, first.Store); err != nil {
		p.tasks.Stop()
		p.stopServers()
		return nil, err
	}
	p.approvals, p.checkpoints = approval.New(p.store, log), checkpoint.New(first.StateDir, log)
	p.servers.UseStore(p.store, p.approvals)
	p.console = p.newConsole()
	p.admitter = admit.New(admit.Options{
		Config: p.servers.Config, Store: p.store, Approvals: p.approvals, Checkpoints: p.checkpoints, Masker: p.masker, Tasks: p.tasks,
		Approver: p.approver(), Recorder: p.recorder(), Notify: p.notify, Remind: p.remind,
	})
	p.views = views.NewCache(p.servers, p.approvals, o.registry)
	p.dispatcher = dispatch.New(dispatch.Options{
		Sessions: sessions, Servers: p.servers, Views: p.views, Admitter: p.admitter, Masker: p.masker,
		Telemetry: telemetry.New(log), Tasks: p.tasks, MaxMessage: first.MaxMessage,
		Info: wire.Object("name", wire.Quote("mcpgate")).With("version", wire.Quote(cmp.Or(o.Version, "(devel)"))),
	})
	p.tasks.Go(func() { annotations.Assess(annotations.Tool{Name: "get"}) }) // builds its tables while the servers start
	return p, nil
}

// Registry returns the registry that each call's level is read from, by listed name.
//
// The proxy registers each tool that has evidence or an override, and unregisters those that
// have gone; any other is high, or its server's risk_default. A program's own Register or
// Unregister changes the next decision, and stands until that tool's definition or override
// changes or, unless it raises the tool, that goes. No entry lowers an untrusted server's tool or a critical class.
func (p *Proxy) Registry() *annotations.Registry { return p.views.Registry() }

// ServeStdio serves one client until in ends, out breaks or ctx ends.
func (p *Proxy) ServeStdio(ctx context.Context, in io.Reader, out io.Writer) error {
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	defer context.AfterFunc(p.tasks.Context(), cancel)()
	p.serving.Store(true)
	p.admitter.Warm()
	p.attendConsole()
	return front.ServeStdio(ctx, in, out, admit.Local, p.dispatcher.Front())
}

// Handler returns the Streamable HTTP front, which answers at /mcp, with /healthz,
// /readyz, /metrics and a team's /console/ beside it. Without authentication in
// the config it serves only this process's user, over TCP on loopback. Only Linux
// can tell who that is, so other systems, and other kinds of listener, need a token.
func (p *Proxy) Handler() http.Handler {
	p.lifecycle.Lock()
	defer p.lifecycle.Unlock()
	if p.api.Load() == nil {
		p.serving.Store(true)
		p.admitter.Warm()
		p.attendConsole()
		p.api.Store(httpapi.New(httpapi.Options{Dispatcher: p.dispatcher, Store: p.store, Console: p.console, Tools: p.toolsOf}))
	}
	return p.api.Load()
}

// Drain winds the HTTP front down for good. /readyz fails and new requests get
// status 503. Calls that wait for a person return as pending, and their questions
// stay open. Once the running calls have finished, or ctx or the config's drain
// time has ended, sessions and their streams are closed. Call [Proxy.Close] after it.
func (p *Proxy) Drain(ctx context.Context) {
	ctx, cancel := context.WithTimeout(ctx, p.servers.Config().Drain)
	defer cancel()
	p.admitter.Drain()
	if api := p.api.Load(); api != nil {
		api.Drain(ctx)
	}
}

// Close ends every session, stops the servers and writes out the audit record.
func (p *Proxy) Close() error {
	p.lifecycle.Lock()
	defer p.lifecycle.Unlock()
	if p.tasks.Context().Err() != nil {
		return nil
	}
	p.tasks.Stop()
	if api := p.api.Load(); api != nil {
		api.Close()
	}
	p.console.Close()
	p.stopServers()
	p.dispatcher.Telemetry.Close()
	p.admitter.Close()
	return errors.Join(p.checkpoints.Close(), p.store.Close())
}

// stopServers also waits for every task.
func (p *Proxy) stopServers() {
	p.servers.Close()
	p.tasks.Wait()
	p.masker.Close()
}
