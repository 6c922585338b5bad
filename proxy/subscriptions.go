package proxy

import (
	"context"
	"crypto/sha256"
	"errors"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/mcpgate/mcpgate/internal/wire"
	"github.com/mcpgate/mcpgate/proxy/internal/front"
)

// mergeChanges is the least time between two notices of one kind of change.
const mergeChanges = 20 * time.Millisecond

// listener is a client's wish to hear of changes: a subscriptions/listen request,
// or the whole session in the handshake era. session.mu guards it.
type listener struct {
	request *front.Request // nil in the handshake era
	// filter is the request's; without one, every list is wanted.
	filter wire.JSON
	// acknowledged holds notifications back until the one that must come first has gone.
	acknowledged chan struct{}
	// watched holds the resources by the URI that the client used.
	watched map[string]watched
}

type watched struct {
	instance *instance
	uri      string
}

func (l *listener) modern() bool { return l.request != nil }

func (l *listener) wants(list string) bool {
	return !l.modern() || l.filter.Get(list+"ListChanged").IsTrue()
}

func (s *session) tell(l *listener, method string, params wire.JSON) {
	if l.modern() {
		<-l.acknowledged
		l.request.Notify(method, params.WithMeta(wire.MetaSubscription, l.request.ID()))
	} else {
		s.front.Notify(method, params)
	}
}

// ownListener returns the listener of a session of the handshake era.
func (s *session) ownListener() *listener {
	s.mu.Lock()
	defer s.mu.Unlock()
	for l := range s.listeners {
		if !l.modern() {
			return l
		}
	}
	l := &listener{watched: map[string]watched{}}
	s.listeners[l] = struct{}{}
	return l
}

func (s *session) allListeners() []*listener {
	s.mu.Lock()
	defer s.mu.Unlock()
	return slices.Collect(maps.Keys(s.listeners))
}

// listen serves subscriptions/listen until the client cancels it.
func (s *session) listen(r *front.Request) {
	ctx, asked := r.Detach(), r.Params.Get("notifications")
	if asked.Get("taskIds") != nil && !checkTasksDeclared(r) {
		return
	}
	l := &listener{request: r, filter: wire.Empty, acknowledged: make(chan struct{}), watched: map[string]watched{}}
	defer s.stopListening(l)
	for _, key := range []string{"toolsListChanged", "promptsListChanged", "resourcesListChanged"} {
		if asked.Get(key).IsTrue() {
			l.filter = l.filter.With(key, wire.True)
		}
	}
	var uris []wire.JSON
	for uri := range asked.Get("resourceSubscriptions").Elements() {
		if s.watch(r, l, uri.Text()) == nil {
			uris = append(uris, uri)
		}
	}
	if uris != nil {
		l.filter = l.filter.With("resourceSubscriptions", wire.Array(uris...))
	}
	c := s.catalogue(true)
	for _, src := range c.sources {
		src.instance.lastUsed.Store(time.Now().UnixNano()) // so that it is not stopped as unused
	}
	s.mu.Lock()
	s.listeners[l] = struct{}{}
	if s.toolsSeen[1] == [sha256.Size]byte{} {
		s.toolsSeen[1] = c.digest()
	}
	s.mu.Unlock()
	r.Notify("notifications/subscriptions/acknowledged", wire.Object("notifications", l.filter).WithMeta(wire.MetaSubscription, r.ID()))
	close(l.acknowledged)
	s.announceTools(true)
	select {
	case <-ctx.Done():
	case <-s.ctx.Done():
		r.Reply(wire.Empty.WithMeta(wire.MetaSubscription, r.ID()))
	}
}

func (s *session) stopListening(l *listener) {
	s.mu.Lock()
	delete(s.listeners, l)
	uris := slices.Collect(maps.Keys(l.watched))
	s.mu.Unlock()
	for _, uri := range uris {
		s.unwatch(l, uri)
	}
}

func (s *session) subscribe(r *front.Request) {
	if err := s.watch(r, s.ownListener(), r.Params.Get("uri").Text()); err != nil {
		r.Fail(&wire.Error{Raw: s.proxy.masker.JSON(wire.AsError(s.proxy.settings.Load().shownFailure(err)).Raw)})
		return
	}
	r.Reply(wire.Empty)
}

func (s *session) unsubscribe(r *front.Request) {
	r.Detach()
	s.unwatch(s.ownListener(), r.Params.Get("uri").Text())
	r.Reply(wire.Empty)
}

func (s *session) watch(r *front.Request, l *listener, shown string) error {
	src, uri := s.findResource(r, shown)
	if src == nil {
		return resourceNotFound(shown)
	}
	ctx, cancel := context.WithTimeout(r.Detach(), src.Timeout)
	defer cancel()
	in := src.instance
	server, err := in.await(ctx)
	if err != nil {
		return err
	}
	s.mu.Lock()
	_, already := l.watched[shown]
	full := len(l.watched) >= maxRecent
	if !already && !full {
		l.watched[shown] = watched{in, uri}
	}
	s.mu.Unlock()
	if already {
		return nil
	} else if full {
		return errors.New("too many subscriptions; end some first")
	}
	in.lastUsed.Store(time.Now().UnixNano())
	if err = server.Subscribe(ctx, uri); err != nil {
		s.mu.Lock()
		defer s.mu.Unlock()
		delete(l.watched, shown)
	}
	return err
}

func (s *session) unwatch(l *listener, shown string) {
	s.mu.Lock()
	w, ok := l.watched[shown]
	delete(l.watched, shown)
	s.mu.Unlock()
	if !ok {
		return
	}
	if server := w.instance.server.Load(); server != nil {
		ctx, cancel := context.WithTimeout(s.proxy.ctx, listWait)
		defer cancel()
		server.Unsubscribe(ctx, w.uri)
	}
}

// moveWatches follows a reload: what was watched on a server that has been replaced
// is watched on its successor.
func (s *session) moveWatches() {
	for _, l := range s.allListeners() {
		s.mu.Lock()
		all := maps.Clone(l.watched)
		s.mu.Unlock()
		for shown, w := range all {
			for _, src := range s.catalogue(l.modern()).sources {
				if src.Name == w.instance.pool.server.Name && src.pool != w.instance.pool {
					s.moveWatch(l, shown, w, src.instance)
				}
			}
		}
	}
}

func (s *session) moveWatch(l *listener, shown string, w watched, to *instance) {
	ctx, cancel := context.WithTimeout(s.ctx, to.pool.server.StartTimeout)
	defer cancel()
	server, _ := to.await(ctx) // one that is down subscribes when it comes up
	s.mu.Lock()
	wanted := server != nil && l.watched[shown] == w
	if wanted {
		l.watched[shown] = watched{to, w.uri}
	}
	s.mu.Unlock()
	if !wanted {
		return
	}
	to.lastUsed.Store(time.Now().UnixNano())
	if err := server.Subscribe(ctx, w.uri); err != nil {
		to.log.Debug("subscription not restored", "error", err)
		s.mu.Lock()
		defer s.mu.Unlock()
		delete(l.watched, shown)
	}
}

// resourceUpdated tells those who watch the resource, or one that it is part of.
func (s *session) resourceUpdated(in *instance, params wire.JSON) {
	uri := params.Get("uri").Text()
	told := map[*listener]string{}
	s.mu.Lock()
	for l := range s.listeners {
		for shown, w := range l.watched {
			if w.instance != in {
				continue
			}
			if w.uri == uri {
				told[l] = shown
			} else if _, exact := told[l]; !exact && strings.HasPrefix(uri, strings.TrimSuffix(w.uri, "/")+"/") {
				told[l] = uri + strings.TrimPrefix(shown, w.uri) // with the tag, if it has one
			}
		}
	}
	s.mu.Unlock()
	for l, shown := range told {
		s.tell(l, "notifications/resources/updated", renamed(params, "uri", shown))
	}
}
