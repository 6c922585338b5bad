package oauth

import (
	"errors"
	"strings"
	"time"

	"github.com/mark3labs/mcp-go/client/transport"

	"github.com/mcpgate/mcpgate/config"
)

// refreshMargin is how long before its expiry a token is renewed, at most.
const refreshMargin = time.Minute

// login is what is stored for one server.
type login struct {
	// Resource is the server's canonical address, to which tokens are bound.
	Resource string `json:"resource"`
	// MetadataURL describes Resource. Servers of the first revisions have none.
	MetadataURL string `json:"metadata_url,omitempty"`

	ClientID string `json:"client_id"`
	// ClientSecret is a registered client's. A configured one's stays in the config.
	ClientSecret string `json:"client_secret,omitempty"`
	AuthMethod   string `json:"auth_method,omitempty"`

	// Scopes are those that were asked for.
	Scopes []string        `json:"scopes,omitempty"`
	Token  transport.Token `json:"token"`
}

func (l *login) expiresSoon() bool {
	margin := refreshMargin
	if seconds := l.Token.ExpiresIn; seconds > 0 && seconds < 4*int64(refreshMargin.Seconds()) {
		margin = time.Duration(seconds) * time.Second / 4
	}
	return l.Token.RefreshToken != "" && !l.Token.ExpiresAt.IsZero() && time.Until(l.Token.ExpiresAt) < margin
}

// handler completes c with the login's client. Once there is a token, the
// handler will talk only to the authorization server that issued it.
func (l *login) handler(s config.Server, t *loginTransport, c transport.OAuthConfig) *transport.OAuthHandler {
	c.ClientID, c.ClientSecret, c.TokenEndpointAuthMethod = l.ClientID, l.ClientSecret, l.AuthMethod
	if l.ClientID == s.OAuth.ClientID {
		c.ClientSecret = s.OAuth.ClientSecret
	}
	c.CredentialsIssuer = l.Token.Issuer
	c.ProtectedResourceMetadataURL = l.MetadataURL
	c.PKCEEnabled = true
	c.HTTPClient = t.client()
	h := transport.NewOAuthHandler(c)
	h.SetBaseURL(l.Resource)
	return h
}

// checkToken keeps a broken answer from replacing a good login.
func checkToken(token *transport.Token) error {
	if token.AccessToken == "" || strings.ContainsFunc(token.AccessToken, func(r rune) bool { return r < ' ' || r > '~' }) {
		return errors.New("the authorization server sent no usable access token")
	}
	return nil
}
