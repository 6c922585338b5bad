package wire_test

import (
	"bytes"
	"errors"
	"slices"
	"strings"
	"testing"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/mcpgate/mcpgate/internal/wire"
)

var lenient = []jsontext.Options{jsontext.AllowDuplicateNames(true), jsontext.AllowInvalidUTF8(true)}

func addSeeds(f *testing.F) {
	for _, seed := range []string{
		``, ` `, `{}`, `[ ]`, `-0.1e+5`, `01`, `1.`, `1.e1`, `-`, `nul`, `truex`, `"\ud800"`, `"\u12g4"`, "\"\x1f\"", "\"12345678\xff\x80\"", `"1234567\\"`,
		`[1,]`, `{"a":1,}`, `{"a" : [1, "]" ,{"b":"\\\""}] , "\u0061":null}`, `{"a":1}{}`, "{\"id\":\r1,\n\"method\":\"m\"}",
		`{"result":{"isError":true,"task":{"taskId":"t"}},"jsonrpc":"2.0","id":"\u0037"}`, `{"error":null,"id":1}`, `{"id":7,"params":{"id":8,`,
	} {
		f.Add([]byte(seed))
	}
}

// children splits a container with jsontext: into elements, or keys and values in turn.
func children(t *testing.T, data []byte) (all []string) {
	decoder := jsontext.NewDecoder(bytes.NewReader(data), lenient...)
	if kind := decoder.PeekKind(); kind != '{' && kind != '[' {
		return nil
	}
	_, err := decoder.ReadToken()
	for err == nil && decoder.PeekKind() != '}' && decoder.PeekKind() != ']' {
		var value jsontext.Value
		value, err = decoder.ReadValue()
		all = append(all, string(value))
	}
	if err != nil {
		t.Fatal(err)
	}
	return all
}

func FuzzJSONAgreesWithJSONText(f *testing.F) {
	addSeeds(f)
	f.Fuzz(func(t *testing.T, data []byte) {
		var got []string
		for element := range wire.JSON(data).Elements() { // these stay in bounds whatever the data
			got = append(got, string(element))
		}
		for key, value := range wire.JSON(data).Members() {
			got = append(got, key, string(value))
		}
		err := wire.Valid(data)
		if !errors.Is(err, wire.ErrTooDeep) && (err == nil) != jsontext.Value(data).IsValid(lenient...) {
			t.Fatalf("Valid(%q) = %v", data, err)
		}
		if err != nil {
			return
		}
		want := children(t, data)
		for i := 0; wire.JSON(data).Kind() == '{' && i < len(want); i += 2 {
			key, _ := jsontext.AppendUnquote(nil, want[i])
			want[i], got[i] = strings.ToValidUTF8(string(key), "\ufffd"), strings.ToValidUTF8(string([]rune(got[i])), "\ufffd")
		}
		if !slices.Equal(got, want) || wire.JSON(data).Kind() != byte(jsontext.Value(data).Kind()) {
			t.Fatalf("%q has %q, want %q", data, got, want)
		}
		with := wire.JSON(data).With("a", wire.True)
		if without := with.Without("a"); wire.Valid(with) != nil || !with.Get("a").IsTrue() || wire.Valid(without) != nil || without.Get("a") != nil {
			t.Fatalf("%q became %q and %q", data, with, without)
		}
	})
}

func FuzzParseAgreesWithJSONText(f *testing.F) {
	addSeeds(f)
	f.Fuzz(func(t *testing.T, data []byte) {
		m, err := wire.Parse(bytes.Clone(data))
		if m.ID != nil && wire.Valid(m.ID) != nil {
			t.Fatalf("%q has the id %q", data, m.ID)
		}
		if err != nil {
			return
		}
		if !jsontext.Value(bytes.TrimSpace(data)).IsValid(lenient...) || bytes.ContainsAny(m.Raw, "\r\n") {
			t.Fatalf("%q was read as %q", data, m.Raw)
		}
		if m.CheckStrict() != nil {
			return
		}
		if !m.Raw.Unambiguous() {
			t.Fatalf("%q passed as strict", data)
		}
		want := map[string]string{}
		for pair := range slices.Chunk(children(t, m.Raw), 2) {
			want[wire.JSON(pair[0]).Text()] = pair[1]
		}
		if string(m.ID) != want["id"] || string(m.Params) != want["params"] || string(m.Result) != want["result"] || m.Method != wire.JSON(want["method"]).Text() {
			t.Fatalf("%q was read as %+v", data, m)
		}
	})
}

func FuzzEventsStayWithinTheirLimit(f *testing.F) {
	f.Add([]byte("event: a\r\ndata: 1\r\ndata:2\r\n\r\n: x\nid: 1\nretry: 5\ndata: 12345678901234567\n\n"))
	f.Fuzz(func(t *testing.T, stream []byte) {
		for events := wire.NewEventReader(bytes.NewReader(stream), 16); ; {
			_, data, err := events.Next()
			if err != nil && wire.AsTooLarge(err) == nil {
				return
			}
			if len(data) > 16 || err == nil && len(data) == 0 {
				t.Fatalf("%q gave %q", stream, data)
			}
		}
	})
}
