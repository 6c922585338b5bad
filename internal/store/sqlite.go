package store

import (
	"cmp"
	"context"
	"database/sql"
	"errors"
	"fmt"
	"io/fs"
	"net/url"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/gofrs/flock"
	"github.com/ncruces/go-sqlite3"
	"github.com/ncruces/go-sqlite3/driver"
)

const (
	sqliteFile        = "mcpgate.db"
	sqliteConnections = 4
	// Without fullfsync, macOS leaves a commit in the drive's cache. modeof gives the write-ahead log the database's permissions.
	sqliteOptions = "_txlock=immediate&_pragma=busy_timeout(10000)&_pragma=synchronous(full)&_pragma=fullfsync(on)&_pragma=temp_store(memory)&modeof="
)

func openSQLite(stateDir string) (*Store, error) {
	path, err := createPrivately(stateDir)
	if err != nil {
		return nil, fmt.Errorf("open the store (MCPGATE_STATE_DIR names another folder): %w", classify(err))
	}
	escaped := strings.ReplaceAll(url.QueryEscape(filepath.ToSlash(path)), "+", "%20")
	db, err := driver.Open("file:" + escaped + "?" + sqliteOptions + escaped)
	if err != nil {
		return nil, fmt.Errorf("open the store %s: %w", path, err)
	}
	db.SetMaxOpenConns(sqliteConnections)
	lock := func(ctx context.Context) (func(), error) { return lockSQLiteSchema(ctx, db, path) }
	return &Store{db: db, dialect: dialect{lockSchema: lock}, turn: make(chan struct{}, 1)}, nil
}

// createPrivately makes the database's files, which SQLite would leave readable by others.
func createPrivately(stateDir string) (path string, err error) {
	if stateDir == "" {
		return "", errors.New("no state folder is set")
	}
	if err := os.MkdirAll(stateDir, 0o700); err != nil {
		return "", err
	}
	path, err = filepath.Abs(filepath.Join(stateDir, sqliteFile))
	if err != nil {
		return "", err
	}
	return path, cmp.Or(createIfAbsent(path), createIfAbsent(path+"-shm"))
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

// lockSQLiteSchema also turns on the write-ahead log, which the file remembers.
func lockSQLiteSchema(ctx context.Context, db *sql.DB, path string) (unlock func(), err error) {
	const poll = 5 * time.Millisecond
	lock := flock.New(path+".lock", flock.SetPermissions(0o600))
	if _, err := lock.TryLockContext(ctx, poll); err != nil {
		return nil, err
	}
	unlock = func() { _ = lock.Close() }
	// While another process is reading, SQLite can refuse this switch without waiting.
	for attempt := 1; ; attempt++ {
		_, err := db.ExecContext(ctx, `PRAGMA journal_mode = wal`)
		if err == nil {
			return unlock, nil
		}
		if !errors.Is(err, sqlite3.BUSY) || attempt == 5 {
			unlock()
			return nil, fmt.Errorf("%s: %w", path, err)
		}
		time.Sleep(poll)
	}
}

func sqliteFull(err error) bool { return errors.Is(err, sqlite3.FULL) }

// sqliteDown counts an interruption, which is how the driver reports a deadline.
func sqliteDown(err error) bool {
	return errors.Is(err, sqlite3.BUSY) || errors.Is(err, sqlite3.INTERRUPT) || errors.Is(err, sqlite3.IOERR) ||
		errors.Is(err, sqlite3.CANTOPEN) || errors.Is(err, sqlite3.READONLY)
}
