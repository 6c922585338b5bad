package inspect

import (
	"slices"
	"strings"

	"github.com/mcpgate/mcpgate/gate/internal/argument"
	"github.com/mcpgate/mcpgate/internal/files"
)

// refOrPath settles the role of an argument that may name a ref. Its Ref stays set only if it does.
func (in *inspection) refOrPath(text string, role argument.Role, dirs []string) argument.Role {
	switch {
	case role.Configured:
	case in.isRef(text, role, dirs):
		role.Kind = argument.Unknown
		return role
	case in.tool.Traits.ChecksOut && role.Ref == argument.RefOrPath && !strings.Contains(text, ":"):
		role.Kind = argument.Path
	}
	role.Ref = argument.NoRef
	return role
}

// isRef reports whether text is a branch, tag or commit and no path, though it may look like one.
// Git takes a file where it finds no ref of that name.
func (in *inspection) isRef(text string, role argument.Role, dirs []string) bool {
	switch {
	case len(text) > maxPath || !isRevision(text):
		return false
	case in.newBranch:
		return true
	case in.disk == nil:
		return role.Ref == argument.OnlyRef
	case role.Ref == argument.OnlyRef && !strings.ContainsAny(text, "/.") && !files.IsSecret(text): // a branch may be called as a folder is
		return true
	}
	return !in.contents().Exists(in.place(text, dirs))
}

// isRevision reports whether text is the name of a ref, with any ~2 or @{1}, or a range of two.
func isRevision(text string) bool {
	from, to, isRange := strings.Cut(text, "..")
	return isRefName(from) && (!isRange || isRefName(strings.TrimPrefix(to, ".")))
}

// isRefName is a little stricter than git check-ref-format, to leave out what a server may expand.
func isRefName(text string) bool {
	if i := strings.IndexAny(text, "~^@"); i > 0 && strings.Trim(text[i:], "~^@{}0123456789") == "" {
		text = text[:i]
	}
	return !strings.ContainsAny(text, " \t\r\n~^:?*[{\\$%\"'") && !strings.Contains(text, "..") &&
		!slices.ContainsFunc(strings.Split(text, "/"), func(step string) bool { return step == "" || step[0] == '.' })
}
