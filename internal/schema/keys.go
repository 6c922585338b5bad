package schema

import (
	"bytes"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/santhosh-tekuri/jsonschema/v6"

	"github.com/mcpgate/mcpgate/internal/wire"
)

// branches returns the schemas that s applies to the same value. Some are nil.
func branches(s *jsonschema.Schema) []*jsonschema.Schema {
	list := slices.Concat([]*jsonschema.Schema{s.Ref, s.RecursiveRef, s.If, s.Then, s.Else}, s.AllOf, s.AnyOf, s.OneOf)
	if s.DynamicRef != nil {
		list = append(list, s.DynamicRef.Ref)
	}
	for _, dependency := range s.Dependencies {
		dependent, _ := dependency.(*jsonschema.Schema)
		list = append(list, dependent)
	}
	return slices.AppendSeq(list, maps.Values(s.DependentSchemas))
}

// items returns the schemas of an array's elements. Some are nil.
func items(s *jsonschema.Schema) []*jsonschema.Schema {
	single, _ := s.Items.(*jsonschema.Schema)
	tuple, _ := s.Items.([]*jsonschema.Schema)
	rest, _ := s.AdditionalItems.(*jsonschema.Schema)
	return slices.Concat([]*jsonschema.Schema{single, rest, s.Items2020, s.Contains, s.UnevaluatedItems}, tuple, s.PrefixItems)
}

// otherMembers returns the schemas of members that s does not name. Some are nil.
func otherMembers(s *jsonschema.Schema) []*jsonschema.Schema {
	additional, _ := s.AdditionalProperties.(*jsonschema.Schema)
	return slices.AppendSeq([]*jsonschema.Schema{additional, s.UnevaluatedProperties}, maps.Values(s.PatternProperties))
}

// inPlace adds the schemas to list, with all that they apply to the same value.
func (r *validation) inPlace(list []*jsonschema.Schema, schemas ...*jsonschema.Schema) []*jsonschema.Schema {
	for _, s := range schemas {
		if s != nil && r.meter.Spend(stepCost+len(list)) && !slices.Contains(list, s) {
			list = r.inPlace(append(list, s), branches(s)...)
		}
	}
	return list
}

// checkKeys refuses a key that is a property in another case. A server whose
// parser ignores case would read it, while rules and inspectors would not.
// At the top it also notes an argument that the schema does not list.
func (r *validation) checkKeys(schemas []*jsonschema.Schema, v wire.JSON, top bool) bool {
	if len(schemas) == 0 || !r.meter.Spend(len(v)) {
		return true
	}
	for key, value := range v.Members() {
		isListed := r.meter.Spend(stepCost*len(schemas)) && slices.ContainsFunc(schemas, func(s *jsonschema.Schema) bool { return s.Properties[key] != nil })
		if !isListed && !r.checkCase(schemas, key) {
			return false
		}
		r.hasUnlisted = r.hasUnlisted || top && !isListed && r.isUnlisted(schemas, key, top)
		if holdsKeys(value) && !r.checkMemberKeys(schemas, key, value, isListed) {
			return false
		}
	}
	if v.Kind() != '[' {
		return true
	}
	var inner []*jsonschema.Schema
	for _, s := range schemas {
		inner = r.inPlace(inner, items(s)...)
	}
	for element := range v.Elements() {
		if holdsKeys(element) && !r.checkKeys(inner, element, false) {
			return false
		}
	}
	return true
}

// holdsKeys is false for most values in which there is no object.
func holdsKeys(v wire.JSON) bool { return v.Kind() != '"' && bytes.IndexByte(v, '{') >= 0 }

func (r *validation) checkMemberKeys(schemas []*jsonschema.Schema, key string, value wire.JSON, isListed bool) bool {
	var inner []*jsonschema.Schema
	for _, s := range schemas {
		if isListed {
			inner = r.inPlace(inner, s.Properties[key])
		} else {
			inner = r.inPlace(inner, otherMembers(s)...)
		}
	}
	r.path = append(r.path, step{key: key})
	fits := r.checkKeys(inner, value, false)
	r.path = r.path[:len(r.path)-1]
	return fits
}

func (r *validation) checkCase(schemas []*jsonschema.Schema, key string) bool {
	for _, s := range schemas {
		if !r.meter.Spend(stepCost * len(s.Properties)) {
			return false
		}
		for name := range s.Properties {
			if strings.EqualFold(name, key) {
				r.problems = []string{fmt.Sprintf("%s must be spelled %s", quoted(r.place(key)), quoted(r.place(name)))}
				return false
			}
		}
	}
	return true
}

// isUnlisted reports whether no schema names key or allows others in so many words, though one
// rules others out. At the top, a list of arguments does that too.
func (r *validation) isUnlisted(schemas []*jsonschema.Schema, key string, top bool) bool {
	closed := false
	for _, s := range schemas {
		if !r.meter.Spend(stepCost) || s.Properties[key] != nil || r.admitsUnlisted(s, key) {
			return false
		}
		closed = closed || top && len(s.Properties) > 0 || s.AdditionalProperties == false || s.UnevaluatedProperties != nil
	}
	return closed
}

// schemasOf returns the schemas that name a member or, if none does, those of other members.
func (r *validation) schemasOf(schemas []*jsonschema.Schema, key string) (own []*jsonschema.Schema) {
	var others []*jsonschema.Schema
	for _, s := range schemas {
		r.meter.Spend(stepCost)
		own = append(own, s.Properties[key])
		for pattern, sub := range s.PatternProperties {
			if r.matches(pattern, key) {
				own = append(own, sub)
			}
		}
		additional, _ := s.AdditionalProperties.(*jsonschema.Schema)
		others = append(others, additional)
	}
	isNil := func(s *jsonschema.Schema) bool { return s == nil }
	if own = slices.DeleteFunc(own, isNil); len(own) > 0 {
		return own
	}
	return slices.DeleteFunc(others, isNil)
}

func (r *validation) admitsUnlisted(s *jsonschema.Schema, key string) bool {
	for pattern := range s.PatternProperties {
		if r.matches(pattern, key) {
			return true
		}
	}
	rest := s.UnevaluatedProperties
	return s.AdditionalProperties != nil && s.AdditionalProperties != false ||
		rest != nil && (rest.Bool == nil || *rest.Bool) || r.meter.Spend(4*len(s.Required)) && slices.Contains(s.Required, key)
}
