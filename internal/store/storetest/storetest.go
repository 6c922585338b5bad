// Package storetest runs a test against each database that the store supports.
package storetest

import (
	"context"
	"crypto/rand"
	"net/url"
	"path/filepath"
	"strings"
	"testing"

	"github.com/jackc/pgx/v5"

	"github.com/mcpgate/mcpgate/internal/store"
	"github.com/mcpgate/mcpgate/internal/testing/need"
)

// Database is a scratch database that is removed when its test ends. Its fields are store.Open's arguments.
type Database struct {
	StateDir string
	// URL is empty for SQLite.
	URL string
}

// Run runs test on an empty SQLite database and on an empty Postgres one.
func Run(t *testing.T, test func(t *testing.T, db Database)) {
	t.Helper()
	t.Run("sqlite", func(t *testing.T) { test(t, SQLite(t)) })
	t.Run("postgres", func(t *testing.T) { test(t, Postgres(t)) })
}

// Open opens the database until the test ends. Each further call stands for another process or replica.
func (d Database) Open(t testing.TB) *store.Store {
	t.Helper()
	s, err := store.Open(t.Context(), d.StateDir, d.URL)
	must(t, err)
	t.Cleanup(func() {
		if err := s.Close(); err != nil {
			t.Errorf("close the store: %v", err)
		}
	})
	return s
}

// SQLite names a state folder that does not exist yet.
func SQLite(t testing.TB) Database {
	return Database{StateDir: filepath.Join(t.TempDir(), "state")}
}

// Postgres creates a database on the server of [need.Postgres].
func Postgres(t testing.TB) Database {
	t.Helper()
	server := need.Postgres(t)
	address, err := url.Parse(server)
	if err != nil {
		t.Fatal("MCPGATE_TEST_POSTGRES is not a URL")
	}
	name := "mcpgate_test_" + strings.ToLower(rand.Text())
	administer(t, server, "CREATE DATABASE "+name)
	t.Cleanup(func() { administer(t, server, "DROP DATABASE "+name+" WITH (FORCE)") })
	address.Path = "/" + name
	return Database{StateDir: t.TempDir(), URL: address.String()}
}

func administer(t testing.TB, server, statement string) {
	t.Helper()
	ctx := context.Background() // The test's own context has ended by the time of its cleanups.
	conn, err := pgx.Connect(ctx, server)
	must(t, err)
	defer func() { _ = conn.Close(ctx) }()
	_, err = conn.Exec(ctx, statement)
	must(t, err)
}

// Interrupt makes a Postgres database drop and refuse connections until resume is called.
func (d Database) Interrupt(t testing.TB) (resume func()) {
	t.Helper()
	address, err := url.Parse(d.URL)
	must(t, err)
	server, name := need.Postgres(t), strings.TrimPrefix(address.Path, "/")
	administer(t, server, "ALTER DATABASE "+name+" ALLOW_CONNECTIONS false")
	administer(t, server, "SELECT pg_terminate_backend(pid, 5000) FROM pg_stat_activity WHERE datname = '"+name+"'")
	return func() { administer(t, server, "ALTER DATABASE "+name+" ALLOW_CONNECTIONS true") }
}

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}
