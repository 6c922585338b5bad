package store_test

import (
	"bufio"
	"bytes"
	"errors"
	"fmt"
	"io"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/mcpgate/mcpgate/internal/store"
	"github.com/mcpgate/mcpgate/internal/store/storetest"
)

func TestStateIsForItsOwnerOnly(t *testing.T) {
	if runtime.GOOS == "windows" {
		t.Skip("Windows has no permission bits")
	}
	db := storetest.Database{StateDir: filepath.Join(t.TempDir(), "odd ?#%&+= name")}
	beginCall(t, db.Open(t), store.Record{})
	files, err := os.ReadDir(db.StateDir)
	noError(t, err)
	names := []string{"."}
	for _, file := range files {
		names = append(names, file.Name())
	}
	if !strings.Contains(fmt.Sprint(names), "mcpgate.db-wal") {
		t.Errorf("no write-ahead log among %v", names)
	}
	for _, name := range names {
		info, err := os.Stat(filepath.Join(db.StateDir, name))
		noError(t, err)
		if info.Mode().Perm()&0o077 != 0 {
			t.Errorf("%s has mode %s", name, info.Mode())
		}
	}
}

func wantSettings(t *testing.T, s *store.Store, settings map[string]string) {
	t.Helper()
	for query, want := range settings {
		if got, err := s.Setting(t.Context(), query); got != want {
			t.Errorf("%s gives %q, %v; want %q", query, got, err, want)
		}
	}
}

func TestSQLiteCommitsReachTheDisk(t *testing.T) {
	wantSettings(t, storetest.SQLite(t).Open(t), map[string]string{`PRAGMA synchronous`: "2", `PRAGMA fullfsync`: "1"})
}

func TestPostgresDefaultsDoNotLoosenTheStore(t *testing.T) {
	db := storetest.Postgres(t)
	noError(t, db.Open(t).Exec(t.Context(), `DO $$ BEGIN
		EXECUTE format('ALTER DATABASE %I SET default_transaction_isolation = %L', current_database(), 'repeatable read');
		EXECUTE format('ALTER DATABASE %I SET synchronous_commit = off', current_database());
		END $$`))
	wantSettings(t, db.Open(t), map[string]string{`SHOW synchronous_commit`: "on", `SHOW idle_in_transaction_session_timeout`: "5s"})
	running := countWins(t, db, func(s *store.Store) (bool, error) {
		_, err := s.Spend(t.Context(), store.Budget{Key: "parallel", Limit: 1, Window: time.Hour, Meter: store.Slots, Lease: time.Hour}, 0)
		if _, spent := errors.AsType[*store.SpentError](err); spent {
			return false, nil
		}
		return true, err
	})
	if running != 1 {
		t.Errorf("%d calls got the only slot", running)
	}
}

func TestNewerStoreIsRefused(t *testing.T) {
	storetest.Run(t, func(t *testing.T, db storetest.Database) {
		noError(t, db.Open(t).Exec(t.Context(), `INSERT INTO goose_db_version (version_id, is_applied) VALUES (999, true)`))
		_, err := store.Open(t.Context(), db.StateDir, db.URL)
		if err == nil || !strings.Contains(err.Error(), "newer mcpgate (schema 999;") {
			t.Fatalf("got %v", err)
		}
	})
}

func TestForeignFileIsLeftAlone(t *testing.T) {
	path, text := filepath.Join(t.TempDir(), "mcpgate.db"), bytes.Repeat([]byte("no database "), 100)
	noError(t, os.WriteFile(path, text, 0o600))
	if _, err := store.Open(t.Context(), filepath.Dir(path), ""); err == nil || !strings.Contains(err.Error(), path) {
		t.Errorf("got %v, want an error that names the file", err)
	}
	if after, _ := os.ReadFile(path); !bytes.Equal(after, text) {
		t.Error("the file was changed")
	}
}

func TestErrorsKeepThePasswordToThemselves(t *testing.T) {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	noError(t, err)
	defer func() { _ = listener.Close() }()
	go func() {
		for conn, err := listener.Accept(); err == nil; conn, err = listener.Accept() {
			_ = conn.Close()
		}
	}()
	host := listener.Addr().String()
	for url, want := range map[string]error{
		"postgres://u:hunter2@" + host + "/db":             store.ErrUnavailable,
		"postgres://u@" + host + "/db?password=hunter2":    store.ErrUnavailable,
		"postgres://u:hunter2@" + host + "/db?sslmode=yes": store.ErrBadURL,
		"postgres://u:hunter2%zz@" + host + "/db":          store.ErrBadURL,
		"postgres://" + host + "/hunter2@" + host + "/db":  store.ErrBadURL,
		"mysql://u:hunter2@" + host + "/db":                store.ErrBadURL,
	} {
		if _, err := store.Open(t.Context(), "", url); !errors.Is(err, want) || strings.Contains(err.Error(), "hunter2") {
			t.Errorf("%s: %v", url, err)
		}
	}
}

// TestChildProcess is the body of each process of TestProcessesShareAStore. It prints each call that it would forward.
func TestChildProcess(t *testing.T) {
	db := storetest.Database{StateDir: os.Getenv("CHILD_STATE_DIR"), URL: os.Getenv("CHILD_URL")}
	if db.StateDir == "" {
		t.Skip("runs only as a child")
	}
	_, _ = io.ReadAll(os.Stdin) // The parent lets all go at once.
	s := db.Open(t)
	for i := range 10000 {
		call := fmt.Sprintf("call-%d-%d", os.Getpid(), i)
		ref := beginCall(t, s, store.Record{Tool: "write", Arguments: []byte(call)})
		fmt.Println(call)
		s.Append(store.Record{Tool: "read", Outcome: "ok"})
		s.Finish(ref, store.OutcomeOK, 0)
	}
}

// Processes create one store at the same moment, and are killed as they write to it.
func TestProcessesShareAStore(t *testing.T) {
	storetest.Run(t, func(t *testing.T, db storetest.Database) {
		var (
			children  sync.WaitGroup
			forwarded sync.Map
			gates     []io.Closer
		)
		for i := range 6 {
			child := exec.Command(os.Args[0], "-test.run=^TestChildProcess$")
			child.Env = append(os.Environ(), "CHILD_STATE_DIR="+db.StateDir, "CHILD_URL="+db.URL)
			gate, inErr := child.StdinPipe()
			out, outErr := child.StdoutPipe()
			noError(t, errors.Join(inErr, outErr, child.Start()))
			gates = append(gates, gate)
			children.Go(func() {
				calls := 0
				for lines := bufio.NewScanner(out); lines.Scan(); {
					forwarded.Store(lines.Text(), true)
					if calls++; calls == 10+7*i {
						_ = child.Process.Kill()
					}
				}
				if err := child.Wait(); calls < 10 {
					t.Errorf("a child ended after %d calls: %v", calls, err)
				}
			})
		}
		for _, gate := range gates {
			noError(t, gate.Close())
		}
		children.Wait()

		s := db.Open(t)
		wantWhole(t, s, len(allRecords(t, s, store.Filter{})))
		for _, e := range allRecords(t, s, store.Filter{Tool: "write"}) {
			forwarded.Delete(string(e.Arguments))
		}
		for call := range forwarded.Range {
			t.Errorf("no record of %s", call)
		}
	})
}

// countWins runs try 40 times at once over two stores, and counts how often it was true.
func countWins(t *testing.T, db storetest.Database, try func(*store.Store) (bool, error)) int64 {
	var (
		tries sync.WaitGroup
		wins  atomic.Int64
	)
	for _, s := range []*store.Store{db.Open(t), db.Open(t)} {
		for range 20 {
			tries.Go(func() {
				won, err := try(s)
				if err != nil {
					t.Error(err)
				}
				if won {
					wins.Add(1)
				}
			})
		}
	}
	tries.Wait()
	return wins.Load()
}

func TestKeyIsMadeOnce(t *testing.T) {
	storetest.Run(t, func(t *testing.T, db storetest.Database) {
		var seen sync.Map
		distinct := countWins(t, db, func(s *store.Store) (bool, error) {
			key, err := s.Key(t.Context(), "a")
			_, again := seen.LoadOrStore(string(key), true)
			return !again, err
		})
		other, err := db.Open(t).Key(t.Context(), "b")
		if _, same := seen.Load(string(other)); distinct != 1 || same || len(other) != 32 || err != nil {
			t.Errorf("%d keys of one name; another name has %x, %v", distinct, other, err)
		}
	})
}

func TestClaimIsTrueOnce(t *testing.T) {
	storetest.Run(t, func(t *testing.T, db storetest.Database) {
		for life, want := range map[time.Duration]int64{time.Hour: 1, -time.Second: 0} {
			got := countWins(t, db, func(s *store.Store) (bool, error) {
				return s.Claim(t.Context(), "token\x00"+life.String(), time.Now().Add(life))
			})
			if got != want {
				t.Errorf("a token with %s to live was claimed %d times", life, got)
			}
		}
	})
}

func TestSavedLists(t *testing.T) {
	storetest.Run(t, func(t *testing.T, db storetest.Database) {
		s := db.Open(t)
		for _, list := range []string{`[1]`, `[1]`, `[9007199254740993]`} {
			noError(t, s.SaveList(t.Context(), "digest", "tools", []byte(list)))
		}
		for kind, want := range map[string]string{"tools": `[9007199254740993]`, "prompts": ""} {
			if got, err := s.SavedList(t.Context(), "digest", kind); err != nil || string(got) != want {
				t.Errorf("%s = %q, %v", kind, got, err)
			}
		}
	})
}

func TestAFailedStatementUndoesItsTransaction(t *testing.T) {
	storetest.Run(t, func(t *testing.T, db storetest.Database) {
		s := db.Open(t)
		before, err := s.ApprovalRevision(t.Context())
		noError(t, err)
		const raise = `UPDATE approval_revision SET revision = revision + 1`
		if err := s.ExecAll(t.Context(), raise, `DELETE FROM absent`, raise); err == nil || !strings.Contains(err.Error(), "absent") {
			t.Errorf("got %v, want the failed statement's error", err)
		}
		if after, err := s.ApprovalRevision(t.Context()); err != nil || after != before {
			t.Errorf("the revision went from %d to %d, %v", before, after, err)
		}
	})
}
