package proxy

import (
	"context"
	"crypto/sha256"
	"maps"
	"sync"
	"sync/atomic"

	"github.com/mcpgate/mcpgate/gate"
	"github.com/mcpgate/mcpgate/internal/approval"
	"github.com/mcpgate/mcpgate/internal/history"
	"github.com/mcpgate/mcpgate/internal/wire"
	"github.com/mcpgate/mcpgate/proxy/internal/front"
)

// session is the proxy's side of one client's session.
type session struct {
	proxy *Proxy
	front *front.Session
	// ctx ends with the session.
	ctx context.Context
	end context.CancelFunc

	// shared is nil unless other replicas serve the session too.
	shared *sharedSession

	views   [2]atomic.Pointer[view] // by era
	history atomic.Pointer[gate.History]
	trail   history.Trail
	// direct means that the session is one call from inside the process, with a history of its own.
	direct bool
	// asked means that the store may hold grants for this session.
	asked atomic.Bool

	mu sync.Mutex
	// toolsSeen stands for the tools that the client knows of, by era.
	toolsSeen [2][sha256.Size]byte
	listeners map[*listener]struct{}
	// dialogs holds the open prompts, by question.
	dialogs map[string]*openPrompt
	// reviewed holds the changes of tools that a person has been asked about.
	reviewed map[string]bool
	links    recent[*instance]
	tasks    recent[task]
	// clientTasks holds the tasks that the client runs, and for whom.
	clientTasks recent[*instance]
}

func (p *Proxy) newSession(f *front.Session) *session {
	s := &session{
		proxy: p, front: f, listeners: map[*listener]struct{}{},
		dialogs: map[string]*openPrompt{}, reviewed: map[string]bool{},
	}
	s.ctx, s.end = context.WithCancel(p.ctx)
	s.history.Store(&gate.History{})
	if f.Stateless() && p.store.Replicated() {
		s.shared = newSharedSession(s)
	}
	p.mu.Lock()
	defer p.mu.Unlock()
	p.sessions[s] = struct{}{}
	return s
}

// Handle implements [front.Handler]. A method that we do not know is not passed
// on, since the gate cannot tell what it would do.
func (s *session) Handle(r *front.Request) {
	p := s.proxy
	if !p.enter() {
		r.Fail(wire.Errorf(wire.CodeInternal, "mcpgate is shutting down"))
		return
	}
	defer p.tasks.Done()
	if r.Method != "ping" && s.front.Sole && p.greeting.Load() == nil {
		p.sole.Store(s)
		p.greet(r.Client)
	} else if sole := p.sole.Load(); sole != nil && sole != s && s.front.Sole {
		p.sole.Store(nil) // a second pair of pipes
	}
	s.shared.enter(r)
	switch r.Method {
	case "tools/call":
		s.callTool(r)
	case "initialize", "server/discover":
		s.welcome(r)
	case "ping":
		r.Reply(wire.Empty)
	case "tools/list":
		s.listTools(r)
	case "prompts/list":
		s.listOther(r, prompts)
	case "resources/list":
		s.listOther(r, resources)
	case "resources/templates/list":
		s.listOther(r, templates)
	case "prompts/get":
		s.getPrompt(r)
	case "resources/read":
		s.readResource(r)
	case "completion/complete":
		s.complete(r)
	case "resources/subscribe":
		s.subscribe(r)
	case "resources/unsubscribe":
		s.unsubscribe(r)
	case "subscriptions/listen":
		s.listen(r)
	case "logging/setLevel":
		s.setLogLevel(r)
	case "tasks/list":
		s.listTasks(r)
	case "tasks/get", "tasks/result", "tasks/update", "tasks/cancel":
		s.followTask(r)
	default:
		r.Fail(wire.Errorf(wire.CodeMethodNotFound, "Method not found: %s", wire.Visible(r.Method)))
	}
}

// Notified implements [front.Handler].
func (s *session) Notified(method string, params wire.JSON) {
	if method == "notifications/roots/list_changed" && s.proxy.sole.Load() == s {
		for _, src := range s.catalogue(false).sources {
			if server := src.instance.server.Load(); server != nil {
				server.Notify(method, params)
			}
		}
	}
}

// Close implements [front.Handler].
func (s *session) Close() {
	p := s.proxy
	s.end()
	p.mu.Lock()
	delete(p.sessions, s)
	p.mu.Unlock()
	p.ledger.EndSession(s.id())
	p.spawn(p.flushHistories)
	for _, l := range s.allListeners() {
		p.spawn(func() { s.stopListening(l) })
	}
	if s.shared != nil {
		p.spawn(s.shared.leave)
	} else if s.asked.Load() {
		p.spawn(func() {
			if err := p.desk.EndSession(context.Background(), s.front.ID); err != nil {
				p.log.Debug("the session's grants were not dropped; no other session can use them", "error", err)
			}
		})
	}
}

func (s *session) subject(src *source) approval.Subject {
	return approval.Subject{Principal: s.front.Principal.Name, Session: s.id(), Server: src.Name, ServerDigest: src.digest, Place: *src.instance.place.Load()}
}

// remember adds a call to the session's history as it starts, so that calls
// beside it count it too.
func (s *session) remember(v *gate.Verdict) {
	for {
		old := s.history.Load()
		read := *old
		news := read.Read(v)
		for _, target := range v.Outbound {
			news = news || !old.Contacted[target] && len(old.Contacted) < maxRecent
		}
		if !news {
			return
		}
		next := read // only this copy goes to the heap
		next.Contacted = make(map[string]bool, len(old.Contacted)+len(v.Outbound))
		maps.Copy(next.Contacted, old.Contacted)
		for _, target := range v.Outbound {
			next.Contacted[target] = true
		}
		if s.history.CompareAndSwap(old, &next) {
			return
		}
	}
}
