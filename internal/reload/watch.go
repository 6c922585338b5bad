// Package reload says when a saved config may be put in force. Half of a file may
// well parse, without its last rules, so a save that could loosen must first stay unchanged for a while.
package reload

import (
	"context"
	"os"
	"time"

	"github.com/mcpgate/mcpgate/config"
	"github.com/mcpgate/mcpgate/internal/background"
)

const (
	// watchEvery is how often the file is looked at. Polling sees every way of
	// saving a file: in place, by renaming, or by swapping a link.
	watchEvery = 300 * time.Millisecond
	// A changed file is looked at every saveTime, and read once it has stayed unchanged that
	// long. Unless it only tightens, it must stay so until settleTime.
	saveTime   = 100 * time.Millisecond
	settleTime = 2 * time.Second
)

// Watcher notices when the config file is saved.
type Watcher struct {
	path string
	last os.FileInfo // nil if there was no file
}

// NewWatcher comes before the first load, so that no save is missed.
func NewWatcher(path string) *Watcher {
	w := &Watcher{path: path}
	w.changed()
	return w
}

// Watch hands apply what load gives after each save, until ctx ends. Apply reports
// whether that config is now the one in force.
func (w *Watcher) Watch(ctx context.Context, inForce *config.Config, load func() (*config.Config, error), apply func(*config.Config, error) bool) {
	for background.Sleep(ctx, watchEvery) {
		// A missing file keeps the policy.
		for unread := w.changed(); unread && w.last != nil && ctx.Err() == nil; {
			if !w.staysUnchanged(ctx, saveTime) {
				continue
			}
			cfg, err := load()
			tightens := err == nil && onlyTightens(inForce, cfg)
			if w.changed() || !tightens && !w.staysUnchanged(ctx, settleTime-saveTime) {
				continue
			}
			if unread = false; apply(cfg, err) {
				inForce = cfg
			}
		}
	}
}

// staysUnchanged counts looks rather than time, which also passes while the machine sleeps.
func (w *Watcher) staysUnchanged(ctx context.Context, d time.Duration) bool {
	for range d / saveTime {
		if !background.Sleep(ctx, saveTime) || w.changed() {
			return false
		}
	}
	return true
}

// changed compares the file with the last look. Going and coming back are changes.
func (w *Watcher) changed() bool {
	last := w.last
	now, err := os.Stat(w.path)
	if err != nil || !now.Mode().IsRegular() {
		w.last = nil
		return last != nil
	}
	w.last = now
	return last == nil || !os.SameFile(last, now) || !last.ModTime().Equal(now.ModTime()) || last.Size() != now.Size()
}
