package document

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/pelletier/go-toml/v2"

	"github.com/mcpgate/mcpgate/internal/wire"
)

func asJSON(name, text string) (string, error) {
	values, err := Parse(FormatOf(name), []byte(text))
	if err != nil {
		return "", InFile(name, err)
	}
	var all []string
	for _, v := range values {
		encoded, err := v.JSON()
		if err != nil {
			return "", InFile(name, err)
		}
		all = append(all, string(encoded))
	}
	return strings.Join(all, " "), nil
}

func TestValuesBecomeJSONUnchanged(t *testing.T) {
	for _, c := range [][3]string{
		{"a.yaml", "{n: 123456789012345678901234567890, f: 1.50, e: 1e999, s: '7', m: -0}", `{"n":123456789012345678901234567890,"f":1.50,"e":1e999,"s":"7","m":-0}`},
		{"a.yaml", "[no, on, True, ~, 2026-03-01, !!str 1, 1.2.3]", `["no","on",true,null,"2026-03-01","1","1.2.3"]`},
		{"a.yaml", "b: &x [1]\r\nB: *x\r\n---\r\n---\r\n2\r\n", `{"b":[1],"B":[1]} 2`},
		{"a.jsonl", "{\"n\":\t9007199254740993}\r\n\r\n[\"\\ud83d\\ude00\\/\", null, false, 1.0]\n", `{"n":9007199254740993} ["😀/",null,false,1.0]`},
		{"a.json", " \n", ""},
		{"a.yaml", "a: &a {n: 1.10, m: 1}\nb: {<<: *a, m: 2}", `{"a":{"n":1.10,"m":1},"b":{"m":2,"n":1.10}}`},
		{"a.json", "// }\n{\"n\": [1.50, /* ] */ \"]\",],} // end", `{"n":[1.50,"]"]}`},
		{"a.jsonl", "{\"a\":true,} // one\n// none\n[1e999]", `{"a":true} [1e999]`},
		{"a.json", "\xff\xfe[\x001\x00.\x000\x00]\x00", `[1.0]`},
		{"a.toml", "f = +1_000.5\nn = 0x1_0", `{"f":1000.5,"n":16}`},
		{"a.toml", "n = 9007199254740993\nf = 1.50\nb = true\ns = '7'\nd = 2026-03-01", `{"n":9007199254740993,"f":1.50,"b":true,"s":"7","d":"2026-03-01"}`},
	} {
		if got, err := asJSON(c[0], c[1]); err != nil || got != c[2] {
			t.Errorf("%q gives %s, %v; want %s", c[1], got, err, c[2])
		}
	}
}

func TestFaultsHaveTheirLine(t *testing.T) {
	for _, c := range [][3]string{
		{"a.yaml", "a: 1\nb: 2\na: 3", `a.yaml:3: "a" is given twice`},
		{"a.yaml", "a: 1\nmode: 0755", "a.yaml:2: 0755 is not a number in JSON"},
		{"a.yaml", "a: 1\n b: 2", "a.yaml:2: not valid YAML"},
		{"a.yaml", "- a: 1\n- a:\u00a01", "a.yaml:2: there is a no-break space"},
		{"a.yaml", "tool: \u00a0db__*", "a.yaml:1: there is a no-break space"},
		{"a.yaml", "a: !ls", "a.yaml:1: YAML takes a leading !"},
		{"a.yaml", "a: &a [*a]", "nested more than"},
		{"a.yaml", "a: &a {}\nb: {<<: [*a, 1]}", "a.yaml:2: << merges maps only"},
		{"a.yaml", "a: &a " + strings.Repeat("x", 1<<16) + "\nb: [" + strings.Repeat("*a,", 999) + "]", "aliases expand"},
		{"a.yaml", "p: " + strings.Repeat("x", 1<<20) + "\na: &a [" + strings.Repeat("1,", 999) + "]\nb: [" + strings.Repeat("*a,", 999) + "]", "a.yaml:3: aliases expand"},
		{"a.yaml", strings.Repeat("- 1\n", maxValues+1), "over 500,000 values"},
		{"a.json", "[" + strings.Repeat("1,", maxValues) + "1]", "over 500,000 values"},
		{"a.toml", "a = [" + strings.Repeat("1,", maxValues) + "1]", "over 500,000 values"},
		{"a.toml", "a = 1\n[b]\n[b]", `a.toml:3: not valid TOML: key "b" is already defined, on line 2`},
		{"a.toml", "a = 1\nb = 2026-13-01", "a.toml:2: not valid TOML"},
		{"a.toml", "a = 1\nb = 'x\nc = 1", "a.toml:2: not valid TOML"},
		{"a.toml", "a = 1\nb = inf", "a.toml:2: inf is not a number in JSON"},
		{"a.jsonl", "{}\n{} {\n\"a\": x}", "a.jsonl:3: not valid JSON"},
		{"a.yaml", "a: &a [" + strings.Repeat("1,", 999) + "]\nb: [" + strings.Repeat("*a,", 999) + "]", "aliases expand"},
		{"a.jsonl", "{}\n{\"a\":1,\n\"a\":2}", `a.jsonl:3: "a" is given twice`},
		{"a.jsonl", "{}\n\n\nnonsense\n", "a.jsonl:4: not valid JSON"},
		{"a.jsonl", "{}\n{\"a\":", "a.jsonl:2: not valid JSON"},
		{"a.json", "{}\n\x1a", "a.json:2: not valid JSON"},
		{"a.json", strings.Repeat("[", 1000), "nested more than"},
	} {
		if _, err := asJSON(c[0], c[1]); err == nil || !strings.Contains(err.Error(), c[2]) {
			t.Errorf("%.40q gives %v, want %s", c[1], err, c[2])
		}
	}
}

func agreesWithTheDecoder(t *testing.T, text string) {
	_, err := parseTOML([]byte(text))
	if want := toml.Unmarshal([]byte(text), new(map[string]any)); (err == nil) != (want == nil) && !strings.Contains(fmt.Sprint(err), "nested") {
		t.Fatalf("%q gives %v, and the decoder %v", text, err, want)
	}
}

func TestTOMLKeysAreDefinedOnce(t *testing.T) {
	lines := []string{"", "[a]", "[a.b]", "[a.b.c]", "[[a]]", "[[a.b]]", "a = 1", "b = []", "a.b = {}", "b.c = 1", "a.b.d = 1", "a = {b = 1, b.c = 1}", "b = [{c.a = 1, c.b = 1}]"}
	for _, a := range lines {
		for _, b := range lines {
			for _, c := range lines {
				agreesWithTheDecoder(t, a+"\n"+b+"\n"+c)
			}
		}
	}
}

func FuzzTOML(f *testing.F) {
	f.Add("n = 1_0.5e1\n[[a.b]]\nc = [true, {d.e = 'x'}, 0x1f]\n[a]\nt = 2026-03-01 10:00:00Z")
	f.Fuzz(agreesWithTheDecoder)
}

func TestEnvFileIsBounded(t *testing.T) {
	for text, want := range map[string]string{
		"A_1=x\nexport B=\"$A_1\nC=$A_1\"\n":                     "map[A_1:x B:x\nC=x] <nil>",
		"A_1=x\n" + strings.Repeat("A_1=$A_1${A_1}\n", 24):       "over 1 MiB",
		"A_1=x\n" + strings.Repeat("A_1=\"\nB=$A_1$A_1\"\n", 24): "over 1 MiB",
		"A=\"" + strings.Repeat("\n", maxEnvLines+1):             "over 10,000 lines",
		"A=" + strings.Repeat("x", 1<<16):                        "over 64 KiB",
	} {
		path := filepath.Join(t.TempDir(), ".env")
		if err := os.WriteFile(path, []byte(text), 0o600); err != nil {
			t.Fatal(err)
		}
		if got := fmt.Sprint(ReadEnv(path)); !strings.Contains(got, want) {
			t.Errorf("%.40q gives %.80s, want %s", text, got, want)
		}
	}
}

func FuzzParse(f *testing.F) {
	f.Add(`{"a": [1, true, null, "x"]}`)
	f.Add("- &a {n: 1e3, b: !!bool no}\n- *a")
	f.Add("n = 1.5\n[[a.b]]\nc = [true, {d = 'x'}]")
	f.Fuzz(func(t *testing.T, text string) {
		for _, name := range []string{"a.yaml", "a.json", "a.toml"} {
			values, _ := Parse(FormatOf(name), []byte(text))
			for _, v := range values {
				encoded, err := v.JSON()
				if err != nil {
					continue
				}
				kind := map[byte]Kind{'{': Map, '[': List, '"': Scalar, '0': Scalar, 't': Scalar, 'f': Scalar, 'n': Null}[encoded.Kind()]
				if err := wire.Valid(encoded); err != nil || v.Kind != kind || v.IsText() != (encoded.Kind() == '"') {
					t.Fatalf("%s of kind %d: %v", encoded, v.Kind, err)
				}
			}
		}
	})
}
