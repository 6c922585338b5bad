package schema

import (
	"math"
	"strconv"
	"strings"

	"github.com/mcpgate/mcpgate/internal/lexicon"
	"github.com/mcpgate/mcpgate/internal/wire"
)

// scalarForm is what a value may be coerced to. script is set where JavaScript makes something else of it.
type scalarForm struct{ usual, script wire.JSON }

// scalarForms lists what pydantic's lax mode, zod's coerce or an SDK's getters may turn a scalar into.
func scalarForms(v wire.JSON) (forms []scalarForm) {
	add := func(usual, script string) {
		form := scalarForm{usual: wire.JSON(usual)}
		if script != usual {
			form.script = wire.JSON(script)
		}
		forms = append(forms, form)
	}
	switch v.Kind() {
	case '"':
		word := strings.ToLower(strings.TrimSpace(v.Text()))
		if number := spelledNumber(word); number != "" {
			add(number, number)
		}
		if lexicon.LaxTrue.Has(word) || lexicon.LaxFalse.Has(word) {
			add(strconv.FormatBool(lexicon.LaxTrue.Has(word)), "true")
		}
	case '0':
		f, _ := strconv.ParseFloat(string(v), 64)
		if add(`"`+string(v)+`"`, `"`+strconv.FormatFloat(f, 'f', -1, 64)+`"`); f == 0 || f == 1 {
			add(strconv.FormatBool(f == 1), strconv.FormatBool(f == 1))
		}
	case 't':
		add(`"true"`, `"true"`)
		add("1", "1")
	case 'f':
		add(`"false"`, `"false"`)
		add("0", "0")
	}
	return forms
}

// spelledNumber returns the JSON number that text in lower case spells, or "".
func spelledNumber(text string) string {
	if checkNumber(text) != nil {
		return ""
	}
	if number := wire.JSON(text); number.Kind() == '0' && number.Unambiguous() {
		return text
	}
	digits := strings.ReplaceAll(text, "_", "")
	for _, base := range []int{10, 0} {
		if n, err := strconv.ParseInt(digits, base, 64); err == nil {
			return strconv.FormatInt(n, 10)
		}
	}
	if f, err := strconv.ParseFloat(digits, 64); err == nil && !math.IsNaN(f) && !math.IsInf(f, 0) {
		return strconv.FormatFloat(f, 'f', -1, 64)
	}
	return ""
}

// spelledJSON returns the object, list or null that v holds as text, or nil. Parsers
// disagree on text that repeats a key, so that holds nothing.
func spelledJSON(v wire.JSON) wire.JSON {
	inner := wire.JSON(strings.TrimSpace(v.Text()))
	if kind := inner.Kind(); kind != '{' && kind != '[' && kind != 'n' || !inner.Unambiguous() {
		return nil
	}
	return inner
}
