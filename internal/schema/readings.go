package schema

import (
	"bytes"
	"cmp"
	"encoding/json"
	"maps"
	"slices"
	"strings"

	"github.com/santhosh-tekuri/jsonschema/v6"

	"github.com/mcpgate/mcpgate/internal/lexicon"
	"github.com/mcpgate/mcpgate/internal/wire"
)

// maxMisfits is the number of values that fit in no form after which conversion ends. The call is invalid by then.
const maxMisfits = 4 * maxProblems

// Readings is what servers may make of arguments that do not fit their schema to the letter.
type Readings struct {
	// All holds the distinct readings, or none if there is only the one that was sent. The first is
	// the likeliest: values have the schema's types, and keys that it does not list are left out.
	All []wire.JSON
	// Unlisted is the first key that is left out of it.
	Unlisted string
}

// conversion reads a value as one kind of server does.
type conversion struct {
	*validation
	// heeds means that unlisted keys stay. converts means that values take the schema's types, and
	// asScript that they do so by JavaScript's rules, where all text but "" is true.
	heeds, converts, asScript bool

	unlisted string
	// disputed means that some value converts differently by those rules.
	disputed bool
	misfits  int
}

// readings lists what servers may make of args.
func (r *validation) readings(args wire.JSON) (found Readings) {
	read := func(c conversion) *conversion {
		c.validation = r
		form := c.contents(r.top, args, true)
		if !slices.ContainsFunc(found.All, func(other wire.JSON) bool { return bytes.Equal(form, other) }) {
			found.All = append(found.All, form)
		}
		return &c
	}
	first := read(conversion{converts: true})
	if first.disputed {
		read(conversion{converts: true, asScript: true})
	}
	if found.Unlisted = first.unlisted; found.Unlisted != "" {
		read(conversion{})
		if read(conversion{converts: true, heeds: true}).disputed {
			read(conversion{converts: true, heeds: true, asScript: true})
		}
	}
	if !slices.ContainsFunc(found.All, func(form wire.JSON) bool { return bytes.Equal(form, args) }) {
		found.All = append(found.All, args)
	}
	return found
}

// value reads a member or an element, which should fit one of own. all is own with the schemas that those apply in place.
func (c *conversion) value(own, all []*jsonschema.Schema, v wire.JSON) wire.JSON {
	if kind := v.Kind(); kind == '{' || kind == '[' {
		return c.contents(all, v, false)
	}
	if !c.converts || c.fitsAny(own, v) || !c.meter.Spend(fractionCost+4*len(v)) {
		return v
	}
	if inner := spelledJSON(v); inner != nil && asksFor(all, inner) {
		return c.contents(all, inner, false)
	}
	for _, form := range scalarForms(v) {
		if !asksFor(all, form.usual) || !c.fitsAny(own, form.usual) {
			continue
		}
		if c.disputed = c.disputed || form.script != nil; c.asScript && form.script != nil {
			return form.script
		}
		return form.usual
	}
	c.misfits++
	return v
}

// asksFor reports whether a schema names the type of v, or lists values. A server converts for no other reason.
func asksFor(schemas []*jsonschema.Schema, v wire.JSON) bool {
	return slices.ContainsFunc(schemas, func(s *jsonschema.Schema) bool {
		return s.Enum != nil || s.Const != nil || s.Types != nil && (admits(s.Types, typeNames[v.Kind()]) || v.Kind() == '0' && admits(s.Types, "integer"))
	})
}

func (c *conversion) fitsAny(schemas []*jsonschema.Schema, v wire.JSON) bool {
	return len(schemas) == 0 || slices.ContainsFunc(schemas, func(s *jsonschema.Schema) bool { return c.try(s, v, nil) })
}

// contents returns v itself if nothing in it changes.
func (c *conversion) contents(schemas []*jsonschema.Schema, v wire.JSON, top bool) wire.JSON {
	switch {
	case len(schemas) == 0 || !c.meter.Spend(4*len(v)):
	case v.Kind() == '{':
		return c.members(schemas, v, top)
	case v.Kind() == '[':
		return c.elements(schemas, v)
	}
	return v
}

func (c *conversion) elements(schemas []*jsonschema.Schema, v wire.JSON) wire.JSON {
	var own, all []*jsonschema.Schema
	var out wire.JSON // nil until an element changes
	i, tuple := 0, true
	for element := range v.Elements() {
		if c.misfits > maxMisfits || !c.meter.Spend(stepCost) {
			return v
		}
		if tuple {
			own, tuple = schemasAt(schemas, i)
			all = c.inPlace(nil, own...)
		}
		form := c.value(own, all, element)
		if out == nil && !bytes.Equal(form, element) {
			out = firstElements(v, i)
		}
		if i++; out != nil {
			out = append(append(out, form...), ',')
		}
	}
	if out == nil {
		return v
	}
	return append(out[:len(out)-1], ']')
}

// firstElements begins a copy of an array with n of its elements, each before a comma.
func firstElements(array wire.JSON, n int) wire.JSON {
	out := wire.JSON("[")
	for element := range array.Elements() {
		if n--; n < 0 {
			break
		}
		out = append(append(out, element...), ',')
	}
	return out
}

// schemasAt returns the schemas of an array's element i, and whether the next may have others.
func schemasAt(schemas []*jsonschema.Schema, i int) (own []*jsonschema.Schema, tuple bool) {
	for _, s := range schemas {
		first, rest := elementSchemas(s)
		if i < len(first) {
			own, tuple = append(own, first[i]), true
		} else if sub, ok := rest.(*jsonschema.Schema); ok && sub != nil {
			own = append(own, sub)
		}
	}
	return own, tuple
}

func (c *conversion) members(schemas []*jsonschema.Schema, v wire.JSON, top bool) wire.JSON {
	pieces, changed, aliases := [][]byte{[]byte("{")}, false, map[string]wire.JSON{}
	for key, value := range v.Members() {
		if !c.meter.Spend(fractionCost) {
			return v
		}
		name, form := key, value
		if c.isUnlisted(schemas, key, top) {
			c.unlisted = cmp.Or(c.unlisted, key, " ")
			if form = nil; c.heeds {
				name, form = c.aliased(schemas, key), value
			}
		}
		if form != nil {
			form = c.member(schemas, name, form)
		}
		changed = changed || name != key || !bytes.Equal(form, value)
		switch {
		case form == nil:
		case name != key:
			aliases[name] = form
		default:
			pieces = append(pieces, append(wire.Quote(key), ':'), form, []byte(","))
		}
	}
	out := v
	if changed {
		out = append(bytes.TrimSuffix(bytes.Join(pieces, nil), []byte(",")), '}')
	}
	for _, name := range slices.Sorted(maps.Keys(aliases)) {
		if c.meter.Spend(len(out)) {
			out = out.With(name, aliases[name])
		}
	}
	return c.withRequired(schemas, out)
}

// member returns nil for a null that stands for an optional member's absence.
func (c *conversion) member(schemas []*jsonschema.Schema, key string, value wire.JSON) wire.JSON {
	if c.misfits > maxMisfits {
		return value
	}
	own := c.schemasOf(schemas, key)
	form := c.value(own, c.inPlace(nil, own...), value)
	if c.converts && value.Kind() == 'n' && !c.fitsAny(own, value) {
		c.misfits--
		return nil
	}
	return form
}

// aliased returns the listed name that key spells another way, as dry_run does dryRun, or else key.
// Pydantic's models may take both.
func (c *conversion) aliased(schemas []*jsonschema.Schema, key string) string {
	plain := lexicon.Normalize(key)
	for _, s := range schemas {
		if !c.meter.Spend(8 * stepCost * len(s.Properties)) {
			break
		}
		for _, name := range slices.Sorted(maps.Keys(s.Properties)) {
			if plain != "" && lexicon.Normalize(name) == plain && !strings.EqualFold(name, key) { // another case is refused
				return name
			}
		}
	}
	return key
}

// withRequired adds the missing members that are required but have a default, which is how zod lists those.
func (c *conversion) withRequired(schemas []*jsonschema.Schema, object wire.JSON) wire.JSON {
	for _, s := range schemas {
		for _, name := range s.Required {
			if sub := s.Properties[name]; c.meter.Spend(stepCost) && sub != nil && sub.Default != nil && c.meter.Spend(2*len(object)) && object.Get(name) == nil {
				encoded, _ := json.Marshal(*sub.Default) // it was decoded from JSON
				object = object.With(name, encoded)
			}
		}
	}
	return object
}
