package inspect

import (
	"bytes"
	"cmp"
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"unicode"

	"github.com/mcpgate/mcpgate/annotations"
	"github.com/mcpgate/mcpgate/gate/internal/address"
	"github.com/mcpgate/mcpgate/gate/internal/argument"
	"github.com/mcpgate/mcpgate/internal/lexicon"
	"github.com/mcpgate/mcpgate/internal/wire"
)

// object hands each member to the inspector for its kind.
func (in *inspection) object(object wire.JSON, outer argument.Role, dirs []string, depth int) {
	var commands, redis, others []member
	around, first := in.context, len(in.files)
	if in.tool.Traits.HasContext || depth > 0 || len(in.tool.Kinds) > 0 {
		dirs = in.readContext(object, dirs, depth)
	}
	in.context.nested = depth > 0
	context := in.context
	for key, value := range object.Members() {
		role := in.role(key, depth).Inside(outer, key)
		if depth == 0 {
			if in.argument = key; in.tool.Traits.Unlisted(key) && !role.Configured {
				in.left.unlisted = cmp.Or(in.left.unlisted, key, " ")
				in.unexplained = in.unexplained || argument.MayLower(role.Kind) // the server may not heed it
			}
		}
		in.unexplained = in.unexplained || argument.IsWordsAsText(role.Kind, value)
		// A folder is not below itself.
		if in.context = context; context.isParent(key) {
			in.context.parents, in.context.based = around.parents, around.based
		}
		switch m := (member{role.Kind, key, in.argument, value}); {
		case depth > 0 && in.key(key, role, outer, dirs) && value.Kind() == '"':
			in.entry(value, dirs)
		case m.kind == argument.Shell, m.kind == argument.Scripts:
			commands = append(commands, m)
		case m.kind == argument.Redis, m.kind == argument.Key:
			redis = append(redis, m)
		case m.kind == argument.Args, m.kind == argument.Stdin, m.kind == argument.Env:
			others = append(others, m)
		default:
			in.value(key, value, role, dirs, depth)
		}
	}
	in.context = context
	if len(redis) > 0 {
		others = in.redis(redis, others, dirs, depth)
	}
	in.commands(commands, others, dirs, depth)
	if (context.removes || context.copies) && !in.tool.Traits.Packs {
		in.transfer(in.files[first:])
	}
	in.context = around
}

// key reads a key that is data, as in a map from paths to contents, and reports whether it is a path.
func (in *inspection) key(key string, role, outer argument.Role, dirs []string) bool {
	in.operator(key)
	if key == "" || in.Stop != nil || in.tool.Traits.IsField(key, role) {
		return false
	}
	switch outer.Kind {
	case argument.Path:
		in.path(key, outer, dirs, false)
		return true
	case argument.Host:
		in.hosts(key)
	case argument.URL:
		in.url(key, outer, dirs)
	case argument.Recipient:
		in.recipient(key, outer, dirs)
	case argument.Unknown, argument.Text, argument.Patch:
		in.guess(key, argument.Role{Source: outer.Source, Output: outer.Output, Harmless: outer.Harmless}, dirs)
	}
	return false
}

// entry reads the text that a path maps to: its new name, or else its content.
func (in *inspection) entry(value wire.JSON, dirs []string) {
	in.unexplained = true
	if first := len(in.files) - 1; first >= 0 && (in.context.removes || in.context.copies) {
		in.path(value.Text(), argument.Role{Kind: argument.Path, Output: true}, dirs, false)
		in.transfer(in.files[first:])
	}
}

func (in *inspection) role(key string, depth int) argument.Role {
	const mostRemembered = 1000
	role, known := in.nested[key]
	if depth == 0 || !known {
		role = in.tool.Traits.Role(key, depth == 0)
	}
	if depth > 0 && !known && len(in.nested) < mostRemembered {
		if in.nested == nil {
			in.nested = map[string]argument.Role{}
		}
		in.nested[key] = role
	}
	if depth == 0 && in.post.explained && key == in.post.body {
		role.Narrows, role.Harmless, role.Query = true, true, true
	}
	if depth == 0 && in.readsService {
		if traits := in.tool.Traits; key == traits.OperationKey || key == traits.ServiceKey {
			role.Kind, role.Harmless = argument.Text, true
		} else if lexicon.ParamOf(key)&lexicon.ParamArguments != 0 || argument.BodyNames.Has(lexicon.Normalize(key)) {
			role.Narrows, role.Harmless = true, true
		}
	}
	if kind, set := in.tool.Kinds[key]; set {
		role.Kind, role.Configured, role.Harmless = kind, true, kind == argument.Text
	}
	return role
}

func (in *inspection) value(key string, value wire.JSON, role argument.Role, dirs []string, depth int) {
	if in.Stop != nil || role.Configured && role.Kind == argument.Text {
		return
	}
	if depth > maxDepth {
		in.refuseSize(fmt.Sprintf("The arguments are nested more than %d deep.", maxDepth))
		return
	}
	in.open = in.open || in.isOpen(value, role)
	if in.tool.Traits.Expires && argument.ExpiresAtOnce(key, string(value)) {
		in.raise(annotations.Destructive, "It is a time that has passed, so the call deletes at once.")
	}
	if kind := value.Kind(); role.Kind == argument.Mongo && (kind == '{' || kind == '[' || kind == '"') {
		in.mongo(key, value, role)
		return
	}
	switch value.Kind() {
	case '{':
		// Beside a query, even an object of numbers may be an update.
		in.unexplained = in.unexplained || depth == 0 && !role.Harmless && len(value) > len("{}") && role.Kind == argument.Unknown && len(in.tool.Traits.Languages) > 0
		before := in.unexplained
		in.object(value, role, dirs, depth+1)
		in.unexplained = in.unexplained && (before || !role.Harmless)
	case '[':
		role.Plural = false // it is a list already
		for element := range value.Elements() {
			if depth == 0 && argument.DeletingFlags.Has(key) {
				in.raise(annotations.Destructive, "It lists what to delete.")
			}
			in.value(key, element, role, dirs, depth+1)
		}
	case 't':
		in.unexplained = in.unexplained || !role.Harmless
		in.dryRun = in.dryRun || depth == 0 && key != "" && key == in.tool.Traits.DryRun
		in.flag(key, role, depth)
	case '"':
		in.hasText = in.hasText || role.Kind != argument.Action
		if in.tool.Traits.Git || in.tool.Traits.Resets {
			in.gitOperand(value.Text(), role)
		}
		if len(value) > len(`""`) && !in.coerced(key, value, role, dirs, depth) {
			in.text(value, role, dirs, depth)
		}
	case 'f', 'n', 0:
	default: // a number may be taken for text, or for true
		if role.Kind == argument.Path || role.Kind == argument.Host {
			in.text(wire.Quote(string(value)), role, dirs, depth)
		} else if !role.Numeric && string(value) != "0" {
			in.flag(key, role, depth)
		}
	}
}

// gitOperand finds a revision or path that git would take for a flag, such as --output=FILE.
func (in *inspection) gitOperand(text string, role argument.Role) {
	name := strings.TrimLeft(text, "-")
	if (role.Kind == argument.Unknown || role.Kind == argument.Path) && name != text && name != "" && unicode.IsLetter(rune(name[0])) && !slices.Contains(role.Choices, text) {
		in.notUnderstood("It starts with a dash, so git may take it for a flag.")
	}
}

// flag reads a switch that is on.
func (in *inspection) flag(key string, role argument.Role, depth int) {
	in.rewritesMany = in.rewritesMany || in.tool.Traits.WidensToMany(key)
	if class := in.tool.Traits.ClassOfFlag(key); class != "" && (depth == 0 || !role.Narrows && in.tool.Traits.MayRead()) {
		in.raise(class, "The flag "+Quote(key)+" is set, so the call "+flagEffect(class)+".")
	} else if in.tool.Own.Class == annotations.WriteLocal && argument.OverridingFlags.Has(lexicon.Normalize(key)) {
		in.addRaised(Part{Risk: ClassRisk(annotations.WriteLocal, "The flag "+Quote(key)+" is set, so it is no ordinary write."), Forced: true, Effect: in.effectOf(annotations.WriteLocal)})
	}
}

// coerced reads text as the flag, list or object that a server may turn it into.
// It reports whether that leaves nothing to read in it as text.
func (in *inspection) coerced(key string, value wire.JSON, role argument.Role, dirs []string, depth int) bool {
	if len(value) <= len(`"true"`) && lexicon.LaxTrue.Has(strings.ToLower(value.Text())) {
		in.flag(key, role, depth)
	}
	if role.Kind == argument.Text && !role.Query || role.Content || !mayHoldMore(value) {
		return false
	}
	inner := wire.JSON(strings.TrimSpace(value.Text()))
	if kind := inner.Kind(); kind != '{' && kind != '[' || !json.Valid(inner) {
		return false
	}
	in.unexplained = in.unexplained || !role.Harmless
	in.value(key, inner, role, dirs, depth+1)
	return role.Kind == argument.Unknown || role.Kind == argument.Host
}

// mayHoldMore reports whether a value is text that may spell a list or an object.
func mayHoldMore(value wire.JSON) bool {
	return value.Kind() == '"' && bytes.ContainsAny(bytes.TrimLeft(value[1:], " ")[:1], `[{\`)
}

func (in *inspection) text(value wire.JSON, role argument.Role, dirs []string, depth int) {
	if role.MaybeFile && role.Kind == argument.Unknown && len(value) <= maxPath && argument.LooksLikeFile(value.Text()) {
		role.Kind = argument.Path
	}
	if role.Ref != argument.NoRef {
		role = in.refOrPath(value.Text(), role, dirs)
	}
	if role.Query && role.Kind != argument.GraphQL {
		in.queryText(value.Text())
		if role.Kind != argument.SQL && (depth == 0 || !role.Narrows) {
			in.anyLanguage(value.Text())
		}
	}
	if len(value) < 64 && role.Kind != argument.Text && bytes.Contains(value, []byte("system")) && argument.AccountCollections.Has(value.Text()) {
		in.raise(annotations.SecuritySensitive, "It names the collection of a database's logins.")
	}
	switch role.Kind {
	case argument.MaybeHost:
		if role.Kind = argument.Unknown; address.LooksLikeHost(value.Text()) {
			role.Kind = argument.Host
		}
	case argument.Table:
		if in.tool.Traits.ReadsRows {
			in.judgeRows(value.Text())
		}
		role.Kind = argument.Unknown
	case argument.Patch:
		if role.Kind = argument.Text; !in.tool.onlyReads() && in.patch(value.Text(), dirs) {
			in.unexplained = true
			return
		}
	}
	if role.Kind == argument.Unknown || role.Kind == argument.Text {
		in.unexplained = in.unexplained || !role.Harmless
		in.unnamed(value, role, dirs)
	} else if text := value.Text(); in.fits(text) {
		in.named(text, role, dirs, depth)
		if role.Plural && strings.ContainsAny(text, listSeparators) {
			in.listed(text, role, dirs)
		}
	}
}

const listSeparators = ",; \n"

// listed reads text as the list of paths or URLs that its argument's name promises.
func (in *inspection) listed(text string, role argument.Role, dirs []string) {
	for item := range strings.FieldsFuncSeq(text, func(r rune) bool { return strings.ContainsRune(listSeparators, r) }) {
		if role.Kind == argument.Path {
			in.path(item, role, dirs, true)
		} else if role.Kind == argument.URL && strings.Contains(item, "://") {
			in.url(item, role, dirs)
		}
	}
}

// named reads text whose kind is known.
func (in *inspection) named(text string, role argument.Role, dirs []string, depth int) {
	switch role.Kind {
	case argument.SQL, argument.MaybeSQL:
		if role.Kind == argument.SQL || !in.oneOfSeveral(text) {
			in.sql(text, role)
		}
	case argument.GraphQL:
		in.graphQL(text, role)
	case argument.Path, argument.Workdir:
		in.path(text, role, dirs, false)
	case argument.Filter:
		in.filter(text, dirs)
	case argument.Exclusion:
		in.unexplained, in.excludes = true, true
	case argument.URL:
		in.url(text, role, dirs)
	case argument.Host:
		in.hosts(text)
	case argument.Connection:
		in.connection(text, role, dirs)
	case argument.Method:
		in.method(text)
	case argument.Route:
		in.route(text, role, dirs)
	case argument.Action:
		in.action(text, role, depth)
	case argument.Condition:
		in.unexplained = true
		in.conditions = append(in.conditions, member{argument: in.argument, value: wire.Quote(text)})
	case argument.Subject:
		if argument.NamesSecrets(lexicon.Split(text)) {
			in.raise(annotations.SecuritySensitive, "It selects secrets.")
		}
	case argument.Recipient:
		in.recipient(text, role, dirs)
	}
}

// fits reports whether text is short enough to inspect.
func (in *inspection) fits(text string) bool {
	if len(text) > maxArgument {
		in.notUnderstood("It is over 1 MiB, which is too long to inspect.")
	}
	return len(text) <= maxArgument
}
