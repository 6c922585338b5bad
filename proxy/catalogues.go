package proxy

import (
	"context"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"github.com/mcpgate/mcpgate/gate"
	"github.com/mcpgate/mcpgate/internal/identity"
)

// catalogues keeps each session's catalogue current. Sessions that see the same
// tools share one.
type catalogues struct {
	// version rises whenever any catalogue may be out of date.
	version atomic.Uint64
	changed chan struct{}
	// revision is the store's, when it was last looked at.
	revision atomic.Int64

	building sync.Mutex
	// built holds those made for builtFor, and older those for the version before.
	built, older map[string]*catalogue
	builtFor     uint64
}

// view is a session's catalogue as of a version.
type view struct {
	*catalogue
	version uint64
}

func (p *Proxy) invalidate() {
	p.version.Add(1)
	select {
	case p.changed <- struct{}{}:
	default:
	}
}

// catalogue returns what the session sees now, in one era.
func (s *session) catalogue(modern bool) *catalogue {
	p, slot := s.proxy, &s.views[eraIndex(modern)]
	v := slot.Load()
	if v != nil && v.followsStore {
		p.followStore()
	}
	version := p.version.Load()
	if v == nil || v.version != version {
		v = &view{p.catalogueFor(s.front.Principal, modern, version), version}
		slot.Store(v)
	}
	return v.catalogue
}

func eraIndex(modern bool) int {
	if modern {
		return 1
	}
	return 0
}

// followStore notices trust and accepted tools, in whichever process a person
// gave or revoked them. While the store is down, stored trust counts for nothing.
func (p *Proxy) followStore() {
	revision, err := p.desk.Revision(p.ctx)
	if err != nil {
		revision = -1
	}
	if p.revision.Load() == revision {
		return
	}
	p.building.Lock()
	defer p.building.Unlock()
	if p.revision.Load() == revision {
		return
	}
	for _, b := range p.settings.Load().backends {
		for _, in := range b.pool.all() {
			in.repin()
		}
	}
	p.invalidate()
	p.revision.Store(revision)
}

func (p *Proxy) catalogueFor(principal gate.Principal, modern bool, version uint64) *catalogue {
	settings := p.settings.Load()
	var sources []*source
	for _, b := range settings.backends {
		if !identity.Admits(b.Access, principal) {
			continue
		}
		in := b.pool.instance(lane{principal.Name, modern})
		sources = append(sources, &source{backend: b, instance: in, listing: in.listing.Load(), roots: in.knownRoots(), trusted: b.Trust || p.storedTrust(principal, b)})
	}
	key := keyOf(settings, sources)

	p.building.Lock()
	defer p.building.Unlock()
	if p.built == nil || version > p.builtFor {
		p.built, p.older, p.builtFor = map[string]*catalogue{}, p.built, version
	}
	c := p.built[key]
	if c == nil {
		c = p.older[key]
	}
	if c == nil {
		c = newCatalogue(settings, sources)
	}
	p.built[key] = c
	return c
}

func (p *Proxy) storedTrust(principal gate.Principal, b *backend) bool {
	if p.revision.Load() < 0 {
		return false
	}
	trusted, err := p.desk.Trusted(context.Background(), principal.Name, b.digest)
	if err != nil {
		p.revision.Store(-1) // so that it is asked again once the store answers
	}
	return trusted && err == nil
}

// How long after its start a server is waited for.
const (
	helloWait    = 250 * time.Millisecond
	listWait     = 8 * time.Second
	lastSeenWait = time.Second // if there is a list from before to serve
)

// settled returns the session's catalogue once its servers have listed their
// tools, failed, or been given limit since their start. It calls waiting first
// if it has to wait.
func (s *session) settled(modern bool, limit time.Duration, waiting func() context.Context) *catalogue {
	for {
		c := s.catalogue(modern)
		for _, src := range c.sources {
			src.instance.settle(limit, waiting)
		}
		next := s.catalogue(modern)
		if slices.EqualFunc(c.sources, next.sources, func(a, b *source) bool { return a.instance == b.instance }) {
			return next
		}
	}
}

func (in *instance) settle(limit time.Duration, waiting func() context.Context) {
	for _, patience := range []time.Duration{min(lastSeenWait, limit), limit} {
		select {
		case <-in.tried:
			return
		default:
		}
		if left := patience - time.Since(in.born); left > 0 {
			select {
			case <-in.tried:
			case <-waiting().Done():
			case <-time.After(left):
			}
		}
		if in.listing.Load().id != 0 {
			return
		}
	}
}
