package admit

import (
	"slices"

	"github.com/mcpgate/mcpgate/gate"
	"github.com/mcpgate/mcpgate/internal/remotes"
	"github.com/mcpgate/mcpgate/internal/store"
)

func (c *Call) knownRemotes() remotes.Known {
	known, _ := remotes.Of(c.Tool.Catalog.Config.StateDir, workspaceOf(&c.Tool.Source.Facts)) // then it has none
	return known
}

// checkRemotes judges a push again if it goes to a remote that the agent may have chosen.
func (c *Call) checkRemotes() {
	if c.newRemote = slices.ContainsFunc(c.Verdict.Pushes, func(p gate.Push) bool { return !c.knownRemotes().Has(p.URL) }); c.newRemote {
		c.Verdict = c.judge(c.facts())
	}
}

// keepRemotes makes the remotes of an approved push the user's.
func (c *Call) keepRemotes() error {
	if c.newRemote && c.approver != "" && c.approver != store.ByClientPrompt {
		for _, p := range c.Verdict.Pushes {
			c.knownRemotes().Add(p.URL)
		}
	}
	return nil
}
