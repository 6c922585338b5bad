package identity

import (
	"context"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"strings"
	"sync"
	"time"
	"unicode"

	"github.com/coreos/go-oidc/v3/oidc"

	"github.com/mcpgate/mcpgate/config"
	"github.com/mcpgate/mcpgate/gate"
	"github.com/mcpgate/mcpgate/internal/syncmap"
	"github.com/mcpgate/mcpgate/internal/wire"
)

const (
	providerWait = 5 * time.Second
	// retryAfter is the least time between two requests for the same document.
	retryAfter = 2 * time.Second
	// rediscoverAfter bounds how long a signing key that was withdrawn is accepted.
	rediscoverAfter = 15 * time.Minute
	// cacheFor is how long a token needs no second verification.
	cacheFor = time.Minute
	maxToken = 32 << 10
	maxName  = 255
)

var errNoTLS = errors.New("the provider names an address without https; correct its public address there")

var errOverage = errors.New("its groups are left out, as happens when they are too many; " +
	"have the provider send only the groups assigned to this application, or set oidc.groups_claim to a claim of roles")

// algorithms are all that use a public key. go-oidc would allow only those that the provider lists for ID tokens,
// which say nothing of its access tokens.
var algorithms = []string{
	oidc.RS256, oidc.RS384, oidc.RS512, oidc.PS256, oidc.PS384, oidc.PS512, oidc.ES256, oidc.ES384, oidc.ES512, oidc.EdDSA,
}

// Provider is an OIDC provider. Nothing is asked of it until a token needs it.
type Provider struct {
	config config.OIDC
	client *http.Client

	discovering sync.Mutex
	found       *discovery // the last success
	failure     error
	askAgain    time.Time

	cached syncmap.Recent[cached] // by the token's hash
}

type discovery struct {
	*oidc.Provider
	keys   *throttledKeyFetch
	access *oidc.IDTokenVerifier
}

type cached struct {
	Caller
	until time.Time
}

func newProvider(cfg config.OIDC) *Provider {
	client := &http.Client{Timeout: providerWait}
	if strings.HasPrefix(strings.ToLower(cfg.Issuer), "https:") {
		client.Transport = httpsOnly{}
	}
	return &Provider{config: cfg, client: client}
}

// httpsOnly keeps a provider's metadata or redirects from taking keys and secrets off TLS, which go-oidc would allow.
type httpsOnly struct{}

func (httpsOnly) RoundTrip(r *http.Request) (*http.Response, error) {
	if r.URL.Scheme == "https" {
		return http.DefaultTransport.RoundTrip(r)
	}
	if r.Body != nil {
		_ = r.Body.Close()
	}
	return nil, errNoTLS
}

// discover keeps using what it last found while the provider is down.
func (p *Provider) discover() (*discovery, error) {
	p.discovering.Lock()
	defer p.discovering.Unlock()
	if time.Now().After(p.askAgain) {
		provider, err := oidc.NewProvider(oidc.ClientContext(context.Background(), p.client), p.config.Issuer)
		switch {
		case err == nil:
			d := &discovery{Provider: provider, keys: &throttledKeyFetch{client: p.client}}
			d.access = d.verifier(p.config.Audience)
			p.found, p.askAgain = d, time.Now().Add(rediscoverAfter)
		case p.found != nil:
			p.askAgain = time.Now().Add(cacheFor)
		default:
			p.failure, p.askAgain = fmt.Errorf("%w: %w", ErrUnavailable, err), time.Now().Add(retryAfter)
		}
	}
	if p.found == nil {
		return nil, p.failure
	}
	return p.found, nil
}

// verifier checks signature, issuer, audience and expiry.
func (d *discovery) verifier(audience string) *oidc.IDTokenVerifier {
	ctx := oidc.ClientContext(context.Background(), &http.Client{Transport: d.keys, Timeout: providerWait})
	return d.VerifierContext(ctx, &oidc.Config{ClientID: audience, SupportedSigningAlgs: algorithms})
}

func (p *Provider) check(ctx context.Context, token string, hash [sha256.Size]byte) (Caller, error) {
	now := time.Now()
	known := p.cached.Get(string(hash[:]))
	if now.Before(known.until) && now.Before(known.Expires) {
		return known.Caller, nil
	}
	if len(token) > maxToken {
		return Caller{}, fmt.Errorf("%w: it is over %d KiB", ErrInvalid, maxToken>>10)
	}
	found, err := p.discover()
	if err != nil {
		return Caller{}, err
	}
	verified, err := found.access.Verify(ctx, token)
	if err != nil {
		return Caller{}, found.classify(err)
	}
	caller, err := p.callerOf(verified)
	if err != nil {
		return Caller{}, fmt.Errorf("%w: %w", ErrInvalid, err)
	}
	p.cached.Put(string(hash[:]), cached{caller, now.Add(cacheFor)})
	return caller, nil
}

// classify keeps a client from throwing away a good token because the provider's keys could not be fetched.
func (d *discovery) classify(err error) error {
	if _, expired := errors.AsType[*oidc.TokenExpiredError](err); !expired && d.keys.failing() {
		return fmt.Errorf("%w: %w", ErrUnavailable, err)
	}
	return fmt.Errorf("%w: %w", ErrInvalid, err)
}

// callerOf refuses groups that it cannot read, since a rule may deny by them.
func (p *Provider) callerOf(token *oidc.IDToken) (Caller, error) {
	var raw json.RawMessage
	if err := token.Claims(&raw); err != nil {
		return Caller{}, err
	}
	claims := wire.JSON(raw)
	name, listed := claims.Get(p.config.NameClaim).Text(), claims.Get(p.config.GroupsClaim)
	if listed.Kind() == '"' {
		listed = wire.Array(listed)
	}
	var groups []string
	switch {
	case name == "" || len(name) > maxName || wire.Visible(name) != name || strings.ContainsFunc(name, unicode.IsControl):
		return Caller{}, fmt.Errorf("its claim %q is not a name; check oidc.name_claim and oidc.scopes", p.config.NameClaim)
	case p.config.NameClaim == "email" && !claims.Get("email_verified").IsTrue():
		return Caller{}, errors.New("its email address is not verified")
	case claims.Get("_claim_names").Get(p.config.GroupsClaim) != nil:
		return Caller{}, errOverage
	case listed != nil && json.Unmarshal(listed, &groups) != nil:
		return Caller{}, fmt.Errorf("its claim %q is not a list of names; check oidc.groups_claim", p.config.GroupsClaim)
	}
	caller := Caller{Principal: gate.Principal{Name: userPrefix + name, Groups: groupsOf(groups)}, Expires: token.Expiry}
	switch {
	case p.config.GroupsClaim == "groups" && claims.Get("hasgroups").IsTrue(): // Entra's other sign of overage
		caller.noGroups = errOverage
	case groups == nil:
		caller.noGroups = fmt.Errorf("it has no claim %q; ask for the scopes that bring it", p.config.GroupsClaim)
	}
	return caller, nil
}
