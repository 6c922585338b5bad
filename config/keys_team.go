package config

import (
	"crypto/sha256"
	"encoding/hex"

	"github.com/mcpgate/mcpgate/config/internal/shape"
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
	keys := shape.Map(shape.Word(), apiKeyType())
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
	keys := notNull(
		shape.Field("sha256", "The key's hash, from `mcpgate key`.", hash, func(k *APIKey) *[sha256.Size]byte { return &k.SHA256 }),
		shape.Field("groups", "The groups that the key is in.", shape.List(shape.Word()), func(k *APIKey) *[]string { return &k.Groups }),
	)
	return shape.Object(keys)
}

func oidcType() shape.Type[OIDC] {
	keys := notNull(
		shape.Field("issuer", "The provider's issuer URL, exactly as its tokens spell it.", shape.Word(), func(o *OIDC) *string { return &o.Issuer }),
		shape.Field("audience", "What tokens must be issued for. Default: public_url with /mcp.", shape.Word(), func(o *OIDC) *string { return &o.Audience }),
		shape.Field("name_claim", "The claim that names the principal. Default: sub.", shape.Word(), func(o *OIDC) *string { return &o.NameClaim }),
		shape.Field("groups_claim", "The claim that lists the groups. Default: groups.", shape.Word(), func(o *OIDC) *string { return &o.GroupsClaim }),
		shape.Field("scopes", "The scopes that clients and the console ask for.", shape.List(shape.Word()), func(o *OIDC) *[]string { return &o.Scopes }),
		shape.Field("client_id", "The console's client at the provider.", shape.Word(), func(o *OIDC) *string { return &o.ClientID }),
		shape.Field("client_secret", "That client's secret.", shape.Word(), func(o *OIDC) *string { return &o.ClientSecret }),
	)
	return shape.Object(keys)
}

func tlsType() shape.Type[TLS] {
	keys := notNull(
		shape.Field("cert", "The certificate and its chain, in PEM.", shape.Path(), func(t *TLS) *string { return &t.Cert }),
		shape.Field("key", "The private key, in PEM.", shape.Path(), func(t *TLS) *string { return &t.Key }),
	)
	return shape.Check(shape.Object(keys), func(t TLS) error { return require(t.Cert != "" && t.Key != "", "give both cert and key") })
}

func webhookType() shape.Type[Webhook] {
	keys := notNull(
		shape.Field("url", "Takes a POST in the form of Slack's incoming webhooks.", shape.Word(), func(w *Webhook) *string { return &w.URL }),
		shape.Field("secret", "The key that signs each POST.", shape.Word(), func(w *Webhook) *string { return &w.Secret }),
	)
	return shape.Check(shape.Object(keys), func(w Webhook) error { return require(w.URL != "" && w.Secret != "", "give both url and secret") })
}
