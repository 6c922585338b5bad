package document

import (
	"strings"
	"testing"

	"github.com/mcpgate/mcpgate/internal/wire"
)

func TestValuesBecomeJSONUnchanged(t *testing.T) {
	for _, c := range [][3]string{
		{"a.yaml", "{n: 123456789012345678901234567890, f: 1.50, e: 1e999, s: '7', m: -0}", `{"n":123456789012345678901234567890,"f":1.50,"e":1e999,"s":"7","m":-0}`},
		{"a.yaml", "[no, on, True, ~, 2026-03-01, !!str 1, 1.2.3]", `["no","on",true,null,"2026-03-01","1","1.2.3"]`},
		{"a.yaml", "b: &x [1]\r\nB: *x\r\n---\r\n---\r\n2\r\n", `{"b":[1],"B":[1]} 2`},
		{"a.jsonl", "{\"n\":\t9007199254740993}\r\n\r\n[\"\\ud83d\\ude00\\/\", null, false, 1.0]\n", `{"n":9007199254740993} ["😀/",null,false,1.0]`},
		{"a.json", " \n", ""},
	} {
		values, err := Parse(c[0], []byte(c[1]))
		var got []string
		for _, v := range values {
			got = append(got, string(v.JSON()))
		}
		if err != nil || strings.Join(got, " ") != c[2] {
			t.Errorf("%q gives %s, %v; want %s", c[1], got, err, c[2])
		}
	}
}

func TestFaultsHaveTheirLine(t *testing.T) {
	for _, c := range [][3]string{
		{"a.yaml", "a: 1\nb: 2\na: 3", `a.yaml:3: "a" is given twice`},
		{"a.yaml", "a: 1\nmode: 0755", "a.yaml:2: 0755 is not a number in JSON"},
		{"a.yaml", "a: 1\n b: 2", "a.yaml:2: not valid YAML"},
		{"a.yaml", "a: !ls", "a.yaml:1: YAML takes a leading !"},
		{"a.yaml", "a: &a [*a]", "nested more than"},
		{"a.yaml", "a: &a {}\nb: {<<: *a}", "a.yaml:2: << does not merge"},
		{"a.yaml", "a: &a [" + strings.Repeat("1,", 999) + "]\nb: [" + strings.Repeat("*a,", 999) + "]", "aliases expand"},
		{"a.jsonl", "{}\n{\"a\":1,\n\"a\":2}", `a.jsonl:3: "a" is given twice`},
		{"a.jsonl", "{}\n\n\nnonsense\n", "a.jsonl:4: not valid JSON"},
		{"a.jsonl", "{}\n{\"a\":", "a.jsonl:2: not valid JSON"},
		{"a.json", strings.Repeat("[", 1000), "nested more than"},
	} {
		if _, err := Parse(c[0], []byte(c[1])); err == nil || !strings.Contains(err.Error(), c[2]) {
			t.Errorf("%.40q gives %v, want %s", c[1], err, c[2])
		}
	}
}

func FuzzParse(f *testing.F) {
	f.Add(`{"a": [1, true, null, "x"]}`)
	f.Add("- &a {n: 1e3, b: !!bool no}\n- *a")
	f.Fuzz(func(t *testing.T, text string) {
		for _, name := range []string{"a.yaml", "a.json"} {
			values, _ := Parse(name, []byte(text))
			for _, v := range values {
				if err := wire.Valid(v.JSON()); err != nil || v.Kind != v.JSON().Kind() {
					t.Fatalf("%s of kind %c: %v", v.JSON(), v.Kind, err)
				}
			}
		}
	})
}
