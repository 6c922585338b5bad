// Package redact keeps secrets out of what mcpgate passes on or writes down,
// and bounds the size of tool results.
//
// It runs on every message, so it never decodes one. Two passes sample the raw
// bytes, one for known values and one for token shapes, and look closer only
// where a sample is suspicious.
package redact

import (
	"strings"
	"sync"
)

// Mask is the text that takes a secret's place.
const Mask = "[masked by mcpgate]"

// A Masker hides the secret values that it was given, and well-known token and
// private-key shapes. It is safe for concurrent use.
type Masker struct {
	mu      sync.RWMutex
	secrets *index
}

// New returns a Masker that knows the given secrets.
func New(secrets ...string) *Masker {
	m := &Masker{secrets: newIndex()}
	m.secrets.add(keyAnchor, privateKeyAnchor)
	m.secrets.add(footerAnchor, privateKeyFooter)
	m.secrets.watchEscapes()
	m.Add(secrets...)
	return m
}

// Add makes more secret values known. A value under seven bytes is ignored:
// masking it would garble ordinary text and give the value away by context.
func (m *Masker) Add(secrets ...string) {
	m.mu.Lock()
	defer m.mu.Unlock()
	for _, secret := range secrets {
		secret = strings.TrimSpace(secret)
		if len(secret) >= headSize && !strings.Contains(Mask, secret) {
			m.secrets.add(secret, secretValue)
		}
	}
}

// JSON masks secrets inside the strings of raw, which must be valid JSON, and
// changes no other byte. With nothing to mask it returns raw itself.
func (m *Masker) JSON(raw []byte) []byte {
	found := m.find(raw)
	if len(found) == 0 {
		return raw
	}
	return maskStrings(raw, found)
}

// Text masks secrets in plain text.
func (m *Masker) Text(text string) string {
	found := m.find([]byte(text))
	if len(found) == 0 {
		return text
	}
	var out strings.Builder
	copied := 0
	for _, s := range found {
		out.WriteString(text[copied:s.start])
		out.WriteString(Mask)
		copied = s.end
	}
	out.WriteString(text[copied:])
	return out.String()
}

// HasSecret reports whether raw, JSON or plain text, holds a secret.
func (m *Masker) HasSecret(raw []byte) bool {
	return len(m.find(raw)) > 0
}

// HasMask reports whether raw, JSON or plain text, holds [Mask] in any spelling.
func (m *Masker) HasMask(raw []byte) bool {
	return len(maskIndex().find(raw, nil)) > 0
}

var maskIndex = sync.OnceValue(func() *index {
	x := newIndex()
	x.add(Mask, secretValue)
	return x
})

// find returns where the secrets in data are, in order and without overlaps.
func (m *Masker) find(data []byte) spans {
	m.mu.RLock()
	defer m.mu.RUnlock()
	return findTokens(data, m.secrets.find(data, nil)).merged()
}
