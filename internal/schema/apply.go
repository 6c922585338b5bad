package schema

import (
	"fmt"
	"slices"

	"github.com/santhosh-tekuri/jsonschema/v6"

	"github.com/mcpgate/mcpgate/internal/wire"
	"github.com/mcpgate/mcpgate/internal/work"
)

const (
	// stepCost is the work of applying one subschema, beside reading the value.
	stepCost = 32
	// worthCaching is the work from which an outcome is remembered. So no subschema
	// is applied at length to one value twice, and memory grows slowly with the work.
	worthCaching = 2048
	// maxNesting keeps the stack small.
	maxNesting = 10_000
)

// validation is the state of one check. It reads the value's bytes where they lie.
type validation struct {
	*Schema
	meter work.Meter
	err   error

	cache map[visit]outcome
	// uncached is the work whose outcome is not in cache.
	uncached int
	nesting  int
	// references holds those that are being followed.
	references []visit
	// metUnlisted means that some key was not among its schema's properties.
	metUnlisted bool
	// hasUnlisted means that an argument is one that the schema leaves no room for.
	hasUnlisted bool

	report
}

// visit is a subschema applied to a value, which is known by its first byte.
type visit struct {
	schema *jsonschema.Schema
	value  *byte
	marked bool
}

type outcome struct {
	fits      bool
	evaluated marks
}

// marks says by position which members or elements some subschema has evaluated.
// A nil *marks means that no unevaluatedProperties or unevaluatedItems will ask.
type marks []bool

func (m *marks) set(i int) {
	if m != nil {
		*m = append(*m, make(marks, max(0, i+1-len(*m)))...)
		(*m)[i] = true
	}
}

func (m *marks) has(i int) bool { return i < len(*m) && (*m)[i] }

func (m *marks) add(other marks) {
	for i, marked := range other {
		if marked {
			m.set(i)
		}
	}
}

func (r *validation) spend(units int) bool {
	r.uncached += units
	return r.meter.Spend(units) && r.err == nil
}

// apply is [validation.try] for a subschema that has to fit, so its problems are the value's.
func (r *validation) apply(s *jsonschema.Schema, v wire.JSON, evaluated *marks) bool {
	if r.try(s, v, evaluated) {
		return true
	}
	if r.wantsMore() {
		r.evaluate(s, v, nil)
	}
	return false
}

// try reports whether v fits s, which may be nil. If so it adds to evaluated.
func (r *validation) try(s *jsonschema.Schema, v wire.JSON, evaluated *marks) bool {
	if s == nil {
		return true
	}
	key := visit{s, &v[0], evaluated != nil}
	result, known := r.cache[key]
	if !known {
		before, explaining := r.uncached, r.explaining
		r.explaining = false
		if evaluated == nil {
			result.fits = r.evaluate(s, v, nil)
		} else {
			own := new(marks)
			result = outcome{r.evaluate(s, v, own), nil}
			result.evaluated = *own
		}
		r.explaining = explaining
		if r.uncached-before >= worthCaching {
			if r.cache == nil {
				r.cache = map[visit]outcome{}
			}
			r.cache[key], r.uncached = result, before
		}
	}
	if !r.spend(1+len(result.evaluated)) || !result.fits {
		return false
	}
	evaluated.add(result.evaluated)
	return true
}

func (r *validation) evaluate(s *jsonschema.Schema, v wire.JSON, evaluated *marks) bool {
	if r.nesting >= maxNesting {
		r.err = fmt.Errorf("%w (subschemas nest over 10,000 deep)", ErrTooCostly)
	}
	if !r.spend(stepCost + len(v)) {
		return false
	}
	if s.Bool != nil {
		return *s.Bool || r.fail("is not allowed")
	}
	if evaluated == nil && (s.UnevaluatedProperties != nil || s.UnevaluatedItems != nil) {
		evaluated = new(marks)
	}
	r.nesting++
	fits := r.checkValue(s, v) && r.checkContents(s, v, evaluated) && r.checkReferences(s, v, evaluated) &&
		r.checkLogic(s, v, evaluated) && r.checkUnevaluated(s, v, evaluated)
	r.nesting--
	return fits
}

func (r *validation) checkReferences(s *jsonschema.Schema, v wire.JSON, evaluated *marks) bool {
	return r.follow(s.Ref, v, evaluated) && r.follow(s.RecursiveRef, v, evaluated) &&
		(s.DynamicRef == nil || r.follow(s.DynamicRef.Ref, v, evaluated))
}

func (r *validation) follow(target *jsonschema.Schema, v wire.JSON, evaluated *marks) bool {
	if target == nil {
		return true
	}
	for _, open := range slices.Backward(r.references) {
		if open.value != &v[0] || !r.meter.Spend(1) {
			break
		}
		if open.schema == target {
			return r.fail("the schema refers to itself without end")
		}
	}
	r.references = append(r.references, visit{schema: target, value: &v[0]})
	fits := r.apply(target, v, evaluated)
	r.references = r.references[:len(r.references)-1]
	return fits
}

func (r *validation) checkLogic(s *jsonschema.Schema, v wire.JSON, evaluated *marks) bool {
	if s.Not != nil && r.try(s.Not, v, nil) {
		return r.fail("has a form that the schema rules out")
	}
	for _, sub := range s.AllOf {
		if !r.apply(sub, v, evaluated) {
			return false
		}
	}
	enough := 1
	if evaluated != nil { // each alternative that fits adds its marks
		enough = len(s.AnyOf)
	}
	if len(s.AnyOf) > 0 && r.count(s.AnyOf, v, evaluated, enough) == 0 {
		return r.failAlternatives(s.AnyOf, v)
	}
	if len(s.OneOf) > 0 {
		switch r.count(s.OneOf, v, evaluated, 2) {
		case 0:
			return r.failAlternatives(s.OneOf, v)
		case 2:
			return r.fail("fits more than one alternative of a oneOf")
		}
	}
	switch {
	case s.If == nil:
		return true
	case r.try(s.If, v, evaluated):
		return r.apply(s.Then, v, evaluated)
	}
	return r.apply(s.Else, v, evaluated)
}

// count returns how many alternatives fit, up to enough.
func (r *validation) count(alternatives []*jsonschema.Schema, v wire.JSON, evaluated *marks, enough int) (n int) {
	for _, sub := range alternatives {
		if n < enough && r.try(sub, v, evaluated) {
			n++
		}
	}
	return n
}
