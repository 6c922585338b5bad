package annotations

import (
	"bytes"
	"slices"
	"strings"

	"github.com/mcpgate/mcpgate/internal/lexicon"
	"github.com/mcpgate/mcpgate/internal/wire"
)

// param is a set of kinds of argument.
type param uint32

// paramNames holds the names of each kind, in the order of their bits.
var paramNames []*lexicon.Set

func newParam(names *lexicon.Set) param {
	paramNames = append(paramNames, names)
	return 1 << (len(paramNames) - 1)
}

var (
	paramURL       = newParam(lexicon.TakesURL)
	paramLink      = newParam(lexicon.TakesLink)
	paramCommand   = newParam(lexicon.TakesCommand)
	paramCode      = newParam(lexicon.TakesCode)
	paramSQL       = newParam(lexicon.TakesSQL)
	paramQuery     = newParam(lexicon.TakesQuery)
	paramMethod    = newParam(lexicon.TakesMethod)
	paramRoute     = newParam(lexicon.TakesRoute)
	paramPath      = newParam(lexicon.TakesPath)
	paramOutput    = newParam(lexicon.TakesOutput)
	paramRemote    = newParam(lexicon.TakesRemote)
	paramRecipient = newParam(lexicon.TakesRecipient)
	paramAmount    = newParam(lexicon.TakesAmount)
	paramReveal    = newParam(lexicon.TakesReveal)
	paramSelector  = newParam(lexicon.ModeNames)
	paramCommit    = newParam(lexicon.TakesCommit)
	paramEffect    = newParam(lexicon.TakesEffect)
	paramWrapper   = newParam(lexicon.TakesArguments)
	paramID        = newParam(lexicon.NewSet("")) // known by its ending
)

// params is what the schema says about the arguments.
type params struct {
	kinds param
	// choice is the riskiest verb that an argument such as "action" can select.
	choice lexicon.Word
}

func (p params) has(kind param) bool { return p.kinds&kind != 0 }

func (e *evidence) readSchema(schema wire.JSON) {
	wrapper := e.readArguments(schema)
	if wrapper == nil {
		return
	}
	if name, ok := strings.CutPrefix(wrapper.Get("$ref").Text(), "#/$defs/"); ok {
		wrapper = schema.Get("$defs").Get(name)
	}
	e.readArguments(wrapper)
}

// readArguments reads one object's properties, and returns any that wraps more.
func (e *evidence) readArguments(object wire.JSON) (wrapper wire.JSON) {
	for name, property := range object.Get("properties").Members() {
		kind := kindOfName(name)
		if kind&paramWrapper != 0 {
			wrapper = property
		}
		if lexicon.IDEndings.Match(name, strings.HasSuffix) {
			e.params.kinds |= paramID
		}
		if kind == 0 && !bytes.Contains(property, []byte(`"uri"`)) {
			continue
		}
		e.params.kinds |= e.readProperty(kind&^paramWrapper, property)
	}
	return wrapper
}

func kindOfName(name string) (kind param) {
	key := make([]byte, 0, 32)
	for word, rest := lexicon.Cut(clip(name, cap(key)), lexicon.Letters); word != ""; word, rest = lexicon.Cut(rest, lexicon.Letters) {
		key = append(key, word...)
	}
	name = strings.ToLower(string(key))
	for i, names := range paramNames {
		if names.Has(name) {
			kind |= 1 << i
		}
	}
	if lexicon.LinkEndings.Match(name, strings.HasSuffix) {
		kind |= paramLink
	}
	return kind
}

// readProperty corrects the kinds that a name suggests by the property's schema.
func (e *evidence) readProperty(kind param, property wire.JSON) param {
	freeText := paramURL | paramLink | paramCommand | paramCode | paramSQL | paramQuery | paramOutput
	closed := false
	for key, value := range property.Members() {
		switch {
		case key == "format" && value.Text() == "uri" && kind&^paramLink == 0:
			kind |= paramURL
		case key == "type":
			closed = closed || slices.Contains([]string{"boolean", "number", "integer"}, value.Text())
		case key == "enum":
			closed = true
			if kind&paramSelector != 0 {
				e.readChoices(value)
			}
		case key == "description" && kind&paramQuery != 0:
			e.scratch = lexicon.AppendText(e.scratch[:0], clip(value.Text(), maxName), lexicon.Prose)
			if sentence(e.scratch).Has(lexicon.Query) {
				kind |= paramSQL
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
		if i := firstVerb(e.scratch); i >= 0 && e.scratch[i].Action > e.params.choice.Action && !e.scratch[i].Is(lexicon.Report) {
			e.params.choice = e.scratch[i]
		}
	}
}
