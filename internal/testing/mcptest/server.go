package mcptest

import (
	"cmp"
	"context"
	"fmt"
	"net/http"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/mcpgate/mcpgate/internal/wire"
)

// Era is which side of revision 2026-07-28 a peer is on.
type Era string

// The eras. Only a server can have Both.
const (
	Legacy Era = "legacy"
	Modern Era = "modern"
	Both   Era = "both"
)

// The latest revision of each era.
const (
	LegacyVersion = "2025-11-25"
	ModernVersion = "2026-07-28"
)

// Transport is how a peer is reached.
type Transport string

// The transports. Only a legacy server can have SSE.
const (
	Stdio Transport = "stdio"
	HTTP  Transport = "http"
	SSE   Transport = "sse"
)

// A Handler serves one request, in a goroutine of its own.
type Handler func(*Call)

// Server is a scripted MCP server. Set its fields before the proxy starts; its
// methods are safe at any time.
type Server struct {
	*Log
	// Version is the answer to initialize; by default, what was asked for.
	Version string
	// Capabilities is raw JSON; by default, every feature but tasks.
	Capabilities string
	// Wrap, if set, goes around the HTTP handler.
	Wrap func(http.Handler) http.Handler
	// URL is where an HTTP or SSE server listens.
	URL string

	era       Era
	transport Transport
	address   string // that a stdio server's processes dial
	ctx       context.Context
	running   sync.WaitGroup

	mu          sync.Mutex
	handlers    map[string]Handler
	tools       []tool
	connections []*connection
	listeners   []*Call
	processes   []Process
	lastID      int
}

type tool struct {
	name, definition string
	handle           Handler
}

// NewServer returns a server with no tools, which lasts as long as the test.
func NewServer(t testing.TB, era Era, transport Transport) *Server {
	s := &Server{
		Log: newLog(t), era: era, transport: transport,
		Capabilities: `{"tools":{"listChanged":true},"prompts":{"listChanged":true},` +
			`"resources":{"listChanged":true,"subscribe":true},"logging":{},"completions":{}}`,
	}
	s.handlers = map[string]Handler{
		"initialize": s.Initialize, "server/discover": s.discover, "subscriptions/listen": s.listen,
		"tools/list": s.listTools, "tools/call": s.callTool,
		"ping": Result(`{}`), "logging/setLevel": Result(`{}`),
		"resources/subscribe": Result(`{}`), "resources/unsubscribe": Result(`{}`),
	}
	ctx, stop := context.WithCancel(context.Background())
	s.ctx = ctx
	start := s.startHTTP
	if transport == Stdio {
		start = s.startStdio
	}
	shut := start()
	t.Cleanup(func() {
		stop()
		shut()
		s.running.Wait()
	})
	return s
}

// String is how a config reaches the server, for a YAML flow mapping:
//
//	fmt.Sprintf("mcpServers: {notes: {%s, trust: true}}", server)
func (s *Server) String() string {
	if s.transport == Stdio {
		command := s.Command()
		return fmt.Sprintf("command: %q, args: [%q, %q]", command[0], command[1], command[2])
	}
	return fmt.Sprintf("url: %q, type: %s", s.URL, s.transport)
}

// Handle sets the handler of a method. Without one the answer is -32601.
func (s *Server) Handle(method string, handle Handler) *Server {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.handlers[method] = handle
	return s
}

// Tool lists a definition as it is, in place of any with its name. A nil handler
// removes it. Nobody is notified.
func (s *Server) Tool(definition string, handle Handler) *Server {
	name := wire.JSON(definition).Get("name").Text()
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.tools = slices.DeleteFunc(s.tools, func(t tool) bool { return t.name == name }); handle != nil {
		s.tools = append(s.tools, tool{name, definition, handle})
	}
	return s
}

// ReadOnly is the definition of a tool that takes anything and says it only reads.
func ReadOnly(name string) string {
	return `{"name":` + string(wire.Quote(name)) + `,"inputSchema":{"type":"object"},"annotations":{"readOnlyHint":true}}`
}

// Echo answers a tool call with its arguments as text.
func Echo(c *Call) { c.ReplyText(string(c.Params.Get("arguments"))) }

// Hang never answers.
func Hang(c *Call) { <-c.Done() }

// Result returns a handler that always gives this result.
func Result(result string) Handler { return func(c *Call) { c.Reply(result) } }

// Initialize is the handler that initialize starts with.
func (s *Server) Initialize(c *Call) {
	if s.era == Modern {
		c.Fail(`{"code":-32022,"message":"Unsupported protocol version","data":{"supported":["` + ModernVersion + `"]}}`)
		return
	}
	c.Reply(fmt.Sprintf(`{"protocolVersion":%q,"capabilities":%s,"serverInfo":{"name":"mock","version":"1"}}`,
		cmp.Or(s.Version, c.Params.Get("protocolVersion").Text()), s.Capabilities))
}

func (s *Server) discover(c *Call) {
	versions := `"` + ModernVersion + `"`
	switch s.era {
	case Legacy:
		c.Fail(unknownMethod)
		return
	case Both:
		versions += `,"` + LegacyVersion + `"`
	}
	c.Reply(`{"supportedVersions":[` + versions + `],"capabilities":` + s.Capabilities + `}`)
}

func (s *Server) listen(c *Call) {
	s.mu.Lock()
	s.listeners = append(s.listeners, c)
	s.mu.Unlock()
	acknowledged := wire.Object("notifications", c.Params.Get("notifications")).WithMeta(wire.MetaSubscription, c.ID)
	c.Notify("notifications/subscriptions/acknowledged", string(acknowledged))
}

func (s *Server) listTools(c *Call) {
	var definitions []string
	s.mu.Lock()
	for _, t := range s.tools {
		definitions = append(definitions, t.definition)
	}
	s.mu.Unlock()
	c.Reply(`{"tools":[` + strings.Join(definitions, ",") + `]}`)
}

func (s *Server) callTool(c *Call) {
	handle := func(c *Call) { c.Fail(`{"code":-32602,"message":"no such tool"}`) }
	s.mu.Lock()
	for _, t := range s.tools {
		if c.Params.Get("name").Is(t.name) {
			handle = t.handle
		}
	}
	s.mu.Unlock()
	handle(c)
}

// Notify sends a notification that belongs to no request: on each connection that
// had a handshake, and on each modern stream that asked for it.
func (s *Server) Notify(method, params string) {
	s.mu.Lock()
	connections, listeners := slices.Clone(s.connections), slices.Clone(s.listeners)
	s.mu.Unlock()
	for _, l := range connections {
		if l.initialized.Load() {
			l.send(encode("", method, params))
		}
	}
	for _, c := range listeners {
		if c.ctx.Err() == nil && wanted(c.Params.Get("notifications"), method, wire.JSON(params)) {
			c.Notify(method, string(wire.JSON(params).WithMeta(wire.MetaSubscription, c.ID)))
		}
	}
}

func wanted(filter wire.JSON, method string, params wire.JSON) bool {
	for uri := range filter.Get("resourceSubscriptions").Elements() {
		if params.Get("uri").Is(uri.Text()) {
			return true
		}
	}
	kind, isChange := strings.CutSuffix(strings.TrimPrefix(method, "notifications/"), "/list_changed")
	return isChange && filter.Get(kind+"ListChanged").IsTrue()
}

// Ask makes a request that belongs to no call, on the newest connection.
func (s *Server) Ask(method, params string) Message {
	s.mu.Lock()
	l := s.connections[len(s.connections)-1]
	s.mu.Unlock()
	return l.ask(l.ctx, l.send, s.newID(), method, params)
}

// Kill ends every process, and forgets every HTTP session without a word.
func (s *Server) Kill() {
	s.mu.Lock()
	defer s.mu.Unlock()
	for _, l := range s.connections {
		l.end()
	}
}

func (s *Server) newID() string {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.lastID++
	return fmt.Sprint(s.lastID)
}
