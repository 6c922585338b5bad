package config

import (
	"os"
	"path/filepath"
	"reflect"
	"strings"
	"testing"
	"time"

	"github.com/zalando/go-keyring"

	"github.com/mcpgate/mcpgate/annotations"
)

func TestMain(m *testing.M) {
	keyring.MockInit()
	for _, pair := range os.Environ() {
		if name, _, _ := strings.Cut(pair, "="); strings.HasPrefix(name, "MCPGATE_") {
			_ = os.Unsetenv(name)
		}
	}
	os.Exit(m.Run())
}

func tempHome(t *testing.T) string {
	t.Helper()
	home := t.TempDir()
	t.Setenv("HOME", home)
	t.Setenv("USERPROFILE", home)
	t.Setenv("XDG_CONFIG_HOME", filepath.Join(home, ".config"))
	return home
}

func write(t *testing.T, path, text string) string {
	t.Helper()
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		t.Fatal(err)
	}
	if err := os.WriteFile(path, []byte(text), 0o600); err != nil {
		t.Fatal(err)
	}
	return path
}

func mustParse(t *testing.T, name, text string) *Config {
	t.Helper()
	config, err := Parse(name, []byte(text))
	if err != nil {
		t.Fatal(err)
	}
	return config
}

func equal[T any](t *testing.T, what string, got, want T) {
	t.Helper()
	if !reflect.DeepEqual(got, want) {
		t.Errorf("%s:\n got %+v\nwant %+v", what, got, want)
	}
}

func contains(t *testing.T, err error, want string) {
	t.Helper()
	if err == nil || !strings.Contains(err.Error(), want) {
		t.Errorf("error is %v, want it to contain %q", err, want)
	}
}

// serverWith returns the defaults with a change made to them.
func serverWith(name string, transport Transport, change func(*Server)) Server {
	s := Server{
		Name: name, Prefix: name, Transport: transport, RiskDefault: annotations.High,
		Timeout: 5 * time.Minute, StartTimeout: 30 * time.Second, MaxResult: 16 << 20, located: true,
	}
	change(&s)
	return s
}
