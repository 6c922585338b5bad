package views

import (
	"context"
	"crypto/sha256"
	"slices"
	"sync/atomic"
	"time"

	"github.com/mcpgate/mcpgate/gate"
	"github.com/mcpgate/mcpgate/internal/syncmap"
	"github.com/mcpgate/mcpgate/internal/wire"
	"github.com/mcpgate/mcpgate/proxy/internal/servers"
)

// A Waiter is a request that must be told before it is kept waiting.
type Waiter interface{ Detach() context.Context }

// Viewer is one session's sight of the servers, in one era. It is safe for concurrent use.
type Viewer struct {
	cache  *Cache
	who    gate.Principal
	modern bool

	last atomic.Pointer[versioned]
	// seen stands for the tools that the client knows of, if it knows of any.
	seen atomic.Pointer[[sha256.Size]byte]
	// links has the name of the server that handed out each URI.
	links syncmap.Recent[string]
}

type versioned struct {
	*View
	version uint64
}

// NewViewer starts no server until it is used.
func (c *Cache) NewViewer(who gate.Principal, modern bool) *Viewer {
	return &Viewer{cache: c, who: who, modern: modern}
}

// Now returns what the session sees at this moment.
func (w *Viewer) Now() *View {
	v := w.last.Load()
	if v != nil && v.followsStore {
		w.cache.followStore()
	}
	if version := w.cache.servers.Version(); v == nil || v.version != version {
		v = &versioned{w.cache.viewFor(w.who, w.modern), version}
		w.last.Store(v)
	}
	return v.View
}

// Uses reports whether in, or with nil any server, was in the last view.
func (w *Viewer) Uses(in *servers.Instance) bool {
	v := w.last.Load()
	return v != nil && (in == nil || v.Source(func(src *Source) bool { return src.Instance == in }) != nil)
}

// Settled returns the view once its servers have listed their tools, failed, or been given limit since their start.
func (w *Viewer) Settled(wait Waiter, limit time.Duration) *View {
	for {
		v := w.Now()
		for _, src := range v.Sources {
			src.Instance.Settle(limit, wait.Detach)
		}
		next := w.Now()
		if slices.EqualFunc(v.Sources, next.Sources, func(a, b *Source) bool { return a.Instance == b.Instance }) {
			return next
		}
	}
}

// Started returns the view once each server's first start has ended, or ctx has.
func (w *Viewer) Started(ctx context.Context) *View {
	for _, src := range w.Now().Sources {
		select {
		case <-src.Instance.Tried():
		case <-ctx.Done():
		}
	}
	return w.Now()
}

// ListTools gives reply the result of tools/list.
func (w *Viewer) ListTools(wait Waiter, reply func(wire.JSON)) {
	for _, src := range w.Settled(wait, servers.ListWait).Sources {
		src.Instance.FreshenTools(wait.Detach)
	}
	v := w.Now()
	reply(v.list[w.modern]())
	w.seen.Store(new(v.digest()))
}

// WatchTools has [Viewer.ToolsChanged] count from now, unless the client has listed already.
func (w *Viewer) WatchTools() { w.seen.CompareAndSwap(nil, new(w.Now().digest())) }

// ToolsChanged reports, once, that the tools are no longer those that the client knows of.
func (w *Viewer) ToolsChanged() bool {
	if w.seen.Load() == nil {
		return false
	}
	now := w.Now().digest()
	return *w.seen.Swap(&now) != now
}
