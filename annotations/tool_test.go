package annotations

import (
	"reflect"
	"strings"
	"testing"
)

func TestParseTool(t *testing.T) {
	for definition, want := range map[string]Tool{
		`{"name":"a","title":"T","description":"D","inputSchema":{"type":"object"},"x":1}`: {
			Name: "a", Title: "T", Description: "D", InputSchema: []byte(`{"type":"object"}`),
		},
		`{"name":"a","annotations":{"title":"T","readOnlyHint":true,"destructiveHint":false}}`: {
			Name: "a", Title: "T", hints: hints{readOnly: hintTrue, destructive: hintFalse},
		},
		`{"name":"a","annotations":{"readOnlyHint":"true","destructiveHint":1,"OpenWorldHint":true}}`: {Name: "a"},
		`{"name":"a","description":7,"annotations":[true]}`:                                           {Name: "a"},
		`{"name":"a","annotations":{"readOnlyHint":false,"readOnlyHint":true}}`: {
			Name: "a", hints: hints{readOnly: hintFalse},
		},
	} {
		if got, err := ParseTool([]byte(definition)); err != nil || !reflect.DeepEqual(got, want) {
			t.Errorf("%s: got %+v, %v", definition, got, err)
		}
	}
}

func TestParseToolRefuses(t *testing.T) {
	for definition, want := range map[string]string{
		``:                                   "not valid JSON",
		`{"name":"a"`:                        "not valid JSON",
		`["a"]`:                              "not a JSON object",
		`{}`:                                 `needs a "name"`,
		`{"name":7}`:                         `needs a "name"`,
		`{"name":" "}`:                       `needs a "name"`,
		`{"name":"a","n\u0061me":"b"}`:       "twice",
		`{"name":"a","Name":"b"}`:            `spell it "name"`,
		`{"name":"a","inputschema":{}}`:      `spell it "inputSchema"`,
		`{"name":"a","annotation\u017f":{}}`: `spell it "annotations"`,
	} {
		if _, err := ParseTool([]byte(definition)); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v, want %q", definition, err, want)
		}
	}
}
