package wire_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/mcpgate/mcpgate/internal/wire"
)

func TestStrictCheckFindsEveryRepeatedKey(t *testing.T) {
	var many strings.Builder
	for i := range 40 {
		fmt.Fprintf(&many, `"k%d":0,`, i)
	}
	for arguments, passes := range map[string]bool{
		`{"a":1,"b":2}`:                  true,
		`{"name":1,"b":{"name":2}}`:      true,
		`{"a":"a","b":["a","\"a\":"]}`:   true,
		`{` + many.String() + `"z":0}`:   true,
		`{"a":1,"a":2}`:                  false,
		`{"a" :1,"b":"\\","a"` + "\t:2}": false,
		`{"a":1,"\u0061":2}`:             false,
		`{"b":[{"a":1,"a":2}]}`:          false,
		`{` + many.String() + `"k39":0}`: false,
		"{\"a\":\"\xff\"}":               false,
	} {
		m, err := wire.Parse([]byte(`{"id":1,"method":"tools/call","params":{"name":"t","arguments":` + arguments + `}}`))
		if err != nil {
			t.Fatal(err)
		}
		if err := m.CheckStrict(); (err == nil) != passes {
			t.Errorf("%s: %v", arguments, err)
		}
	}
}

func TestStrictCheckFindsAVariantInTheEnvelope(t *testing.T) {
	for member, passes := range map[string]bool{`"Params":{}`: false, `"\u004dethod":"x"`: false, `"other":"\ud800"`: true, `"p\u0061rams":{}`: true} {
		m, err := wire.Parse([]byte(`{"id":1,"method":"ping",` + member + `}`))
		if err != nil {
			t.Fatal(err)
		}
		if err := m.CheckStrict(); (err == nil) != passes {
			t.Errorf("%s: %v", member, err)
		}
	}
}

func TestVariantsOfAKey(t *testing.T) {
	for key, variant := range map[string]bool{"task": false, "Task": true, "taſk": true, `\u0054ask`: true, "tasks": false, "tas": false} {
		if got := wire.JSON(`{"` + key + `":1}`).HasVariant("task"); got != variant {
			t.Errorf("%s: %v", key, got)
		}
	}
}
