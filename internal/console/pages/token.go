package pages

import (
	"context"
	"crypto/hmac"
	"crypto/rand"
	"crypto/sha256"
	"encoding/base64"
	"encoding/json"
	"strings"
	"time"

	"github.com/mcpgate/mcpgate/internal/store"
)

// signer signs the tokens that stand in for state on the server: links, sessions and challenges. A token is its
// contents, a dot and a signature, and is good for one purpose at one URL.
type signer struct {
	key   []byte
	url   string
	store *store.Store
}

type envelope[T any] struct {
	Nonce   string    `json:"n"`
	Expires time.Time `json:"e"`
	Value   T         `json:"v"`
}

func newSigner(ctx context.Context, s *store.Store, url string) (signer, error) {
	key, err := s.Key(ctx, "console tokens")
	return signer{key: key, url: url, store: s}, err
}

func (s signer) signature(purpose, contents string) string {
	return mac(s.key, s.url, purpose, contents)
}

func mac(key []byte, parts ...string) string {
	h := hmac.New(sha256.New, key)
	h.Write([]byte(strings.Join(parts, "\n")))
	return base64.RawURLEncoding.EncodeToString(h.Sum(nil))
}

func sign[T any](s signer, purpose string, life time.Duration, value T) (string, error) {
	data, err := json.Marshal(envelope[T]{rand.Text(), time.Now().Add(life).UTC().Truncate(time.Second), value})
	contents := base64.RawURLEncoding.EncodeToString(data)
	return contents + "." + s.signature(purpose, contents), err
}

func verify[T any](s signer, purpose, token string) (e envelope[T], ok bool) {
	contents, signature, _ := strings.Cut(token, ".")
	data, err := base64.RawURLEncoding.DecodeString(contents)
	ok = err == nil && hmac.Equal([]byte(signature), []byte(s.signature(purpose, contents))) &&
		json.Unmarshal(data, &e) == nil && time.Now().Before(e.Expires)
	return e, ok
}

// redeem accepts a token once, and returns spent for one that is used, expired or forged.
func redeem[T any](ctx context.Context, s signer, purpose, token string, spent error) (T, error) {
	e, ok := verify[T](s, purpose, token)
	if !ok {
		return e.Value, spent
	}
	first, err := s.store.Claim(ctx, "console "+e.Nonce, e.Expires)
	if err == nil && !first {
		err = spent
	}
	return e.Value, err
}
