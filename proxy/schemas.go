package proxy

import (
	"bytes"
	"errors"
	"slices"
	"strings"

	"github.com/mark3labs/mcp-go/mcp"
	"github.com/santhosh-tekuri/jsonschema/v6"

	"github.com/mcpgate/mcpgate/internal/wire"
)

// acceptable returns a definition that cannot cost the client other servers' tools.
// Clients reject a whole list for one schema that is not of an object, which only
// a modern outputSchema may be.
func (c *catalogue) acceptable(t *tool, modern bool) wire.JSON {
	raw, merged := t.def.raw, len(c.sources) > 1
	if input := wire.JSON(t.def.InputSchema); merged && !input.Get("type").Is("object") {
		raw = raw.With("inputSchema", input.With("type", wire.Quote("object")))
	}
	mayBeModern := t.source.listing.hello.Modern || !t.source.listing.live
	if !modern && (merged || mayBeModern) && !raw.Get("outputSchema").Get("type").Is("object") {
		raw = raw.Without("outputSchema")
	}
	return raw
}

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
		result = withText(result, string(structured))
	}
	return result.Without("structuredContent")
}

// enforces is false for a client that knows of no output schemas, or was not given this one.
func enforces(client *wire.Client, schema wire.JSON) bool {
	return client.Modern || client.Version >= mcp.ProtocolVersion20250618 && schema.Get("type").Is("object")
}

// keptToSchema takes a result as it was sent and as it is after masking and cutting.
// If those have broken its schema, the client would throw all of it away. It then
// goes without its structured content, as an error, the only kind that may.
func keptToSchema(schema, sent, altered wire.JSON) wire.JSON {
	if inner := altered.Get("result"); inner != nil && altered.Get("taskId") != nil {
		return altered.With("result", keptToSchema(schema, sent.Get("result"), inner))
	}
	was, now := sent.Get("structuredContent"), altered.Get("structuredContent")
	if now == nil || bytes.Equal(was, now) {
		return altered
	}
	compiled, err := compileOutputSchema(schema)
	if err != nil || fits(compiled, now) || !fits(compiled, was) {
		return altered
	}
	return withText(withoutStructure(altered, now).With("isError", wire.True),
		"[The call did run. mcpgate masked or cut its result, which then no longer fitted the tool's output schema.]")
}

func compileOutputSchema(schema wire.JSON) (*jsonschema.Schema, error) {
	const location = "mcpgate:///output"
	document, err := jsonschema.UnmarshalJSON(bytes.NewReader(schema))
	if err != nil {
		return nil, err
	}
	compiler := jsonschema.NewCompiler()
	compiler.UseLoader(jsonschema.SchemeURLLoader{}) // which loads nothing
	compiler.AssertFormat()                          // as the TypeScript client does
	for _, name := range spacelessFormats {
		compiler.RegisterFormat(&jsonschema.Format{Name: name, Validate: checkSpaceless})
	}
	if err := compiler.AddResource(location, document); err != nil {
		return nil, err
	}
	return compiler.Compile(location)
}

// spacelessFormats are those in which clients refuse a space, as our notices have,
// and the library does not.
var spacelessFormats = []string{"uri", "uri-reference", "uri-template", "url", "byte"}

func checkSpaceless(value any) error {
	if text, _ := value.(string); strings.Contains(text, " ") {
		return errors.New("it has a space")
	}
	return nil
}

func fits(schema *jsonschema.Schema, content wire.JSON) bool {
	value, err := jsonschema.UnmarshalJSON(bytes.NewReader(content))
	return err == nil && schema.Validate(value) == nil
}

// withText adds a last text block to a tool's result.
func withText(result wire.JSON, text string) wire.JSON {
	blocks := slices.Collect(result.Get("content").Elements())
	return result.With("content", wire.Array(slices.AppendSeq(blocks, wire.Text(text).Get("content").Elements())...))
}
