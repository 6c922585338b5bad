package proxy

import (
	"context"
	"slices"
	"time"

	"github.com/mcpgate/mcpgate/gate"
	"github.com/mcpgate/mcpgate/internal/machine"
	"github.com/mcpgate/mcpgate/internal/wire"
	"github.com/mcpgate/mcpgate/proxy/internal/front"
	"github.com/mcpgate/mcpgate/proxy/internal/upstream"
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

// takeRoots gets the roots that come with a modern call, or that its server still
// waits for, and reports whether the call must be routed again to be judged by them.
func (in *instance) takeRoots(r *front.Request) (changed bool, err error) {
	if !r.Client.Modern {
		return false, nil
	}
	before := in.rootDirs.Load()
	if err := in.noteCarriedRoots(r); err != nil {
		return false, err
	}
	if server := in.server.Load(); server != nil && r.Session.Sole {
		in.fetchRootsLate(r, server)
	}
	return in.rootDirs.Load() != before, nil
}

// noteCarriedRoots notes the roots in a request's own answers, which only a modern server gets.
func (in *instance) noteCarriedRoots(r *front.Request) error {
	return in.noteAnsweredRoots(nil, r.Params.Get("inputResponses"))
}

// noteAnsweredRoots ignores roots that the server will not get, as they could push out those that it has.
func (in *instance) noteAnsweredRoots(question, responses wire.JSON) error {
	l := in.listing.Load()
	reach := l.live && l.hello.Modern
	for _, request := range question.Get("inputRequests").Members() {
		reach = reach || request.Get("method").Is(methodRoots)
	}
	if !reach {
		return nil
	}
	return in.noteRoots(responses)
}

// maxRoots bounds the roots that an instance is taken to have.
const maxRoots = 64

// noteRoots looks at a client's answers before the server gets them. A server may
// base relative paths on its roots, so the gate must try those too.
func (in *instance) noteRoots(responses wire.JSON) error {
	var given []string
	for _, response := range responses.Members() {
		for root := range response.Get("roots").Elements() {
			if dir := machine.FilePath(root.Get("uri").Text()); dir != "" && !slices.Contains(given, dir) {
				given = append(given, dir)
			}
			if len(given) > maxRoots {
				return wire.Errorf(wire.CodeInvalidParams, "mcpgate can judge paths by %d roots at most; give fewer", maxRoots)
			}
		}
	}
	if given == nil {
		return nil
	}
	in.mu.Lock()
	defer in.mu.Unlock()
	known := in.knownRoots()
	if !slices.ContainsFunc(given, func(dir string) bool { return !slices.Contains(known, dir) }) {
		return nil
	}
	for _, dir := range known {
		if len(given) < maxRoots && !slices.Contains(given, dir) {
			given = append(given, dir)
		}
	}
	in.rootDirs.Store(&given)
	if !in.proxy.settings.Load().team { // a member's roots are on another machine, or not theirs to have read
		in.proxy.finder.Cover(given...)
	}
	in.proxy.invalidate()
	return nil
}

func (in *instance) knownRoots() []string {
	if dirs := in.rootDirs.Load(); dirs != nil {
		return *dirs
	}
	return nil
}

// Ask implements [upstream.Listener]. Roots that a server gets in the middle of a
// call can change what the call's paths mean, so it is judged again first.
func (c *call) Ask(ctx context.Context, question wire.JSON) (wire.JSON, error) {
	responses, err := c.relay.Ask(ctx, question)
	if err != nil || slices.Equal(c.instance.knownRoots(), c.tool.source.roots) {
		return responses, err
	}
	t := c.session.catalogue(c.request.Client.Modern).byName[c.name]
	if t == nil {
		return nil, wire.Errorf(wire.CodeInternal, "mcpgate: the tool has gone")
	}
	now := t.gate.Decide(gate.Call{Arguments: c.arguments, Principal: c.session.front.Principal, Grants: c.grants, Disk: &machine.Disk{}})
	if !now.Runs() && (c.approved == nil || c.approved.StaleReason(c.question(t, now)) != "") {
		return nil, wire.Errorf(wire.CodeInternal, "mcpgate kept the client's roots from the server: with them the call is no longer allowed. Make it again, with absolute paths.")
	}
	return responses, nil
}

func (in *instance) fetchRootsLate(r *front.Request, server *upstream.Server) {
	in.mu.Lock()
	wanted := in.roots.wanted
	in.roots.wanted = false
	in.mu.Unlock()
	if !wanted {
		return
	}
	const key = "roots"
	responses, err := r.Ask(r.Detach(), wire.InputRequired(key, methodRoots, wire.Empty))
	if err != nil || responses.Get(key) == nil || in.noteRoots(responses) != nil {
		return
	}
	given := make(chan struct{}, 1)
	in.mu.Lock()
	in.roots.result, in.roots.given = responses.Get(key), given
	in.mu.Unlock()
	server.Notify("notifications/roots/list_changed", nil)
	select {
	case <-given:
		time.Sleep(50 * time.Millisecond) // nothing says when the server has applied them
	case <-time.After(time.Second):
	}
}
