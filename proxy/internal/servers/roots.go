package servers

import (
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"github.com/mcpgate/mcpgate/internal/machine"
	"github.com/mcpgate/mcpgate/internal/wire"
)

const (
	// MethodRoots asks a client for its roots.
	MethodRoots = "roots/list"
	// maxRoots bounds the roots that an instance is taken to have.
	maxRoots = 64
)

// roots is what an instance has been told of its clients' folders.
type roots struct {
	dirs atomic.Pointer[[]string]

	mu sync.Mutex
	// A modern client can be asked only during a request. So a server of the handshake era is
	// refused at first (wanted), and told of a change once a request has brought the result.
	wanted bool
	result wire.JSON
	given  chan struct{}
}

// Roots returns the folders among the roots that the server has been given.
func (in *Instance) Roots() []string {
	if dirs := in.roots.dirs.Load(); dirs != nil {
		return *dirs
	}
	return nil
}

// NoteRoots looks at a client's responses to question before the server gets them. A server may base
// relative paths on its roots, so the gate must try those too. Without a question they came unasked.
func (in *Instance) NoteRoots(question, responses wire.JSON) error {
	l := in.Listing()
	reach := l.Live && l.Modern
	for _, request := range question.Get("inputRequests").Members() {
		reach = reach || request.Get("method").Is(MethodRoots)
	}
	if !reach { // roots that the server will not get could push out those that it has
		return nil
	}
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
	if given != nil {
		in.addRoots(given)
	}
	return nil
}

func (in *Instance) addRoots(given []string) {
	in.roots.mu.Lock()
	defer in.roots.mu.Unlock()
	known := in.Roots()
	if !slices.ContainsFunc(given, func(dir string) bool { return !slices.Contains(known, dir) }) {
		return
	}
	for _, dir := range known {
		if len(given) < maxRoots && !slices.Contains(given, dir) {
			given = append(given, dir)
		}
	}
	in.roots.dirs.Store(&given)
	if !in.set.Config().Team { // a member's roots are on another machine, or not theirs to have read
		in.set.masker.Cover(given...)
	}
	in.set.Invalidate()
}

// LateRoots answers a question for roots with those that [Instance.FetchLateRoots] has brought, if it has.
func (in *Instance) LateRoots(question wire.JSON) (responses wire.JSON) {
	in.roots.mu.Lock()
	defer in.roots.mu.Unlock()
	for key, request := range question.Get("inputRequests").Members() {
		if !request.Get("method").Is(MethodRoots) {
			continue
		}
		if in.roots.wanted = in.roots.result == nil; in.roots.wanted {
			return nil
		}
		select {
		case in.roots.given <- struct{}{}:
		default:
		}
		return wire.Object(key, in.roots.result)
	}
	return nil
}

// FetchLateRoots gets the roots that the server still waits for, if it does, with ask.
func (in *Instance) FetchLateRoots(ask func(question wire.JSON) (wire.JSON, error)) {
	server := in.Server()
	if server == nil {
		return
	}
	in.roots.mu.Lock()
	wanted := in.roots.wanted
	in.roots.wanted = false
	in.roots.mu.Unlock()
	if !wanted {
		return
	}
	const key = "roots"
	question := wire.InputRequired(key, MethodRoots, wire.Empty)
	responses, err := ask(question)
	if err != nil || responses.Get(key) == nil || in.NoteRoots(question, responses) != nil {
		return
	}
	given := make(chan struct{}, 1)
	in.roots.mu.Lock()
	in.roots.result, in.roots.given = responses.Get(key), given
	in.roots.mu.Unlock()
	server.Notify("notifications/roots/list_changed", nil)
	select {
	case <-given:
		time.Sleep(50 * time.Millisecond) // nothing says when the server has applied them
	case <-time.After(time.Second):
	}
}
