package store

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"net/url"
	"path/filepath"
	"strings"
	"time"

	"github.com/ncruces/go-sqlite3"
	"github.com/ncruces/go-sqlite3/driver"
)

const (
	sqliteFile        = "mcpgate.db"
	sqliteConnections = 4
	// Without fullfsync, macOS leaves a commit in the drive's cache. modeof gives the write-ahead log the database's permissions.
	sqliteOptions = "mode=rw&_txlock=immediate&_pragma=busy_timeout(10000)&modeof="
	sqlitePragmas = "PRAGMA synchronous = full; PRAGMA fullfsync = on; PRAGMA temp_store = memory; PRAGMA secure_delete = on"
)

func openSQLite(ctx context.Context, stateDir string) (*database, error) {
	files, err := createPrivately(ctx, stateDir)
	if err != nil {
		return nil, fmt.Errorf("open the store (MCPGATE_STATE_DIR names another folder): %w", classify(err))
	}
	path := files.path
	explain := func(err error) error {
		return fmt.Errorf("open the store %s (MCPGATE_STATE_DIR names another folder): %w", path, files.diagnose(err))
	}
	escaped := strings.ReplaceAll(url.QueryEscape(filepath.ToSlash(path)), "+", "%20")
	// These are the first to read the file. In the URL, its faults would be blamed on them.
	db, err := driver.Open("file:"+escaped+"?"+sqliteOptions+escaped, func(c *sqlite3.Conn) error { return c.Exec(sqlitePragmas) })
	if err != nil {
		return nil, explain(err)
	}
	db.SetMaxOpenConns(sqliteConnections)
	lock := func(ctx context.Context) (func(), error) { return lockSQLiteSchema(ctx, db, path) }
	return &database{DB: db, lockSchema: lock, explain: explain, files: files}, nil
}

// lockSQLiteSchema also turns on the write-ahead log, which the file remembers.
func lockSQLiteSchema(ctx context.Context, db *sql.DB, path string) (unlock func(), err error) {
	if unlock, err = lockFiles(ctx, path); err != nil {
		return nil, err
	}
	// While another process is reading, SQLite can refuse this switch without waiting.
	for attempt := 1; ; attempt++ {
		_, err := db.ExecContext(ctx, `PRAGMA journal_mode = wal`)
		if err == nil {
			return unlock, nil
		}
		if !errors.Is(err, sqlite3.BUSY) || attempt == 5 {
			unlock()
			return nil, err
		}
		time.Sleep(lockPoll)
	}
}

func sqliteFull(err error) bool { return errors.Is(err, sqlite3.FULL) }

func sqliteDamaged(err error) bool {
	return errors.Is(err, sqlite3.CORRUPT) || errors.Is(err, sqlite3.NOTADB)
}

// sqliteDown counts an interruption, which is how the driver reports a deadline.
func sqliteDown(err error) bool {
	return errors.Is(err, sqlite3.BUSY) || errors.Is(err, sqlite3.INTERRUPT) || errors.Is(err, sqlite3.IOERR) ||
		errors.Is(err, sqlite3.CANTOPEN) || errors.Is(err, sqlite3.READONLY) || errors.Is(err, sqlite3.PROTOCOL)
}
