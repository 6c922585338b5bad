package pages

import (
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"net/http"

	"github.com/mcpgate/mcpgate/internal/approval"
)

const maxBody = 64 << 10

// none is the body of a request or reply that says nothing.
type none struct{}

// userRequest is a request from someone who is signed in.
type userRequest struct {
	*http.Request
	person  approval.Person
	session envelope[session]
}

// public turns a function on JSON bodies into a handler.
func public[In, Out any](s *site, handle func(*http.Request, In) (Out, error)) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		var in In
		if r.Method == http.MethodPost {
			if err := json.NewDecoder(http.MaxBytesReader(w, r.Body, maxBody)).Decode(&in); err != nil {
				s.fail(w, r, refuse(http.StatusBadRequest, "the request must be JSON of at most %d bytes: %w", maxBody, err))
				return
			}
		}
		out, err := handle(r, in)
		if err != nil {
			s.fail(w, r, err)
			return
		}
		reply(w, r, http.StatusOK, out)
	}
}

// private is public for those who are signed in.
func private[In, Out any](s *site, handle func(userRequest, In) (Out, error)) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		given, err := s.identify(r)
		if err != nil {
			s.fail(w, r, err)
			return
		}
		if ticket, err := s.ticketFor(r); err == nil {
			w.Header().Set(ticketHeader, ticket)
		}
		s.once(w, r, given.Nonce, public(s, func(r *http.Request, in In) (Out, error) {
			return handle(userRequest{r, given.Value.Person, given}, in)
		}))
	}
}

// reply leaves out a body that the page has already, as pages read their lists again and again.
func reply[T any](w http.ResponseWriter, r *http.Request, status int, body T) {
	text, err := json.Marshal(body)
	if err != nil {
		status, text = http.StatusInternalServerError, []byte(`{"error":"the reply cannot be written as JSON"}`)
	}
	if r.Method == http.MethodGet && status == http.StatusOK {
		tag := fmt.Sprintf(`"%x"`, sha256.Sum256(text))
		if w.Header().Set("ETag", tag); r.Header.Get("If-None-Match") == tag {
			w.WriteHeader(http.StatusNotModified)
			return
		}
	}
	writeJSON(w, status, text)
}

func writeJSON(w http.ResponseWriter, status int, text []byte) {
	w.Header().Set("Content-Type", "application/json")
	w.WriteHeader(status)
	_, _ = w.Write(text) // fails when the page has gone
}
