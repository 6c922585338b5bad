package oauth

import "fmt"

// LoginRequiredError says that a server accepts nothing until a person logs
// in. The request that met it was not carried out.
type LoginRequiredError struct {
	Server string
	// Cause is why the stored login will not do, or nil if there is none.
	Cause error
}

// Error implements error.
func (e *LoginRequiredError) Error() string {
	if e.Cause == nil {
		return fmt.Sprintf("server %s needs a login; run `mcpgate login %[1]s`", e.Server)
	}
	return fmt.Sprintf("server %s needs a new login (%v); run `mcpgate login %[1]s`", e.Server, e.Cause)
}

// Unwrap returns the cause.
func (e *LoginRequiredError) Unwrap() error { return e.Cause }

// RefreshError says that a token could not be renewed just now. The login is
// kept, and the request that met it was not carried out.
type RefreshError struct {
	Server string
	Cause  error
}

// Error implements error.
func (e *RefreshError) Error() string {
	return fmt.Sprintf("cannot renew the login to server %s (%v); try again, and if this lasts run `mcpgate login %[1]s`", e.Server, e.Cause)
}

// Unwrap returns the cause.
func (e *RefreshError) Unwrap() error { return e.Cause }
