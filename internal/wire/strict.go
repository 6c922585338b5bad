package wire

import (
	"bytes"
	"errors"
	"fmt"
	"slices"
	"unicode/utf8"
)

// The keys that decide what a request does, at each level of it.
var (
	envelopeKeys = []string{"jsonrpc", "id", "method", "params", "result", "error"}
	paramKeys    = []string{"name", "arguments", "_meta", "uri", "ref", "task", "taskId", "requestState", "inputResponses"}
	metaKeys     = []string{"progressToken", MetaVersion, MetaCapabilities, MetaLogLevel}
)

// CheckStrict refuses a message that two parsers could read differently. They
// disagree on duplicate keys and broken UTF-8, and some match keys in any case.
func (m *Message) CheckStrict() error {
	if !plainlyUnambiguous(m.Raw) && !m.Raw.Unambiguous() {
		return errors.New("the message has a duplicate key or is not UTF-8; send each key once")
	}
	if err := checkCase(m.Raw, envelopeKeys); err != nil {
		return err
	}
	if err := checkCase(m.Params, paramKeys); err != nil {
		return err
	}
	return checkCase(m.Params.Get("_meta"), metaKeys)
}

// plainlyUnambiguous is true for most requests, for much less than
// [JSON.Unambiguous] costs: they have few keys, and none twice at any depth. data is valid JSON.
func plainlyUnambiguous(data []byte) bool {
	keys := make([][]byte, 0, 24)
	for end := 0; ; {
		n := bytes.IndexByte(data[end:], '"')
		if n < 0 {
			return utf8.Valid(data)
		}
		start := end + n
		end = skipText(data, start)
		if next := skipSpace(data, end); next == len(data) || data[next] != ':' {
			continue
		}
		key := data[start:end]
		seen := slices.ContainsFunc(keys, func(other []byte) bool { return bytes.Equal(key, other) })
		if seen || len(keys) == cap(keys) || bytes.IndexByte(key, '\\') >= 0 {
			return false
		}
		keys = append(keys, key)
	}
}

func checkCase(object JSON, known []string) error {
	if key, want := object.variant(known); key != nil {
		return fmt.Errorf("the key %q differs only by case from %q; spell it that way", key, want)
	}
	return nil
}

// HasVariant reports whether an object has a key that differs only by case from one of these.
func (j JSON) HasVariant(keys ...string) bool {
	key, _ := j.variant(keys)
	return key != nil
}

func (j JSON) variant(known []string) (key []byte, want string) {
	for m := range j.members {
		key := []byte(m.key[1 : len(m.key)-1])
		if bytes.IndexByte(key, '\\') >= 0 {
			key = []byte(m.key.Text())
		}
		for _, want := range known {
			if string(key) == want {
				break
			}
			if len(key) >= len(want) && bytes.EqualFold(key, []byte(want)) { // want is ASCII, whose letters are the shortest
				return key, want
			}
		}
	}
	return nil, ""
}
