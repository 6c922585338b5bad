// Package views merges the servers into the one that a client sees: its lists, and
// which server each name or URI leads to. A [Viewer] keeps a session's [View] current.
package views

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"sync"
	"sync/atomic"

	"github.com/mcpgate/mcpgate/annotations"
	"github.com/mcpgate/mcpgate/gate"
	"github.com/mcpgate/mcpgate/internal/approval"
	"github.com/mcpgate/mcpgate/internal/catalog"
	"github.com/mcpgate/mcpgate/internal/compiled"
	"github.com/mcpgate/mcpgate/internal/identity"
	"github.com/mcpgate/mcpgate/proxy/internal/servers"
)

// Cache makes views, and feeds the registry. Sessions that see the same tools share
// one view. It is safe for concurrent use.
type Cache struct {
	servers   *servers.Set
	approvals *approval.Service
	levels    *catalog.Levels
	// borrows means that levels is another Cache's to feed.
	borrows bool
	// watched means that someone reads the registry between calls.
	watched atomic.Bool
	// revision is the store's, when it was last looked at, or -1 while it is down.
	revision atomic.Int64

	mu sync.Mutex
	// built holds the views made for version, and older those for the one before.
	built, older map[string]*View
	version      uint64
}

// NewCache returns an empty Cache. It reads the registry of parent, or with nil has its own.
func NewCache(set *servers.Set, approvals *approval.Service, parent *Cache) *Cache {
	if parent != nil {
		return &Cache{servers: set, approvals: approvals, levels: parent.levels, borrows: true}
	}
	return &Cache{servers: set, approvals: approvals, levels: catalog.NewLevels()}
}

// Registry returns the registry, which [Cache.Refresh] keeps current from now on.
func (c *Cache) Registry() *annotations.Registry {
	c.watched.Store(true)
	c.Refresh()
	return c.levels.Registry
}

// Refresh brings the registry up to date, if anybody could tell. A call does so for itself.
func (c *Cache) Refresh() {
	if c.watched.Load() {
		c.mu.Lock()
		defer c.mu.Unlock()
		c.advance()
	}
}

// advance needs c.mu. After a change it feeds the registry, and lets unused views go.
func (c *Cache) advance() {
	version := c.servers.Version()
	if version == c.version {
		return
	}
	c.built, c.older, c.version = map[string]*View{}, c.built, version
	if c.borrows {
		return
	}
	running := c.servers.Running()
	var sources []*Source
	for i, pool := range running.Pools {
		sources = append(sources, everySource(running.Config.Enabled[i], pool)...)
	}
	c.levels.Feed(c.shared(running.Config, sources).Catalog)
}

// everySource has each tool that any instance lists, once. Usually that takes one source,
// and a client's view is the same. An instance that sleeps may be out of date, so it comes last.
func everySource(server *compiled.Server, pool *servers.Pool) (sources []*Source) {
	var awake, asleep []*servers.Instance
	for _, in := range pool.Instances() {
		if in.Server() != nil {
			awake = append(awake, in)
		} else {
			asleep = append(asleep, in)
		}
	}
	seen := map[string]bool{}
	for _, in := range append(awake, asleep...) {
		src := newSource(server, in, server.Trust)
		if sources != nil {
			src.Definitions = slices.DeleteFunc(slices.Clone(src.Definitions), func(d catalog.Definition) bool { return seen[d.Name] })
		}
		for _, d := range src.Definitions {
			seen[d.Name] = true
		}
		if sources == nil || len(src.Definitions) > 0 {
			sources = append(sources, src)
		}
	}
	return sources
}

// shared needs c.mu.
func (c *Cache) shared(cfg *compiled.Config, sources []*Source) *View {
	key := fmt.Appendf(nil, "%p", cfg)
	for _, src := range sources {
		key = fmt.Appendf(key, " %p:%d:%t:%q:%s", src.Instance, src.Listing.ID, src.Trusted, src.Roots, src.Place.Digest)
	}
	v := cmp.Or(c.built[string(key)], c.older[string(key)])
	if v == nil {
		v = newView(cfg, c.levels, sources)
	}
	c.built[string(key)] = v
	return v
}

// viewFor starts the instances that a principal's client of an era needs.
func (c *Cache) viewFor(who gate.Principal, modern bool) *View {
	running := c.servers.Running()
	var sources []*Source
	for i, server := range running.Config.Enabled {
		if identity.Admits(server.Access, who) {
			in := running.Pools[i].Instance(who.Name, modern)
			sources = append(sources, newSource(server, in, server.Trust || c.storedTrust(who, server)))
		}
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	c.advance()
	return c.shared(running.Config, sources)
}

func (c *Cache) storedTrust(who gate.Principal, server *compiled.Server) bool {
	if c.revision.Load() < 0 {
		return false
	}
	trusted, err := c.approvals.Trusted(context.Background(), who.Name, server.Program)
	if err != nil {
		c.revision.Store(-1) // so that it is asked again once the store answers
	}
	return trusted && err == nil
}

// followStore notices trust and accepted tools, in whichever process a person
// gave or revoked them. While the store is down, stored trust counts for nothing.
func (c *Cache) followStore() {
	revision, err := c.approvals.Revision(context.Background())
	if err != nil {
		revision = -1
	}
	if c.revision.Load() == revision {
		return
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.revision.Load() == revision {
		return
	}
	for _, in := range c.servers.Instances() {
		in.Repin()
	}
	c.servers.Invalidate()
	c.revision.Store(revision)
}
