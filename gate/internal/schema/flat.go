package schema

import (
	"encoding/json"
	"math"
	"slices"
	"strconv"

	"github.com/mcpgate/mcpgate/internal/wire"
)

// flat accepts the usual call to the usual tool without decoding it. It only
// ever accepts what the library would; anything else goes to the library.
type flat struct {
	properties map[string]*property // only those that are simple
	required   []string
	open       bool // no property is listed, and any is allowed
}

// property is the schema of a scalar, or of a list of them.
type property struct {
	typ      string
	min, max int64
	bounded  bool
	nonEmpty bool
	enum     []string
	items    *property
}

// annotation reports whether a keyword constrains nothing.
func annotation(keyword string) bool {
	switch keyword {
	case "description", "title", "default", "examples", "deprecated", "$comment", "format":
		return true
	}
	return false
}

// newFlat returns nil unless the schema, known to be valid, is a plain object.
func newFlat(document any) *flat {
	root, _ := document.(map[string]any)
	if root["type"] != "object" {
		return nil
	}
	for keyword := range root {
		if !annotation(keyword) && !slices.Contains([]string{"type", "properties", "required", "additionalProperties", "$schema", "$defs", "definitions"}, keyword) {
			return nil
		}
	}
	properties, _ := root["properties"].(map[string]any)
	f := &flat{properties: map[string]*property{}, required: texts(root["required"])}
	f.open = len(properties) == 0 && (root["additionalProperties"] == nil || root["additionalProperties"] == true)
	for name, schema := range properties {
		if p := newProperty(schema); p != nil {
			f.properties[name] = p
		}
	}
	return f
}

func newProperty(schema any) *property {
	object, _ := schema.(map[string]any)
	p := &property{min: math.MinInt64, max: math.MaxInt64}
	p.typ, _ = object["type"].(string)
	for keyword, value := range object {
		number, _ := value.(json.Number)
		n, err := number.Int64()
		switch {
		case keyword == "type" || annotation(keyword):
		case keyword == "minimum" && err == nil:
			p.min, p.bounded = n, true
		case keyword == "maximum" && err == nil:
			p.max, p.bounded = n, true
		case keyword == "minLength" && err == nil && n <= 1:
			p.nonEmpty = n == 1
		case keyword == "enum" && p.typ == "string" && len(texts(value)) > 0:
			p.enum = texts(value)
		case keyword == "items":
			p.items = newProperty(value)
		default:
			return nil
		}
	}
	return p
}

func texts(value any) []string {
	list, _ := value.([]any)
	var found []string
	for _, element := range list {
		if text, ok := element.(string); ok {
			found = append(found, text)
		}
	}
	return found
}

func (f *flat) accepts(object wire.JSON) bool {
	if f == nil {
		return false
	}
	present := 0
	for key, value := range object.Members() {
		if !f.open && !f.properties[key].accepts(value) {
			return false
		}
		if slices.Contains(f.required, key) {
			present++
		}
	}
	return present == len(f.required)
}

func (p *property) accepts(value wire.JSON) bool {
	if p == nil {
		return false
	}
	switch value.Kind() {
	case '"':
		return p.typ == "string" && (!p.nonEmpty || len(value) > len(`""`)) && (p.enum == nil || slices.Contains(p.enum, value.Text()))
	case 't', 'f':
		return p.typ == "boolean"
	case '0':
		return p.acceptsNumber(value)
	case '[':
		for element := range value.Elements() {
			if !p.items.accepts(element) {
				return false
			}
		}
		return p.typ == "array"
	}
	return false
}

func (p *property) acceptsNumber(value wire.JSON) bool {
	if n, err := strconv.ParseInt(string(value), 10, 64); err == nil {
		return (p.typ == "integer" || p.typ == "number") && p.min <= n && n <= p.max
	}
	plain := len(value) <= maxNumberLength && !slices.Contains(value, 'e') && !slices.Contains(value, 'E')
	return p.typ == "number" && !p.bounded && plain
}
