package desktop

import (
	"errors"
	"time"

	"github.com/zalando/go-keyring"
)

// keyringLimit bounds the wait for a locked keyring, which asks for its password. go-keyring would wait for ever.
const keyringLimit = 20 * time.Second

var errKeyringSilent = errors.New("the keyring did not answer")

// Secret reads an entry of the system's keyring. The error for a missing one is [keyring.ErrNotFound].
func Secret(service, name string) (string, error) {
	return askKeyring(func() (string, error) { return keyring.Get(service, name) })
}

// SetSecret writes an entry of the system's keyring.
func SetSecret(service, name, value string) error {
	_, err := askKeyring(func() (string, error) { return "", keyring.Set(service, name, value) })
	return err
}

func askKeyring(ask func() (string, error)) (string, error) {
	var value string
	done := make(chan error, 1)
	go func() {
		var err error
		value, err = ask()
		done <- err
	}()
	select {
	case err := <-done:
		return value, err
	case <-time.After(keyringLimit):
		return "", errKeyringSilent
	}
}
