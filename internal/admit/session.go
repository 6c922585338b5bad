package admit

import (
	"cmp"
	"context"
	"sync"
	"sync/atomic"
	"time"

	"github.com/mcpgate/mcpgate/gate"
	"github.com/mcpgate/mcpgate/internal/approval"
	"github.com/mcpgate/mcpgate/internal/approval/place"
	"github.com/mcpgate/mcpgate/internal/catalog"
	"github.com/mcpgate/mcpgate/internal/history"
	"github.com/mcpgate/mcpgate/internal/syncmap"
	"github.com/mcpgate/mcpgate/internal/userdir"
)

// Local makes the calls that nobody signed in for.
var Local = gate.Principal{Name: approval.LocalPrincipal}

// SessionOptions describe a session.
type SessionOptions struct {
	// ID is unique across processes.
	ID        string
	Principal gate.Principal
	// StartedUs means that the client started this process, so our working folder is its own.
	StartedUs bool
	// PerPrincipal means that the session is that of all the principal's clients, on any replica.
	// It then ends after IdleLimit, and Busy reports whether it has work open on this replica.
	PerPrincipal bool
	IdleLimit    time.Duration
	Busy         func() bool
	// OwnHistory keeps what the session reads apart from what its client's other sessions have.
	OwnHistory bool
	// Parks means that the client runs the calls itself, and that the session outlives this
	// process: see [Call.Park]. Folder is then where the client works.
	Parks  bool
	Folder string
}

// A Session is what "session" grants, budgets and a history belong to. It is safe for concurrent use.
type Session struct {
	*common
	about SessionOptions
	// ctx ends with the session.
	ctx context.Context
	end context.CancelFunc
	// folder is where the client runs, or "" if that is not known.
	folder func() string
	// project is the repository that holds it, or else that folder.
	project func() string

	// shared is nil unless other replicas serve the session too.
	shared     *sharedSession
	history    history.Session
	prompts    prompts
	attendance attendance
	// asked means that the store may hold grants for this session.
	asked atomic.Bool
	// releases means that it runs a draft for a person, who is therefore not away.
	releases atomic.Bool
	// refusedChanges holds the digests of the changes of tools that a person has refused.
	refusedChanges sync.Map
	// pages holds, by server, the page that its browser last reported.
	pages sync.Map
	// failedCheckpoint is set while the latest checkpoint is one that failed.
	failedCheckpoint atomic.Pointer[failedCheckpoint]
	// runners holds the sandboxed servers on which its calls may have changed a workspace.
	runners syncmap.Set[Runner]
	// replayFacts are those of the last call, which seldom differ from the next one's.
	replayFacts atomic.Pointer[encodedFacts]
	origin      atomic.Pointer[origin]
}

// NewSession opens a session, which must be closed. One that parks is left with [Session.Leave] instead.
func (a *Admitter) NewSession(o SessionOptions) *Session {
	s := &Session{common: &a.common, about: o, folder: func() string { return o.Folder }}
	s.ctx, s.end = context.WithCancel(a.options.Tasks.Context())
	if o.StartedUs {
		s.folder = sync.OnceValue(func() string { return place.RealFolder("") })
	}
	s.project = sync.OnceValue(func() string { return cmp.Or(userdir.ProjectAt(s.folder()), s.folder()) })
	if o.PerPrincipal && a.options.Store.Replicated() {
		s.shared = &sharedSession{session: s, turn: make(chan struct{}, 1)}
		a.sharedSessions.Add(s)
	}
	return s
}

// Context ends with the session.
func (s *Session) Context() context.Context { return s.ctx }

// Touch counts a request as use of the session. It calls wait before it blocks.
func (s *Session) Touch(wait Waiter) {
	if s.shared != nil {
		s.shared.touch(wait)
	}
}

// Close ends the session, with its grants and budgets unless another replica serves it.
func (s *Session) Close() {
	s.end()
	s.ledger.EndSession(s.id())
	s.options.Tasks.Go(s.flushHistories)
	if !s.about.StartedUs { // or else the servers end next, and the scan waits for that
		s.options.Tasks.Go(s.lastScan)
	}
	if s.shared != nil {
		s.sharedSessions.Remove(s)
		s.options.Tasks.Go(s.shared.leave)
	} else if s.asked.Load() {
		s.options.Tasks.Go(func() {
			if err := s.options.Approvals.EndSession(context.Background(), s.about.ID); err != nil {
				s.options.Masker.Log.Debug("the session's grants were not dropped; no other session can use them", "error", err)
			}
		})
	}
}

// id names the session in grants, budgets and records. Until the store has
// answered, a shared session has this replica's name for it.
func (s *Session) id() string {
	if s.shared != nil {
		if saved := s.shared.saved.Load(); saved != nil {
			return saved.id
		}
	}
	return s.about.ID
}

func (s *Session) person() approval.Person {
	who := s.about.Principal
	return approval.Person{Name: who.Name, Groups: who.Groups, Owner: who.Name == Local.Name}
}

// subject is what a person's answers about a tool of src are bound to.
func (s *Session) subject(src *catalog.Source, tool string) approval.Subject {
	return approval.Subject{
		Principal: s.about.Principal.Name, Session: s.id(), Server: src.Name, ServerDigest: src.Program, Place: src.Place, Tool: tool,
	}
}
