package dispatch

import (
	"github.com/mcpgate/mcpgate/internal/admit"
	"github.com/mcpgate/mcpgate/internal/wire"
	"github.com/mcpgate/mcpgate/proxy/internal/front"
	"github.com/mcpgate/mcpgate/proxy/internal/servers"
	"github.com/mcpgate/mcpgate/proxy/internal/views"
)

// session serves one client's session. Its parts guard their own state.
type session struct {
	*Dispatcher
	front     *front.Session
	admission *admit.Session
	// viewers is keyed by whether the era is modern.
	viewers       map[bool]*views.Viewer
	subscriptions subscriptions
	tasks         tasks
}

// newSession gives a direct session a history of its own.
func (d *Dispatcher) newSession(f *front.Session, direct bool) *session {
	s := &session{
		Dispatcher: d, front: f, subscriptions: subscriptions{session: f}, tasks: tasks{session: f.ID},
		viewers: map[bool]*views.Viewer{false: d.Views.NewViewer(f.Principal, false), true: d.Views.NewViewer(f.Principal, true)},
		admission: d.Admitter.NewSession(admit.SessionOptions{
			ID: f.ID, Principal: f.Principal, StartedUs: f.Sole, OwnHistory: direct,
			PerPrincipal: f.Stateless(), IdleLimit: front.IdleLimit, Busy: f.Busy,
		}),
	}
	d.Sessions.open.Add(s)
	return s
}

// viewer is for the era of r, which may be nil.
func (s *session) viewer(r *front.Request) *views.Viewer {
	return s.viewers[r != nil && r.Client.Modern]
}

// Handle implements [front.Handler]. A method that we do not know is not passed
// on, since the gate cannot tell what it would do.
func (s *session) Handle(r *front.Request) {
	if !s.Tasks.Enter() {
		r.Fail(wire.Errorf(wire.CodeInternal, "mcpgate is shutting down"))
		return
	}
	defer s.Tasks.Leave()
	if r.Method != "ping" && s.front.Sole && s.Servers.Client() == nil {
		s.Sessions.sole.Store(s)
		s.negotiate(*r.Client)
	} else if sole := s.Sessions.sole.Load(); sole != nil && sole != s && s.front.Sole {
		s.Sessions.sole.Store(nil) // a second pair of pipes
	}
	s.admission.Touch(r)
	switch r.Method {
	case "tools/call":
		s.callTool(r)
	case "initialize", "server/discover":
		s.initialize(r)
	case "ping":
		r.Reply(wire.Empty)
	case "tools/list", "prompts/list", "resources/list", "resources/templates/list", "tasks/list":
		s.list(r)
	case "prompts/get":
		s.getPrompt(r)
	case "resources/read":
		s.readResource(r)
	case "completion/complete":
		s.complete(r)
	case "resources/subscribe", "resources/unsubscribe":
		s.subscribe(r)
	case "subscriptions/listen":
		s.listen(r)
	case "logging/setLevel":
		s.setLogLevel(r)
	case "tasks/get", "tasks/result", "tasks/update", "tasks/cancel":
		s.followTask(r)
	default:
		r.Fail(methodNotFound(r.Method))
	}
}

func methodNotFound(method string) *wire.Error {
	return wire.Errorf(wire.CodeMethodNotFound, "Method not found: %s", wire.Visible(method))
}

// Notified implements [front.Handler].
func (s *session) Notified(method string, params wire.JSON) {
	if method == "notifications/roots/list_changed" && s.Sessions.sole.Load() == s {
		for _, src := range s.viewer(nil).Now().Sources {
			if server := src.Instance.Server(); server != nil {
				server.Notify(method, params)
			}
		}
	}
}

// Refused implements [front.Handler]: a call that was never handled is on record too.
func (s *session) Refused(m *wire.Message, err error) {
	if m.Method == "tools/call" {
		s.admission.RecordUnread(m.Params.Get("name").Text(), m.Params.Get("arguments"), err)
	}
}

// Close implements [front.Handler].
func (s *session) Close() {
	s.admission.Close()
	s.Sessions.open.Remove(s)
	for _, l := range s.subscriptions.all() {
		s.Tasks.Go(func() { s.stopListening(l) })
	}
}

func (s *session) initialize(r *front.Request) {
	capabilities, instructions := s.viewer(r).Capabilities(r)
	if r.Method == "initialize" {
		s.subscriptions.ofSession()
	}
	r.ReplyCapabilities(capabilities, s.Masker.JSON(instructions))
}

// list refuses a cursor: our lists have one page, so we gave none.
func (s *session) list(r *front.Request) {
	if r.Params.Get("cursor").Text() != "" {
		r.Fail(wire.Errorf(wire.CodeInvalidParams, "Invalid cursor: list again without one"))
		return
	}
	switch r.Method {
	case "tools/list":
		s.viewer(r).ListTools(r, r.Reply)
		s.announceTools() // they may have changed on the way
	case "tasks/list":
		s.listTasks(r)
	case servers.Prompts.Method:
		r.Reply(s.viewer(r).List(r, servers.Prompts))
	case servers.Resources.Method:
		r.Reply(s.viewer(r).List(r, servers.Resources))
	default:
		r.Reply(s.viewer(r).List(r, servers.Templates))
	}
}

// announceTools tells the client if its tools really differ.
func (s *session) announceTools() {
	for modern, viewer := range s.viewers {
		if viewer.ToolsChanged() {
			s.subscriptions.listChanged(modern, "tools")
		}
	}
}
