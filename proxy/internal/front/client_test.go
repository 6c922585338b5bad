package front_test

import (
	"context"
	"io"
	"net/http"
	"net/http/httptest"
	"regexp"
	"slices"
	"strings"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"github.com/mcpgate/mcpgate/gate"
	"github.com/mcpgate/mcpgate/internal/wire"
	"github.com/mcpgate/mcpgate/proxy/internal/front"
)

const (
	maxMessage    = 1 << 20
	modernVersion = "2026-07-28"
	serverInfo    = `{"name":"gate"}`
	// modernKeys is what a modern client puts in each _meta.
	modernKeys = `"io.modelcontextprotocol/protocolVersion":"2026-07-28","io.modelcontextprotocol/clientCapabilities":{"elicitation":{}}`
	initialize = `{"id":0,"method":"initialize","params":{"protocolVersion":"2025-11-25","capabilities":{"elicitation":{"form":{},"url":{}}}}}`
)

// handler answers the handshake and pings, and leaves other requests to the test.
// The method "wait" waits in Handle until the request ends.
type handler struct {
	mu       sync.Mutex
	sessions []*front.Session
	requests []*front.Request
	events   []string
}

func (h *handler) options() front.Options {
	return front.Options{Info: wire.JSON(serverInfo), MaxMessage: maxMessage, Open: func(s *front.Session) front.Handler {
		h.mu.Lock()
		defer h.mu.Unlock()
		h.sessions = append(h.sessions, s)
		return h
	}}
}

func (h *handler) Handle(r *front.Request) {
	switch r.Method {
	case "initialize", "server/discover":
		r.ReplyCapabilities(wire.JSON(`{"tools":{}}`), wire.Quote("Be brief."))
	case "ping":
		r.Reply(wire.Empty)
	default:
		h.mu.Lock()
		h.requests = append(h.requests, r)
		h.mu.Unlock()
		if r.Method == "wait" {
			<-r.Detach().Done()
		}
	}
}

func (h *handler) Notified(method string, _ wire.JSON) { h.record(method) }
func (h *handler) Refused(m *wire.Message, _ error)    { h.record("refused " + m.Method) }
func (h *handler) Close()                              { h.record("closed") }

// Cancel makes the handler the work that is attached to a request.
func (h *handler) Cancel() { h.record("work cancelled") }

func (h *handler) record(event string) {
	h.mu.Lock()
	defer h.mu.Unlock()
	h.events = append(h.events, event)
}

// client speaks to one front, in a synctest bubble. Its transcripts leave out
// "jsonrpc":"2.0". In what it sends, META stands for the keys that its era needs in
// _meta; in what it expects, * stands for any text.
type client struct {
	*handler
	t      *testing.T
	modern bool
	write  func(line string)
	// read returns the messages that have come since the last time.
	read func() []string
}

var sides = []struct {
	name         string
	modern, http bool
}{{"legacy stdio", false, false}, {"legacy HTTP", false, true}, {"modern stdio", true, false}, {"modern HTTP", true, true}}

// onSides runs test with a ready client on each side whose name holds part.
func onSides(t *testing.T, part string, test func(*testing.T, *client)) {
	for _, side := range sides {
		if !strings.Contains(side.name, part) {
			continue
		}
		t.Run(side.name, func(t *testing.T) {
			synctest.Test(t, func(t *testing.T) {
				var c *client
				if side.http {
					c = newHTTPClient(t).client
				} else {
					c = newStdioClient(t).client
				}
				if c.modern = side.modern; !c.modern {
					c.handshake()
				}
				test(t, c)
			})
		})
	}
}

func (c *client) handshake() {
	c.t.Helper()
	c.send(initialize)
	c.expect(`{"id":0,"result":*`)
	c.send(`{"method":"notifications/initialized"}`)
}

func (c *client) expand(line string) string {
	keys := `"x":0`
	if c.modern {
		keys = modernKeys
	}
	return strings.NewReplacer("META", keys, `{"id":`, `{"jsonrpc":"2.0","id":`, `{"method":"notif`, `{"jsonrpc":"2.0","method":"notif`).Replace(line)
}

func (c *client) send(line string) {
	c.write(c.expand(line))
	synctest.Wait()
}

// sleep lets time pass. For the race detector, a goroutine that a timer wakes does not
// follow what the test has done, unless both have held c.mu.
func (c *client) sleep(d time.Duration) {
	c.mu.Lock()
	woken := time.After(d)
	c.mu.Unlock()
	<-woken
	synctest.Wait()
}

// call sends a request with these members in its _meta, and returns it as the handler got it.
func (c *client) call(id, method string, meta ...string) *front.Request {
	c.t.Helper()
	c.send(`{"id":` + id + `,"method":"` + method + `","params":{"name":"t","_meta":{` + strings.Join(append(meta, "META"), ",") + `}}}`)
	return c.handled()
}

func (c *client) handled() *front.Request {
	c.t.Helper()
	if len(c.requests) == 0 {
		c.t.Fatalf("no request was handled; the client got %q", c.read())
	}
	r := c.requests[0]
	c.requests = c.requests[1:]
	return r
}

// expect checks all the messages that have come since the last time, and returns them.
func (c *client) expect(want ...string) []string {
	c.t.Helper()
	synctest.Wait()
	got := c.read()
	matches := slices.EqualFunc(got, want, func(got, want string) bool {
		pattern := "^" + strings.ReplaceAll(regexp.QuoteMeta(want), `\*`, ".*") + "$"
		return regexp.MustCompile(pattern).MatchString(strings.ReplaceAll(got, `"jsonrpc":"2.0",`, ""))
	})
	if !matches {
		c.t.Fatalf("got\n%.2000s\nwant\n%.2000s", strings.Join(got, "\n"), strings.Join(want, "\n"))
	}
	return got
}

// expectEvents checks what else the handler has heard since the last time.
func (c *client) expectEvents(want ...string) {
	c.t.Helper()
	synctest.Wait()
	if !slices.Equal(c.events, want) || len(c.requests) > 0 {
		c.t.Fatalf("the handler heard %q and %d more requests, want %q", c.events, len(c.requests), want)
	}
	c.events = nil
}

type stdioClient struct {
	*client
	in     *io.PipeWriter
	out    strings.Builder
	broken error // what a write to the client fails with
	ended  bool
	err    error
}

func newStdioClient(t *testing.T) *stdioClient {
	c := &stdioClient{client: &client{handler: &handler{}, t: t}}
	var in *io.PipeReader
	in, c.in = io.Pipe()
	c.write = func(line string) { _, _ = io.WriteString(c.in, line+"\n") }
	c.read = func() (lines []string) {
		for line := range strings.Lines(c.out.String()) {
			lines = append(lines, strings.TrimSuffix(line, "\n"))
		}
		c.out.Reset()
		return lines
	}
	go func() {
		c.err = front.ServeStdio(t.Context(), in, c, gate.Principal{Name: "ann"}, c.options())
		c.ended = true
	}()
	t.Cleanup(func() { _ = c.in.Close() })
	synctest.Wait()
	return c
}

func (c *stdioClient) Write(data []byte) (int, error) {
	if c.broken != nil {
		return 0, c.broken
	}
	return c.out.Write(data)
}

type httpClient struct {
	*client
	front     *front.HTTP
	principal gate.Principal
	session   string
	responses []*response
}

type response struct {
	*httptest.ResponseRecorder
	hangUp context.CancelFunc
	ended  bool
}

// lockedWriter holds the client's lock, for [client.sleep].
type lockedWriter struct {
	http.ResponseWriter
	http.Flusher
	mu *sync.Mutex
}

func (w lockedWriter) Header() http.Header {
	w.mu.Lock()
	defer w.mu.Unlock()
	return w.ResponseWriter.Header()
}

func (w lockedWriter) Write(data []byte) (int, error) {
	w.mu.Lock()
	defer w.mu.Unlock()
	return w.ResponseWriter.Write(data)
}

// newHTTPClient opens the GET stream once it has been given a session.
func newHTTPClient(t *testing.T) *httpClient {
	c := &httpClient{client: &client{handler: &handler{}, t: t}, principal: gate.Principal{Name: "ann"}}
	c.front = front.NewHTTP(c.options())
	t.Cleanup(c.front.Close)
	c.write = func(line string) {
		if id := c.request(http.MethodPost, line).Header().Get("Mcp-Session-Id"); id != "" {
			c.session = id
			c.request(http.MethodGet, "")
		}
	}
	c.read = func() (messages []string) {
		for _, r := range c.responses {
			for line := range strings.Lines(r.Body.String()) {
				if line = strings.TrimPrefix(line, "data: "); line[0] == '{' || line[0] == '[' {
					messages = append(messages, strings.TrimSuffix(line, "\n"))
				}
			}
			r.Body.Reset()
		}
		return messages
	}
	return c
}

// request has the headers that a correct client sends. Each change is "Name: value",
// "Name: " to remove one, or "+Name: value" to add another.
func (c *httpClient) request(method, body string, changes ...string) *response {
	ctx, hangUp := context.WithCancel(c.t.Context())
	req := httptest.NewRequestWithContext(ctx, method, "/mcp", strings.NewReader(body))
	headers := []string{"Content-Type: application/json", "Mcp-Session-Id: " + c.session}
	if m, _ := wire.Parse([]byte(body)); c.modern {
		name, _ := wire.Subject(m.Method, m.Params)
		headers = append(headers, "Mcp-Protocol-Version: "+modernVersion, "Mcp-Method: "+m.Method, "Mcp-Name: "+name)
	}
	for _, header := range append(headers, changes...) {
		name, value, _ := strings.Cut(header, ": ")
		name, adds := strings.CutPrefix(name, "+")
		if !adds {
			req.Header.Del(name)
		}
		if value != "" {
			req.Header.Add(name, value)
		}
	}
	r, principal := &response{ResponseRecorder: httptest.NewRecorder(), hangUp: hangUp}, c.principal
	c.responses = append(c.responses, r)
	go func() {
		c.front.Serve(lockedWriter{r, r, &c.mu}, req, principal)
		r.ended = true
	}()
	synctest.Wait()
	return r
}

func (c *httpClient) post(line string, changes ...string) *response {
	return c.request(http.MethodPost, c.expand(line), changes...)
}

func (c *httpClient) expectStatus(r *response, status int, messages ...string) {
	c.t.Helper()
	if c.expect(messages...); r.Code != status || !r.ended {
		c.t.Fatalf("the status is %d (ended: %v), want %d", r.Code, r.ended, status)
	}
}

func overHTTP(t *testing.T, modern bool, test func(*httpClient)) {
	synctest.Test(t, func(t *testing.T) {
		c := newHTTPClient(t)
		if c.modern = modern; !modern {
			c.handshake()
		}
		test(c)
	})
}

const form = `{"message":"Name?"}`

// question is an Ask that is under way.
type question struct {
	t         *testing.T
	cancel    context.CancelFunc
	done      bool
	responses wire.JSON
	err       error
}

func (c *client) ask(ask func(context.Context, wire.JSON) (wire.JSON, error), method, params string) *question {
	ctx, cancel := context.WithCancel(c.t.Context())
	q := &question{t: c.t, cancel: cancel}
	go func() {
		q.responses, q.err = ask(ctx, wire.InputRequired("q", method, wire.JSON(params)))
		q.done = true
	}()
	synctest.Wait()
	return q
}

func (q *question) expectAccepted() {
	q.t.Helper()
	if synctest.Wait(); string(q.responses) != accepted || q.err != nil {
		q.t.Fatalf("the answer is %s, %v; want %s", q.responses, q.err, accepted)
	}
}

func (q *question) expectError(part string) {
	q.t.Helper()
	if synctest.Wait(); q.err == nil || !strings.Contains(q.err.Error(), part) {
		q.t.Fatalf("the answer is %s, %v; want an error with %q", q.responses, q.err, part)
	}
}
