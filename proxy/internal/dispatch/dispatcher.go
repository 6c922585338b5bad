// Package dispatch serves the methods of MCP: it has each request admitted, forwards it to
// its server, and carries back what the server says.
//
// Start reading at call.go, which has a tools/call's way in and its way back.
package dispatch

import (
	"time"

	"github.com/mark3labs/mcp-go/mcp"

	"github.com/mcpgate/mcpgate/internal/admit"
	"github.com/mcpgate/mcpgate/internal/background"
	"github.com/mcpgate/mcpgate/internal/masking"
	"github.com/mcpgate/mcpgate/internal/wire"
	"github.com/mcpgate/mcpgate/proxy/internal/front"
	"github.com/mcpgate/mcpgate/proxy/internal/servers"
	"github.com/mcpgate/mcpgate/proxy/internal/telemetry"
	"github.com/mcpgate/mcpgate/proxy/internal/views"
)

// Options are what a Dispatcher needs. All are required.
type Options struct {
	Sessions  *Sessions
	Servers   *servers.Set
	Views     *views.Cache
	Admitter  *admit.Admitter
	Masker    *masking.Masker
	Telemetry *telemetry.Telemetry
	Tasks     *background.Group
	// Info is our serverInfo, and MaxMessage the size limit of one message.
	Info       wire.JSON
	MaxMessage int
}

// A Dispatcher opens the fronts' sessions. It has no state of its own.
type Dispatcher struct{ Options }

// New returns a Dispatcher, which tells clients of changed tools until its tasks are stopped.
func New(o Options) *Dispatcher {
	d := &Dispatcher{o}
	o.Sessions.dispatcher.set(d)
	o.Tasks.Go(d.announceChanges)
	return d
}

// Front is what a front needs in order to be served by d.
func (d *Dispatcher) Front() front.Options {
	return front.Options{Open: func(f *front.Session) front.Handler { return d.newSession(f, false) }, Info: d.Info, MaxMessage: d.MaxMessage}
}

func (d *Dispatcher) announceChanges() {
	for {
		select {
		case <-d.Servers.Changed():
		case <-d.Tasks.Context().Done():
			return
		}
		d.Views.Refresh()
		for _, s := range d.Sessions.open.All() {
			s.announceTools()
		}
		time.Sleep(servers.MergeChanges)
	}
}

// Reconfigured follows a reload that has changed which servers run.
func (d *Dispatcher) Reconfigured() {
	d.Tasks.Go(func() {
		d.Sessions.ListChanged(nil, "prompts")
		d.Sessions.ListChanged(nil, "resources")
		for _, s := range d.Sessions.open.All() {
			d.Tasks.Go(s.moveSubscriptions)
		}
	})
}

// sharedCapabilities is what we claim for clients that we have yet to meet. Each
// request of a server is checked against the client that it is for.
const sharedCapabilities = `{"elicitation":{"form":{},"url":{}},"sampling":{},"roots":{},` +
	`"extensions":{"io.modelcontextprotocol/ui":{"mimeTypes":["text/html;profile=mcp-app"]}}}`

// Share prepares the servers for any number of clients.
func (d *Dispatcher) Share() {
	d.Sessions.sole.Store(nil)
	d.negotiateShared(true)
}

func (d *Dispatcher) negotiateShared(modern bool) {
	d.negotiate(wire.Client{Modern: modern, Version: mcp.LATEST_LEGACY_PROTOCOL_VERSION, Capabilities: wire.JSON(sharedCapabilities)})
}

// negotiate lets the servers' handshakes begin, if client is the first. Its list of tasks
// would show one server another's, and we announce a modern client's roots when they come.
func (d *Dispatcher) negotiate(client wire.Client) {
	if d.Servers.Client() != nil {
		return
	}
	if tasks := client.Capabilities.Get("tasks"); tasks != nil {
		client.Capabilities = client.Capabilities.With("tasks", tasks.Without("list"))
	}
	if roots := client.Capabilities.Get("roots"); client.Modern && roots.Kind() == '{' {
		client.Capabilities = client.Capabilities.With("roots", roots.With("listChanged", wire.True))
	}
	if client.LogLevel = ""; client.Info.Kind() != '{' {
		client.Info = d.Info
	}
	d.Servers.Negotiate(&client)
}
