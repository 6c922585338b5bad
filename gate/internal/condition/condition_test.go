package condition

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/mcpgate/mcpgate/internal/work"
)

// outcome is "true", "false", or why there is none.
func outcome(t *testing.T, source, arguments string, meter work.Meter) string {
	t.Helper()
	c, err := Compile(source)
	if err != nil {
		t.Fatalf("%s: %v", source, err)
	}
	holds, err := c.Eval(&Input{Tool: "t", Principal: "7", Groups: []string{"ops"}, Arguments: []byte(arguments), Meter: meter})
	if err != nil {
		return err.Error()
	}
	return fmt.Sprint(holds)
}

func TestEveryReadingIsJudged(t *testing.T) {
	const yes, no = "true", "false"
	doubt := errAmbiguous.Error()
	for source, values := range map[string]map[string]string{
		`args.a > 100`:  {`500`: yes, `100`: no, `100.5`: yes, `"500"`: doubt, `" 5e2 "`: doubt, `"0x1F4"`: doubt, `"1_000"`: doubt, `"0500"`: doubt, `"Infinity"`: doubt, `"50"`: no},
		`100 >= args.a`: {`100`: yes, `"100"`: doubt, `"500"`: no},
		`args.a == 1`:   {`1.0`: yes, `"1"`: doubt, `"+1.0"`: doubt, `true`: doubt, `"2"`: no, `"all"`: no, `null`: no},
		`args.a == true`: {
			`true`: yes, `false`: no, `"true"`: doubt, `"True"`: doubt, `"yes"`: doubt, `1`: doubt, `"false"`: no, `0`: no, `null`: no,
		},
		`args.a != true`:              {`false`: yes, `"false"`: yes, `"true"`: doubt},
		`args.a == "123"`:             {`"123"`: yes, `123`: doubt, `["123"]`: doubt, `"0123"`: no, `124`: no, `true`: no, `null`: no},
		`args.a == "auto"`:            {`true`: no, `{}`: no},
		`args.a == principal.name`:    {`"7"`: yes, `7`: doubt, `"8"`: no},
		`args.a in [22, 23]`:          {`22`: yes, `"22"`: doubt, `"24"`: no},
		`"prod" in args.a`:            {`["prod"]`: yes, `{"prod":1}`: yes, `"[\"prod\"]"`: doubt, `"[\"dev\"]"`: no},
		`args.a == {"force": true}`:   {`{"force":true}`: yes, `{"force":"true"}`: doubt, `"{\"force\":1}"`: doubt, `{"other":true}`: no},
		`args.a == ["x"]`:             {`["x"]`: yes, `"x"`: doubt, `"[\"x\"]"`: doubt, `["y"]`: no},
		`args.a.force == true`:        {`{"force":true}`: yes, `"{\"force\":true}"`: doubt, `"{\"force\":false}"`: no},
		`args["a"][0] == "x"`:         {`["x"]`: yes, `"[\"x\"]"`: doubt, `"[\"y\"]"`: no},
		`!has(args.a.safe)`:           {`{}`: yes, `"plain"`: yes, `null`: yes, `"{\"safe\":1}"`: doubt},
		`size(args.a) > 5`:            {`"[1,2,3,4,5,6]"`: yes, `"[1,2,3]"`: doubt, `"{ not JSON"`: yes, `"[]"`: no},
		`type(args.a) == int`:         {`1`: yes, `"1"`: doubt, `"x"`: no},
		`args.a[0] > args.a[1]`:       {`[1000,200]`: yes, `["1000","200"]`: doubt, `["b","a"]`: yes},
		`args.a[0] + args.a[1] > 100`: {`[1,500]`: yes, `["0.5","500"]`: "another type", `[1,"500"]`: doubt, `[1,"5"]`: no},
		`args.a + "/x" == "5/x"`:      {`"5"`: yes},
		// A server may convert one argument and not another.
		`args.a[0] == true && args.a[1] != true`:           {`["true","true"]`: doubt},
		`args.a[0] == true && args.a[1] == "123"`:          {`["true","123"]`: doubt, `["true","124"]`: no},
		`args.a.exists(x, x.n == 5)`:                       {`[{"n":5}]`: yes, `[{"n":"4"},"{\"n\":\"5\"}"]`: doubt, `"[{\"n\":4}]"`: no},
		`args.a.filter(x, x > 1).map(x, x + 1) == [3]`:     {`[1,2]`: yes, `[1,3]`: no},
		`args.?a.?force.orValue(false) == true`:            {`{"force":true}`: yes, `{}`: no, `"{\"force\":true}"`: doubt, `"{\"force\":false}"`: no},
		`args.?a.force == optional.of(true)`:               {`{"force":true}`: yes, `{}`: no, `{"force":"on"}`: doubt},
		`args.?b.?c.hasValue() || has(args.?b.c)`:          {`1`: no},
		`args.a in principal.groups && tool.matches("^t")`: {`"ops"`: yes, `"dev"`: no},
		`has(args.a.force) && args.a.force == true`: {
			`{"force":true}`: yes, `"plain"`: no, `"{\"force\":false}"`: no, `"{\"force\":true}"`: doubt, `"\"{\\\"force\\\":true}\""`: doubt,
			`"{\"force\":true,\"force\":false}"`: doubt, `"{\"force\":true,\"x\":NaN}"`: doubt,
		},
	} {
		for value, want := range values {
			if got := outcome(t, source, `{"a":`+value+`}`, work.For(0, nil)); !strings.Contains(got, want) {
				t.Errorf("%s with %s: %s, want %s", source, value, got, want)
			}
		}
	}
}

func TestFailureNamesItsCauseAndNoValue(t *testing.T) {
	const arguments = `{"text":"dummy-secret(","n":9223372036854775807,"zero":0,"list":[]}`
	for source, want := range map[string]string{
		`args.amount > 1`:                     `no "amount"; send it, or have the rule check has()`,
		`{"a": true}[args.text]`:              "a key that it looks up is missing",
		`args.text > 1`:                       "another type",
		`args.n.startsWith("a")`:              "another type",
		`args.n.matches("a")`:                 "another type",
		`args.list.size() == 0 && args.n.x`:   `no "x"`,
		`args.n.exists(x, x)`:                 "not the list",
		`args.list[0] == 1`:                   "shorter",
		`1 / args.zero == 1`:                  "zero",
		`args.n + 1 > 0`:                      "too large",
		`int(args.text) > 1`:                  "does not convert",
		`timestamp(args.text) > timestamp(0)`: "does not convert",
		`tool.matches(args.text)`:             "pattern",
		`args.?none.value() == 1`:             "orValue",
		`args.text`:                           "neither true nor false",
	} {
		if got := outcome(t, source, arguments, work.For(0, nil)); !strings.Contains(got, want) || strings.Contains(got, "dummy-secret") {
			t.Errorf("%s: %s, want %s", source, got, want)
		}
	}
}

func TestLargeArgumentsAreJudgedUntilTheTimeIsUp(t *testing.T) {
	arguments := `{"text":"` + strings.Repeat("a ", 50_000) + `DROP TABLE","list":[` + strings.Repeat("1,", 50_000) + `2]}`
	for _, source := range []string{`args.text.matches("(?i)(drop|truncate)\\s+(table|database)")`, `args.list.exists(x, x == 2)`, `args.text.contains("DROP")`} {
		if got := outcome(t, source, arguments, work.Meter{Limit: time.Minute}); got != "true" {
			t.Errorf("%s: %s", source, got)
		}
	}
	for _, source := range []string{`args.list.all(x, args.list.all(y, args.list.all(z, true)))`, `args.list.all(x, !args.text.matches("[ab ]{900}c"))`} {
		slow := false
		if got := outcome(t, source, arguments, work.Meter{Limit: 100 * time.Millisecond, Slow: func() { slow = true }}); !strings.Contains(got, "took over") || !slow {
			t.Errorf("%s: %s", source, got)
		}
	}
}

func TestADeclaredStringKeepsItsSizeAndType(t *testing.T) {
	const schema = `{"properties":{"a":{"type":"string"},"b":{}}}`
	for _, row := range []struct {
		source, arguments string
		sure              bool
	}{
		{`type(args.a) == string`, `{"a":"123"}`, true},
		{`size(args.a) > 5`, `{"a":"[1,2,3]"}`, true},
		{`size(args.b) > 5`, `{"a":"[1,2,3]","b":"[1,2,3]"}`, false},
	} {
		c, err := Compile(row.source)
		if err != nil {
			t.Fatal(err)
		}
		if holds, err := c.Eval(&Input{Arguments: []byte(row.arguments), Schema: []byte(schema), Meter: work.For(0, nil)}); holds != row.sure {
			t.Errorf("%+v: %t, %v", row, holds, err)
		}
	}
}
