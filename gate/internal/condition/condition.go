// Package condition compiles and evaluates the CEL conditions of rules.
package condition

import (
	"errors"
	"fmt"
	"sync"

	"cel.dev/cel-go/cel"
	"cel.dev/cel-go/common/types"
	"cel.dev/cel-go/common/types/ref"
	"cel.dev/cel-go/interpreter"

	"github.com/mcpgate/mcpgate/internal/wire"
	"github.com/mcpgate/mcpgate/internal/work"
)

// maxReadings bounds the combinations of readings by which one call is judged.
const maxReadings = 64

// environment is built only if some rule has a condition.
var environment = sync.OnceValues(func() (*cel.Env, error) {
	return cel.NewEnv(
		hookFunction(),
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
	// UsesArguments means that the expression reads args.
	UsesArguments bool
	program       cel.Program
	sites         []site
	// patterns holds the constant ones of matches.
	patterns map[string]*work.Regexp
	// keys holds those that the source spells out, which an error may name.
	keys map[string]bool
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
	c := &Condition{keys: map[string]bool{}, patterns: map[string]*work.Regexp{}}
	for _, reference := range ast.NativeRep().ReferenceMap() {
		c.UsesArguments = c.UsesArguments || reference.Name == "args"
	}
	if err := c.rewrite(ast.NativeRep()); err != nil {
		return nil, err
	}
	c.program, err = env.Program(ast, cel.EvalOptions(cel.OptOptimize))
	return c, err
}

// Eval reports whether the condition holds by every reading of the arguments. If
// that is in doubt, the error says why and what to do, and quotes no argument.
func (c *Condition) Eval(in *Input) (bool, error) {
	if in.documents == nil {
		in.documents = []document{{text: in.Arguments}}
		for _, reading := range in.OtherReadings {
			in.documents = append(in.documents, document{text: reading})
		}
	}
	first, err := c.evalOn(in, &in.documents[0])
	for i := 1; err == nil && c.UsesArguments && i < len(in.documents); i++ {
		var holds bool
		if holds, err = c.evalOn(in, &in.documents[i]); err == nil && holds != first {
			err = errReadings
		}
	}
	return first && err == nil, err
}

func (c *Condition) evalOn(in *Input, arguments *document) (bool, error) {
	e := &evaluation{Input: in, document: arguments, condition: c}
	first, err := e.run()
	for n := 1; err == nil && e.nextReading(); n++ {
		var holds bool
		if holds, err = e.run(); err == nil && holds != first || n == maxReadings {
			err = errAmbiguous
		}
	}
	if err == nil && first && e.converted {
		err = errAmbiguous
	}
	return first && err == nil, err
}

func (e *evaluation) run() (bool, error) {
	out, _, err := e.condition.program.Eval(e)
	if e.Meter.Expired() {
		return false, fmt.Errorf("it took over %s on these arguments; send less at once", e.Meter.Limit)
	}
	if err != nil {
		return false, e.condition.explain(err)
	}
	holds, ok := out.Value().(bool)
	if !ok {
		return false, errors.New("it gives neither true nor false; send the argument as a boolean, or have the rule compare it with ==")
	}
	return holds, nil
}

// Input is what a condition sees. It is for one goroutine.
type Input struct {
	Tool, Server, Class, Level, Principal string
	Groups                                []string
	// Arguments is a JSON object, or nil. It is decoded once, when first read.
	Arguments []byte
	// OtherReadings holds what else the schema shows that a server may make of Arguments.
	OtherReadings []wire.JSON
	// Schema is the tool's input schema, or nil.
	Schema wire.JSON
	// Meter bounds all the conditions of the call together.
	Meter work.Meter

	documents []document
	parsed    map[types.String]ref.Val
}

// document is the arguments in one reading.
type document struct {
	text    []byte
	decoded map[string]any
	texts   map[string]bool
}

func (*evaluation) Parent() interpreter.Activation { return nil }

func (e *evaluation) ResolveName(name string) (any, bool) {
	switch name {
	case evaluationName:
		return e, true
	case "tool":
		return e.Tool, true
	case "server":
		return e.Server, true
	case "class":
		return e.Class, true
	case "level":
		return e.Level, true
	case "principal":
		return map[string]any{"name": e.Principal, "groups": e.Groups}, true
	case "args":
		if e.decoded == nil && e.Meter.Spend(decodeCost*len(e.text)) {
			e.decoded = decode(e.text)
		}
		return e.decoded, e.decoded != nil
	}
	return nil, false
}
