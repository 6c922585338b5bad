package store

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"time"

	"github.com/gofrs/flock"
	"github.com/ncruces/go-sqlite3"
)

const lockPoll = 5 * time.Millisecond

// logSuffixes name the write-ahead log and its index, which belong to one database file.
var logSuffixes = [...]string{"-wal", "-shm"}

// sqliteFiles are the files that a database has open. SQLite goes on writing to them once they
// are deleted or replaced, where no other process can see it.
type sqliteFiles struct {
	path string
	main fs.FileInfo
	logs [len(logSuffixes)]fs.FileInfo
}

// noteLogs comes after the first query, which makes them.
func (f *sqliteFiles) noteLogs() {
	for i, suffix := range logSuffixes {
		f.logs[i], _ = os.Stat(f.path + suffix) // A database that was taken out of WAL mode has none.
	}
}

func sameFile(path string, file fs.FileInfo) bool {
	now, err := os.Stat(path)
	return err == nil && os.SameFile(now, file)
}

func (f *sqliteFiles) inPlace() bool {
	for i, suffix := range logSuffixes {
		if f.logs[i] != nil && !sameFile(f.path+suffix, f.logs[i]) {
			return false
		}
	}
	now, err := os.Stat(f.path)
	return err == nil && os.SameFile(now, f.main) && now.Size() > 0
}

// diagnose looks for the cause of an I/O error, which the driver often drops, by writing a file as large as the log's index.
func (f *sqliteFiles) diagnose(err error) error {
	if f == nil || !errors.Is(err, sqlite3.IOERR) || errors.Is(err, ErrFull) {
		return err
	}
	file, cause := os.CreateTemp(filepath.Dir(f.path), "probe-*")
	if cause == nil {
		_, cause = file.Write(make([]byte, 32<<10))
		_, _ = file.Close(), os.Remove(file.Name())
	}
	if cause = classify(cause); errors.Is(cause, ErrFull) {
		return cause
	}
	return err
}

// current returns the open database, after opening it again if its files are no longer at their paths.
func (s *Store) current(ctx context.Context) (*database, error) {
	if db := s.db.Load(); db.files == nil || !db.retired.Load() && db.files.inPlace() {
		return db, nil
	}
	select {
	case s.reopening <- struct{}{}:
		defer func() { <-s.reopening }()
	case <-ctx.Done():
		return nil, ctx.Err()
	}
	db := s.db.Load()
	switch {
	case s.ctx.Err() != nil:
		return nil, ErrClosed
	case db.retired.Load():
	case db.files.inPlace():
		return db, nil
	default:
		if err := db.retire(ctx); err != nil {
			return nil, err
		}
	}
	fresh, err := s.dialect.open(ctx, filepath.Dir(db.files.path), "")
	if err != nil {
		return nil, err
	}
	s.db.Store(fresh)
	return fresh, nil
}

// retire closes a database whose files have changed, and removes what is left of its log, which
// SQLite would apply to the file that is there now.
func (db *database) retire(ctx context.Context) error {
	f := db.files
	switch {
	case !sameFile(f.path, f.main):
		if err := f.removeLogs(ctx); err != nil {
			return classify(err)
		}
	case db.Stats().OpenConnections > 0: // With none, SQLite itself removes the log.
		// Other processes may hold the old log too, and two logs on one file would damage it.
		return fmt.Errorf("%w: %s was emptied, or its write-ahead log was deleted or replaced, while in use; stop every mcpgate that uses it, then start them again", ErrUnavailable, f.path)
	}
	db.retired.Store(true)
	_ = db.Close() // Nothing that it could still write would be read.
	return nil
}

// removeLogs leaves alone any that another process has made since.
func (f *sqliteFiles) removeLogs(ctx context.Context) error {
	unlock, err := lockFiles(ctx, f.path)
	if errors.Is(err, fs.ErrNotExist) { // The folder has gone, and they with it.
		return nil
	} else if err != nil {
		return err
	}
	defer unlock()
	for i, suffix := range logSuffixes {
		if sameFile(f.path+suffix, f.logs[i]) {
			err = errors.Join(err, os.Remove(f.path+suffix))
		}
	}
	return err
}

// lockFiles keeps other processes from creating, removing or migrating the database's files.
func lockFiles(ctx context.Context, path string) (unlock func(), err error) {
	ctx, cancel := context.WithTimeout(ctx, openTimeout)
	defer cancel()
	lock := flock.New(path+".lock", flock.SetPermissions(0o600))
	if _, err := lock.TryLockContext(ctx, lockPoll); err != nil {
		return nil, fmt.Errorf("lock %s: %w", lock.Path(), err)
	}
	return func() { _ = lock.Close() }, nil
}

// createPrivately makes the database's files, which SQLite would leave readable by others.
func createPrivately(ctx context.Context, stateDir string) (*sqliteFiles, error) {
	if stateDir == "" {
		return nil, errors.New("no state folder is set")
	}
	path, err := filepath.Abs(filepath.Join(stateDir, sqliteFile))
	if err := cmp.Or(err, os.MkdirAll(stateDir, 0o700)); err != nil {
		return nil, err
	}
	if _, err := os.Stat(path); errors.Is(err, fs.ErrNotExist) {
		if err := createDatabase(ctx, path); err != nil {
			return nil, err
		}
	}
	main, err := os.Stat(path)
	if err := cmp.Or(err, createIfAbsent(path+"-shm")); err != nil {
		return nil, err
	}
	return &sqliteFiles{path: path, main: main}, nil
}

// createDatabase first removes the log of a deleted database, which a running process may still hold.
func createDatabase(ctx context.Context, path string) error {
	unlock, err := lockFiles(ctx, path)
	if err != nil {
		return err
	}
	defer unlock()
	if _, err := os.Stat(path); err == nil {
		return nil
	}
	for _, suffix := range logSuffixes {
		if err := os.Remove(path + suffix); err != nil && !errors.Is(err, fs.ErrNotExist) {
			return err
		}
	}
	return createIfAbsent(path)
}

// createIfAbsent never opens a file that exists, as closing it can drop this process's locks on it.
func createIfAbsent(path string) error {
	file, err := os.OpenFile(path, os.O_CREATE|os.O_EXCL|os.O_WRONLY, 0o600)
	if errors.Is(err, fs.ErrExist) {
		return nil
	}
	if err != nil {
		return err
	}
	return file.Close()
}
