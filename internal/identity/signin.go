package identity

import (
	"crypto/rand"
	"crypto/sha256"
	"crypto/subtle"
	"encoding/hex"
	"errors"
	"fmt"
	"net/http"
	"slices"
	"strings"
	"time"

	"github.com/coreos/go-oidc/v3/oidc"
	"golang.org/x/oauth2"

	"github.com/mcpgate/mcpgate/gate"
)

// signInTime is how long a person may take at the provider.
const signInTime = 10 * time.Minute

// Errors from finishing a sign-in.
var (
	ErrOtherSignIn   = errors.New("this sign-in was not started in this browser, or took too long")
	ErrSignInRefused = errors.New("the provider refused")
)

// attempt is the secret of one sign-in. The browser keeps it in a cookie, and state, nonce and PKCE verifier all
// follow from it, so any replica can finish what another began.
type attempt string

func (a attempt) derive(purpose string) string {
	sum := sha256.Sum256([]byte(purpose + " " + string(a)))
	return hex.EncodeToString(sum[:])
}

func (a attempt) cookie(callback string, maxAge int) *http.Cookie {
	c := &http.Cookie{Name: "mcpgate-sign-in", Value: string(a), Path: "/", MaxAge: maxAge, HttpOnly: true, SameSite: http.SameSiteLaxMode}
	if c.Secure = strings.HasPrefix(callback, "https:"); c.Secure {
		c.Name = "__Host-" + c.Name // no sibling host can set it
	}
	return c
}

func (p *Provider) flow(found *discovery, callback string) *oauth2.Config {
	scopes := p.config.Scopes
	if !slices.Contains(scopes, oidc.ScopeOpenID) {
		scopes = append([]string{oidc.ScopeOpenID}, scopes...)
	}
	endpoint := found.Endpoint()
	if p.config.ClientSecret == "" {
		endpoint.AuthStyle = oauth2.AuthStyleInParams // else an empty password is tried first, which may spend the code
	}
	return &oauth2.Config{
		ClientID: p.config.ClientID, ClientSecret: p.config.ClientSecret,
		Endpoint: endpoint, RedirectURL: callback, Scopes: scopes,
	}
}

// promisesIssuer reports whether the provider names itself in each answer, as in RFC 9207.
func (d *discovery) promisesIssuer() bool {
	var metadata struct {
		Promised bool `json:"authorization_response_iss_parameter_supported"`
	}
	return d.Claims(&metadata) == nil && metadata.Promised
}

// BeginSignIn sends a browser to the provider, which sends it on to the URL callback. With again, the provider asks
// who it is even if it knows. After an error nothing has been written.
func (p *Provider) BeginSignIn(w http.ResponseWriter, r *http.Request, callback string, again bool) error {
	found, err := p.discover()
	if err != nil {
		return err
	}
	a := attempt(rand.Text())
	http.SetCookie(w, a.cookie(callback, int(signInTime.Seconds())))
	options := []oauth2.AuthCodeOption{oidc.Nonce(a.derive("nonce")), oauth2.S256ChallengeOption(a.derive("verifier"))}
	if again {
		options = append(options, oauth2.SetAuthURLParam("prompt", "login"))
	}
	address := p.flow(found, callback).AuthCodeURL(a.derive("state"), options...)
	http.Redirect(w, r, address, http.StatusSeeOther)
	return nil
}

// FinishSignIn returns who came back to callback. It only sets a header on w.
func (p *Provider) FinishSignIn(w http.ResponseWriter, r *http.Request, callback string) (gate.Principal, error) {
	spent, query := attempt("").cookie(callback, -1), r.URL.Query()
	kept, err := r.Cookie(spent.Name)
	if err != nil || kept.Value == "" {
		return gate.Principal{}, ErrOtherSignIn
	}
	a := attempt(kept.Value)
	if subtle.ConstantTimeCompare([]byte(query.Get("state")), []byte(a.derive("state"))) != 1 {
		return gate.Principal{}, ErrOtherSignIn
	}
	http.SetCookie(w, spent)
	found, err := p.discover()
	switch {
	case err != nil:
		return gate.Principal{}, err
	case (query.Has("iss") || found.promisesIssuer()) && query.Get("iss") != p.config.Issuer:
		return gate.Principal{}, errors.New("the answer is from another provider")
	case query.Has("error"):
		return gate.Principal{}, fmt.Errorf("%w: %.100q", ErrSignInRefused, query.Get("error"))
	}
	ctx := oidc.ClientContext(r.Context(), p.client)
	tokens, err := p.flow(found, callback).Exchange(ctx, query.Get("code"), oauth2.VerifierOption(a.derive("verifier")))
	if err != nil {
		return gate.Principal{}, err
	}
	raw, _ := tokens.Extra("id_token").(string) // a missing one fails to verify
	token, err := found.verifier(p.config.ClientID).Verify(ctx, raw)
	if err != nil {
		return gate.Principal{}, found.classify(err)
	}
	if token.Nonce != a.derive("nonce") {
		return gate.Principal{}, ErrOtherSignIn
	}
	caller, err := p.callerOf(token)
	return caller.Principal, err
}
