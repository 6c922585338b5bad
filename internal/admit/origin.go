package admit

import (
	"os"
	"path/filepath"

	"github.com/mcpgate/mcpgate/internal/approval/place"
	"github.com/mcpgate/mcpgate/internal/store"
)

// origin is a session's client and folder, as `mcpgate sessions` lists them.
type origin struct {
	store.Origin
	// settled means that the folder is a workspace's or a draft's, not only where the client runs.
	settled bool
}

// origin is worked out at a session's first call, and again at its first in a workspace.
func (c *Call) origin() *store.Origin {
	s, workspace := c.session, ""
	if c.Tool != nil && len(c.Tool.Source.Facts.Workspace) > 0 {
		workspace = c.Tool.Source.Facts.Workspace[0]
	}
	known := s.origin.Load()
	if known != nil && (known.settled || workspace == "") {
		return &known.Origin
	}
	client, folder := c.caller.Client().name(), s.folder()
	if s.about.OwnHistory { // the calls come from inside this program
		client, folder = filepath.Base(os.Args[0]), place.RealFolder("")
	}
	if workspace != "" {
		folder = place.RealFolder(workspace)
	}
	s.origin.CompareAndSwap(known, &origin{store.Origin{Client: s.options.Masker.Text(client), Folder: folder}, workspace != ""})
	return c.origin()
}
