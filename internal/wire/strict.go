package wire

import (
	"bytes"
	"errors"
	"fmt"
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
	if !m.Raw.Unambiguous() {
		return errors.New("the message has a duplicate key or is not UTF-8; send each key once")
	}
	if m.otherKeys {
		if err := checkCase(m.Raw, envelopeKeys); err != nil {
			return err
		}
	}
	if err := checkCase(m.Params, paramKeys); err != nil {
		return err
	}
	return checkCase(m.Params.Get("_meta"), metaKeys)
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
