package condition

import (
	"math"
	"strconv"
	"strings"

	"cel.dev/cel-go/common/types"
	"cel.dev/cel-go/common/types/ref"
	"cel.dev/cel-go/common/types/traits"

	"github.com/mcpgate/mcpgate/internal/lexicon"
	"github.com/mcpgate/mcpgate/internal/wire"
)

// longText is the length from which text is parsed only once.
const longText = 64

// parse returns the value that text spells, or nil if v is not such text. Text that
// only a lax parser could take for an object, or that repeats a key, gives an error.
func (e *evaluation) parse(v ref.Val) ref.Val {
	text, ok := v.(types.String)
	if !ok || !e.Meter.Spend(stepCost+len(text)) {
		return nil
	}
	value, known := e.parsed[text]
	if !known && e.Meter.Spend(decodeCost*len(text)) {
		if value = parseText(strings.Trim(string(text), " \t\r\n\v\f\u00a0\ufeff")); len(text) >= longText {
			if e.parsed == nil {
				e.parsed = map[types.String]ref.Val{}
			}
			e.parsed[text] = value
		}
	}
	return value
}

func parseText(text string) ref.Val {
	if data := wire.JSON(text); data.Unambiguous() {
		value := decodeValue(data)
		if twice, ok := value.(string); ok {
			return parseText(strings.TrimSpace(twice))
		}
		return types.DefaultTypeAdapter.NativeToValue(value)
	}
	if strings.HasPrefix(text, "{") {
		return types.WrapErr(errAmbiguous)
	}
	digits := strings.ReplaceAll(text, "_", "")
	for _, base := range []int{10, 0} {
		if n, err := strconv.ParseInt(digits, base, 64); err == nil {
			return types.Int(n)
		}
	}
	if f, err := strconv.ParseFloat(digits, 64); err == nil && !math.IsNaN(f) {
		return types.Double(f)
	}
	return nil
}

func (e *evaluation) same(a, b ref.Val) bool {
	return types.Equal(e.scanned(nil, a), b) == types.True
}

func (e *evaluation) alikeAt(s *site, a, b ref.Val) bool {
	return s.sent[0] && e.alike(a, b) || s.sent[1] && e.alike(b, a)
}

// alike reports whether sent equals want, if a server converts it to want's type.
func (e *evaluation) alike(sent, want ref.Val) bool {
	sent, want = optionalValue(sent), optionalValue(want)
	if sent == nil || want == nil || types.IsError(sent) || !e.Meter.Spend(stepCost) {
		return false
	}
	_, isText := sent.(types.String)
	switch want := want.(type) {
	case types.Bool:
		truth, known := truthOf(sent)
		return known && truth == want
	case types.String:
		if list, ok := sent.(traits.Lister); ok && list.Size() == types.IntOne && e.same(list.Get(types.IntZero), want) {
			return true
		}
		if isText {
			return sent == want
		}
		if truth, ok := sent.(types.Bool); ok {
			return strings.EqualFold(strconv.FormatBool(bool(truth)), string(want))
		}
		spelled := e.parse(want)
		return spelled != nil && sent != types.NullValue && e.same(sent, spelled)
	case traits.Lister:
		if want.Size() == types.IntOne && !isContainer(sent) && e.alike(sent, want.Get(types.IntZero)) {
			return true
		}
	}
	switch truth, isBool := sent.(types.Bool); {
	case isText:
		return e.alike(e.parse(sent), want)
	case isBool && truth == types.True:
		return e.same(types.IntOne, want)
	case isBool:
		return e.same(types.IntZero, want)
	case isContainer(sent) && sent.Type() == want.Type():
		return e.alikeWithin(sent, want)
	}
	return e.same(sent, want)
}

// container is a list or a map.
type container interface {
	traits.Sizer
	traits.Indexer
	traits.Iterable
}

func (e *evaluation) alikeWithin(sent, want ref.Val) bool {
	a, _ := sent.(container)
	b, _ := want.(container)
	alike := a.Size() == b.Size()
	for i, it := 0, b.Iterator(); alike && it.HasNext() == types.True; i++ {
		key := it.Next()
		if want.Type() == types.ListType {
			key = types.Int(i)
		}
		alike = e.alike(a.Get(key), b.Get(key))
	}
	return alike
}

func truthOf(v ref.Val) (truth types.Bool, known bool) {
	if text, ok := v.(types.String); ok {
		word := strings.ToLower(strings.TrimSpace(string(text)))
		return types.Bool(word != "" && !lexicon.LaxFalse.Has(word)), true // some servers take all other text for true
	}
	if value, ok := v.(traits.Zeroer); ok && !isContainer(v) {
		return types.Bool(!value.IsZeroValue()), true
	}
	return false, false
}

func isContainer(v ref.Val) bool {
	_, ok := v.(container)
	return ok
}

func isNumber(v ref.Val) bool {
	switch v.(type) {
	case types.Int, types.Uint, types.Double:
		return true
	}
	return false
}

// optionalValue returns an optional's value or nil, and any other value as it is.
func optionalValue(v ref.Val) ref.Val {
	optional, ok := v.(*types.Optional)
	switch {
	case !ok:
		return v
	case optional.HasValue():
		return optional.GetValue()
	}
	return nil
}

// sameOptional makes inner optional if v is.
func sameOptional(v, inner ref.Val) ref.Val {
	if _, ok := v.(*types.Optional); ok {
		return types.OptionalOf(inner)
	}
	return inner
}
