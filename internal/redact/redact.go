// Package redact keeps secrets out of what mcpgate passes on or writes down,
// and bounds the size of tool results.
//
// It runs on every message, so it never decodes one. Two passes sample the raw
// bytes, one for known values and secrets' names and one for token shapes, and
// look closer only where a sample is suspicious.
package redact

import (
	"encoding/base64"
	"strings"
	"sync"

	"github.com/mcpgate/mcpgate/internal/secrets"
)

// Mask is the text that takes a secret's place.
const Mask = "[masked by mcpgate]"

// maxLearned bounds the secrets of each [secrets.Source], and so memory and the scan's speed.
const maxLearned = 5000

// A searchScope says which secrets a search is for.
type searchScope int

const (
	// protectedOnly is for those that are masked even in a call that may read secrets.
	protectedOnly searchScope = iota
	// byValue is for all known values, tokens and private keys.
	byValue
	// byContext is also for those that a name or a URL gives away.
	byContext
)

// A Masker hides the secret values that it was given, and well-known token and
// private-key shapes. It is safe for concurrent use.
type Masker struct {
	mu      sync.RWMutex
	secrets *index
	learned [secrets.PrivateKey + 1]int
	// names indexes secrets' names at the first result, and so not during start-up.
	names sync.Once
}

// New returns a Masker that knows the given secrets.
func New(secrets ...string) *Masker {
	m := &Masker{secrets: newIndex()}
	m.secrets.add("", keyAnchor, privateKeyAnchor, allEncodings)
	m.secrets.add("", footerAnchor, privateKeyFooter, allEncodings)
	m.secrets.watchEscapes()
	m.Add(secrets...)
	return m
}

// Add makes more secret values known. A value under seven bytes is ignored:
// masking it would garble ordinary text and give the value away by context.
func (m *Masker) Add(secrets ...string) { m.addAll(secrets, secretValue) }

// AddProtected is Add for secrets that [Masker.ProtectedOnly] masks too.
func (m *Masker) AddProtected(secrets ...string) { m.addAll(secrets, protectedValue) }

func (m *Masker) addAll(secrets []string, kind needleKind) {
	m.mu.Lock()
	defer m.mu.Unlock()
	for _, secret := range secrets {
		m.add("", strings.TrimSpace(secret), kind, allEncodings)
	}
}

// AddFromFile is Add for the secrets in a file. It reports false if it had no room for a value. The lines
// of a private key do not count for that, as the key is still known by its shape.
func (m *Masker) AddFromFile(found []secrets.Secret) (all bool) {
	m.mu.Lock()
	defer m.mu.Unlock()
	all = true
	for _, s := range found {
		switch {
		case m.secrets.added[s.Label+s.Value] != nil:
		case m.learned[s.Source] < maxLearned:
			m.add(s.Label, s.Value, secretValue, symbolEncodings)
			m.learned[s.Source]++
		case s.Source != secrets.PrivateKey:
			all = false
		}
	}
	return all
}

func (m *Masker) add(label, secret string, kind needleKind, encodings encodingSet) {
	if len(label)+len(secret) < headSize || strings.Contains(Mask, secret) {
		return
	}
	m.secrets.add(label, secret, kind, encodings)
	// In base64 a secret has three forms, by where it starts in a group of three bytes.
	for skip := 0; skip < 3 && label == "" && len(secret) >= 12; skip++ {
		whole := secret[skip:][:(len(secret)-skip)/3*3]
		m.secrets.add("", base64.StdEncoding.EncodeToString([]byte(whole)), kind, symbolEncodings)
	}
}

// JSON masks secrets inside the strings of raw, which must be valid JSON, and
// changes no other byte. With nothing to mask it returns raw itself.
func (m *Masker) JSON(raw []byte) []byte { return maskStrings(raw, m.find(raw, byValue)) }

// Result is JSON for what a server has read or written, which is masked by context
// too. A call's arguments are not, as a caller could hide anything from a person that way.
func (m *Masker) Result(raw []byte) []byte { return maskStrings(raw, m.find(raw, byContext)) }

// ProtectedOnly is Result for a call that may read secrets. It masks only those given to [Masker.AddProtected].
func (m *Masker) ProtectedOnly(raw []byte) []byte {
	return maskStrings(raw, m.find(raw, protectedOnly))
}

// Text is JSON for plain text.
func (m *Masker) Text(text string) string { return maskText(text, m.find([]byte(text), byValue)) }

// Content is Result for plain text.
func (m *Masker) Content(text string) string { return maskText(text, m.find([]byte(text), byContext)) }

// HasSecret reports whether raw, JSON or plain text, holds a known secret, a token or a private key.
func (m *Masker) HasSecret(raw []byte) bool {
	return len(m.find(raw, byValue)) > 0
}

// HasMask reports whether raw, JSON or plain text, holds [Mask] or the notice of a cut, in any encoding.
func (m *Masker) HasMask(raw []byte) bool {
	return len(maskIndex().find(raw, byValue)) > 0
}

var maskIndex = sync.OnceValue(func() *index {
	x := newIndex()
	for _, mark := range []string{Mask, strings.TrimSpace(stringNotice), resultNotice} {
		x.add("", mark, secretValue, allEncodings)
	}
	return x
})

// find returns where the secrets in data are, in order and without overlaps.
func (m *Masker) find(data []byte, r searchScope) spans {
	if r == byContext {
		m.names.Do(func() {
			m.mu.Lock()
			defer m.mu.Unlock()
			m.secrets.watchNames()
		})
	}
	m.mu.RLock()
	defer m.mu.RUnlock()
	found := m.secrets.find(data, r)
	if r >= byValue {
		found = findTokens(data, found)
	}
	if r == byContext {
		found = findURLPasswords(data, found)
	}
	return found.merged()
}
