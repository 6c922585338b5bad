// Package place says where a server really runs. One program may run in several folders, or against several
// accounts, and a person's yes is for one of them.
package place

import (
	"cmp"
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/mcpgate/mcpgate/config"
)

// Place is where a server runs. The zero value is a place that is not known.
type Place struct {
	// Digest stands for the folder, the sandbox and the environment, or for the headers and the OAuth client.
	// No secret goes into it, so it outlasts a change of token.
	Digest string `json:"digest"`
	// Folder is the working folder, with links resolved. It is empty for a remote server.
	Folder string `json:"folder,omitempty"`
}

// keyMode finds the start of a key that says which side of an account it opens, as in sk_live_ and sk_test_.
var keyMode = regexp.MustCompile(`^(?:[A-Z]\w+ )?[a-z]{2,4}_(?:live|test|sdbx)_`)

// Of returns where s would run if this process started it now.
func Of(s config.Server) Place {
	var p Place
	var facts []string
	settings := map[string]string{}
	if s.URL != "" {
		facts = append(slices.Sorted(slices.Values(s.OAuth.Scopes)), s.OAuth.ClientID)
		for name, value := range s.Headers {
			settings[strings.ToLower(name)] = value
		}
	} else {
		p.Folder = RealFolder(s.Cwd)
		home, _ := os.UserHomeDir() // which holds the logins that a server falls back on
		facts = []string{p.Folder, home, RealFolder(cmp.Or(os.Getenv("CLAUDE_PROJECT_DIR"), p.Folder))}
		if box := s.Sandbox; box != nil {
			facts = append(facts, fmt.Sprintf("%q %q %t %q", box.Read, box.Write, box.Network, box.Image))
		}
		settings = s.Env
	}
	strip := withoutTokens(s.Secrets)
	named := make([]string, 0, len(settings))
	for name, value := range settings {
		named = append(named, name+"="+strip.Replace(value))
	}
	slices.Sort(named)
	sum := sha256.Sum256(fmt.Appendf(nil, "%q %q", facts, named))
	p.Digest = hex.EncodeToString(sum[:])
	return p
}

// withoutTokens takes secrets out of a value, the longest first. What is around one stays, such as a URL's host.
func withoutTokens(secrets []string) *strings.Replacer {
	var pairs []string
	for _, secret := range slices.SortedFunc(slices.Values(secrets), func(a, b string) int { return len(b) - len(a) }) {
		if !strings.Contains(secret, "://") { // a webhook's address is secret, but it is also the place
			pairs = append(pairs, secret, keyMode.FindString(secret))
		}
	}
	return strings.NewReplacer(pairs...)
}

// RealFolder makes dir absolute and resolves its links, as far as it can. "" is the folder of this process.
func RealFolder(dir string) string {
	if abs, err := filepath.Abs(dir); err == nil {
		dir = abs
	}
	if resolved, err := filepath.EvalSymlinks(dir); err == nil {
		return resolved
	}
	return dir
}
