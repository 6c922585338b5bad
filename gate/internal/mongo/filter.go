package mongo

import (
	"bytes"
	"strings"

	"github.com/mcpgate/mcpgate/internal/wire"
)

// MatchesAll reports whether a filter is absent, empty or plainly true of every
// document. It knows Elasticsearch's spellings too.
func MatchesAll(filter wire.JSON) bool {
	if filter.Kind() == '"' && strings.TrimSpace(filter.Text()) != "" {
		if filter = Parse(filter.Text()); filter == nil {
			return false
		}
	}
	return matchesAll(filter, 0)
}

func matchesAll(filter wire.JSON, depth int) bool {
	if depth > maxDepth {
		return false
	}
	for element := range filter.Elements() {
		if !matchesAll(element, depth+1) {
			return false
		}
	}
	for key, value := range filter.Members() {
		if !alwaysHolds(key, value, depth+1) {
			return false
		}
	}
	kind := filter.Kind()
	return kind == '{' || kind == '[' || depth == 0 && (kind == 0 || kind == 'n' || kind == '"')
}

func alwaysHolds(key string, value wire.JSON, depth int) bool {
	switch {
	case inertKeys.Has(key):
		return true
	case groupingKeys.Has(key):
		return matchesAll(value, depth)
	case key == "$or":
		for choice := range value.Elements() {
			if matchesAll(choice, depth) {
				return true
			}
		}
		return false
	case key == "$expr": // which is constant if it names no field
		return isOn(value) && !namesField(value, depth)
	case key == "$where":
		return !bytes.Contains(value, []byte("this")) && !bytes.Contains(value, []byte("obj"))
	}
	tests := 0
	for operator, operand := range value.Members() {
		if tests++; !passesAny(key, operator, operand) {
			return false
		}
	}
	return tests > 0
}

// passesAny reports whether a test of a field leaves out no document, or only those that it lists by ID.
func passesAny(field, operator string, operand wire.JSON) bool {
	switch operator {
	case "$exists":
		return field == "_id" && isOn(operand)
	case "$ne", "$type":
		return field == "_id"
	case "$nin":
		return field == "_id" || len(bytes.Trim(operand, "[] \t\r\n")) == 0
	case "$gt", "$gte":
		return operand.Get("$minKey") != nil || field == "_id" && operand.Is("")
	case "$regex":
		return operand.Kind() == '"' && strings.Trim(operand.Text(), "^$.*+") == "" && operand.Text() != "^$"
	}
	return operator == "$options"
}

func namesField(expression wire.JSON, depth int) bool {
	found := depth > maxDepth || strings.HasPrefix(expression.Text(), "$")
	for _, value := range expression.Members() {
		found = found || namesField(value, depth+1)
	}
	for value := range expression.Elements() {
		found = found || namesField(value, depth+1)
	}
	return found
}
