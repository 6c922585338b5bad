package console

import (
	"context"
	"slices"

	"github.com/mcpgate/mcpgate/config"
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
			for pause, failing := running.Interval/3, false; background.Sleep(ctx, pause); pause = running.Interval {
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

// processes lists those that run, and the configs that none does.
func (o Options) processes(ctx context.Context, withTools bool) (all []running.Process, err error) {
	if withTools {
		all, err = running.WithTools(ctx, o.StateDir)
	} else {
		all, err = running.List(o.StateDir)
	}
	if err != nil || o.Configs == nil {
		return all, err
	}
	for _, cfg := range o.Configs() {
		if slices.ContainsFunc(all, func(p running.Process) bool { return p.Config == cfg.Path || cfg.Path == "" }) {
			continue
		}
		idle := running.ProcessOf(cfg, "")
		if idle.Idle = true; withTools {
			if idle.Servers, err = o.DescribeIdle(ctx, o.Store, o.Approvals, cfg); err != nil {
				return nil, err
			}
		}
		all = append(all, idle)
	}
	return all, nil
}

// configs loads those of the processes as they are saved now. One that does not load here is left out.
func (o Options) configs(ctx context.Context) (all []*config.Config, err error) {
	processes, err := o.processes(ctx, false)
	for _, p := range processes {
		if p.Config == "" || slices.ContainsFunc(all, func(cfg *config.Config) bool { return cfg.Path == p.Config }) {
			continue
		}
		if cfg, err := config.Load(p.Config); err == nil {
			all = append(all, cfg)
		}
	}
	return all, err
}
