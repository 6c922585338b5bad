package gate

import (
	"slices"

	"github.com/mcpgate/mcpgate/gate/internal/inspect"
)

// Write is one path that a call creates, changes, moves or deletes.
type Write struct {
	// Text is the path as the call spells it.
	Text string
	// Paths holds every file or folder of this machine that it may stand for, sorted:
	// as written, with links resolved, and for a pattern what that matches. They
	// need not exist, and may hold secrets. A folder stands for all that is below it.
	Paths []string
	// Files holds the real files that a preview may read, which is one if that is
	// certain. It leaves out none, or all if any may not be shown.
	Files []string
}

// writes lists the paths that the parts are known to change.
func (e *evaluation) writes(parts []inspect.Part) (list []Write) {
	server := &e.tool.server
	for i := range parts {
		f := parts[i].File
		if !f.Changed() || f.Guessed {
			continue
		}
		at := slices.IndexFunc(list, func(w Write) bool { return w.Text == f.Text })
		if at < 0 {
			at, list = len(list), append(list, Write{Text: f.Text})
			if server.Local && !f.Secret {
				list[at].Files = f.Native()
			}
		}
		if server.Local || server.Loopback {
			list[at].Paths = append(list[at].Paths, f.Paths()...)
		}
	}
	for i := range list {
		slices.Sort(list[i].Paths)
		list[i].Paths = slices.Compact(list[i].Paths)
	}
	return list
}
