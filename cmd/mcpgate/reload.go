package main

import (
	"context"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/mcpgate/mcpgate/config"
	"github.com/mcpgate/mcpgate/internal/desktop"
	"github.com/mcpgate/mcpgate/proxy"
)

const (
	// watchEvery is how often the config file is looked at. Polling sees every way
	// of saving a file: in place, by renaming, or by swapping a link.
	watchEvery = 300 * time.Millisecond
	// saveTime is how long a changed file must rest. Half of one may well parse,
	// without its last rules.
	saveTime = 100 * time.Millisecond
)

// configWatcher notices when the config file is saved.
type configWatcher struct {
	path string
	last os.FileInfo // nil if there was no file
}

// newConfigWatcher comes before the first load, so that no save is missed.
func newConfigWatcher(path string) *configWatcher {
	w := &configWatcher{path: path}
	if path == "" {
		w.path, _ = config.DefaultPath() // without one there is nothing to watch
	} else if rest, inHome := strings.CutPrefix(filepath.ToSlash(path), "~/"); inHome {
		home, _ := os.UserHomeDir() // without one the load fails
		w.path = filepath.Join(home, rest)
	}
	w.changed()
	return w
}

func (w *configWatcher) watch(ctx context.Context, saved func()) {
	every(ctx, watchEvery, func() {
		if !w.changed() {
			return
		}
		for time.Sleep(saveTime); w.changed(); {
			time.Sleep(saveTime)
		}
		if w.last != nil {
			saved()
		}
	})
}

func (w *configWatcher) changed() bool {
	last := w.last
	now, err := os.Stat(w.path)
	if err != nil || !now.Mode().IsRegular() {
		w.last = nil
		return false // a missing file keeps the policy; its return is a change
	}
	w.last = now
	return last == nil || !os.SameFile(last, now) || !last.ModTime().Equal(now.ModTime()) || last.Size() != now.Size()
}

// reloader returns what to do after a save. A client hides our log, so one
// person is also told on their desktop, once, that a new rule is not in force.
func (a *app) reloader(p *proxy.Proxy, load func() (*config.Config, error), atDesktop bool) func() {
	told := false
	return func() {
		cfg, err := load()
		if err == nil {
			err = p.Reload(cfg)
		}
		if err == nil {
			told = false
			a.log.Info("config reloaded", "file", cfg.Path)
			return
		}
		if atDesktop && !told {
			told = true
			_ = desktop.Notify("mcpgate did not take the new config", "The last good one stays in force. "+err.Error()) // the log has it too
		}
		a.log.Error("config not reloaded; keeping the last good one", "error", err)
	}
}
