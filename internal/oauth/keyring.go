package oauth

import (
	"crypto/aes"
	"crypto/cipher"
	"crypto/rand"
	"crypto/sha256"
	"errors"

	"github.com/zalando/go-keyring"

	"github.com/mcpgate/mcpgate/internal/desktop"
)

// keyringService is not the one that ${keyring:NAME} reads.
const keyringService = "mcpgate-oauth"

// keyringCipher returns a cipher with the keyring's key for a server, and if
// asked makes that key when there is none.
func keyringCipher(digest string, create bool) (cipher.AEAD, error) {
	secret, err := desktop.Secret(keyringService, digest)
	if create && errors.Is(err, keyring.ErrNotFound) {
		secret = rand.Text()
		err = desktop.SetSecret(keyringService, digest, secret)
	}
	if err != nil {
		return nil, err
	}
	key := sha256.Sum256([]byte(secret))
	block, err := aes.NewCipher(key[:])
	if err != nil {
		return nil, err
	}
	return cipher.NewGCMWithRandomNonce(block)
}
