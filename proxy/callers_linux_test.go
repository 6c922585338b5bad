package proxy_test

import (
	"context"
	"errors"
	"fmt"
	"net"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	"github.com/mcpgate/mcpgate/internal/testing/mcptest"
	"github.com/mcpgate/mcpgate/internal/testing/need"
)

const dummyToken = "dummy-token-0123456789abcdef"

// serveOn puts a proxy behind an embedder's own server. It returns the status of a request from a socket of uid's.
func serveOn(t *testing.T, config, network, address string) (status func(uid int, path, token string) int) {
	t.Helper()
	listener, err := net.Listen(network, address)
	need.Available(t, "a socket at "+address, err)
	server := &httptest.Server{Listener: listener, Config: &http.Server{Handler: mcptest.Start(t, config).Proxy.Handler()}}
	server.Start()
	t.Cleanup(server.Close)
	return func(uid int, path, token string) int {
		dialer := net.Dialer{Control: func(_, _ string, c syscall.RawConn) (err error) {
			return errors.Join(c.Control(func(fd uintptr) { err = syscall.Fchown(int(fd), uid, -1) }), err)
		}}
		transport := &http.Transport{DisableKeepAlives: true, DialContext: func(ctx context.Context, _, _ string) (net.Conn, error) {
			return dialer.DialContext(ctx, network, listener.Addr().String())
		}}
		request := httptest.NewRequest(http.MethodPost, "http://localhost"+path, strings.NewReader(initializeLine))
		request.Header = http.Header{"Content-Type": {"application/json"}, "Authorization": {"Bearer " + token}}
		response, err := transport.RoundTrip(request)
		if err != nil {
			t.Fatal(err)
		}
		_ = response.Body.Close()
		return response.StatusCode
	}
}

func TestAnotherUserNeedsAToken(t *testing.T) {
	if os.Geteuid() != 0 {
		t.Skip("only root can give a socket to another user")
	}
	t.Parallel()
	const other = 1234
	for _, address := range []string{"127.0.0.1:0", "[::1]:0"} {
		t.Run(address, func(t *testing.T) {
			open, guarded := serveOn(t, "{}", "tcp", address), serveOn(t, "token: "+dummyToken, "tcp", address)
			for _, path := range []string{"/mcp", "/metrics", "/healthz", "/readyz"} {
				mustBe(t, fmt.Sprintln(path, open(0, path, ""), open(other, path, dummyToken), guarded(other, path, dummyToken)), path+" 200 403 200\n")
			}
			scraped := serveOn(t, "metrics_token: "+dummyToken, "tcp", address)
			mustBe(t, fmt.Sprint(scraped(other, "/metrics", dummyToken), scraped(other, "/metrics", ""), scraped(other, "/mcp", dummyToken)), "200 401 403")
		})
	}
}

func TestAListenerThatIsNotTCPNeedsAToken(t *testing.T) {
	t.Parallel()
	for config, want := range map[string]string{"{}": "403", "token: " + dummyToken: "200"} {
		status := serveOn(t, config, "unix", filepath.Join(t.TempDir(), "s"))
		mustBe(t, fmt.Sprint(status(os.Geteuid(), "/mcp", dummyToken)), want)
	}
	recorder := httptest.NewRecorder()
	mcptest.Start(t, "{}").Proxy.Handler().ServeHTTP(recorder, httptest.NewRequest(http.MethodGet, "http://localhost/metrics", nil))
	if recorder.Code != http.StatusForbidden || !strings.Contains(recorder.Body.String(), "MCPGATE_TOKEN") {
		t.Errorf("with no listener: %d %s", recorder.Code, recorder.Body)
	}
}
