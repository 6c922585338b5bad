package views

import (
	"context"
	"sync"

	"github.com/mcpgate/mcpgate/internal/names"
	"github.com/mcpgate/mcpgate/internal/wire"
	"github.com/mcpgate/mcpgate/proxy/internal/servers"
)

// Entry is a prompt, a resource or a template as clients see it.
type Entry struct {
	servers.Item
	From *Source
	// shown is its name or URI for clients.
	shown string
}

// fetch lists on every server at once, and waits for none longer than [servers.ListWait].
// With missing, it skips the lists that it has.
func (w *Viewer) fetch(wait Waiter, missing bool, lists ...*servers.List) *View {
	v := w.Settled(wait, servers.ListWait)
	var fetching sync.WaitGroup
	for _, src := range v.Sources {
		limit := src.Instance.FetchWait()
		for _, list := range lists {
			if _, fetched := src.Instance.Items(list); limit <= 0 || fetched && missing || !src.Listing.Has(list.Capability) {
				continue
			}
			ctx, cancel := context.WithTimeout(wait.Detach(), limit)
			fetching.Go(func() {
				defer cancel()
				src.Instance.Fetch(ctx, list)
			})
		}
	}
	fetching.Wait()
	return v
}

// merged joins the servers' lists of one kind, as last fetched.
func (v *View) merged(list *servers.List) (entries []Entry) {
	owners := map[string]int{}
	var named []names.Item
	for _, src := range v.Sources {
		items, _ := src.Instance.Items(list)
		for _, it := range items {
			entries = append(entries, Entry{it, src, it.ID})
			if owners[it.ID]++; list == servers.Prompts {
				named = append(named, names.Item{Server: src.Name, Prefix: src.Prefix, Name: it.ID})
			}
		}
	}
	for i, name := range names.Assign(named, v.Catalog.Config.MaxName) {
		entries[i].shown = name
	}
	for i, e := range entries {
		if list != servers.Prompts && owners[e.ID] > 1 {
			entries[i].shown = tagged(e.ID, e.From.Name)
		}
	}
	return entries
}

// List returns the result of a list's method.
func (w *Viewer) List(wait Waiter, list *servers.List) wire.JSON {
	var listed []wire.JSON
	for _, e := range w.fetch(wait, false, list).merged(list) {
		listed = append(listed, e.Raw.WithText(list.ID, e.shown))
	}
	return wire.Object(list.Key, wire.Array(listed...))
}

// FindPrompt looks in the lists that we have, and then in fresh ones.
func (w *Viewer) FindPrompt(wait Waiter, name string) (Entry, *wire.Error) {
	for _, missing := range []bool{true, false} {
		for _, e := range w.fetch(wait, missing, servers.Prompts).merged(servers.Prompts) {
			if e.shown == name {
				return e, nil
			}
		}
	}
	return Entry{}, wire.Errorf(wire.CodeInvalidParams, "Unknown prompt: %s", wire.Visible(name))
}
