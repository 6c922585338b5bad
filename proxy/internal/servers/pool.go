package servers

import (
	"context"
	"slices"
	"sync"

	"github.com/mcpgate/mcpgate/config"
)

// instanceKey says which of a server's instances serves a client.
type instanceKey struct {
	principal string
	modern    bool
}

// Pool holds the running instances of one server. Usually there is one. A server
// that speaks both eras behaves differently in each, so it gets an instance for
// each era in use; with per_principal, each principal gets their own.
type Pool struct {
	set     *Set
	server  config.Server
	program string
	origin  string // see [place.Origin]
	// after, if set, is closed when the pool that this one replaces has stopped.
	after <-chan struct{}

	mu        sync.Mutex
	instances map[instanceKey]*Instance
	oldest    []*Instance // the same, in order
	lastSeen  *Listing
	bothEras  bool
	closed    bool
}

// Instance returns the one that serves a principal's client of an era, and starts it if it is new.
func (p *Pool) Instance(principal string, modern bool) *Instance {
	p.mu.Lock()
	defer p.mu.Unlock()
	key := instanceKey{modern: modern || !p.bothEras}
	if p.server.PerPrincipal {
		key.principal = principal
	}
	in := p.instances[key]
	if in != nil {
		return in
	}
	in = newInstance(p, key)
	p.instances[key], p.oldest = in, append(p.oldest, in)
	after := p.after
	if first := p.instances[instanceKey{key.principal, true}]; !key.modern && first != nil && first.lastUsed.Load() == 0 {
		after = first.sleep(p.set.tasks.Context()) // it only served to find out the eras
	}
	if !p.closed {
		in.start(after)
	}
	return in
}

// Instances returns them all, oldest first.
func (p *Pool) Instances() []*Instance {
	p.mu.Lock()
	defer p.mu.Unlock()
	return slices.Clone(p.oldest)
}

// Origin is the [place.Origin] of the config that the pool was started from.
func (p *Pool) Origin() string { return p.origin }

// listed notes what one instance found out, for those that start later.
func (p *Pool) listed(l *Listing) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.lastSeen = l
	p.bothEras = p.bothEras || l.BothEras && p.set.Client().Modern
}

func (p *Pool) lastListing() *Listing {
	p.mu.Lock()
	defer p.mu.Unlock()
	return p.lastSeen
}

// close stops every instance, giving calls until ctx ends to finish.
func (p *Pool) close(ctx context.Context) {
	p.mu.Lock()
	p.closed = true
	p.mu.Unlock()
	var stopped []<-chan struct{}
	for _, in := range p.Instances() {
		stopped = append(stopped, in.close(ctx))
	}
	for _, done := range stopped {
		<-done
	}
}
