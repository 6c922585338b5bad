package pages

import (
	"errors"
	"fmt"
	"net/http"
	"time"

	"github.com/mcpgate/mcpgate/internal/approval"
	"github.com/mcpgate/mcpgate/internal/approval/factor"
	"github.com/mcpgate/mcpgate/internal/store"
)

// refusal is an error that was worded for the visitor, with its status.
type refusal struct {
	status int
	error
}

func refuse(status int, format string, args ...any) error {
	return refusal{status, fmt.Errorf(format, args...)}
}

// knownErrors gives the errors of other packages their status.
var knownErrors = []refusal{
	{http.StatusNotFound, approval.ErrNotFound},
	{http.StatusConflict, approval.ErrSettled},
	{http.StatusConflict, approval.ErrOutdated},
	{http.StatusConflict, approval.ErrDraftChanged},
	{http.StatusBadRequest, approval.ErrNotOffered},
	{http.StatusBadRequest, approval.ErrBadExpiry},
	{http.StatusBadRequest, approval.ErrBadAway},
	{http.StatusConflict, approval.ErrSessionEnded},
	{http.StatusBadRequest, approval.ErrNotConfirmed},
	{http.StatusForbidden, approval.ErrStrongerAuth},
	{http.StatusForbidden, approval.ErrNotApprover},
	{http.StatusForbidden, approval.ErrSelfApproval},
	{http.StatusForbidden, factor.ErrProofNeeded},
	{http.StatusForbidden, factor.ErrWrongCode},
	{http.StatusForbidden, factor.ErrUsedCode},
}

type errorBody struct {
	Error string `json:"error"`
	// Until is when to try again, for the page to say in the browser's zone.
	Until time.Time `json:"until,omitzero"`
}

func (s *site) fail(w http.ResponseWriter, r *http.Request, err error) {
	shown := s.errorToShow(err)
	status := statusOf(shown)
	if status >= http.StatusInternalServerError {
		s.Log.Debug("a console request failed", "error", err)
	}
	body := errorBody{Error: shown.Error()}
	if locked, ok := errors.AsType[*factor.LockedError](err); ok {
		body = errorBody{"too many wrong one-time codes", locked.Until}
	}
	reply(w, r, status, body)
}

// errorToShow replaces what a visitor cannot act on. A team's people have no terminal here, and where the store is, is
// not for them to know.
func (s *site) errorToShow(err error) error {
	switch team := s.Login != ""; {
	case errors.Is(err, factor.ErrNotEnrolled):
		return refuse(http.StatusForbidden, "you have no such second factor: add one on the Security page")
	case team && (errors.Is(err, store.ErrUnavailable) || errors.Is(err, store.ErrFull)):
		return refuse(http.StatusServiceUnavailable, "the store is unavailable: try again, and if this lasts tell whoever runs mcpgate")
	}
	return err
}

func statusOf(err error) int {
	if refused, ok := errors.AsType[refusal](err); ok {
		return refused.status
	}
	if _, ok := errors.AsType[*factor.LockedError](err); ok {
		return http.StatusTooManyRequests
	}
	for _, known := range knownErrors {
		if errors.Is(err, known.error) {
			return known.status
		}
	}
	return http.StatusInternalServerError
}
