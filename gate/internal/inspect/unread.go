package inspect

import (
	"cmp"
	"slices"
	"strings"

	"github.com/mcpgate/mcpgate/annotations"
	"github.com/mcpgate/mcpgate/gate/internal/address"
	"github.com/mcpgate/mcpgate/gate/internal/argument"
	"github.com/mcpgate/mcpgate/gate/internal/query"
	"github.com/mcpgate/mcpgate/gate/internal/shell"
	"github.com/mcpgate/mcpgate/internal/files"
	"github.com/mcpgate/mcpgate/internal/wire"
)

// unreadArguments names the first argument of each kind that no inspector has read.
// Whether it could name a target depends on what else the call turns out to hold.
type unreadArguments struct {
	// bulk may hold the names of files, if the call gives only their folder.
	bulk string
	// setting may say how or where a command runs.
	setting string
	// host looks like one, and the call names others.
	host string
	// unlisted is not in the schema, so nothing says what it is for.
	unlisted string
	// text means that some argument has text that is no path, host or command.
	text bool
}

// leaveUnread says why the call's targets are not all known. The first reason stands.
func (in *inspection) leaveUnread(why string) { in.Unread = cmp.Or(in.Unread, why) }

const notListed = "which the tool's schema does not list"

func notRead(key, why string) string {
	return "mcpgate has not read the argument " + Quote(key) + ", " + why + "."
}

// settleUnread decides which unread arguments could name a target.
func (in *inspection) settleUnread() {
	left := &in.left
	unread := func(key, why string) { in.leaveUnread(notRead(key, why)) }
	switch {
	case left.unlisted != "":
		unread(left.unlisted, notListed)
	case left.setting != "" && slices.ContainsFunc(in.exact, func(p Part) bool { return p.Command != nil }):
		unread(left.setting, "which may say how or where the command runs")
	case left.host != "" && len(in.targets) > 0:
		unread(left.host, "which may name another host")
	case left.bulk != "" && in.writesOnlyFolders():
		unread(left.bulk, "which may name files")
	case in.tool.Traits.Unpacks && len(in.files) > 0:
		in.leaveUnread("mcpgate has not read which files the archive holds.")
	}
}

func (in *inspection) writesOnlyFolders() bool {
	folders := false
	for _, f := range in.files {
		switch {
		case f.Guessed || !f.Changed() && !f.Folder:
		case f.Folder || in.contents().IsFolder(f.Place):
			folders = true
		default:
			return false
		}
	}
	return folders && !in.tool.onlyReads()
}

// unnamed reads a value whose name says nothing, as whatever place it may be.
func (in *inspection) unnamed(value wire.JSON, role argument.Role, dirs []string) {
	if class := cmp.Or(in.tool.Own.Class, in.tool.Claimed); class == annotations.ProcessExecution || class == annotations.NetworkOpenWorld {
		if g := in.tool.Guard; len(g.console) > 0 && g.mentionsConsole(value.Text()) {
			in.forbid(reachesConsole)
		}
	}
	in.left.text = in.left.text || len(role.Choices) == 0
	if role.Kind == argument.Text {
		if !role.Prose && !role.Harmless {
			in.left.bulk = cmp.Or(in.left.bulk, in.argument)
		}
		return
	}
	text := value.Text()
	in.open = in.open || in.tool.Traits.MayName(role, text) && query.SecrecyIn(text) == query.Secret
	if slices.Contains(role.Choices, text) {
		return
	}
	if !role.Harmless && !shell.POSIXShells.Has(text) {
		in.left.setting = cmp.Or(in.left.setting, in.argument)
	}
	if !in.guess(text, role, dirs) && !role.Harmless && role.Ref == argument.NoRef && (!in.tool.Traits.Git || strings.Contains(text, "\n")) {
		in.left.bulk = cmp.Or(in.left.bulk, in.argument)
	}
}

// guess reads text as a URL, a recipient or a path if it may be one, and reports whether it did.
func (in *inspection) guess(text string, role argument.Role, dirs []string) bool {
	if strings.Contains(text, "\n") {
		return false
	}
	oneWord := !strings.Contains(text, " ")
	switch {
	case files.LooksLikePath(text):
	case oneWord && address.Scheme(text) != "" && strings.Contains(text, "://"):
		in.contact(address.Parse(text), &in.targets)
		if !strings.Contains(text, "/../") || !in.mayNameFile(text, role, dirs, oneWord) {
			return true
		}
		text = "./" + text // as a name, it climbs out of its scheme
	default:
		if oneWord && !role.Content && address.LooksLikeHost(text) {
			in.mention(text, role)
		}
		if _, file, ok := strings.Cut(text, ":"); ok && oneWord && in.tool.Traits.Git && file != "" {
			text = "./" + file // revision:path
		} else if !in.mayNameFile(text, role, dirs, oneWord) {
			return false
		}
	}
	if !files.CanBeOpened(text) {
		return false
	}
	in.path(text, role, dirs, !role.Name || len(in.context.parents) == 0)
	return true
}

// mention notes text that looks like a host or a mail address.
func (in *inspection) mention(text string, role argument.Role) {
	if strings.Contains(text, "@") && in.tool.Own.Class == annotations.Communication && !role.Source {
		in.recipient(text, role, nil)
		return
	}
	for _, host := range address.Parse("//" + text) {
		if len(in.Mentioned) < maxPlaces {
			in.Mentioned = append(in.Mentioned, host.Host)
		}
	}
	if !role.Harmless && !role.Source && !in.context.nested {
		in.left.host = cmp.Or(in.left.host, in.argument)
	}
}

func (in *inspection) mayNameFile(text string, role argument.Role, dirs []string, oneWord bool) bool {
	traits, inFolder := in.tool.Traits, len(in.context.parents) > 0
	switch {
	case role.Content, role.Ref != argument.NoRef:
		return false
	case !traits.Files && !inFolder:
		return in.disk != nil && oneWord && len(text) <= maxPath && files.IsSecret(text) && in.contents().Exists(in.place(text, dirs))
	case traits.Git && in.disk != nil: // most are branches
		return len(text) <= maxPath && (strings.ContainsAny(text, "/.") || files.IsSecret(text)) && in.contents().Exists(in.place(text, dirs))
	case role.Name && (inFolder || !traits.HasPath):
		return true
	case strings.ContainsAny(text, `/\`):
		return oneWord || role.Name || !role.Harmless
	case strings.Contains(text, "."):
		return oneWord && !strings.Contains(text, ":") || role.Name
	}
	return oneWord && inFolder && !role.Harmless && !traits.Git && !in.tool.onlyReads()
}
