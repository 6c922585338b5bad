// Package oauth logs in to remote servers and keeps their tokens fresh, for
// any number of mcpgate processes at once.
package oauth

import (
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"slices"
	"strings"

	"github.com/mcpgate/mcpgate/config"
	"github.com/mcpgate/mcpgate/internal/web"
)

// Transport returns a round tripper that adds the server's stored token to
// requests for its origin, unless the config sets an Authorization header.
// It renews a token shortly before it expires, and once if it is refused. A
// request that gets an [*LoginRequiredError] or a [*RefreshError] did not run.
//
// onSecret is told of every token before it is used, so that it can be masked.
func Transport(s config.Server, stateDir string, base http.RoundTripper, onSecret func(...string)) http.RoundTripper {
	origin, err := url.Parse(s.URL)
	if err != nil || setsAuthorization(s) {
		return base
	}
	return &bearer{base: base, origin: origin, tokens: newTokenSource(s, stateDir, base, onSecret)}
}

func setsAuthorization(s config.Server) bool {
	for name := range s.Headers {
		if strings.EqualFold(name, "Authorization") {
			return true
		}
	}
	return false
}

type bearer struct {
	base   http.RoundTripper
	origin *url.URL
	tokens *tokenSource
}

// RoundTrip implements http.RoundTripper.
func (b *bearer) RoundTrip(req *http.Request) (*http.Response, error) {
	// Redirects come through here too, so this keeps a token from other origins.
	if !web.SameOrigin(req.URL, b.origin) || req.Header.Get("Authorization") != "" {
		return b.base.RoundTrip(req)
	}
	token, err := b.tokens.current(req.Context())
	if err != nil {
		if req.Body != nil {
			_ = req.Body.Close()
		}
		return nil, err
	}
	resp, err := b.base.RoundTrip(withToken(req, token))
	if err == nil && resp.StatusCode == http.StatusUnauthorized {
		_ = resp.Body.Close()
		resp, err = b.resend(req, token)
	}
	if err != nil {
		return nil, err
	}
	if cause := b.refusal(resp); cause != nil {
		_ = resp.Body.Close()
		return nil, &LoginRequiredError{b.tokens.server.Name, cause}
	}
	return resp, nil
}

// resend is safe because a 401 means that the server did nothing.
func (b *bearer) resend(req *http.Request, refused string) (*http.Response, error) {
	token, err := b.tokens.replace(req.Context(), refused)
	if err != nil {
		return nil, err
	}
	again := withToken(req, token)
	if req.Body != nil && req.Body != http.NoBody {
		if req.GetBody == nil {
			return nil, &RefreshError{b.tokens.server.Name, errors.New("the refused request cannot be repeated")}
		}
		if again.Body, err = req.GetBody(); err != nil {
			return nil, &RefreshError{b.tokens.server.Name, err}
		}
	}
	return b.base.RoundTrip(again)
}

// refusal says why only a new login can get past this response, or is nil.
func (b *bearer) refusal(resp *http.Response) error {
	switch resp.StatusCode {
	case http.StatusUnauthorized:
		return errors.New("it refused a fresh token")
	case http.StatusForbidden:
		if c := parseChallenge(resp.Header); c["error"] == "insufficient_scope" {
			return b.wantsScopes(strings.Fields(c["scope"]))
		}
	}
	return nil
}

// wantsScopes adds the login's own, as a challenge names only those of one request.
func (b *bearer) wantsScopes(scopes []string) error {
	if len(scopes) == 0 {
		return errors.New("it wants more scopes, and names none: look them up, and set the server's oauth.scopes")
	}
	if l, _ := b.tokens.load(); l != nil {
		scopes = append(scopes, l.Scopes...)
	}
	list, _ := json.Marshal(slices.Compact(slices.Sorted(slices.Values(scopes)))) // strings cannot fail
	return fmt.Errorf("it wants more scopes: set the server's oauth.scopes to %s", list)
}

func withToken(req *http.Request, token string) *http.Request {
	if token == "" {
		return req
	}
	req = req.Clone(req.Context())
	req.Header.Set("Authorization", "Bearer "+token)
	return req
}

// IsLoginFailure reports whether err says that a login is missing or could not be renewed.
func IsLoginFailure(err error) bool {
	_, missing := errors.AsType[*LoginRequiredError](err)
	_, stale := errors.AsType[*RefreshError](err)
	return missing || stale
}
