package approval

import (
	"bytes"
	"crypto/rand"
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"fmt"
	"strings"

	"github.com/go-json-experiment/json/jsontext"
)

// Digest stands for a JSON value: arguments, or a tool's definition. Key order, spacing and the spelling of escapes
// do not count; the digits of numbers do. No value at all counts as an empty object.
func Digest(value []byte) string {
	sum := sha256.Sum256(canonical(value))
	return hex.EncodeToString(sum[:])
}

func canonical(value []byte) []byte {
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

func digestOf(parts ...string) string {
	sum := sha256.Sum256(fmt.Appendf(nil, "%q", parts))
	return hex.EncodeToString(sum[:])
}

// newID is short enough to type. Knowing an id gives no access.
func newID() string { return strings.ToLower(rand.Text()[:12]) }

// encode is json.Marshal without its HTML escapes, which would respell raw values.
func encode(value any) ([]byte, error) {
	var b bytes.Buffer
	encoder := json.NewEncoder(&b)
	encoder.SetEscapeHTML(false)
	err := encoder.Encode(value)
	return b.Bytes(), err
}
