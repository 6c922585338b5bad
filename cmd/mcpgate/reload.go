package main

import (
	"github.com/mcpgate/mcpgate/config"
	"github.com/mcpgate/mcpgate/internal/desktop"
	"github.com/mcpgate/mcpgate/internal/reload"
	"github.com/mcpgate/mcpgate/internal/userdir"
	"github.com/mcpgate/mcpgate/proxy"
)

// newConfigWatcher takes the value of -c.
func newConfigWatcher(path string) *reload.Watcher {
	path, _ = userdir.ConfigFile(path) // without one the load fails
	return reload.NewWatcher(path)
}

// reloader returns what to do after a save. A client hides our log, so one
// person is also told on their desktop, once, that a new rule is not in force.
func (a *app) reloader(p *proxy.Proxy, atDesktop bool) func(*config.Config, error) bool {
	told := false
	return func(cfg *config.Config, err error) bool {
		if err == nil {
			err = p.Reload(cfg)
		}
		if err == nil {
			told = false
			a.log.Info("config reloaded", "file", cfg.Path)
			return true
		}
		if atDesktop && !told {
			told = true
			_ = desktop.Notify("mcpgate did not take the new config", "The last good one stays in force. "+err.Error()) // the log has it too
		}
		a.log.Error("config not reloaded; keeping the last good one", "error", err)
		return false
	}
}
