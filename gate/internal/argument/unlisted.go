package argument

import (
	"bytes"
	"slices"
	"strings"

	"github.com/mcpgate/mcpgate/internal/lexicon"
	"github.com/mcpgate/mcpgate/internal/wire"
)

func isBoolean(v wire.JSON) bool { return v.Kind() == 't' || v.Kind() == 'f' }

func isWord(v wire.JSON) bool {
	const longest, letters = 128, "abcdefghijklmnopqrstuvwxyz0123456789_-"
	return v.Kind() == '"' && len(v) <= longest && strings.Trim(strings.ToLower(v.Text()), letters) == ""
}

// WithoutClientKeys leaves out what a client has added for itself, unless the schema knows the key.
func (t *Traits) WithoutClientKeys(arguments wire.JSON) wire.JSON {
	for _, row := range &clientKeys {
		if !bytes.Contains(arguments, []byte(row.key)) {
			continue
		}
		if _, known := t.fields[row.key]; !known && row.harmless(arguments.Get(row.key)) {
			arguments = arguments.Without(row.key)
		}
	}
	return arguments
}

// Unlisted reports whether the schema lists arguments, but not this one.
func (t *Traits) Unlisted(key string) bool {
	_, listed := t.listed[key]
	return !listed && len(t.listed) > 0
}

// unlistedRole takes a top-level argument that the schema does not list at its name, whatever the tool claims to do.
func (t *Traits) unlistedRole(key string, role Role) Role {
	if t.Unlisted(key) && (role.Kind == Unknown || role.Kind == Text) && lexicon.CommandNames.Has(lexicon.Normalize(key)) {
		role.Kind = Shell
	}
	return role
}

// MayLower reports whether an argument of the kind can show that a call only reads.
func MayLower(kind Kind) bool {
	return slices.Contains([]Kind{SQL, MaybeSQL, GraphQL, Mongo, Redis, Shell, Scripts, Args, Method}, kind)
}
