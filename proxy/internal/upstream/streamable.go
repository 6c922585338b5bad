package upstream

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/http"
	"sync/atomic"
	"time"

	"github.com/mark3labs/mcp-go/mcp"

	"github.com/mcpgate/mcpgate/internal/wire"
)

const acceptBoth = "application/json, text/event-stream"

// streamable is the Streamable HTTP transport, of either era.
type streamable struct {
	conn    *conn
	session atomic.Pointer[string]
}

func (t *streamable) header(accept string) http.Header {
	header := http.Header{"Accept": {accept}}
	if session := t.session.Load(); session != nil {
		header.Set("Mcp-Session-Id", *session)
	}
	if version := t.conn.version.Load(); version != nil {
		header.Set("Mcp-Protocol-Version", *version)
	}
	return header
}

func (t *streamable) requestHeader(call *Call) http.Header {
	header := t.header(acceptBoth)
	if !t.conn.modern.Load() && call.Method != "server/discover" {
		return header
	}
	header.Set("Mcp-Protocol-Version", mcp.ProtocolVersion20260728)
	header.Set("Mcp-Method", call.Method)
	if name, ok := wire.Subject(call.Method, call.Params); ok {
		encoded, _ := mcp.EncodeHeaderValue(name) // any string can be encoded
		header.Set("Mcp-Name", encoded)
	}
	for name, value := range call.Header {
		header.Set(name, value)
	}
	return header
}

func (t *streamable) request(p *pending, line []byte) error {
	go func() {
		defer p.cancel()
		c := t.conn
		err := t.exchange(p, line)
		if c.take(p.id) == nil {
			return // it has been answered or abandoned
		}
		status, refused := errors.AsType[*statusError](err)
		inSession := refused && t.session.Load() != nil
		_, notSent := errors.AsType[*NotSentError](err)
		switch {
		case inSession && status.code == http.StatusNotFound:
			c.server.resend(c, p.call, errExpired)
			return
		case inSession && status.code == http.StatusBadRequest:
			c.retire(errExpired) // how many servers say it, but not surely enough to resend
		case notSent && !refused:
			c.retire(err)
		}
		p.call.finish(nil, cmp.Or(err, errors.New("the server sent no reply")))
	}()
	return nil
}

// exchange posts a request and hands what comes back to the connection.
func (t *streamable) exchange(p *pending, line []byte) error {
	c, s := t.conn, t.conn.server
	resp, err := s.fetch(p.ctx, http.MethodPost, s.cfg.URL, t.requestHeader(p.call), line)
	if err != nil {
		return err
	}
	defer closeBody(resp)
	if id := resp.Header.Get("Mcp-Session-Id"); id != "" && p.call.Method == "initialize" && succeeded(resp) {
		t.session.Store(&id)
	}
	if isEventStream(resp) {
		return t.follow(p, resp)
	}
	body, err := wire.ReadAll(resp.Body, resp.ContentLength, s.maxMessage)
	if err != nil {
		return fmt.Errorf("its reply could not be read: %w", err)
	}
	if !succeeded(resp) {
		m, _ := wire.Parse(body) // anything but our reply is told by its status
		sessionTrouble := t.session.Load() != nil && resp.StatusCode == http.StatusNotFound
		if m.Error == nil || ourID(m.ID) != p.id || sessionTrouble {
			return refusal(resp.StatusCode, body)
		}
		if resp.StatusCode == http.StatusBadRequest && p.call.Client != nil {
			t.recoverFrom(p, &wire.Error{Raw: m.Error})
		}
	}
	c.receive(body, p)
	return nil
}

// recoverFrom corrects what made the server refuse a client's request, so that
// the next one works.
func (t *streamable) recoverFrom(p *pending, refused *wire.Error) {
	c := t.conn
	if refused.Code() == wire.CodeHeaderMismatch {
		c.server.Relist() // the tool's x-mcp-header may have changed
	} else if t.session.Load() != nil {
		// Servers built on the TypeScript SDK's examples say so that a session is gone.
		// Then a ping gets the same error.
		ctx, cancel := context.WithTimeout(p.ctx, silenceWait)
		defer cancel()
		_, err := c.do(ctx, "ping", nil)
		if again, ok := errors.AsType[*wire.Error](err); ok && bytes.Equal(again.Raw, refused.Raw) {
			c.retire(errExpired)
		}
	}
}

func (t *streamable) post(ctx context.Context, line []byte) error {
	s := t.conn.server
	ctx, cancel := context.WithTimeout(ctx, s.cfg.StartTimeout)
	defer cancel()
	err := s.deliver(ctx, s.cfg.URL, t.header(acceptBoth), line)
	if status, ok := errors.AsType[*statusError](err); ok && status.code == http.StatusNotFound && t.session.Load() != nil {
		t.conn.retire(errExpired)
	}
	return err
}

func (t *streamable) close() {
	if t.session.Load() == nil {
		return
	}
	s := t.conn.server
	ctx, cancel := context.WithTimeout(context.Background(), time.Second)
	defer cancel()
	if resp, err := s.fetch(ctx, http.MethodDelete, s.cfg.URL, t.header(acceptBoth), nil); err == nil {
		closeBody(resp)
	}
}
