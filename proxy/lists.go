package proxy

import (
	"bytes"
	"context"
	"slices"
	"sync"
	"time"

	"github.com/mcpgate/mcpgate/internal/names"
	"github.com/mcpgate/mcpgate/internal/wire"
	"github.com/mcpgate/mcpgate/proxy/internal/front"
)

// toolsTTL is how old a silent server's tools may be before a client's listing
// has them fetched again.
const toolsTTL = 30 * time.Second

func (s *session) listTools(r *front.Request) {
	if !checkCursor(r) {
		return
	}
	modern := r.Client.Modern
	for _, src := range s.settled(modern, listWait, r.Detach).sources {
		src.instance.freshenTools(r.Detach)
	}
	c := s.catalogue(modern)
	r.Reply(c.list[eraIndex(modern)]())
	s.sawTools(modern, c)
}

// checkCursor refuses a cursor: our lists have one page, so we gave none.
func checkCursor(r *front.Request) bool {
	if r.Params.Get("cursor").Text() != "" {
		r.Fail(wire.Errorf(wire.CodeInvalidParams, "Invalid cursor: list again without one"))
		return false
	}
	return true
}

// freshenTools briefly waits for a change that the server has announced. One that
// announces none is asked again from time to time, as its clients would.
func (in *instance) freshenTools(waiting func() context.Context) {
	server := in.server.Load()
	if server == nil || !server.Running() {
		return
	}
	announces := in.listing.Load().hello.Capabilities.Get("tools").Get("listChanged").IsTrue()
	if !announces && time.Since(time.Unix(0, in.listedAt.Load())) > toolsTTL && !server.Busy() {
		server.Relist()
	}
	if !server.Ready() {
		ctx, cancel := context.WithTimeout(waiting(), lastSeenWait)
		defer cancel()
		_ = server.Await(ctx) // the list last seen will do
	}
}

// listKind is a list other than the tools. These are not judged, so they are
// fetched whenever a client asks, and kept only for routing and for bad times.
type listKind int

const (
	prompts listKind = iota
	resources
	templates
)

var listKinds = [...]struct{ capability, method, key, id string }{
	prompts:   {"prompts", "prompts/list", "prompts", "name"},
	resources: {"resources", "resources/list", "resources", "uri"},
	templates: {"resources", "resources/templates/list", "resourceTemplates", "uriTemplate"},
}

// otherLists is an instance's lists by kind. instance.mu guards it.
type otherLists [len(listKinds)]struct {
	items   []item
	fetched bool
	// checking means that a change notice is being looked into; again, that another came.
	checking, again bool
}

// item is a prompt, a resource or a template, and what identifies it.
type item struct {
	id  string
	raw wire.JSON
}

func (in *instance) items(kind listKind) (items []item, fetched bool) {
	in.mu.Lock()
	defer in.mu.Unlock()
	return in.others[kind].items, in.others[kind].fetched
}

// fetch lists afresh, and reports whether that made a difference.
func (in *instance) fetch(ctx context.Context, kind listKind) (changed bool) {
	k := listKinds[kind]
	server, err := in.await(ctx)
	var sent []wire.JSON
	if err == nil {
		sent, err = server.List(ctx, k.capability, k.method, k.key)
	}
	if err != nil {
		in.log.Debug("serving the list last seen", "method", k.method, "error", err)
		return false
	}
	var items []item
	seen := map[string]bool{"": true}
	for _, raw := range sent {
		if id := raw.Get(k.id).Text(); !seen[id] {
			seen[id], items = true, append(items, item{id, in.proxy.masker.JSON(raw)})
		}
	}
	in.mu.Lock()
	defer in.mu.Unlock()
	list := &in.others[kind]
	changed = !list.fetched || !slices.EqualFunc(list.items, items, func(a, b item) bool { return bytes.Equal(a.raw, b.raw) })
	list.items, list.fetched = items, true
	return changed
}

// otherListChanged tells clients of a change if there is one. Notices that come
// meanwhile are merged.
func (in *instance) otherListChanged(kind listKind) {
	in.mu.Lock()
	list := &in.others[kind]
	start := !list.checking
	list.checking, list.again = true, true
	in.mu.Unlock()
	again := func() bool {
		in.mu.Lock()
		defer in.mu.Unlock()
		list.checking, list.again = list.again, false
		return list.checking
	}
	if !start {
		return
	}
	in.proxy.spawn(func() {
		for again() {
			ctx, cancel := context.WithTimeout(in.proxy.ctx, listWait)
			changed := in.fetch(ctx, kind)
			if kind == resources && in.fetch(ctx, templates) || changed {
				in.proxy.announceOther(in, listKinds[kind].capability)
			}
			cancel()
			time.Sleep(mergeChanges)
		}
	})
}

// fetchAll lists on every server at once, and waits for none longer than listWait.
// With missing, it skips the lists that it has.
func (s *session) fetchAll(r *front.Request, missing bool, kinds ...listKind) *catalogue {
	c := s.settled(r.Client.Modern, listWait, r.Detach)
	var fetching sync.WaitGroup
	for _, src := range c.sources {
		in, wait := src.instance, listWait
		if server := in.server.Load(); server != nil && !server.Running() {
			in.missed.Store(true)
			if wait -= time.Since(in.born); in.lastFailure() != nil {
				continue
			}
		}
		for _, kind := range kinds {
			if _, fetched := in.items(kind); fetched && missing || !src.listing.hello.Has(listKinds[kind].capability) {
				continue
			}
			ctx, cancel := context.WithTimeout(r.Detach(), wait)
			fetching.Go(func() {
				defer cancel()
				in.fetch(ctx, kind)
			})
		}
	}
	fetching.Wait()
	return c
}

// entry is an item as clients see it.
type entry struct {
	item
	source *source
	// shown is its name or URI for clients.
	shown string
}

// merged joins the servers' lists of one kind, as last fetched.
func (c *catalogue) merged(kind listKind) (entries []entry) {
	owners := map[string]int{}
	var named []names.Item
	for _, src := range c.sources {
		items, _ := src.instance.items(kind)
		for _, it := range items {
			entries = append(entries, entry{it, src, it.id})
			if owners[it.id]++; kind == prompts {
				named = append(named, names.Item{Server: src.Name, Prefix: src.Prefix, Name: it.id})
			}
		}
	}
	for i, name := range names.Assign(named, c.settings.MaxName) {
		entries[i].shown = name
	}
	for i, e := range entries {
		if kind != prompts && owners[e.id] > 1 {
			entries[i].shown = tagged(e.id, e.source.Name)
		}
	}
	return entries
}

func (s *session) listOther(r *front.Request, kind listKind) {
	if !checkCursor(r) {
		return
	}
	k := listKinds[kind]
	var listed []wire.JSON
	for _, e := range s.fetchAll(r, false, kind).merged(kind) {
		if e.shown != e.id {
			e.raw = e.raw.With(k.id, wire.Quote(e.shown))
		}
		listed = append(listed, e.raw)
	}
	r.Reply(wire.Object(k.key, wire.Array(listed...)))
}

// find looks in the lists that we have, and then in fresh ones.
func (s *session) find(r *front.Request, kind listKind, shown string) (entry, bool) {
	for _, missing := range []bool{true, false} {
		for _, e := range s.fetchAll(r, missing, kind).merged(kind) {
			if e.shown == shown {
				return e, true
			}
		}
	}
	return entry{}, false
}
