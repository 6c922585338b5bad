package upstream

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"mime"
	"net/http"
	"net/http/httptrace"
	"net/url"
	"slices"
	"strings"
	"sync/atomic"

	"github.com/mcpgate/mcpgate/internal/oauth"
	"github.com/mcpgate/mcpgate/internal/web"
	"github.com/mcpgate/mcpgate/internal/wire"
)

// statusError is an HTTP refusal that held no JSON-RPC reply.
type statusError struct {
	code int
	body string
}

func (e *statusError) Error() string {
	return strings.TrimSuffix(fmt.Sprintf("HTTP %d %s: %s", e.code, http.StatusText(e.code), e.body), ": ")
}

// temporary reports whether the same request may succeed later.
func (e *statusError) temporary() bool {
	return e.code >= http.StatusInternalServerError ||
		e.code == http.StatusRequestTimeout || e.code == http.StatusConflict || e.code == http.StatusTooManyRequests
}

// refusal reads the error out of a response that is no success. A status below
// 500 says that the server did nothing, but for a time-out and the redirects
// that also follow a POST which worked.
func refusal(code int, body []byte) error {
	err := &statusError{code, excerpt(bytes.TrimSpace(body), 512)}
	if code < http.StatusInternalServerError && !slices.Contains([]int{http.StatusRequestTimeout, http.StatusFound, http.StatusSeeOther}, code) {
		return &NotSentError{err}
	}
	return err
}

// sameOriginOnly follows a redirect only where that repeats the request as it
// was, to the same server: headers may hold secrets.
func sameOriginOnly(req *http.Request, via []*http.Request) error {
	if first := via[0]; len(via) > 5 || req.Method != first.Method || !web.SameOrigin(req.URL, first.URL) {
		return http.ErrUseLastResponse
	}
	return nil
}

// fetch makes one HTTP request with the server's configured headers. If no
// connection was made, the error is a [*NotSentError].
func (s *Server) fetch(ctx context.Context, method, address string, header http.Header, body []byte) (*http.Response, error) {
	var connected atomic.Bool
	ctx = httptrace.WithClientTrace(ctx, &httptrace.ClientTrace{GotConn: func(httptrace.GotConnInfo) { connected.Store(true) }})
	req, err := http.NewRequestWithContext(ctx, method, address, bytes.NewReader(body))
	if err != nil {
		return nil, &NotSentError{errors.New("its url is not valid")}
	}
	req.Header = header
	web.AddHeaders(req, s.cfg.Headers)
	if body != nil {
		header.Set("Content-Type", "application/json")
	}
	resp, err := s.http.Do(req)
	if err == nil {
		return resp, nil
	}
	if wrapped, ok := errors.AsType[*url.Error](err); ok {
		err = wrapped.Err // the URL may hold a secret
	}
	if !connected.Load() || oauth.IsLoginFailure(err) {
		return nil, &NotSentError{err}
	}
	return nil, err
}

// deliver posts a line whose reply, if it has one, comes some other way.
func (s *Server) deliver(ctx context.Context, address string, header http.Header, line []byte) error {
	resp, err := s.fetch(ctx, http.MethodPost, address, header, line)
	if err != nil {
		return err
	}
	defer closeBody(resp)
	if isEventStream(resp) {
		return nil
	}
	return failure(resp)
}

func succeeded(resp *http.Response) bool { return resp.StatusCode/100 == 2 }

// failure reads a short body, and returns the error that its status stands for.
func failure(resp *http.Response) error {
	body, _ := io.ReadAll(io.LimitReader(resp.Body, 4<<10)) // the status says enough
	if succeeded(resp) {
		return nil
	}
	return refusal(resp.StatusCode, body)
}

func closeBody(resp *http.Response) { _ = resp.Body.Close() }

// isEventStream is true only of a success.
func isEventStream(resp *http.Response) bool {
	media, _, _ := mime.ParseMediaType(resp.Header.Get("Content-Type")) // a broken parameter does no harm
	return succeeded(resp) && media == "text/event-stream"
}

// readEvents hands a stream's messages to the connection until it ends.
func (c *conn) readEvents(events *wire.EventReader, via *pending) error {
	for {
		name, data, err := events.Next()
		if tooLarge := wire.AsTooLarge(err); tooLarge != nil {
			if !c.unreadable(&tooLarge.Message, err) && via != nil && tooLarge.Message.Method == "" {
				return err
			}
		} else if err != nil {
			return err
		} else if name == "" || name == "message" {
			c.receive(data, via)
		}
		if via != nil && !c.isPending(via) {
			return nil
		}
	}
}
