package console

import (
	"context"

	"github.com/mcpgate/mcpgate/internal/background"
	"github.com/mcpgate/mcpgate/internal/running"
)

// Attend keeps this process, which serves a client, on the console's pages until Close. With resume, it also serves
// the console if a page has been left without one. It does not block, and does nothing during start-up.
func (c *Console) Attend(resume bool, process func() running.Process, servers func(context.Context) ([]running.Server, error)) {
	c.attending.Do(func() {
		c.tasks.Go(func() {
			ctx, entry := c.tasks.Context(), running.NewEntry(c.options.StateDir)
			defer entry.Close()
			for due, failing := background.Sleep(ctx, running.Interval/3), false; due; due = entry.Wait(ctx) {
				err := entry.Update(process(), func() ([]running.Server, error) { return servers(ctx) })
				if err != nil && !failing {
					c.options.Log.Debug("this process is not up to date in the console", "error", err)
				}
				if failing = err != nil; resume && pageLeftOpen(c.options.StateDir) {
					_ = c.serveIfFree(ctx) // the next Notify reports a lasting failure
				}
			}
		})
	})
}
