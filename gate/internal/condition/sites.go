package condition

import (
	"slices"

	"cel.dev/cel-go/common/operators"
	"cel.dev/cel-go/common/types"
	"cel.dev/cel-go/common/types/ref"
	"cel.dev/cel-go/common/types/traits"

	"github.com/mcpgate/mcpgate/internal/work"
)

// stepCost is the work of one turn of a loop.
const stepCost = 256

// evaluation is that of one condition on one call. Servers convert values to the
// type that they expect, so where the condition expects another type than was sent,
// it is run with the value as sent and as converted. A site decides alike for all
// values, so the number of readings depends on the rule and not on the call.
type evaluation struct {
	ref.Val // nil; CEL only hands the evaluation to the hook
	*Input
	*document
	condition *Condition
	// choices is the current reading, in the order in which its sites were met.
	choices []choice
	// converted means that the condition has no outcome for a value as it was sent.
	converted bool
}

type choice struct {
	site     *site
	converts bool
}

func (*evaluation) Type() ref.Type { return types.DynType }

// converts says which of two readings a site takes in this run.
func (e *evaluation) converts(s *site) bool {
	if i := slices.IndexFunc(e.choices, func(c choice) bool { return c.site == s }); i >= 0 {
		return e.choices[i].converts
	}
	e.choices = append(e.choices, choice{site: s})
	return false
}

// nextReading reports false once every combination of choices has been run.
func (e *evaluation) nextReading() bool {
	for ; len(e.choices) > 0; e.choices = e.choices[:len(e.choices)-1] {
		if last := &e.choices[len(e.choices)-1]; !last.converts {
			last.converts = true
			return true
		}
	}
	return false
}

// opened is for a value that has to be a list or an object.
func (e *evaluation) opened(_ *site, v ref.Val) ref.Val {
	if inner := e.parse(optionalValue(v)); isContainer(inner) {
		e.converted = true
		return sameOptional(v, inner)
	}
	return v
}

// probed is for a value in which a member is looked for. Text has none.
func (e *evaluation) probed(s *site, v ref.Val) ref.Val {
	if inner := e.parse(optionalValue(v)); types.IsError(inner) {
		return inner
	} else if isContainer(inner) && e.converts(s) {
		return sameOptional(v, inner)
	}
	return v
}

func (e *evaluation) measured(s *site, v ref.Val) ref.Val {
	if inner := e.parse(e.scanned(s, v)); isContainer(inner) && !e.staysText(v) && e.converts(s) {
		return inner
	}
	return v
}

func (e *evaluation) typed(s *site, v ref.Val) ref.Val {
	if inner := e.parse(v); inner != nil && !types.IsError(inner) && !e.staysText(v) && e.converts(s) {
		return inner
	}
	return v
}

func (e *evaluation) equal(s *site, a, b ref.Val) ref.Val {
	equal := e.same(a, b) || e.alikeAt(s, a, b) && e.converts(s)
	return types.Bool(equal == (s.operator == operators.Equals))
}

func (e *evaluation) contains(s *site, a, b ref.Val) ref.Val {
	if s.sent[1] {
		b = e.opened(s, b)
	}
	list, ok := b.(traits.Iterable)
	if !ok {
		return types.NoSuchOverloadErr()
	}
	alike := false
	for it := list.Iterator(); it.HasNext() == types.True && e.Meter.Spend(stepCost); {
		element := it.Next()
		if e.same(a, element) {
			return types.True
		}
		alike = alike || e.alikeAt(s, a, element)
	}
	return types.Bool(alike && e.converts(s))
}

func (e *evaluation) order(s *site, a, b ref.Val) ref.Val {
	a, b = e.numbers(s, a, b)
	left, ok := a.(traits.Comparer)
	if !ok {
		return types.NoSuchOverloadErr()
	}
	sign, ok := left.Compare(b).(types.Int)
	if !ok {
		return types.NoSuchOverloadErr()
	}
	switch s.operator {
	case operators.Less:
		return types.Bool(sign < 0)
	case operators.LessEquals:
		return types.Bool(sign <= 0)
	case operators.Greater:
		return types.Bool(sign > 0)
	}
	return types.Bool(sign >= 0)
}

func (e *evaluation) add(s *site, a, b ref.Val) ref.Val {
	a, b = e.numbers(s, a, b)
	if left, ok := a.(traits.Adder); ok {
		return left.Add(b)
	}
	return types.NoSuchOverloadErr()
}

// numbers reads the operands as numbers if both can be.
func (e *evaluation) numbers(s *site, a, b ref.Val) (ref.Val, ref.Val) {
	x, y := e.scanned(s, a), e.scanned(s, b)
	if s.sent[0] && !isNumber(a) {
		x = e.parse(a)
	}
	if s.sent[1] && !isNumber(b) {
		y = e.parse(b)
	}
	switch {
	case !isNumber(x) || !isNumber(y):
		return a, b
	case isNumber(a) != isNumber(b):
		e.converted = true
	case !isNumber(a) && !e.converts(s):
		return a, b
	}
	return x, y
}

func (e *evaluation) goesOn(_ *site, condition ref.Val) ref.Val {
	if !e.Meter.Spend(stepCost) {
		return types.False
	}
	return condition
}

// scanned meters a value that may be read from end to end.
func (e *evaluation) scanned(_ *site, v ref.Val) ref.Val {
	if text, ok := v.(types.String); ok {
		e.Meter.Spend(len(text))
	} else if container, ok := v.(traits.Sizer); ok {
		size, _ := container.Size().(types.Int)
		e.Meter.Spend(decodeCost * int(size))
	}
	return v
}

func (e *evaluation) matches(_ *site, a, b ref.Val) ref.Val {
	text, isText := a.(types.String)
	source, isSource := b.(types.String)
	if !isText || !isSource {
		return types.NoSuchOverloadErr()
	}
	re := e.condition.patterns[string(source)]
	if re == nil && len(source) <= work.MaxRegexpSize && e.Meter.Spend(stepCost*len(source)) {
		re, _ = work.CompileRegexp(string(source)) // its error would quote the argument
	}
	if re == nil {
		return types.NewErr("not a regular expression")
	}
	return types.Bool(re.Match(&e.Meter, string(text)))
}
