package sandbox

import (
	"fmt"
	"os"
	"path/filepath"

	"github.com/fsnotify/fsnotify"
)

// Guarded holds the paths that a sandbox hides or keeps read-only, each with the file that was there, or nil. A mount
// covers a file and not its name, so one that appears or is replaced, as by an editor's save, is left open.
type Guarded map[string]os.FileInfo

// Watch calls exposed, once, if a path names a new file before ended is closed. The sandbox must then end.
func (g Guarded) Watch(ended <-chan struct{}, exposed func(path string)) error {
	if len(g) == 0 {
		return nil
	}
	w, err := fsnotify.NewWatcher()
	if err != nil {
		return watchError(err)
	}
	if err := g.follow(w); err != nil {
		_ = w.Close()
		return watchError(err)
	}
	go func() {
		if path := g.await(w, ended); path != "" {
			exposed(path)
		}
		_ = w.Close()
	}()
	return nil
}

func watchError(err error) error {
	return unavailable(
		fmt.Sprintf("the files that it hides cannot be watched (%v)", err),
		"raise the system's limit on file watches, or list only folders that hold no credentials and none of mcpgate's files",
	)
}

// follow watches the nearest folder that exists above each path.
func (g Guarded) follow(w *fsnotify.Watcher) error {
	for path := range g {
		for folder := range upwards(filepath.Dir(path)) {
			if info, err := os.Stat(folder); err != nil || !info.IsDir() {
				continue
			}
			if err := w.Add(folder); err != nil {
				return err
			}
			break
		}
	}
	return nil
}

// await returns the first path that names a new file, or "" once ended is closed.
func (g Guarded) await(w *fsnotify.Watcher, ended <-chan struct{}) string {
	leading := map[string]bool{}
	for path := range g {
		for step := range upwards(path) {
			leading[step] = true
		}
	}
	for look := true; ; {
		if look {
			_ = g.follow(w) // a folder on the way may have come or gone
			if path := g.changed(); path != "" {
				return path
			}
		}
		select {
		case <-ended:
			return ""
		case event := <-w.Events:
			// A file that is deleted and made again may get its old inode.
			if _, guarded := g[event.Name]; guarded && event.Has(fsnotify.Create) {
				return event.Name
			}
			look = leading[event.Name]
		case <-w.Errors: // events were lost
			look = true
		}
	}
}

func (g Guarded) changed() string {
	for path, was := range g {
		if now, err := os.Lstat(path); err == nil && (was == nil || !os.SameFile(was, now)) {
			return path
		}
	}
	return ""
}
