// Package running tells the console what each of a user's processes enforces now: its mode, and the decision on each
// of its tools. Only the process knows, as its config may differ from the file. So each keeps files in the state
// folder, which count for as long as it holds their lock.
package running

import (
	"bytes"
	"cmp"
	"context"
	"crypto/rand"
	"encoding/json"
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/fsnotify/fsnotify"
	"github.com/gofrs/flock"

	"github.com/mcpgate/mcpgate/config"
	"github.com/mcpgate/mcpgate/gate"
	"github.com/mcpgate/mcpgate/internal/background"
)

const (
	// Interval is how often a process calls [Entry.Update] while a page is open.
	Interval = time.Second
	// freshFor is how old a list of tools may be, and how long a newer one is waited for.
	freshFor = 5 * Interval / 2

	lockExt, processExt, toolsExt = ".lock", ".process", ".tools"
)

// Process is one that serves a client or, if it is Idle, a config that none runs.
type Process struct {
	Client string    `json:"client"`
	Folder string    `json:"folder"`
	Config string    `json:"config"`
	Mode   gate.Mode `json:"mode"`
	Idle   bool      `json:"idle,omitempty"`
	// Servers is set by [WithTools], unless the process is Silent.
	Servers []Server `json:"-"`
	Silent  bool     `json:"silent,omitempty"`

	files string // their path, without an extension
}

// ProcessOf describes one that runs cfg in folder.
func ProcessOf(cfg *config.Config, folder string) Process {
	return Process{Client: cfg.Client, Folder: folder, Config: cfg.Path, Mode: cmp.Or(cfg.Gate.Mode, gate.Enforce)}
}

func folderIn(stateDir string) string { return filepath.Join(stateDir, "running") }

// Entry is this process's files. It is not safe for concurrent use.
type Entry struct {
	stateDir, files string
	lock            *flock.Flock
	saved           []byte
	watcher         *fsnotify.Watcher
}

// NewEntry writes nothing yet.
func NewEntry(stateDir string) *Entry {
	files := filepath.Join(folderIn(stateDir), rand.Text())
	return &Entry{stateDir: stateDir, files: files, lock: flock.New(files + lockExt)}
}

// Update saves p if it has changed, and its servers if they are wanted.
func (e *Entry) Update(p Process, servers func() ([]Server, error)) error {
	if !e.lock.Locked() {
		if err := os.MkdirAll(pagesIn(e.stateDir), 0o700); err != nil {
			return err
		}
		if locked, err := e.lock.TryLock(); !locked {
			return err
		}
		if _, err := List(e.stateDir); err != nil { // which clears away what killed processes left
			return err
		}
	}
	text, err := json.Marshal(p)
	if err == nil && !bytes.Equal(text, e.saved) {
		if err = e.write(processExt, text); err == nil {
			e.saved = text
		}
	}
	if err != nil || !e.toolsWanted() {
		return err
	}
	list, err := servers()
	if err != nil {
		return err
	}
	if text, err = json.Marshal(list); err != nil {
		return err
	}
	return e.write(toolsExt, text)
}

func (e *Entry) write(ext string, text []byte) error {
	if err := os.WriteFile(e.files, text, 0o600); err != nil {
		return err
	}
	return os.Rename(e.files, e.files+ext)
}

// Close takes the process off the list.
func (e *Entry) Close() {
	remove(e.files, e.lock)
	if e.watcher != nil {
		_ = e.watcher.Close()
	}
}

func remove(files string, lock *flock.Flock) {
	for _, ext := range []string{processExt, toolsExt, ""} {
		_ = os.Remove(files + ext) // the next List tries again
	}
	_ = lock.Unlock()
	_ = os.Remove(files + lockExt)
}

// List returns the processes that run now.
func List(stateDir string) (processes []Process, err error) {
	entries, err := os.ReadDir(folderIn(stateDir))
	if err != nil && !errors.Is(err, os.ErrNotExist) {
		return nil, err
	}
	for _, entry := range entries {
		name, ok := strings.CutSuffix(entry.Name(), processExt)
		if !ok {
			continue
		}
		p := Process{files: filepath.Join(folderIn(stateDir), name)}
		lock := flock.New(p.files + lockExt)
		if ended, _ := lock.TryRLock(); ended {
			remove(p.files, lock)
		} else if err := read(p.files+processExt, &p); err == nil {
			processes = append(processes, p)
		} else if !errors.Is(err, os.ErrNotExist) {
			return nil, err
		}
	}
	slices.SortStableFunc(processes, func(a, b Process) int {
		return cmp.Or(cmp.Compare(a.Client, b.Client), cmp.Compare(a.Folder, b.Folder), cmp.Compare(a.Config, b.Config))
	})
	return processes, nil
}

func read[T any](path string, into *T) error {
	text, err := os.ReadFile(path)
	if err != nil {
		return err
	}
	return json.Unmarshal(text, into)
}

// WithTools is [List] with each process's servers, for which it may wait a moment. It never gives an old list.
func WithTools(ctx context.Context, stateDir string) ([]Process, error) {
	processes, err := List(stateDir)
	if err != nil || len(processes) == 0 {
		return nil, err
	}
	if err := touch(stateDir, wantedFile); err != nil {
		return nil, err
	}
	ctx, cancel := context.WithTimeout(ctx, freshFor)
	defer cancel()
	for i := range processes {
		p := &processes[i]
		for !p.Silent && (!touchedWithin(p.files+toolsExt, freshFor) || read(p.files+toolsExt, &p.Servers) != nil) {
			p.Silent = !background.Sleep(ctx, Interval/20)
		}
	}
	return processes, nil
}
