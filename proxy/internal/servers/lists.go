package servers

import (
	"bytes"
	"context"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"github.com/mcpgate/mcpgate/internal/wire"
)

// MergeChanges is the least time between two notices of one kind of change.
const MergeChanges = 20 * time.Millisecond

// A List is one of a server's lists other than its tools. These are not judged, so they
// are fetched whenever a client asks, and kept only for routing and for a server that is down.
type List struct {
	Capability, Method string
	// Key holds the items in a result, and ID is the member that identifies one.
	Key, ID string
	index   int
}

// The lists.
var (
	Prompts   = &List{"prompts", "prompts/list", "prompts", "name", 0}
	Resources = &List{"resources", "resources/list", "resources", "uri", 1}
	Templates = &List{"resources", "resources/templates/list", "resourceTemplates", "uriTemplate", 2}
)

// Item is a prompt, a resource or a template, and what identifies it.
type Item struct {
	ID  string
	Raw wire.JSON
}

// otherLists is an instance's lists.
type otherLists struct {
	// missed means that a client has listed without this server.
	missed atomic.Bool

	mu    sync.Mutex
	lists [3]struct {
		items   []Item
		fetched bool
		// checking means that a change notice is being looked into; again, that another came.
		checking, again bool
	}
}

// Items returns a list as it was last fetched, if it was.
func (in *Instance) Items(list *List) (items []Item, fetched bool) {
	in.lists.mu.Lock()
	defer in.lists.mu.Unlock()
	return in.lists.lists[list.index].items, in.lists.lists[list.index].fetched
}

// FetchWait says how long a client's listing should wait for this server, which is 0 if it
// has failed. If the server is not up, clients will hear of its lists when it is.
func (in *Instance) FetchWait() time.Duration {
	if server := in.Server(); server == nil || server.Running() {
		return ListWait
	}
	if in.lists.missed.Store(true); in.Failure() != nil {
		return 0
	}
	return ListWait - time.Since(in.born)
}

func (in *Instance) announceIfMissed(l *Listing) {
	if !in.lists.missed.Swap(false) {
		return
	}
	for _, list := range []*List{Prompts, Resources} {
		if l.Has(list.Capability) {
			in.set.clients.ListChanged(in, list.Capability)
		}
	}
}

// Fetch lists afresh, and reports whether that made a difference.
func (in *Instance) Fetch(ctx context.Context, list *List) (changed bool) {
	server, err := in.Await(ctx)
	var sent []wire.JSON
	if err == nil {
		sent, err = server.List(ctx, list.Capability, list.Method, list.Key)
	}
	if err != nil {
		in.Log.Debug("serving the list last seen", "method", list.Method, "error", err)
		return false
	}
	var items []Item
	seen := map[string]bool{"": true}
	for _, raw := range sent {
		if id := raw.Get(list.ID).Text(); !seen[id] {
			seen[id], items = true, append(items, Item{id, in.set.masker.JSON(raw)})
		}
	}
	in.lists.mu.Lock()
	defer in.lists.mu.Unlock()
	kept := &in.lists.lists[list.index]
	changed = !kept.fetched || !slices.EqualFunc(kept.items, items, func(a, b Item) bool { return bytes.Equal(a.Raw, b.Raw) })
	kept.items, kept.fetched = items, true
	return changed
}

// recheck tells clients of a change if there is one. Notices that come meanwhile are merged.
func (in *Instance) recheck(list *List) {
	in.lists.mu.Lock()
	kept := &in.lists.lists[list.index]
	running := kept.checking
	kept.checking, kept.again = true, true
	in.lists.mu.Unlock()
	if running {
		return
	}
	again := func() bool {
		in.lists.mu.Lock()
		defer in.lists.mu.Unlock()
		kept.checking, kept.again = kept.again, false
		return kept.checking
	}
	in.set.tasks.Go(func() {
		for again() {
			ctx, cancel := context.WithTimeout(in.set.tasks.Context(), ListWait)
			changed := in.Fetch(ctx, list)
			if list == Resources && in.Fetch(ctx, Templates) || changed {
				in.set.clients.ListChanged(in, list.Capability)
			}
			cancel()
			time.Sleep(MergeChanges)
		}
	})
}
