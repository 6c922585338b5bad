package console

import "github.com/mcpgate/mcpgate/internal/approval"

// Remind sends q's desktop notification, if no process has. It opens no page, as a client shows q already, and does not block.
func (c *Console) Remind(q approval.Question) {
	c.tasks.Go(func() {
		if err := c.announce(c.tasks.Context(), q); err != nil {
			c.options.Log.Debug("no desktop notification", "error", err)
		}
	})
}
