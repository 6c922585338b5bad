package oauth

import (
	"crypto/aes"
	"crypto/cipher"
	"crypto/rand"
	"crypto/sha256"
	"errors"
	"time"

	"github.com/zalando/go-keyring"
)

const (
	// keyringService is not the one that ${keyring:NAME} reads.
	keyringService = "mcpgate-oauth"
	// keyringLimit bounds the wait for a locked keyring, which asks for its password.
	keyringLimit = 20 * time.Second
)

// keyringCipher returns a cipher with the keyring's key for a server, and if
// asked makes that key when there is none.
func keyringCipher(digest string, create bool) (cipher.AEAD, error) {
	var secret string
	done := make(chan error, 1)
	go func() {
		var err error
		if secret, err = keyring.Get(keyringService, digest); create && errors.Is(err, keyring.ErrNotFound) {
			secret = rand.Text()
			err = keyring.Set(keyringService, digest, secret)
		}
		done <- err
	}()
	select {
	case <-time.After(keyringLimit):
		return nil, errors.New("the keyring did not answer")
	case err := <-done:
		if err != nil {
			return nil, err
		}
	}
	key := sha256.Sum256([]byte(secret))
	block, err := aes.NewCipher(key[:])
	if err != nil {
		return nil, err
	}
	return cipher.NewGCMWithRandomNonce(block)
}
