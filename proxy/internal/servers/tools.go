package servers

import (
	"bytes"
	"context"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"github.com/mcpgate/mcpgate/annotations"
	"github.com/mcpgate/mcpgate/internal/approval"
	"github.com/mcpgate/mcpgate/internal/catalog"
	"github.com/mcpgate/mcpgate/internal/wire"
	"github.com/mcpgate/mcpgate/proxy/internal/upstream"
)

const (
	// savedListDelay spares a server that starts quickly the reading of its saved list.
	savedListDelay = 200 * time.Millisecond
	// toolsTTL is how old a silent server's tools may be before a client's listing has them fetched again.
	toolsTTL = 30 * time.Second
	// repinEvery is how soon pins that could not be read are tried again.
	repinEvery = 4 * time.Second
)

var lastListing atomic.Uint64

// toolList is an instance's tools.
type toolList struct {
	listing  atomic.Pointer[Listing] // never nil
	listedAt atomic.Int64            // Unix nanoseconds
	mu       sync.Mutex              // held while a listing is made
}

// Listing is what a server offered at one time. It never changes.
type Listing struct {
	// ID is unique in the process, or 0 if nothing is known of the server.
	ID uint64
	upstream.Negotiated
	Tools []catalog.Definition
	// Skipped says why each malformed tool was left out.
	Skipped []error
	// Live is false for a listing from an earlier run, whose tools cannot be called.
	Live bool
	// Change is how the list differs from its pins, if it does.
	Change *approval.Change
	// sent is the list as the server sent it.
	sent []wire.JSON
}

func newListing(negotiated upstream.Negotiated, sent []wire.JSON) *Listing {
	l := &Listing{ID: lastListing.Add(1), Negotiated: negotiated, sent: sent}
	l.Tools, l.Skipped = catalog.ParseDefinitions(sent)
	return l
}

// Known reports whether the server has ever listed.
func (l *Listing) Known() bool { return l.ID != 0 }

// AwaitsReview reports whether a person's answer could change the listing.
func (l *Listing) AwaitsReview() bool {
	return slices.ContainsFunc(l.Tools, func(d catalog.Definition) bool { return d.Changed || d.Unaccepted })
}

func (l *Listing) stale() *Listing {
	old := *l
	old.ID, old.Live = lastListing.Add(1), false
	return &old
}

func (l *Listing) shown() []wire.JSON {
	raw := make([]wire.JSON, len(l.Tools))
	for i, d := range l.Tools {
		raw[i] = d.Raw
	}
	return raw
}

// Listing returns the latest. It is never nil.
func (in *Instance) Listing() *Listing { return in.tools.listing.Load() }

func (e events) Listed(negotiated upstream.Negotiated, sent []wire.JSON) {
	e.tools.mu.Lock()
	defer e.tools.mu.Unlock()
	defer e.markTried()
	e.tools.listedAt.Store(time.Now().UnixNano())
	last, recovered := e.Listing(), e.failure.Swap(nil) != nil
	if recovered || !last.Live {
		e.Log.Info("server is ready", "tools", len(sent))
	}
	if last.Live && last.Equal(negotiated) && slices.EqualFunc(last.sent, sent, func(a, b wire.JSON) bool { return bytes.Equal(a, b) }) {
		return
	}
	l := e.publish(negotiated, sent)
	for _, why := range l.Skipped {
		e.Log.Warn("left out a malformed tool", "error", why)
	}
	if l.Change != nil {
		e.Log.Warn("tools have changed since they were pinned; see `mcpgate review`", "change", l.Change.Summary())
	}
	e.set.tasks.Go(func() { e.announceIfMissed(l) }) // a client may be slow, and we hold a lock
	e.set.tasks.Go(func() { e.save(l) })
}

// FreshenTools briefly waits for a change that the server has announced. One that announces
// none is asked again from time to time, as its clients would. It calls detach before it waits.
func (in *Instance) FreshenTools(detach func() context.Context) {
	server := in.Server()
	if server == nil || !server.Running() {
		return
	}
	announces := in.Listing().Capabilities.Get("tools").Get("listChanged").IsTrue()
	if !announces && time.Since(time.Unix(0, in.tools.listedAt.Load())) > toolsTTL && !server.Busy() {
		server.Relist()
	}
	if !server.Ready() {
		ctx, cancel := context.WithTimeout(detach(), BriefWait)
		defer cancel()
		_ = server.Await(ctx) // the list last seen will do
	}
}

// Repin looks again at a change that a person may have accepted since.
func (in *Instance) Repin() {
	in.tools.mu.Lock()
	defer in.tools.mu.Unlock()
	if l := in.Listing(); l.Live && l.AwaitsReview() {
		in.publish(l.Negotiated, l.sent)
	}
}

// publish needs in.tools.mu.
func (in *Instance) publish(negotiated upstream.Negotiated, sent []wire.JSON) *Listing {
	l := newListing(negotiated, sent)
	l.Live = true
	for i, d := range l.Tools {
		l.Tools[i].Raw = in.set.masker.JSON(d.Raw)
	}
	if !in.Pool.server.NoPin && len(l.Tools) > 0 {
		in.pin(l)
	}
	in.tools.listing.Store(l)
	in.Pool.listed(l)
	in.set.Invalidate()
	return l
}

// pin puts the pinned text in place of each changed definition.
func (in *Instance) pin(l *Listing) {
	var err error
	shown := l.shown()
	if l.Change, err = in.set.approvals.Pin(context.Background(), in.Name, in.Pool.program, shown); err != nil {
		in.Log.Warn("tools cannot be checked against their pins for now; new ones count as untrusted", "error", err)
		l.carryOver(in.Listing())
		time.AfterFunc(repinEvery, func() { in.set.tasks.Go(in.Repin) })
		return
	}
	for i, raw := range shown {
		l.Tools[i].Raw = raw
	}
	if l.Change == nil {
		return
	}
	differing := make(map[string]approval.ToolChange, len(l.Change.Tools))
	for _, tool := range l.Change.Tools {
		differing[tool.Name] = tool
	}
	for i, d := range l.Tools {
		if tool, ok := differing[d.Name]; ok && tool.Added() {
			l.Tools[i].Unaccepted = true
		} else if ok {
			pinned, _ := annotations.ParseTool(tool.Old) // it parsed when it was pinned
			pinned.Name = d.Name
			l.Tools[i] = catalog.Definition{Tool: pinned, Raw: wire.JSON(tool.Old), Changed: true}
		}
	}
}

// carryOver stands in for pins that cannot be had: a tool is as good as it was in
// the last listing, if it is the same.
func (l *Listing) carryOver(last *Listing) {
	known := make(map[string]catalog.Definition, len(last.Tools))
	for _, d := range last.Tools {
		known[d.Name] = d
	}
	for i, d := range l.Tools {
		switch old, ok := known[d.Name]; {
		case ok && !old.Unaccepted && !approval.SameDefinition(old.Raw, d.Raw):
			l.Tools[i] = catalog.Definition{Tool: old.Tool, Raw: old.Raw, Changed: true}
		case !ok || old.Unaccepted || !last.Live:
			l.Tools[i].Unaccepted = true
		default:
			l.Tools[i].Raw = old.Raw
		}
	}
}

// save keeps what clients were shown, for the next start.
func (in *Instance) save(l *Listing) {
	saved := wire.Object("capabilities", l.Capabilities)
	if l.Instructions != nil {
		saved = saved.With("instructions", in.set.masker.JSON(l.Instructions))
	}
	if err := in.set.store.SaveList(context.Background(), in.Pool.program, catalog.SavedTools, saved.With("tools", wire.Array(l.shown()...))); err != nil {
		in.Log.Debug("tool list not saved", "error", err)
	}
}

func (in *Instance) loadSaved() {
	select {
	case <-in.set.opened:
	case <-in.set.tasks.Context().Done():
		return
	}
	unknown := in.Listing()
	if unknown.Known() {
		return
	}
	data, err := in.set.store.SavedList(context.Background(), in.Pool.program, catalog.SavedTools)
	if saved := wire.JSON(data); err == nil && wire.Valid(saved) == nil {
		negotiated := upstream.Negotiated{Capabilities: saved.Get("capabilities"), Instructions: saved.Get("instructions")}
		if in.tools.listing.CompareAndSwap(unknown, newListing(negotiated, slices.Collect(saved.Get("tools").Elements()))) {
			in.set.Invalidate()
		}
	}
}
