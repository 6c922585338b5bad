package redact

import (
	"bytes"

	"github.com/mcpgate/mcpgate/internal/wire"
)

// binaryNotice holds the mask, so that it is never written back as the file.
var binaryNotice = wire.Quote(Mask + " This binary content holds a secret. Read it as text to see the rest.")

// WithoutMaskedBinary turns the images, audio and blobs that a mask has cut into
// text that says so. They are no longer base64, and clients would reject the whole result.
func WithoutMaskedBinary(result wire.JSON) wire.JSON {
	for _, key := range [...]string{"content", "contents"} {
		var blocks []wire.JSON
		changed := false
		for block := range result.Get(key).Elements() {
			asText := binaryAsText(block)
			if changed = changed || asText != nil; asText != nil {
				block = asText
			}
			blocks = append(blocks, block)
		}
		if changed {
			result = result.With(key, wire.Array(blocks...))
		}
	}
	return result
}

// binaryAsText returns nil for a block that can stay.
func binaryAsText(block wire.JSON) wire.JSON {
	switch resource := block.Get("resource"); {
	case bytes.Contains(block.Get("data"), []byte(Mask)):
		return wire.Object("type", wire.Quote("text")).With("text", binaryNotice)
	case bytes.Contains(block.Get("blob"), []byte(Mask)):
		return block.Without("blob", "mimeType").With("text", binaryNotice)
	case bytes.Contains(resource.Get("blob"), []byte(Mask)):
		return block.With("resource", binaryAsText(resource))
	}
	return nil
}
