package mcptest

import (
	"cmp"
	"context"
	"log/slog"
	"net/http/httptest"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"sync"
	"testing"

	"go.uber.org/goleak"

	"github.com/mcpgate/mcpgate/config"
	"github.com/mcpgate/mcpgate/internal/identity"
	"github.com/mcpgate/mcpgate/internal/peer"
	"github.com/mcpgate/mcpgate/internal/testing/need"
	"github.com/mcpgate/mcpgate/proxy"
)

// Main runs a package's tests away from the user's desktop, keyring, home and state,
// and fails if they leave a goroutine behind.
func Main(m *testing.M) {
	dir, err := os.MkdirTemp("", "mcptest")
	if err != nil {
		panic(err)
	}
	for _, entry := range append(Isolate(dir), "HOME="+dir, "USERPROFILE="+dir) {
		name, value, _ := strings.Cut(entry, "=")
		_ = os.Setenv(name, value)
	}
	goleak.VerifyTestMain(leakGrace{m}, goleak.Cleanup(func(code int) {
		_ = os.RemoveAll(dir)
		os.Exit(code)
	}))
}

// leakGrace gives goroutines that are on their way out longer than goleak's half a second.
type leakGrace struct{ *testing.M }

func (s leakGrace) Run() int {
	code := s.M.Run()
	for range 6 {
		if goleak.Find() == nil {
			break
		}
	}
	return code
}

// Isolate fills dir with programs that do nothing, and returns the variables
// that put them in place of a browser and of desktop notifications.
func Isolate(dir string) (env []string) {
	for _, program := range []string{"browser", "notify-send", "osascript"} {
		if err := os.WriteFile(filepath.Join(dir, program), []byte("#!/bin/sh\n"), 0o700); err != nil {
			panic(err)
		}
	}
	return []string{
		"BROWSER=" + filepath.Join(dir, "browser"),
		"PATH=" + dir + string(os.PathListSeparator) + os.Getenv("PATH"),
		"DBUS_SESSION_BUS_ADDRESS=disabled:",
		"MCPGATE_STATE_DIR=" + filepath.Join(dir, "state"),
	}
}

// Rig is a running proxy. Make its servers first, so that they outlast it.
type Rig struct {
	Proxy *proxy.Proxy
	// StateDir is the proxy's own scratch folder.
	StateDir string
	// URL starts the HTTP front if need be, and returns its MCP endpoint.
	URL func() string
	// Close stops the proxy and writes out its record, as the end of the test does.
	Close func()

	t       testing.TB
	dir     string
	options proxy.Options
	log     Buffer
	serving sync.WaitGroup
}

// Start runs a proxy with this config.
func Start(t testing.TB, yaml string) *Rig {
	t.Helper()
	return StartWith(t, yaml, proxy.Options{})
}

// StartWith is [Start] with options, whose Logger it sets.
func StartWith(t testing.TB, yaml string, o proxy.Options) *Rig {
	t.Helper()
	return start(&Rig{t: t, StateDir: t.TempDir(), dir: t.TempDir(), options: o}, yaml)
}

// Beside starts another proxy on the same state. After Close, that is a restart.
func (r *Rig) Beside(yaml string) *Rig {
	r.t.Helper()
	return start(&Rig{t: r.t, StateDir: r.StateDir, dir: r.dir, options: r.options}, yaml)
}

func start(r *Rig, yaml string) *Rig {
	r.t.Helper()
	r.options.Logger = slog.New(slog.NewTextHandler(&r.log, &slog.HandlerOptions{Level: slog.LevelDebug}))
	var err error
	cfg := r.Config(yaml)
	if r.Proxy, err = proxy.New(context.Background(), cfg, r.options); err != nil {
		r.t.Fatal(err)
	}
	front := httptest.NewUnstartedServer(nil)
	r.URL = sync.OnceValue(func() string {
		if err := peer.Supported(); err != nil && !identity.Configured(cfg) {
			if runtime.GOOS != "linux" {
				r.t.Skip(err)
			}
			need.Available(r.t, "/proc/net/tcp", err)
		}
		front.Config.Handler = r.Proxy.Handler()
		front.Start()
		return front.URL + "/mcp"
	})
	r.Close = sync.OnceFunc(func() {
		if err := r.Proxy.Close(); err != nil {
			r.t.Errorf("closing the proxy: %v", err)
		}
		front.Close()
		if r.serving.Wait(); r.t.Failed() {
			r.t.Logf("the proxy's log:\n%.8000s", r.Log())
		}
	})
	r.t.Cleanup(r.Close)
	return r
}

// Config parses a config for this rig, as for [proxy.Proxy.Reload].
func (r *Rig) Config(yaml string) *config.Config {
	r.t.Helper()
	cfg, err := config.Parse(filepath.Join(r.dir, "mcpgate.yaml"), []byte(yaml))
	if err != nil {
		r.t.Fatal(err)
	}
	cfg.StateDir = r.StateDir
	return cfg
}

// Log is all that the proxy has logged, at debug level.
func (r *Rig) Log() string { return r.log.String() }

// Connect returns a client that is connected to the proxy on a front: Stdio or HTTP.
func (r *Rig) Connect(front Transport, o ClientOptions) *Client {
	r.t.Helper()
	if front == HTTP {
		return DialHTTP(r.t, r.URL(), o)
	}
	proxyIn, in, inErr := os.Pipe()
	out, proxyOut, outErr := os.Pipe()
	if err := cmp.Or(inErr, outErr); err != nil {
		r.t.Fatal(err)
	}
	r.serving.Go(func() {
		_ = r.Proxy.ServeStdio(context.Background(), proxyIn, proxyOut) // a client may leave abruptly
		_, _ = proxyIn.Close(), proxyOut.Close()
	})
	return DialStdio(r.t, in, out, o)
}

// Buffer collects output, and is safe for concurrent use.
type Buffer struct {
	mu   sync.Mutex
	text strings.Builder
}

func (b *Buffer) Write(p []byte) (int, error) {
	b.mu.Lock()
	defer b.mu.Unlock()
	return b.text.Write(p)
}

func (b *Buffer) String() string {
	b.mu.Lock()
	defer b.mu.Unlock()
	return b.text.String()
}
