package upstream

import (
	"cmp"
	"context"
	"errors"
	"io"
	"net/http"
	"time"

	"github.com/mcpgate/mcpgate/internal/background"
	"github.com/mcpgate/mcpgate/internal/wire"
)

// maxResumes bounds how often a stream is resumed without a new event.
const maxResumes = 5

// position is where and when a stream of the handshake era goes on after a break.
type position struct {
	lastID string
	retry  time.Duration // 0 if the server has not said
}

// advance notes how far events got. It reports whether the server sent a new
// event, or asked to be polled.
func (b *position) advance(events *wire.EventReader) (active bool) {
	if events == nil {
		return false
	}
	active = events.Retry > 0 || events.LastID != "" && events.LastID != b.lastID
	b.lastID, b.retry = cmp.Or(events.LastID, b.lastID), cmp.Or(events.Retry, b.retry)
	return active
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
	var at position
	at.advance(events)
	for tries := 0; err != nil && wire.AsTooLarge(err) == nil && at.lastID != "" && !c.modern.Load() && tries < maxResumes; tries++ {
		if !background.Sleep(p.ctx, cmp.Or(at.retry, firstBackoff<<tries)) {
			break
		}
		if events, err = t.stream(p.ctx, at.lastID, p, func() {}); at.advance(events) {
			tries = 0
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
	defer time.AfterFunc(time.Second, p.cancel).Stop()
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
	if !isEventStream(resp) {
		return nil, cmp.Or(failure(resp), refusal(http.StatusNotAcceptable, nil))
	}
	events := wire.NewEventReader(resp.Body, s.maxMessage)
	return events, t.conn.readEvents(events, via)
}

// listen keeps open the stream on which a server of the handshake era speaks
// unasked. It returns when the first one is open, or soon if the server holds
// back its headers.
func (t *streamable) listen(ctx context.Context) {
	opened := make(chan struct{}, 1)
	go t.keepListening(func() { offer(opened, struct{}{}) })
	select {
	case <-opened:
	case <-time.After(firstBackoff):
	case <-ctx.Done():
	}
}

func (t *streamable) keepListening(opened func()) {
	c := t.conn
	var at position
	for backoff, worked := firstBackoff, false; ; backoff = min(2*backoff, maxBackoff) {
		began := time.Now()
		events, err := t.stream(c.ctx, at.lastID, nil, opened)
		if status, ok := errors.AsType[*statusError](err); ok && !status.temporary() {
			if worked && t.session.Load() != nil {
				c.retire(errExpired)
			}
			return
		}
		worked = worked || events != nil
		if at.advance(events); events != nil && at.retry > 0 || time.Since(began) > steadyAfter {
			backoff = firstBackoff
		}
		if !background.Sleep(c.ctx, max(at.retry, backoff)) {
			return
		}
	}
}
