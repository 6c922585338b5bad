package schema

import (
	"slices"

	"github.com/santhosh-tekuri/jsonschema/v6"

	"github.com/mcpgate/mcpgate/internal/wire"
)

func (r *validation) checkContents(s *jsonschema.Schema, v wire.JSON, evaluated *marks) bool {
	switch v.Kind() {
	case '{':
		return r.checkMembers(s, v, evaluated) && r.checkDependencies(s, v, evaluated)
	case '[':
		return r.checkElements(s, v, evaluated) && r.checkContains(s, v, evaluated) && (!s.UniqueItems || r.checkUnique(v))
	}
	return true
}

func (r *validation) checkMembers(s *jsonschema.Schema, v wire.JSON, evaluated *marks) bool {
	if len(s.Properties)+len(s.PatternProperties)+len(s.Required) == 0 && s.AdditionalProperties == nil &&
		s.PropertyNames == nil && s.MinProperties == nil && s.MaxProperties == nil {
		return true
	}
	fits, count, required := true, 0, 0
	for key, value := range v.Members() {
		if !r.spend(stepCost + 4*len(s.Required)) {
			return false
		}
		if slices.Contains(s.Required, key) {
			required++
		}
		covered, ok := r.checkMember(s, key, value)
		if fits = fits && ok; !fits && !r.wantsMore() {
			return false
		}
		if covered {
			evaluated.set(count)
		}
		count++
	}
	return (required == len(s.Required) || r.require(v, s.Required)) && fits &&
		r.checkCount(count, s.MinProperties, s.MaxProperties, "properties")
}

func (r *validation) checkMember(s *jsonschema.Schema, key string, value wire.JSON) (covered, fits bool) {
	if s.PropertyNames != nil && !r.try(s.PropertyNames, wire.Quote(key), nil) {
		return false, r.fail("%s is not allowed as a name", quoted(key))
	}
	sub, covered := s.Properties[key]
	r.metUnlisted = r.metUnlisted || !covered
	fits = r.applyAt(step{key: key}, sub, value)
	for pattern, sub := range s.PatternProperties {
		if r.matches(pattern, key) {
			covered, fits = true, fits && r.applyAt(step{key: key}, sub, value)
		}
	}
	if covered || s.AdditionalProperties == nil {
		return covered, fits
	}
	if s.AdditionalProperties == false {
		return false, r.fail("remove %s", quoted(key))
	}
	sub, _ = s.AdditionalProperties.(*jsonschema.Schema)
	return true, r.applyAt(step{key: key}, sub, value)
}

func (r *validation) require(v wire.JSON, names []string) bool {
	var missing []string
	for _, name := range names {
		if !r.has(v, name) {
			if missing = append(missing, name); !r.explaining || len(missing) > maxListed {
				break
			}
		}
	}
	return len(missing) == 0 || r.fail("missing %s", quotedList(missing))
}

func (r *validation) has(v wire.JSON, name string) bool { return r.spend(len(v)) && v.Get(name) != nil }

func (r *validation) checkDependencies(s *jsonschema.Schema, v wire.JSON, evaluated *marks) bool {
	if len(s.Dependencies)+len(s.DependentRequired)+len(s.DependentSchemas) == 0 {
		return true
	}
	for key := range v.Members() {
		names, _ := s.Dependencies[key].([]string)
		sub, _ := s.Dependencies[key].(*jsonschema.Schema)
		if !r.require(v, names) || !r.require(v, s.DependentRequired[key]) ||
			!r.apply(sub, v, evaluated) || !r.apply(s.DependentSchemas[key], v, evaluated) {
			return false
		}
	}
	return true
}

// elementSchemas returns those of the first elements, and what holds for the rest:
// nil, a boolean or a schema.
func elementSchemas(s *jsonschema.Schema) (first []*jsonschema.Schema, rest any) {
	if tuple, ok := s.Items.([]*jsonschema.Schema); ok {
		return tuple, s.AdditionalItems
	}
	if s.Items2020 != nil {
		return s.PrefixItems, s.Items2020
	}
	return s.PrefixItems, s.Items
}

func (r *validation) checkElements(s *jsonschema.Schema, v wire.JSON, evaluated *marks) bool {
	first, rest := elementSchemas(s)
	if first == nil && rest == nil && s.MinItems == nil && s.MaxItems == nil {
		return true
	}
	fits, count := true, 0
	for element := range v.Elements() {
		sub, _ := rest.(*jsonschema.Schema)
		if count < len(first) {
			sub = first[count]
		} else if rest == false {
			return r.fail("must have at most %d items", len(first))
		}
		if fits = r.applyAt(step{index: count, element: true}, sub, element) && fits; !fits && !r.wantsMore() {
			return false
		}
		if count < len(first) || rest != nil {
			evaluated.set(count)
		}
		count++
	}
	return fits && r.checkCount(count, s.MinItems, s.MaxItems, "items")
}

func (r *validation) checkContains(s *jsonschema.Schema, v wire.JSON, evaluated *marks) bool {
	if s.Contains == nil {
		return true
	}
	found, i := 0, 0
	for element := range v.Elements() {
		if r.try(s.Contains, element, nil) {
			if found++; s.DraftVersion >= 2020 {
				evaluated.set(i)
			}
		}
		i++
	}
	least := s.MinContains
	if least == nil {
		least = new(1)
	}
	return r.checkCount(found, least, s.MaxContains, `items that fit the schema's "contains"`)
}

func (r *validation) checkUnique(v wire.JSON) bool {
	seen, i := map[string]int{}, 0
	for element := range v.Elements() {
		form := r.canonical(element)
		if first, repeated := seen[form]; repeated || !r.spend(4*stepCost) {
			return r.fail("items at %d and %d are equal", first, i)
		}
		seen[form] = i
		i++
	}
	return true
}

func (r *validation) checkUnevaluated(s *jsonschema.Schema, v wire.JSON, evaluated *marks) bool {
	i := 0
	check := func(at step, sub *jsonschema.Schema, value wire.JSON) bool {
		fits := evaluated.has(i) || r.applyAt(at, sub, value)
		evaluated.set(i)
		i++
		return fits
	}
	if s.UnevaluatedProperties != nil {
		for key, value := range v.Members() {
			if !check(step{key: key}, s.UnevaluatedProperties, value) {
				return false
			}
		}
	}
	if s.UnevaluatedItems != nil {
		for element := range v.Elements() {
			if !check(step{index: i, element: true}, s.UnevaluatedItems, element) {
				return false
			}
		}
	}
	return true
}

func (r *validation) checkCount(count int, least, most *int, things string) bool {
	if least != nil && count < *least {
		return r.fail("must have at least %d %s", *least, things)
	}
	// The library's bound wraps round if it is beyond an int.
	return most == nil || *most < 0 || count <= *most || r.fail("must have at most %d %s", *most, things)
}
