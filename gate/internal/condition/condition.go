// Package condition compiles and evaluates the CEL conditions of rules.
package condition

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"math"
	"strconv"
	"sync"

	"cel.dev/cel-go/cel"
	"cel.dev/cel-go/interpreter"
)

// costLimit bounds one evaluation, in CEL's units of about one operation.
const costLimit = 100_000

// environment is built only if some rule has a condition.
var environment = sync.OnceValues(func() (*cel.Env, error) {
	return cel.NewEnv(
		cel.Variable("tool", cel.StringType),
		cel.Variable("server", cel.StringType),
		cel.Variable("class", cel.StringType),
		cel.Variable("level", cel.StringType),
		cel.Variable("args", cel.MapType(cel.StringType, cel.DynType)),
		cel.Variable("principal", cel.MapType(cel.StringType, cel.DynType)),
		cel.CrossTypeNumericComparisons(true),
		cel.OptionalTypes(),
	)
})

// Condition is a compiled expression, safe for concurrent use.
type Condition struct {
	program  cel.Program
	usesArgs bool
}

// Compile parses and type-checks an expression.
func Compile(source string) (*Condition, error) {
	env, err := environment()
	if err != nil {
		return nil, err
	}
	ast, issues := env.Compile(source)
	if issues.Err() != nil {
		first := issues.Errors()[0]
		return nil, fmt.Errorf("column %d: %s; a condition is CEL over tool, server, class, level, args and principal",
			first.Location.Column()+1, first.Message)
	}
	if t := ast.OutputType(); !t.IsExactType(cel.BoolType) && !t.IsExactType(cel.DynType) {
		return nil, fmt.Errorf("the condition gives a %s: make it true or false", t)
	}
	c := &Condition{}
	for _, reference := range ast.NativeRep().ReferenceMap() {
		c.usesArgs = c.usesArgs || reference.Name == "args"
	}
	c.program, err = env.Program(ast, cel.CostLimit(costLimit), cel.EvalOptions(cel.OptOptimize))
	return c, err
}

// UsesArguments reports whether the expression reads args.
func (c *Condition) UsesArguments() bool { return c.usesArgs }

// Eval reports whether the condition holds.
func (c *Condition) Eval(in *Input) (bool, error) {
	out, _, err := c.program.Eval((*activation)(in))
	if err != nil {
		return false, err
	}
	holds, ok := out.Value().(bool)
	if !ok {
		return false, errors.New("the condition is neither true nor false")
	}
	return holds, nil
}

// Input is what a condition sees. It is for one goroutine.
type Input struct {
	Tool, Server, Class, Level, Principal string
	Groups                                []string
	// Arguments is a JSON object, or nil. It is decoded once, when first read.
	Arguments []byte
	decoded   map[string]any
}

type activation Input

func (*activation) Parent() interpreter.Activation { return nil }

func (a *activation) ResolveName(name string) (any, bool) {
	switch name {
	case "tool":
		return a.Tool, true
	case "server":
		return a.Server, true
	case "class":
		return a.Class, true
	case "level":
		return a.Level, true
	case "principal":
		return map[string]any{"name": a.Principal, "groups": a.Groups}, true
	case "args":
		if a.decoded == nil {
			a.decoded = decode(a.Arguments)
		}
		return a.decoded, a.decoded != nil
	}
	return nil, false
}

// decode returns nil for anything but an object, so that reading it fails.
func decode(arguments []byte) map[string]any {
	object := map[string]any{}
	if len(arguments) == 0 || string(arguments) == "null" {
		return object
	}
	decoder := json.NewDecoder(bytes.NewReader(arguments))
	decoder.UseNumber()
	if decoder.Decode(&object) != nil {
		return nil
	}
	convertNumbers(object)
	return object
}

// convertNumbers keeps every digit of the integers that fit 64 bits.
func convertNumbers(value any) any {
	switch v := value.(type) {
	case map[string]any:
		for key, member := range v {
			v[key] = convertNumbers(member)
		}
	case []any:
		for i, element := range v {
			v[i] = convertNumbers(element)
		}
	case json.Number:
		if n, err := v.Int64(); err == nil {
			return n
		}
		if n, err := strconv.ParseUint(string(v), 10, 64); err == nil {
			return n
		}
		f, _ := v.Float64() // out of range gives an infinity, which compares rightly
		if f == math.Trunc(f) && math.Abs(f) < 1<<53 {
			return int64(f)
		}
		return f
	}
	return value
}
