package mcptest

import (
	"cmp"
	"context"
	"crypto/rand"
	"io"
	"net/http"
	"net/http/httptest"
)

const sessionHeader = "Mcp-Session-Id"

func (s *Server) startHTTP() (shut func()) {
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		var handler http.Handler = http.HandlerFunc(s.serveHTTP)
		if s.Wrap != nil {
			handler = s.Wrap(handler)
		}
		handler.ServeHTTP(w, r)
	}))
	s.URL = server.URL + "/mcp"
	return server.Close
}

func (s *Server) serveHTTP(w http.ResponseWriter, r *http.Request) {
	session := cmp.Or(r.Header.Get(sessionHeader), r.URL.Query().Get("session"))
	l := s.session(session)
	switch {
	case session != "" && l == nil:
		http.Error(w, "no such session", http.StatusNotFound)
	case r.Method == http.MethodGet && s.transport == SSE:
		l = s.newConnection(rand.Text(), nil)
		defer l.end()
		writeEvent(w, "endpoint", "/mcp?session="+l.session)
		stream(w, r, l)
	case l == nil && (r.Method != http.MethodPost || s.transport == SSE):
		w.WriteHeader(http.StatusMethodNotAllowed)
	case r.Method == http.MethodGet:
		writeEvent(w, "message", "")
		stream(w, r, l)
	case r.Method == http.MethodDelete:
		l.end()
	default:
		s.post(w, r, l)
	}
}

func (s *Server) session(id string) *connection {
	s.mu.Lock()
	defer s.mu.Unlock()
	for _, l := range s.connections {
		if id != "" && l.session == id && l.ctx.Err() == nil {
			return l
		}
	}
	return nil
}

func (s *Server) post(w http.ResponseWriter, r *http.Request, l *connection) {
	body, _ := io.ReadAll(r.Body) // a short one is recorded as it came
	m := parse(body, r.Header, 0)
	switch {
	case l != nil:
	case m.Method == "initialize" && s.era != Modern:
		l = s.newConnection(rand.Text(), nil)
		w.Header().Set(sessionHeader, l.session)
	default:
		l = &connection{ctx: s.ctx}
	}
	if s.transport == SSE || !m.IsRequest() {
		s.receive(&Call{Message: m, Send: l.send, Drop: l.end, connection: l, ctx: l.ctx})
		w.WriteHeader(http.StatusAccepted)
		return
	}
	ctx, drop := context.WithCancel(r.Context())
	defer drop()
	defer context.AfterFunc(l.ctx, drop)()
	lines := make(chan string)
	s.receive(&Call{Message: m, Send: func(line string) { offer(ctx, lines, line) }, Drop: drop, connection: l, ctx: ctx})
	respond(ctx, w, lines)
}

// respond sends plain JSON if the reply comes first, and otherwise events.
func respond(ctx context.Context, w http.ResponseWriter, lines <-chan string) {
	for first := true; ; first = false {
		select {
		case <-ctx.Done():
			panic(http.ErrAbortHandler)
		case line := <-lines:
			m := parse([]byte(line), nil, 0)
			isReply := m.Method == "" && m.ID != nil
			if isReply && first {
				w.Header().Set("Content-Type", "application/json")
				_, _ = io.WriteString(w, line)
				return
			}
			if writeEvent(w, "message", line); isReply {
				return
			}
		}
	}
}

func stream(w http.ResponseWriter, r *http.Request, l *connection) {
	for {
		select {
		case line := <-l.events:
			writeEvent(w, "message", line)
		case <-l.ctx.Done():
			return
		case <-r.Context().Done():
			return
		}
	}
}

func writeEvent(w http.ResponseWriter, name, data string) {
	w.Header().Set("Content-Type", "text/event-stream")
	_, _ = io.WriteString(w, "event: "+name+"\ndata: "+data+"\n\n") // the client may have gone
	_ = http.NewResponseController(w).Flush()
}
