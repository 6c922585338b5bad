package condition

import (
	"bytes"
	"encoding/json"
	"math"
	"strconv"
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
