package proxy

import (
	"time"

	"github.com/mcpgate/mcpgate/internal/front"
	"github.com/mcpgate/mcpgate/internal/upstream"
	"github.com/mcpgate/mcpgate/internal/wire"
)

// lateRoots lets a server of the handshake era have a modern client's roots. Such
// a client can be asked only during a request, so the server is refused at first,
// and told that the roots have changed once a request has brought them.
// instance.mu guards it.
type lateRoots struct {
	wanted bool
	result wire.JSON
	given  chan struct{}
}

func (in *instance) answerRootsLate(s *session, question wire.JSON) (responses wire.JSON, ok bool) {
	if !in.proxy.greeting.Load().Modern || s.front.Client().Version != "" {
		return nil, false
	}
	in.mu.Lock()
	defer in.mu.Unlock()
	for key, request := range question.Get("inputRequests").Members() {
		if !request.Get("method").Is(methodRoots) {
			continue
		}
		if in.roots.wanted = in.roots.result == nil; in.roots.wanted {
			return nil, false
		}
		select {
		case in.roots.given <- struct{}{}:
		default:
		}
		return wire.Object(key, in.roots.result), true
	}
	return nil, false
}

func (in *instance) fetchRootsLate(r *front.Request, server *upstream.Server) {
	if !r.Session.Sole || r.Method != "tools/call" {
		return
	}
	in.mu.Lock()
	wanted := in.roots.wanted
	in.roots.wanted = false
	in.mu.Unlock()
	if !wanted {
		return
	}
	const key = "roots"
	responses, err := r.Ask(r.Context(), wire.InputRequired(key, methodRoots, wire.Empty))
	if err != nil || responses.Get(key) == nil {
		return
	}
	given := make(chan struct{}, 1)
	in.mu.Lock()
	in.roots.result, in.roots.given = responses.Get(key), given
	in.mu.Unlock()
	server.Tell("notifications/roots/list_changed", nil)
	select {
	case <-given:
		time.Sleep(50 * time.Millisecond) // nothing says when the server has applied them
	case <-time.After(time.Second):
	}
}
