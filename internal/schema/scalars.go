package schema

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"math/big"
	"strings"
	"unicode/utf8"

	"github.com/go-json-experiment/json/jsontext"
	"github.com/santhosh-tekuri/jsonschema/v6"

	"github.com/mcpgate/mcpgate/internal/wire"
	"github.com/mcpgate/mcpgate/internal/work"
)

// Numbers are compared as exact fractions, which these keep small.
const (
	maxNumberLength   = 400
	maxExponentDigits = 3
	fractionCost      = 1024
)

var typeNames = [256]string{'{': "object", '[': "array", '"': "string", '0': "number", 't': "boolean", 'f': "boolean", 'n': "null"}

// checkValue applies the keywords that have no subschema.
func (r *validation) checkValue(s *jsonschema.Schema, v wire.JSON) bool {
	kind := v.Kind()
	if s.Types != nil && !admits(s.Types, typeNames[kind]) && (kind != '0' || !admits(s.Types, "integer") || !r.isInteger(v)) {
		return r.explaining && r.fail("got %s, want %s", typeNames[kind], strings.Join(s.Types.ToStrings(), " or "))
	}
	if s.Const != nil && !r.isChoice(s.Const, v) {
		return r.explaining && r.fail("value must be %s", shown(*s.Const))
	}
	if s.Enum != nil && !r.isChoice(s.Enum, v) {
		return r.explaining && r.fail("value must be one of %s", shown(s.Enum.Values...))
	}
	return (kind != '"' || r.checkText(s, v)) && (kind != '0' || r.checkBounds(s, v))
}

func admits(types *jsonschema.Types, name string) bool {
	var one jsonschema.Types
	one.Add(name)
	return *types&one != 0
}

func (r *validation) isChoice(keyword any, v wire.JSON) bool {
	return r.choices[keyword][string(v)] || r.choices[keyword][r.canonical(v)]
}

func (r *validation) checkText(s *jsonschema.Schema, v wire.JSON) bool {
	format := r.output && s.Format != nil && s.Format.Name != "regex"
	if s.MinLength == nil && s.MaxLength == nil && s.Pattern == nil && !format {
		return true
	}
	text := v.Text()
	switch {
	case !r.checkCount(utf8.RuneCountInString(text), s.MinLength, s.MaxLength, "characters"):
		return false
	case s.Pattern != nil && !r.matches(s.Pattern, text):
		return r.fail("must match the pattern %s", cut(s.Pattern.String(), maxText))
	}
	return !format || s.Format.Validate(text) == nil
}

// matches lets through whatever the server's dialect might accept.
func (r *validation) matches(compiled jsonschema.Regexp, text string) bool {
	p, _ := compiled.(*pattern)
	if p.re == nil || p.asciiOnly && !r.output && utf8.RuneCountInString(text) != len(text) {
		return r.spend(stepCost + len(text))
	}
	r.uncached += min(len(text), worthCaching) * min(p.re.Size, worthCaching)
	return r.spend(stepCost) && p.re.Match(&r.meter, text)
}

func (r *validation) isInteger(v wire.JSON) bool {
	return !bytes.ContainsAny(v, ".eE") || r.fraction(v).IsInt()
}

func (r *validation) checkBounds(s *jsonschema.Schema, v wire.JSON) bool {
	switch {
	case s.Minimum != nil && r.compare(v, s.Minimum) < 0:
		return r.fail("minimum is %s", decimal{s.Minimum})
	case s.Maximum != nil && r.compare(v, s.Maximum) > 0:
		return r.fail("maximum is %s", decimal{s.Maximum})
	case s.ExclusiveMinimum != nil && r.compare(v, s.ExclusiveMinimum) <= 0:
		return r.fail("must be over %s", decimal{s.ExclusiveMinimum})
	case s.ExclusiveMaximum != nil && r.compare(v, s.ExclusiveMaximum) >= 0:
		return r.fail("must be under %s", decimal{s.ExclusiveMaximum})
	case s.MultipleOf != nil && s.MultipleOf.Sign() != 0 && !new(big.Rat).Quo(r.fraction(v), s.MultipleOf).IsInt():
		return r.fail("must be a multiple of %s", decimal{s.MultipleOf})
	}
	return true
}

func (r *validation) compare(v wire.JSON, bound *big.Rat) int {
	if n, whole := v.Int(); whole && bound.IsInt() && bound.Num().IsInt64() {
		return cmp.Compare(n, bound.Num().Int64())
	}
	return r.fraction(v).Cmp(bound)
}

func (r *validation) fraction(v wire.JSON) *big.Rat {
	number := new(big.Rat)
	if err := checkNumber(string(v)); err != nil {
		r.err = err
	} else if r.spend(fractionCost) {
		number.SetString(string(v))
	}
	return number
}

func checkNumber(number string) error {
	_, exponent, _ := strings.Cut(strings.ToLower(number), "e")
	if len(number) > maxNumberLength || len(strings.TrimLeft(exponent, "+-0")) > maxExponentDigits {
		return errors.New("a number has over 400 digits or an exponent over 999")
	}
	return nil
}

// canonical spells equal values alike. Integers keep their digits, and other numbers are doubles, as servers read them.
func (r *validation) canonical(v wire.JSON) string {
	if !r.spend(4 * (stepCost + len(v))) {
		return ""
	}
	form, _ := jsontext.AppendFormat(nil, v, jsontext.ReorderRawObjects(true), jsontext.CanonicalizeRawFloats(true)) // on an error it gives v as it is
	return string(form)
}

func canonicalSet(values ...any) map[string]bool {
	set := map[string]bool{}
	for _, value := range values {
		encoded, _ := json.Marshal(value) // it was decoded from JSON
		r := validation{meter: work.For(len(encoded), nil)}
		set[r.canonical(encoded)] = true
	}
	return set
}
