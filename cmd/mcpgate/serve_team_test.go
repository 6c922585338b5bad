//go:build unix

package main

import (
	"crypto/x509"
	"encoding/pem"
	"errors"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"syscall"
	"testing"

	"github.com/mcpgate/mcpgate/internal/testing/mcptest"
)

func TestAPrintedKeySignsInOverTLS(t *testing.T) {
	dir := t.TempDir()
	command := func(args ...string) *exec.Cmd {
		cmd := exec.CommandContext(t.Context(), "mcpgate", args...)
		cmd.Dir, cmd.Env = dir, append(mcptest.Isolate(dir), "HOME="+dir)
		return cmd
	}
	printed, keyErr := command("key", "ci: #1", "--group", "bots").Output()
	parts := strings.Split(string(printed), "\n\n")

	donor := httptest.NewTLSServer(nil) // of a certificate, and of a client that trusts it
	defer donor.Close()
	private, marshalErr := x509.MarshalPKCS8PrivateKey(donor.TLS.Certificates[0].PrivateKey)
	pair := append(pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: donor.Certificate().Raw}), pem.EncodeToMemory(&pem.Block{Type: "PRIVATE KEY", Bytes: private})...)
	var log mcptest.Buffer
	serve := command("serve", "-c", "team.yaml", "--http", "127.0.0.1:0")
	serve.Stderr = &log
	if err := errors.Join(keyErr, marshalErr,
		os.WriteFile(filepath.Join(dir, "pair.pem"), pair, 0o600),
		os.WriteFile(filepath.Join(dir, "open.yaml"), []byte("public_url: https://gate.example"), 0o600),
		os.WriteFile(filepath.Join(dir, "team.yaml"), []byte("tls: {cert: pair.pem, key: pair.pem}\napi_keys:\n"+parts[len(parts)-1]), 0o600),
		serve.Start()); err != nil {
		t.Fatal(err)
	}
	serving := regexp.MustCompile(`https://127\.0\.0\.1:\d+/mcp`)
	mcptest.Eventually(t, "the front to listen", func() bool { return serving.MatchString(log.String()) })

	for token, want := range map[string]int{strings.TrimSpace(parts[1]): http.StatusMethodNotAllowed, "wrong": http.StatusUnauthorized} {
		request := httptest.NewRequest(http.MethodGet, serving.FindString(log.String()), nil)
		request.Header.Set("Authorization", "Bearer "+token)
		response, err := donor.Client().Transport.RoundTrip(request)
		if err != nil {
			t.Fatal(err)
		}
		if _ = response.Body.Close(); response.StatusCode != want {
			t.Errorf("got %d, want %d", response.StatusCode, want)
		}
	}
	if err := errors.Join(serve.Process.Signal(syscall.SIGTERM), serve.Wait()); err != nil {
		t.Errorf("on SIGTERM: %v\n%s", err, &log)
	}

	out, err := command("serve", "-c", "open.yaml", "--http", "127.0.0.1:0").CombinedOutput()
	if err == nil || !strings.Contains(string(out), "there is no authentication") {
		t.Errorf("with a public URL and no authentication: %v\n%s", err, out)
	}
}
