package proxy

import (
	"bytes"
	"context"
	"fmt"
	"slices"
	"sync/atomic"
	"time"

	"github.com/mcpgate/mcpgate/annotations"
	"github.com/mcpgate/mcpgate/internal/approval"
	"github.com/mcpgate/mcpgate/internal/wire"
	"github.com/mcpgate/mcpgate/proxy/internal/upstream"
)

// savedListDelay spares a server that starts quickly the reading of its saved list.
const savedListDelay = 200 * time.Millisecond

var lastListing atomic.Uint64

// listing is what a server offered at one time. It never changes.
type listing struct {
	// id is 0 if nothing is known of the server.
	id    uint64
	hello upstream.Negotiated
	tools []definition
	// skipped says why each malformed tool was left out.
	skipped []error
	// live is false for a listing from an earlier run, whose tools cannot be called.
	live bool
	// sent is the list as the server sent it, and change how that differs from its pins.
	sent   []wire.JSON
	change *approval.Change
}

// definition is one tool, as it is shown to clients.
type definition struct {
	annotations.Tool
	raw wire.JSON
	// changed means that raw is the pinned text and the server's differs.
	// Unaccepted means that no pin vouches for the tool.
	changed, unaccepted bool
	// needsTask means that the server runs the tool only as a task.
	needsTask bool
}

func (l *listing) stale() *listing {
	old := *l
	old.id, old.live = lastListing.Add(1), false
	return &old
}

func parseListing(hello upstream.Negotiated, sent []wire.JSON) *listing {
	l := &listing{id: lastListing.Add(1), hello: hello, sent: sent, tools: make([]definition, 0, len(sent))}
	seen := make(map[string]bool, len(sent))
	hasTasks := !hello.Modern && hello.Capabilities.Get("tasks").Get("requests").Get("tools").Get("call") != nil
	for i, raw := range sent {
		tool, err := annotations.ParseTool(raw)
		switch {
		case err != nil:
			l.skipped = append(l.skipped, fmt.Errorf("tool %d of its list: %w", i+1, err))
		case wire.JSON(tool.InputSchema).Kind() != '{' && raw.Get("inputSchema") != nil:
			l.skipped = append(l.skipped, fmt.Errorf("the inputSchema of %q is not an object", tool.Name))
		case seen[tool.Name]:
			l.skipped = append(l.skipped, fmt.Errorf("%q is listed twice", tool.Name))
		default:
			seen[tool.Name] = true
			l.tools = append(l.tools, definition{Tool: tool, raw: raw, needsTask: hasTasks && raw.Get("execution").Get("taskSupport").Is("required")})
		}
	}
	return l
}

// Listed implements [upstream.Events].
func (in *instance) Listed(hello upstream.Negotiated, sent []wire.JSON) {
	in.pinning.Lock()
	defer in.pinning.Unlock()
	defer in.markTried()
	in.listedAt.Store(time.Now().UnixNano())
	last, recovered := in.listing.Load(), in.setFailure(nil) != nil
	if recovered || !last.live {
		in.log.Info("server is ready", "tools", len(sent))
	}
	if last.live && last.hello.Equal(hello) && slices.EqualFunc(last.sent, sent, func(a, b wire.JSON) bool { return bytes.Equal(a, b) }) {
		return
	}
	l := in.publish(hello, sent)
	for _, why := range l.skipped {
		in.log.Warn("left out a malformed tool", "error", why)
	}
	if l.change != nil {
		in.log.Warn("tools have changed since they were pinned; see `mcpgate review`", "change", l.change.Summary())
	}
	if in.missed.Swap(false) {
		in.announceArrival(l)
	}
	in.proxy.spawn(func() { in.save(l) })
}

// repin looks again at a change that a person may have accepted since.
func (in *instance) repin() {
	in.pinning.Lock()
	defer in.pinning.Unlock()
	if l := in.listing.Load(); l.live && l.awaitsPerson() {
		in.publish(l.hello, l.sent)
	}
}

func (l *listing) awaitsPerson() bool {
	return slices.ContainsFunc(l.tools, func(d definition) bool { return d.changed || d.unaccepted })
}

// publish needs in.pinning.
func (in *instance) publish(hello upstream.Negotiated, sent []wire.JSON) *listing {
	l := parseListing(hello, sent)
	l.live = true
	for i, d := range l.tools {
		l.tools[i].raw = in.proxy.masker.JSON(d.raw)
	}
	if !in.pool.server.NoPin && len(l.tools) > 0 {
		in.pin(l)
	}
	in.listing.Store(l)
	in.pool.listed(l)
	in.proxy.invalidate()
	return l
}

// pin puts the pinned text in place of each changed definition.
func (in *instance) pin(l *listing) {
	raw := make([]wire.JSON, len(l.tools))
	for i, d := range l.tools {
		raw[i] = d.raw
	}
	change, err := in.proxy.desk.Pin(context.Background(), in.pool.server.Name, in.pool.digest, raw)
	if err != nil {
		in.log.Warn("tools cannot be checked against their pins for now; new ones count as untrusted", "error", err)
		l.holdTo(in.listing.Load())
		time.AfterFunc(storeWait, func() { in.proxy.spawn(in.repin) })
	}
	if l.change = change; change == nil {
		return
	}
	differing := make(map[string]approval.ToolChange, len(change.Tools))
	for _, tool := range change.Tools {
		differing[tool.Name] = tool
	}
	for i, d := range l.tools {
		if tool, ok := differing[d.Name]; ok && tool.Added() {
			l.tools[i].unaccepted = true
		} else if ok {
			pinned, _ := annotations.ParseTool(tool.Old) // it parsed when it was pinned
			pinned.Name = d.Name
			l.tools[i] = definition{Tool: pinned, raw: wire.JSON(tool.Old), changed: true}
		}
	}
}

// holdTo stands in for pins that cannot be had: a tool is as good as it was in
// the last listing, if it is the same.
func (l *listing) holdTo(last *listing) {
	known := make(map[string]definition, len(last.tools))
	for _, d := range last.tools {
		known[d.Name] = d
	}
	for i, d := range l.tools {
		switch old, ok := known[d.Name]; {
		case ok && !old.unaccepted && wire.Digest(old.raw) != wire.Digest(d.raw):
			l.tools[i] = definition{Tool: old.Tool, raw: old.raw, changed: true}
		case !ok || old.unaccepted || !last.live:
			l.tools[i].unaccepted = true
		}
	}
}

// save keeps what clients were shown, for the next start.
func (in *instance) save(l *listing) {
	shown := make([]wire.JSON, len(l.tools))
	for i, d := range l.tools {
		shown[i] = d.raw
	}
	saved := wire.Object("capabilities", l.hello.Capabilities)
	if l.hello.Instructions != nil {
		saved = saved.With("instructions", in.proxy.masker.JSON(l.hello.Instructions))
	}
	if err := in.proxy.store.SaveList(context.Background(), in.pool.digest, savedTools, saved.With("tools", wire.Array(shown...))); err != nil {
		in.log.Debug("tool list not saved", "error", err)
	}
}

// savedTools is the kind of the saved list.
const savedTools = "tools"

func (in *instance) loadSaved() {
	in.proxy.opening.RLock()
	defer in.proxy.opening.RUnlock()
	unknown := in.listing.Load()
	if unknown.id != 0 || in.proxy.store == nil {
		return
	}
	data, err := in.proxy.store.SavedList(context.Background(), in.pool.digest, savedTools)
	if saved := wire.JSON(data); err == nil && wire.Valid(saved) == nil {
		hello := upstream.Negotiated{Capabilities: saved.Get("capabilities"), Instructions: saved.Get("instructions")}
		if in.listing.CompareAndSwap(unknown, parseListing(hello, slices.Collect(saved.Get("tools").Elements()))) {
			in.proxy.invalidate()
		}
	}
}
