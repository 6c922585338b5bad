package oauth

import (
	"context"
	"crypto/aes"
	"crypto/cipher"
	"crypto/rand"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"time"

	"github.com/gofrs/flock"
	"github.com/zalando/go-keyring"

	"github.com/mcpgate/mcpgate/config"
	"github.com/mcpgate/mcpgate/internal/desktop"
	"github.com/mcpgate/mcpgate/internal/document"
)

// tokenFile is the owner-only file that holds one server's login. Where there is a
// keyring the file is encrypted with a key kept there: tokens often exceed what
// a keyring entry holds, and only a file can be replaced atomically.
type tokenFile struct {
	digest, path string
	seal         cipher.AEAD // nil if the file is not encrypted
}

// binding says whose client a login used. It is no secret, and is needed when the keyring is out of reach.
type binding struct {
	ClientID string `json:"client_id"`
	Issuer   string `json:"issuer"`
}

// envelope is the file's content. Login or Sealed is set.
type envelope struct {
	binding
	Login  *login `json:"login,omitempty"`
	Sealed []byte `json:"sealed,omitempty"`
}

func newTokenFile(s config.Server, stateDir string) *tokenFile {
	digest := s.Digest()
	return &tokenFile{digest: digest, path: filepath.Join(stateDir, "oauth", digest+".json")}
}

// lock waits until no other process is changing the login. The system lifts
// the lock of a process that dies.
func (f *tokenFile) lock(ctx context.Context) (unlock func(), err error) {
	if err := os.MkdirAll(filepath.Dir(f.path), 0o700); err != nil {
		return nil, err
	}
	ctx, cancel := context.WithTimeout(ctx, refreshLimit+5*time.Second)
	defer cancel()
	file := flock.New(f.path + ".lock")
	if _, err := file.TryLockContext(ctx, 10*time.Millisecond); err != nil {
		return nil, fmt.Errorf("locking %s: %w", file.Path(), err)
	}
	return func() { _ = file.Unlock() }, nil
}

// read returns the file's content, or nil if there is none.
func (f *tokenFile) read() ([]byte, error) {
	file, err := retryOnWindows(func() ([]byte, error) { return os.ReadFile(f.path) })
	if errors.Is(err, os.ErrNotExist) {
		return nil, nil
	}
	return file, err
}

// binding is zero if there is no file, or a damaged one, which a login must be able to replace.
func (f *tokenFile) binding() binding {
	var b binding
	file, _ := f.read()
	_ = json.Unmarshal(file, &b)
	return b
}

// decode returns the login in what read returned, and remembers how it was kept.
func (f *tokenFile) decode(file []byte) (l *login, err error) {
	if len(file) == 0 {
		return nil, nil
	}
	damaged := fmt.Errorf("%s is damaged", f.path) // no more, as a parser's error quotes its input
	var e envelope
	if json.Unmarshal(file, &e) != nil {
		return nil, damaged
	}
	if e.Sealed == nil {
		f.seal = nil
	} else if plain, err := f.unseal(e.Sealed); err != nil {
		return nil, err
	} else if json.Unmarshal(plain, &e.Login) != nil {
		return nil, damaged
	}
	if e.Login == nil || checkToken(&e.Login.Token) != nil {
		return nil, damaged
	}
	return e.Login, nil
}

func (f *tokenFile) unseal(sealed []byte) (plain []byte, err error) {
	if f.seal == nil {
		if f.seal, err = keyringCipher(f.digest, false); err != nil {
			return nil, fmt.Errorf("its key cannot be read from the keyring: %w; unlock the keyring, or log in with --no-keyring", err)
		}
	}
	if plain, err = f.seal.Open(nil, nil, sealed, nil); err != nil {
		f.seal = nil // a later login may have made a new key
		return nil, fmt.Errorf("the keyring's key does not open %s", f.path)
	}
	return plain, nil
}

// write replaces the file atomically and returns its content. It needs the lock.
func (f *tokenFile) write(l *login) ([]byte, error) {
	e := envelope{binding: binding{l.ClientID, l.Token.Issuer}, Login: l}
	if f.seal != nil {
		plain, err := json.Marshal(l)
		if err != nil {
			return nil, err
		}
		e.Login, e.Sealed = nil, f.seal.Seal(nil, nil, plain, nil)
	}
	content, err := json.Marshal(e)
	if err != nil {
		return nil, err
	}
	return retryOnWindows(func() ([]byte, error) { return content, document.Replace(f.path, content, 0o600) })
}

// retryOnWindows repeats an operation for a moment on Windows, where reading a file
// and replacing it make each other fail.
func retryOnWindows(operation func() ([]byte, error)) ([]byte, error) {
	for tries := 1; ; tries++ {
		content, err := operation()
		if err == nil || runtime.GOOS != "windows" || errors.Is(err, os.ErrNotExist) || tries == 50 {
			return content, err
		}
		time.Sleep(10 * time.Millisecond)
	}
}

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
