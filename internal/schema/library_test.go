package schema

import (
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/santhosh-tekuri/jsonschema/v6"

	"github.com/mcpgate/mcpgate/internal/wire"
	"github.com/mcpgate/mcpgate/internal/work"
)

// In these, S is a subschema, V a value, N a number, C a count and K a key.
var (
	keywordForms = []string{
		`"type":"string"`, `"type":"integer"`, `"type":["number","null"]`, `"type":"object"`, `"type":["array","boolean"]`,
		`"const":V`, `"enum":[V]`, `"minimum":N`, `"maximum":N`, `"exclusiveMinimum":N`, `"exclusiveMaximum":N`, `"multipleOf":0.5`,
		`"minLength":C`, `"maxLength":C`, `"pattern":"^a"`, `"minItems":C`, `"maxItems":C`, `"uniqueItems":true`,
		`"items":S`, `"items":[S],"additionalItems":S`, `"prefixItems":[S,S]`, `"contains":S`, `"contains":S,"minContains":C,"maxContains":C`,
		`"items":{"$ref":"#"}`, `"properties":{K:{"$dynamicRef":"#top"}}`, `"unevaluatedItems":S`, `"unevaluatedItems":false`,
		`"properties":{K:S}`, `"patternProperties":{"^a":S}`, `"additionalProperties":S`, `"propertyNames":S`, `"required":[K]`,
		`"minProperties":C`, `"maxProperties":C`, `"dependencies":{"a":[K],"b":S}`, `"dependentRequired":{K:[K]}`, `"dependentSchemas":{K:S}`,
		`"unevaluatedProperties":S`, `"unevaluatedProperties":false`,
		`"not":S`, `"allOf":[S,S]`, `"anyOf":[S,S]`, `"oneOf":[S,S,S]`, `"if":S,"then":S,"else":S`, `"if":S`,
	}
	numberForms = []string{"0", "-0.0", "1", "1.0", "10e-1", "-1", "1.5", "15E-1", "0.25", "100", "1e2", "9007199254740993", "18446744073709551616"}
	valueForms  = []string{"null", "true", "false", "N", "N", `""`, `"a"`, `"\u0061"`, `"é😀"`, `"1"`, "[]", "{}", "[V]", "[V, V]", "[N,N,V]", "{K:V}", `{"a":V,"b":V}`, `{"b":V, "ab":V,"a":V}`}
)

func expand(random *rand.Rand, form string, depth int) string {
	pick := func(forms ...string) string { return expand(random, forms[random.IntN(len(forms))], depth-1) }
	var out strings.Builder
	for i, c := range form {
		switch {
		case i > 0 && form[i-1] >= 'a' && form[i-1] <= 'z' || !strings.ContainsRune("SVNCK", c):
			out.WriteRune(c)
		case c == 'S' && (depth <= 0 || random.IntN(6) == 0):
			out.WriteString(pick("true", "false", "{}"))
		case c == 'S':
			out.WriteString("{" + pick(keywordForms...) + strings.Repeat(","+pick(keywordForms...), random.IntN(2)) + "}")
		case c == 'V' && depth > 0:
			out.WriteString(pick(valueForms...))
		case c == 'V', c == 'N':
			out.WriteString(pick(numberForms...))
		case c == 'C':
			out.WriteString(pick("0", "1", "2"))
		default:
			out.WriteString(pick(`"a"`, `"b"`, `"ab"`))
		}
	}
	return out.String()
}

func TestAgreesWithTheLibrary(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 1))
	drafts := []string{"https://json-schema.org/draft/2020-12/schema", "https://json-schema.org/draft/2019-09/schema", "http://json-schema.org/draft-07/schema#"}
	outcomes := map[bool]int{}
	for i := range 600 {
		raw := fmt.Sprintf(`{"$schema":%q,"$dynamicAnchor":"top","allOf":[%s],%s}`, drafts[i%3], expand(random, "S", 3), expand(random, keywordForms[i/3%len(keywordForms)], 2))
		s, err := Compile([]byte(raw))
		if err != nil {
			continue // a keyword in another draft's form
		}
		for range 40 {
			value := expand(random, "V", 3)
			decoded, _ := jsonschema.UnmarshalJSON(strings.NewReader(value))
			want := s.root.Validate(decoded) == nil
			r := validation{Schema: s, meter: work.For(0, nil), report: report{explaining: true}}
			if got := r.apply(s.root, wire.JSON(value), nil); got != want || got != (len(r.problems) == 0) {
				t.Fatalf("%s with %s: %t %q, want %t", raw, value, got, r.problems, want)
			}
			outcomes[want]++
		}
	}
	if outcomes[true] < 4000 || outcomes[false] < 4000 {
		t.Errorf("too few of one outcome: %v", outcomes)
	}
}
