package schema

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/santhosh-tekuri/jsonschema/v6"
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
func inPlace(list []*jsonschema.Schema, schemas ...*jsonschema.Schema) []*jsonschema.Schema {
	for _, s := range schemas {
		if s != nil && !slices.Contains(list, s) {
			list = inPlace(append(list, s), branches(s)...)
		}
	}
	return list
}

// checkCase refuses a key that is a property in another case. A server whose
// parser ignores case would read it, while rules and inspectors would not.
func checkCase(schemas []*jsonschema.Schema, value any, at string) error {
	if len(schemas) == 0 {
		return nil
	}
	switch v := value.(type) {
	case []any:
		var inner []*jsonschema.Schema
		for _, s := range schemas {
			inner = inPlace(inner, items(s)...)
		}
		for _, element := range v {
			if err := checkCase(inner, element, at); err != nil {
				return err
			}
		}
	case map[string]any:
		for _, key := range slices.Sorted(maps.Keys(v)) {
			if err := checkMemberCase(schemas, key, v[key], at); err != nil {
				return err
			}
		}
	}
	return nil
}

func checkMemberCase(schemas []*jsonschema.Schema, key string, value any, at string) error {
	var inner []*jsonschema.Schema
	for _, s := range schemas {
		inner = inPlace(inner, s.Properties[key])
	}
	if len(inner) == 0 {
		for _, name := range listed(schemas) {
			if strings.EqualFold(name, key) {
				return fmt.Errorf("%s must be spelled %s", short(at+key), short(at+name))
			}
		}
		for _, s := range schemas {
			inner = inPlace(inner, otherMembers(s)...)
		}
	}
	return checkCase(inner, value, at+key+".")
}

func listed(schemas []*jsonschema.Schema) []string {
	var names []string
	for _, s := range schemas {
		names = slices.AppendSeq(names, maps.Keys(s.Properties))
	}
	slices.Sort(names)
	return slices.Compact(names)
}

// checkListed refuses a top-level argument that the schema does not list,
// unless it lists none or allows others in so many words.
func checkListed(schemas []*jsonschema.Schema, value any) error {
	object, _ := value.(map[string]any)
	names := listed(schemas)
	if len(names) == 0 {
		return nil
	}
	for _, key := range slices.Sorted(maps.Keys(object)) {
		admits := func(s *jsonschema.Schema) bool { return admitsUnlisted(s, key) }
		if !slices.Contains(names, key) && !slices.ContainsFunc(schemas, admits) {
			return fmt.Errorf("there is no argument %s; the arguments are %s", short(key), shortList(names))
		}
	}
	return nil
}

func admitsUnlisted(s *jsonschema.Schema, key string) bool {
	for pattern := range s.PatternProperties {
		if pattern.MatchString(key) {
			return true
		}
	}
	rest := s.UnevaluatedProperties
	return s.AdditionalProperties != nil && s.AdditionalProperties != false ||
		rest != nil && (rest.Bool == nil || *rest.Bool) || slices.Contains(s.Required, key)
}
