package argument

import (
	"slices"
	"strings"

	"github.com/mcpgate/mcpgate/annotations"
	"github.com/mcpgate/mcpgate/internal/wire"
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
	if len(words) > 1 && (words[0] == "bulk" || words[0] == "batch") {
		words = words[1:]
	}
	reports := (words[0] == "analyze" || words[0] == "analyse") && has(words, reportWords)
	if (reports || slices.Contains(readVerbs, words[0])) && !has(words, []string{"and", "or", "then"}) {
		return annotations.ReadOnly
	}
	return ""
}

// OnlyLooks reports whether a reading action is plain enough to stand for a tool
// that would otherwise be of the given class.
func (t *Tool) OnlyLooks(action string, role Role, class annotations.Class) bool {
	words := Words(action)
	opensDoors := t.holdsKeys || has(words, keyWords)
	switch class {
	case annotations.SecuritySensitive:
		return false
	case annotations.ProcessExecution, annotations.NetworkOpenWorld: // to these, "get" may be a fetch
		return role.Configured || words[0] == "list" && !opensDoors
	case annotations.Communication, annotations.Financial, annotations.IdentityAccess, annotations.PrivilegedAdmin:
		return slices.Contains(plainReadVerbs, words[0]) && !opensDoors
	}
	return !slices.Contains(role.Choices, "un"+action) // beside "unread", "read" is a mark
}

// KeepsFiles reports whether an action is a git reset that discards no work.
func (t *Tool) KeepsFiles(action string, role Role) bool {
	return t.Resets && slices.Contains(gentleResets, action) && slices.Contains(role.Choices, action)
}

// Rewrites reports whether an action updates or deletes the rows that a Condition picks.
func Rewrites(action string) bool { return has(Words(action), rewritingVerbs) }

// Overrides reports whether a flag, when true, sets a safeguard aside.
func Overrides(flag string) bool { return slices.Contains(overridingFlags, Squash(flag)) }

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
	name := Squash(flag)
	switch {
	case slices.Contains(elevatingFlags, name):
		return annotations.PrivilegedAdmin
	case t.low && slices.Contains(changingFlags, name):
		return annotations.WriteInternal
	case t.Filters && name != "delete":
		return ""
	case slices.Contains(discardingFlags, name), (t.Pushes || t.checksOut) && slices.Contains(forcingFlags, name):
		return annotations.Destructive
	case (t.database || t.SQL) && !t.low && !t.Runs && slices.ContainsFunc(emptyingVerbs, func(verb string) bool { return strings.HasPrefix(name, verb) }):
		return annotations.Destructive
	}
	return ""
}

func (t *Tool) decidesByDefault(role Role) bool {
	if role.Kind != Action || !slices.Contains(role.Choices, role.Default) {
		return false
	}
	class := Selects(role.Default)
	return class == annotations.ReadOnly && !t.Runs || class.Level() == annotations.Critical || t.KeepsFiles(role.Default, role)
}

// LeavesToSQL reports whether an action only says how to run the SQL beside it.
func (t *Tool) LeavesToSQL(action string, role Role) bool {
	return t.SQL && slices.Contains(role.Choices, action) && (slices.Contains(queryActions, strings.ToLower(action)) || t.Runs && strings.EqualFold(action, "count"))
}

// dryRunFlag finds the flag that makes every call a preview. There is none beside
// an action or text to run, which it may not cover, or a flag that may outrank it.
func (t *Tool) dryRunFlag(properties wire.JSON) (flag string) {
	for key, schema := range properties.Members() {
		role, name := t.listed[key], Squash(key)
		switch {
		case slices.Contains([]Kind{Action, Method, SQL, MaybeSQL, Shell, Scripts, Args}, role.Kind), len(role.Choices) > 0,
			slices.Contains(changingFlags, name), slices.Contains(confirmingFlags, name):
			return ""
		case name == "dryrun" && isFlag(schema):
			flag = key
		}
	}
	return flag
}
