package front

import (
	"context"
	"errors"
	"net/http"
	"strings"
	"sync"
	"time"

	"github.com/mcpgate/mcpgate/gate"
	"github.com/mcpgate/mcpgate/internal/approval"
)

const (
	// IdleLimit is how long a session lasts with no request and no stream.
	IdleLimit   = time.Hour
	maxSessions = 10_000
	// maxOwn keeps one of a team from filling the table.
	maxOwn = 1000
)

var (
	errNoSession = errors.New("there is no such session; send initialize again")
	errFull      = errors.New("too many sessions are in use; try again later")
	errStopping  = errors.New("mcpgate is shutting down")
)

// sessionKey holds the principal, so that a session id is of no use to another.
// It holds their groups, so that no session serves them with those they have lost.
// The modern era's sessions have no id.
type sessionKey struct{ id, principal, groups string }

func keyOf(id string, principal gate.Principal) sessionKey {
	return sessionKey{id, principal.Name, strings.Join(principal.Groups, "\x00")}
}

// Stateless reports whether the session is a principal's until idle, so that its
// requests may reach any replica.
func (s *Session) Stateless() bool { return s.out == nil }

// Busy reports whether a request or a subscription is open.
func (s *Session) Busy() bool { return len(s.open()) > 0 }

// httpSession is a Session and how it is being used. sessions.mu guards that.
type httpSession struct {
	*Session
	key      sessionKey
	users    int
	lastUsed time.Time

	listenMu   sync.Mutex
	stopListen context.CancelFunc
}

// sessions is the table of an HTTP front's sessions.
type sessions struct {
	mu      sync.Mutex
	byKey   map[sessionKey]*httpSession // nil once closed
	sweeper *time.Timer
}

// acquire returns a session, opened if it is missing and open is given. It is not
// idle until it has been released.
func (t *sessions) acquire(key sessionKey, open func() *Session) (*httpSession, error) {
	t.mu.Lock()
	defer t.mu.Unlock()
	s := t.byKey[key]
	switch {
	case s != nil:
	case open == nil:
		return nil, errNoSession
	case t.byKey == nil:
		return nil, errStopping
	case !t.makeRoom(key.principal):
		return nil, errFull
	default:
		s = &httpSession{Session: open(), key: key}
		if t.byKey[key] = s; t.sweeper == nil {
			t.sweeper = time.AfterFunc(time.Minute, t.sweep)
		}
	}
	s.users++
	return s, nil
}

func (t *sessions) release(s *httpSession) {
	t.mu.Lock()
	defer t.mu.Unlock()
	s.users--
	s.lastUsed = time.Now()
}

// makeRoom reports whether principal may open a session. At a limit it ends the
// one of theirs that has been idle longest, and never another's. It spares one
// without an id, whose client would not notice the loss of its history. It needs t.mu.
func (t *sessions) makeRoom(principal string) bool {
	full := len(t.byKey) >= maxSessions
	if !full && (len(t.byKey) < maxOwn || principal == approval.LocalPrincipal) {
		return true
	}
	var oldest *httpSession
	own := 0
	for key, s := range t.byKey {
		if key.principal != principal {
			continue
		}
		if own++; s.users == 0 && key.id != "" && (oldest == nil || s.lastUsed.Before(oldest.lastUsed)) {
			oldest = s
		}
	}
	if !full && own < maxOwn {
		return true
	}
	if oldest != nil {
		delete(t.byKey, oldest.key)
		go oldest.close()
	}
	return oldest != nil
}

func (t *sessions) sweep() {
	t.mu.Lock()
	defer t.mu.Unlock()
	for key, s := range t.byKey {
		if s.users == 0 && time.Since(s.lastUsed) > IdleLimit {
			delete(t.byKey, key)
			go s.close()
		}
	}
	if t.byKey != nil {
		t.sweeper.Reset(time.Minute)
	}
}

func (t *sessions) remove(s *httpSession) {
	t.mu.Lock()
	if t.byKey[s.key] == s {
		delete(t.byKey, s.key)
	}
	t.mu.Unlock()
	s.close()
}

// Close ends every session, and with them their requests and streams.
func (t *sessions) Close() {
	t.mu.Lock()
	all := t.byKey
	if t.byKey = nil; t.sweeper != nil {
		t.sweeper.Stop()
	}
	t.mu.Unlock()
	for _, s := range all {
		s.close()
	}
}

// listen serves the GET stream. A new one replaces the last, which may be dead
// without our knowing.
func (s *httpSession) listen(w http.ResponseWriter, req *http.Request) {
	ctx, stop := context.WithCancel(s.ctx)
	defer stop()
	s.listenMu.Lock()
	if s.stopListen != nil {
		s.stopListen()
	}
	s.stopListen = stop
	s.listenMu.Unlock()
	events := eventWriter{w: w}
	if out, ok := s.out.(*outbox); ok && events.write() == nil {
		_, _ = events.pump(req, out, ctx.Done()) // however it ends, the client may open another
	}
}
