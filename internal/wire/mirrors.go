package wire

import "bytes"

const mirrorKey = "x-mcp-header"

// Mirrored keeps of an input schema what says which arguments are repeated in HTTP
// headers, and is nil if none are. mcp-go finds none in a schema that it cannot
// decode whole, such as one with a property that is just true.
func Mirrored(schema JSON) (kept JSON) {
	if !bytes.Contains(schema, []byte(mirrorKey)) {
		return nil
	}
	for name, property := range schema.Get("properties").Members() {
		part := Mirrored(property)
		if header := property.Get(mirrorKey); header != nil {
			part = part.With(mirrorKey, header)
			if kind := property.Get("type"); kind != nil {
				part = part.With("type", kind)
			}
		}
		if part != nil {
			kept = kept.With(name, part)
		}
	}
	if kept == nil {
		return nil
	}
	return Object("properties", kept)
}
