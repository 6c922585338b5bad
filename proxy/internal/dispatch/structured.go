package dispatch

import (
	"slices"

	"github.com/mark3labs/mcp-go/mcp"

	"github.com/mcpgate/mcpgate/internal/schema"
	"github.com/mcpgate/mcpgate/internal/wire"
	"github.com/mcpgate/mcpgate/internal/work"
)

// withLegacyStructure leaves out structured content that is not an object, for
// which a legacy client would reject the result.
func withLegacyStructure(result wire.JSON) wire.JSON {
	structured := result.Get("structuredContent")
	if structured == nil || structured.Kind() == '{' {
		return result
	}
	return withoutStructure(result, structured)
}

// withoutStructure drops a result's structured content, or makes it text if it is all there is.
func withoutStructure(result, structured wire.JSON) wire.JSON {
	if len(slices.Collect(result.Get("content").Elements())) == 0 {
		result = withTextBlock(result, string(structured))
	}
	return result.Without("structuredContent")
}

// enforces is false for a client that knows of no output schemas, or was not given this one.
func enforces(client *wire.Client, outputSchema wire.JSON) bool {
	return client.Modern || client.Version >= mcp.ProtocolVersion20250618 && outputSchema.Get("type").Is("object")
}

// structure returns the structured content of a tool's result or of a task's.
func structure(result wire.JSON) wire.JSON {
	if inner := result.Get("result"); inner != nil && result.Get("taskId") != nil {
		result = inner
	}
	return result.Get("structuredContent")
}

// checked returns result, unless masking and cutting have made its structured content,
// which was was, unfit for its schema.
func checked(outputSchema, was, result wire.JSON) wire.JSON {
	compiled, err := schema.CompileOutput(outputSchema)
	if err != nil {
		return result
	}
	now := structure(result)
	if fits, err := compiled.Fits(now, work.For(len(now), nil)); fits || err != nil {
		return result
	}
	if fitted, err := compiled.Fits(was, work.For(len(was), nil)); !fitted && err == nil {
		return result
	}
	return asBroken(result)
}

// asBroken is for a result that the client would throw away whole. It goes without
// its structured content, as an error, the only kind that may.
func asBroken(result wire.JSON) wire.JSON {
	if inner := result.Get("result"); inner != nil && result.Get("taskId") != nil {
		return result.With("result", asBroken(inner))
	}
	return withTextBlock(withoutStructure(result, structure(result)).With("isError", wire.True),
		"[The call did run. mcpgate masked or cut its result, which then no longer fitted the tool's output schema.]")
}

// withTextBlock adds a last text block to a tool's result.
func withTextBlock(result wire.JSON, text string) wire.JSON {
	blocks := slices.Collect(result.Get("content").Elements())
	return result.With("content", wire.Array(slices.AppendSeq(blocks, wire.Text(text).Get("content").Elements())...))
}
