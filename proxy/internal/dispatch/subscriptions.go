package dispatch

import (
	"maps"
	"slices"
	"strings"
	"sync"

	"github.com/mcpgate/mcpgate/internal/wire"
	"github.com/mcpgate/mcpgate/proxy/internal/front"
	"github.com/mcpgate/mcpgate/proxy/internal/servers"
)

// maxResources bounds the resources of one subscription.
const maxResources = 5000

// subscriptions holds what one session has asked to hear of. It is safe for concurrent use.
type subscriptions struct {
	session *front.Session

	mu   sync.Mutex
	open []*subscription
}

// subscription is a subscriptions/listen request, or the whole session in the handshake era.
type subscription struct {
	request *front.Request // nil in the handshake era
	// filter is the request's; without one, every list is wanted.
	filter wire.JSON
	// acknowledged holds notifications back until the one that must come first has gone.
	acknowledged chan struct{}

	mu sync.Mutex
	// resources is by the URI that the client used.
	resources map[string]resource
}

// resource is a URI as its server spells it. The zero value is none.
type resource struct {
	instance *servers.Instance
	uri      string
}

func (l *subscription) modern() bool { return l.request != nil }

func (l *subscription) all() map[string]resource {
	l.mu.Lock()
	defer l.mu.Unlock()
	return maps.Clone(l.resources)
}

// replace has shown stand for next if it stands for old, and reports whether it did.
func (l *subscription) replace(shown string, old, next resource) bool {
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.resources[shown] != old || old.instance == nil && len(l.resources) >= maxResources {
		return false
	}
	if l.resources[shown] = next; next.instance == nil {
		delete(l.resources, shown)
	}
	return true
}

func (l *subscription) get(shown string) resource {
	l.mu.Lock()
	defer l.mu.Unlock()
	return l.resources[shown]
}

// covering returns the client's name for a server's resource if that is subscribed, or is part of one that is.
func (l *subscription) covering(updated resource) (name string) {
	l.mu.Lock()
	defer l.mu.Unlock()
	for shown, r := range l.resources {
		if r == updated {
			return shown
		} else if r.instance == updated.instance && strings.HasPrefix(updated.uri, strings.TrimSuffix(r.uri, "/")+"/") {
			name = updated.uri + strings.TrimPrefix(shown, r.uri) // with the tag, if it has one
		}
	}
	return name
}

func (subs *subscriptions) all() []*subscription {
	subs.mu.Lock()
	defer subs.mu.Unlock()
	return slices.Clone(subs.open)
}

func (subs *subscriptions) add(l *subscription) {
	subs.mu.Lock()
	defer subs.mu.Unlock()
	subs.open = append(subs.open, l)
}

func (subs *subscriptions) remove(l *subscription) {
	subs.mu.Lock()
	defer subs.mu.Unlock()
	subs.open = slices.DeleteFunc(subs.open, func(other *subscription) bool { return other == l })
}

// ofSession returns the one subscription of the handshake era, and opens it if need be.
func (subs *subscriptions) ofSession() *subscription {
	subs.mu.Lock()
	defer subs.mu.Unlock()
	if i := slices.IndexFunc(subs.open, func(l *subscription) bool { return !l.modern() }); i >= 0 {
		return subs.open[i]
	}
	l := &subscription{resources: map[string]resource{}}
	subs.open = append(subs.open, l)
	return l
}

func (subs *subscriptions) notify(l *subscription, method string, params wire.JSON) {
	if l.modern() {
		<-l.acknowledged
		l.request.Notify(method, params.WithMeta(wire.MetaSubscription, l.request.ID()))
	} else {
		subs.session.Notify(method, params)
	}
}

func (subs *subscriptions) listChanged(modern bool, list string) {
	for _, l := range subs.all() {
		if l.modern() == modern && (!modern || l.filter.Get(list+"ListChanged").IsTrue()) {
			subs.notify(l, "notifications/"+list+"/list_changed", nil)
		}
	}
}

func (subs *subscriptions) resourceUpdated(in *servers.Instance, params wire.JSON) {
	for _, l := range subs.all() {
		if shown := l.covering(resource{in, params.Get("uri").Text()}); shown != "" {
			subs.notify(l, "notifications/resources/updated", params.WithText("uri", shown))
		}
	}
}
