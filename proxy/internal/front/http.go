package front

import (
	"crypto/rand"
	"mime"
	"net/http"
	"sync"
	"sync/atomic"
	"time"

	"github.com/mark3labs/mcp-go/mcp"

	"github.com/mcpgate/mcpgate/gate"
	"github.com/mcpgate/mcpgate/internal/wire"
)

const (
	sessionHeader = "Mcp-Session-Id"
	versionHeader = "Mcp-Protocol-Version"
)

// HTTP is the Streamable HTTP front, for clients of both eras. Its caller checks
// where a request comes from and who makes it.
type HTTP struct {
	options  Options
	draining atomic.Bool

	mu       sync.Mutex
	sessions map[sessionKey]*httpSession // nil once closed
	sweeper  *time.Timer
}

// NewHTTP returns a front with no sessions.
func NewHTTP(o Options) *HTTP { return &HTTP{options: o, sessions: map[sessionKey]*httpSession{}} }

// Serve answers one HTTP request that principal made.
func (h *HTTP) Serve(w http.ResponseWriter, req *http.Request, principal gate.Principal) {
	version := req.Header.Get(versionHeader)
	inSession := req.Header.Get(sessionHeader) != "" && !mcp.IsModernProtocol(version)
	switch {
	case req.Method == http.MethodPost:
		h.post(w, req, principal)
	case version != "" && !mcp.IsValidProtocolVersion(version):
		writeError(w, http.StatusBadRequest, nil, unsupportedVersion(version))
	case inSession && (req.Method == http.MethodGet || req.Method == http.MethodDelete):
		s := h.resumeSession(w, req, principal, nil)
		if s == nil {
			return
		}
		defer h.release(s)
		if req.Method == http.MethodGet {
			s.listen(w, req)
		} else {
			h.remove(s)
		}
	default:
		w.Header().Set("Allow", http.MethodPost)
		Refuse(w, http.StatusMethodNotAllowed, "send MCP messages with POST")
	}
}

// Refuse answers an HTTP request that was not read.
func Refuse(w http.ResponseWriter, status int, reason string) {
	writeError(w, status, nil, wire.Errorf(wire.CodeInvalidRequest, "%s", reason))
}

func writeError(w http.ResponseWriter, status int, id wire.JSON, err *wire.Error) {
	writeJSON(w, status, wire.Reply{ID: validID(id), Error: err.Raw}.Append(nil))
}

func (h *HTTP) post(w http.ResponseWriter, req *http.Request, principal gate.Principal) {
	if !isJSON(req.Header.Get("Content-Type")) {
		Refuse(w, http.StatusUnsupportedMediaType, "send Content-Type: application/json")
		return
	}
	m, batch, ok := h.readMessage(w, req, principal)
	if !ok || h.refuseIfDraining(w, &m, batch) {
		return
	}
	s := h.sessionFor(w, req, principal, &m)
	if s == nil {
		return
	}
	defer h.release(s)

	out := newQueue(s.Stateless())
	switch {
	case batch:
		respond(w, req, out, s.receiveBatch(m.Raw, out, func(line []byte) { out.finish(line, http.StatusOK) })...)
	case m.IsRequest():
		serveRequest(w, req, s.Session, &m, out)
	default:
		if err := s.deliver(&m); err != nil {
			Refuse(w, http.StatusBadRequest, err.Error())
		} else {
			w.WriteHeader(http.StatusAccepted)
		}
	}
}

// serveRequest handles a request and then responds. If the handler detaches,
// responding starts beside it, so that questions and progress get through meanwhile.
func serveRequest(w http.ResponseWriter, req *http.Request, s *Session, m *wire.Message, out *queue) {
	r, isNew := s.receive(m, out)
	if r == nil {
		respond(w, req, out)
		return
	}
	if isNew {
		r.Header = req.Header
		var responding sync.WaitGroup
		responding.Add(1)
		beside := func() {
			defer responding.Done()
			respond(w, req, out, r)
		}
		if r.serve(func() { go beside() }) {
			responding.Wait()
			return
		}
	}
	respond(w, req, out, r)
}

func isJSON(contentType string) bool {
	if contentType == "application/json" {
		return true
	}
	media, _, _ := mime.ParseMediaType(contentType)
	return media == "application/json"
}

// readMessage answers a body that is neither a message nor a batch.
func (h *HTTP) readMessage(w http.ResponseWriter, req *http.Request, principal gate.Principal) (m wire.Message, batch, ok bool) {
	body, err := wire.ReadAll(req.Body, req.ContentLength, h.options.MaxMessage)
	status := http.StatusBadRequest
	if tooLarge := wire.AsTooLarge(err); tooLarge != nil {
		m, status = tooLarge.Message, http.StatusRequestEntityTooLarge
	} else if err == nil {
		m, err = wire.Parse(body)
	}
	if batch = isBatch(&m, err); err == nil || batch {
		return m, batch, true
	}
	if s, _ := h.acquire(req.Header.Get(sessionHeader), principal, false); s != nil {
		s.failQuestion(&m, err)
		h.release(s)
	}
	writeError(w, status, m.ID, unreadable(err))
	return m, false, false
}

// sessionFor finds or opens the session of a message. Without one, it has answered.
func (h *HTTP) sessionFor(w http.ResponseWriter, req *http.Request, principal gate.Principal, m *wire.Message) *httpSession {
	version, meta, id := req.Header.Get(versionHeader), m.Params.Get("_meta"), ""
	switch {
	case isModern(m.Method, meta) || version != "" && !hasHandshake(version):
		if failure := checkModern(req.Header, m, meta); failure != nil {
			writeError(w, statusOf(failure.Code(), http.StatusBadRequest), m.ID, failure)
			return nil
		}
	case m.Method == "initialize" && m.IsRequest():
		id = rand.Text()
	default:
		return h.resumeSession(w, req, principal, m.ID)
	}
	s, err := h.acquire(id, principal, true)
	if err != nil {
		writeError(w, http.StatusServiceUnavailable, m.ID, wire.AsError(err))
	} else if id != "" {
		w.Header().Set(sessionHeader, id)
	}
	return s
}

func (h *HTTP) resumeSession(w http.ResponseWriter, req *http.Request, principal gate.Principal, requestID wire.JSON) *httpSession {
	id := req.Header.Get(sessionHeader)
	if id == "" {
		writeError(w, http.StatusBadRequest, requestID, wire.Errorf(wire.CodeInvalidRequest,
			"there is no %s header; send initialize first, or use revision %s", sessionHeader, mcp.ProtocolVersion20260728))
		return nil
	}
	s, err := h.acquire(id, principal, false)
	if err != nil {
		// With an id, the Go SDK takes this for the request's failure and keeps the session.
		Refuse(w, http.StatusNotFound, err.Error())
	}
	return s
}
