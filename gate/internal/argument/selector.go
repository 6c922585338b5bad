package argument

import (
	"slices"
	"strings"

	"github.com/mcpgate/mcpgate/annotations"
)

// Selects returns the class that an action's value selects, or "" if its words
// do not say.
func Selects(value string) annotations.Class {
	words := Words(value)
	switch {
	case len(words) == 0:
		return ""
	case namesSecrets(words):
		return annotations.SecuritySensitive
	}
	for _, row := range classesByVerb {
		if has(words, row.verbs) {
			return row.class
		}
	}
	if slices.Contains(readVerbs, words[0]) && !has(words, []string{"and", "or", "then"}) {
		return annotations.ReadOnly
	}
	return ""
}

// Requests returns the class of an HTTP method, or "" if it is not one.
func Requests(method string) annotations.Class {
	switch strings.ToLower(strings.TrimSpace(method)) {
	case "get", "head", "options":
		return annotations.ReadOnly
	case "post", "put", "patch":
		return annotations.WriteInternal
	case "delete":
		return annotations.Destructive
	}
	return ""
}

// NamesSecrets reports whether a kind of object, such as "Secret", holds secrets.
func NamesSecrets(subject string) bool { return namesSecrets(Words(subject)) }

func namesSecrets(words []string) bool {
	for i := 1; i < len(words); i++ {
		if slices.Contains(secretPairs, words[i-1]+" "+strings.TrimSuffix(words[i], "s")) {
			return true
		}
	}
	return has(words, secretWords)
}

// Switches returns the class that setting a flag to true gives a call, or "".
func (t *Tool) Switches(flag string) annotations.Class {
	name := squash(flag)
	switch {
	case slices.Contains(elevatingFlags, name):
		return annotations.PrivilegedAdmin
	case t.low && slices.Contains(changingFlags, name):
		return annotations.WriteInternal
	case t.Filters && name != "delete":
		return ""
	case slices.Contains(discardingFlags, name), t.Pushes && slices.Contains(forcingFlags, name):
		return annotations.Destructive
	}
	return ""
}
