package load

import (
	"bufio"
	"bytes"
	"context"
	"fmt"
	"io"
	"net/http"
	"strings"
	"sync"
)

// httpTransport speaks Streamable HTTP. Only initialize changes header, and it
// finishes before any concurrent request starts.
type httpTransport struct {
	url     string
	header  http.Header
	client  *http.Client
	readers sync.Pool
}

func newHTTPTransport(url string, conns int) *httpTransport {
	header := http.Header{}
	header.Set("Content-Type", "application/json")
	header.Set("Accept", "application/json, text/event-stream")
	return &httpTransport{
		url:    url,
		header: header,
		client: &http.Client{
			Transport:     &http.Transport{MaxIdleConnsPerHost: conns, DisableCompression: true},
			CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse },
		},
		readers: sync.Pool{New: func() any { return bufio.NewReaderSize(nil, 64<<10) }},
	}
}

func (t *httpTransport) send(ctx context.Context, id string, body []byte) (*message, error) {
	req, err := http.NewRequestWithContext(ctx, http.MethodPost, t.url, bytes.NewReader(body))
	if err != nil {
		return nil, err
	}
	req.Header = t.header
	resp, err := t.client.Do(req)
	if err != nil {
		return nil, err
	}
	defer func() {
		_, _ = io.Copy(io.Discard, resp.Body) // keeps the connection reusable
		_ = resp.Body.Close()
	}()
	if resp.StatusCode/100 != 2 {
		text, _ := io.ReadAll(io.LimitReader(resp.Body, 200))
		return nil, fmt.Errorf("%s: %s", resp.Status, bytes.TrimSpace(text))
	}
	if id == "" {
		return nil, nil
	}
	m, err := t.readReply(resp)
	if err != nil {
		return nil, err
	}
	if string(m.ID) != id {
		return nil, fmt.Errorf("reply has id %s, want %s", m.ID, id)
	}
	if m.Result != nil && m.Result.ProtocolVersion != "" {
		t.header = t.header.Clone()
		t.header.Set("Mcp-Protocol-Version", m.Result.ProtocolVersion)
		if session := resp.Header.Get("Mcp-Session-Id"); session != "" {
			t.header.Set("Mcp-Session-Id", session)
		}
	}
	return m, nil
}

// readReply returns a JSON body, or the first response in an event stream.
func (t *httpTransport) readReply(resp *http.Response) (*message, error) {
	if !strings.HasPrefix(resp.Header.Get("Content-Type"), "text/event-stream") {
		var body bytes.Buffer
		if _, err := body.ReadFrom(resp.Body); err != nil {
			return nil, err
		}
		return decode(body.Bytes())
	}
	r := t.readers.Get().(*bufio.Reader)
	defer t.readers.Put(r)
	r.Reset(resp.Body)
	var data []byte
	for {
		line, err := readLine(r)
		if err != nil {
			return nil, fmt.Errorf("event stream ended without a reply: %w", err)
		}
		if rest, ok := bytes.CutPrefix(line, []byte("data:")); ok {
			data = append(data, rest...)
		} else if len(bytes.TrimSpace(line)) == 0 && len(bytes.TrimSpace(data)) > 0 {
			if m, err := decode(data); err != nil || m.Method == "" {
				return m, err
			}
			data = data[:0]
		}
	}
}
