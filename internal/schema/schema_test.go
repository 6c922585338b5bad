package schema

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/mcpgate/mcpgate/internal/wire"
	"github.com/mcpgate/mcpgate/internal/work"
)

func TestValidate(t *testing.T) {
	const named = `{"type":"object","properties":{"kind":{"type":"string"},"n":{"type":"integer","maximum":9007199254740994}}`
	for _, row := range []struct{ schema, arguments, want string }{
		{named + `}`, ``, ""},
		{named + `}`, `[]`, "must be a JSON object"},
		{named + `,"required":["kind"]}`, `null`, `missing "kind"`},
		{named + `}`, `{"kind":[]}`, `"kind": got array, want string`},
		{named + `}`, `{"n":9007199254740995}`, `"n": maximum`},
		{named + `}`, `{"n":1e99999999}`, "exponent"},
		{named + `}`, `{"x":1}`, ""},
		{named + `,"additionalProperties":true}`, `{"x":1}`, ""},
		{named + `,"additionalProperties":{}}`, `{"\u212aind":"a"}`, `must be spelled "kind"`},
		{named + `,"patternProperties":{"^x-":{}}}`, `{"x-a":1}`, ""},
		{`{"type":"object"}`, `{"x":1}`, ""},
		{named + `,"required":["n"]}`, `{"kind":[]}`, `"kind": got array, want string; missing "n"`},
		{`{"properties":{"a":{"anyOf":[{"type":"null"},{"items":{"minimum":0.5}}]}}}`, `{"a":[1,0]}`, `"a": got array, want null, or "a.1": minimum is 0.5`},
		{`{"$ref":"#"}`, `{}`, "refers to itself"},
		{`{"anyOf":[{"$ref":"#/$defs/a"}],"$defs":{"a":` + named + `}}}`, `{"kind":"a","x":1}`, ""},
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
		_, err = s.Validate([]byte(row.arguments), work.For(0, nil))
		if (err == nil) != (row.want == "") || !strings.Contains(fmt.Sprint(err), row.want) || strings.Contains(fmt.Sprint(err), "dummy-secret") {
			t.Errorf("%s with %s: got %v, want %q", row.schema, row.arguments, err, row.want)
		}
	}
}

const looseSchema = `{"properties":{"n":{"type":"integer","maximum":99},"s":{"type":"string"},"dryRun":{"type":"boolean"},
		"maybe":{"anyOf":[{"enum":["all"]},{"type":"number"},{"type":"null"}]},"pair":{"prefixItems":[{"type":"integer"},{"type":"string"}]},
		"list":{"type":"array","items":{"$ref":"#/$defs/entry"}},"map":{"additionalProperties":{"type":"integer"}},
		"zod":{"properties":{"mode":{"default":"all"}},"required":["mode"]}},"additionalProperties":false,
		"$defs":{"entry":{"type":"object","properties":{"n":{"type":"integer"}},"required":["n"],"additionalProperties":false}}}`

func TestReadings(t *testing.T) {
	s := mustCompile(t, looseSchema)
	// The reading as sent is left out of want.
	for arguments, want := range map[string]string{
		`{"n":5,"maybe":null}`:          ``,
		`{"n":"5"}`:                     `{"n":5}`,
		`{"n":" 1_0 ","maybe":".5"}`:    `{"n":10,"maybe":0.5}`,
		`{"n":"0x10","maybe":"null"}`:   `{"n":16,"maybe":null}`,
		`{"n":true,"s":false}`:          `{"n":1,"s":"false"}`,
		`{"s":1.50}`:                    `{"s":"1.50"} {"s":"1.5"}`,
		`{"dryRun":"Yes"}`:              `{"dryRun":true}`,
		`{"dryRun":0}`:                  `{"dryRun":false}`,
		`{"dryRun":"false"}`:            `{"dryRun":false} {"dryRun":true}`,
		`{"n":null,"s":"a"}`:            `{"s":"a"}`,
		`{"pair":["1",2,"3"]}`:          `{"pair":[1,"2","3"]}`,
		`{"map":{"a":1,"b":"2"}}`:       `{"map":{"a":1,"b":2}}`,
		`{"zod":{}}`:                    `{"zod":{"mode":"all"}}`,
		`{"list":[{"n":1}, {"n":"2"}]}`: `{"list":[{"n":1},{"n":2}]}`,
		`{"list":" [{\"n\":\"1\"}]"}`:   `{"list":[{"n":1}]}`,
		`{"list":[{"n":1,"x":2}]}`:      `{"list":[{"n":1}]}`,
		`{"x":1,"n":"5"}`:               `{"n":5} {"n":"5"} {"x":1,"n":5}`,
		`{"dry_run":true}`:              `{} {"dryRun":true}`,

		`{"n":"five"}`:                   `got string, want integer`,
		`{"n":"500"}`:                    `got string, want integer`,
		`{"n":"5.5"}`:                    `got string, want integer`,
		`{"n":"5","s":{}}`:               `"s": got object, want string`,
		`{"dryRun":"perhaps"}`:           `got string, want boolean`,
		`{"list":[{"n":null}]}`:          `missing "n"`,
		`{"list":"[{\"n\":1,\"n\":2}]"}`: `got string, want array`,
		`{"list":"[{\"n\":1,\"N\":2}]"}`: `must be spelled "list.n"`,
	} {
		found, err := s.Validate([]byte(arguments), work.For(0, nil))
		var got []string
		for _, reading := range found.All {
			got = append(got, string(reading))
		}
		sent := slices.Index(got, arguments)
		if sent >= 0 {
			got = slices.Delete(got, sent, sent+1)
		}
		if err == nil && (strings.Join(got, " ") != want || sent < 0 && want != "") || err != nil && (want == "" || !strings.HasSuffix(err.Error(), want)) {
			t.Errorf("%s: got %s, %v; want %s", arguments, found.All, err, want)
		}
	}
}

func FuzzReadings(f *testing.F) {
	s := mustCompile(f, looseSchema)
	f.Add(`{"n":"0x1", "s":1e2,"dry_run":"no","pair":["1",2],"list":"[{\"n\":\"1\",\"x\":null}]","zod":{},"maybe":"1_0.5"}`)
	f.Fuzz(func(t *testing.T, arguments string) {
		if !wire.JSON(arguments).Unambiguous() {
			t.Skip()
		}
		found, _ := s.Validate([]byte(arguments), work.For(len(arguments), nil))
		for _, reading := range found.All {
			if reading.Kind() != '{' || !reading.Unambiguous() {
				t.Errorf("%s is read as %s", arguments, reading)
			}
		}
	})
}

func TestUnusableSchemas(t *testing.T) {
	file := filepath.Join(t.TempDir(), "s.json")
	if err := os.WriteFile(file, []byte(`{}`), 0o600); err != nil {
		t.Fatal(err)
	}
	large := []string{
		`{"anyOf":[` + strings.Repeat("{},", maxSubschemas) + `{}]}`,
		nested(`{"not":`, "{}", "}", 200),
		`{"maximum":1e99999999}`,
		`{"anyOf":[{"pattern":"` + strings.Repeat("a{1000}", 90) + `"},{"pattern":"` + strings.Repeat("b{1000}", 90) + `"}]}`,
	}
	for _, schema := range append(large, `{"$ref":"file://`+filepath.ToSlash(file)+`"}`, `{"type":"text"}`, `7`) {
		if _, err := Compile([]byte(schema)); err == nil {
			t.Errorf("%.80s compiles", schema)
		}
	}
}

func nested(open, middle, end string, depth int) string {
	return strings.Repeat(open, depth) + middle + strings.Repeat(end, depth)
}

func mustCompile(t testing.TB, raw string) *Schema {
	t.Helper()
	s, err := Compile([]byte(raw))
	if err != nil {
		t.Fatal(err)
	}
	return s
}

// Each of these takes 2^60 steps if an outcome is worked out twice.
func TestRecursiveSchemasAreDecided(t *testing.T) {
	const self = `{"$ref":"#"}`
	operator := func(name string) string {
		return `{"properties":{"of":{"items":` + self + `},"op":{"const":"` + name + `"}},"required":["of","op"]}`
	}
	operators := operator("and") + "," + operator("or") + "," + operator("not") + `,{"properties":{"is":{"type":"string"}},"required":["is"]}`
	inner := `{"properties":{"of":{"items":` + self + `},"op":{},"is":{"type":"string"}}}`
	doubling := `{"$ref":"#/$defs/0","$defs":{"60":` + inner
	for i := range 60 {
		doubling += fmt.Sprintf(`,"%d":{"allOf":[{"$ref":"#/$defs/%d"},{"$ref":"#/$defs/%[2]d"}]}`, i, i+1)
	}
	for _, schema := range []string{
		`{"anyOf":[` + operators + `]}`,
		`{"oneOf":[` + operators + `]}`,
		`{"anyOf":[` + operators + `],"unevaluatedProperties":false}`,
		`{"allOf":[` + inner + `,` + inner + `]}`,
		`{"if":` + inner + `,"then":` + inner + `,"else":` + inner + `}`,
		`{"not":{"not":` + inner + `},"dependentSchemas":{"of":` + inner + `}}`,
		`{"properties":{"of":{"items":` + self + `,"contains":` + self + `,"uniqueItems":true},"op":{},"is":{"type":"string"}}}`,
		doubling + "}}",
	} {
		for leaf, valid := range map[string]bool{`{"is":"x"}`: true, `{"is":[]}`: false} {
			_, err := mustCompile(t, schema).Validate([]byte(nested(`{"of":[`, leaf, `],"op":"not"}`, 60)), work.Meter{Limit: time.Minute})
			if (err == nil) != valid || errors.Is(err, ErrTooCostly) || len(fmt.Sprint(err)) > 2000 {
				t.Errorf("%.200s with %s: %v", schema, leaf, err)
			}
		}
	}
}

func TestWorkPastTheLimitIsNeverValid(t *testing.T) {
	numbers := "[" + strings.Repeat("1.5,", 1<<17) + "1]"
	for _, row := range [][2]string{
		{`{"items":{"multipleOf":0.5}}`, numbers},
		{`{"not":{"items":{"multipleOf":0.5}}}`, numbers},
		{`{"if":{"contains":{"type":"null"}},"then":false}`, numbers},
		{`{"pattern":"[ab]{1000}$"}`, `"` + strings.Repeat("a", 2000) + `"`},
	} {
		told := 0
		_, err := mustCompile(t, `{"properties":{"a":`+row[0]+`}}`).Validate([]byte(`{"a":`+row[1]+`}`), work.Meter{Slow: func() { told++ }})
		if !errors.Is(err, ErrTooCostly) || told != 1 {
			t.Errorf("%s: %v, after %d calls of Slow", row[0], err, told)
		}
	}
}

func TestWrongItemsTakeNoMemory(t *testing.T) {
	arguments := []byte(`{"a":[` + strings.Repeat(`"x",`, 1_000_000) + `"x"]}`)
	for _, list := range []string{`{"items":{"type":"integer"}}`, `{"contains":{"type":"integer"}}`, `{"anyOf":[{"type":"null"},{"items":{"type":"integer"}}]}`} {
		s := mustCompile(t, `{"properties":{"a":`+list+`}}`)
		var before, after runtime.MemStats
		runtime.ReadMemStats(&before)
		_, err := s.Validate(arguments, work.Meter{Limit: time.Minute})
		runtime.ReadMemStats(&after)
		if used := after.TotalAlloc - before.TotalAlloc; err == nil || used > 1<<20 {
			t.Errorf("%s: %v, in %d bytes", list, err, used)
		}
	}
}

func BenchmarkValidate(b *testing.B) {
	s := mustCompile(b, `{"type":"object","properties":{"path":{"type":"string"},"head":{"type":"integer","minimum":1}},"required":["path"]}`)
	arguments := []byte(`{"path":"src/main.go","head":10}`)
	b.ReportAllocs()
	for b.Loop() {
		if _, err := s.Validate(arguments, work.For(len(arguments), nil)); err != nil {
			b.Fatal(err)
		}
	}
}
