// Package secretfiles reads the secret files that servers can reach, and reads
// them again when they change, so that their values can be masked.
//
// Nothing runs in the background. A caller asks for an update just before it
// masks, which costs one system call while nothing has changed.
package secretfiles

import (
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"github.com/mcpgate/mcpgate/internal/secrets"
	"github.com/mcpgate/mcpgate/internal/wire"
)

const (
	// maxWait is how long a call waits for the disk. The reading goes on without it.
	maxWait = 2 * time.Second
	// maxPlaces bounds the paths given to [Finder.Cover]. The oldest go first.
	maxPlaces = 1024
)

// A Finder passes on the secrets in the files that it finds. It is safe for concurrent use.
type Finder struct {
	placesMu sync.Mutex
	places   []string
	// moved means that places has changed since the last pass.
	moved atomic.Bool

	// mu guards tree, and is held for a whole pass.
	mu   sync.Mutex
	tree tree
	// began is when the running pass did, or nil.
	began atomic.Pointer[time.Time]
}

// New returns a Finder that has read nothing yet. It calls learn with each file's path and secrets.
func New(home string, learn func(path string, found []secrets.Secret)) *Finder {
	return &Finder{tree: tree{home: home, learn: learn, closed: new(atomic.Bool)}}
}

// Cover adds folders to search and files to read, which need not exist yet. It does no I/O.
func (f *Finder) Cover(paths ...string) {
	f.placesMu.Lock()
	defer f.placesMu.Unlock()
	for _, path := range paths {
		if !slices.Contains(f.places, path) {
			f.places = append(f.places[max(0, len(f.places)+1-maxPlaces):], path)
			f.moved.Store(true)
		}
	}
}

// Covered reports whether a pass has begun on all that was given to [Finder.Cover].
func (f *Finder) Covered() bool { return !f.moved.Load() }

// Current reports whether [Finder.Update] has nothing to do. It never waits for the disk.
func (f *Finder) Current(dirs []string, arguments wire.JSON) bool {
	if !f.mu.TryLock() {
		return false
	}
	defer f.mu.Unlock()
	return !f.moved.Load() && !f.tree.changed() && len(f.tree.unread(dirs, arguments)) == 0
}

// Update reads what has changed, and the folders that a call's arguments name.
// A relative path in those is tried on each of dirs.
func (f *Finder) Update(dirs []string, arguments wire.JSON) {
	if f.Current(dirs, arguments) {
		return
	}
	wait := maxWait
	if began := f.began.Load(); began != nil {
		if wait -= time.Since(*began); wait <= 0 {
			return // a disk that hangs holds up one call, not each
		}
	}
	done, arguments := make(chan struct{}), slices.Clone(arguments)
	go func() {
		defer close(done)
		f.pass(dirs, arguments)
	}()
	select {
	case <-done:
	case <-time.After(wait):
	}
}

func (f *Finder) pass(dirs []string, arguments wire.JSON) {
	f.mu.Lock()
	defer f.mu.Unlock()
	f.began.Store(new(time.Now()))
	defer f.began.Store(nil)
	f.placesMu.Lock()
	places, moved := slices.Clone(f.places), f.moved.Swap(false)
	f.placesMu.Unlock()
	if !f.tree.closed.Load() {
		f.tree.refresh(places, moved)
		f.tree.readNamed(f.tree.unread(dirs, arguments))
	}
}

// Close ends the watching. It does not wait for a disk.
func (f *Finder) Close() {
	f.tree.closed.Store(true)
	go func() {
		f.mu.Lock()
		defer f.mu.Unlock()
		f.tree.watcher.close()
	}()
}
