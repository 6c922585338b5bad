package config

import (
	"cmp"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"net/url"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync/atomic"

	"github.com/mcpgate/mcpgate/gate"
	"github.com/mcpgate/mcpgate/internal/document/shape"
	"github.com/mcpgate/mcpgate/internal/spelling"
	"github.com/mcpgate/mcpgate/internal/web"
)

// validate returns the first fault, under the keys that a file has for it. No
// error quotes a value that could be a secret.
func (c *Config) validate() error {
	return cmp.Or(
		shape.Within("mcpServers", c.checkServers()),
		c.checkPolicy(),
		shape.Within("approval", shape.Within("via", checkWords(channels, c.Approval.Via...))),
		shape.Within("max_name", require(c.MaxName == 0 || c.MaxName >= 16 && c.MaxName <= 128, "write a whole number from 16 to 128")),
		require(c.MaxMessage > 0 && c.Drain > 0, "max_message or drain is negative; use 0 for the default"),
		shape.Within("store", require(c.Store == "" || strings.HasPrefix(c.Store, "postgres://") || strings.HasPrefix(c.Store, "postgresql://"),
			"this is not a Postgres URL; write postgres://USER@HOST/DATABASE, or remove it to use SQLite")),
		shape.Within("public_url", c.checkPublicURL()),
		shape.Within("api_keys", c.checkAPIKeys()),
		shape.Within("oidc", c.checkOIDC()),
		shape.Within("tls", require((c.TLS.Cert == "") == (c.TLS.Key == ""), "give both cert and key")),
		shape.Within("webhook", require((c.Webhook.URL == "") == (c.Webhook.Secret == ""), "give both url and secret")),
		shape.Within("webhook", shape.Within("url", require(c.Webhook.URL == "" || isWebURL(c.Webhook.URL), "this is not a URL; write https://HOST/PATH"))),
		checkPaths(c.StateDir),
	)
}

var channels = []Channel{Elicitation, Console}

func (c *Config) checkServers() error {
	for i, s := range c.Servers {
		if i > 0 && c.Servers[i-1].Name == s.Name {
			return fmt.Errorf("the server %q is given twice; rename or remove one", s.Name)
		}
		if err := s.validate(); err != nil {
			return shape.Within(s.Name, err)
		}
	}
	return nil
}

// lastCompiled is the last policy that the gate accepted, as JSON. Load and then
// the proxy resolve the same one at start-up, and conditions are slow to compile.
var lastCompiled atomic.Value

func (c *Config) checkPolicy() error {
	if policy, _ := json.Marshal(c.Gate); lastCompiled.Load() != string(policy) { // it is plain data
		home, _ := os.UserHomeDir() // the gate refuses a rule that needs it
		if _, err := gate.New(c.Gate, gate.Host{Home: home}); err != nil {
			return fmt.Errorf("gate.%w", err)
		}
		lastCompiled.Store(string(policy))
	}
	if err := c.checkRules(); err != nil {
		return fmt.Errorf("gate.%w", err)
	}
	return nil
}

func isEmpty[T any](list []T) bool { return list != nil && len(list) == 0 }

// checkRules refuses what would silently make a rule apply to all, or never.
func (c *Config) checkRules() error {
	for i, rule := range c.Gate.Rules {
		if isEmpty(rule.Class) || slices.ContainsFunc([][]string{rule.Tool, rule.Path, rule.Command, rule.Host, rule.Principal, rule.Group, rule.Approvers}, isEmpty) {
			return &gate.PolicyError{Section: "rules", Index: i, Err: errors.New("a list is empty; add an entry, or make it nil to leave it open")}
		}
		for _, name := range slices.Concat(rule.Approvers, rule.Group) {
			if isPrincipal(name) {
				return &gate.PolicyError{Section: "rules", Index: i, Err: fmt.Errorf("%q is a principal, but approvers and group take groups", name)}
			}
		}
		for _, name := range rule.Principal {
			if (c.OIDC != nil || len(c.APIKeys) > 0) && !isPrincipal(name) && !strings.ContainsAny(name, "*?[{") {
				return &gate.PolicyError{Section: "rules", Index: i, Err: fmt.Errorf("no principal is called %q; write key:%[1]s or user:%[1]s", name)}
			}
		}
	}
	return nil
}

func (c *Config) checkPublicURL() error {
	if c.PublicURL == "" {
		return nil
	}
	u, err := parseSecureURL(c.PublicURL)
	return cmp.Or(err, require(u != nil && u.Path == "", "mcpgate needs a host of its own; remove the path"))
}

func (c *Config) checkAPIKeys() error {
	names := map[[sha256.Size]byte]string{}
	for _, name := range slices.Sorted(maps.Keys(c.APIKeys)) {
		key := c.APIKeys[name]
		if err := cmp.Or(
			require(name != "", "the name is empty; give it one"),
			require(name != "token", "the name token stands for the setting of that name; choose another"),
			require(key.SHA256 != [sha256.Size]byte{} && key.SHA256 != sha256.Sum256(nil), "sha256 is missing, or is of an empty key; make a key with `mcpgate key NAME`"),
			require(names[key.SHA256] == "", fmt.Sprintf("%q and %q are the same key; make another with `mcpgate key NAME`", names[key.SHA256], name)),
			shape.Within("groups", require(!slices.ContainsFunc(key.Groups, isPrincipal), "a group has the name of a principal; give it another")),
		); err != nil {
			return shape.Within(name, err)
		}
		names[key.SHA256] = name
	}
	return nil
}

func (c *Config) checkOIDC() error {
	o := c.OIDC
	if o == nil {
		return nil
	}
	_, err := parseSecureURL(o.Issuer)
	return cmp.Or(
		require(o.Issuer != "", "issuer is missing; add the provider's URL"),
		shape.Within("issuer", err),
		require(o.ClientSecret == "" || o.ClientID != "", "client_secret needs client_id; add it"),
		require(o.Audience != o.ClientID, "audience is the console's client_id, so its ID tokens would pass for access tokens; give the console a client of its own"),
		require(c.PublicURL != "", "oidc needs public_url; add the address at which clients reach mcpgate, such as https://mcp.example.com"),
	)
}

func parseSecureURL(text string) (*url.URL, error) {
	u, err := url.Parse(text)
	if err != nil || u.Hostname() == "" || u.User != nil || strings.ContainsAny(text, `?#"`) {
		return nil, errors.New("this is not a plain URL; write https://HOST, with no user, query or fragment")
	}
	return u, require(u.Scheme == "https" || u.Scheme == "http" && web.IsLoopback(u.Host), "tokens would travel in the clear; write https://")
}

func isWebURL(address string) bool {
	parsed, err := url.Parse(address)
	return err == nil && parsed.Hostname() != "" && (parsed.Scheme == "http" || parsed.Scheme == "https")
}

func isPrincipal(name string) bool {
	return name == "local" || strings.HasPrefix(name, "user:") || strings.HasPrefix(name, "key:")
}

func checkPaths(paths ...string) error {
	return require(!slices.ContainsFunc(paths, func(path string) bool { return !filepath.IsAbs(path) }),
		"a path is empty, or its folder cannot be found; write it in full")
}

func checkWords[T ~string](known []T, words ...T) error {
	for _, word := range words {
		if !slices.Contains(known, word) {
			return fmt.Errorf("cannot use %.60q; %s", word, spelling.OneOf(word, known))
		}
	}
	return nil
}

func require(holds bool, otherwise string) error {
	if holds {
		return nil
	}
	return errors.New(otherwise)
}
