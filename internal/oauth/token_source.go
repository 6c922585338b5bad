package oauth

import (
	"bytes"
	"context"
	"errors"
	"net/http"
	"slices"
	"sync"
	"time"

	"github.com/mark3labs/mcp-go/client/transport"
	"golang.org/x/sync/singleflight"

	"github.com/mcpgate/mcpgate/config"
)

const (
	// refreshLimit bounds one refresh, and separately the wait for its turn.
	refreshLimit = 30 * time.Second
	// earlyRetry spaces the tries to renew a token that still works.
	earlyRetry = 10 * time.Second
)

// finalCodes are the OAuth errors that no retry can fix.
var finalCodes = []string{"invalid_grant", "invalid_client", "unauthorized_client", "invalid_scope", "invalid_target"}

// tokenSource keeps one server's access token.
type tokenSource struct {
	server    config.Server
	tokenFile *tokenFile
	base      http.RoundTripper
	onSecret  func(...string)
	refreshes singleflight.Group // by the token to replace

	mu         sync.Mutex
	file       []byte // as last read or written
	login      *login // nil if there is none; replaced, never changed
	quietUntil time.Time
}

func newTokenSource(s config.Server, stateDir string, base http.RoundTripper, onSecret func(...string)) *tokenSource {
	return &tokenSource{server: s, tokenFile: newTokenFile(s, stateDir), base: base, onSecret: onSecret}
}

// current returns the token to send, or "" if nobody has logged in.
func (s *tokenSource) current(ctx context.Context) (string, error) {
	l, err := s.load()
	if l == nil {
		return "", err
	}
	s.mu.Lock()
	quiet := time.Now().Before(s.quietUntil)
	s.mu.Unlock()
	if !l.Token.IsExpired() && (quiet || !l.expiresSoon()) {
		return l.Token.AccessToken, nil
	}
	token, err := s.replace(ctx, l.Token.AccessToken)
	if err != nil && !l.Token.IsExpired() {
		s.mu.Lock()
		s.quietUntil = time.Now().Add(earlyRetry)
		s.mu.Unlock()
		return l.Token.AccessToken, nil
	}
	return token, err
}

// load reads the file each time, which is how a login, a logout or another
// process's refresh takes effect at once.
func (s *tokenSource) load() (*login, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	file, err := s.tokenFile.read()
	if err != nil {
		return nil, &LoginRequiredError{s.server.Name, err}
	}
	if !bytes.Equal(file, s.file) {
		l, err := s.tokenFile.decode(file)
		if err != nil {
			return nil, &LoginRequiredError{s.server.Name, err}
		}
		s.adopt(l, file)
	}
	return s.login, nil
}

// adopt needs s.mu.
func (s *tokenSource) adopt(l *login, file []byte) {
	s.login, s.file = l, file
	if l != nil {
		s.onSecret(slices.DeleteFunc([]string{l.Token.AccessToken, l.Token.RefreshToken, l.ClientSecret},
			func(secret string) bool { return secret == "" })...)
	}
}

// replace returns a token other than the refused one. The refresh is shared, and outlives its
// callers: dropping the answer would lose the only refresh token that still works.
func (s *tokenSource) replace(ctx context.Context, refused string) (string, error) {
	select {
	case <-ctx.Done():
		return "", &RefreshError{s.server.Name, context.Cause(ctx)}
	case result := <-s.refreshes.DoChan(refused, func() (any, error) { return s.refresh(refused) }):
		return result.Val.(string), result.Err
	}
}

func (s *tokenSource) refresh(refused string) (string, error) {
	if _, err := s.requireLogin(); err != nil { // before the lock, which would create files
		return "", err
	}
	unlock, err := s.tokenFile.lock(context.Background())
	if err != nil {
		return "", &RefreshError{s.server.Name, err}
	}
	defer unlock()
	l, err := s.requireLogin()
	if err != nil {
		return "", err
	}
	if l.Token.AccessToken != refused && !l.Token.IsExpired() {
		return l.Token.AccessToken, nil // another process was first
	}
	renewed := *l
	if renewed.Token, err = s.exchange(l); err != nil {
		return "", err
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	file, err := s.tokenFile.write(&renewed)
	if err != nil {
		// The old refresh token is spent, so keep the new one for as long as we run.
		s.adopt(&renewed, s.file)
		return "", &RefreshError{s.server.Name, err}
	}
	s.adopt(&renewed, file)
	return renewed.Token.AccessToken, nil
}

func (s *tokenSource) requireLogin() (*login, error) {
	l, err := s.load()
	if l == nil && err == nil {
		err = &LoginRequiredError{Server: s.server.Name}
	}
	return l, err
}

// exchange trades the refresh token for a new token.
func (s *tokenSource) exchange(l *login) (transport.Token, error) {
	if l.Token.RefreshToken == "" {
		return transport.Token{}, &LoginRequiredError{s.server.Name, errors.New("its token has run out and cannot be renewed")}
	}
	ctx, cancel := context.WithTimeout(context.Background(), refreshLimit)
	defer cancel()
	t := newLoginTransport(s.server, s.base)
	token, err := l.handler(s.server, t, transport.OAuthConfig{}).RefreshToken(ctx, l.Token.RefreshToken)
	if err == nil {
		err = checkToken(token)
	}
	if err == nil {
		return *token, nil
	}
	if t.outage != nil {
		return transport.Token{}, &RefreshError{s.server.Name, t.outage}
	}
	answer, _ := errors.AsType[transport.OAuthError](err)
	if slices.Contains(finalCodes, answer.ErrorCode) || errors.Is(err, transport.ErrOAuthAuthorizationRequired) {
		return transport.Token{}, &LoginRequiredError{s.server.Name, err}
	}
	return transport.Token{}, &RefreshError{s.server.Name, err}
}
