package mcptest

import (
	"context"
	"io"
	"maps"
	"net/http"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/mark3labs/mcp-go/mcp"

	"github.com/mcpgate/mcpgate/internal/wire"
)

// httpClient is a client's end of Streamable HTTP.
type httpClient struct {
	*Client
	url       string
	transport http.Transport
	session   atomic.Pointer[string]
}

// DialHTTP connects to a proxy at the URL of its MCP endpoint. In the handshake era
// it also opens the GET stream.
func DialHTTP(t testing.TB, url string, o ClientOptions) *Client {
	t.Helper()
	w := &httpClient{url: url}
	w.Client = newClient(t, o, w.transport.CloseIdleConnections)
	w.write, w.overHTTP = w.post, true
	w.initialize()
	if w.session.Load() != nil {
		if resp := w.do(w.ctx, http.MethodGet, "", Message{}); resp != nil {
			w.running.Go(func() { w.read(resp, nil) })
		}
	}
	return w.Client
}

// post waits until a notification has been taken, which keeps the order of messages.
func (w *httpClient) post(ctx context.Context, line string) {
	m := parse([]byte(line), nil, 0)
	exchange := func() {
		if resp := w.do(ctx, http.MethodPost, line, m); resp != nil { //nolint:bodyclose // read closes it
			w.read(resp, m.ID)
		}
	}
	if m.Method != "" && m.ID == nil {
		exchange()
	} else {
		go exchange()
	}
}

func (w *httpClient) do(ctx context.Context, method, body string, m Message) *http.Response {
	req, err := http.NewRequestWithContext(ctx, method, w.url, strings.NewReader(body))
	if err != nil {
		panic(err)
	}
	req.Header = w.header(m)
	if host := req.Header.Get("Host"); host != "" {
		req.Host = host
	}
	resp, err := w.transport.RoundTrip(req)
	if err != nil {
		return nil // the reply will be missed
	}
	if session := resp.Header.Get(sessionHeader); session != "" {
		w.session.Store(&session)
	}
	return resp
}

func (w *httpClient) header(m Message) http.Header {
	header := http.Header{"Content-Type": {"application/json"}, "Accept": {"application/json, text/event-stream"}}
	if session := w.session.Load(); session != nil {
		header.Set(sessionHeader, *session)
		header.Set("Mcp-Protocol-Version", w.options.Version)
	}
	if w.options.Era == Modern {
		header.Set("Mcp-Protocol-Version", w.options.Version)
		header.Set("Mcp-Method", m.Method)
		if name, ok := wire.Subject(m.Method, m.Params); ok {
			encoded, _ := mcp.EncodeHeaderValue(name) // any string can be encoded
			header.Set("Mcp-Name", encoded)
		}
	}
	maps.Copy(header, w.options.Header)
	return header
}

// read takes a response's messages. A refusal that has no id gets the request's.
func (w *httpClient) read(resp *http.Response, id wire.JSON) {
	defer func() { _ = resp.Body.Close() }()
	if resp.Header.Get("Content-Type") == "text/event-stream" {
		eachLine(resp.Body, func(line []byte) {
			if data, ok := strings.CutPrefix(string(line), "data: "); ok {
				w.receive(parse([]byte(data), resp.Header, resp.StatusCode))
			}
		})
	} else if body, err := io.ReadAll(resp.Body); err == nil && len(body) > 0 {
		m := parse(body, resp.Header, resp.StatusCode)
		if resp.StatusCode > http.StatusBadRequest && m.ID.Kind() != '0' && m.ID.Kind() != '"' {
			m.ID = id
		}
		w.receive(m)
	}
}
