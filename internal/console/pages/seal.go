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

// sealer signs the tokens that stand in for state on the server: links, sessions and challenges. A token is its
// contents, a dot and a signature, and is good for one purpose at one URL.
type sealer struct {
	key   []byte
	url   string
	store *store.Store
}

type envelope[T any] struct {
	Nonce   string    `json:"n"`
	Expires time.Time `json:"e"`
	Value   T         `json:"v"`
}

func newSealer(ctx context.Context, s *store.Store, url string) (sealer, error) {
	key, err := s.Key(ctx, "console tokens")
	return sealer{key: key, url: url, store: s}, err
}

func (s sealer) signature(purpose, contents string) string {
	return mac(s.key, s.url, purpose, contents)
}

func mac(key []byte, parts ...string) string {
	h := hmac.New(sha256.New, key)
	h.Write([]byte(strings.Join(parts, "\n")))
	return base64.RawURLEncoding.EncodeToString(h.Sum(nil))
}

func seal[T any](s sealer, purpose string, life time.Duration, value T) (string, error) {
	data, err := json.Marshal(envelope[T]{rand.Text(), time.Now().Add(life).UTC().Truncate(time.Second), value})
	contents := base64.RawURLEncoding.EncodeToString(data)
	return contents + "." + s.signature(purpose, contents), err
}

func unseal[T any](s sealer, purpose, token string) (e envelope[T], ok bool) {
	contents, signature, _ := strings.Cut(token, ".")
	data, err := base64.RawURLEncoding.DecodeString(contents)
	ok = err == nil && hmac.Equal([]byte(signature), []byte(s.signature(purpose, contents))) &&
		json.Unmarshal(data, &e) == nil && time.Now().Before(e.Expires)
	return e, ok
}

// redeem unseals a token once, and returns spent for one that is used, expired or false.
func redeem[T any](ctx context.Context, s sealer, purpose, token string, spent error) (T, error) {
	e, ok := unseal[T](s, purpose, token)
	if !ok {
		return e.Value, spent
	}
	first, err := s.store.Claim(ctx, "console "+e.Nonce, e.Expires)
	if err == nil && !first {
		err = spent
	}
	return e.Value, err
}
