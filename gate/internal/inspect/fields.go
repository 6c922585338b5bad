package inspect

import (
	"bytes"
	"slices"
	"strings"

	"github.com/mcpgate/mcpgate/annotations"
	"github.com/mcpgate/mcpgate/gate/internal/argument"
	"github.com/mcpgate/mcpgate/gate/internal/mongo"
	"github.com/mcpgate/mcpgate/gate/internal/query"
	"github.com/mcpgate/mcpgate/internal/wire"
)

// isOpen reports whether a value may name a field or give one. It spares most reads a second pass.
func (in *inspection) isOpen(value wire.JSON, role argument.Role) bool {
	switch traits := in.tool.Traits; {
	case role.Selects, role.Narrows, mayHoldMore(value), bytes.HasPrefix(value, []byte(`"$.`)):
		return true
	case role.Kind == argument.Path:
		return traits.HasRecords()
	case in.tool.Own.Level == annotations.Low: // whose plain text is looked at by unnamed
		return !role.Numeric && (value.Kind() != '"' || role.Kind == argument.Mongo)
	}
	return role.Kind != argument.SQL
}

// judgeFields reads the arguments once more, now that it is known whether the call reads or writes.
// Servers have too many names for their arguments to list, so every value counts unless its role excuses it.
func (in *inspection) judgeFields(arguments wire.JSON) {
	traits, own := in.tool.Traits, in.tool.Own
	changes := func(c annotations.Class) bool {
		return c == annotations.WriteInternal || c == annotations.WriteExternal
	}
	reads := own.Level == annotations.Low || traits.Finds || slices.ContainsFunc(in.exact, func(p Part) bool { return p.Level == annotations.Low })
	writes := in.sends || slices.ContainsFunc(in.exact, func(p Part) bool { return changes(p.Class) }) ||
		len(in.exact) == 0 && (changes(own.Class) || traits.Changes && own.Class != annotations.WriteLocal)
	for key, value := range arguments.Members() {
		var r query.Report
		role := in.role(key, 0)
		if reads && !traits.Structural {
			in.eachField(&r, key, value, role, 0, false)
		}
		if writes {
			in.eachField(&r, key, value, role, 0, true)
		}
		in.argument = key
		in.raiseByQuery(r)
	}
}

// eachField judges a value and all in it as written or as read, also where it is sent as text.
func (in *inspection) eachField(r *query.Report, key string, value wire.JSON, role argument.Role, depth int, written bool) {
	traits := in.tool.Traits
	if mayHoldMore(value) && (!role.Content || !traits.Files) && (role.Kind != argument.Text || role.Query || role.Narrows || traits.HTTP) {
		if literal := mongo.Parse(value.Text()); literal != nil {
			value = literal
		}
		value = parsed(value) // which may be too long for that
	}
	if depth > maxDepth || role.Configured && role.Kind == argument.Text ||
		written && !in.stored(r, key, value, role, depth) || !written && !in.shown(r, key, value, role) {
		return
	}
	for inner, value := range value.Members() {
		below := in.role(inner, depth+1).Inside(role, inner)
		below.Narrows = below.Narrows || role.Kind == argument.Mongo
		in.eachField(r, inner, value, below, depth+1, written)
	}
	for element := range value.Elements() {
		in.eachField(r, key, element, role, depth+1, written)
	}
}

// shown finds the secrets that a read names. It is sure of them where the role is to select, and else in doubt.
// Like stored, it reports whether to look inside the value.
func (in *inspection) shown(r *query.Report, key string, value wire.JSON, role argument.Role) bool {
	names := value.Text()
	if value.Kind() == 't' || string(value) == "1" && !role.Numeric { // as in a projection
		if names = key; role.Narrows && !role.Selects {
			return false
		}
	}
	switch {
	case role.Kind == argument.Exclusion, key == "$unset":
		return false
	case role.Selects, strings.HasPrefix(names, "$."):
		r.Show(names)
	case in.tool.Traits.MayName(role, names):
		r.Mention(names)
	}
	return true
}

// stored finds the fields that make a write critical. MongoDB's documents have been read by their own inspector.
func (in *inspection) stored(r *query.Report, key string, value wire.JSON, role argument.Role, depth int) bool {
	if role.Kind == argument.Mongo || argument.IsFilter(key) {
		return false
	}
	r.Store(in.tool.Traits.Writes(depth, in.rewrites), key, string(value[:min(len(value), 32)]))
	return true
}
