package dispatch

import (
	"context"
	"errors"

	"github.com/mcpgate/mcpgate/internal/wire"
	"github.com/mcpgate/mcpgate/proxy/internal/front"
	"github.com/mcpgate/mcpgate/proxy/internal/servers"
	"github.com/mcpgate/mcpgate/proxy/internal/upstream"
	"github.com/mcpgate/mcpgate/proxy/internal/views"
)

// listen serves subscriptions/listen until the client cancels it.
func (s *session) listen(r *front.Request) {
	ctx, asked := r.Detach(), r.Params.Get("notifications")
	if asked.Get("taskIds") != nil && !checkTasksDeclared(r) {
		return
	}
	l := &subscription{request: r, filter: wire.Empty, acknowledged: make(chan struct{}), resources: map[string]resource{}}
	defer s.stopListening(l)
	for _, key := range []string{"toolsListChanged", "promptsListChanged", "resourcesListChanged"} {
		if asked.Get(key).IsTrue() {
			l.filter = l.filter.With(key, wire.True)
		}
	}
	var uris []wire.JSON
	for uri := range asked.Get("resourceSubscriptions").Elements() {
		if s.addResource(r, l, uri.Text()) == nil {
			uris = append(uris, uri)
		}
	}
	if uris != nil {
		l.filter = l.filter.With("resourceSubscriptions", wire.Array(uris...))
	}
	for _, src := range s.viewer(r).Now().Sources {
		src.Instance.Touch()
	}
	s.viewer(r).WatchTools()
	s.subscriptions.add(l) // from here until the acknowledgement, whoever notifies l waits
	r.Notify("notifications/subscriptions/acknowledged", wire.Object("notifications", l.filter).WithMeta(wire.MetaSubscription, r.ID()))
	close(l.acknowledged)
	s.announceTools()
	select {
	case <-ctx.Done():
	case <-s.admission.Context().Done():
		r.Reply(wire.Empty.WithMeta(wire.MetaSubscription, r.ID()))
	}
}

func (s *session) stopListening(l *subscription) {
	s.subscriptions.remove(l)
	for shown := range l.all() {
		s.removeResource(l, shown)
	}
}

func (s *session) subscribe(r *front.Request) {
	l, uri := s.subscriptions.ofSession(), r.Params.Get("uri").Text()
	if r.Detach(); r.Method == "resources/unsubscribe" {
		s.removeResource(l, uri)
	} else if err := s.addResource(r, l, uri); err != nil {
		r.Fail(&wire.Error{Raw: s.Masker.JSON(wire.AsError(s.Servers.ForCaller(err)).Raw)})
		return
	}
	r.Reply(wire.Empty)
}

func (s *session) addResource(r *front.Request, l *subscription, shown string) error {
	src, uri := s.viewer(r).FindResource(r, shown)
	if src == nil {
		return resourceNotFound(shown)
	}
	ctx, cancel := context.WithTimeout(r.Detach(), src.Timeout)
	defer cancel()
	server, err := src.Instance.Await(ctx)
	if err != nil {
		return err
	}
	if err = l.subscribe(ctx, server, shown, resource{}, resource{src.Instance, uri}); err == nil && l.get(shown).instance == nil {
		return errors.New("too many subscriptions; end some first")
	}
	return err
}

// subscribe has shown stand for next, on server, if it stands for old.
func (l *subscription) subscribe(ctx context.Context, server *upstream.Server, shown string, old, next resource) error {
	if !l.replace(shown, old, next) {
		return nil
	}
	next.instance.Touch()
	err := server.Subscribe(ctx, next.uri)
	if err != nil {
		l.replace(shown, next, resource{})
	}
	return err
}

func (s *session) removeResource(l *subscription, shown string) {
	r := l.get(shown)
	if r.instance == nil || !l.replace(shown, r, resource{}) {
		return
	}
	if server := r.instance.Server(); server != nil {
		ctx, cancel := context.WithTimeout(s.Tasks.Context(), servers.ListWait)
		defer cancel()
		server.Unsubscribe(ctx, r.uri)
	}
}

// moveSubscriptions follows a reload: what was subscribed on a server that has been
// replaced is subscribed on its successor.
func (s *session) moveSubscriptions() {
	for _, l := range s.subscriptions.all() {
		for shown, r := range l.all() {
			to := s.viewer(l.request).Now().Source(func(src *views.Source) bool { return src.Name == r.instance.Name })
			if to == nil || to.Instance.Pool == r.instance.Pool {
				continue
			}
			ctx, cancel := context.WithTimeout(s.admission.Context(), to.StartTimeout)
			if server, _ := to.Instance.Await(ctx); server != nil { // one that is down subscribes when it comes up
				if err := l.subscribe(ctx, server, shown, r, resource{to.Instance, r.uri}); err != nil {
					to.Instance.Log.Debug("subscription not restored", "error", err)
				}
			}
			cancel()
		}
	}
}
