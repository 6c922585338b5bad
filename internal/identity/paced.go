package identity

import (
	"bytes"
	"fmt"
	"io"
	"net/http"
	"sync"
	"time"
)

const maxKeySet = 1 << 20

// pacedFetch fetches a provider's keys, and repeats its last answer for a while. They are asked for again after each
// signature that fails, which anybody can send.
type pacedFetch struct {
	mu    sync.Mutex
	until time.Time
	body  []byte
	err   error
}

func (f *pacedFetch) RoundTrip(r *http.Request) (*http.Response, error) {
	f.mu.Lock()
	defer f.mu.Unlock()
	if time.Now().After(f.until) {
		f.body, f.err = download(r)
		f.until = time.Now().Add(retryAfter)
	}
	if f.err != nil {
		return nil, f.err
	}
	return &http.Response{StatusCode: http.StatusOK, Header: http.Header{}, Body: io.NopCloser(bytes.NewReader(f.body))}, nil
}

func (f *pacedFetch) failing() bool {
	f.mu.Lock()
	defer f.mu.Unlock()
	return f.err != nil && time.Now().Before(f.until)
}

func download(r *http.Request) ([]byte, error) {
	response, err := (&http.Client{Timeout: providerWait}).Do(r)
	if err != nil {
		return nil, err
	}
	defer func() { _ = response.Body.Close() }()
	if response.StatusCode != http.StatusOK {
		return nil, fmt.Errorf("status %d", response.StatusCode)
	}
	return io.ReadAll(io.LimitReader(response.Body, maxKeySet))
}
