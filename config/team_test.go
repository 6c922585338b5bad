package config

import (
	"crypto/sha256"
	"fmt"
	"path/filepath"
	"strings"
	"testing"
)

var dummyHash = fmt.Sprintf("%x", sha256.Sum256([]byte("dummy")))

func TestTeamKeys(t *testing.T) {
	t.Setenv("MCPGATE_PUBLIC_URL", "https://Gate.Example:443/")
	dir := t.TempDir()
	c := mustParse(t, filepath.Join(dir, "c.yaml"), "oidc: {issuer: 'https://id.example/'}\ntls: {cert: c.pem, key: k.pem}\n"+
		"api_keys: {CI: {sha256: "+dummyHash+", groups: builders}}")
	equal(t, "public_url", c.PublicURL, "https://gate.example")
	equal(t, "oidc", *c.OIDC, OIDC{Issuer: "https://id.example/", Audience: "https://gate.example/mcp", NameClaim: "sub", GroupsClaim: "groups"})
	equal(t, "tls", c.TLS, TLS{filepath.Join(dir, "c.pem"), filepath.Join(dir, "k.pem")})
	equal(t, "api_keys", c.APIKeys, map[string]APIKey{"CI": {sha256.Sum256([]byte("dummy")), []string{"builders"}}})
	equal(t, "with the last key deleted", len(mustParse(t, "c.yaml", "api_keys:").APIKeys), 0)
}

func TestTeamErrors(t *testing.T) {
	key := "{sha256: " + dummyHash + "}"
	for text, want := range map[string]string{
		"public_url: http://gate.example":                           "write https://",
		"public_url: https://gate.example/mcp":                      "remove the path",
		"public_url: https://u:hunter2@gate.example":                "not a plain URL",
		"oidc: {issuer: 'https://id.example'}":                      "oidc needs public_url",
		"oidc: {issuer: 'http://id.example'}":                       "write https://",
		"oidc: {client_secret: hunter2}":                            "issuer is missing",
		"oidc:":                                                     "has no value",
		"tls: {cert: a}":                                            "both cert and key",
		"webhook: {url: 'https://a.example/hunter2'}":               "both url and secret",
		"webhook: {url: hunter2, secret: s}":                        "not a URL",
		"api_keys: {a: {sha256: hunter2}}":                          "not the hash of a key",
		"api_keys: {a: {groups: [g]}}":                              "sha256 is missing",
		"api_keys: {token: " + key + "}":                            "choose another",
		"api_keys: {a: " + key + ", b: " + key + "}":                `"a" and "b" are the same key`,
		"api_keys: {a: {groups: local, sha256: " + dummyHash + "}}": "name of a principal",
		"{public_url: 'https://g.example', oidc: {issuer: 'https://id.example', audience: c, client_id: c}}": "a client of its own",
		"{api_keys: {ci: " + key + "}, gate: {rules: [{principal: ci, decision: deny}]}}":                    "write key:ci or user:ci",
		"gate: {rules: [{tool: a, approvers: ['user:bo'], decision: approval_required}]}":                    "take groups",
	} {
		_, err := Parse("c.yaml", []byte(text))
		if contains(t, err, want); err != nil && strings.Contains(err.Error(), "hunter2") {
			t.Errorf("the error has a secret: %v", err)
		}
	}
}
