package wire

import (
	"bytes"
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"

	"github.com/go-json-experiment/json/jsontext"
)

// Digest stands for a JSON value: arguments, or a tool's definition. Key order, spacing and the spelling of escapes
// do not count; the digits of numbers do. No value at all counts as an empty object.
func Digest(value []byte) string {
	sum := sha256.Sum256(Canonical(value))
	return hex.EncodeToString(sum[:])
}

// Canonical spells alike the values that have one [Digest].
func Canonical(value []byte) []byte {
	if len(value) == 0 {
		return []byte("{}")
	}
	if sorted, err := jsontext.AppendFormat(nil, value, jsontext.ReorderRawObjects(true)); err == nil {
		return sorted
	}
	// Parsers disagree on duplicate keys and lone surrogates, so such a value keeps its order and spelling.
	var compact bytes.Buffer
	if err := json.Compact(&compact, value); err != nil {
		return value
	}
	return compact.Bytes()
}
