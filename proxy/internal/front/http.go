package front

import (
	"crypto/rand"
	"mime"
	"net/http"
	"sync"
	"sync/atomic"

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
	sessions
}

// NewHTTP returns a front with no sessions.
func NewHTTP(o Options) *HTTP {
	return &HTTP{options: o, sessions: sessions{byKey: map[sessionKey]*httpSession{}}}
}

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
	m, batch, ok := h.readMessage(w, req)
	if !ok || h.turnsAway(w, &m, batch) {
		return
	}
	s, modern := h.sessionFor(w, req, principal, &m)
	if s == nil {
		return
	}
	defer h.release(s)

	out := newOutbox()
	var requests []*Request
	if batch {
		requests = s.receiveBatch(m.Raw, out, func(line []byte) { out.finish(line, 0) })
	} else if r, isNew := s.receive(&m, out); r != nil {
		if requests = append(requests, r); isNew {
			r.Header = req.Header
			handleBeside(r, func() { respond(w, req, out, requests, modern) })
			return
		}
	} else if err := m.CheckStrict(); err != nil && !m.IsRequest() {
		Refuse(w, http.StatusBadRequest, err.Error()) // 202 would say that it was taken
		return
	}
	respond(w, req, out, requests, modern)
}

// handleBeside handles r and then responds. If handling has to wait, responding
// starts beside it, so that questions and progress get through meanwhile.
func handleBeside(r *Request, respond func()) {
	var responding sync.WaitGroup
	responding.Add(1)
	beside := func() {
		defer responding.Done()
		respond()
	}
	if r.serve(func() { go beside() }) {
		responding.Wait()
	} else {
		respond()
	}
}

func isJSON(contentType string) bool {
	if contentType == "application/json" {
		return true
	}
	media, _, _ := mime.ParseMediaType(contentType)
	return media == "application/json"
}

// readMessage answers a body that is neither a message nor a batch.
func (h *HTTP) readMessage(w http.ResponseWriter, req *http.Request) (m wire.Message, batch, ok bool) {
	body, err := wire.ReadAll(req.Body, req.ContentLength, h.options.MaxMessage)
	if tooLarge := wire.AsTooLarge(err); tooLarge != nil {
		writeError(w, http.StatusRequestEntityTooLarge, tooLarge.Message.ID, unreadable(err))
		return m, false, false
	}
	if err == nil {
		m, err = wire.Parse(body)
	}
	if batch = isBatch(&m, err); err != nil && !batch {
		writeError(w, http.StatusBadRequest, m.ID, unreadable(err))
		return m, false, false
	}
	return m, batch, true
}

// sessionFor finds or opens the session of a message. Without one, it has answered.
func (h *HTTP) sessionFor(w http.ResponseWriter, req *http.Request, principal gate.Principal, m *wire.Message) (s *httpSession, modern bool) {
	version, meta := req.Header.Get(versionHeader), m.Params.Get("_meta")
	var err error
	switch modern = isModern(m.Method, meta) || version != "" && !hasHandshake(version); {
	case modern:
		if failure := checkModern(req.Header, m, meta); failure != nil {
			writeError(w, statusOf(failure.Code(), http.StatusBadRequest), m.ID, failure)
			return nil, true
		}
		s, err = h.acquire(keyOf("", principal), func() *Session { return newSession(h.options, principal, nil, false) })
	case m.Method == "initialize" && m.IsRequest():
		key := keyOf(rand.Text(), principal)
		if s, err = h.acquire(key, func() *Session { return newSession(h.options, principal, newOutbox(), false) }); err == nil {
			w.Header().Set(sessionHeader, key.id)
		}
	default:
		return h.resumeSession(w, req, principal, m.ID), false
	}
	if err != nil {
		writeError(w, http.StatusServiceUnavailable, m.ID, wire.AsError(err))
	}
	return s, modern
}

func (h *HTTP) resumeSession(w http.ResponseWriter, req *http.Request, principal gate.Principal, id wire.JSON) *httpSession {
	key := keyOf(req.Header.Get(sessionHeader), principal)
	if key.id == "" {
		writeError(w, http.StatusBadRequest, id, wire.Errorf(wire.CodeInvalidRequest,
			"there is no %s header; send initialize first, or use revision %s", sessionHeader, mcp.ProtocolVersion20260728))
		return nil
	}
	s, err := h.acquire(key, nil)
	if err != nil {
		// With an id, the Go SDK takes this for the request's failure and keeps the session.
		Refuse(w, http.StatusNotFound, err.Error())
	}
	return s
}
