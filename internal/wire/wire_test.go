package wire_test

import (
	"errors"
	"fmt"
	"strings"
	"testing"

	"github.com/mcpgate/mcpgate/internal/wire"
)

func TestSplicingKeepsTheRest(t *testing.T) {
	object := wire.JSON(`{ "b" : 1.0, "\u0061":[ 2 ] }`)
	for _, c := range []struct {
		got  wire.JSON
		want string
	}{
		{object.Get("a"), `[ 2 ]`},
		{object.Get("A"), ``},
		{object.Get("b").Get("c"), ``},
		{object.With("a", wire.True), `{ "b" : 1.0, "\u0061":true }`},
		{object.With(`"`, wire.Number(-1)), `{ "b" : 1.0, "\u0061":[ 2 ],"\"":-1 }`},
		{object.Without("a"), `{"b" : 1.0}`},
		{object.Without("c"), string(object)},
		{wire.JSON(`null`).WithMeta("k", wire.Array(wire.True, wire.Quote("\n\xff"))), `{"_meta":{"k":[true,"\n` + "\ufffd" + `"]}}`},
		{wire.Request(0, "m", nil), `{"jsonrpc":"2.0","method":"m"}` + "\n"},
		{wire.Reply{Error: wire.Errorf(-1, "no").Raw}.Append(nil), `{"jsonrpc":"2.0","id":null,"error":{"code":-1,"message":"no"}}` + "\n"},
	} {
		if string(c.got) != c.want {
			t.Errorf("got %s, want %s", c.got, c.want)
		}
	}
}

func TestDepthLimit(t *testing.T) {
	for _, pair := range [][2]string{{`[`, `]`}, {`{"a":`, `}`}} {
		for depth, want := range map[int]error{wire.MaxDepth: nil, wire.MaxDepth + 1: wire.ErrTooDeep, 1e6: wire.ErrTooDeep} {
			value := strings.Repeat(pair[0], depth-1) + "1" + strings.Repeat(pair[1], depth-1)
			for _, key := range []string{"params", "result"} {
				if m, err := wire.Parse([]byte(`{"` + key + `":` + value + `,"method":"m","id":7}`)); !errors.Is(err, want) || string(m.ID) != "7" {
					t.Errorf("%s of depth %d: id %s, %v", key, depth, m.ID, err)
				}
			}
		}
	}
}

func TestBrokenMessageKeepsItsOwnID(t *testing.T) {
	long := strings.Repeat(`\"`, 5000)
	for line, want := range map[string]string{
		`{"params":{"id":1,"x":"}"},"id":"a\"b",`:      `"a\"b"`,
		`{"x":"` + long + `","params":[nope],"id":-2}`: `-2`,
		`{"params":{"id":1`:                            ``,
		`{"id":{},"x":nope}`:                           ``,
		`{"id":"` + long + `","x":nope}`:               ``,
	} {
		if m, err := wire.Parse([]byte(line)); !errors.Is(err, wire.ErrSyntax) || string(m.ID) != want {
			t.Errorf("%.60s: id %.60s, %v", line, m.ID, err)
		}
	}
}

func TestWhatIsNotedOfAResult(t *testing.T) {
	for result, want := range map[string]string{
		`{"isError":true,"resultType":"complete"}`:                `true "complete" `,
		`{"x":{"isError":true},"task":"shop"}`:                    `false  `,
		`{"task":{"taskId":"t"}}`:                                 `false  {"taskId":"t"}`,
		`{"resultType":"input_required","resultType":"complete"}`: `false "input_required" `,
		`{"resultType":"complete","RESULTTYPE":"input_required"}`: `false "input_required" `,
	} {
		m, err := wire.Parse([]byte(`{"result":` + result + `}`))
		if got := fmt.Sprintf("%v %s %s", m.IsError, m.ResultType, m.Task); err != nil || got != want {
			t.Errorf("%s: got %s, %v", result, got, err)
		}
	}
}

func TestCheckStrict(t *testing.T) {
	for members, allowed := range map[string]bool{
		`"params":{"arguments":{"Name":1,"name":"\ud800"}}`: true,
		`"params":{"n\u0061me":"x"}`:                        true,
		`"params":{"arguments":{"a":1,"\u0061":1}}`:         false,
		`"params":{"tas\u212a":{}}`:                         false,
		`"params":{"_meta":{"progresstoken":1}}`:            false,
		`"ID":1`:                                            false,
		"\"x\":\"\xc3\"":                                    false,
	} {
		m, err := wire.Parse([]byte(`{"method":"m",` + members + `}`))
		if strict := m.CheckStrict(); err != nil || (strict == nil) != allowed {
			t.Errorf("%s: %v, %v", members, err, strict)
		}
	}
}

func TestIDKey(t *testing.T) {
	key := func(id string) string { return wire.IDKey(wire.JSON(id)) }
	if key(`7`) == key(`"7"`) || key(`""`) == key(``) || key(`"7"`) != key(`"\u0037"`) {
		t.Error("a key must follow an id's type and value, and not its spelling")
	}
}

func TestVisible(t *testing.T) {
	if got, want := wire.Visible("é\x1b[0m\n\u202e\U000e0041\x7f"), `é\u001b[0m\n\u202e\U000e0041\u007f`; got != want {
		t.Errorf("got %s, want %s", got, want)
	}
}
