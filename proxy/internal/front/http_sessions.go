package front

import (
	"context"
	"errors"
	"net/http"
	"strings"
	"sync/atomic"
	"time"

	"github.com/mcpgate/mcpgate/gate"
	"github.com/mcpgate/mcpgate/internal/approval"
)

const (
	// IdleLimit is how long a session lasts with no request and no stream.
	IdleLimit   = time.Hour
	maxSessions = 10_000
	// maxPerPrincipal keeps one principal from filling the table.
	maxPerPrincipal = 1000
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

// httpSession is a Session and how it is being used. HTTP.mu guards users and lastUsed.
type httpSession struct {
	*Session
	key        sessionKey
	users      int
	lastUsed   time.Time
	stopListen atomic.Pointer[context.CancelFunc]
}

// acquire returns a session, and with create opens one that is missing. It is not
// idle until it has been released.
func (h *HTTP) acquire(id string, principal gate.Principal, create bool) (*httpSession, error) {
	key := sessionKey{id, principal.Name, strings.Join(principal.Groups, "\x00")}
	h.mu.Lock()
	defer h.mu.Unlock()
	s := h.sessions[key]
	switch {
	case s != nil:
	case !create:
		return nil, errNoSession
	case h.sessions == nil:
		return nil, errStopping
	case !h.makeRoom(key.principal):
		return nil, errFull
	default:
		var out stream
		if id != "" {
			out = newQueue(false)
		}
		s = &httpSession{Session: newSession(h.options, principal, out, false), key: key}
		if h.sessions[key] = s; h.sweeper == nil {
			h.sweeper = time.AfterFunc(time.Minute, h.sweep)
		}
	}
	s.users++
	return s, nil
}

func (h *HTTP) release(s *httpSession) {
	h.mu.Lock()
	defer h.mu.Unlock()
	s.users--
	s.lastUsed = time.Now()
}

// makeRoom reports whether principal may open a session. At a limit it ends the
// one of theirs that has been idle longest, and never another's. It spares one
// without an id, whose client would not notice the loss of its history. It needs h.mu.
func (h *HTTP) makeRoom(principal string) bool {
	full := len(h.sessions) >= maxSessions
	if !full && (len(h.sessions) < maxPerPrincipal || principal == approval.LocalPrincipal) {
		return true
	}
	var oldest *httpSession
	own := 0
	for key, s := range h.sessions {
		if key.principal != principal {
			continue
		}
		if own++; s.users == 0 && key.id != "" && (oldest == nil || s.lastUsed.Before(oldest.lastUsed)) {
			oldest = s
		}
	}
	if !full && own < maxPerPrincipal {
		return true
	}
	if oldest != nil {
		delete(h.sessions, oldest.key)
		go oldest.close()
	}
	return oldest != nil
}

func (h *HTTP) sweep() {
	h.mu.Lock()
	defer h.mu.Unlock()
	for key, s := range h.sessions {
		if s.users == 0 && time.Since(s.lastUsed) > IdleLimit {
			delete(h.sessions, key)
			go s.close()
		}
	}
	if h.sessions != nil {
		h.sweeper.Reset(time.Minute)
	}
}

func (h *HTTP) remove(s *httpSession) {
	h.mu.Lock()
	if h.sessions[s.key] == s {
		delete(h.sessions, s.key)
	}
	h.mu.Unlock()
	s.close()
}

// Close ends every session, and with them their requests and streams.
func (h *HTTP) Close() {
	h.mu.Lock()
	all := h.sessions
	if h.sessions = nil; h.sweeper != nil {
		h.sweeper.Stop()
	}
	h.mu.Unlock()
	for _, s := range all {
		s.close()
	}
}

// listen serves the GET stream. A new one replaces the last, which may be dead
// without our knowing.
func (s *httpSession) listen(w http.ResponseWriter, req *http.Request) {
	ctx, stop := context.WithCancel(s.ctx)
	defer stop()
	if stopLast := s.stopListen.Swap(&stop); stopLast != nil {
		(*stopLast)()
	}
	events := eventWriter{w: w}
	if out, ok := s.out.(*queue); ok && events.write() == nil {
		_, _ = events.pump(req, out, ctx.Done()) // however it ends, the client may open another
	}
}
