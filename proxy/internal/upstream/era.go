package upstream

import (
	"github.com/mark3labs/mcp-go/mcp"

	"github.com/mcpgate/mcpgate/internal/wire"
)

var modernVersion = wire.Quote(mcp.ProtocolVersion20260728)

// adapt fits a request's parameters to this connection: our own progress token,
// and the protocol fields of the server's era where the client's differs.
func (c *conn) adapt(call *Call, id int64, params wire.JSON) wire.JSON {
	meta := params.Get("_meta")
	if meta.Get("progressToken") != nil {
		params = params.WithMeta("progressToken", wire.Number(id))
	}
	client := call.Client
	if client == nil {
		client = c.server.client.Load()
	}
	modern := c.modern.Load() || call.Method == "server/discover"
	switch {
	case modern && (call.Client == nil || !client.Modern):
		return params.With("_meta", modernMeta(params.Get("_meta"), client))
	case !modern && meta != nil && client.Modern:
		params = params.Without("inputResponses")
		return withoutMeta(params, wire.MetaVersion, wire.MetaClientInfo, wire.MetaCapabilities, wire.MetaLogLevel)
	}
	return params
}

func modernMeta(meta wire.JSON, client *wire.Client) wire.JSON {
	meta = meta.With(wire.MetaVersion, modernVersion).With(wire.MetaCapabilities, orEmpty(client.Capabilities.Without("tasks")))
	if client.Info != nil {
		meta = meta.With(wire.MetaClientInfo, client.Info)
	}
	if client.LogLevel != "" {
		meta = meta.With(wire.MetaLogLevel, wire.Quote(client.LogLevel))
	}
	return meta
}

// withoutMeta drops keys of _meta, and _meta itself if they were all it had.
func withoutMeta(params wire.JSON, keys ...string) wire.JSON {
	meta := params.Get("_meta")
	switch rest := meta.Without(keys...); {
	case len(rest) == len(meta):
		return params
	case len(rest) == len(wire.Empty):
		return params.Without("_meta")
	default:
		return params.With("_meta", rest)
	}
}

func orEmpty(object wire.JSON) wire.JSON {
	if object.Kind() != '{' {
		return wire.Empty
	}
	return object
}
