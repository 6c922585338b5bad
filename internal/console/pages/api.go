package pages

import (
	"encoding/json"
	"errors"
	"fmt"
	"net/http"

	"github.com/mcpgate/mcpgate/internal/approval"
	"github.com/mcpgate/mcpgate/internal/approval/factor"
)

const maxBody = 64 << 10

// none is the body of a request or reply that says nothing.
type none struct{}

// refusal is an error of the visitor's making.
type refusal struct {
	status int
	error
}

func refuse(status int, format string, args ...any) error {
	return refusal{status, fmt.Errorf(format, args...)}
}

// visit is a request from someone who is signed in.
type visit struct {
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
func private[In, Out any](s *site, handle func(visit, In) (Out, error)) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		person, _, err := s.identify(r)
		if err != nil {
			s.fail(w, err)
			return
		}
		public(s, func(r *http.Request, in In) (Out, error) { return handle(visit{r, person}, in) })(w, r)
	}
}

func reply[T any](w http.ResponseWriter, status int, body T) {
	w.Header().Set("Content-Type", "application/json")
	w.WriteHeader(status)
	_ = json.NewEncoder(w).Encode(body) // fails when the page has gone
}

func (s *site) fail(w http.ResponseWriter, err error) {
	status := statusOf(err)
	if status == http.StatusInternalServerError {
		s.Log.Debug("a console request failed", "error", err)
	}
	reply(w, status, map[string]string{"error": err.Error()})
}

func statusOf(err error) int {
	if refused, ok := errors.AsType[refusal](err); ok {
		return refused.status
	}
	if _, ok := errors.AsType[*factor.LockedError](err); ok {
		return http.StatusTooManyRequests
	}
	for status, causes := range map[int][]error{
		http.StatusNotFound:   {approval.ErrNotFound},
		http.StatusConflict:   {approval.ErrSettled, approval.ErrOutdated},
		http.StatusBadRequest: {approval.ErrNotOffered, approval.ErrBadExpiry, approval.ErrNotConfirmed},
		http.StatusForbidden: {
			approval.ErrStrongerAuth, approval.ErrNotApprover, approval.ErrSelfApproval,
			factor.ErrNotEnrolled, factor.ErrProofNeeded, factor.ErrWrongCode, factor.ErrUsedCode,
		},
	} {
		for _, cause := range causes {
			if errors.Is(err, cause) {
				return status
			}
		}
	}
	return http.StatusInternalServerError
}
