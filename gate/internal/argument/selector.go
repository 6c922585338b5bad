package argument

import (
	"slices"
	"strings"

	"github.com/mcpgate/mcpgate/annotations"
	"github.com/mcpgate/mcpgate/internal/lexicon"
	"github.com/mcpgate/mcpgate/internal/wire"
)

// ClassOfAction returns the class that an action's value selects, or "" if its words
// do not say.
func ClassOfAction(value string) annotations.Class {
	words := lexicon.Split(value)
	switch {
	case len(words) == 0:
		return ""
	case NamesSecrets(words):
		return annotations.SecuritySensitive
	}
	for _, row := range classesByAction {
		if slices.ContainsFunc(words, func(word string) bool { return lexicon.VerbOf(word).Selects == row.action }) {
			return row.class
		}
	}
	if len(words) > 1 && bulkWords.Has(words[0]) {
		words = words[1:]
	}
	reports := analysingVerbs.Has(words[0]) && reportWords.HasAny(words)
	if (reports || lexicon.VerbOf(words[0]).Selects == lexicon.Read) && !lexicon.Joining.HasAny(words) && !hasAct(value) {
		return annotations.ReadOnly
	}
	return ""
}

// OnlyReads reports whether a reading action is plain enough to stand for a tool
// that would otherwise be of the given class.
func (t *Traits) OnlyReads(action string, role Role, class annotations.Class) bool {
	words := lexicon.Split(action)
	mayBeSecret := t.holdsKeys || lexicon.MaybeSecretSubjects.HasAny(words)
	switch class {
	case annotations.SecuritySensitive:
		return false
	case annotations.ProcessExecution, annotations.NetworkOpenWorld: // to these, "get" may be a fetch
		return role.Configured || listingVerbs.Has(words[0]) && !mayBeSecret
	case annotations.Communication, annotations.Financial, annotations.IdentityAccess, annotations.PrivilegedAdmin:
		return plainReadVerbs.Has(words[0]) && !mayBeSecret
	}
	return !slices.Contains(role.Choices, undoingPrefix+action) // beside "unread", "read" is a mark
}

// KeepsFiles reports whether an action is a git reset that discards no work.
func (t *Traits) KeepsFiles(action string, role Role) bool {
	return t.Resets && gentleResets.Has(action) && slices.Contains(role.Choices, action)
}

// NamesSecrets reports whether the words of a kind of object, such as "Secret", say that it holds secrets.
func NamesSecrets(words []string) bool {
	for i := 1; i < len(words); i++ {
		if lexicon.SecretSubjects.Has(words[i-1] + "_" + strings.TrimSuffix(words[i], pluralSuffix)) {
			return true
		}
	}
	return lexicon.SecretSubjects.HasAny(words)
}

// ClassOfFlag returns the class that setting a flag to true gives a call, or "".
func (t *Traits) ClassOfFlag(flag string) annotations.Class {
	name := lexicon.Normalize(flag)
	switch {
	case elevatingFlags.Has(name):
		return annotations.PrivilegedAdmin
	case discardingFlags.Has(name) && (!t.Filters || DeletingFlags.Has(name)), (t.pushes || t.ChecksOut) && !t.Filters && forcingFlags.Has(name):
		return annotations.Destructive
	case t.MayRead() && (lexicon.ChangingFlags.Has(name) || namesAct(flag)):
		return annotations.WriteInternal
	case (t.database || t.SQL) && !t.low && !t.Runs && emptyingVerbs.Match(name, strings.HasPrefix):
		return annotations.Destructive
	}
	return ""
}

// MayRead reports whether a call of the tool can be low whatever is nested in its arguments.
func (t *Traits) MayRead() bool { return t.low || t.HTTP || t.ServiceKey != "" }

// namesAct finds a flag such as deleteAfterRead. Milder verbs, as in add_line_numbers, are about the result.
func namesAct(flag string) bool {
	verb := lexicon.AppendName(make(lexicon.Words, 0, 8), flag).At(0)
	return isAct(verb) && verb.Action >= lexicon.Publish && verb.Action != lexicon.Remove && !verb.In(shorteningVerbs)
}

// LeavesToSQL reports whether an action only says how to run the SQL beside it.
func (t *Traits) LeavesToSQL(action string, role Role) bool {
	return t.SQL && slices.Contains(role.Choices, action) && (queryActions.Has(strings.ToLower(action)) || t.Runs && countingActions.Match(action, strings.EqualFold))
}

// dryRunFlag finds the flag that makes every call a preview. There is none beside
// an action or text to run, which it may not cover, or a flag that may outrank it.
func (t *Traits) dryRunFlag(properties wire.JSON) (flag string) {
	for key, schema := range properties.Members() {
		role, name := t.listed[key], lexicon.Normalize(key)
		switch {
		case slices.Contains([]Kind{Action, Method, SQL, MaybeSQL, GraphQL, Mongo, Redis, Shell, Scripts, Args}, role.Kind), len(role.Choices) > 0,
			lexicon.ChangingFlags.Has(name), confirmingFlags.Has(name):
			return ""
		case dryRunFlags.Has(name) && isFlag(schema):
			flag = key
		}
	}
	return flag
}
