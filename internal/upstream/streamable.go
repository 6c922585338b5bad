package upstream

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"sync/atomic"
	"time"

	"github.com/mark3labs/mcp-go/mcp"

	"github.com/mcpgate/mcpgate/internal/wire"
)

const (
	acceptBoth = "application/json, text/event-stream"
	// maxResumes bounds how often a stream is resumed without a new event.
	maxResumes = 5
)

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
		defer p.hangUp()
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
	if isEventStream(resp) && succeeded(resp) {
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
	}
	c.receive(body, p)
	return nil
}

// follow reads a request's stream to its reply. A server of the handshake era
// may break the stream off and have it resumed, which runs nothing again.
func (t *streamable) follow(p *pending, resp *http.Response) error {
	c := t.conn
	events := wire.NewEventReader(resp.Body, c.server.maxMessage)
	err := c.readEvents(events, p)
	if err == nil {
		discardRest(p, resp)
	}
	lastID, retry := events.LastID, events.Retry
	for tries := 0; err != nil && wire.AsTooLarge(err) == nil && lastID != "" && !c.modern.Load() && tries < maxResumes; tries++ {
		if !sleep(p.ctx, cmp.Or(retry, firstBackoff<<tries)) {
			break
		}
		var resumed *wire.EventReader
		if resumed, err = t.stream(p.ctx, lastID, p, func() {}); resumed != nil && resumed.LastID != "" && resumed.LastID != lastID {
			lastID, retry, tries = resumed.LastID, cmp.Or(resumed.Retry, retry), 0
		}
	}
	if err != nil {
		// Only the text is kept: a refusal to resume does not mean that the call never ran.
		return errors.New("its reply stream broke off: " + err.Error())
	}
	return nil
}

// discardRest reads a stream's end, which lets its connection be used again.
func discardRest(p *pending, resp *http.Response) {
	defer time.AfterFunc(time.Second, p.hangUp).Stop()
	_, _ = io.Copy(io.Discard, resp.Body)
}

// stream reads a GET stream, from after lastID if there is one, until it ends.
func (t *streamable) stream(ctx context.Context, lastID string, via *pending, opened func()) (*wire.EventReader, error) {
	s := t.conn.server
	header := t.header("text/event-stream")
	if lastID != "" {
		header.Set("Last-Event-ID", lastID)
	}
	resp, err := s.fetch(ctx, http.MethodGet, s.cfg.URL, header, nil)
	opened()
	if err != nil {
		return nil, err
	}
	defer closeBody(resp)
	if !succeeded(resp) || !isEventStream(resp) {
		return nil, cmp.Or(failure(resp), refusal(http.StatusNotAcceptable, nil))
	}
	events := wire.NewEventReader(resp.Body, s.maxMessage)
	return events, t.conn.readEvents(events, via)
}

// listen keeps open the stream on which a server of the handshake era speaks
// unasked. It returns when the first one is open, or soon if the server holds
// back its headers.
func (t *streamable) listen(ctx context.Context) {
	c, opened := t.conn, make(chan struct{}, 1)
	go func() {
		lastID, worked := "", false
		for backoff := firstBackoff; ; backoff = min(2*backoff, maxBackoff) {
			began := time.Now()
			events, err := t.stream(c.ctx, lastID, nil, func() { signal(opened) })
			if status, ok := errors.AsType[*statusError](err); ok && status.code < http.StatusInternalServerError && status.code != http.StatusConflict {
				if worked && t.session.Load() != nil {
					c.retire(errExpired)
				}
				return
			}
			if events != nil {
				lastID, worked = cmp.Or(events.LastID, lastID), true
			}
			if time.Since(began) > steadyAfter {
				backoff = firstBackoff
			}
			if !sleep(c.ctx, backoff) {
				return
			}
		}
	}()
	select {
	case <-opened:
	case <-time.After(firstBackoff):
	case <-ctx.Done():
	}
}

func (t *streamable) post(ctx context.Context, line []byte) error {
	s := t.conn.server
	ctx, cancel := context.WithTimeout(ctx, s.cfg.StartTimeout)
	defer cancel()
	return s.deliver(ctx, s.cfg.URL, t.header(acceptBoth), line)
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
