package config

import (
	"cmp"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"net/url"
	"slices"
	"strings"

	"github.com/mcpgate/mcpgate/config/internal/shape"
	"github.com/mcpgate/mcpgate/internal/web"
)

func teamKeys() []shape.Key[loader] {
	return append(notNull(
		shape.Field("oidc", "The provider whose tokens the HTTP front accepts.", shape.Pointer(oidcType()), func(l *loader) **OIDC { return &l.OIDC }),
		shape.Field("tls", "Serves HTTPS from these files.", tlsType(), func(l *loader) *TLS { return &l.TLS }),
		shape.Field("webhook", "Where waiting calls are announced.", webhookType(), func(l *loader) *Webhook { return &l.Webhook }),
	), apiKeysKey())
}

// apiKeysKey may be empty, so that deleting the last key revokes it like any other.
func apiKeysKey() shape.Key[loader] {
	name := shape.Check(shape.Word(), func(name string) error {
		if name == "token" {
			return errors.New("the name token stands for the setting of that name; choose another")
		}
		return nil
	})
	keys := shape.Check(shape.Map(name, apiKeyType()), func(keys map[string]APIKey) error {
		names := map[[sha256.Size]byte]string{}
		for name, key := range keys {
			if other, taken := names[key.SHA256]; taken {
				return fmt.Errorf("%q and %q are the same key; make another with `mcpgate key NAME`", min(name, other), max(name, other))
			}
			names[key.SHA256] = name
		}
		return nil
	})
	return shape.Field("api_keys", "The keys that the HTTP front accepts, by name.", keys, func(l *loader) *map[string]APIKey { return &l.APIKeys })
}

func apiKeyType() shape.Type[APIKey] {
	// The error leaves the value out: it may be the key itself.
	hash := shape.Then(shape.Word(), func(sum *[sha256.Size]byte, text string) error {
		decoded, err := hex.DecodeString(text)
		copy(sum[:], decoded)
		return require(err == nil && len(decoded) == sha256.Size && *sum != sha256.Sum256(nil),
			"this is not the hash of a key; write the 64 hex digits that `mcpgate key NAME` prints")
	})
	group := shape.Check(shape.Word(), func(group string) error {
		if isPrincipal(group) {
			return errors.New("this is the name of a principal; give the group another")
		}
		return nil
	})
	keys := notNull(
		shape.Field("sha256", "The key's hash, from `mcpgate key`.", hash, func(k *APIKey) *[sha256.Size]byte { return &k.SHA256 }),
		shape.Field("groups", "The groups that the key is in.", shape.List(group), func(k *APIKey) *[]string { return &k.Groups }),
	)
	return shape.Check(shape.Object(keys), func(k APIKey) error {
		return require(k.SHA256 != [sha256.Size]byte{}, "sha256 is missing; make a key with `mcpgate key NAME`")
	})
}

func oidcType() shape.Type[OIDC] {
	issuer := shape.Check(shape.Word(), func(text string) error {
		_, err := parseSecureURL(text)
		return err
	})
	keys := notNull(
		shape.Field("issuer", "The provider's issuer URL, exactly as its tokens spell it.", issuer, func(o *OIDC) *string { return &o.Issuer }),
		shape.Field("audience", "What tokens must be issued for. Default: public_url with /mcp.", shape.Word(), func(o *OIDC) *string { return &o.Audience }),
		shape.Field("name_claim", "The claim that names the principal. Default: sub.", shape.Word(), func(o *OIDC) *string { return &o.NameClaim }),
		shape.Field("groups_claim", "The claim that lists the groups. Default: groups.", shape.Word(), func(o *OIDC) *string { return &o.GroupsClaim }),
		shape.Field("scopes", "The scopes that clients and the console ask for.", shape.List(shape.Word()), func(o *OIDC) *[]string { return &o.Scopes }),
		shape.Field("client_id", "The console's client at the provider.", shape.Word(), func(o *OIDC) *string { return &o.ClientID }),
		shape.Field("client_secret", "That client's secret.", shape.Word(), func(o *OIDC) *string { return &o.ClientSecret }),
	)
	return shape.Check(shape.Object(keys), func(o OIDC) error {
		return errors.Join(
			require(o.Issuer != "", "issuer is missing; add the provider's URL"),
			require(o.ClientSecret == "" || o.ClientID != "", "client_secret needs client_id; add it"))
	})
}

func tlsType() shape.Type[TLS] {
	keys := notNull(
		shape.Field("cert", "The certificate and its chain, in PEM.", shape.Path(), func(t *TLS) *string { return &t.Cert }),
		shape.Field("key", "The private key, in PEM.", shape.Path(), func(t *TLS) *string { return &t.Key }),
	)
	return shape.Check(shape.Object(keys), func(t TLS) error { return require(t.Cert != "" && t.Key != "", "give both cert and key") })
}

func webhookType() shape.Type[Webhook] {
	address := shape.Check(shape.Word(), func(text string) error {
		return require(isWebURL(text), "this is not a URL; write https://HOST/PATH")
	})
	keys := notNull(
		shape.Field("url", "Takes a POST in the form of Slack's incoming webhooks.", address, func(w *Webhook) *string { return &w.URL }),
		shape.Field("secret", "The key that signs each POST.", shape.Word(), func(w *Webhook) *string { return &w.Secret }),
	)
	return shape.Check(shape.Object(keys), func(w Webhook) error { return require(w.URL != "" && w.Secret != "", "give both url and secret") })
}

// publicURLType reads a URL in the spelling of an Origin header.
func publicURLType() shape.Type[string] {
	return shape.Then(shape.Word(), func(origin *string, text string) error {
		u, err := parseSecureURL(text)
		if err != nil {
			return err
		}
		standardPort := map[string]string{"http": ":80", "https": ":443"}[u.Scheme]
		*origin = u.Scheme + "://" + strings.TrimSuffix(strings.ToLower(u.Host), standardPort)
		return require(u.Path == "" || u.Path == "/", "mcpgate needs a host of its own; remove the path")
	})
}

func parseSecureURL(text string) (*url.URL, error) {
	u, err := url.Parse(text)
	if err != nil || u.Hostname() == "" || u.User != nil || strings.ContainsAny(text, `?#"`) {
		return nil, errors.New("this is not a plain URL; write https://HOST, with no user, query or fragment")
	}
	return u, require(u.Scheme == "https" || u.Scheme == "http" && web.IsLoopback(u.Host), "tokens would travel in the clear; write https://")
}

func require(holds bool, otherwise string) error {
	if holds {
		return nil
	}
	return errors.New(otherwise)
}

// finishOIDC fills in the defaults, once the environment has had its say on public_url.
func (l *loader) finishOIDC() error {
	o := l.OIDC
	if o == nil {
		return nil
	}
	o.Audience, o.NameClaim, o.GroupsClaim = cmp.Or(o.Audience, l.PublicURL+"/mcp"), cmp.Or(o.NameClaim, "sub"), cmp.Or(o.GroupsClaim, "groups")
	if o.Audience == o.ClientID {
		return errors.New("oidc.audience is the console's client_id, so its ID tokens would pass for access tokens; give the console a client of its own")
	}
	return require(l.PublicURL != "", "oidc needs public_url; add the address at which clients reach mcpgate, such as https://mcp.example.com")
}

// checkPeople refuses names in rules that could never match, so that a rule would silently not apply.
func (l *loader) checkPeople() error {
	for i, rule := range l.Gate.Rules {
		for _, name := range slices.Concat(rule.Approvers, rule.Group) {
			if isPrincipal(name) {
				return fmt.Errorf("rule %d: %q is a principal, but approvers and group take groups", i+1, name)
			}
		}
		for _, name := range rule.Principal {
			if (l.OIDC != nil || len(l.APIKeys) > 0) && !isPrincipal(name) && !strings.ContainsAny(name, "*?[{") {
				return fmt.Errorf("rule %d: no principal is called %q; write key:%s or user:%s", i+1, name, name, name)
			}
		}
	}
	return nil
}

func isPrincipal(name string) bool {
	return name == "local" || strings.HasPrefix(name, "user:") || strings.HasPrefix(name, "key:")
}
