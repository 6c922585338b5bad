package identity

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"sync"
	"time"
)

const maxKeySet = 1 << 20

// throttledKeyFetch fetches a provider's keys, and repeats its last answer for a while. They are asked for again after each
// signature that fails, which anybody can send.
type throttledKeyFetch struct {
	client *http.Client

	mu    sync.Mutex
	until time.Time
	body  []byte
	err   error
}

func (f *throttledKeyFetch) RoundTrip(r *http.Request) (*http.Response, error) {
	f.mu.Lock()
	defer f.mu.Unlock()
	if time.Now().After(f.until) {
		f.body, f.err = f.download(r)
		f.until = time.Now().Add(retryAfter)
	}
	if f.err != nil {
		return nil, f.err
	}
	return &http.Response{StatusCode: http.StatusOK, Header: http.Header{}, Body: io.NopCloser(bytes.NewReader(f.body))}, nil
}

func (f *throttledKeyFetch) failing() bool {
	f.mu.Lock()
	defer f.mu.Unlock()
	return f.err != nil && time.Now().Before(f.until)
}

func (f *throttledKeyFetch) download(r *http.Request) ([]byte, error) {
	response, err := f.client.Do(r)
	if err != nil {
		return nil, err
	}
	defer func() { _ = response.Body.Close() }()
	if response.StatusCode != http.StatusOK {
		return nil, fmt.Errorf("status %d", response.StatusCode)
	}
	body, err := io.ReadAll(io.LimitReader(response.Body, maxKeySet))
	if err == nil && !json.Valid(body) {
		err = errors.New("its keys are not JSON") // such as a maintenance page
	}
	return body, err
}
