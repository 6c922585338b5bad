package certfiles

import (
	"crypto/ed25519"
	"crypto/x509"
	"encoding/pem"
	"errors"
	"log/slog"
	"math/big"
	"os"
	"path/filepath"
	"testing"
	"testing/synctest"
	"time"
)

func writePair(t *testing.T, certFile, keyFile string, serial int64) {
	t.Helper()
	public, private, keyErr := ed25519.GenerateKey(nil)
	template := &x509.Certificate{SerialNumber: big.NewInt(serial)}
	cert, certErr := x509.CreateCertificate(nil, template, template, public, private)
	key, marshalErr := x509.MarshalPKCS8PrivateKey(private)
	if err := errors.Join(keyErr, certErr, marshalErr,
		os.WriteFile(certFile, pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: cert}), 0o600),
		os.WriteFile(keyFile, pem.EncodeToMemory(&pem.Block{Type: "PRIVATE KEY", Bytes: key}), 0o600)); err != nil {
		t.Fatal(err)
	}
}

func TestRenewal(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		dir, log := t.TempDir(), slog.New(slog.DiscardHandler)
		certFile, keyFile := filepath.Join(dir, "cert"), filepath.Join(dir, "key")
		if _, err := Config(certFile, keyFile, log); !errors.Is(err, os.ErrNotExist) {
			t.Fatalf("without files: %v", err)
		}
		writePair(t, certFile, keyFile, 1)
		config, err := Config(certFile, keyFile, log)
		if err != nil {
			t.Fatal(err)
		}
		serves := func(serial int64) {
			t.Helper()
			time.Sleep(rereadAfter)
			if got, err := config.GetCertificate(nil); err != nil || got.Leaf.SerialNumber.Int64() != serial {
				t.Fatalf("certificate %d is not served: %v", serial, err)
			}
		}
		writePair(t, certFile, filepath.Join(dir, "elsewhere"), 2)
		serves(1)
		writePair(t, certFile, keyFile, 3)
		serves(3)
	})
}
