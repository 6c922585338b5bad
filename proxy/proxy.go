package proxy

import (
	"cmp"
	"context"
	"io"
	"log/slog"
	"maps"
	"net/http"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"github.com/mark3labs/mcp-go/mcp"

	"github.com/mcpgate/mcpgate/annotations"
	"github.com/mcpgate/mcpgate/config"
	"github.com/mcpgate/mcpgate/gate"
	"github.com/mcpgate/mcpgate/internal/approval"
	"github.com/mcpgate/mcpgate/internal/budget"
	"github.com/mcpgate/mcpgate/internal/console"
	"github.com/mcpgate/mcpgate/internal/history"
	"github.com/mcpgate/mcpgate/internal/redact"
	"github.com/mcpgate/mcpgate/internal/secretfiles"
	"github.com/mcpgate/mcpgate/internal/store"
	"github.com/mcpgate/mcpgate/internal/wire"
	"github.com/mcpgate/mcpgate/proxy/internal/front"
	"github.com/mcpgate/mcpgate/proxy/internal/telemetry"
)

// storeWait bounds a wait in line for the store, which bounds each use itself, and a Recorder.
const storeWait = 4 * time.Second

// Options adapts a Proxy to the program that runs it. The zero value works.
type Options struct {
	// Logger gets the log, with secrets masked. Nil discards it.
	Logger *slog.Logger
	// Version is what clients are told that mcpgate's version is.
	Version string
	// Approver, if set, is asked in place of the client.
	Approver Approver
	// Recorder, if set, gets the audit records in place of the store.
	Recorder Recorder

	// folder, if set, is where servers without a cwd run, in place of ours.
	folder string
}

// Proxy is a set of running servers behind one gate. It is safe for concurrent use.
type Proxy struct {
	options   Options
	log       *slog.Logger
	masker    *redact.Masker
	finder    *secretfiles.Finder
	store     *store.Store
	opening   sync.RWMutex // held until store is set, or known to stay nil
	desk      *approval.Service
	console   *console.Console
	ledger    *budget.Ledger
	histories *history.Keeper
	remote    *http.Transport
	fronts    front.Options
	http      *front.HTTP

	// ctx ends at Close, which waits for tasks.
	ctx   context.Context
	stop  context.CancelFunc
	tasks sync.WaitGroup

	settings atomic.Pointer[settings]
	// greeting is the client that servers are told of; sole is its session, if
	// it is the only one.
	greeting atomic.Pointer[wire.Client]
	sole     atomic.Pointer[session]
	// serving is set once there is a front.
	serving atomic.Bool
	catalogues
	operations

	reloading sync.Mutex
	mu        sync.Mutex
	sessions  map[*session]struct{}
	closed    bool
}

// local makes the calls that nobody signed in for.
var local = gate.Principal{Name: approval.LocalPrincipal}

// New opens the store and starts cfg's servers in the background. It does not
// wait for them, and a server that fails costs only its own tools. The caller
// must not change cfg afterwards, and must call [Proxy.Close].
func New(ctx context.Context, cfg *config.Config, o Options) (*Proxy, error) {
	cfg, err := cfg.Resolve()
	if err != nil {
		return nil, err
	}
	p := &Proxy{options: o, masker: redact.New(), sessions: map[*session]struct{}{}, remote: newRemoteTransport()}
	p.log = slog.New(p.masker.Handler(cmp.Or(o.Logger, slog.New(slog.DiscardHandler)).Handler()))
	p.finder = p.newFinder()
	p.fronts = front.Options{
		Open:       func(f *front.Session) front.Handler { return p.newSession(f) },
		Info:       wire.Object("name", wire.Quote("mcpgate")).With("version", wire.Quote(cmp.Or(o.Version, "(devel)"))),
		MaxMessage: cfg.MaxMessage,
	}
	p.http = front.NewHTTP(p.fronts)
	first, err := p.newSettings(cfg, nil)
	if err != nil {
		return nil, err
	}
	p.ctx, p.stop = context.WithCancel(context.Background())
	p.draining, p.beginDrain = context.WithCancel(context.Background())
	p.changed = make(chan struct{}, 1)
	p.opening.Lock()
	p.apply(first) // the servers start while the store opens
	p.store, err = store.Open(ctx, cfg.StateDir, cfg.Store)
	p.opening.Unlock()
	if err != nil {
		p.stopServers()
		return nil, err
	}
	p.desk, p.ledger = approval.New(p.store, p.log), budget.New(p.store)
	p.histories = history.NewKeeper(p.store)
	p.console = p.newConsole(cfg)
	p.telemetry = telemetry.New(p.log)
	p.spawn(func() { annotations.Assess(annotations.Tool{Name: "get"}) }) // builds its tables while the servers start
	p.spawn(p.announceChanges)
	if p.store.Replicated() {
		p.spawn(p.keepSharedSessions)
	}
	return p, nil
}

func newRemoteTransport() *http.Transport {
	return &http.Transport{
		Proxy: http.ProxyFromEnvironment, ForceAttemptHTTP2: true,
		MaxIdleConnsPerHost: 64, IdleConnTimeout: 4 * time.Second, // before Node.js drops them, at 5 s
		TLSHandshakeTimeout: 10 * time.Second,
	}
}

// ServeStdio serves one client until in ends, out breaks or ctx ends.
func (p *Proxy) ServeStdio(ctx context.Context, in io.Reader, out io.Writer) error {
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	defer context.AfterFunc(p.ctx, cancel)()
	p.serving.Store(true)
	return front.ServeStdio(ctx, in, out, local, p.fronts)
}

// Close ends every session, stops the servers and writes out the audit record.
func (p *Proxy) Close() error {
	p.reloading.Lock()
	defer p.reloading.Unlock()
	if p.ctx.Err() != nil {
		return nil
	}
	p.stop()
	p.http.Close()
	p.console.Close()
	p.stopServers()
	p.telemetry.Close()
	p.finder.Close()
	p.ledger.Close()
	p.remote.CloseIdleConnections()
	return p.store.Close()
}

// stopServers also waits for every task.
func (p *Proxy) stopServers() {
	p.stop()
	for _, b := range p.settings.Load().backends {
		p.spawn(func() { b.pool.close(p.ctx) })
	}
	p.mu.Lock()
	p.closed = true
	p.mu.Unlock()
	p.tasks.Wait()
}

// enter makes Close wait until tasks.Done, unless it is too late for that.
func (p *Proxy) enter() bool {
	p.mu.Lock()
	defer p.mu.Unlock()
	if !p.closed {
		p.tasks.Add(1)
	}
	return !p.closed
}

// spawn runs a task that Close waits for. After Close it does nothing.
func (p *Proxy) spawn(task func()) {
	if p.enter() {
		go func() {
			defer p.tasks.Done()
			task()
		}()
	}
}

// queueContext bounds a wait in line for the store. If that has stalled, the call may have waited already.
func (p *Proxy) queueContext(ctx context.Context) (context.Context, context.CancelFunc) {
	if p.store.Stalled() {
		return context.WithTimeout(ctx, storeWait/2)
	}
	return context.WithTimeout(ctx, storeWait)
}

func (p *Proxy) openSessions() []*session {
	p.mu.Lock()
	defer p.mu.Unlock()
	return slices.Collect(maps.Keys(p.sessions))
}

// sharedCapabilities is what we claim for clients that we have yet to meet. Each
// request of a server is checked against the client that it is for.
const sharedCapabilities = `{"elicitation":{"form":{},"url":{}},"sampling":{},"roots":{},` +
	`"extensions":{"io.modelcontextprotocol/ui":{"mimeTypes":["text/html;profile=mcp-app"]}}}`

// share prepares the servers for any number of clients.
func (p *Proxy) share() {
	p.serving.Store(true)
	p.sole.Store(nil)
	p.greet(sharedClient(true))
}

func sharedClient(modern bool) *wire.Client {
	return &wire.Client{Modern: modern, Version: mcp.LATEST_LEGACY_PROTOCOL_VERSION, Capabilities: wire.JSON(sharedCapabilities)}
}

// claimable is the client's capabilities as we serve them. Its list of tasks would
// show one server another's, and we announce a modern client's roots when they come.
func claimable(client *wire.Client) wire.JSON {
	claimed := client.Capabilities
	if tasks := claimed.Get("tasks"); tasks != nil {
		claimed = claimed.With("tasks", tasks.Without("list"))
	}
	if roots := claimed.Get("roots"); client.Modern && roots.Kind() == '{' {
		claimed = claimed.With("roots", roots.With("listChanged", wire.True))
	}
	return claimed
}

// greet lets the handshakes begin, if client is the first.
func (p *Proxy) greet(client *wire.Client) {
	if p.greeting.Load() != nil {
		return
	}
	greeting := *client
	greeting.LogLevel, greeting.Capabilities = "", claimable(client)
	if greeting.Info.Kind() != '{' {
		greeting.Info = p.fronts.Info
	}
	if !p.greeting.CompareAndSwap(nil, &greeting) {
		return
	}
	for _, b := range p.settings.Load().backends {
		for _, in := range b.pool.all() {
			in.greet()
		}
	}
}
