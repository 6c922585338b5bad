package oauth

import (
	"context"
	"crypto/subtle"
	"io"
	"net"
	"net/http"
	"net/url"
	"sync"
	"time"
)

// awaitCallback calls finish with the browser's first answer that has the right state.
// Other requests are refused, so that no web page can make a login fail.
func awaitCallback(ctx context.Context, listener net.Listener, state string, finish func(url.Values) error) error {
	var (
		once   sync.Once
		result error
	)
	done := make(chan struct{})
	settle := func(outcome func() error) {
		once.Do(func() {
			result = outcome()
			close(done)
		})
	}
	mux := http.NewServeMux()
	mux.HandleFunc("GET /callback", func(w http.ResponseWriter, r *http.Request) {
		answer := r.URL.Query()
		if subtle.ConstantTimeCompare([]byte(answer.Get("state")), []byte(state)) != 1 {
			http.Error(w, "This is not the login that mcpgate is waiting for.", http.StatusBadRequest)
			return
		}
		settle(func() error { return finish(answer) })
		if result != nil {
			http.Error(w, "The login failed. The terminal says why.", http.StatusBadRequest)
			return
		}
		_, _ = io.WriteString(w, "mcpgate is logged in. You can close this page.\n")
	})
	server := &http.Server{Handler: mux, ReadHeaderTimeout: 10 * time.Second}
	go func() { _ = server.Serve(listener) }() // ends with Close below
	select {
	case <-done:
	case <-ctx.Done():
		settle(func() error { return context.Cause(ctx) })
	}
	// Let the page go out, but do not wait on a browser's spare connections.
	grace, cancel := context.WithTimeout(context.Background(), 500*time.Millisecond)
	defer cancel()
	_ = server.Shutdown(grace)
	_ = server.Close()
	return result
}
