package upstream

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/http"

	"github.com/mcpgate/mcpgate/internal/web"
	"github.com/mcpgate/mcpgate/internal/wire"
)

// legacySSE is the HTTP+SSE transport of revision 2024-11-05: all replies come
// on one stream, whose first event says where to post.
type legacySSE struct {
	conn     *conn
	endpoint string
}

func openSSE(c *conn) (transport, error) {
	s := c.server
	ctx, cancel := s.startContext()
	defer cancel()
	defer context.AfterFunc(ctx, func() { c.end(context.Cause(ctx)) })()

	resp, err := s.fetch(c.ctx, http.MethodGet, s.cfg.URL, http.Header{"Accept": {"text/event-stream"}}, nil) //nolint:bodyclose // its reader closes it
	if err != nil {
		return nil, err
	}
	events := wire.NewEventReader(resp.Body, s.maxMessage)
	endpoint, err := readEndpoint(resp, events)
	if err != nil {
		closeBody(resp)
		return nil, err
	}
	go func() {
		defer closeBody(resp)
		c.fail(fmt.Errorf("its event stream ended: %w", c.readEvents(events, nil)))
	}()
	return &legacySSE{c, endpoint}, nil
}

func readEndpoint(resp *http.Response, events *wire.EventReader) (string, error) {
	if !isEventStream(resp) {
		return "", cmp.Or(failure(resp), errors.New("its url serves no MCP; check the path"))
	}
	for {
		name, data, err := events.Next()
		if err != nil {
			return "", fmt.Errorf("its event stream named no endpoint: %w", err)
		}
		if name != "endpoint" {
			continue
		}
		endpoint, err := resp.Request.URL.Parse(string(data))
		if err != nil || !web.SameOrigin(endpoint, resp.Request.URL) {
			return "", errors.New("its event stream named an endpoint on another host")
		}
		return endpoint.String(), nil
	}
}

func (t *legacySSE) request(p *pending, line []byte) error {
	go func() {
		if err := t.post(t.conn.ctx, line); err != nil {
			t.conn.failRequest(p.id, err)
		}
	}()
	return nil
}

func (t *legacySSE) post(ctx context.Context, line []byte) error {
	return t.conn.server.deliver(ctx, t.endpoint, http.Header{}, line)
}

func (t *legacySSE) close() {}
