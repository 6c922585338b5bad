package inspect

import (
	"fmt"
	"slices"
	"strings"

	"github.com/mcpgate/mcpgate/annotations"
	"github.com/mcpgate/mcpgate/gate/internal/address"
	"github.com/mcpgate/mcpgate/gate/internal/argument"
	"github.com/mcpgate/mcpgate/internal/files"
	"github.com/mcpgate/mcpgate/internal/wire"
)

// object hands each member to the inspector for its kind.
func (in *inspection) object(object wire.JSON, outer argument.Role, dirs []string, depth int) {
	var beside siblings
	if in.tool.Traits.HasWorkdir || depth > 0 || len(in.tool.Kinds) > 0 {
		dirs = in.workdir(object, dirs, depth)
	}
	for key, value := range object.Members() {
		if depth == 0 {
			in.argument = key
		}
		role := in.role(key, depth)
		role.Source = role.Source || outer.Source
		role.Output = role.Output || outer.Output && !role.Source
		if role.Kind == argument.Unknown && outer.Kind == argument.Recipient && strings.EqualFold(key, "address") {
			role.Kind = argument.Recipient
		}
		if role.Kind == argument.Unknown && outer.Kind == argument.Action && strings.EqualFold(key, "type") {
			role.Kind = argument.Action
		}
		if !beside.collect(role.Kind, key, value, in.argument) {
			in.value(key, value, role, dirs, depth)
		}
	}
	if beside.any {
		in.together(&beside, dirs, depth)
	}
}

// defaults reads the actions that the schema chooses where a call does not.
func (in *inspection) defaults(args wire.JSON) {
	for _, key := range in.tool.Traits.Defaulted {
		if role := in.role(key, 0); role.Kind == argument.Action && args.Get(key) == nil {
			in.argument = key
			in.action(role.Default, role, 0)
		}
	}
}

func (in *inspection) role(key string, depth int) argument.Role {
	role := in.tool.Traits.Role(key, depth == 0)
	if kind, set := in.tool.Kinds[key]; set {
		role.Kind, role.Configured, role.Harmless = kind, true, kind == argument.Text
	}
	return role
}

func (in *inspection) value(key string, value wire.JSON, role argument.Role, dirs []string, depth int) {
	if in.stop != nil || role.Configured && role.Kind == argument.Text {
		return
	}
	if depth > maxDepth {
		in.refuseSize(fmt.Sprintf("The arguments are nested more than %d deep.", maxDepth))
		return
	}
	switch value.Kind() {
	case '{':
		before := in.unexplained
		in.object(value, role, dirs, depth+1)
		in.unexplained = in.unexplained && (before || !role.Harmless)
	case '[':
		for element := range value.Elements() {
			in.value(key, element, role, dirs, depth+1)
		}
	case 't':
		in.unexplained = in.unexplained || !role.Harmless
		in.dryRun = in.dryRun || depth == 0 && key != "" && key == in.tool.Traits.DryRun
		if class := in.tool.Traits.Switches(key); class != "" && depth == 0 {
			in.raise(class, "The flag "+Quote(key)+" is set, so the call "+flagEffect(class)+".")
		} else if in.tool.Own.Class == annotations.WriteLocal && argument.Overrides(key) {
			in.addRaised(Part{Risk: ClassRisk(annotations.WriteLocal, "The flag "+Quote(key)+" is set, so it is no ordinary write."), Forced: true})
		}
	case '"':
		in.worded = in.worded || role.Kind != argument.Action
		// Git would take a revision or path that starts with a dash for a flag.
		in.unexplained = in.unexplained || in.tool.Traits.Resets && strings.HasPrefix(value.Text(), "-")
		if len(value) > len(`""`) {
			in.text(value, role, dirs, depth)
		}
	}
}

func (in *inspection) text(value wire.JSON, role argument.Role, dirs []string, depth int) {
	if role.MaybeFile && role.Kind == argument.Unknown && len(value) <= maxPath && argument.LooksLikeFile(value.Text()) {
		role.Kind = argument.Path
	}
	if role.Kind == argument.Unknown || role.Kind == argument.Text {
		in.unexplained = in.unexplained || !role.Harmless
		in.unnamed(value, role, dirs)
		return
	}
	text, ok := in.bounded(value)
	if !ok {
		return
	}
	switch role.Kind {
	case argument.SQL, argument.MaybeSQL:
		in.sql(text, role)
	case argument.Path, argument.Workdir:
		in.path(text, role, dirs, false)
	case argument.URL:
		in.url(text, role, dirs)
	case argument.Method:
		in.method(text)
	case argument.Route:
		in.route(text, role, dirs)
	case argument.Action:
		in.action(text, role, depth)
	case argument.Condition:
		in.unexplained = true
		in.conditions = append(in.conditions, member{argument: in.argument, value: value})
	case argument.Subject:
		if argument.NamesSecrets(text) {
			in.raise(annotations.SecuritySensitive, "It selects secrets.")
		}
	case argument.Recipient:
		in.recipient(text, role, dirs)
	}
}

// unnamed reads a value whose name says nothing, if it is plainly a place.
func (in *inspection) unnamed(value wire.JSON, role argument.Role, dirs []string) {
	const longestPlace = 4096
	if class := in.tool.Own.Class; class == annotations.ProcessExecution || class == annotations.NetworkOpenWorld {
		if g := in.tool.Guard; len(g.console) > 0 && g.mentionsConsole(value.Text()) {
			in.forbid(reachesConsole)
		}
	}
	if role.Kind == argument.Text || len(value) > longestPlace || !slices.ContainsFunc(value, func(c byte) bool { return c == '/' || c == '\\' || c == '.' }) {
		return
	}
	text := value.Text()
	switch {
	case files.LooksLikePath(text), in.tool.Traits.Files && !strings.ContainsAny(text, " \n:"):
		in.path(text, role, dirs, true)
	case address.Scheme(text) != "" && strings.Contains(text, "://") && !strings.ContainsAny(text, " \n"):
		in.contact(address.Parse(text), &in.targets)
	}
}

// bounded returns a string's text, unless it is too long to inspect.
func (in *inspection) bounded(value wire.JSON) (string, bool) {
	text := value.Text()
	if len(text) > maxArgument {
		in.notUnderstood("It is over 1 MiB, which is too long to inspect.")
		return "", false
	}
	return text, true
}
