package e2e

import (
	"context"
	"encoding/json"
	"io"

	"github.com/mark3labs/mcp-go/client"
	"github.com/mark3labs/mcp-go/client/transport"
	"github.com/mark3labs/mcp-go/mcp"
	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/mcpgate/mcpgate/internal/wire"
)

const (
	handshakeEra = "2025-11-25"
	modernEra    = "2026-07-28"
	sampled      = `{"role":"assistant","model":"test","content":{"type":"text","text":"a sampled reply"}}`
)

// driver is a client library speaking one revision.
type driver struct {
	name, version string
	connect       func(ctx context.Context, version string, in io.ReadCloser, out io.WriteCloser, h host) (*connection, error)
}

var drivers = []driver{
	{"mcp-go", handshakeEra, connectMCPGo},
	{"mcp-go", modernEra, connectMCPGo},
	{"go-sdk", handshakeEra, connectSDK},
	{"go-sdk", modernEra, connectSDK},
}

// host is the application around a client library.
type host struct {
	root string
	// elicit returns the form's content, or nil to decline.
	elicit   func(message string) object
	progress func(done, total float64)
}

func (h host) answer(message string) wire.JSON {
	if content := h.elicit(message); content != nil {
		return encode(object{"action": "accept", "content": content})
	}
	return encode(object{"action": "cancel"})
}

// connection gives both libraries one face: JSON goes in and comes out, by way
// of the library's own types and methods.
type connection struct {
	version string
	methods map[string]method
	close   func() error
}

type method func(ctx context.Context, params wire.JSON) (wire.JSON, error)

func decode[T any](data wire.JSON) (*T, error) {
	value := new(T)
	return value, json.Unmarshal(data, value)
}

func sdkMethod[P, R any](do func(context.Context, *P) (R, error)) method {
	return func(ctx context.Context, params wire.JSON) (wire.JSON, error) {
		typed, err := decode[P](params)
		if err != nil {
			return nil, err
		}
		result, err := do(ctx, typed)
		return encode(result), err
	}
}

func connectSDK(ctx context.Context, version string, in io.ReadCloser, out io.WriteCloser, h host) (*connection, error) {
	c := sdk.NewClient(&sdk.Implementation{Name: "e2e", Version: "1"}, &sdk.ClientOptions{
		ElicitationHandler: func(_ context.Context, r *sdk.ElicitRequest) (*sdk.ElicitResult, error) {
			return decode[sdk.ElicitResult](h.answer(r.Params.Message))
		},
		//nolint:staticcheck // servers still sample
		CreateMessageHandler: func(context.Context, *sdk.CreateMessageRequest) (*sdk.CreateMessageResult, error) {
			return decode[sdk.CreateMessageResult](wire.JSON(sampled)) //nolint:staticcheck // as above
		},
		ProgressNotificationHandler: func(_ context.Context, r *sdk.ProgressNotificationClientRequest) {
			h.progress(r.Params.Progress, r.Params.Total)
		},
	})
	c.AddRoots(&sdk.Root{URI: h.root, Name: "work"}) //nolint:staticcheck // servers still ask for roots
	s, err := c.Connect(ctx, &sdk.IOTransport{Reader: in, Writer: out}, &sdk.ClientSessionOptions{ProtocolVersion: version})
	if err != nil {
		return nil, err
	}
	return &connection{version: s.InitializeResult().ProtocolVersion, close: s.Close, methods: map[string]method{
		"tools/list": sdkMethod(s.ListTools), "tools/call": sdkMethod(s.CallTool),
		"prompts/list": sdkMethod(s.ListPrompts), "prompts/get": sdkMethod(s.GetPrompt),
		"resources/list": sdkMethod(s.ListResources), "resources/read": sdkMethod(s.ReadResource),
		"resources/templates/list": sdkMethod(s.ListResourceTemplates), "completion/complete": sdkMethod(s.Complete),
	}}, nil
}

func mcpGoMethod[Q, R any](do func(context.Context, Q) (R, error)) method {
	typed := sdkMethod(func(ctx context.Context, request *Q) (R, error) { return do(ctx, *request) })
	return func(ctx context.Context, params wire.JSON) (wire.JSON, error) {
		return typed(ctx, wire.Object("params", params))
	}
}

func (h host) Elicit(_ context.Context, r mcp.ElicitationRequest) (*mcp.ElicitationResult, error) {
	return decode[mcp.ElicitationResult](h.answer(r.Params.Message))
}

func (host) CreateMessage(context.Context, mcp.CreateMessageRequest) (*mcp.CreateMessageResult, error) {
	return decode[mcp.CreateMessageResult](wire.JSON(sampled))
}

func (h host) ListRoots(context.Context, mcp.ListRootsRequest) (*mcp.ListRootsResult, error) {
	return &mcp.ListRootsResult{Roots: []mcp.Root{{URI: h.root, Name: "work"}}}, nil
}

func connectMCPGo(ctx context.Context, version string, in io.ReadCloser, out io.WriteCloser, h host) (*connection, error) {
	pipes := transport.NewIO(in, out, nil)
	c := client.NewClient(pipes, client.WithProtocolVersion(version), client.WithElicitationHandler(h),
		client.WithSamplingHandler(h), client.WithRootsHandler(h))
	if err := c.Start(ctx); err != nil {
		return nil, err
	}
	c.OnNotification(func(n mcp.JSONRPCNotification) {
		if done, ok := n.Params.AdditionalFields["progress"].(float64); ok {
			total, _ := n.Params.AdditionalFields["total"].(float64)
			h.progress(done, total)
		}
	})
	hello := mcp.InitializeParams{ProtocolVersion: version, ClientInfo: mcp.Implementation{Name: "e2e", Version: "1"}}
	if _, err := c.Initialize(ctx, mcp.InitializeRequest{Params: hello}); err != nil {
		return nil, err
	}
	// CallTool has no place for a task in its result.
	startTask := func(ctx context.Context, params wire.JSON) (wire.JSON, error) {
		reply, err := pipes.SendRequest(ctx, transport.JSONRPCRequest{
			JSONRPC: "2.0", ID: mcp.NewRequestId("task"), Method: "tools/call", Params: json.RawMessage(params),
		})
		if err != nil {
			return nil, err
		}
		return wire.JSON(reply.Result), nil
	}
	return &connection{version: c.ProtocolVersion(), close: c.Close, methods: map[string]method{
		"tools/list": mcpGoMethod(c.ListTools), "tools/call": mcpGoMethod(c.CallTool),
		"prompts/list": mcpGoMethod(c.ListPrompts), "prompts/get": mcpGoMethod(c.GetPrompt),
		"resources/list": mcpGoMethod(c.ListResources), "resources/read": mcpGoMethod(c.ReadResource),
		"resources/templates/list": mcpGoMethod(c.ListResourceTemplates), "completion/complete": mcpGoMethod(c.Complete),
		"tasks/start": startTask, "tasks/get": mcpGoMethod(c.GetTask), "tasks/result": mcpGoMethod(c.TaskResult),
	}}, nil
}
