package running

import (
	"context"
	"os"
	"path/filepath"
	"time"

	"github.com/fsnotify/fsnotify"

	"github.com/mcpgate/mcpgate/internal/background"
)

const (
	// pagesFolder is where open pages leave word. It has nothing else, as each change there wakes every process.
	pagesFolder = "pages"
	// openFile is touched for any page, and counts for openFor. A hidden tab may ask only once a minute.
	openFile, openFor = "open", 2 * time.Minute
	// wantedFile is touched by whoever wants the tools, which are listed only for wantedFor after that.
	wantedFile, wantedFor = "wanted", 15 * time.Second
)

func pagesIn(stateDir string) string { return filepath.Join(folderIn(stateDir), pagesFolder) }

// NotePage keeps the processes awake, for a page of the console that is open.
func NotePage(stateDir string) error {
	if touchedWithin(filepath.Join(pagesIn(stateDir), openFile), openFor/10) {
		return nil
	}
	return touch(stateDir, openFile)
}

func touch(stateDir, name string) error {
	if err := os.MkdirAll(pagesIn(stateDir), 0o700); err != nil {
		return err
	}
	return os.WriteFile(filepath.Join(pagesIn(stateDir), name), []byte("\n"), 0o600)
}

func touchedWithin(path string, d time.Duration) bool {
	info, err := os.Stat(path)
	return err == nil && time.Since(info.ModTime()) < d
}

func (e *Entry) toolsWanted() bool {
	return touchedWithin(filepath.Join(pagesIn(e.stateDir), wantedFile), wantedFor)
}

// Wait returns when [Entry.Update] is due, or false once ctx ends. With no page open it sleeps until one opens.
func (e *Entry) Wait(ctx context.Context) bool {
	if !e.watch() || e.toolsWanted() || touchedWithin(filepath.Join(pagesIn(e.stateDir), openFile), openFor) {
		return background.Sleep(ctx, Interval)
	}
	select {
	case <-e.watcher.Events:
	case <-e.watcher.Errors: // events may have been lost
	case <-ctx.Done():
	}
	return ctx.Err() == nil
}

// watch reports false if the folder must be polled, as when the user has no watchers left.
func (e *Entry) watch() bool {
	if e.watcher == nil {
		e.watcher, _ = fsnotify.NewWatcher()
	}
	return e.watcher != nil && e.watcher.Add(pagesIn(e.stateDir)) == nil
}
