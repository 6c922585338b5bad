//go:build unix

package store_test

import (
	"bytes"
	"errors"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/mcpgate/mcpgate/internal/store"
	"github.com/mcpgate/mcpgate/internal/store/storetest"
)

func fileOf(db storetest.Database) string { return filepath.Join(db.StateDir, "mcpgate.db") }

// closedStore has one record.
func closedStore(t *testing.T) storetest.Database {
	db := storetest.SQLite(t)
	s, err := store.Open(t.Context(), db.StateDir, "")
	noError(t, err)
	s.Append(store.Record{Tool: "backed up", Outcome: "ok"})
	noError(t, s.Close())
	return db
}

func TestStoreFollowsItsPath(t *testing.T) {
	for name, c := range map[string]struct {
		change func(db, backup storetest.Database) error
		kept   string
	}{
		"folder deleted": {func(db, _ storetest.Database) error { return os.RemoveAll(db.StateDir) }, ""},
		"folder moved":   {func(db, _ storetest.Database) error { return os.Rename(db.StateDir, db.StateDir+".old") }, ""},
		"file deleted":   {func(db, _ storetest.Database) error { return os.Remove(fileOf(db)) }, ""},
		"file replaced":  {func(db, backup storetest.Database) error { return os.Rename(fileOf(backup), fileOf(db)) }, "backed up:ok "},
		"folder replaced": {func(db, backup storetest.Database) error {
			return errors.Join(os.RemoveAll(db.StateDir), os.Rename(backup.StateDir, db.StateDir))
		}, "backed up:ok "},
	} {
		for _, newcomerFirst := range []bool{false, true} {
			if newcomerFirst && name == "file replaced" {
				continue // Nothing tells it that the log is another file's.
			}
			t.Run(name, func(t *testing.T) {
				db := storetest.SQLite(t)
				s, second := db.Open(t), db.Open(t)
				noError(t, s.SaveList(t.Context(), "server", "tools", []byte("old")))
				running := beginCall(t, s, store.Record{Tool: "running"})
				noError(t, c.change(db, closedStore(t)))
				if newcomerFirst {
					noError(t, db.Open(t).Ping(t.Context()))
				}

				if list, err := s.SavedList(t.Context(), "server", "tools"); list != nil || err != nil {
					t.Errorf("read %q from the old store: %v", list, err)
				}
				beginCall(t, second, store.Record{Tool: "after"})
				s.Finish(running, store.OutcomeOK, 0)
				noError(t, s.Flush(t.Context()))
				reader, got := db.Open(t), ""
				for _, e := range allRecords(t, reader, store.Filter{}) {
					got += e.Tool + ":" + e.Outcome + " "
				}
				if got != c.kept+"after:unknown running:ok " {
					t.Errorf("the store at the path has %q", got)
				}
				wantWhole(t, reader, strings.Count(got, ":"))
			})
		}
	}
}

func TestStoreThatCannotBeReopenedSafelyRefuses(t *testing.T) {
	for name, change := range map[string]func(path string) error{
		"log deleted":   func(path string) error { return os.Remove(path + "-wal") },
		"index deleted": func(path string) error { return os.Remove(path + "-shm") },
		"file emptied":  func(path string) error { return os.Truncate(path, 0) },
	} {
		db := storetest.SQLite(t)
		s := db.Open(t)
		noError(t, change(fileOf(db)))
		if _, err := s.Begin(t.Context(), store.Record{}); !errors.Is(err, store.ErrUnavailable) || !strings.Contains(err.Error(), "start them again") {
			t.Errorf("%s: %v", name, err)
		}
	}
}

func TestDamagedStoreNamesTheWayOut(t *testing.T) {
	for name, damage := range map[string]func([]byte) []byte{
		"no database": func(file []byte) []byte { return bytes.Repeat([]byte("text "), len(file)/5) },
		"cut short":   func(file []byte) []byte { return file[:len(file)/2] },
		"overwritten": func(file []byte) []byte { clear(file[4096:]); return file },
	} {
		db := closedStore(t)
		file, err := os.ReadFile(fileOf(db))
		noError(t, errors.Join(err, os.WriteFile(fileOf(db), damage(file), 0o600)))
		_, err = store.Open(t.Context(), db.StateDir, "")
		if !errors.Is(err, store.ErrDamaged) || !strings.Contains(err.Error(), fileOf(db)) || strings.Contains(err.Error(), "pragma") {
			t.Errorf("%s: %v", name, err)
		}
	}
}

func TestPrunedTextIsGoneFromTheFile(t *testing.T) {
	db := storetest.SQLite(t)
	s, err := store.Open(t.Context(), db.StateDir, "")
	noError(t, err)
	for i := range 300 {
		s.Append(store.Record{
			Time: auditEpoch, Tool: "a", Decision: "allow", Outcome: store.OutcomeError, Reason: "zebrafish",
			Arguments: []byte(`{"a":"` + strings.Repeat("zebrafish", 1+i*5) + `"}`), Error: "zebrafish",
		})
	}
	noError(t, s.Flush(t.Context()))
	_, err = s.Prune(t.Context(), auditEpoch.AddDate(0, 0, 1))
	noError(t, errors.Join(err, s.Close()))
	file, err := os.ReadFile(fileOf(db))
	if left := strings.Count(string(file), "zebrafish"); left > 0 || err != nil {
		t.Errorf("it is there %d times (%v)", left, err)
	}
}
