// Package identity finds out who is calling: from the config's token, an API key or an OIDC provider's token.
//
// Each kind of principal has a prefix of its own, and no group may look like a principal. So nothing that a provider
// says can make somebody the local owner or an API key, or let a name stand in for a group.
package identity

import (
	"context"
	"crypto/rand"
	"crypto/sha256"
	"errors"
	"fmt"
	"reflect"
	"slices"
	"strings"
	"time"

	"github.com/mcpgate/mcpgate/config"
	"github.com/mcpgate/mcpgate/gate"
	"github.com/mcpgate/mcpgate/internal/approval"
)

const (
	keyPrefix  = "key:"
	userPrefix = "user:"
)

// HowToConfigure ends an error about a front that has no authentication and needs it.
const HowToConfigure = "set MCPGATE_TOKEN, or token, api_keys or oidc in the config, and have clients send Authorization: Bearer TOKEN"

var (
	// ErrNoToken reports a request without a bearer token.
	ErrNoToken = errors.New("sign in, and send the token as Authorization: Bearer TOKEN")
	// ErrInvalid reports a token that signs nobody in.
	ErrInvalid = errors.New("the token is not valid here")
	// ErrUnavailable reports a token that cannot be checked now.
	ErrUnavailable = errors.New("the identity provider cannot be reached; try again later")
)

// Caller is who a token stands for.
type Caller struct {
	gate.Principal
	// Expires is zero for a token that does not.
	Expires time.Time

	// noGroups says why, if the token does not list its groups.
	noGroups error
}

// Checker knows the callers of one load of the config. It is safe for concurrent use.
type Checker struct {
	// Provider is nil without OIDC.
	Provider *Provider
	// keys is by hash, so the time of a look-up tells nothing of a key.
	keys map[[sha256.Size]byte]gate.Principal
	// needsGroups means that a rule restricts a group, which a token could escape by naming none.
	needsGroups bool
}

// Configured reports whether cfg has any way to sign in.
func Configured(cfg *config.Config) bool { return cfg.Token != "" || Team(cfg) }

// Team reports whether cfg tells callers apart.
func Team(cfg *config.Config) bool { return len(cfg.APIKeys) > 0 || cfg.OIDC != nil }

// New does no I/O. It keeps what old, which may be nil, knows of an unchanged provider. In a team the config's token
// is one more key, and otherwise it stands for the owner.
func New(cfg *config.Config, team bool, old *Checker) *Checker {
	c := &Checker{keys: map[[sha256.Size]byte]gate.Principal{}}
	c.needsGroups = slices.ContainsFunc(cfg.Gate.Rules, gate.Rule.RestrictsGroup)
	if cfg.Token != "" {
		name := approval.LocalPrincipal
		if team {
			name = keyPrefix + "token"
		}
		c.keys[sha256.Sum256([]byte(cfg.Token))] = gate.Principal{Name: name}
	}
	for name, key := range cfg.APIKeys {
		c.keys[key.SHA256] = gate.Principal{Name: keyPrefix + name, Groups: groupsOf(key.Groups)}
	}
	switch {
	case cfg.OIDC == nil:
	case old != nil && old.Provider != nil && reflect.DeepEqual(old.Provider.config, *cfg.OIDC):
		c.Provider = old.Provider
	default:
		c.Provider = newProvider(*cfg.OIDC)
	}
	return c
}

// Check returns who sent an Authorization header. Its errors wrap one of this package's.
func (c *Checker) Check(ctx context.Context, authorization string) (Caller, error) {
	token := Bearer(authorization)
	if token == "" {
		return Caller{}, ErrNoToken
	}
	hash := sha256.Sum256([]byte(token))
	if principal, ok := c.keys[hash]; ok {
		return Caller{Principal: principal}, nil
	}
	if c.Provider == nil || strings.Count(token, ".") != 2 {
		return Caller{}, ErrInvalid
	}
	caller, err := c.Provider.check(ctx, token, hash)
	if err == nil && caller.noGroups != nil && c.needsGroups {
		return Caller{}, fmt.Errorf("%w: rules here depend on groups, and %w", ErrInvalid, caller.noGroups)
	}
	return caller, err
}

// Current returns a stored principal with their present groups. A key may have been
// removed or regrouped; a person's changes show only in their next token.
func (c *Checker) Current(then gate.Principal) (principal gate.Principal, known bool) {
	for _, key := range c.keys {
		if key.Name == then.Name {
			return key, true
		}
	}
	return then, !strings.HasPrefix(then.Name, keyPrefix)
}

// StillAccepts reports whether all that signed principal in under old still does so, with the same groups.
func (c *Checker) StillAccepts(old *Checker, principal gate.Principal) bool {
	if strings.HasPrefix(principal.Name, userPrefix) {
		return c.Provider == old.Provider
	}
	for hash, was := range old.keys {
		if was.Name == principal.Name {
			return reflect.DeepEqual(c.keys[hash], was)
		}
	}
	return false
}

// Bearer returns the token in an Authorization header, or "".
func Bearer(authorization string) string {
	if scheme, token, _ := strings.Cut(authorization, " "); strings.EqualFold(scheme, "Bearer") {
		return strings.TrimSpace(token)
	}
	return ""
}

// NewKey makes an API key, and the hash of it for the config.
func NewKey() (key string, hash [sha256.Size]byte) {
	key = "mcpgate_" + rand.Text() + rand.Text()
	return key, sha256.Sum256([]byte(key))
}

// groupsOf puts groups in order, without those that a list of principals and groups would take for a principal.
func groupsOf(names []string) []string {
	return slices.DeleteFunc(slices.Compact(slices.Sorted(slices.Values(names))), func(name string) bool {
		return name == approval.LocalPrincipal || strings.HasPrefix(name, keyPrefix) || strings.HasPrefix(name, userPrefix)
	})
}

// Admits reports whether a server's access list lets who see it. No list admits all.
func Admits(access []string, who gate.Principal) bool {
	return access == nil || slices.ContainsFunc(access, func(name string) bool {
		return name == who.Name || slices.Contains(who.Groups, name)
	})
}
