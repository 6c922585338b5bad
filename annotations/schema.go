package annotations

import (
	"bytes"
	"slices"
	"strings"

	"github.com/mcpgate/mcpgate/internal/lexicon"
	"github.com/mcpgate/mcpgate/internal/wire"
)

// takes reports whether the schema has an argument of one of the kinds.
func (e *evidence) takes(kinds lexicon.Param) bool { return e.params&kinds != 0 }

func (e *evidence) readSchema(schema wire.JSON) {
	wrapper := e.readArguments(schema)
	if name, ok := strings.CutPrefix(wrapper.Get("$ref").Text(), "#/$defs/"); ok {
		wrapper = schema.Get("$defs").Get(name)
	}
	e.readArguments(wrapper)
}

// readArguments reads one object's properties, and returns any that wraps more.
func (e *evidence) readArguments(object wire.JSON) (wrapper wire.JSON) {
	for name, property := range object.Get("properties").Members() {
		kind := lexicon.ParamOf(name)
		if kind&lexicon.ParamArguments != 0 {
			wrapper = property
		}
		e.params |= kind & lexicon.ParamID
		if kind &^= lexicon.ParamID; kind != 0 || bytes.Contains(property, []byte(`"uri"`)) {
			e.params |= e.readProperty(kind&^lexicon.ParamArguments, property)
		}
	}
	return wrapper
}

// readProperty corrects the kinds that a name suggests by the property's schema.
func (e *evidence) readProperty(kind lexicon.Param, property wire.JSON) lexicon.Param {
	freeText := lexicon.ParamURL | lexicon.ParamLink | lexicon.ParamCommand | lexicon.ParamCode | lexicon.ParamSQL | lexicon.ParamQuery | lexicon.ParamOutput
	closed := false
	for key, value := range property.Members() {
		switch {
		case key == "format" && value.Text() == "uri" && kind&^lexicon.ParamLink == 0:
			kind |= lexicon.ParamURL
		case key == "type":
			closed = closed || slices.Contains([]string{"boolean", "number", "integer"}, value.Text())
		case key == "enum":
			closed = true
			if kind&lexicon.ParamSelector != 0 {
				e.readChoices(value)
			}
		case key == "description" && kind&(lexicon.ParamURL|lexicon.ParamLink) != 0:
			first, _ := lexicon.Cut(value.Text(), lexicon.Letters)
			closed = closed || lexicon.Filtering.Has(strings.ToLower(first)) // "Filter by URL" contacts nothing
		case key == "description" && kind&lexicon.ParamQuery != 0:
			e.scratch = lexicon.AppendText(e.scratch[:0], clip(value.Text(), maxName), lexicon.Prose)
			if sentence(e.scratch).Has(lexicon.Query) {
				kind |= lexicon.ParamSQL
			}
		}
	}
	if closed {
		return kind &^ freeText
	}
	return kind
}

func (e *evidence) readChoices(enum wire.JSON) {
	for value := range enum.Elements() {
		if lexicon.Selecting.Has(strings.ToLower(value.Text())) && e.mentions(lexicon.Query|lexicon.Database) {
			continue // the SQL keyword, not a choice from a menu
		}
		e.scratch = lexicon.AppendName(e.scratch[:0], clip(value.Text(), maxName))
		if i := firstVerb(e.scratch); i >= 0 && e.scratch[i].Action > e.choice.Action && !e.scratch[i].Is(lexicon.Report) {
			e.choice = e.scratch[i]
		}
	}
}
