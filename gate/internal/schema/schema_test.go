package schema

import (
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/mcpgate/mcpgate/internal/wire"
)

func TestValidate(t *testing.T) {
	const named = `{"type":"object","properties":{"kind":{"type":"string"},"n":{"type":"integer","maximum":9007199254740994}}`
	for _, row := range []struct{ schema, arguments, want string }{
		{named + `}`, ``, ""},
		{named + `}`, `[]`, "must be a JSON object"},
		{named + `,"required":["kind"]}`, `null`, `missing "kind"`},
		{named + `}`, `{"kind":1}`, `"kind": got number, want string`},
		{named + `}`, `{"n":9007199254740995}`, `"n": maximum`},
		{named + `}`, `{"n":1e99999999}`, "exponent"},
		{named + `}`, `{"x":1}`, `no argument "x"; the arguments are "kind", "n"`},
		{named + `,"additionalProperties":true}`, `{"x":1}`, ""},
		{named + `,"additionalProperties":{}}`, `{"\u212aind":"a"}`, `must be spelled "kind"`},
		{named + `,"patternProperties":{"^x-":{}}}`, `{"x-a":1}`, ""},
		{`{"type":"object"}`, `{"x":1}`, ""},
		{`{"anyOf":[{"$ref":"#/$defs/a"}],"$defs":{"a":` + named + `}}}`, `{"kind":"a","x":1}`, `no argument "x"`},
		{`{"properties":{"l":{"items":` + named + `}}}}`, `{"l":[{"Kind":"a"}]}`, `"l.Kind" must be spelled "l.kind"`},
		{`{"properties":{"a":{"enum":["x","y"]}}}`, `{"a":"dummy-secret"}`, `'x', 'y'`},
		{`{"properties":{"a":{"pattern":"^x"}}}`, `{"a":"dummy-secret"}`, "must match the pattern ^x"},
		{`{"properties":{"a":{"pattern":"^(?!x)"}}}`, `{"a":"y"}`, ""},
		{`{"properties":{"a":{"pattern":"^\\w+$"}}}`, `{"a":"é"}`, ""},
		{`{"$schema":"http://json-schema.org/draft-07/schema#","properties":{"a":{"format":"date-time"}}}`, `{"a":"today"}`, ""},
	} {
		s, err := Compile([]byte(row.schema))
		if err != nil {
			t.Fatal(err)
		}
		err = s.Validate([]byte(row.arguments))
		if (err == nil) != (row.want == "") || !strings.Contains(fmt.Sprint(err), row.want) || strings.Contains(fmt.Sprint(err), "dummy-secret") {
			t.Errorf("%s with %s: got %v, want %q", row.schema, row.arguments, err, row.want)
		}
	}
}

func TestUnusableSchemas(t *testing.T) {
	file := filepath.Join(t.TempDir(), "s.json")
	if err := os.WriteFile(file, []byte(`{}`), 0o600); err != nil {
		t.Fatal(err)
	}
	doubling := `{"$ref":"#/$defs/0","$defs":{"40":{}`
	for i := range 40 {
		doubling += fmt.Sprintf(`,"%d":{"allOf":[{"$ref":"#/$defs/%d"},{"$ref":"#/$defs/%[2]d"}]}`, i, i+1)
	}
	for _, schema := range []string{`{"$ref":"file://` + filepath.ToSlash(file) + `"}`, `{"type":"text"}`, `7`, doubling + "}}"} {
		if _, err := Compile([]byte(schema)); err == nil {
			t.Errorf("%.80s compiles", schema)
		}
	}
}

func TestFlatAcceptsOnlyWhatTheLibraryDoes(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 1))
	pick := func(items ...string) string { return items[random.IntN(len(items))] }
	property := func() string {
		return `{"type":` + pick(`"string"`, `"integer"`, `"number"`, `"boolean"`, `"array"`, `["string","null"]`) +
			pick("", "", `,"minimum":0`, `,"maximum":1`, `,"minimum":0.5`, `,"minLength":1`, `,"minLength":2`, `,"enum":["a",1]`, `,"format":"uri"`,
				`,"items":{"type":"string"}`, `,"items":false`, `,"minItems":1`, `,"const":1`) + "}"
	}
	value := func() string {
		return pick(`""`, `"a"`, `"b"`, "0", "-1", "2", "1.5", "1e2", "true", "null", "[]", `["a"]`, "[1]", "{}")
	}
	accepted := 0
	for range 400 {
		raw := `{"type":"object"` + pick("", `,"properties":{"a":`+property()+`}`, `,"properties":{"a":`+property()+`,"b":`+property()+`}`) +
			pick("", `,"required":["a"]`) + pick("", "", `,"additionalProperties":false`, `,"additionalProperties":true`, `,"minProperties":2`) +
			pick("", `,"$schema":"http://json-schema.org/draft-07/schema#"`) + "}"
		s, err := Compile([]byte(raw))
		if err != nil {
			t.Fatal(err)
		}
		for range 50 {
			args := wire.JSON(pick("{}", `{"`+pick("a", "a", "b", "A")+`":`+value()+"}", `{"a":`+value()+`,"b":`+value()+"}"))
			if s.flat.accepts(args) {
				accepted++
				if err := s.validateFully(args); err != nil {
					t.Fatalf("%s accepts %s, but: %v", raw, args, err)
				}
			}
		}
	}
	if accepted < 1000 {
		t.Errorf("the fast path took only %d calls", accepted)
	}
}
