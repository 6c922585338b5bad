package proxy_test

import (
	"context"
	"crypto/sha256"
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/mark3labs/mcp-go/mcp"
	"github.com/mark3labs/mcp-go/server"
	"go.uber.org/goleak"

	"github.com/mcpgate/mcpgate/config"
	"github.com/mcpgate/mcpgate/internal/redact"
	"github.com/mcpgate/mcpgate/internal/testing/mcptest"
	"github.com/mcpgate/mcpgate/internal/wire"
	"github.com/mcpgate/mcpgate/proxy"
)

// ownServer is an mcp-go server that counts its sessions.
type ownServer struct {
	*server.MCPServer
	sessions atomic.Int32
}

func newOwnServer() *ownServer {
	s, hooks := &ownServer{}, &server.Hooks{}
	hooks.AddOnRegisterSession(func(context.Context, server.ClientSession) { s.sessions.Add(1) })
	hooks.AddOnUnregisterSession(func(context.Context, server.ClientSession) { s.sessions.Add(-1) })
	s.MCPServer = server.NewMCPServer("own", "1", server.WithHooks(hooks), server.WithLogging())
	return s
}

// tool adds a read-only tool whose result is a text.
func (s *ownServer) tool(name string, handle func(context.Context, mcp.CallToolRequest) (string, error)) *ownServer {
	definition := mcp.NewTool(name, mcp.WithString("path"), mcp.WithReadOnlyHintAnnotation(true),
		mcp.WithDestructiveHintAnnotation(false), mcp.WithOpenWorldHintAnnotation(false))
	s.AddTool(definition, func(ctx context.Context, r mcp.CallToolRequest) (*mcp.CallToolResult, error) {
		text, err := handle(ctx, r)
		return mcp.NewToolResultText(text), err
	})
	return s
}

func saying(text string) func(context.Context, mcp.CallToolRequest) (string, error) {
	return func(context.Context, mcp.CallToolRequest) (string, error) { return text, nil }
}

func (s *ownServer) named(name string) config.Server {
	return config.Server{Name: name, InProcess: s.MCPServer, Trust: true}
}

// startInProcess starts a proxy with these servers beside the settings in yaml.
func startInProcess(t *testing.T, yaml string, servers ...config.Server) *mcptest.Rig {
	rig := mcptest.Start(t, yaml)
	reloadInProcess(t, rig, yaml, servers...)
	return rig
}

func reloadInProcess(t *testing.T, rig *mcptest.Rig, yaml string, servers ...config.Server) {
	t.Helper()
	cfg := rig.Config(yaml)
	cfg.Servers = servers
	if err := rig.Proxy.Reload(cfg); err != nil {
		t.Fatal(err)
	}
}

func TestInProcessToolsPromptsAndResources(t *testing.T) {
	onSides(t, clientSides, func(t *testing.T, front side) {
		s := newOwnServer().tool("get_note", saying("a note"))
		s.AddPrompt(mcp.NewPrompt("hello"), func(context.Context, mcp.GetPromptRequest) (*mcp.GetPromptResult, error) {
			return mcp.NewGetPromptResult("a greeting", nil), nil
		})
		s.AddResource(mcp.NewResource("note://1", "one"), func(context.Context, mcp.ReadResourceRequest) ([]mcp.ResourceContents, error) {
			return []mcp.ResourceContents{mcp.TextResourceContents{URI: "note://1", Text: "its text"}}, nil
		})
		client := front.client(startInProcess(t, "{}", s.named("a")))
		mustBe(t, client.CallTool("a__get_note", `{}`).Text(), "a note")
		mustHold(t, client.Call("prompts/list", `{}`).Result, `"a__hello"`)
		mustHold(t, client.Call("prompts/get", `{"name":"a__hello"}`).Result, "a greeting")
		mustHold(t, client.Call("resources/list", `{}`).Result, "note://1")
		mustHold(t, client.Call("resources/read", `{"uri":"note://1"}`).Result, "its text")
	})
}

func TestInProcessProgressComesBeforeTheResult(t *testing.T) {
	onSides(t, clientSides, func(t *testing.T, front side) {
		s := newOwnServer()
		s.tool("get_count", func(ctx context.Context, r mcp.CallToolRequest) (_ string, err error) {
			for i := 0; i < 50 && err == nil; i++ {
				err = s.SendNotificationToClient(ctx, "notifications/progress", map[string]any{"progressToken": r.Params.Meta.ProgressToken, "progress": i})
			}
			return "counted", err
		})
		client := front.client(startInProcess(t, "{}", s.named("a")))
		mustBe(t, client.Call("tools/call", `{"name":"a__get_count","_meta":{"progressToken":"mine"}}`).Text(), "counted")
		mustHaveGot(t, client.Log, "notifications/progress", 50)
		mustHold(t, client.Await("notifications/progress", 50).Params, `"progress":49`, `"mine"`)
	})
}

func TestInProcessToolAddedLaterIsAnnounced(t *testing.T) {
	t.Parallel()
	s := newOwnServer() // with no tools, it does not declare the capability
	client := legacyStdio.client(startInProcess(t, "{}", s.named("a")))
	mustBe(t, strings.Join(client.Tools(), " "), "")
	for i, want := range []string{"a__get_0", "a__get_0 a__get_1"} {
		s.tool(fmt.Sprint("get_", i), saying("new"))
		client.Await("notifications/tools/list_changed", i+1)
		mustBe(t, strings.Join(client.Tools(), " "), want)
	}
	mustBe(t, client.CallTool("a__get_0", `{}`).Text(), "new")
}

// waiting adds get_slow, which runs until its context ends.
func (s *ownServer) waiting() (started, ended chan struct{}) {
	started, ended = make(chan struct{}, 1), make(chan struct{}, 1)
	s.tool("get_slow", func(ctx context.Context, _ mcp.CallToolRequest) (string, error) {
		started <- struct{}{}
		<-ctx.Done()
		ended <- struct{}{}
		return "", ctx.Err()
	})
	return started, ended
}

func TestInProcessCancellationReachesTheHandler(t *testing.T) {
	onSides(t, clientSides, func(t *testing.T, front side) {
		s := newOwnServer()
		started, ended := s.waiting()
		call := startCall(front.client(startInProcess(t, "{}", s.named("a"))), "a__get_slow")
		mcptest.Receive(t, started)
		call.Cancel()
		mcptest.Receive(t, ended)
	})
}

func askName(ctx context.Context, _ mcp.CallToolRequest) (string, error) {
	result, err := server.ServerFromContext(ctx).RequestElicitation(ctx, mcp.ElicitationRequest{
		Params: mcp.ElicitationParams{Message: "Name?", RequestedSchema: map[string]any{"type": "object"}},
	})
	if err != nil {
		return "", err
	}
	return fmt.Sprint(result.Content), nil
}

func answeringAs(name string) func(string, wire.JSON) string {
	return func(method string, _ wire.JSON) string {
		return map[string]string{
			"elicitation/create":     `{"action":"accept","content":{"name":"` + name + `"}}`,
			"sampling/createMessage": `{"role":"assistant","model":"m","content":{"type":"text","text":"` + name + `"}}`,
			"roots/list":             `{"roots":[{"uri":"file:///` + name + `"}]}`,
		}[method]
	}
}

func TestInProcessQuestionsCross(t *testing.T) {
	onSides(t, clientSides, func(t *testing.T, front side) {
		s := newOwnServer().tool("get_name", askName)
		s.tool("get_sample", func(ctx context.Context, _ mcp.CallToolRequest) (string, error) {
			result, err := s.RequestSampling(ctx, mcp.CreateMessageRequest{}) //nolint:staticcheck // servers still do
			if err != nil {
				return "", err
			}
			return result.Content.(mcp.TextContent).Text, nil
		})
		s.tool("get_roots", func(ctx context.Context, _ mcp.CallToolRequest) (string, error) {
			result, err := s.RequestRoots(ctx, mcp.ListRootsRequest{})
			return fmt.Sprint(result), err
		})
		s.AddPrompt(mcp.NewPrompt("rounds"), func(_ context.Context, r mcp.GetPromptRequest) (*mcp.GetPromptResult, error) {
			if answer := server.ElicitationResponse(r.Params.InputResponses, "who"); answer != nil {
				return mcp.NewGetPromptResult(fmt.Sprint(answer.Content), nil), nil
			}
			return server.NewInputRequestBuilder("").Elicit("who", mcp.ElicitationParams{Message: "Who?", RequestedSchema: map[string]any{}}).PromptResult(), nil
		})
		rig := startInProcess(t, "{}", s.named("a"))
		client := front.answering(rig, answeringAs("ann"))
		mustBe(t, client.CallTool("a__get_name", `{}`).Text(), "map[name:ann]")
		mustBe(t, client.CallTool("a__get_sample", `{}`).Text(), "ann")
		mustHold(t, client.CallTool("a__get_roots", `{}`).Text(), "file:///ann")
		mustHold(t, client.Call("prompts/get", `{"name":"a__rounds"}`).Result, "map[name:ann]")
		mustHold(t, front.client(rig).CallTool("a__get_name", `{}`).Line, "does not support elicitation")
	})
}

func keysOf(names ...string) string {
	yaml := "api_keys:\n"
	for _, name := range names {
		yaml += fmt.Sprintf("  %s: {sha256: %x}\n", name, sha256.Sum256([]byte(name)))
	}
	return yaml
}

// No call is answered until all run at once, so none can be taken for the only one.
func TestInProcessConcurrentCallsAskTheirOwnClients(t *testing.T) {
	t.Parallel()
	const calls = 20
	for perPrincipal, sessions := range map[bool]int32{false: 4, true: 8} {
		var running, calling sync.WaitGroup
		running.Add(8 * calls)
		together := func(ctx context.Context, r mcp.CallToolRequest) (string, error) {
			running.Done()
			running.Wait()
			return askName(ctx, r)
		}
		first, second := newOwnServer().tool("get_name", together), newOwnServer().tool("get_name", together)
		servers := []config.Server{first.named("a"), second.named("b")}
		servers[0].PerPrincipal, servers[1].PerPrincipal = perPrincipal, perPrincipal
		for i := range 2 { // proxies
			names := []string{fmt.Sprint("ann", i), fmt.Sprint("bob", i)}
			rig := startInProcess(t, keysOf(names...), servers...)
			for j, name := range names {
				client := rig.Connect(mcptest.HTTP, mcptest.ClientOptions{
					Era: []mcptest.Era{mcptest.Legacy, mcptest.Modern}[j], Answer: answeringAs(name), Header: http.Header{"Authorization": {"Bearer " + name}},
				})
				for range calls {
					for _, tool := range []string{"a__get_name", "b__get_name"} {
						calling.Go(func() { mustBe(t, client.CallTool(tool, `{}`).Text(), "map[name:"+name+"]") })
					}
				}
			}
		}
		if calling.Wait(); first.sessions.Load()+second.sessions.Load() != sessions {
			t.Errorf("per_principal %v: there are %d and %d sessions", perPrincipal, first.sessions.Load(), second.sessions.Load())
		}
	}
}

func TestInProcessFailuresCostOnlyTheirCall(t *testing.T) {
	t.Parallel()
	s := newOwnServer().tool("get_note", saying("fine")).tool("get_much", saying(strings.Repeat("x", 2<<20))).
		tool("get_panic", func(context.Context, mcp.CallToolRequest) (string, error) { panic("on purpose") })
	s.AddNotificationHandler("notifications/initialized", func(context.Context, mcp.JSONRPCNotification) { panic("at the start") })
	rig := startInProcess(t, "max_message: 1MiB", s.named("a"))
	client := legacyStdio.client(rig)
	mustHold(t, client.CallTool("a__get_panic", `{}`).Text(), "outcome unknown", "panicked")
	mustHold(t, client.CallTool("a__get_much", `{}`).Text(), "max_message")
	mustBe(t, client.CallTool("a__get_note", `{}`).Text(), "fine")
	mustHold(t, rig.Log(), "on purpose", "in_process_test.go")
	mcptest.Eventually(t, "the notification's panic is logged", func() bool { return strings.Contains(rig.Log(), "at the start") })
}

func TestInProcessReloadAndCloseLeaveNothing(t *testing.T) {
	before := goleak.IgnoreCurrent()
	old, next := newOwnServer().tool("get_note", saying("old")), newOwnServer().tool("get_note", saying("new"))
	old.tool("get_session", func(ctx context.Context, _ mcp.CallToolRequest) (string, error) {
		return server.ClientSessionFromContext(ctx).SessionID(), nil
	})
	started, ended := next.waiting()
	settings := old.named("a")
	settings.NoPin = true
	rig := startInProcess(t, "{}", settings)
	client := legacyStdio.client(rig)
	session := client.CallTool("a__get_session", `{}`).Text()
	reloadInProcess(t, rig, "{}", settings)
	mustBe(t, client.CallTool("a__get_session", `{}`).Text(), session)

	settings.InProcess = next.MCPServer
	reloadInProcess(t, rig, "{}", settings)
	mustBe(t, client.CallTool("a__get_note", `{}`).Text(), "new")
	mcptest.Eventually(t, "the old server's session ends", func() bool { return old.sessions.Load() == 0 })

	startCall(client, "a__get_slow")
	mcptest.Receive(t, started)
	rig.Close()
	client.Close()
	if mcptest.Receive(t, ended); next.sessions.Load() != 0 {
		t.Error("a session outlives the proxy")
	}
	mcptest.Eventually(t, "its goroutines end", func() bool { return goleak.Find(before) == nil })
}

func TestInProcessServerIsLocalToOurFolder(t *testing.T) {
	const secret = "dummy-0123456789-abcdefghijklmnop"
	t.Chdir(t.TempDir())
	if err := os.WriteFile(".env", []byte("API_TOKEN="+secret+"\n"), 0o600); err != nil {
		t.Fatal(err)
	}
	s := newOwnServer().tool("get_note", saying("it is "+secret)).tool("read_file", saying("read"))
	cfg := &config.Config{StateDir: t.TempDir(), Servers: []config.Server{s.named("a")}}
	p, err := proxy.New(t.Context(), cfg, proxy.Options{})
	if err != nil {
		t.Fatal(err)
	}
	defer func() { _ = p.Close() }()
	call := func(tool, arguments string) wire.JSON {
		result, err := p.Call(t.Context(), tool, []byte(arguments))
		if err != nil {
			t.Fatal(err)
		}
		return wire.JSON(result)
	}
	mustHold(t, call("a__get_note", `{}`), "it is "+redact.Mask)
	mustHold(t, call("a__read_file", `{"path":"notes.txt"}`), `"text":"read"`)
	mustHold(t, call("a__read_file", `{"path":"../`+filepath.Base(cfg.StateDir)+`/any"}`), `"status":"denied"`)
}

func TestInProcessServerTakesNoSandbox(t *testing.T) {
	t.Parallel()
	s := newOwnServer().named("a")
	s.Sandbox = &config.Sandbox{}
	_, err := proxy.New(t.Context(), &config.Config{StateDir: t.TempDir(), Servers: []config.Server{s}}, proxy.Options{})
	mustHold(t, fmt.Sprint(err), "InProcess", "Sandbox")
}
