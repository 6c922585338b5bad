package proxy

import (
	"context"
	"maps"
	"slices"
	"sync"

	"github.com/mcpgate/mcpgate/config"
)

// lane says which of a server's instances serves a client.
type lane struct {
	principal string
	modern    bool
}

// pool holds the running instances of one server. Usually there is one. A server
// that speaks both eras behaves differently in each, so it gets an instance for
// each era in use; with per_principal, each principal gets their own.
type pool struct {
	proxy  *Proxy
	server config.Server
	digest string
	origin string // see [place.Origin]
	// after, if set, is closed when the pool that this one replaces has stopped.
	after <-chan struct{}

	mu        sync.Mutex
	instances map[lane]*instance
	lastSeen  *listing
	bothEras  bool
	closed    bool
}

// instance returns the instance for a lane, and starts it if it is new.
func (pl *pool) instance(l lane) *instance {
	pl.mu.Lock()
	defer pl.mu.Unlock()
	if !pl.server.PerPrincipal {
		l.principal = ""
	}
	l.modern = l.modern || !pl.bothEras
	in := pl.instances[l]
	if in != nil {
		return in
	}
	in = newInstance(pl, l)
	pl.instances[l] = in
	after := pl.after
	if first := pl.instances[lane{l.principal, true}]; !l.modern && first != nil && first.lastUsed.Load() == 0 {
		after = first.sleep(pl.proxy.ctx) // it only served to find out the eras
	}
	if !pl.closed {
		in.start(after)
	}
	return in
}

// listed notes what one instance found out, for those that start later.
func (pl *pool) listed(l *listing) {
	pl.mu.Lock()
	defer pl.mu.Unlock()
	pl.lastSeen = l
	pl.bothEras = pl.bothEras || l.hello.BothEras && pl.proxy.greeting.Load().Modern
}

func (pl *pool) anyListing() *listing {
	pl.mu.Lock()
	defer pl.mu.Unlock()
	return pl.lastSeen
}

func (pl *pool) all() []*instance {
	pl.mu.Lock()
	defer pl.mu.Unlock()
	return slices.Collect(maps.Values(pl.instances))
}

// close stops every instance, giving calls until ctx ends to finish.
func (pl *pool) close(ctx context.Context) {
	pl.mu.Lock()
	pl.closed = true
	pl.mu.Unlock()
	var stopped []<-chan struct{}
	for _, in := range pl.all() {
		stopped = append(stopped, in.close(ctx))
	}
	for _, done := range stopped {
		<-done
	}
}
