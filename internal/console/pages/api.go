package pages

import (
	"encoding/json"
	"net/http"

	"github.com/mcpgate/mcpgate/internal/approval"
)

const maxBody = 64 << 10

// none is the body of a request or reply that says nothing.
type none struct{}

// userRequest is a request from someone who is signed in.
type userRequest struct {
	*http.Request
	person approval.Person
}

// public turns a function on JSON bodies into a handler.
func public[In, Out any](s *site, handle func(*http.Request, In) (Out, error)) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		var in In
		if r.Method == http.MethodPost {
			if err := json.NewDecoder(http.MaxBytesReader(w, r.Body, maxBody)).Decode(&in); err != nil {
				s.fail(w, refuse(http.StatusBadRequest, "the request must be JSON of at most %d bytes: %w", maxBody, err))
				return
			}
		}
		out, err := handle(r, in)
		if err != nil {
			s.fail(w, err)
			return
		}
		reply(w, http.StatusOK, out)
	}
}

// private is public for those who are signed in.
func private[In, Out any](s *site, handle func(userRequest, In) (Out, error)) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		person, _, err := s.identify(r)
		if err != nil {
			s.fail(w, err)
			return
		}
		public(s, func(r *http.Request, in In) (Out, error) { return handle(userRequest{r, person}, in) })(w, r)
	}
}

func reply[T any](w http.ResponseWriter, status int, body T) {
	w.Header().Set("Content-Type", "application/json")
	w.WriteHeader(status)
	_ = json.NewEncoder(w).Encode(body) // fails when the page has gone
}
