// Package config turns a file and the environment into a validated [Config].
//
// The file is YAML, TOML or JSON with comments, and may be an MCP client's own
// config. It is read strictly: a key that neither mcpgate nor a known client
// uses is an [Error] that gives the line and the nearest right key.
package config

import (
	"crypto/sha256"
	"time"

	"github.com/mcpgate/mcpgate/gate"
)

// Config is a validated configuration. Its defaults are filled in, its
// variables expanded and its paths absolute.
type Config struct {
	// Path is the file that the config came from, or "" if there was none.
	Path string
	// StateDir is the folder that holds mcpgate's state. It may not exist yet.
	StateDir string
	// Store is a Postgres URL, or "" for SQLite in StateDir.
	Store string
	// Servers is sorted by name, and includes the disabled ones.
	Servers []Server
	// Gate is a policy that [gate.New] accepts.
	Gate     gate.Policy
	Approval Approval
	// MaxName is the length to which listed names are shortened.
	// 0 leaves names as their servers spell them.
	MaxName int
	// MaxMessage is the size in bytes past which a message fails its request.
	MaxMessage int
	// Token is the bearer token of the HTTP front, or "" for none.
	Token string
	// APIKeys, by name, and OIDC, unless nil, give the HTTP front's callers names and groups.
	APIKeys map[string]APIKey
	OIDC    *OIDC
	// PublicURL is the origin at which the HTTP front is reached, with no final slash, or "".
	PublicURL string
	TLS       TLS
	Webhook   Webhook
	// MetricsToken is the bearer token of /metrics, or "".
	MetricsToken string
	// Drain is how long running calls may take once the HTTP front is told to stop.
	Drain time.Duration
}

// Approval says how a person is asked.
type Approval struct {
	// Via lists the channels to try, in order.
	Via []Channel
	// Wait is how long a call waits for an answer before it returns as pending.
	Wait time.Duration
}

// Channel is a way to reach a person.
type Channel string

// The channels.
const (
	Elicitation Channel = "elicitation"
	Console     Channel = "console"
)

// APIKey lets a program sign in to the HTTP front.
type APIKey struct {
	// SHA256 is the key's hash. The key itself is not kept.
	SHA256 [sha256.Size]byte
	Groups []string
}

// OIDC is the provider whose tokens the HTTP front accepts.
type OIDC struct {
	Issuer string
	// Audience is what an access token must have been issued for.
	Audience string
	// NameClaim and GroupsClaim name the claims that make a principal.
	NameClaim, GroupsClaim string
	// Scopes are those to ask the provider for.
	Scopes []string
	// ClientID, if set, lets people sign in to the console.
	ClientID, ClientSecret string
}

// TLS names the PEM files of the HTTP front. The zero value is plain HTTP.
type TLS struct{ Cert, Key string }

// Webhook is where waiting calls are announced. The zero value is nowhere.
type Webhook struct{ URL, Secret string }
