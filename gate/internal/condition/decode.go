package condition

import (
	"bytes"
	"encoding/json"
	"math"
	"strconv"

	"cel.dev/cel-go/common/types"
	"cel.dev/cel-go/common/types/ref"
)

// decodeCost is the work of decoding a byte.
const decodeCost = 16

// decode returns nil for anything but an object, so that reading it fails.
func decode(arguments []byte) map[string]any {
	object := map[string]any{}
	if len(arguments) == 0 || string(arguments) == "null" {
		return object
	}
	object, _ = decodeValue(arguments).(map[string]any)
	return object
}

// decodeValue takes valid JSON.
func decodeValue(data []byte) (value any) {
	decoder := json.NewDecoder(bytes.NewReader(data))
	decoder.UseNumber()
	if decoder.Decode(&value) != nil {
		return nil
	}
	return convertNumbers(value)
}

// convertNumbers keeps every digit of the integers that fit 64 bits.
func convertNumbers(value any) any {
	switch v := value.(type) {
	case map[string]any:
		for key, member := range v {
			v[key] = convertNumbers(member)
		}
	case []any:
		for i, element := range v {
			v[i] = convertNumbers(element)
		}
	case json.Number:
		if n, err := v.Int64(); err == nil {
			return n
		}
		if n, err := strconv.ParseUint(string(v), 10, 64); err == nil {
			return n
		}
		f, _ := v.Float64() // out of range gives an infinity, which compares rightly
		if f == math.Trunc(f) && math.Abs(f) < 1<<53 {
			return int64(f)
		}
		return f
	}
	return value
}

// staysText reports whether a value stands only in arguments that the schema
// types as strings, where it has no other size or type for the server.
func (e *evaluation) staysText(v ref.Val) bool {
	if e.texts == nil {
		e.texts = map[string]bool{}
		var others []any
		declared := map[string]bool{}
		for key, property := range e.Schema.Get("properties").Members() {
			declared[key] = property.Get("type").Is("string")
		}
		for key, value := range e.decoded {
			if text, ok := value.(string); ok && declared[key] {
				e.texts[text] = true
			} else {
				others = append(others, value)
			}
		}
		forget(e.texts, others)
	}
	text, ok := v.(types.String)
	return ok && e.texts[string(text)]
}

func forget(texts map[string]bool, value any) {
	switch v := value.(type) {
	case string:
		delete(texts, v)
	case []any:
		for _, element := range v {
			forget(texts, element)
		}
	case map[string]any:
		for _, member := range v {
			forget(texts, member)
		}
	}
}
