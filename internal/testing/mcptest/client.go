package mcptest

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"net/http"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/mcpgate/mcpgate/internal/wire"
)

// ClientOptions describes a client. The zero value is a legacy one that can answer nothing.
type ClientOptions struct {
	Era Era
	// Version is by default the era's latest.
	Version string
	// Capabilities is raw JSON. With Answer set, the default is elicitation,
	// sampling and roots.
	Capabilities string
	// Answer returns the raw result for a question, in either era. It may block.
	// After "" the question stays unanswered.
	Answer func(method string, params wire.JSON) string
	// Header goes with every HTTP request, and overrides the client's own.
	Header http.Header
}

// Client is an MCP client that sends exactly what it is given. It is safe for
// concurrent use.
type Client struct {
	*Log
	// Hello is the reply to initialize or server/discover.
	Hello Message
	// Close disconnects, as the end of the test does.
	Close func()

	options ClientOptions
	// write sends a line. Over HTTP, the end of ctx breaks its connection.
	write    func(ctx context.Context, line string)
	overHTTP bool
	ctx      context.Context
	running  sync.WaitGroup
	lastID   atomic.Int64
}

func newClient(t testing.TB, o ClientOptions, disconnect func()) *Client {
	if o.Era == Modern {
		o.Version = cmp.Or(o.Version, ModernVersion)
	}
	if o.Answer != nil {
		o.Capabilities = cmp.Or(o.Capabilities, `{"elicitation":{"form":{},"url":{}},"sampling":{},"roots":{"listChanged":true}}`)
	}
	o.Version, o.Capabilities = cmp.Or(o.Version, LegacyVersion), cmp.Or(o.Capabilities, `{}`)
	ctx, stop := context.WithCancel(context.Background())
	c := &Client{Log: newLog(t), options: o, ctx: ctx}
	c.Close = sync.OnceFunc(func() {
		stop()
		disconnect()
		c.running.Wait()
	})
	t.Cleanup(c.Close)
	return c
}

// DialStdio connects to a proxy that reads in and writes out.
func DialStdio(t testing.TB, in io.WriteCloser, out io.ReadCloser, o ClientOptions) *Client {
	t.Helper()
	c := newClient(t, o, func() { _, _ = in.Close(), out.Close() })
	var writing sync.Mutex
	c.write = func(_ context.Context, line string) {
		writing.Lock()
		defer writing.Unlock()
		_, _ = io.WriteString(in, line+"\n") // the reply will be missed
	}
	c.running.Go(func() { eachLine(out, func(line []byte) { c.receive(parse(line, nil, 0)) }) })
	c.initialize()
	return c
}

const clientInfo = `{"name":"mcptest","version":"1"}`

func (c *Client) initialize() {
	c.t.Helper()
	if c.options.Era == Modern {
		c.Hello = c.Call("server/discover", `{}`)
		return
	}
	c.Hello = c.Call("initialize", fmt.Sprintf(`{"protocolVersion":%q,"capabilities":%s,"clientInfo":%s}`,
		c.options.Version, c.options.Capabilities, clientInfo))
	c.Notify("notifications/initialized", "")
}

func (c *Client) receive(m Message) {
	c.add(m)
	if m.IsRequest() && c.options.Answer != nil {
		go func() {
			if result := c.options.Answer(m.Method, m.Params); result != "" {
				c.Send(encodeReply(m.ID, "result", result))
			}
		}()
	}
}

// Send sends a line as it is.
func (c *Client) Send(line string) { c.write(c.ctx, line) }

// Notify sends a notification. params may be "".
func (c *Client) Notify(method, params string) { c.Send(encode("", method, params)) }

// Line returns a request with this raw id, and the _meta that the client's era needs.
func (c *Client) Line(id, method, params string) string {
	if c.options.Era == Modern {
		meta := wire.JSON(params).Get("_meta").With(wire.MetaVersion, wire.Quote(c.options.Version)).
			With(wire.MetaCapabilities, wire.JSON(c.options.Capabilities)).With(wire.MetaClientInfo, wire.JSON(clientInfo))
		params = string(wire.JSON(params).With("_meta", meta))
	}
	return encode(id, method, params)
}

// Pending is a request that has been sent.
type Pending struct {
	// ID is raw JSON.
	ID         string
	client     *Client
	from       int // in the client's log
	disconnect context.CancelFunc
}

// StartLine sends a line as it is, whose reply will have this raw id.
func (c *Client) StartLine(id, line string) *Pending {
	ctx, disconnect := context.WithCancel(c.ctx)
	p := &Pending{id, c, len(c.All()), disconnect}
	c.write(ctx, line)
	return p
}

// Start sends one round of a request.
func (c *Client) Start(method, params string) *Pending {
	id := fmt.Sprint(c.lastID.Add(1))
	return c.StartLine(id, c.Line(id, method, params))
}

// Wait returns the reply.
func (p *Pending) Wait() Message {
	p.client.t.Helper()
	return p.client.find(p.from, "the reply to "+p.ID, func(m Message) bool {
		return m.Method == "" && cmp.Or(string(m.ID), "null") == p.ID
	})
}

// Cancel cancels the request in the way of the client's era and transport.
func (p *Pending) Cancel() {
	if p.client.overHTTP && p.client.options.Era == Modern {
		p.disconnect()
	} else {
		p.client.Notify("notifications/cancelled", `{"requestId":`+p.ID+`}`)
	}
}

// Call makes a request and follows input_required, as far as Answer answers.
func (c *Client) Call(method, params string) Message {
	c.t.Helper()
	for next := wire.JSON(params); ; {
		reply := c.Start(method, string(next)).Wait()
		if !reply.ResultType.Is("input_required") || c.options.Answer == nil {
			return reply
		}
		next = wire.JSON(params)
		for key, request := range reply.Result.Get("inputRequests").Members() {
			result := c.options.Answer(request.Get("method").Text(), request.Get("params"))
			if result == "" {
				return reply
			}
			next = next.With("inputResponses", next.Get("inputResponses").With(key, wire.JSON(result)))
		}
		if state := reply.Result.Get("requestState"); state != nil {
			next = next.With("requestState", state)
		}
	}
}

// ToolParams returns the params of a tools/call.
func ToolParams(name, arguments string) string {
	return `{"name":` + string(wire.Quote(name)) + `,"arguments":` + arguments + `}`
}

// CallTool is [Client.Call] for a tool.
func (c *Client) CallTool(name, arguments string) Message {
	c.t.Helper()
	return c.Call("tools/call", ToolParams(name, arguments))
}

// Tools lists the names of the tools.
func (c *Client) Tools() (names []string) {
	c.t.Helper()
	for tool := range c.Call("tools/list", `{}`).Result.Get("tools").Elements() {
		names = append(names, tool.Get("name").Text())
	}
	return names
}
