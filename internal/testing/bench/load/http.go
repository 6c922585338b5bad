package load

import (
	"bytes"
	"context"
	"fmt"
	"io"
	"net/http"
	"strings"

	"github.com/mcpgate/mcpgate/internal/wire"
)

// httpTransport speaks Streamable HTTP. Only initialize changes header, and it
// finishes before any concurrent request starts.
type httpTransport struct {
	url    string
	header http.Header
	client *http.Client
}

func newHTTPTransport(url string) *httpTransport {
	header := http.Header{"Content-Type": {"application/json"}, "Accept": {"application/json, text/event-stream"}}
	return &httpTransport{url, header, &http.Client{Transport: &http.Transport{DisableCompression: true}}}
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
	m, err := readReply(resp)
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
func readReply(resp *http.Response) (*message, error) {
	if !strings.HasPrefix(resp.Header.Get("Content-Type"), "text/event-stream") {
		body, err := wire.ReadAll(resp.Body, resp.ContentLength, maxMessage)
		if err != nil {
			return nil, err
		}
		return decode(body)
	}
	for events := wire.NewEventReader(resp.Body, maxMessage); ; {
		_, data, err := events.Next()
		if err != nil {
			return nil, fmt.Errorf("event stream ended without a reply: %w", err)
		}
		if m, err := decode(data); err != nil || m.Method == "" {
			return m, err
		}
	}
}
