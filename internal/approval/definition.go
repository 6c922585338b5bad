package approval

import (
	"bytes"
	"slices"

	"github.com/mcpgate/mcpgate/internal/lexicon"
	"github.com/mcpgate/mcpgate/internal/wire"
)

// maxSchemaDepth is how deep sets are put in order. No deeper schema compiles.
const maxSchemaDepth = 128

// The keywords of JSON Schema, and of a tool, by what they hold.
var (
	valueSets   = lexicon.NewSet(`required enum type`)
	schemaSets  = lexicon.NewSet(`allOf anyOf oneOf`)
	schemaMaps  = lexicon.NewSet(`properties patternProperties $defs definitions dependentSchemas dependencies dependentRequired`)
	schemaLists = lexicon.NewSet(`prefixItems items`)
	subschemas  = lexicon.NewSet(`inputSchema outputSchema items additionalItems unevaluatedItems contains additionalProperties
		unevaluatedProperties propertyNames contentSchema not if then else`)
)

// SameDefinition reports whether two definitions of a tool differ at most in spelling,
// and in the order of the lists that their schemas use as sets.
func SameDefinition(a, b []byte) bool {
	return bytes.Equal(a, b) || len(a) > 0 && len(b) > 0 && bytes.Equal(ordered(a), ordered(b))
}

// ordered spells alike the definitions that are the same.
func ordered(definition wire.JSON) wire.JSON {
	canonical := wire.JSON(wire.Canonical(definition))
	if !canonical.Unambiguous() {
		return canonical
	}
	return orderSchema(canonical, 0)
}

func orderSchema(schema wire.JSON, depth int) wire.JSON {
	if schema.Kind() != '{' || depth > maxSchemaDepth {
		return schema
	}
	inner := func(v wire.JSON) wire.JSON { return orderSchema(v, depth+1) }
	asItIs := func(v wire.JSON) wire.JSON { return v }
	return mapMembers(schema, func(keyword string, value wire.JSON) wire.JSON {
		switch list := value.Kind() == '['; {
		case list && (valueSets.Has(keyword) || keyword == "default" && schema.Get("uniqueItems").IsTrue()):
			return asSet(mapElements(value, asItIs))
		case list && schemaSets.Has(keyword):
			return asSet(mapElements(value, inner))
		case list && schemaLists.Has(keyword):
			return wire.Array(mapElements(value, inner)...)
		case value.Kind() == '{' && schemaMaps.Has(keyword):
			return mapMembers(value, func(_ string, entry wire.JSON) wire.JSON {
				if entry.Kind() == '[' { // the names that one property depends on
					return asSet(mapElements(entry, asItIs))
				}
				return inner(entry)
			})
		case subschemas.Has(keyword):
			return inner(value)
		}
		return value
	})
}

func asSet(elements []wire.JSON) wire.JSON {
	slices.SortFunc(elements, func(a, b wire.JSON) int { return bytes.Compare(a, b) })
	return wire.Array(elements...)
}

func mapElements(array wire.JSON, change func(wire.JSON) wire.JSON) (elements []wire.JSON) {
	for element := range array.Elements() {
		elements = append(elements, change(element))
	}
	return elements
}

func mapMembers(object wire.JSON, change func(key string, value wire.JSON) wire.JSON) wire.JSON {
	var members [][]byte
	for key, value := range object.Members() {
		members = append(members, slices.Concat(wire.Quote(key), []byte(":"), change(key, value)))
	}
	return slices.Concat([]byte("{"), bytes.Join(members, []byte(",")), []byte("}"))
}
