package oauth

import (
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"net"
	"net/http"
	"net/url"
	"slices"

	"github.com/mark3labs/mcp-go/client/transport"

	"github.com/mcpgate/mcpgate/config"
)

// LoginOptions says how to run a login.
type LoginOptions struct {
	// Visit is given the address at which the person logs in. It must not block.
	Visit func(address string)
	// Port is the loopback port to which the browser returns; 0 is any free one.
	Port int
	// NoKeyring stores the login unencrypted even if there is a keyring.
	NoKeyring bool
}

// Stored says where a login was put.
type Stored struct {
	Path string
	// Encrypted reports that the file needs a key from the system's keyring.
	Encrypted bool
}

// Login has a person authorize mcpgate with the server, and stores the result
// for [Transport]. If it fails, any earlier login stays.
func Login(ctx context.Context, s config.Server, stateDir string, o LoginOptions) (Stored, error) {
	if setsAuthorization(s) {
		return Stored{}, errors.New("its config sets an Authorization header, which would be sent instead; remove that first")
	}
	listener, err := net.Listen("tcp", fmt.Sprintf("127.0.0.1:%d", o.Port))
	if err != nil {
		return Stored{}, fmt.Errorf("cannot wait for the browser: %w; choose another --port", err)
	}
	defer func() { _ = listener.Close() }()
	t := newLoginTransport(s, http.DefaultTransport)
	a, err := begin(ctx, s, t, "http://"+listener.Addr().String()+"/callback")
	if err != nil {
		return Stored{}, cmp.Or(t.outage, err)
	}
	file := newTokenFile(s, stateDir)
	if bound := file.binding(); s.OAuth.ClientID != "" && bound.ClientID == s.OAuth.ClientID && bound.Issuer != a.issuer {
		return Stored{}, fmt.Errorf("it now names the authorization server %q, but its oauth.client_id belongs to %q; if the move is genuine, set a client of the new one, or delete %s",
			a.issuer, bound.Issuer, file.path)
	}
	o.Visit(a.address)
	var stored Stored
	err = awaitCallback(ctx, listener, a.state, func(answer url.Values) (err error) {
		if err = a.finish(ctx, answer); err == nil {
			stored, err = save(ctx, file, &a.login, o.NoKeyring)
		}
		return err
	})
	return stored, err
}

// attempt is a login that waits for the person.
type attempt struct {
	login                    login
	handler                  *transport.OAuthHandler
	tokens                   *transport.MemoryTokenStore
	address, state, verifier string
	issuer                   string
}

func begin(ctx context.Context, s config.Server, t *loginTransport, redirect string) (*attempt, error) {
	r, err := discover(ctx, t.client(), t.server)
	if err != nil {
		return nil, err
	}
	if len(s.OAuth.Scopes) > 0 {
		r.Scopes = s.OAuth.Scopes
	}
	a := &attempt{
		login:    login{Resource: r.ID, MetadataURL: r.metadataURL, ClientID: s.OAuth.ClientID, Scopes: r.Scopes},
		tokens:   transport.NewMemoryTokenStore(),
		state:    rand.Text(),
		verifier: rand.Text() + rand.Text(),
	}
	a.handler = a.login.handler(s, t, transport.OAuthConfig{RedirectURI: redirect, Scopes: r.Scopes, TokenStore: a.tokens})
	metadata, err := a.handler.GetServerMetadata(ctx)
	if err = cmp.Or(t.outage, err); err != nil {
		return nil, err
	}
	a.issuer = metadata.Issuer
	endpoint, err := checkMetadata(metadata, t)
	if err != nil {
		return nil, err
	}
	if a.login.ClientID == "" {
		if err := a.register(ctx); err != nil {
			return nil, err
		}
	}
	a.address, err = a.handler.GetAuthorizationURL(ctx, a.state, transport.GenerateCodeChallenge(a.verifier))
	if n := len(metadata.AuthorizationEndpoint); err == nil && endpoint.RawQuery != "" {
		a.address = a.address[:n] + "&" + a.address[n+1:] // mcp-go adds a second question mark
	}
	return a, err
}

// checkMetadata returns the endpoint to which the browser may be sent.
func checkMetadata(metadata *transport.AuthServerMetadata, t *loginTransport) (*url.URL, error) {
	if methods := metadata.CodeChallengeMethodsSupported; len(methods) > 0 && !slices.Contains(methods, "S256") {
		return nil, errors.New("its authorization server does not support PKCE with S256; use a token in headers instead")
	}
	endpoint, err := url.Parse(metadata.AuthorizationEndpoint)
	if err != nil {
		return nil, err
	}
	return endpoint, t.checkAddress(endpoint)
}

func (a *attempt) register(ctx context.Context) error {
	if err := a.handler.RegisterClient(ctx, "mcpgate"); err != nil {
		return fmt.Errorf("%w; register a client with the provider, and set the server's oauth.client_id", err)
	}
	a.login.ClientID, a.login.ClientSecret = a.handler.GetClientID(), a.handler.GetClientSecret()
	a.login.AuthMethod = a.handler.GetTokenEndpointAuthMethod()
	return nil
}

// finish checks the answer's state and issuer, and trades its code for a token.
func (a *attempt) finish(ctx context.Context, answer url.Values) error {
	// mcp-go skips this for an authorization server without metadata, which could so pass on another's login page.
	if iss := answer.Get("iss"); iss != "" && iss != a.issuer {
		return fmt.Errorf("%w: got %q, expected %q", transport.ErrIssuerMismatch, iss, a.issuer)
	}
	if err := a.handler.ProcessAuthorizationCallback(ctx, answer, a.verifier); err != nil {
		return err
	}
	token, err := a.tokens.GetToken(ctx)
	if err != nil {
		return err
	}
	a.login.Token = *token
	return checkToken(token)
}

func save(ctx context.Context, file *tokenFile, l *login, noKeyring bool) (Stored, error) {
	unlock, err := file.lock(ctx)
	if err != nil {
		return Stored{}, err
	}
	defer unlock()
	if !noKeyring {
		file.seal, _ = keyringCipher(file.digest, true) // nil where there is no keyring
	}
	_, err = file.write(l)
	return Stored{Path: file.path, Encrypted: file.seal != nil}, err
}
