package pages

import (
	"context"
	"net/http"
	"strings"
	"time"

	"github.com/mcpgate/mcpgate/internal/approval"
	"github.com/mcpgate/mcpgate/internal/store"
)

const (
	linkLifetime         = 2 * time.Minute
	ownerSessionLifetime = 12 * time.Hour
	// memberSessionLifetime is shorter, as a session keeps the groups that it began with.
	memberSessionLifetime = time.Hour

	forLink, forSession, forTicket = "link", "session", "ticket "
	// signedOut, before a session's nonce, is claimed to end it.
	signedOut = "console sign-out "
)

// SignIn says whom a link signs in, and where.
type SignIn struct {
	// URL is the site's [Options.URL].
	URL    string
	Person approval.Person
	// Page is the page to land on, such as "security".
	Page string
	// Exposed marks a link that other users of the machine may read, as on a command line.
	Exposed bool
}

type link struct {
	Person  approval.Person `json:"p"`
	Exposed bool            `json:"x,omitempty"`
}

// SignInLink returns a link that signs a person in, once and within two minutes. Its token is in the fragment, which
// reaches no log and no other site.
func SignInLink(ctx context.Context, s *store.Store, in SignIn) (string, error) {
	tokens, err := newSigner(ctx, s, in.URL)
	if err != nil {
		return "", err
	}
	token, err := sign(tokens, forLink, linkLifetime, link{in.Person, in.Exposed})
	return in.URL + "#" + in.Page + "~" + token, err
}

// session is who has signed in, and at which [Options.Listener].
type session struct {
	approval.Person
	Listener string `json:"l,omitempty"`
}

type tokenBody struct {
	Token string `json:"token"`
}

// signIn trades a link or a ticket for a session. That is no cookie, which every other port of localhost would get too:
// the page sends it in a header, so no other site can make a browser send it.
func (s *site) signIn(r *http.Request, in tokenBody) (tokenBody, error) {
	if _, ok := verify[string](s.tokens, forTicket+s.Listener, in.Token); ok {
		return s.redeemTicket(r.Context(), in.Token)
	}
	if peek, ok := verify[link](s.tokens, forLink, in.Token); ok && peek.Value.Exposed && (s.SameUser == nil || !s.SameUser(r)) {
		return tokenBody{}, refuse(http.StatusUnauthorized, "this browser does not seem to run as the user who runs mcpgate: use `mcpgate console --print`")
	}
	given, err := redeem[link](r.Context(), s.tokens, forLink, in.Token, refuse(http.StatusUnauthorized, "this sign-in link has expired or has been used"))
	if err != nil {
		return tokenBody{}, err
	}
	life := memberSessionLifetime
	if given.Person.Owner {
		life = ownerSessionLifetime
	}
	token, err := sign(s.tokens, forSession, life, session{given.Person, s.Listener})
	return tokenBody{token}, err
}

// identify returns the session of whoever sent r.
func (s *site) identify(r *http.Request) (envelope[session], error) {
	given, ok := verify[session](s.tokens, forSession, bearerOf(r))
	if !ok {
		return given, refuse(http.StatusUnauthorized, "you are not signed in, or your session has expired")
	}
	ended, err := s.Store.Claimed(r.Context(), signedOut+given.Nonce)
	if ended {
		err = refuse(http.StatusUnauthorized, "you have signed out")
	}
	return given, err
}

func bearerOf(r *http.Request) string {
	return strings.TrimPrefix(r.Header.Get("Authorization"), "Bearer ")
}

// signOut ends a session for every process on the store.
func (s *site) signOut(r userRequest, _ none) (none, error) {
	_, err := s.Store.Claim(r.Context(), signedOut+r.session.Nonce, r.session.Expires)
	return none{}, err
}

type helloBody struct {
	// Contents is a session without its signature.
	Contents string `json:"contents"`
	Nonce    string `json:"nonce"`
}

// hello shows a page that we know its session's signature, before it sends that: while no console runs, any program
// can take the port.
func (s *site) hello(_ *http.Request, in helloBody) (tokenBody, error) {
	return tokenBody{mac([]byte(s.tokens.signature(forSession, in.Contents)), in.Nonce)}, nil
}
